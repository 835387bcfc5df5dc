"""The test for every word of a corpus, and the verdict."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import stats

from lsc_core._support.cache import cached
from lsc_core._support.errors import LscError, suggestion
from lsc_core._support.progress import progress
from lsc_core._support.saving import Arrays, pack, unpack
from lsc_core._support.streams import stream
from lsc_core._support.threads import map_batches, thread_count
from lsc_core.change import statistic
from lsc_core.change.flags import Flags
from lsc_core.change.sampler import Sampler
from lsc_core.corpus.corpus import Corpus, word_list
from lsc_core.corpus.read import Source, read_corpus
from lsc_core.corpus.text.tokens import normalise
from lsc_core.extraction import Pairs
from lsc_core.fit import MIN_USES
from lsc_core.models import train
from lsc_core.training.sgns import SGNS
from lsc_core.uses.index import Index, Uses
from lsc_core.uses.static import StaticEncoder

WINDOW = 2
FALSE_DISCOVERIES = 0.05
MARGIN = 1.8
"""Standard errors by which a score must exceed the drift. Set so that under a tenth of pm's words do."""
TIMES_DRIFT = 10
MIN_SCORE = 0.01
"""Less is only the echo of a change in one of the word's contexts."""
COLUMNS = [
    "score",
    "p_value",
    "q_value",
    "changed",
    "change_period",
    "occurrences",
    "documents",
    "flag",
    "score_low",
    "score_high",
]

_TRAINING_TOKENS = 60_000_000
_MIN_WORDS = 20


def detect_changes(
    corpus: Corpus | Source,
    words: str | Sequence[str] | None = None,
    *,
    stratify: str | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> pd.DataFrame:
    """Which words changed, most changed first: for every word, or for `words`.

    `stratify` names a column of the corpus, such as genre, whose shifts the test should allow for.
    """
    corpus = corpus if isinstance(corpus, Corpus) else read_corpus(corpus, keep=words)
    return ChangeTest(corpus, seed, threads, stratify).table(words)


class ChangeTest:
    """Tests a corpus when first asked, and keeps what the evidence for a word needs."""

    def __init__(
        self, corpus: Corpus, seed: int = 0, threads: int | None = None, stratify: str | None = None
    ) -> None:
        corpus.check_periods()
        self.corpus, self.seed, self.threads = corpus, seed, thread_count(threads)
        self.stratify = None if stratify is None else corpus.column(stratify)
        epochs = int(np.clip(round(_TRAINING_TOKENS / len(corpus.tokens)), 1, 20))
        self.sgns = SGNS(dim=96, epochs=epochs, sample=1e-4, threads=threads)
        self._pairs = Pairs(corpus, WINDOW)

    @cached_property
    def index(self) -> Index:
        """Finds any word's uses."""
        return Index(self.corpus)

    @cached_property
    def sampler(self) -> Sampler:
        """Turns uses into the sample that is tested."""
        encoder = StaticEncoder(self.corpus, train(self.sgns, self._pairs, self.seed))
        return Sampler(self.index, encoder, self.stratify)

    def uses(self, word: str) -> Uses:
        """The uses of a word that the test looks at."""
        return self.index.uses(self.corpus.index[self.corpus.spelling(word)])

    @cached_property
    def changes(self) -> pd.DataFrame:
        """Every word's row, by word."""
        return self._judged(self._measurements)

    @cached_property
    def drift(self) -> float:
        """The corpus's ordinary drift: the median word's score."""
        return max(0.0, self._measurements["score"].median())

    def table(self, words: str | Sequence[str] | None = None) -> pd.DataFrame:
        """`changes` for all words or some. The q-values allow for as many tests as there are words."""
        if words is None:
            return self.changes.reset_index()
        asked = word_list(word if word in self.corpus.index else normalise(word) for word in word_list(words))
        absent = [word for word in asked if word not in self.corpus.index]
        table = self._judged(self._measurements[self._measurements.index.isin(asked)])
        table = table.astype({"occurrences": "Int64", "documents": "Int64"}).reindex([*table.index, *absent])
        table["changed"] = table["changed"].isin([True])
        hints = [suggestion(word, self.corpus.vocabulary) for word in absent]
        table.loc[absent, "flag"] = [f"no score: not in the corpus's vocabulary.{hint}" for hint in hints]
        return table.rename_axis("word").reset_index()

    def retest(self, corpus: Corpus, words: Sequence[str]) -> pd.DataFrame:
        """The rows that these words would get in a copy of the corpus where only they were altered."""
        altered = _frame(self._measure(Index(corpus), words), words)
        return self._judged(pd.concat([self._measurements.drop(words), altered])).loc[words]

    def _judged(self, measurements: pd.DataFrame) -> pd.DataFrame:
        """Add the verdict, and put changed words first and likely artefacts last among them."""
        table = measurements.assign(q_value=np.nan, scored=measurements["score"].notna())
        table.loc[table["scored"], "q_value"] = stats.false_discovery_control(table["p_value"].dropna())
        clear = table["score"] - MARGIN * table["error"] > self.drift
        if self.drift < MIN_SCORE:  # nothing drifts, so any real difference stands out
            clear |= table["score"] > TIMES_DRIFT * self.drift
        table["changed"] = clear & (table["score"] > MIN_SCORE) & (table["q_value"] <= FALSE_DISCOVERIES)
        table["clean"] = table["flag"] == ""
        order = ["scored", "changed", "clean", "score"]
        return table.sort_values(order, ascending=False, kind="stable")[COLUMNS]

    @cached_property
    def _measurements(self) -> pd.DataFrame:
        corpus = self.corpus

        def compute() -> Arrays:
            return {"table": pack(self._measure(self.index, corpus.vocabulary))}

        text = corpus.text.cases if corpus.text else None
        strata = corpus.columns.get(self.stratify or "")
        key = (corpus.fingerprint, corpus.layout, text, strata, self.seed)
        table = _frame(unpack(cached(key, compute)["table"]), corpus.vocabulary)
        if table["score"].count() < _MIN_WORDS:
            raise LscError(
                f"{self.corpus.name} is too small: {table['score'].count()} words can be scored, and it "
                f"takes {_MIN_WORDS} to know its ordinary drift. {corpus.sizes()}"
            )
        return table

    def _measure(self, index: Index, words: Sequence[str]) -> list[tuple[object, ...]]:
        corpus, flags, sampler = index.corpus, Flags(index.corpus), self.sampler
        kind = "year" if sampler.by_year else sampler.unit
        too_rare = f"no score: needs {MIN_USES} uses in {statistic.MIN_UNITS} {kind}s each side of a date"

        def measure(word: str) -> tuple[object, ...]:
            number = corpus.index[word]
            uses, counts = index.uses_and_counts(number)
            rng = stream(self.seed, "permutations", number)
            documents = sampler.documents(uses)
            result = statistic.compare(documents, sampler.units(documents), len(corpus.periods), rng)
            if result is None:
                return np.nan, np.nan, np.nan, None, *counts, too_rare
            flag = flags.of(number, uses, uses.periods >= result.period)
            return result.score, result.error, result.p_value, corpus.periods[result.period], *counts, flag

        rows = []
        with ThreadPoolExecutor(self.threads) as pool, progress("Testing words", len(words)) as bar:
            for row in map_batches(pool, measure, words, 256):
                rows.append(row)
                bar.update()
        return rows


def _frame(rows: Sequence[Sequence[object]], words: Sequence[str]) -> pd.DataFrame:
    names = ["score", "error", "p_value", "change_period", "occurrences", "documents", "flag"]
    table = pd.DataFrame(rows, pd.Index(words, name="word"), names).astype({"change_period": "Int64"})
    score, error = table["score"], table["error"]
    return table.assign(score_low=score - 1.96 * error, score_high=score + 1.96 * error)
