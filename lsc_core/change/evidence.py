"""What a reader needs in order to believe, or doubt, one word's change."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from lsc_core._support.errors import LscError
from lsc_core.change.detector import ChangeTest
from lsc_core.change.measuring.noise import precisions
from lsc_core.change.measuring.sampler import Pools
from lsc_core.change.measuring.shift import averaged
from lsc_core.fit import MIN_USES
from lsc_core.uses.index import Uses

_FEWEST = 3  # uses in a period, for it to have a point


def period_means(test: ChangeTest, words: Sequence[str] | None = None) -> tuple[np.ndarray, np.ndarray]:
    """For each word and period: its mean use, less the shared shift, and how many uses that is worth.

    Without `words` this is for the whole vocabulary, in its order. Compare them with `test.means`.
    """
    terms = list(map(test.index.find, test.corpus.vocabulary if words is None else words))
    parts = test.each(lambda pools, *_: averaged(pools, _by_period(test)), terms)
    means, weights = map(np.concatenate, zip(*parts, strict=True))
    return means, weights


def trajectories(test: ChangeTest, words: Sequence[str] | None = None) -> pd.DataFrame:
    """For each word and period: its uses, and their `distance` from its uses before its likeliest change.

    Distances are on the score's scale and corrected for chance, with a 95% interval from `low` to `high`.
    `inside` is the share of the period's uses that come after the change, or during it if it is temporary.
    """
    corpus, line, rows = test.corpus, test.timeline, test.details(words)
    terms, by_period = list(map(test.index.find, rows.index)), _by_period(test)
    bounds = corpus.sentences[corpus.period_sentences]
    uses = np.array([np.diff(np.searchsorted(term.places, bounds)) for term in terms])
    blocks = np.arange(len(line))
    inside = (rows[["start"]].to_numpy() <= blocks) & (blocks < rows[["end"]].to_numpy())

    def job(pools: Pools, _: np.ndarray, batch: slice) -> np.ndarray:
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
        return np.array([squares - noise, noise, (shares * inside[batch, None]).sum(axis=2)])

    distance, noise, shares = np.concatenate(test.each(job, terms), axis=1)
    size, directions, skew = (rows[[name]].to_numpy() for name in ("size", "directions", "skew"))
    error = (
        np.sqrt(2 * noise**2 / directions + 4 * distance.clip(0) * noise * np.sqrt(skew / directions)) / size
    )
    distance = np.where(uses >= _FEWEST, distance / size, np.nan)
    columns = {"uses": uses, "per_million": 1e6 * uses / np.diff(bounds), "distance": distance}
    columns |= {"low": distance - 1.96 * error, "high": distance + 1.96 * error, "inside": shares}
    index = pd.MultiIndex.from_product([rows.index, corpus.periods], names=["word", "period"])
    return pd.DataFrame({name: values.ravel() for name, values in columns.items()}, index)


def trajectory(test: ChangeTest, word: str) -> pd.DataFrame:
    """One word's `trajectories`, by period."""
    return trajectories(test, [test.find(word).term]).droplevel("word")


def neighbours(test: ChangeTest, word: str, n: int = 8) -> pd.DataFrame:
    """The words whose company is most like this word's in each period."""
    corpus, term = test.corpus, test.find(word)
    (means,), _ = period_means(test, [term.term])
    likeness = means @ test.means.T / np.maximum(np.linalg.norm(test.means, axis=1), 1e-9)
    uses = np.diff(np.searchsorted(term.places, corpus.sentences[corpus.period_sentences]))
    rows = []
    for period, row in enumerate(likeness):
        # A word that the period does not use is no neighbour in it.
        order = np.argsort(np.where(corpus.counts.iloc[:, period] > 0, -row, np.inf), kind="stable")
        nearest = [other for i in order[: n + 1] if (other := corpus.vocabulary[i]) != term.term]
        rows.append(", ".join(nearest[:n]) if uses[period] >= MIN_USES else "(too few uses)")
    return pd.DataFrame({"nearest words": rows}, pd.Index(corpus.periods, name="period"))


def contexts(test: ChangeTest, word: str, n: int = 8) -> pd.DataFrame:
    """The contexts that the word gained and lost, with the percentage of its documents that have each."""
    corpus = test.corpus
    uses, after = _split(test, word)
    shares, sizes, typical = [], [], []
    for side in (~after, after):
        windows, documents = uses.windows[side], uses.documents[side]
        # Documents, not uses, so that one repetitive text cannot supply the list.
        pairs = np.unique((documents[:, None] * len(corpus.vocabulary) + windows)[windows >= 0])
        sizes.append(len(np.unique(documents)))
        shares.append(
            np.bincount(pairs % len(corpus.vocabulary), minlength=len(corpus.vocabulary)) / sizes[-1]
        )
        # A word that is as common everywhere else says nothing about this one.
        overall = corpus.counts.iloc[:, np.unique(uses.periods[side])].sum(axis=1).to_numpy()
        nearby = np.bincount(windows[windows >= 0], minlength=len(overall))
        typical.append(
            (nearby / max(nearby.sum(), 1) > 3 * overall / overall.sum()) & (shares[-1] * sizes[-1] > 1.5)
        )
    table = pd.DataFrame({"context": corpus.vocabulary, "before": 100 * shares[0], "after": 100 * shares[1]})
    # The arcsine makes a difference of shares equally surprising at any level.
    gain = np.arcsin(np.sqrt(shares[1])) - np.arcsin(np.sqrt(shares[0]))
    gain[: min(50, len(gain) // 20)] = 0  # the commonest words are grammar
    lists = {}
    for name, size in [("gained", gain * typical[1]), ("lost", -gain * typical[0])]:
        order = np.argsort(-size, kind="stable")[:n]
        lists[name] = table.iloc[order[size[order] > 0]]
    return pd.concat(lists, names=["change"]).reset_index(level=0).reset_index(drop=True)


def concordance(test: ChangeTest, word: str, n: int = 4) -> pd.DataFrame:
    """Lines that are typical of before and after the change, as they were written, with their source.

    A word without a score gets lines from all through its uses.
    """
    corpus, term, rows = test.corpus, test.find(word), []
    if test.details([term.term])["score"].isna().all():
        uses = test.index.at(term.places, term.length)
        sides = {"all": uses[np.unique(np.linspace(0, len(uses) - 1, 2 * n).astype(int))]}
    else:
        uses, after = _split(test, word)
        vectors = test.sampler.encoder.encode(uses)
        towards = vectors @ (vectors[after].mean(axis=0) - vectors[~after].mean(axis=0))
        sides = {
            "before": _typical(uses[~after], -towards[~after], n),
            "after": _typical(uses[after], towards[after], n),
        }
    for name, shown in sides.items():
        for document, line in zip(shown.documents, shown.lines(), strict=True):
            rows.append(
                (name, corpus.years[document], *line, corpus.sources[document] if corpus.text else "")
            )
    return pd.DataFrame(rows, columns=["side", "year", "left", "word", "right", "source"])


def _typical(uses: Uses, fit: np.ndarray, n: int) -> Uses:
    """The best-fitting uses that are unlike each other, and from different documents."""
    chosen: list[int] = []
    # A line with few known words round it is hard to read, however typical.
    for i in np.argsort(-fit * np.sqrt((uses.windows >= 0).mean(axis=1)), kind="stable"):
        alike = np.isin(uses.windows[chosen], uses.windows[i][uses.windows[i] >= 0]).mean(axis=1) > 0.5
        if not alike.any() and uses.documents[i] not in uses.documents[chosen]:
            chosen.append(i)
        if len(chosen) == n:
            break
    return uses[sorted(chosen)]


def _split(test: ChangeTest, word: str) -> tuple[Uses, np.ndarray]:
    """The word's uses, and which of them come after its change, or during it if it is temporary."""
    term = test.find(word)
    row = test.details([term.term]).iloc[0]
    if pd.isna(row["score"]):
        raise LscError(f"{term.term!r} has no before and after ({row['flag']}).")
    uses = test.sampler.sample([term]).uses
    return uses, test.inside(uses.places, row["start"], row["end"])


def _by_period(test: ChangeTest) -> np.ndarray:
    return np.arange(len(test.corpus.periods))[:, None] == test.timeline.periods


def _shares(weights: np.ndarray) -> np.ndarray:
    return weights / np.maximum(weights.sum(axis=-1, keepdims=True), 1e-30)
