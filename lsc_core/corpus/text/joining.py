"""Terms of several words, joined into one token: those that were named, and those that the text suggests."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from lsc_core._support.compiled import compiled
from lsc_core._support.ragged import count_tokens
from lsc_core.corpus.text.pieces import Tokens
from lsc_core.corpus.text.scripts import GLUE, segment, without_gaps
from lsc_core.corpus.text.tokens import BREAK, Tokeniser, plain
from lsc_core.corpus.text.written import Text

Terms = dict[tuple[int, ...], int]
"""The number of each term, by those of its words."""

MIN_ASSOCIATION = 0.5
"""The normalised pointwise mutual information (Bouma 2009) from which a pair is a term."""
GRAMMATICAL = 1 / 400
"""A word with this share of the text is in a term only if that is most of its use, as in *united states*."""


def readings(term: str, tokeniser: Tokeniser) -> list[list[str]]:
    """The rows of words that a term may be in the text. Underscores and spaces are the same to it."""
    rows = []
    for written in dict.fromkeys([term, term.replace("_", " "), "_".join(term.split()), segment(term)]):
        tokens = (token for piece in written.replace(GLUE, "").split() for token in tokeniser.split(piece))
        rows.append([tokeniser.spell(token) for token in tokens if token != BREAK])
    return [row for row in rows if row and all(row)]


def spelt(term: str, tokeniser: Tokeniser) -> str:
    """A term as it was typed, but in the case of the corpus's words."""
    return tokeniser.spell(" ".join((plain(term) if tokeniser.raw else term).split()))


def written_together(words: list[str]) -> str:
    """With a space between them, except after an elided word and in scripts that have none."""
    return without_gaps(" ".join(words).replace("' ", "'"))


def named_terms(names: list[str], words: list[str], tokeniser: Tokeniser) -> Terms:
    """The terms whose words are all there. Each is added to `words`."""
    number = _numbering(words)
    known = set(words)
    terms: Terms = {}
    for name in names:
        rows = readings(name, tokeniser)
        if any(len(row) > 1 for row in rows):
            term = number(spelt(name, tokeniser))
            terms |= {tuple(map(number, row)): term for row in rows if known.issuperset(row)}
    return {row: term for row, term in terms.items() if row != (term,)}


def found_terms(corpus: Tokens, pauses: np.ndarray, words: list[str], terms: Terms, least: int) -> Terms:
    """`terms`, and the pairs that keep together. A second round finds terms of three or four words."""
    number, terms = _numbering(words), dict(terms)
    for _ in range(2):
        joined, later = _join(corpus, pauses, terms)
        parts = {term: row for row, term in terms.items()}
        for a, b in _pairs(joined, np.delete(pauses, later), len(words), least):
            terms.setdefault(
                parts.get(a, (a,)) + parts.get(b, (b,)), number(written_together([words[a], words[b]]))
            )
    return terms


def join(corpus: Tokens, text: Text, terms: Terms) -> tuple[Tokens, Text]:
    """With one token for each term: the longest, where several start at one word."""
    joined, later = _join(corpus, text.pauses, terms)
    bounds = np.searchsorted(later, corpus.sentences[corpus.documents])
    starts = np.repeat(joined.sentences[joined.documents[:-1]], np.diff(bounds))
    places = later - np.arange(1, len(later) + 1) - starts
    return joined, replace(text, joined=places.astype(np.int32), joined_bounds=bounds)


def _numbering(words: list[str]) -> Callable[[str], int]:
    index = {word: i for i, word in enumerate(words)}

    def number(word: str) -> int:
        if index.setdefault(word, len(words)) == len(words):
            words.append(word)
        return index[word]

    return number


def _join(corpus: Tokens, pauses: np.ndarray, terms: Terms) -> tuple[Tokens, np.ndarray]:
    """The new tokens, and the old places of the terms' later words."""
    # A trie. An edge is its parent's node in the high half, and a word in the low half.
    node = {(): 0} | {row[:n]: 0 for row in terms for n in range(1, len(row) + 1)}
    node = {row: i for i, row in enumerate(node)}
    edges = sorted((node[row[:-1]] << 32 | row[-1], i, terms.get(row, -1)) for row, i in node.items() if row)
    table = np.array([*edges, (2**62, 0, -1)]).T.copy()
    opens = np.zeros(corpus.tokens.max(initial=0) + 2, bool)
    opens[[row[0] for row in terms if row[0] < len(opens) - 1]] = True
    tokens, later = _replace(corpus.tokens, corpus.sentences, pauses, opens, table)
    return Tokens(
        tokens, corpus.sentences - np.searchsorted(later, corpus.sentences), corpus.documents
    ), later


def _pairs(corpus: Tokens, pauses: np.ndarray, words: int, least: int) -> list[list[int]]:
    tokens, counts = corpus.tokens, count_tokens(corpus.tokens, words)
    pauses[corpus.sentences[:-1]] = True
    frequent, keys, uses = np.append(counts >= least, False), [], []
    for start in range(0, len(tokens) + 1, 2**24):  # in blocks, so that memory follows the distinct pairs
        block = tokens[start : start + 2**24 + 1]
        at = np.flatnonzero(
            frequent[block[:-1]] & frequent[block[1:]] & ~pauses[start + 1 :][: len(block) - 1]
        )
        pairs, times = np.unique(block[at].astype(np.int64) * words + block[at + 1], return_counts=True)
        keys.append(pairs)
        uses.append(times)
    pairs, inverse = np.unique(np.concatenate(keys), return_inverse=True)
    together, both = np.bincount(inverse, np.concatenate(uses)), np.column_stack(np.divmod(pairs, words))
    share, shares = together / len(tokens), counts[both] / len(tokens)
    associated = np.log(share / shares.prod(axis=1)) >= -MIN_ASSOCIATION * np.log(share)
    bound = ((shares < GRAMMATICAL) | (2 * together[:, None] > counts[both])).all(axis=1)
    return both[(together >= least) & associated & bound & (both[:, 0] != both[:, 1])].tolist()


@compiled()
def _replace(
    tokens: np.ndarray, sentences: np.ndarray, pauses: np.ndarray, opens: np.ndarray, table: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    edges, children, terms = table[0], table[1], table[2]
    out, later = np.empty_like(tokens), np.empty(len(tokens), np.int32)
    i = gone = 0
    for end in sentences[1:]:
        while i < end:
            word, last, node = tokens[i], i, 0
            for j in range(i, end if opens[word] else i):
                key = node << 32 | tokens[j]
                edge = np.searchsorted(edges, key)
                if edges[edge] != key or (j > i and pauses[j]):
                    break
                node = children[edge]
                if terms[edge] >= 0:
                    word, last = terms[edge], j
            out[i - gone] = word
            for j in range(i + 1, last + 1):
                later[gone] = j
                gone += 1
            i = last + 1
    return out[: len(out) - gone], later[:gone]
