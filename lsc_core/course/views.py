"""Corpora and spaces as small labelled tables that a reader can look at."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from lsc_core import measures
from lsc_core._support.errors import check_whole
from lsc_core.corpus.corpus import Corpus
from lsc_core.fit import Fit
from lsc_core.measures import Matrix
from lsc_core.notebook.display import listing
from lsc_core.space import Space
from lsc_core.uses.lines import lines

Measure = Callable[[Matrix, Matrix], np.ndarray]

_DISTANCES = {measures.euclidean, measures.cosine_distance, measures.jensen_shannon}


def concordance(corpus: Corpus, word: str, n: int = 8, width: int = 6, seed: int = 0, mask: str = "") -> str:
    """`n` random uses of a word, with `mask` in its place if given. "·" is a number or a dropped word."""
    check_whole("n", n)
    check_whole("width", width)
    token = corpus.index[corpus.spelling(word)]
    places = np.sort(np.random.default_rng(seed).permutation(np.flatnonzero(corpus.tokens == token))[:n])
    names = tuple(mask if mask and i == token else name for i, name in enumerate(corpus.vocabulary))
    found = lines(replace(corpus, vocabulary=names, text=None), places, width)
    margin = max((len(line.left) for line in found), default=0)
    return "\n".join(f"{left:>{margin}}  {word}  {right}".rstrip() for left, word, right in found)


def table(space: Space, words: Sequence[str] = (), columns: Sequence[str] = ()) -> pd.DataFrame:
    """Some rows and columns of a space, or all those of a toy."""
    rows = pd.Index(words or space.words, name="word")
    whole = pd.DataFrame([space[word] for word in rows], rows, list(space.columns) or None)
    return whole[list(columns)] if columns else whole


def from_table(rows: Mapping[str, Sequence[float]], columns: Sequence[str]) -> Space:
    """A toy space from each word's counts."""
    counts = np.array(list(rows.values()))
    return Space(tuple(rows), sparse.csr_array(counts), counts.sum(axis=1), tuple(columns))


def weighted(space: Space, measure: Callable[..., Matrix], **settings: Any) -> Space:
    """The space with a measure such as `ppmi` in place of its counts."""
    return replace(space, vectors=measure(space.vectors, **settings))


def commonest(space: Space, n: int) -> Space:
    """The rows of the `n` most used words."""
    rows = np.argsort(-space.uses, kind="stable")[:n]
    words = tuple(space.words[row] for row in rows)
    return replace(space, words=words, vectors=space.vectors[rows], uses=space.uses[rows])


def top_contexts(space: Space, word: str, n: int = 10) -> pd.Series:
    """The contexts that have the most weight in a word's vector."""
    weights = pd.Series(space[word], list(space.columns), name=word)
    return weights[weights > 0].nlargest(n)


def pair_scores(space: Space) -> pd.Series:
    """Each stored cell, under a name such as "united states". The contexts' relations are left out."""
    cells = sparse.coo_array(space.vectors)
    words = np.array([f"{word} " for word in space.words], object)
    contexts = np.array([name.split(" ", 1)[-1] for name in space.columns], object)
    return pd.Series(cells.data, pd.Index(words[cells.row] + contexts[cells.col], name="pair"))


def nearest(space: Space, word: str, measure: Measure, n: int = 10) -> pd.Series:
    """A word's neighbours by any measure, from the 2,000 commonest words."""
    others = commonest(space, 2000)
    scores = measure(space.vectors[space.rows([word]).repeat(len(others.words))], others.vectors)
    ranked = pd.Series(scores, list(others.words), name=word).drop(word, errors="ignore").dropna()
    return ranked.nsmallest(n) if measure in _DISTANCES else ranked.nlargest(n)


def neighbours_in(spaces: Mapping[str, Space], word: str, n: int = 8) -> dict[str, pd.Series]:
    """A word's neighbours in each space. The list is empty where the word has no vector."""
    return {
        name: space.neighbours(word, n) if word in space and space[word].any() else pd.Series(dtype=float)
        for name, space in spaces.items()
    }


def neighbours_over_time(fit: Fit, word: str, n: int = 8) -> dict[str, pd.Series]:
    """A word's neighbours in up to six periods, spread over those in which it has enough uses."""
    uses = fit.corpus.counts.loc[word]
    periods = uses.index[uses >= fit.min_uses].tolist()
    if not periods:
        return {f"under {fit.min_uses} uses in every period": pd.Series(dtype=float)}
    spread = [periods[round(i)] for i in np.linspace(0, len(periods) - 1, min(len(periods), 6))]
    return {str(period): fit.neighbours(word, period, n) for period in spread}


def all_pairs(space: Space, named: Mapping[str, Measure]) -> pd.DataFrame:
    """Each measure for every two words of a toy."""
    pairs = list(combinations(space.words, 2))
    a, b = (space.vectors[space.rows(side)] for side in zip(*pairs, strict=True))
    names = pd.Index(map(", ".join, pairs), name="pair")
    return pd.DataFrame({name: measure(a, b) for name, measure in named.items()}, names)


def only_contexts(space: Space, columns: Sequence[str]) -> Space:
    """The space with just these columns."""
    places = pd.Index(space.columns).get_indexer(pd.Index(columns))
    return replace(space, vectors=space.vectors[:, places], columns=tuple(columns))


def verdict(results: pd.DataFrame, items: str) -> str:
    """A table from `evaluation` in words: which row is best, and which are clearly behind it."""
    scores, first = results.iloc[:, 0], results.iloc[0]
    share = f" ({first['coverage']:.0%} of all)" if "coverage" in results else ""
    scope = f"{first['n']:,.0f} {items} could be scored{share}"
    if scores.isna().all():
        return f"{scope}, which is too few to compare."
    best = results.loc[scores.idxmax()]
    behind = listing(f"“{name}”" for name in results.index[results["high"] < best["low"]])
    return (
        f"{scope}. The best score is {scores.max():.3f} ({best['low']:.3f} to {best['high']:.3f}), "
        f"for “{best.name}”. Intervals wholly below that one: {behind}."
    )
