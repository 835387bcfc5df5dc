"""One reproduction of the paper: what all of its notebooks share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from lsc_core.corpus.corpus import Corpus
from lsc_core.corpus.read import Source
from lsc_core.errors import check_whole
from lsc_core.experiments.wsc import sample_and_testset
from lsc_core.extraction import MAX_WINDOW
from lsc_core.models import Aligned, ChangeModel, TemporalReferencing
from lsc_core.training.ppmi import PPMI
from lsc_core.training.sgns import SGNS
from lsc_core.workflow.display import say
from lsc_core.workflow.run import Run, Settings


@dataclass(frozen=True)
class PaperSettings(Settings):
    """The paper's settings are the defaults."""

    injection_corpus: Source | None = None
    injection_genres: str | Sequence[str] | None = None
    dim: int = 300
    window: int = 5
    negative: int = 5
    epochs: int = 1
    sample: float = 0.0
    seeds: int = 1

    TRAINING = (*Settings.TRAINING, "dim", "window", "negative", "epochs", "sample", "seeds")

    def __post_init__(self) -> None:
        super().__post_init__()
        check_whole("window", self.window, most=MAX_WINDOW)
        check_whole("seeds", self.seeds, most=100)
        self.sgns()

    def sgns(self) -> SGNS:
        """The trainer with these settings, which it checks."""
        return SGNS(self.dim, self.negative, self.epochs, self.sample, threads=self.threads)


class Study(Run):
    """A corpus and the paper's four models. Takes the fields of `PaperSettings`."""

    SETTINGS = PaperSettings

    def __init__(self, corpus: Source | Corpus = "sotu", **settings: Any) -> None:
        super().__init__(corpus, **settings)
        s, sgns = self.settings, self.settings.sgns()
        self.words = list(map(self.corpus.spelling, self.words))
        self.seeds = range(s.seed, s.seed + s.seeds)
        """`seed` and those after it, for results that are averaged over seeds."""
        self.models: list[ChangeModel] = [
            kind(embedding, s.window)
            for embedding in (sgns, PPMI(threads=s.threads))
            for kind in (Aligned, TemporalReferencing)
        ]
        """SGNS-AL, SGNS-TR, PPMI-AL and PPMI-TR."""
        self.recentred = [Aligned(sgns, s.window, False), TemporalReferencing(sgns, s.window, True)]
        """The two SGNS models, each with the other's centring. They need no further training."""
        if s.injection_corpus is not None or s.injection_genres is not None:
            source = corpus if s.injection_corpus is None else s.injection_corpus
            self.injection_corpus = self.read(source, genres=s.injection_genres, dated=False)

    def read(self, source: Source | Corpus, **options: Any) -> Corpus:
        """Read a corpus. Keeping a rare word for `words` would change every model, so none is kept."""
        return super().read(source, **options | {"keep": None})

    @cached_property
    def injection_corpus(self) -> Corpus:
        """The text for Experiment 2: a corpus of its own, as in the paper, or else the main one."""
        return self.corpus

    @cached_property
    def targets(self) -> list[str]:
        """A random sample and the testset's words, so that Experiments 1 and 3 share their models."""
        return sample_and_testset(self.corpus, self.seed)

    def describe(self) -> None:
        """Say what the corpus is, with its credit."""
        say(
            f"These results are for {self.corpus.name}: {self.size()}.",
            self.credit,
            "It is in the format of COHA and COCA; the numbers are comparable with the paper's only if "
            "the edition, years and genres are too."
            if self.corpus.layout == "coha"
            else "This is not COHA or COCA, the paper's corpora. A difference from the paper may be due to "
            "the text, and does not show that the paper is wrong.",
        )

    def record(self, name: str, trained: bool = True) -> None:
        """Save what this notebook's results came from, and say the gist."""
        used = {key: corpus for key, corpus in vars(self).items() if key == "injection_corpus"}
        record = self.save_record(name, trained, **used)
        facts = {
            k: v for k, v in record["settings"].items() if k in PaperSettings.TRAINING and k != "threads"
        }
        facts |= {"min_count": self.corpus.min_count, "corpus hash": self.corpus.fingerprint[:12]}
        say(f"Run with {', '.join(f'{key} {value}' for key, value in (facts | record['versions']).items())}.")
