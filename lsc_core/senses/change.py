"""Did a word's senses change? The score that says how much, and the test that says how."""

from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from lsc_core.fit import MIN_USES
from lsc_core.senses.clusters import MIN_DOCUMENTS, cosines
from lsc_core.uses.maps import same_sense

KINDS = NEW, LOST, SHIFT, SAME = "new sense", "lost sense", "shift of senses", "same sense"
LEVEL = 0.005
"""The chance that a word whose dates say nothing is given a change."""
MIN_SHIFT = 0.25
"""In a large corpus every share moves a little. In a shift, a sense gains or loses this much."""
ABSENT, PRESENT = 0.03, 0.1
"""A sense with at most the first share on one side and at least the second on the other came or went."""

_SHUFFLES = 1999
_MOST_STRETCHES = 12


class Verdict(NamedTuple):
    """`sense` is the place of the sense that came, went or moved, and `period` that of the change."""

    score: float = np.nan
    kind: str = ""
    p_value: float = np.nan
    sense: int | None = None
    period: int | None = None


class Read(NamedTuple):
    """For each use that was read: its vector, and the numbers of its period, document and stratum."""

    vectors: np.ndarray
    periods: np.ndarray
    documents: np.ndarray
    strata: np.ndarray


def score(read: Read, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """How far the uses that each row of `first` marks differ in sense from those that `second` marks.

    It is 1 less the chance that uses from opposite sides share a sense, over that for uses from one side.
    So it is 0 for a word with any number of steady senses, and near 1 if no sense is on both sides.
    Only uses from different documents are paired, which takes away the bias of a small sample.
    """
    apart = read.documents[:, None] != read.documents
    alike = same_sense(cosines(read.vectors, read.vectors)) * apart
    marks = np.array([first, second], float)
    sums, pairs = (
        np.einsum("asi,bsi->abs", np.einsum("asi,ij->asj", marks, m), marks) for m in (alike, apart)
    )
    with np.errstate(invalid="ignore"):
        means = sums / pairs
    return 1 - 2 * means[0, 1] / (means[0, 0] + means[1, 1])


def judge(read: Read, senses: np.ndarray, rng: np.random.Generator) -> Verdict:
    """Compare every run of periods with the others. Empty if no run has enough uses, and enough beside it.

    Senses are found without dates, so dealing the dates anew among whole documents is an exact test.
    """
    starts, stretches = _stretches(read.periods)
    _, first, documents = np.unique(read.documents, return_index=True, return_inverse=True)
    counts = np.zeros((len(first), senses.max(initial=0) + 1))
    np.add.at(counts, (documents, senses), 1)
    # A run that starts with the first stretch is the mirror of one that ends with the last.
    bounds = np.array([(a, b) for a in range(1, len(starts)) for b in range(a + 1, len(starts) + 1)], int)
    bounds = bounds.reshape(-1, 2)
    inside = (bounds[:, :1] <= stretches) & (stretches < bounds[:, 1:])
    usable = _enough(inside, first) & _enough(~inside, first)
    if not usable.any():
        return Verdict()
    bounds, inside = bounds[usable], inside[usable]

    scores, share = score(read, inside, ~inside), inside.mean(axis=1)
    best = np.argmax(scores * share * (1 - share))
    dealt = _dealt(stretches[first], read.strata[first], rng)
    strengths = _strengths(counts, dealt, bounds, len(starts))
    strongest = np.sort(strengths[1:].max(axis=(1, 2)))
    # Each run and sense is held against the strongest of all in each shuffle.
    chances = (1 + _SHUFFLES - np.searchsorted(strongest, strengths[0] - 1e-9)) / (1 + _SHUFFLES)
    verdict = Verdict(float(scores[best]), SAME, float(chances.min()))

    found = []
    for run, sense in np.argwhere(chances <= LEVEL):
        within, without = ((senses[side] == sense).mean() for side in (inside[run], ~inside[run]))
        if kind := _kind(within, without, lasts=bounds[run, 1] == len(starts)):
            strength = round(strengths[0, run, sense], 6)  # of two senses, one rises as the other falls
            found.append((-KINDS.index(kind), strength, within - without, kind, sense, bounds[run, 0]))
    if not found:
        return verdict
    *_, kind, sense, stretch = max(found)
    return verdict._replace(kind=kind, sense=int(sense), period=int(starts[stretch]))


def _kind(within: float, without: float, lasts: bool) -> str:
    """From a sense's share within a run of periods, which may last to the end, and its share in the rest."""
    if without <= ABSENT and within >= PRESENT:
        return NEW
    if within <= ABSENT and without >= PRESENT and lasts:
        return LOST
    return SHIFT if abs(within - without) >= MIN_SHIFT else ""


def _stretches(periods: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Periods with uses, joined where they are many: each stretch's first period, and each use's stretch."""
    present = np.unique(periods)
    starts = present[:: max(-(-len(present) // _MOST_STRETCHES), 1)]
    return starts, np.searchsorted(starts, periods, side="right") - 1


def _enough(sides: np.ndarray, first: np.ndarray) -> np.ndarray:
    return (sides.sum(axis=1) >= MIN_USES) & (sides[:, first].sum(axis=1) >= MIN_DOCUMENTS)


def _dealt(stretches: np.ndarray, strata: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The documents' stretches as they are, and then shuffled within each stratum."""
    dealt = np.tile(stretches, (1 + _SHUFFLES, 1))
    for stratum in np.unique(strata):
        dealt[1:, strata == stratum] = rng.permuted(dealt[1:, strata == stratum], axis=1)
    return dealt


def _strengths(counts: np.ndarray, dealt: np.ndarray, bounds: np.ndarray, stretches: int) -> np.ndarray:
    """For each deal, run and sense: the log-likelihood ratio for two shares of that sense against one.

    A document counts as the root of its uses, so that one long text cannot hide what many others show.
    """
    counts = counts / np.sqrt(counts.sum(axis=1, keepdims=True))
    cells = (np.arange(len(dealt))[:, None] * (stretches + 1) + dealt + 1).ravel()
    sums = [np.bincount(cells, np.tile(own, len(dealt)), len(dealt) * (stretches + 1)) for own in counts.T]
    running = np.stack(sums, axis=-1).reshape(len(dealt), stretches + 1, -1).cumsum(axis=1)
    within, whole = running[:, bounds[:, 1]] - running[:, bounds[:, 0]], running[:, -1:]

    def fit(has: np.ndarray) -> np.ndarray:
        total = has.sum(axis=-1, keepdims=True)
        has, lacks, total = has.clip(0), (total - has).clip(0), total.clip(0)
        return xlogy(has, has) + xlogy(lacks, lacks) - xlogy(total, total)

    return fit(within) + fit(whole - within) - fit(whole)
