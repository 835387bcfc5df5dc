"""What a reader needs in order to believe, or doubt, one word's change."""

import numpy as np
import pandas as pd

from lsc_core._support.errors import LscError
from lsc_core.change import statistic
from lsc_core.change.detector import ChangeTest
from lsc_core.fit import Fit
from lsc_core.uses.index import Uses


def trajectory(test: ChangeTest, word: str) -> pd.DataFrame:
    """For each period: uses, uses per million tokens, and the distance from the word's earliest uses.

    `low` to `high` holds 95% of the distances found when dates are shuffled among the word's documents.
    The earliest uses are those of as many periods as it takes to have enough; these get a distance of 0.
    """
    corpus = test.corpus
    uses = corpus.counts.loc[corpus.spelling(word)].rename_axis("period")
    table = uses.to_frame("uses").assign(per_million=1e6 * uses / corpus.summary()["tokens"])
    sample = test.sampler.documents(test.uses(word))
    totals = sample.shuffled(len(table), statistic.SHUFFLES, np.random.default_rng(test.seed))
    distances, real = np.full(totals.counters.shape[:2], np.nan), totals.counters[0]
    ready = statistic.enough(real.cumsum(axis=0))
    if ready.any():
        start = ready.argmax() + 1
        distances[0, start - 1] = 0
        for period in start + np.flatnonzero(statistic.enough(real[start:])):
            both = (np.stack([part[:, :start].sum(axis=1), part[:, period]], axis=1) for part in totals)
            distances[:, period] = statistic.contrast(*both, 1.0)[0][:, 0]
    low, high = np.percentile(distances[1:], [2.5, 97.5], axis=0)
    return table.assign(distance=distances[0], low=low, high=high)


def neighbours(fit: Fit, word: str, n: int = 8) -> pd.DataFrame:
    """The word's nearest other words in each period."""
    word, rows = fit.corpus.spelling(word), {}
    for period, uses in fit.uses.loc[word].items():
        if uses < fit.min_uses:
            rows[period] = "(too few uses)"
        else:
            nearest = fit.neighbours(word, period, n + len(fit.corpus.periods)).index
            rows[period] = ", ".join([other for other in nearest if other in fit.corpus.index][:n])
    return pd.Series(rows, name="nearest words").rename_axis("period").to_frame()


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
    """Lines that are typical of before and of after the change, as they were written, with their source."""
    corpus = test.corpus
    uses, after = _split(test, word)
    vectors, rows = test.sampler.encoder.encode(uses), []
    for name, side in [("before", ~after), ("after", after)]:
        towards = vectors[side].mean(axis=0) - vectors[~side].mean(axis=0)
        # A line with few known words round it is hard to read, however typical.
        fit = vectors @ towards * np.sqrt((uses.windows >= 0).mean(axis=1))
        chosen: list[int] = []
        for i in np.flatnonzero(side)[np.argsort(-fit[side], kind="stable")]:
            alike = np.isin(uses.windows[chosen], uses.windows[i][uses.windows[i] >= 0]).mean(axis=1) > 0.5
            if not alike.any() and uses.documents[i] not in uses.documents[chosen]:
                chosen.append(i)
            if len(chosen) == n:
                break
        shown = uses[sorted(chosen)]
        for document, line in zip(shown.documents, shown.lines(), strict=True):
            rows.append(
                (name, corpus.years[document], *line, corpus.sources[document] if corpus.text else "")
            )
    return pd.DataFrame(rows, columns=["side", "year", "left", "word", "right", "source"])


def _split(test: ChangeTest, word: str) -> tuple[Uses, np.ndarray]:
    """The word's uses, and which of them come after its change."""
    word = test.corpus.spelling(word)
    row = test.changes.loc[word]
    if pd.isna(row["score"]):
        raise LscError(f"{word!r} has no before and after ({row['flag']}).")
    uses = test.uses(word)
    return uses, uses.periods >= test.corpus.periods.index(row["change_period"])
