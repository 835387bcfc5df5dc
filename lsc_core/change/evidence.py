"""What a reader needs in order to believe, or doubt, one word's change."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from lsc_core._support.errors import check_whole
from lsc_core.change.detector import ChangeTest
from lsc_core.change.measuring.noise import precisions
from lsc_core.change.measuring.sampler import Pools
from lsc_core.change.measuring.shift import averaged
from lsc_core.corpus.terms import Found
from lsc_core.fit import MIN_USES
from lsc_core.uses import nearest
from lsc_core.uses.quotes import Quoter
from lsc_core.uses.sides import Side, Sides

_FEWEST = 3  # uses in a period, for it to have a point
_READERS: WeakKeyDictionary[ChangeTest, tuple[Sides, Quoter]] = WeakKeyDictionary()


def period_means(test: ChangeTest, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """For each word and period: its mean use, less the shared shift, and how many uses that is worth."""
    parts = test.each(lambda pools, *_: averaged(pools, _by_period(test)), list(map(test.index.find, words)))
    means, weights = map(np.concatenate, zip(*parts, strict=True))
    return means, weights


def trajectories(test: ChangeTest, words: Sequence[str] | None = None) -> pd.DataFrame:
    """For each word and period: its uses, and their `distance` from its uses before its likeliest change.

    Distances are on the score's scale and corrected for chance, with a 95% interval from `low` to `high`.
    `inside` is the share of the period's uses that come after the change, or during it if it is temporary.
    """
    return profiles(test, words)[0]


def profiles(test: ChangeTest, words: Sequence[str] | None = None) -> tuple[pd.DataFrame, np.ndarray]:
    """`trajectories`, and the means of `period_means`, in one pass."""
    corpus, line, rows = test.corpus, test.timeline, test.details(words)
    terms, by_period = list(map(test.index.find, rows.index)), _by_period(test)
    bounds = corpus.sentences[corpus.period_sentences]
    uses = np.array([np.diff(term.places.searchsorted(bounds.astype(term.places.dtype))) for term in terms])
    blocks = np.arange(len(line))
    inside = (rows[["start"]].to_numpy() <= blocks) & (blocks < rows[["end"]].to_numpy())

    def job(pools: Pools, _: np.ndarray, batch: slice) -> tuple[np.ndarray, np.ndarray]:
        weights = np.zeros_like(pools.weights)
        for i, at in enumerate(map(np.flatnonzero, pools.uses)):
            if len(at) > 1:
                weights[i, at] = precisions(pools.means[i, at] @ pools.means[i, at].T, pools.weights[i], at)
        shares = _shares(weights[:, None] * by_period)
        sides = _shares(weights[:, None] * np.stack([~inside[batch], inside[batch]], axis=1))
        centres = sides.astype(np.float32) @ pools.means
        rest = pools.means - np.where(inside[batch, :, None], centres[:, 1:], centres[:, :1])
        # A block's noise shows in its distance from its side's mean, of which it is itself a part.
        variances = (rest**2).sum(axis=2) / np.maximum(1 - sides.sum(axis=1), 0.1)
        contrasts = shares - sides[:, :1]
        noise = (contrasts**2 * variances[:, None]).sum(axis=2)
        squares = ((contrasts.astype(np.float32) @ pools.means) ** 2).sum(axis=2)
        found = np.array([squares - noise, noise, (shares * inside[batch, None]).sum(axis=2)])
        return found, averaged(pools, by_period)[0]

    found, means = zip(*test.each(job, terms), strict=True)
    distance, noise, shares = np.concatenate(found, axis=1)
    size, directions, skew = (rows[[name]].to_numpy() for name in ("size", "directions", "skew"))
    error = (
        np.sqrt(2 * noise**2 / directions + 4 * distance.clip(0) * noise * np.sqrt(skew / directions)) / size
    )
    distance = np.where(uses >= _FEWEST, distance / size, np.nan)
    columns = {"uses": uses, "per_million": 1e6 * uses / np.diff(bounds), "distance": distance}
    columns |= {"low": distance - 1.96 * error, "high": distance + 1.96 * error, "inside": shares}
    index = pd.MultiIndex.from_product([rows.index, corpus.periods], names=["word", "period"])
    return pd.DataFrame({name: values.ravel() for name, values in columns.items()}, index), np.concatenate(
        means
    )


def trajectory(test: ChangeTest, word: str) -> pd.DataFrame:
    """One word's `trajectories`, by period."""
    return trajectories(test, [test.find(word).term]).droplevel("word")


def neighbours(test: ChangeTest, word: str, n: int = 8) -> pd.DataFrame:
    """The words whose company is most like this word's in each period."""
    check_whole("n", n)
    corpus, words = test.corpus, [test.find(word).term]
    table, means = profiles(test, words)
    periods = np.arange(len(corpus.periods))
    (found,) = nearest.neighbours(corpus, words, means, test.means, n, periods, test.threads)
    rows = [
        ", ".join(corpus.vocabulary[i] for i in row if i >= 0) if uses >= MIN_USES else "(too few uses)"
        for row, uses in zip(found, table["uses"], strict=True)
    ]
    return pd.DataFrame({"nearest words": rows}, pd.Index(corpus.periods, name="period"))


def contexts(test: ChangeTest, word: str, n: int = 8) -> pd.DataFrame:
    """The contexts that the word gained and lost, with the percentage of its documents that have each.

    A word without a score has no before and after, and gets the contexts that it has throughout.
    """
    told = _told(test, test.find(word), contexts=n)
    kinds = [("gained", 1, [1, 0]), ("lost", 0, [0, 1])] if len(told) > 1 else [("throughout", 0, [0, 0])]
    rows = [
        (change, test.corpus.vocabulary[context], *100 * shares[order])
        for change, side, order in kinds
        for context, shares in zip(told[side].contexts, told[side].shares, strict=True)
    ]
    return pd.DataFrame(rows, columns=["change", "context", "before", "after"])


def concordance(test: ChangeTest, word: str, n: int = 4) -> pd.DataFrame:
    """Whole sentences that are typical of before and after the change, each from another document.

    A word without a score gets lines from all through its uses.
    """
    corpus, term, (sides, quoter) = test.corpus, test.find(word), _readers(test)
    told = [side.places for side in _told(test, term, lines=n)]
    parts = {"before": told[0], "after": told[1]} if len(told) > 1 else {"all": sides.spread(term, 2 * n)}
    rows = []
    for side, places in parts.items():
        years = corpus.years[corpus.document_tokens.searchsorted(places, "right") - 1]
        rows += [(side, y, *line) for y, line in zip(years, quoter.lines(places, term.length), strict=True)]
    return pd.DataFrame(rows, columns=["side", "year", "left", "word", "right", "source"])


def split(test: ChangeTest, term: Found, start: float, end: float) -> list[np.ndarray]:
    """A term's places outside the blocks from `start` up to `end`, and those inside."""
    line = test.timeline
    if test.unit:  # the blocks of different voices overlap in time
        inside = test.inside(term.places, start, end)
        return [term.places[~inside], term.places[inside]]
    edges = line.bounds[line.blocks.searchsorted([int(start), int(end)])]
    a, b = term.places.searchsorted(edges.astype(term.places.dtype))
    return [np.concatenate([term.places[:a], term.places[b:]]), term.places[a:b]]


def _told(test: ChangeTest, term: Found, **most: int) -> list[Side]:
    """What sets each side of its change apart; or if it has no score, all its uses."""
    for number in most.values():
        check_whole("n", number)
    row = test.details([term.term]).iloc[0]
    parts = [term.places] if pd.isna(row["score"]) else split(test, term, row["start"], row["end"])
    return _readers(test)[0].of(term, parts, closely=bool(row["changed"]), **most)


def _readers(test: ChangeTest) -> tuple[Sides, Quoter]:
    if test not in _READERS:
        sides = Sides(test.index, test.sampler.encoder, test.unit, test.timeline.bounds)
        _READERS[test] = sides, Quoter(test.corpus)
    return _READERS[test]


def _by_period(test: ChangeTest) -> np.ndarray:
    return np.arange(len(test.corpus.periods))[:, None] == test.timeline.periods


def _shares(weights: np.ndarray) -> np.ndarray:
    return weights / np.maximum(weights.sum(axis=-1, keepdims=True), 1e-30)
