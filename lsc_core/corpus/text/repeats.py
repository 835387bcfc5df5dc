"""Copies, near copies and repeated passages, which are no fresh evidence. The first occurrence stays.

Length is measured in different words, so that rows of figures and short refrains are never long.
"""

import hashlib
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lsc_core._support.compiled import compiled
from lsc_core.corpus.text.matches import GAP, SEED, matches
from lsc_core.corpus.text.pieces import Tokens
from lsc_core.corpus.text.written import PASSAGE_END, Text

SHORT = 15
"""Anything shorter may be a formula, and stays however often it is used."""
INSIDE = 25
"""The same, for a stretch that begins or ends within a sentence."""
LONG = 60
"""From this length, a second occurrence within a period is a reprint."""
MANY = 5
"""A shorter passage, or one in another period, is boilerplate if the corpus has it this many times."""
MOST = 0.8
SHOWN = 100


class Repeats(NamedTuple):
    """Whether each document is a near copy, and rows of start and end for the tokens to cut from others."""

    copies: np.ndarray
    cuts: np.ndarray


def exact_copies(text: Text, order: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Whether each document in `order` is the same as one before it in its period, by `places`."""
    stream, bounds = text.stream, text.bounds.tolist()
    hashes = [hashlib.sha256(stream[bounds[i] : bounds[i + 1]].data).digest() for i in order.tolist()]
    return pd.DataFrame({"period": places[order], "text": hashes}).duplicated().to_numpy()


def find_repeats(corpus: Tokens, words: int, places: np.ndarray, steps: set[str]) -> Repeats:
    """What to leave out, given each document's period. `steps` names "copies", "passages" or both."""
    tokens, sentences, starts = corpus.tokens, corpus.sentences, corpus.sentences[corpus.documents]

    def longer(rows: np.ndarray, least: int | np.ndarray) -> np.ndarray:
        return rows[_variety(tokens, np.ascontiguousarray(rows), np.full(words, -1)) >= least]

    periods = np.searchsorted(places, np.arange(places[-1] + 2))
    within = [matches(tokens, sentences, starts[a : b + 1], SHORT) for a, b in pairwise(periods)]
    again = longer(np.concatenate(within), SHORT)[:, :2]
    everywhere = longer(matches(tokens, sentences, starts, SHORT), SHORT)
    room = np.empty((len(tokens) // SHORT, 2), np.int64)
    common = _trimmed(room[: _common(everywhere, np.zeros(len(tokens), np.uint8), room)], sentences)
    apart = _among(common, sentences).all(axis=1) | _among(common, starts).any(axis=1)
    common = longer(common, np.where(apart, SHORT, INSIDE))
    cuts = _merged(np.concatenate([longer(_trimmed(again, sentences), LONG), common]))

    within_period, emptied = _covered(again, starts), _covered(cuts, starts)
    # A period that mostly repeats earlier ones is an edition of them, which somebody means to compare.
    sizes = np.diff(starts) * ~within_period
    edition = np.bincount(places, sizes * emptied) >= MOST * np.bincount(places, sizes)
    copies = within_period | (emptied & ~edition[places])
    cuts = cuts[~(within_period | emptied)[_documents(cuts, starts)] & ("passages" in steps)]
    return Repeats(copies & ("copies" in steps), cuts)


def without(text: Text, repeats: Repeats) -> Text:
    """Without the copies, and with a paragraph's end for each cut, so that no window reaches across it."""
    stream, bounds = np.empty_like(text.stream), np.zeros((~repeats.copies).sum() + 1, np.int64)
    _cut(text.stream, text.bounds, text.piece_bounds, *repeats, stream, bounds)
    return replace(text, stream=stream[: bounds[-1]], bounds=bounds, joined_bounds=np.zeros_like(bounds))


def listed(repeats: Repeats, corpus: Tokens, text: Text, sources: list[str]) -> list[dict[str, Any]]:
    """The SHOWN repeats that cost most tokens, each with one of its documents. Their openings group them."""
    starts = corpus.sentences[corpus.documents]
    rows = np.concatenate([starts[np.flatnonzero(repeats.copies)[:, None] + [0, 1]], repeats.cuts])
    table = pd.DataFrame({"start": rows[:, 0], "tokens": rows[:, 1] - rows[:, 0]})
    table["kind"] = np.repeat(["near copy", "passage"], [repeats.copies.sum(), len(repeats.cuts)])
    table["opening"] = [corpus.tokens[start : start + SEED].tobytes() for start in rows[:, 0].tolist()]
    groups = table.groupby(["kind", "opening"], as_index=False, sort=False).agg(
        times=("start", "size"), tokens=("tokens", "sum"), start=("start", "first"), size=("tokens", "first")
    )
    shown = []
    for kind, _, times, tokens, start, size in groups.nlargest(SHOWN, "tokens").to_numpy().tolist():
        document = int(np.searchsorted(starts, start, side="right")) - 1
        opening = text.around(document, start - starts[document], 0, min(size, 40))[1]
        words = " ".join(opening.replace(PASSAGE_END, " ").split()) + " …" * (size > 40)
        shown.append(
            {"kind": kind, "times": times, "tokens": tokens, "text": words, "source": sources[document]}
        )
    return shown


def _documents(rows: np.ndarray, starts: np.ndarray) -> np.ndarray:
    return np.searchsorted(starts, rows[:, 0], side="right") - 1


def _among(values: np.ndarray, rising: np.ndarray) -> np.ndarray:
    return rising[np.searchsorted(rising, values)] == values


def _covered(rows: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Whether these stretches are MOST of each document, and leave it no GAP tokens in a row."""
    documents, sizes = _documents(rows, starts), np.diff(starts)
    covered = np.bincount(documents, rows[:, 1] - rows[:, 0], len(sizes)) >= np.maximum(MOST * sizes, 1)
    before = np.maximum(np.append(0, rows[:, 1])[:-1], starts[documents])
    after = np.minimum(np.append(rows[:, 0], starts[-1])[1:], starts[documents + 1])
    covered[documents[np.maximum(rows[:, 0] - before, after - rows[:, 1]) >= GAP]] = False
    return covered


def _merged(rows: np.ndarray) -> np.ndarray:
    """The union of stretches, in order. Those that only touch stay apart, as their documents may be."""
    starts, ends = np.sort(rows, axis=0).T
    opens = starts >= np.append(0, ends)[:-1]
    return np.column_stack([starts[opens], ends[np.roll(opens, -1)]])


def _trimmed(rows: np.ndarray, sentences: np.ndarray) -> np.ndarray:
    """Without the word or two of a neighbouring sentence that agree by chance."""
    starts, ends = rows.T
    first = sentences[np.searchsorted(sentences, starts)]
    last = sentences[np.searchsorted(sentences, ends, side="right") - 1]
    return np.column_stack(
        [np.where(first - starts < 4, first, starts), np.where(ends - last < 4, last, ends)]
    )


@compiled()
def _variety(tokens: np.ndarray, rows: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """The number of different words in each stretch. `seen` is -1 for each word."""
    variety = np.zeros(len(rows), np.int64)
    for row in range(len(rows)):
        for word in tokens[rows[row, 0] : rows[row, 1]]:
            if word >= 0 and seen[word] != row:
                seen[word] = row
                variety[row] += 1
    return variety


@compiled()
def _common(found: np.ndarray, repeats: np.ndarray, parts: np.ndarray) -> int:
    """Fills in the parts of the matches that the corpus has MANY times. `repeats` is a count per token."""
    for row in range(len(found) - 1, -1, -1):  # counts flow back to the original, even from copies of copies
        a, b, from_a, from_b = found[row, 0], found[row, 1], found[row, 2], found[row, 3]
        for j in range(from_a, from_b):
            repeats[j] = min(repeats[j] + repeats[a + (j - from_a) * (b - a) // (from_b - from_a)] + 1, MANY)
    n = 0
    for row in range(len(found)):
        a, b, from_a, from_b = found[row, 0], found[row, 1], found[row, 2], found[row, 3]
        start = a
        for i in range(a, b + 1):
            if i < b:
                repeats[i] = repeats[from_a + (i - a) * (from_b - from_a) // (b - a)]
            if i == b or repeats[i] < MANY - 1:
                if i - start >= SHORT:
                    parts[n, 0], parts[n, 1], n = start, i, n + 1
                start = i + 1
    return n


@compiled()
def _cut(
    stream: np.ndarray,
    bounds: np.ndarray,
    piece_bounds: np.ndarray,
    copies: np.ndarray,
    cuts: np.ndarray,
    out: np.ndarray,
    kept: np.ndarray,
) -> None:
    n = last = token = cut = 0
    for d in range(len(bounds) - 1):
        for piece in stream[bounds[d] : bounds[d + 1]]:
            while cut < len(cuts) and cuts[cut, 1] <= token:
                cut += 1
            size = piece_bounds[piece + 1] - piece_bounds[piece]
            inside = cut < len(cuts) and cuts[cut, 0] < token + min(size, 1)
            if not inside or n == kept[last] or out[n - 1] != 0:
                out[n] = 0 if inside else piece
                n += 1
            token += size
        if not copies[d]:
            last += 1
            kept[last] = n
        n = kept[last]
