"""What sets some uses of a word apart from its others: their contexts, and their typical lines."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from lsc_core._support.compiled import compiled
from lsc_core.corpus.corpus import Corpus
from lsc_core.corpus.terms import Found
from lsc_core.uses.encoder import Encoder
from lsc_core.uses.index import Index
from lsc_core.uses.quotes import spread

MOST, FEWER = 500, 100
"""A side is read in so many uses at most, spread evenly over it: where it differs clearly, and otherwise."""
# A context must be so many times as common near the word as everywhere, and counts more up to the second.
_SPECIAL, _VERY_SPECIAL = 3, 30
_READABLE = 8, 50  # tokens in a sentence that quotes well
_VOICE = re.compile("author|speaker|writer|creator|user", re.IGNORECASE)


class Side(NamedTuple):
    """A side's own `contexts`, the `shares` of its documents and of the others' with each, and its lines."""

    contexts: np.ndarray
    shares: np.ndarray
    places: np.ndarray


class Sides:
    """Lines come from different values of the column `unit`, or else of the authors, as far as they can.

    `texts` are offsets among the tokens, where parts of documents are to count as documents.
    """

    def __init__(
        self, index: Index, encoder: Encoder, unit: str | None = None, texts: np.ndarray | None = None
    ) -> None:
        self.index, self.encoder, corpus = index, encoder, index.corpus
        self._texts = np.unique(corpus.document_tokens) if texts is None else texts
        self._documents = np.searchsorted(corpus.document_tokens, self._texts[:-1], "right") - 1
        self._voices = _voices(corpus, unit)
        counts = corpus.counts.to_numpy()
        self._rates = np.ascontiguousarray(counts / np.maximum(counts.sum(axis=0), 1))
        self._rates[: min(50, len(counts) // 20)] = np.inf  # the commonest words are grammar
        self._periods = corpus.document_periods

    def of(
        self,
        term: Found,
        sides: Sequence[np.ndarray],
        contexts: int = 8,
        lines: int = 4,
        closely: bool = True,
    ) -> list[Side]:
        """Each side against the rest. A side is some of the term's places, in order, and not none."""
        sides = [side[:: 1 + (len(side) - 1) // (MOST if closely else FEWER)] for side in sides]
        places = np.concatenate(sides).astype(np.int64)
        texts = self._texts.searchsorted(places, "right") - 1
        documents, bounds = self._documents[texts], np.array([0, *accumulate(map(len, sides))])
        uses = self.index.at(places, term.length, documents)
        own = self.index.corpus.index.get(term.term, -1)
        found, shares = _contexts(uses.windows, texts, self._periods[documents], bounds, self._rates, own)
        fits = _fits(self.encoder.encode(uses), uses.windows, bounds)
        told, sentences, voices = [], self.index.corpus.sentences, self._voices[documents]
        for i, (a, b) in enumerate(pairwise(bounds)):
            order = a + (-fits[a:b]).argsort(kind="stable")
            chosen = _typical(order, fits, uses.windows, texts, voices, places, sentences, lines)
            n = min(contexts, np.count_nonzero(found[i] >= 0))
            told.append(Side(found[i, :n], shares[i, :n], places[np.sort(chosen)]))
        return told

    def spread(self, term: Found, n: int) -> np.ndarray:
        """The places of `n` uses from first to last, for a term that has no sides."""
        return spread(term.places, np.zeros(len(term.places), int), self._texts, np.array([n]))[0]


def _voices(corpus: Corpus, unit: str | None) -> np.ndarray:
    """A number for each document's author. Failing a column so named, the finest real grouping serves."""
    named = [unit] if unit else list(filter(_VOICE.search, corpus.columns))[:1]
    columns = (pd.factorize(np.array(corpus.columns[name], object))[0] for name in named or corpus.columns)
    groupings = (codes for codes in columns if named or codes.max() < len(codes) / 2)
    return max(groupings, key=np.max, default=np.arange(len(corpus.dates)))


@compiled()
def _contexts(
    windows: np.ndarray,
    texts: np.ndarray,
    periods: np.ndarray,
    bounds: np.ndarray,
    rates: np.ndarray,
    own: int,
) -> tuple[np.ndarray, np.ndarray]:
    """For each side its contexts, most telling first and then -1, and their shares there and elsewhere."""
    sides = len(bounds) - 1
    slots, words, n = np.zeros(len(rates), np.int32), np.empty(windows.size + 1, np.int32), 1
    # Documents, not uses, so that one repetitive text cannot supply the list.
    held, near = np.zeros((len(words), sides), np.int32), np.zeros((len(words), sides), np.int32)
    last, sizes, mix = np.zeros(len(words), np.int32), np.zeros(sides), np.zeros((sides, rates.shape[1]))
    run = 0
    for side in range(sides):
        for i in range(bounds[side], bounds[side + 1]):
            if i == bounds[side] or texts[i] != texts[i - 1]:
                run += 1
                sizes[side] += 1
            for word in windows[i]:
                if word >= 0:
                    if slots[word] == 0:
                        slots[word], words[n] = n, word
                        n += 1
                    slot = slots[word]
                    held[slot, side] += last[slot] != run
                    near[slot, side] += 1
                    last[slot] = run
                    mix[side, periods[i]] += 1
    found, shares, gains = np.full((sides, n), -1), np.zeros((sides, n, 2)), np.zeros(n)
    for side in range(sides):
        kept = 0
        for slot in range(1, n):
            if held[slot, side] < 2 or words[slot] == own:
                continue
            expected = 0.0
            for period in range(rates.shape[1]):
                expected += mix[side, period] * rates[words[slot], period]
            if not near[slot, side] > _SPECIAL * expected:
                continue
            here = held[slot, side] / sizes[side]
            there = (held[slot].sum() - held[slot, side]) / max(sizes.sum() - sizes[side], 1.0)
            # The arcsine makes a difference of shares equally surprising at any level.
            gain, at = np.arcsin(np.sqrt(here)) - np.arcsin(np.sqrt(there)), kept
            gain *= np.log(min(near[slot, side] / expected, _VERY_SPECIAL) / 2)
            if gain > 0:
                while at and gains[at - 1] < gain:
                    gains[at], found[side, at] = gains[at - 1], found[side, at - 1]
                    shares[side, at, 0], shares[side, at, 1] = (
                        shares[side, at - 1, 0],
                        shares[side, at - 1, 1],
                    )
                    at -= 1
                gains[at], found[side, at] = gain, words[slot]
                shares[side, at, 0], shares[side, at, 1] = here, there
                kept += 1
    return found, shares


@compiled(fastmath={"reassoc", "contract"})
def _fits(vectors: np.ndarray, windows: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """How far each use lies towards its own side's mean, from halfway to that of the others."""
    sides, width = len(bounds) - 1, vectors.shape[1]
    means, fits = np.zeros((sides + 1, width), np.float32), np.zeros(len(vectors))
    for side in range(sides):
        for i in range(bounds[side], bounds[side + 1]):
            for j in range(width):
                means[side, j] += vectors[i, j]
        for j in range(width):
            means[side, j] /= bounds[side + 1] - bounds[side]
            means[sides, j] += means[side, j] / sides if sides > 1 else 0
    for side in range(sides):
        for i in range(bounds[side], bounds[side + 1]):
            fit, known = np.float32(0), 0
            for j in range(width):
                fit += (vectors[i, j] - means[sides, j]) * (means[side, j] - means[sides, j])
            for word in windows[i]:
                known += word >= 0
            # A line with few known words round it is hard to read, however typical.
            fits[i] = fit * np.sqrt(known) if fit > 0 else fit
    return fits


@compiled()
def _typical(
    order: np.ndarray,
    fits: np.ndarray,
    windows: np.ndarray,
    texts: np.ndarray,
    voices: np.ndarray,
    places: np.ndarray,
    sentences: np.ndarray,
    most: int,
) -> np.ndarray:
    """The first uses in `order` that are unlike each other and from different texts.

    Among the uses that fit their side, new voices in sentences that quote well come first, then new voices.
    """
    chosen, n = np.empty(most, np.int64), 0
    for demands in (2, 1, 0):
        for i in order:
            if n == most or (demands and fits[i] <= 0):
                break
            fit = True
            for other in chosen[:n]:
                fit = fit and texts[i] != texts[other] and (demands == 0 or voices[i] != voices[other])
                fit = fit and not _alike(windows[i], windows[other])
            if fit and demands == 2:
                at = np.searchsorted(sentences, places[i], "right")
                fit = _READABLE[0] <= sentences[at] - sentences[at - 1] <= _READABLE[1]
            if fit:
                chosen[n] = i
                n += 1
    return chosen[:n]


@compiled()
def _alike(a: np.ndarray, b: np.ndarray) -> bool:
    """Whether most of the known words in one window are in the other."""
    known = shared = 0
    for word in a:
        if word >= 0:
            known += 1
            shared += word in b
    return 5 * shared >= 3 * known
