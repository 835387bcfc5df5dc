"""What every notebook has: settings, a corpus, and a place for results."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, ClassVar, Self

import pandas as pd

from lsc_core.corpus.corpus import Corpus, word_list
from lsc_core.corpus.datasets import DATASETS
from lsc_core.corpus.periods import Periods, Years, parse_periods, parse_years
from lsc_core.corpus.read import Source, read_corpus
from lsc_core.corpus.readers.files import on_disk
from lsc_core.errors import LscError, check_whole
from lsc_core.plots.style import Plot
from lsc_core.threads import thread_count
from lsc_core.workflow.display import show
from lsc_core.workflow.output import Output, to_csv
from lsc_core.workflow.parameters import check_injected, check_names
from lsc_core.workflow.record import make_record, to_json
from lsc_core.workflow.results import keep


@dataclass(frozen=True)
class Settings:
    """The parameters that the notebooks share. The manual describes them."""

    corpus: Source | Corpus = "sotu"
    periods: Periods = None
    min_count: int | None = None
    years: Years = None
    genres: str | Sequence[str] | None = None
    date_column: str | None = None
    text_column: str | None = None
    encoding: str = "utf-8"
    tokenised: bool = False
    lemmas: bool = False
    words: str | Sequence[str] | None = None
    seed: int = 0
    threads: int | None = None
    out: str | Path | None = None

    TRAINING: ClassVar[tuple[str, ...]] = ("seed", "threads")
    """The settings that have no bearing on how a corpus is read."""

    def __post_init__(self) -> None:
        """Refuse a value that is wrong for any corpus. A subclass adds its own checks."""
        check_whole("seed", self.seed, least=0)
        thread_count(self.threads)
        parse_periods(self.periods)
        parse_years(self.years)
        if self.min_count is not None:
            check_whole("min_count", self.min_count)
        for name in ("tokenised", "lemmas"):
            if (value := getattr(self, name)) not in (True, False):  # the text "no" would count as true
                raise LscError(f"{name} must be true or false, not {value!r}.")


class Run:
    """Reads the corpus at once, so that a mistake shows before any training."""

    SETTINGS: type[Settings] = Settings

    def __init__(self, corpus: Source | Corpus = "sotu", **settings: Any) -> None:
        check_names(settings, [field.name for field in fields(self.SETTINGS)])
        self.settings: Any = self.SETTINGS(corpus, **settings)
        s = self.settings
        self.seed: int = s.seed
        self.words = _read_words(s.words)
        """The words that the user asked about. They are kept however rare."""
        self.corpus = self.read(corpus, periods=s.periods, years=s.years, genres=s.genres, keep=self.words)
        dataset = DATASETS.get(corpus) if isinstance(corpus, str) else None
        self.credit = dataset.credit if dataset else ""

    @classmethod
    def from_notebook(cls, namespace: Mapping[str, Any]) -> Self:
        """Take the settings from a notebook's `globals()`, after checking papermill's for misspellings."""
        check_injected(namespace)
        return cls(**{f.name: namespace[f.name] for f in fields(cls.SETTINGS) if f.name in namespace})

    def read(self, source: Source | Corpus, **options: Any) -> Corpus:
        """Read a corpus with this run's settings."""
        if isinstance(source, Corpus):
            return source
        shared = ("min_count", "date_column", "text_column", "encoding", "tokenised", "lemmas")
        options |= {name: getattr(self.settings, name) for name in shared}
        # papermill makes a number of a folder named 2020.
        return read_corpus(str(source) if isinstance(source, int) else source, **options)

    def size(self) -> str:
        """A phrase on how much text there is."""
        corpus = self.corpus
        if corpus.layout == "semeval":
            return f"{len(corpus.tokens):,} tokens in {len(corpus.years):,} sentences, in periods 1 and 2"
        return (
            f"{len(corpus.tokens):,} tokens in {len(corpus.years):,} documents from {corpus.years[0]} to "
            f"{corpus.years[-1]}, in {len(corpus.periods)} periods"
        )

    def table(self, name: str, table: pd.DataFrame, index: bool = True) -> object:
        """Save a table as `name`.csv, report it to a sweep, and show it."""
        self.write(f"{name}.csv", to_csv(table, index))
        keep(name.removeprefix("tables/"), table.reset_index(drop=not index))
        return show(table, index)

    def figure(self, name: str, figure: Plot) -> Plot:
        """Save a figure as figures/`name`.png and .pdf, and show it."""
        if self.settings.out is not None:
            for format in ("png", "pdf"):
                self.write(f"figures/{name}.{format}", figure.render(format))
        return figure

    def save_record(self, name: str, trained: bool = True, **corpora: Corpus) -> dict[str, Any]:
        """Save what the results came from as records/`name`.json. Unless `trained`, only how it was read."""
        settings = {
            k: v for k, v in vars(self.settings).items() if trained or k not in self.SETTINGS.TRAINING
        }
        record = make_record(settings | {"words": self.words}, corpus=self.corpus, **corpora)
        self.write(f"records/{name}.json", to_json(record))
        return record

    def write(self, name: str, content: bytes) -> None:
        """Save a file in the output folder, if there is one."""
        if self.settings.out is not None:
            Output(self.settings.out).write(name, content)


def _read_words(words: str | Path | Sequence[str] | None) -> list[str]:
    """Words from a list, a string with commas, or a file."""
    if isinstance(words, str | Path) and (
        isinstance(words, Path) or os.path.isfile(words) or words.endswith((".txt", ".csv"))
    ):
        if not os.path.isfile(words):
            raise LscError(f"There is no file of words {str(words)!r}.")
        with on_disk(Path(words))[0].text("utf-8-sig") as file:
            cells = [cell.strip(' "') for cell in re.split(r"[,;\t\n]", file.read())]
        if not any(cells):
            raise LscError(f"The file of words {str(words)!r} is empty.")
        words = list(filter(None, cells))
    return word_list(words)
