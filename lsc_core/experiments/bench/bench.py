"""The test bench's notebooks: a run whose models are chosen by name, or are the user's own."""

import importlib
import runpy
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pandas as pd

from lsc_core import catalogue
from lsc_core._support.errors import LscError, suggestion
from lsc_core.corpus.corpus import Corpus
from lsc_core.corpus.read import Source
from lsc_core.experiments.bench import semeval
from lsc_core.experiments.common import model_list
from lsc_core.models import ChangeModel
from lsc_core.notebook.display import say
from lsc_core.notebook.run import Run
from lsc_core.notebook.settings import COMMON, TRAINING, trainer

Named = str | Sequence[str | ChangeModel] | None


class Bench(Run):
    """A corpus, the `models` to test on it, and perhaps `gold` labels, as for `semeval.load`."""

    DEFAULTS = COMMON | TRAINING | {"models": None, "seeds": 3, "gold": None}

    def __init__(self, corpus: Source | Corpus = "sotu", **settings: Any) -> None:
        super().__init__(corpus, **settings)
        s = self.settings
        self.seeds, self.models = range(s.seed, s.seed + s.seeds), self.named()
        self.gold = None if s.gold is None else semeval.load(s.gold)
        self.corpora |= {"gold": self.gold.corpus} if self.gold else {}

    def named(self, models: Named = None, **changes: Any) -> list[ChangeModel]:
        """These models, or else the chosen ones, with this run's settings but for `changes`."""
        s = vars(self.settings) | changes
        known = catalogue.everything(trainer(s), s["window"])
        return find_models(models or s["models"], known, catalogue.on_request(s["threads"]))

    def describe(self, *more: str) -> None:
        """Also say what the gold labels are, with their credit."""
        super().describe(*more)
        if gold := self.gold:
            say(f"The gold labels are for {len(gold.truth)} words of {gold.title}.", semeval.CREDIT)

    def save_answers(self, answers: pd.DataFrame, language: str) -> None:
        """Write each model's SemEval answers for the first seed, in a folder of its own."""
        for model, own in answers[answers["seed"] == self.seed].groupby("model"):
            for name, content in semeval.answer_files(own, language).items():
                self.write(f"answers/{quote(model, safe=' ').replace('.', '%2E')}/{name}", content)


def find_models(
    names: Named, known: Sequence[ChangeModel], further: Sequence[ChangeModel] = ()
) -> list[ChangeModel]:
    """Models from a list, or a string with commas, of known names, `module:Class` or `file.py:Class`.

    None, or the name "all", stands for all the known ones, but for none of the `further`.
    """
    by_name = {model.name.lower(): [model] for model in (*known, *further)} | {"all": list(known)}
    found: list[Any] = []
    for name in names if isinstance(names, list | tuple) else str(names or "all").split(","):
        if not isinstance(name, str):
            found.append(name)
        elif ":" in name:
            found.append(_imported(name.strip()))
        elif name.strip().lower() in by_name:
            found += by_name[name.strip().lower()]
        elif name.strip():
            ours = [model.name for model in (*known, *further)]
            hint = (
                suggestion(name.strip(), ours) or f" Ours are {', '.join(ours)}; name yours as module:Class."
            )
            raise LscError(f"There is no model {name.strip()!r}.{hint}")
    if not found:
        raise LscError("Name at least one model.")
    return model_list(found)


def _imported(name: str) -> object:
    """An instance of the named class, or the named model itself."""
    source, _, attribute = name.rpartition(":")
    path = Path(source).expanduser()
    # As for a script, its neighbours can be imported. A kernel has the current folder, but `lsc` does not.
    sys.path.append(str((path.parent if source.endswith(".py") else Path()).resolve()))
    if source.endswith(".py") and not path.is_file():
        raise LscError(f"There is no file {source!r}.")
    if not (source.endswith(".py") or all(map(str.isidentifier, source.split(".")))):
        raise LscError(f"Name a model as module:Class or as path/file.py:Class, not as {name!r}.")
    try:
        names = runpy.run_path(str(path)) if source.endswith(".py") else vars(importlib.import_module(source))
    except ModuleNotFoundError as error:
        hint = " Run from its folder, or give its path." if source.startswith(error.name or "") else ""
        raise LscError(f"Cannot import {source!r}: {error}.{hint}") from None
    if attribute not in names:
        raise LscError(f"{source} has no {attribute!r}.{suggestion(attribute, names)}")
    try:
        return names[attribute]() if isinstance(names[attribute], type) else names[attribute]
    except TypeError as error:
        raise LscError(f"{attribute}() fails: {error}. Give defaults, or name an instance.") from error
