"""Corpora whose change is known: none at all (`shuffle`), or a sense added to chosen words (`inject`)."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from lsc_core._support.compiled import compiled
from lsc_core._support.errors import LscError
from lsc_core._support.ragged import offsets
from lsc_core._support.streams import stream
from lsc_core.corpus.corpus import DROPPED, Corpus, default_min_count

RATIOS = np.array([0, 0, 0.25, 0.5, 0.75, 1, 1])
"""Uses of the new sense for each use of the old one, in the seven bins."""
BINS = tuple(range(1, len(RATIOS) + 1))


def _shares(ratios: np.ndarray) -> dict[str, np.ndarray]:
    return {"recipient": np.ones(len(ratios)), "donor": ratios, "control": 1 + ratios}


SHARES = _shares(RATIOS)
"""What each role supplies to each bin, for one use of the recipient's own sense."""
NEEDS = {role: float(shares.sum()) for role, shares in SHARES.items()}
"""The same for all bins together."""
TWIN_NEEDS = {"recipient": 5.0, "donor": 1.0, "control": 0.0}
"""The same in `inject_samples`, where the recipient also supplies its twin."""


def shuffle(corpus: Corpus, seed: int = 0) -> Corpus:
    """The control: sentences dealt to the periods at random. Each period keeps its size in tokens."""
    order = stream(seed, "shuffled sentences").permutation(len(corpus.sentences) - 1)
    cuts = np.searchsorted(
        offsets(np.diff(corpus.sentences)[order]), corpus.sentences[corpus.period_sentences]
    )
    return corpus.regrouped(
        order, np.arange(len(order) + 1), np.repeat(np.arange(len(cuts) - 1), np.diff(cuts)), corpus.periods
    )


def shuffle_dates(corpus: Corpus, seed: int = 0) -> Corpus:
    """A harder control: whole documents keep their text and swap their dates."""
    order = stream(seed, "shuffled dates").permutation(len(corpus.years))
    return replace(corpus.select(order, corpus.document_periods, corpus.periods), dates=corpus.dates)


def inject(corpus: Corpus, pairs: pd.DataFrame, seed: int = 0) -> Corpus:
    """Seven bins of shuffled sentences, in which each recipient gains its donor's sense by `RATIOS`.

    A control gains the same number of uses, all its own. A sentence belongs to the rarest listed word in
    it, and other listed words there are blanked, so that no word's schedule leaks into another's. Listed
    words' sentences that the schedule does not need are left out.
    """
    respelt, order, bins, _ = _schedule(corpus, pairs, seed, RATIOS)
    return _binned(respelt, order[bins[order] >= 0], bins)


def inject_samples(
    corpus: Corpus, pairs: pd.DataFrame, sizes: Iterable[int], seed: int = 0
) -> Iterator[Corpus]:
    """Corpora of these sizes in tokens, in which the same words gain the same senses in the same sentences.

    There are two bins, like the first and last of `inject`. A control is the recipient's twin: other uses of
    the recipient under the control's spelling, so that the two differ in nothing but the new sense. Random
    other sentences make up the size, with the listed words blanked. A sample of the corpus drops the words
    that `read_corpus` would drop at its size.
    """
    respelt, order, bins, planted = _schedule(corpus, pairs, seed, RATIOS[[0, -1]], twins=True)
    order = order[np.argsort(~planted[order], kind="stable")]
    bins = np.where(bins < 0, np.arange(len(bins)) % 2, bins)
    ends = np.cumsum(np.diff(corpus.sentences)[order])
    for size in sizes:
        sample = _binned(respelt, order[: max(np.searchsorted(ends, size, "right"), planted.sum())], bins)
        min_count = default_min_count(size) if size < len(corpus.tokens) else corpus.min_count
        yield sample.pruned(min_count, keep=[*pairs["recipient"], *pairs["control"]])


def _binned(corpus: Corpus, sentences: np.ndarray, bins: np.ndarray) -> Corpus:
    kept = sentences[np.argsort(bins[sentences].astype(np.int8), kind="stable")]
    return corpus.regrouped(kept, np.arange(len(kept) + 1), bins[kept], BINS[: bins.max() + 1])


def _schedule(
    corpus: Corpus, pairs: pd.DataFrame, seed: int, ratios: np.ndarray, twins: bool = False
) -> tuple[Corpus, np.ndarray, np.ndarray, np.ndarray]:
    """The respelt corpus, a random order of its sentences, each one's bin or -1, and which hold a target."""
    rng = stream(seed, "injection schedule")
    listed = _listed(corpus, pairs)
    owners, places = _owners(corpus.tokens, corpus.sentences, listed)
    tokens = np.where(listed[corpus.tokens], np.int32(DROPPED), corpus.tokens)
    order = rng.permutation(len(owners))
    owned = pd.Series(order).groupby(owners[order]).indices
    bins = np.full(len(owners), -1)
    background = order[owned.get(DROPPED, [])]
    bins[background] = np.arange(len(background)) % len(ratios)
    for pair in pairs.to_dict("records"):
        for role, shares in _shares(ratios).items():
            schedule = np.repeat(np.arange(len(ratios)), (shares * pair["uses"]).astype(int))
            source = pair["recipient" if twins and role == "control" else role]
            sentences = order[owned.get(corpus.index[source], [])]
            sentences = sentences[bins[sentences] < 0][: len(schedule)]
            if len(sentences) < len(schedule) or pair["uses"] % 4:
                raise LscError(
                    f"{source!r} cannot serve for {pair['uses']} uses a bin: that must be a multiple of "
                    f"4, and takes {len(schedule)} sentences, of which it has {len(sentences)}."
                )
            bins[sentences] = schedule
            tokens[places[sentences]] = corpus.index[pair["recipient" if role == "donor" else role]]
    return (
        replace(corpus, tokens=tokens),
        order,
        bins,
        (bins >= 0) & (owners >= 0),
    )


def _listed(corpus: Corpus, pairs: pd.DataFrame) -> np.ndarray:
    """Whether each word is in `pairs`, with a last entry for DROPPED."""
    words = pairs[list(SHARES)].to_numpy().ravel()
    if len(set(words)) < len(words):
        raise LscError("No word may serve twice among the recipients, donors and controls.")
    listed = np.zeros(len(corpus.vocabulary) + 1, bool)
    listed[[corpus.index[corpus.spelling(word)] for word in words]] = True
    return listed


def possible_uses(corpus: Corpus, pairs: pd.DataFrame, needs: dict[str, float] = NEEDS) -> np.ndarray:
    """The most uses a bin that each pair's sentences allow: a multiple of 4, so that every ratio is exact."""
    owners, _ = _owners(corpus.tokens, corpus.sentences, _listed(corpus, pairs))
    owned = pd.Series(np.bincount(owners[owners >= 0], minlength=len(corpus.vocabulary)), corpus.vocabulary)
    limits = [owned[pairs[role]].to_numpy() / need for role, need in needs.items() if need]
    return np.min(limits, axis=0) // 4 * 4


@compiled()
def _owners(tokens: np.ndarray, sentences: np.ndarray, listed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each sentence's rarest listed word, or DROPPED, and where it first stands."""
    owners = np.full(len(sentences) - 1, DROPPED, np.int32)
    places = np.zeros(len(owners), np.int64)
    for s in range(len(owners)):
        for i in range(sentences[s], sentences[s + 1]):
            # The vocabulary runs from frequent to rare.
            if listed[tokens[i]] and tokens[i] > owners[s]:
                owners[s], places[s] = tokens[i], i
    return owners, places
