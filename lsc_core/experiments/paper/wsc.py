"""Experiment 3: words whose history is known, from the Word Sense Change testset, and their neighbours."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from lsc_core._support.errors import LscError
from lsc_core._support.files import SHIPPED
from lsc_core.corpus.corpus import Corpus, word_list
from lsc_core.experiments.common import Models, by_word, measure, separation
from lsc_core.experiments.paper.noise import sample_words
from lsc_core.extraction import tag
from lsc_core.fit import MIN_USES, Fit


def testset() -> pd.DataFrame:
    """The paper's 13 changed and 19 stable words, after Tahmasebi and Risse (2017)."""
    types = {"change_from": "Int64", "change_to": "Int64"}
    return pd.read_csv(SHIPPED / "data" / "wsc.csv", index_col="word", dtype=types)


def sample_and_testset(corpus: Corpus, seed: int = 0, n: int = 1000) -> list[str]:
    """`sample_words` and the testset's words, as targets with which experiments can share their models."""
    return sorted({*sample_words(corpus, seed, n), *filter(corpus.index.__contains__, testset().index)})


def wsc_test(models: Models, corpus: Corpus, targets: Sequence[str] = (), seed: int = 0) -> pd.DataFrame:
    """Each testset word's mean distance over the steps at which it can be scored, for each model.

    Further `targets` are fitted too, which lets a model be shared with another experiment.
    """
    words = testset().index
    targets = word_list([*word_list(targets), *filter(corpus.index.__contains__, words)]) or [
        corpus.vocabulary[0]
    ]
    return by_word(measure(models, corpus, targets, pairwise(corpus.periods), seed)).reindex(words)


def separation_table(means: pd.DataFrame) -> pd.DataFrame:
    """Table 3."""
    return separation(means, testset()["label"] == "changed")


def coverage(corpus: Corpus) -> pd.DataFrame:
    """The testset, with what this corpus can say about each word."""
    words = testset()
    counts = corpus.counts.reindex(words.index)
    enough = (counts >= MIN_USES).to_numpy()
    words["uses"] = counts.sum(axis=1, min_count=1).astype("Int64")
    words["steps"] = (enough[:, 1:] & enough[:, :-1]).sum(axis=1)
    words["unscored"] = np.select(
        [words["uses"].isna(), words["steps"] == 0],
        [f"under {corpus.min_count} uses in all", f"no two periods in a row with {MIN_USES} uses"],
        "",
    )
    before = (words["change_to"] < corpus.years[0]).to_numpy(bool, na_value=False)
    after = (words["change_from"] > corpus.years[-1]).to_numpy(bool, na_value=False)
    words["timing"] = np.select(
        [words["label"] == "stable", words["change_from"].isna(), before, after],
        ["", "unknown", "before the corpus", "after the corpus"],
        "within the corpus",
    )
    return words


def word_table(corpus: Corpus, means: pd.DataFrame, label: str) -> pd.DataFrame:
    """Table 5 (`label` "changed") or 6 ("stable"), with each word's mean distances."""
    words = coverage(corpus).query("label == @label").drop(columns="label").join(means)
    return (
        words if label == "changed" else words.drop(columns=["change_from", "change_to", "event", "timing"])
    )


def can_show(fit: Fit, word: str) -> bool:
    """Whether a target has neighbours in at least two periods."""
    return word in fit.targets and (fit.uses.loc[word] >= fit.min_uses).sum() >= 2


def stand_ins(fit: Fit, words: Sequence[str]) -> dict[str, str]:
    """For each testset word, itself if it can be shown, or else a word of the same kind that can.

    That is the most frequent testset word with the same label. Failing that, it is the target that moves
    most, or for a stable word least, among the more frequent half, where distances are least noisy.
    """
    labels, chosen = testset()["label"], {word: word for word in words if can_show(fit, word)}
    by_uses = fit.uses.median(axis=1).sort_values(ascending=False, kind="stable").index
    moves = fit.distances().mean(axis=1)[by_uses[: max(len(by_uses) // 2, len(words))]]
    for word in words:
        similar = [other for other in by_uses if labels.get(other) == labels[word]]
        ranked = moves.sort_values(ascending=labels[word] == "stable", kind="stable").index
        free = (
            other for other in [*similar, *ranked] if other not in chosen.values() and can_show(fit, other)
        )
        chosen.setdefault(word, next(free, word))
    return chosen


def neighbour_table(fits: dict[str, Fit], word: str, n: int = 10) -> pd.DataFrame:
    """Model, period, rank, neighbour, similarity, and own: whether that is the word in another period.

    A period in which the word is too rare has one row, without a neighbour.
    """
    rows: list[tuple[object, ...]] = []
    for model, fit in fits.items():
        word = fit.corpus.spelling(word)
        own = {tag(word, period, fit.corpus) for period in fit.corpus.periods}
        for period in fit.corpus.periods:
            try:
                nearest = fit.neighbours(word, period, n).items()
            except LscError:
                rows.append((model, period, 1, None, np.nan, False))
                continue
            rows += [
                (model, period, i, other, cosine, other in own)
                for i, (other, cosine) in enumerate(nearest, 1)
            ]
    return pd.DataFrame(rows, columns=["model", "period", "rank", "neighbour", "similarity", "own"])


def neighbour_overlap(fits: dict[str, Fit], n: int = 10) -> pd.DataFrame:
    """For each stable testset word and model, the share of `n` neighbours kept from one period to the next.

    The word's own vectors are not counted, as an aligned model cannot have them for neighbours.
    """
    first = next(iter(fits.values()))
    periods, shares = first.corpus.periods, {}
    for word in testset().query("label == 'stable'").index.intersection(first.targets):
        table = neighbour_table(fits, word, n + len(periods)).query("not own").dropna()
        lists = table.groupby(["model", "period"])["neighbour"].agg(lambda column: set(column[:n])).to_dict()
        steps = [
            (a, b) for a, b in pairwise(periods) if all((m, a) in lists and (m, b) in lists for m in fits)
        ]
        if steps:
            shares[word] = [np.mean([len(lists[m, a] & lists[m, b]) / n for a, b in steps]) for m in fits]
    return pd.DataFrame.from_dict(shares, "index", float, list(fits))
