"""The test for every word of a corpus. docs/verdicts.md explains it."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from lsc_core._support.cache import cached
from lsc_core._support.errors import LscError, suggestion
from lsc_core._support.saving import Arrays, pack, unpack
from lsc_core.change import table
from lsc_core.change.doubts import Doubts
from lsc_core.change.flags import Flags
from lsc_core.change.measuring import statistic
from lsc_core.change.measuring.arrivals import ARRIVAL
from lsc_core.change.measuring.sampler import MOST_USES
from lsc_core.change.measuring.survey import Survey
from lsc_core.change.verdict import Standard
from lsc_core.corpus.corpus import Corpus, word_list
from lsc_core.corpus.read import Source, read_corpus
from lsc_core.corpus.terms import Found
from lsc_core.fit import MIN_USES
from lsc_core.uses.index import Uses

_MIN_WORDS = 20


def detect_changes(
    corpus: Corpus | Source,
    words: str | Sequence[str] | None = None,
    *,
    stratify: str | None = None,
    unit: str | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> pd.DataFrame:
    """Which words changed, most changed first: for every word, or for `words`, which may be rare or terms.

    `stratify` names a column of the corpus, such as genre, whose shifts the test should allow for. `unit`
    names one, such as author, each of whose values is one voice.
    """
    corpus = corpus if isinstance(corpus, Corpus) else read_corpus(corpus)
    return ChangeTest(corpus, seed, threads, stratify, unit).table(words)


class ChangeTest(Survey):
    """Tests a corpus when first asked, and keeps what the evidence for a word needs.

    No verdict depends on `seed`, which is for what is planted to audit the test.
    """

    def __init__(
        self,
        corpus: Corpus,
        seed: int = 0,
        threads: int | None = None,
        stratify: str | None = None,
        unit: str | None = None,
    ) -> None:
        super().__init__(corpus, threads, stratify, unit)
        self.seed = seed
        self._asked: dict[str, pd.DataFrame] = {}

    @cached_property
    def changes(self) -> pd.DataFrame:
        """Every word's row, by word."""
        return table.changes(self.details(), self.timeline, self.corpus.periods)

    @cached_property
    def standard(self) -> Standard:
        """What is chance and what is ordinary in this corpus."""
        return Standard(self._measured["measures"], self._measured["shuffled"])

    @property
    def drift(self) -> float:
        """The corpus's ordinary drift: the median word's score."""
        return self.standard.drift

    @property
    def means(self) -> np.ndarray:
        """Each word's mean use, in the order of the vocabulary."""
        return self._measured["means"]

    def uses(self, word: str) -> Uses:
        """The uses of a word or term; of a frequent one, those in a sample of each period's documents."""
        return self.index.uses(self.find(word).term)

    def find(self, word: str) -> Found:
        """Where a word or term stands. Raises an error if it is nowhere."""
        if not len((found := self.index.find(str(word))).places):
            raise LscError(
                f"{word!r} is not in {self.corpus.name}.{suggestion(word, self.corpus.vocabulary)}"
            )
        return found

    def table(self, words: str | Sequence[str] | None = None) -> pd.DataFrame:
        """`changes` for all words or some. A word's row is the same whatever else is asked."""
        return table.changes(self.details(words), self.timeline, self.corpus.periods).reset_index()

    def details(self, words: str | Sequence[str] | None = None) -> pd.DataFrame:
        """All that is known of every word, or of these words and terms, by their spelling."""
        if words is None:
            return self._details
        terms = {term.term: term for term in map(self.index.find, word_list(words))}
        others = [name for name in terms if name not in self.corpus.index]
        for name in others:
            if name not in self._asked:
                measured = self.measure([terms[name]])
                self._asked[name] = self._detailed([name], measured, self._signs([terms[name]], measured))
        known = self._details.loc[[name for name in terms if name in self.corpus.index]]
        return pd.concat([known, *map(self._asked.get, others)]).loc[list(terms)]

    @cached_property
    def _key(self) -> tuple[object, ...]:
        corpus = self.corpus
        labels = [corpus.columns.get(name or "") for name in (self.stratify, self.unit)]
        return corpus.fingerprint, corpus.unit, corpus.grouped_by, *labels, self.deal

    @cached_property
    def _measured(self) -> Arrays:
        measured = cached(self._key, lambda: self.measure(self._vocabulary) | {"shuffled": self._shuffled()})
        scored = min(np.isfinite(measured[name][:, -1, 0]).sum() for name in ("measures", "shuffled"))
        if scored < _MIN_WORDS:
            raise LscError(self._too_small(scored))
        return measured

    def _too_small(self, scored: int) -> str:
        return (
            f"{self.corpus.name} is too small: {scored} words can be scored, and it takes {_MIN_WORDS} "
            f"to know its ordinary drift. {self.corpus.sizes()}"
        )

    @cached_property
    def _details(self) -> pd.DataFrame:
        corpus, measured = self.corpus, self._measured
        key = (
            *self._key,
            corpus.text.cases if corpus.text else None,
            *corpus.columns,
            *corpus.columns.values(),
        )
        signs = cached(key, lambda: {"signs": pack(self._signs(self._vocabulary, measured))})
        return self._detailed(corpus.vocabulary, measured, unpack(signs["signs"]))

    def _judged(self, words: Sequence[str], measured: Arrays) -> pd.DataFrame:
        counts = pd.DataFrame(measured["counts"], columns=["occurrences", "documents", *ARRIVAL])
        return self.standard.judge(measured["measures"]).join(counts).set_axis(pd.Index(words, name="word"))

    def _needs(self, blocks: str) -> str:
        return f"{MIN_USES} uses each side of a date, in {statistic.MIN_BLOCKS} {blocks} in all"

    def _detailed(self, words: Sequence[str], measured: Arrays, signs: list[list[str]]) -> pd.DataFrame:
        rows, unit = self._judged(words, measured), self.timeline.unit
        blocks = (
            f"values of {unit}"
            if self.unit
            else f"{unit}s"
            if " " not in unit
            else unit.replace(" ", "s ", 1)
        )
        too_rare = f"no score: needs {self._needs(blocks)}"
        flags = []
        for word, found, score, uses in zip(words, signs, rows["score"], rows["occurrences"], strict=True):
            absent = "" if uses else f"no score: not in the corpus.{suggestion(word, self.corpus.vocabulary)}"
            flags.append("; ".join([absent or too_rare, *found] if np.isnan(score) else found))
        # A phrase explains a change, and casts no doubt on it.
        clean = [all(sign.startswith("phrase: ") for sign in found) for found in signs]
        return rows.assign(flag=flags, signs=list(map("; ".join, signs)), clean=clean)

    @cached_property
    def _flaggers(self) -> tuple[Flags, Doubts]:
        return Flags(self.index), Doubts(self.corpus, self.means)

    def _signs(self, terms: Sequence[Found], measured: Arrays) -> list[list[str]]:
        """Each term's flags. A new or lost word without a score is taken whole."""
        rows, (flags, doubts), sampler = (
            self._judged([t.term for t in terms], measured),
            self._flaggers,
            self.sampler,
        )
        spans = dict(zip(rows.index, rows[["start", "end"]].to_numpy(), strict=True))
        changed, scored = set(rows.index[rows["changed"]]), set(rows.index[rows["score"].notna()])
        arriving = {rows.index[i]: measured["means"][[i]] for i in np.flatnonzero(rows["arrival"])}
        wanted = scored | set(arriving)

        chosen = [term for term in terms if term.term in wanted]

        def job(part: slice) -> list[list[str]]:
            batch = chosen[part]
            thinned = [
                term._replace(places=term.places[:: 1 + len(term.places) // MOST_USES]) for term in batch
            ]
            found = flags.of(thinned, [self.inside(term.places, *spans[term.term]) for term in thinned])
            for term, signs in zip(batch, found, strict=True):
                if term.term in changed:
                    sample = sampler.sample([term])
                    inside = self.inside(sample.uses.places, *spans[term.term])
                    signs += doubts.of(term, sample.uses, sampler.vectors(sample), inside)
                elif term.term in arriving:
                    signs += doubts.misreadings(term, arriving[term.term])
                if term.term not in scored:
                    signs[:] = [sign for sign in signs if not sign.startswith("phrase: ")]
            return found

        batches = self._run(job, chosen)
        found = (signs for batch in batches for signs in batch)
        return [next(found) if term.term in wanted else [] for term in terms]
