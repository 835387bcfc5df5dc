"""Spaces of counts, one for each answer to the question "what is a context?"."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from lsc_core._support.errors import LscError
from lsc_core.corpus.corpus import DROPPED, Corpus
from lsc_core.corpus.readers import conllu
from lsc_core.corpus.readers.files import on_disk
from lsc_core.corpus.text.tokens import normalise
from lsc_core.extraction import Pairs
from lsc_core.space import Space


def window_counts(
    corpus: Corpus, window: int = 5, *, across_sentences: bool = False, threads: int | None = None
) -> Space:
    """A context is a word at most `window` tokens away in the same sentence, or else the same document."""
    if across_sentences:
        bounds = corpus.document_tokens
        corpus = replace(corpus, sentences=bounds, documents=np.arange(len(bounds)))
    pairs = Pairs(corpus, window)
    return Space(pairs.words, pairs.count(threads).sorted_indices(), pairs.uses, corpus.vocabulary)


def document_counts(corpus: Corpus) -> Space:
    """A context is a whole document: the term-document matrix."""
    sizes = np.diff(corpus.document_tokens)
    counts = tally(corpus.tokens, np.repeat(np.arange(len(sizes)), sizes), len(corpus.vocabulary), len(sizes))
    return _space(corpus, counts, [f"document {i + 1}" for i in range(len(sizes))])


def position_counts(corpus: Corpus, offsets: Sequence[int] = (1,)) -> Space:
    """A context is a word at a given distance, such as "+1 states". The default counts bigrams."""
    places, size = np.arange(len(corpus.tokens)), len(corpus.vocabulary)
    blocks = [tally(corpus.tokens, corpus.around(places, [offset])[:, 0], size, size) for offset in offsets]
    names = [f"{offset:+} {word}" for offset in offsets for word in corpus.vocabulary]
    return _space(corpus, sparse.hstack(blocks, format="csr"), names)


def dependency_counts(path: str | Path) -> Space:
    """A context is a lemma and a relation to it in a CoNLL-U file: "obj tea", and for tea "obj-of drink"."""
    path = Path(str(path)).expanduser()
    uses: Counter[str] = Counter()
    arcs = [
        arc for sentence in conllu.sentences(on_disk(path)[0], "utf-8-sig") for arc in _arcs(sentence, uses)
    ]
    if not arcs:
        raise LscError(f"{path.name} has no dependencies. Its HEAD and DEPREL columns must be filled in.")
    table = pd.DataFrame(arcs)
    (rows, words), (columns, names) = table[0].factorize(sort=True), table[1].factorize(sort=True)
    counts = tally(rows, columns, len(words), len(names))
    return Space(tuple(words), counts, np.array([uses[word] for word in words]), tuple(names))


def relations(space: Space) -> list[str]:
    """The relation of each column of `position_counts` or `dependency_counts`."""
    return [name.partition(" ")[0] for name in space.columns]


def without(corpus: Corpus, words: Iterable[str]) -> Corpus:
    """The corpus with these words blanked. They keep their places in the window."""
    blanked = np.isin(corpus.tokens, [corpus.index[corpus.spelling(word)] for word in words])
    return replace(corpus, tokens=np.where(blanked, DROPPED, corpus.tokens), rare_words=())


def sentences_of(corpus: Corpus, chosen: np.ndarray) -> Corpus:
    """The sentences with these numbers as one period, each of them a document."""
    return corpus.regrouped(chosen, np.arange(len(chosen) + 1), np.zeros(len(chosen)), corpus.periods[:1])


def tally(rows: np.ndarray, columns: np.ndarray, height: int, width: int) -> sparse.csr_array:
    """How often each (row, column) occurs, leaving out those with DROPPED on either side."""
    kept = (rows != DROPPED) & (columns != DROPPED)
    return sparse.csr_array((np.ones(kept.sum(), np.int64), (rows[kept], columns[kept])), (height, width))


def _space(corpus: Corpus, counts: sparse.csr_array, columns: list[str]) -> Space:
    return Space(corpus.vocabulary, counts, corpus.counts.to_numpy().sum(axis=1), tuple(columns))


def _arcs(sentence: conllu.Sentence, uses: Counter[str]) -> Iterator[tuple[str, str]]:
    """Each arc as seen from both of its ends. The sentence's words are added to `uses`."""
    tokens = [token for token in sentence.tokens if token.relation != "punct"]
    words = {token.id: normalise(token.form if token.lemma == "_" else token.lemma) for token in tokens}
    uses.update(words.values())
    for token in tokens:
        if token.head in words and token.relation != "_":
            yield words[token.head], f"{token.relation} {words[token.id]}"
            yield words[token.id], f"{token.relation}-of {words[token.head]}"
