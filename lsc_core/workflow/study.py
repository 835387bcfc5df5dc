"""The settings of one reproduction, and what all of its notebooks share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import pandas as pd

from lsc_core.corpus.coha import corpus_files
from lsc_core.corpus.corpus import Corpus, word_list
from lsc_core.corpus.datasets import DATASETS
from lsc_core.corpus.periods import Periods, Years
from lsc_core.corpus.read import Source, read_corpus
from lsc_core.errors import check_whole
from lsc_core.experiments.noise import sample_words
from lsc_core.experiments.wsc import testset
from lsc_core.extraction import MAX_WINDOW
from lsc_core.models import Aligned, TemporalReferencing
from lsc_core.plots.style import Plot
from lsc_core.training.ppmi import PPMI
from lsc_core.training.sgns import SGNS
from lsc_core.workflow.display import say, show
from lsc_core.workflow.output import Output, to_csv
from lsc_core.workflow.parameters import check_injected
from lsc_core.workflow.record import make_record, to_json

_READING = ("min_count", "date_column", "text_column", "encoding", "tokenised")


@dataclass(frozen=True)
class Settings:
    """Every parameter of the paper's notebooks. The manual describes them."""

    corpus: Source = "sotu"
    periods: Periods = None
    min_count: int | None = None
    years: Years = None
    genres: str | Sequence[str] | None = None
    date_column: str | None = None
    text_column: str | None = None
    encoding: str = "utf-8"
    tokenised: bool = False
    injection_corpus: Source | None = None
    injection_genres: str | Sequence[str] | None = None
    dim: int = 300
    window: int = 5
    negative: int = 5
    epochs: int = 1
    sample: float = 0.0
    seed: int = 0
    threads: int | None = None
    words: str | Sequence[str] | None = None
    out: str | Path | None = None


class Study:
    """A corpus, the paper's four models, and a place for results. Takes the fields of `Settings`."""

    def __init__(self, **settings: Any) -> None:
        self.settings = s = Settings(**settings)
        check_whole("seed", s.seed, least=0)
        check_whole("window", s.window, most=MAX_WINDOW)
        self.seed = s.seed
        self.sgns = SGNS(s.dim, s.negative, s.epochs, s.sample, threads=s.threads)
        self.models = [
            kind(embedding, s.window)
            for embedding in (self.sgns, PPMI(threads=s.threads))
            for kind in (Aligned, TemporalReferencing)
        ]
        """SGNS-AL, SGNS-TR, PPMI-AL and PPMI-TR."""
        self.recentred = [Aligned(self.sgns, s.window, False), TemporalReferencing(self.sgns, s.window, True)]
        """The two SGNS models, each with the other's centring. They need no further training."""
        self._reading = {name: getattr(s, name) for name in _READING}
        source = str(s.corpus) if isinstance(s.corpus, int) else s.corpus  # papermill makes 2020 a number
        self.corpus = read_corpus(source, s.periods, years=s.years, genres=s.genres, **self._reading)
        self.words = [self.corpus.spelling(word) for word in word_list(s.words)]
        """The further words that the user asked to see."""

    @classmethod
    def from_notebook(cls, namespace: Mapping[str, Any]) -> Self:
        """Take the settings from a notebook's `globals()`, after checking papermill's for misspellings."""
        check_injected(namespace)
        return cls(
            **{field.name: namespace[field.name] for field in fields(Settings) if field.name in namespace}
        )

    @cached_property
    def injection_corpus(self) -> Corpus:
        """The text for Experiment 2: a corpus of its own, as in the paper, or else the main one."""
        s = self.settings
        if s.injection_corpus is None and s.injection_genres is None:
            return self.corpus
        source = s.corpus if s.injection_corpus is None else s.injection_corpus
        return read_corpus(source, genres=s.injection_genres, dated=False, **self._reading)

    @cached_property
    def targets(self) -> list[str]:
        """A random sample and the testset's words, so that Experiments 1 and 3 share their models."""
        known = [word for word in testset().index if word in self.corpus.index]
        return sorted({*sample_words(self.corpus, self.seed), *known})

    def describe(self) -> None:
        """Say what the corpus is, with its credit."""
        corpus, dataset = self.corpus, DATASETS.get(str(self.settings.corpus))
        say(
            f"These results are for {corpus.name}: {len(corpus.tokens):,} tokens in {len(corpus.years):,} "
            f"documents from {corpus.years[0]} to {corpus.years[-1]}, in {len(corpus.periods)} periods.",
            dataset.credit if dataset else "",
            "It is read in the format of COHA and COCA; the numbers are comparable with the paper's only if "
            "the edition, years and genres are too."
            if self._is_coha()
            else "This is not COHA or COCA, the paper's corpora. A difference from the paper may be due to "
            "the text, and does not show that the paper is wrong.",
        )

    def table(self, name: str, table: pd.DataFrame, index: bool = True) -> object:
        """Save a table as `name`.csv, and show it."""
        self._write(f"{name}.csv", to_csv(table, index))
        return show(table, index)

    def figure(self, name: str, figure: Plot) -> Plot:
        """Save a figure as figures/`name`.png and .pdf, and show it."""
        if self.settings.out is not None:
            for format in ("png", "pdf"):
                self._write(f"figures/{name}.{format}", figure.render(format))
        return figure

    def record(self, name: str) -> None:
        """Save what this notebook's results came from as records/`name`.json, and show the gist."""
        s, corpora = self.settings, {"corpus": self.corpus}
        if "injection_corpus" in vars(self):
            corpora["injection_corpus"] = self.injection_corpus
        record = make_record(vars(s), **corpora)
        self._write(f"records/{name}.json", to_json(record))
        used = {key: getattr(s, key) for key in ("seed", "dim", "window", "negative", "epochs", "sample")}
        facts = used | {"min_count": self.corpus.min_count, "corpus hash": self.corpus.fingerprint[:12]}
        say(f"Run with {', '.join(f'{key} {value}' for key, value in (facts | record['versions']).items())}.")

    def _is_coha(self) -> bool:
        source = self.settings.corpus
        return (
            isinstance(source, str | Path)
            and source not in DATASETS
            and bool(corpus_files(Path(source).expanduser()))
        )

    def _write(self, name: str, content: bytes) -> None:
        if self.settings.out is not None:
            Output(self.settings.out).write(name, content)
