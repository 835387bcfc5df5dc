"""The small experiments that the lessons run on a corpus. Each returns a table."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import sparse

from lsc_core import contexts
from lsc_core._support.errors import LscError
from lsc_core.alignment import align
from lsc_core.corpus.corpus import DROPPED, Corpus
from lsc_core.course.views import Measure, commonest, nearest, pair_scores, weighted
from lsc_core.extraction import Pairs
from lsc_core.measures import cosine, cosine_distance, pmi, ppmi, unit_rows
from lsc_core.models import MIN_USES
from lsc_core.space import Space
from lsc_core.training.sgns import SGNS


def split(corpus: Corpus, share: float, seed: int = 0) -> tuple[Corpus, Corpus]:
    """A random `share` of the sentences, and the rest."""
    order = np.random.default_rng(seed).permutation(len(corpus.sentences) - 1)
    first, rest = np.split(order, [round(share * len(order))])
    return contexts.sentences_of(corpus, first), contexts.sentences_of(corpus, rest)


def alternate_documents(corpus: Corpus) -> tuple[Corpus, Corpus]:
    """The corpus twice: with the words of every second document blanked, and with those of the others."""
    sizes = np.diff(corpus.document_tokens)
    if len(sizes) < 4:
        raise LscError(f"Comparing documents takes four or more, and {corpus.name} has {len(sizes)}.")
    odd = np.repeat(np.arange(len(sizes)) % 2 == 1, sizes)
    first, second = (
        replace(corpus, tokens=np.where(mask, DROPPED, corpus.tokens), rare_words=()) for mask in (odd, ~odd)
    )
    return first, second


def by_frequency(values: pd.Series, uses: pd.Series) -> pd.Series:
    """The mean value in bands of 1-3 uses, 4-15 and so on, each named by its least."""
    bands = 4 ** (np.log2(uses + 0.5) // 2).astype(int)
    return values.groupby(bands).mean()


def guessing_game(corpus: Corpus, *, seed: int = 0, threads: int | None = None) -> pd.DataFrame:
    """How often a hidden word is told from up to 200 candidates, given 1 to 20 lines in which it occurs.

    Contexts are learnt from one half of the sentences, and the lines come from the other. The control
    scores each guess against a word drawn at random.
    """
    known, unseen = split(corpus, 0.5, seed)
    rng = np.random.default_rng(seed)
    enough = np.flatnonzero((unseen.counts.sum(axis=1) >= 20) & (known.counts.sum(axis=1) > 0))
    hidden = rng.permutation(enough)[:200]
    if len(hidden) < 2:
        raise LscError(f"{corpus.name} has too few words with 20 uses in half of its sentences.")
    space = weighted(contexts.window_counts(known, 3, threads=threads), ppmi, shift=1)
    profiles = unit_rows(space.vectors[space.rows(corpus.vocabulary[word] for word in hidden)])
    places = np.array([rng.permutation(np.flatnonzero(unseen.tokens == word))[:20] for word in hidden])
    lines = unseen.around(places, [-3, -2, -1, 1, 2, 3])
    answers, rows = np.arange(len(hidden)), {}
    for n in (1, 2, 5, 10, 20):
        clues = contexts.tally(answers.repeat(6 * n), lines[:, :n].ravel(), *profiles.shape)
        guesses = (clues.sign() @ profiles.T).toarray().argmax(axis=1)
        rows[n] = np.mean(guesses == answers), np.mean(rng.permutation(guesses) == answers), len(hidden)
    return pd.DataFrame(rows.values(), list(rows), ["the program", "control", "candidates"])


def neighbour_kinds(spaces: Mapping[str, Space], held_out: Corpus) -> pd.DataFrame:
    """What the 1,000 commonest words share with their five nearest neighbours, and with random words.

    "same ending" is the share with the same last two letters, a rough sign of the same word class.
    "same documents" is the mean cosine of their PPMI over the documents of `held_out`, a sign of topic.
    """
    topics = weighted(contexts.document_counts(held_out), ppmi, smoothing=1, shift=1)
    used = [set(np.compress(space.lengths > 0, space.words)) for space in [*spaces.values(), topics]]
    shared = [word for word in commonest(topics, 1000).words if all(word in words for words in used)]
    endings, profiles = np.array([word[-2:] for word in shared]), topics.vectors[topics.rows(shared)]
    scores = {"random words": np.random.default_rng(0).random((len(shared), len(shared)))}
    for name, space in spaces.items():
        vectors = sparse.csr_array(unit_rows(space.vectors[space.rows(shared)])).toarray()
        scores[name] = vectors @ vectors.T
    rows = {}
    for name, cosines in scores.items():
        np.fill_diagonal(cosines, -np.inf)
        a, b = np.arange(len(shared)).repeat(5), np.argsort(-cosines, axis=1)[:, :5].ravel()
        rows[name] = np.mean(endings[a] == endings[b]), cosine(profiles[a], profiles[b]).mean()
    return pd.DataFrame(rows.values(), list(rows), ["same ending", "same documents"])


def sample_and_whole(corpus: Corpus, share: float = 0.05, seed: int = 0) -> pd.DataFrame:
    """The count and PMI of each bigram of a random sample, there and in the whole corpus."""
    columns: dict[str, pd.Series] = {}
    for name, text in {"sample": split(corpus, share, seed)[0], "whole": corpus}.items():
        bigrams = contexts.position_counts(text)
        columns |= {f"{name} count": pair_scores(bigrams), f"{name} PMI": pair_scores(weighted(bigrams, pmi))}
    seen = columns["sample count"].index
    return pd.DataFrame({name: column.loc[seen] for name, column in columns.items()}).rename_axis("bigram")


def top_pairs_again(corpus: Corpus, named: Mapping[str, Callable], *, seed: int = 0) -> pd.DataFrame:
    """Each measure's 200 best bigrams in a tenth of the text: their median count, and the share that recur.

    A bigram recurs if the other nine tenths have it at least twice, and at least twice as often as by chance.
    """
    sample, rest = map(contexts.position_counts, split(corpus, 0.1, seed))
    counts = pair_scores(sample)
    confirmed = (pair_scores(rest) >= 2) & (pair_scores(weighted(rest, pmi)) >= 1)
    rows = {}
    for name, measure in named.items():
        best = pair_scores(weighted(sample, measure)).nlargest(200).index
        rows[name] = counts[best].median(), confirmed.reindex(best, fill_value=False).mean()
    return pd.DataFrame(rows.values(), list(rows), ["median count", "confirmed"]).rename_axis("measure")


def neighbour_uses(space: Space, named: Mapping[str, Measure], words: Sequence[str]) -> pd.DataFrame:
    """The median uses of each word's ten neighbours by each measure, under the word's own uses."""
    medians = {
        name: [np.median(space.uses[space.rows(nearest(space, word, measure).index)]) for word in words]
        for name, measure in named.items()
    }
    return pd.DataFrame(medians, space.uses[space.rows(words)])


def vector_sizes(space: Space) -> pd.DataFrame:
    """By band of frequency, how many entries above zero a vector has, their mean, and its length."""
    entries = pd.Series((space.vectors > 0).sum(axis=1))
    sizes = {"entries": entries, "mean value": space.vectors.sum(axis=1) / entries, "length": space.lengths}
    return pd.DataFrame(sizes).apply(by_frequency, uses=pd.Series(space.uses)).rename_axis("uses, at least")


def neighbours_kept(space: Space, others: Mapping[int, Space], *, seed: int = 0) -> pd.Series:
    """The share of 100 random words' ten nearest neighbours that they also have in each other space."""
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(space.lengths))[:100]
    before = {space.words[row]: space.neighbours(space.words[row]).index for row in rows}
    shares = {
        name: np.mean([near.isin(other.neighbours(word).index).mean() for word, near in before.items()])
        for name, other in others.items()
    }
    return pd.Series(shares)


def sgns_and_pmi(corpus: Corpus, sgns: SGNS, *, seed: int = 0) -> tuple[Space, pd.DataFrame]:
    """Train, and give for each pair that occurs its count, smoothed PMI less ln(negative) and dot product."""
    pairs = Pairs(corpus)
    counts = pairs.count(sgns.threads).sorted_indices()
    words, others = sgns.weights(pairs, seed)
    dots = [others[counts.indices[a:b]] @ words[row] for row, (a, b) in enumerate(pairwise(counts.indptr))]
    shifted = pmi(counts, 0.75, math.e).data - np.log(sgns.negative)
    table = pd.DataFrame({"count": counts.data, "shifted PMI": shifted, "dot product": np.concatenate(dots)})
    return Space(pairs.words, words, pairs.uses), table


def two_runs(a: Space, b: Space) -> pd.DataFrame:
    """Each word's cosine distance from itself in two spaces, as trained and aligned. Skips rare words."""
    words = [word for word, uses in zip(a.words, a.uses, strict=True) if uses >= MIN_USES and word in b]
    rows_a, rows_b = a.rows(words), b.rows(words)
    spaces = {"as trained": (a, b), "aligned": align(a, b)}
    columns = {name: cosine_distance(x.vectors[rows_a], y.vectors[rows_b]) for name, (x, y) in spaces.items()}
    return pd.DataFrame(columns, words)
