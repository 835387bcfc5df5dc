"""Takes batches of words from their places to their measures, on all threads."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import groupby

import numpy as np
from threadpoolctl import threadpool_limits

from lsc_core._support.progress import progress
from lsc_core._support.saving import Arrays
from lsc_core._support.streams import stream
from lsc_core._support.threads import thread_count
from lsc_core.change.measuring import statistic
from lsc_core.change.measuring.arrivals import arrivals
from lsc_core.change.measuring.sampler import Pools, Sampler
from lsc_core.change.measuring.shift import SharedShift, overall
from lsc_core.change.measuring.timeline import Timeline
from lsc_core.corpus.corpus import Corpus
from lsc_core.corpus.terms import Found
from lsc_core.uses.index import Index
from lsc_core.uses.static import StaticEncoder

SHUFFLES = 12_000
"""About how many shuffled words show what chance gives."""
_FITTED_WORDS = 1200  # of the commonest, and as many of the others
_BATCH = 32


class Survey:
    """`stratify` and `unit` name columns of labels."""

    deal = 0
    """Which shuffles are used. They are always the same ones, so that a verdict can be cited."""

    def __init__(self, corpus: Corpus, threads: int | None, stratify: str | None, unit: str | None) -> None:
        corpus.check_periods()
        self.corpus, self.threads = corpus, thread_count(threads)
        self.stratify, self.unit = (
            None if name is None else corpus.column(name) for name in (stratify, unit)
        )
        self.timeline = self._timeline()

    @cached_property
    def index(self) -> Index:
        """Finds any word's uses."""
        return Index(self.corpus)

    @cached_property
    def sampler(self) -> Sampler:
        """Turns uses into what is tested."""
        return Sampler(self.index, self.timeline, StaticEncoder(self.corpus, self.threads), self.stratify)

    def inside(self, places: np.ndarray, start: float, end: float) -> np.ndarray:
        """Whether each of these places is in the blocks from `start` up to `end`."""
        line = self.timeline
        blocks = line.blocks[np.searchsorted(line.bounds, places, "right") - 1]
        return (start <= blocks) & (blocks < end)

    def each[Result](
        self, function: Callable[[Pools, np.ndarray, slice], Result], terms: Sequence[Found]
    ) -> list[Result]:
        """For each batch of terms: a function of its pools less the shift, its `spread` and its place."""
        shift = self._shift

        def job(batch: slice) -> Result:
            pools, spread = self._pools(terms[batch])
            return function(shift.removed(pools), spread, batch)

        return self._run(job, terms)

    def measure(self, terms: Sequence[Found]) -> Arrays:
        """What `Standard.judge` takes, as "measures", and the terms' "counts" and "means"."""

        def job(pools: Pools, spread: np.ndarray, _: slice) -> tuple[np.ndarray, ...]:
            counts = np.column_stack([spread.sum(axis=1), self._arrivals(spread)])
            return self._measures(pools), counts, overall(pools)

        measures, counts, means = map(np.concatenate, zip(*self.each(job, terms), strict=True))
        if self.timeline.text == "passage":
            counts[:, 0] = [len(np.unique(self.index.at(term.places).documents)) for term in terms]
        counts = np.column_stack([[len(term.places) for term in terms], counts])
        return {"measures": measures, "counts": counts, "means": means}

    def between(self, words: Sequence[str], a: int, b: int) -> np.ndarray:
        """Each word's score for just two periods, given by their places; NaN if it has too few uses."""
        terms, line = list(map(self.index.find, words)), self.timeline
        sides = np.where(line.periods == a, 0, np.where(line.periods == b, 1, -1))
        return np.concatenate(self.each(lambda pools, *_: statistic.between(pools, line, sides), terms))

    # A comparison of groups replaces these three.
    def _timeline(self) -> Timeline:
        return Timeline(self.corpus, self.unit)

    def _arrivals(self, spread: np.ndarray) -> np.ndarray:
        return arrivals(spread, self.timeline)

    def _measures(self, pools: Pools, rng: np.random.Generator | None = None) -> np.ndarray:
        return statistic.measure(pools, self.timeline, rng.permutation(len(self.timeline)) if rng else None)

    def _shuffled(self) -> np.ndarray:
        """The measures of words whose blocks were dealt to the dates at random."""
        words = len(self._vocabulary)
        # Each stands for as many words as it was picked from, so that rare words have their due share.
        stride = max(words // _FITTED_WORDS - 1, 1)

        def job(number: int) -> np.ndarray:
            pools, rng = self._shift.removed(self._fitted[number]), stream(self.deal, "permutations", number)
            times = round(SHUFFLES * (stride if number * _BATCH >= _FITTED_WORDS else 1) / words)
            return np.concatenate([self._measures(pools, rng) for _ in range(max(times, 1))])

        with threadpool_limits(1, "blas"), ThreadPoolExecutor(self.threads) as pool:
            return np.concatenate(list(pool.map(job, range(len(self._fitted)))))

    def _run[Result](self, job: Callable[[slice], Result], terms: Sequence[Found]) -> list[Result]:
        results = []
        with (
            threadpool_limits(1, "blas"),
            ThreadPoolExecutor(self.threads) as pool,
            progress("Testing words", len(terms)) as bar,
        ):
            batches = list(_batches(terms))
            for batch, result in zip(batches, pool.map(job, batches), strict=True):
                results.append(result)
                bar.update(batch.stop - batch.start)
        return results

    def _pools(self, terms: Sequence[Found]) -> tuple[Pools, np.ndarray]:
        sample = self.sampler.sample(terms)
        return self.sampler.pool(sample, self.sampler.vectors(sample)), sample.spread

    @cached_property
    def _vocabulary(self) -> list[Found]:
        return list(map(self.index.find, self.corpus.vocabulary))

    @cached_property
    def _fitted(self) -> list[Pools]:
        """The pools of the words that the shift and the shuffles are made from."""
        words, _ = self._vocabulary, self.sampler
        chosen = words[:_FITTED_WORDS] + words[_FITTED_WORDS :: max(len(words) // _FITTED_WORDS - 1, 1)]
        return self._run(lambda batch: self._pools(chosen[batch])[0], chosen)

    @cached_property
    def _shift(self) -> SharedShift:
        fitted = self._fitted
        with threadpool_limits(1, "blas"):
            return SharedShift(fitted, self.timeline.slots)


def _batches(terms: Sequence[Found]) -> Iterator[slice]:
    end = 0
    for _, alike in groupby(terms, lambda term: term.length):
        start, end = end, end + len(list(alike))
        yield from (slice(i, min(i + _BATCH, end)) for i in range(start, end, _BATCH))
