"""Spaces of counts, one for each answer to the question "what is a context?"."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import conllu
import numpy as np
import pandas as pd
from conllu.exceptions import ParseException
from scipy import sparse

from lsc_core.corpus.corpus import DROPPED, Corpus
from lsc_core.corpus.tokens import normalise
from lsc_core.errors import LscError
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
    blocks = [tally(corpus.tokens, tokens_at(corpus, places, offset), size, size) for offset in offsets]
    names = [f"{offset:+} {word}" for offset in offsets for word in corpus.vocabulary]
    return _space(corpus, sparse.hstack(blocks, format="csr"), names)


def dependency_counts(path: str | Path) -> Space:
    """A context is a lemma and a relation to it in a CoNLL-U file: "obj tea", and for tea "obj-of drink"."""
    path = Path(str(path)).expanduser()
    uses: Counter[str] = Counter()
    try:
        with path.open(encoding="utf-8-sig") as file:
            arcs = [arc for sentence in conllu.parse_incr(file) for arc in _arcs(sentence, uses)]
    except OSError as error:
        raise LscError(f"Cannot read {path.name}: {error.strerror}.") from None
    except (ParseException, UnicodeError) as error:
        raise LscError(f"{path.name} is not CoNLL-U in UTF-8: {error}") from None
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
    return replace(corpus, tokens=np.where(blanked, DROPPED, corpus.tokens))


def sentences_of(corpus: Corpus, chosen: np.ndarray) -> Corpus:
    """The sentences with these numbers as one period, each of them a document."""
    regrouped = corpus.regrouped(chosen, np.arange(len(chosen) + 1), np.full(len(chosen), corpus.periods[0]))
    return replace(regrouped, periods=corpus.periods[:1])


def tokens_at(corpus: Corpus, places: np.ndarray, offset: int) -> np.ndarray:
    """The token `offset` steps from each place, or DROPPED where that is outside the sentence."""
    sentence = np.searchsorted(corpus.sentences, places, side="right")
    others = places + offset
    inside = (corpus.sentences[sentence - 1] <= others) & (others < corpus.sentences[sentence])
    return np.where(inside, corpus.tokens.take(others, mode="clip"), DROPPED)


def tally(rows: np.ndarray, columns: np.ndarray, height: int, width: int) -> sparse.csr_array:
    """How often each (row, column) occurs, leaving out those with DROPPED on either side."""
    kept = (rows != DROPPED) & (columns != DROPPED)
    return sparse.csr_array((np.ones(kept.sum(), np.int64), (rows[kept], columns[kept])), (height, width))


def _space(corpus: Corpus, counts: sparse.csr_array, columns: list[str]) -> Space:
    return Space(corpus.vocabulary, counts, corpus.counts.to_numpy().sum(axis=1), tuple(columns))


def _arcs(sentence: conllu.TokenList, uses: Counter[str]) -> Iterator[tuple[str, str]]:
    """Each arc as seen from both of its ends. The sentence's words are added to `uses`."""
    # Multiword tokens (1-2) and empty nodes (1.1) are not in the tree.
    tokens = [token for token in sentence if isinstance(token["id"], int) and token.get("deprel") != "punct"]
    words = {t["id"]: normalise(t["form"] if t.get("lemma", "_") == "_" else t["lemma"]) for t in tokens}
    uses.update(words.values())
    for token in tokens:
        if token.get("head") in words and token.get("deprel", "_") != "_":
            word, head = words[token["id"]], words[token["head"]]
            yield head, f"{token['deprel']} {word}"
            yield word, f"{token['deprel']}-of {head}"
