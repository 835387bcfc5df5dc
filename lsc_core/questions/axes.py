"""A word's likeness to other words, or its place between two poles, in each period or group.

Nothing is trained again: a word is its mean use there (as in Rodriguez, Spirling and Stewart 2023), and what
it is held against is fixed, being the other words' mean use in the whole corpus.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import sparse, stats

from lsc_core._support.errors import LscError
from lsc_core.corpus.corpus import word_list
from lsc_core.fit import MIN_USES
from lsc_core.questions import voices
from lsc_core.questions.listing import Words, column_name
from lsc_core.uses import maps

if TYPE_CHECKING:
    from lsc_core.change.analysis import Analysis
    from lsc_core.questions.comparison import Comparison

MOST_USES = 100_000
"""Of a word's uses, evenly chosen. More would only add time."""
_FEWEST_UNITS = 3


def similarity(
    analysis: "Analysis | Comparison",
    word: Words,
    others: Words,
    by: str | None = None,
    unit: str | None = None,
) -> pd.DataFrame:
    """The cosine of a word, or of each of several, with each of the `others`, and its 95% interval.

    There is a row for each period, or for each value of the column `by`. The interval allows for uses that
    share a document, or a value of the column `unit`.
    """
    anchors = {analysis.test.find(other).term: _anchor(analysis, other) for other in _some(others, "others")}
    return _table(analysis, word, anchors, ("other", "similarity"), by, unit)


def axis(
    analysis: "Analysis | Comparison",
    word: Words,
    low: Words,
    high: Words,
    by: str | None = None,
    unit: str | None = None,
) -> pd.DataFrame:
    """As `similarity`, for a word's `position` from -1, towards the words in `low`, to 1, towards `high`."""
    poles = _some(low, "low"), _some(high, "high")
    start, end = (maps.unit(np.sum([[_anchor(analysis, w)] for w in pole], axis=0))[0] for pole in poles)
    if np.allclose(start, end, atol=1e-5):
        raise LscError("The two poles of an axis must be different words.")
    anchors = {" → ".join(map(", ".join, poles)): maps.unit((end - start)[None])[0]}
    return _table(analysis, word, anchors, ("axis", "position"), by, unit)


def cosines(vectors: np.ndarray, units: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    """Rows for the mean vector's cosine with each anchor, the ends of its interval, and the mean's length.

    A unit counts as the root of its uses, so that the one who says most cannot drown the others.
    Noise lengthens a mean, so that a word with few uses would seem unlike everything. Its length is therefore
    taken from pairs of different units only. The interval is the jackknife's, leaving out one unit at a time.
    """
    names, units, counts = np.unique(units, return_inverse=True, return_counts=True)
    if len(names) < _FEWEST_UNITS:
        return cosines(vectors, np.arange(len(vectors)), anchors) * [[1], [np.nan], [np.nan], [1]]
    sums = sparse.csr_array((np.ones(len(units)), (units, np.arange(len(units))))) @ vectors.astype(float)
    # The first row leaves out nothing.
    sums, counts = np.vstack([0 * sums[0], sums / np.sqrt(counts)[:, None]]), np.sqrt(np.append(0, counts))
    own, rest, number = (sums**2).sum(axis=1), sums.sum(axis=0) - sums, counts.sum() - counts
    plain = (rest**2).sum(axis=1)
    square = (plain - (own.sum() - own)) / (number**2 - ((counts**2).sum() - counts**2))
    length = np.sqrt(np.maximum(square, plain / number**2 / 4))  # nearly all noise: the correction is capped
    values = np.einsum("ud,ad->ua", rest, anchors) / (number * length)[:, None]
    error = np.sqrt(((values[1:] - values[0]) ** 2).sum(axis=0) * (1 - 1 / len(names)))
    half = error * stats.t.ppf(0.975, max(counts.sum() ** 2 / (counts**2).sum() - 1, 1))
    return np.array([values[0], values[0] - half, values[0] + half, 0 * half + length[0]]).clip(-1, 1)


def _table(
    analysis: "Analysis | Comparison",
    words: Words,
    anchors: Mapping[str, np.ndarray],
    names: tuple[str, str],
    by: str | None,
    unit: str | None,
) -> pd.DataFrame:
    corpus, test, (kind, measure) = analysis.corpus, analysis.test, names
    groups, labels, unit = corpus.document_periods, list(corpus.periods), unit or test.unit
    if by is not None:
        by = corpus.column(by)
        labels = sorted(set(corpus.columns[by]) - {""})
        groups = pd.Index(labels).get_indexer(pd.Index(corpus.columns[by]))
    by = by or corpus.grouped_by
    unit = voices.choose_unit(corpus, by, unit) if by or unit else None
    speakers = voices.voices_of(corpus, None if unit == by else unit)
    directions, rows = np.array(list(anchors.values())), []
    step = 1 + len(corpus.tokens) // MOST_USES
    anything, documents, _ = _encoded(analysis, np.arange(0, len(corpus.tokens), step), 1)
    general = pd.DataFrame(np.einsum("ud,ad->ua", anything, directions)).groupby(groups[documents]).mean()
    general = general.reindex(range(len(labels))).to_numpy()

    for term in map(test.find, _some(words, "word")):
        vectors, documents, places = _encoded(analysis, term.places, term.length)
        passages = test.timeline.text == "passage" and not unit
        units = np.searchsorted(test.timeline.bounds, places, "right") if passages else speakers[documents]
        members = pd.Series(documents).groupby(groups[documents]).indices
        counts = np.bincount(1 + groups[_documents(analysis, term.places)], minlength=1 + len(labels))[1:]
        for i, label in enumerate(labels):
            own, found = members.get(i, np.empty(0, int)), np.full((4, len(anchors)), np.nan)
            if len(own) >= MIN_USES:
                found = cosines(vectors[own], units[own], directions)
            found[3] = general[i] / found[3]
            year = np.median(corpus.years[documents[own]]) if len(own) and corpus.dated else np.nan
            size = counts[i], len(np.unique(units[own])), np.floor(year)
            rows += [
                (term.term, name, label, *size, *row) for name, row in zip(anchors, found.T, strict=True)
            ]
    ours = ["uses", "units", "median_year", measure, f"{measure}_low", f"{measure}_high", "background"]
    table = pd.DataFrame(
        rows, columns=["word", kind, column_name(by, ["word", kind, *ours]) or "period", *ours]
    )
    order = table.groupby(["word", kind], sort=False).ngroup().argsort(kind="stable")
    return table.iloc[order].astype({"median_year": "Int64"}).reset_index(drop=True)


def _documents(analysis: "Analysis | Comparison", places: np.ndarray) -> np.ndarray:
    return np.searchsorted(analysis.corpus.document_tokens, places, "right") - 1


def _encoded(analysis: "Analysis | Comparison", places: np.ndarray, length: int) -> tuple[np.ndarray, ...]:
    """The vectors, documents and places of the uses that have any context."""
    uses = analysis.test.index.at(places[:: 1 + len(places) // (MOST_USES + 1)], length)
    vectors = analysis.test.sampler.encoder.encode(uses)
    known = vectors.any(axis=1)
    return vectors[known], uses.documents[known], uses.places[known]


def _anchor(analysis: "Analysis | Comparison", word: str) -> np.ndarray:
    term = analysis.test.find(word)
    vectors, *_ = _encoded(analysis, term.places, term.length)
    if len(vectors) < MIN_USES:
        raise LscError(
            f"{term.term!r} has {len(vectors)} uses with a context, and needs {MIN_USES} to compare with."
        )
    return maps.unit(vectors.mean(axis=0, keepdims=True, dtype=float))[0]


def _some(words: Words, name: str) -> list[str]:
    if not (found := word_list(words)):
        raise LscError(f"{name} must name at least one word.")
    return found
