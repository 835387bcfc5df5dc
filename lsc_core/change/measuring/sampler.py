"""From words' uses to what is tested: each word's mean use in each block of the timeline."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lsc_core._support.compiled import compiled
from lsc_core._support.ragged import offsets
from lsc_core.change.measuring.timeline import Timeline
from lsc_core.corpus.terms import Found
from lsc_core.uses.encoder import Encoder
from lsc_core.uses.index import Index, Uses

MOST_USES = 3000
"""A word is followed in about this many uses at most, shared among the slots. More would only add time."""
_ALIKE = 0.2  # the correlation between two uses in one text


class Sample(NamedTuple):
    """The uses of several words that the test looks at, one word after another."""

    uses: Uses
    bounds: np.ndarray
    """Offsets of the words among `uses`."""
    texts: np.ndarray
    """Each use's text in the timeline."""
    spread: np.ndarray
    """For each word and block, the number of texts that hold the word, sampled or not."""


class Pools(NamedTuple):
    """For each word and block: the mean use, how many independent uses that is worth, and their number."""

    means: np.ndarray
    weights: np.ndarray
    uses: np.ndarray


class Sampler:
    """`stratify` is a key of `corpus.columns`. What its values explain of a word's uses is taken off."""

    def __init__(self, index: Index, timeline: Timeline, encoder: Encoder, stratify: str | None) -> None:
        self.index, self.timeline, self.encoder = index, timeline, encoder
        self._strata = None
        if stratify:
            self._strata = np.unique(index.corpus.columns[stratify], return_inverse=True)[1]

    def sample(self, terms: Sequence[Found]) -> Sample:
        """The terms' uses, evenly thinned where a slot has very many. The terms must be of one length."""
        line, places = self.timeline, np.concatenate([term.places for term in terms]).astype(np.int64)
        bounds = offsets(np.array([len(term.places) for term in terms]))
        most = max(MOST_USES // (line.text_slots[-1] + 1), 20)
        spread = np.zeros((len(terms), len(line)), np.int32)
        places, texts, bounds = _thinned(
            places, bounds, line.bounds, line.text_slots, line.blocks, most, spread
        )
        return Sample(self.index.at(places, terms[0].length, line.documents[texts]), bounds, texts, spread)

    def vectors(self, sample: Sample) -> np.ndarray:
        """A vector for each use."""
        vectors = self.encoder.encode(sample.uses)
        if self._strata is not None:
            _level(vectors, sample.bounds, self._strata[sample.uses.documents], self._strata.max() + 1)
        return vectors

    def pool(self, sample: Sample, vectors: np.ndarray) -> Pools:
        """The uses' vectors, averaged in each block."""
        return Pools(*_pooled(vectors, sample.bounds, sample.texts, self.timeline.blocks, len(self.timeline)))


@compiled()
def _thinned(
    places: np.ndarray,
    bounds: np.ndarray,
    text_bounds: np.ndarray,
    slots: np.ndarray,
    blocks: np.ndarray,
    most: int,
    spread: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """At most `most` places of each word in each slot, with their texts and new bounds. Fills `spread`."""
    texts, ends, kept = np.empty_like(places), np.zeros_like(bounds), 0
    for word in range(len(bounds) - 1):
        text = -1
        for i in range(bounds[word], bounds[word + 1]):
            if places[i] >= text_bounds[text + 1]:
                text, step = text + 1, 1
                while step:  # gallop, since the next text is often near
                    ahead = text + step < len(slots) and text_bounds[text + step] <= places[i]
                    text, step = (text + step, 2 * step) if ahead else (text, step // 2)
                spread[word, blocks[text]] += 1
            texts[i] = text
        start = bounds[word]
        for end in range(start + 1, bounds[word + 1] + 1):
            if end == bounds[word + 1] or slots[texts[end]] != slots[texts[start]]:
                taken = min(end - start, most)
                for k in range(taken):
                    i = start + k * (end - start) // taken
                    places[kept + k], texts[kept + k] = places[i], texts[i]
                kept, start = kept + taken, end
        ends[word + 1] = kept
    return places[:kept], texts[:kept], ends


@compiled(fastmath={"reassoc", "contract"})
def _pooled(
    vectors: np.ndarray, bounds: np.ndarray, texts: np.ndarray, blocks: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    words, width = len(bounds) - 1, vectors.shape[1]
    means, weights = np.zeros((words, size, width), np.float32), np.zeros((words, size))
    uses = np.zeros((words, size))
    for word in range(words):
        start = bounds[word]
        for end in range(start + 1, bounds[word + 1] + 1):
            if end < bounds[word + 1] and texts[end] == texts[start]:
                continue
            # Uses in one text repeat each other, so that a long text cannot drown the others.
            block, weight = blocks[texts[start]], np.float32(1 / (1 + _ALIKE * (end - start - 1)))
            for i in range(start, end):
                length = np.float32(0)
                for j in range(width):
                    means[word, block, j] += weight * vectors[i, j]
                    length += abs(vectors[i, j])
                weights[word, block] += weight * (length > 0)
                uses[word, block] += length > 0
            start = end
        for block in range(size):
            if uses[word, block]:
                for j in range(width):
                    means[word, block, j] /= np.float32(weights[word, block])
    return means, weights, uses


@compiled()
def _level(vectors: np.ndarray, bounds: np.ndarray, strata: np.ndarray, size: int) -> None:
    """Move each word's uses in each stratum so that their mean is that of all its uses."""
    sums, counts = np.zeros(size + 1), np.zeros(size + 1)
    for word in range(len(bounds) - 1):
        known = [i for i in range(bounds[word], bounds[word + 1]) if vectors[i].any()]
        for j in range(vectors.shape[1]):
            for i in known:
                sums[strata[i]] = counts[strata[i]] = sums[size] = 0
            for i in known:
                sums[strata[i]] += vectors[i, j]
                sums[size] += vectors[i, j]
                counts[strata[i]] += 1
            for i in known:
                vectors[i, j] += sums[size] / len(known) - sums[strata[i]] / counts[strata[i]]
