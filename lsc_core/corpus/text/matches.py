"""Stretches of text that an earlier document has too, found in one pass.

As in BLAST or rsync, a sample of short seeds goes into a hash table. A seed that is met again is extended
both ways against its first occurrence, across misspelt, added and missing words.
"""

import numpy as np

from lsc_core._support.compiled import compiled

SEED = 8
"""Tokens in a seed. One starts each sentence, and one other in eight is taken, as its hash decides."""
GAP = 8
"""A match goes on after a difference of up to this many tokens."""

_PATIENCE = 24  # how far the score of a match may fall before it ends, at its best
_PROBES = 16
_MIX = np.uint64(0x9E3779B97F4A7C15)
_LOW = np.uint64(2**32 - 1)


def matches(tokens: np.ndarray, sentences: np.ndarray, starts: np.ndarray, shortest: int) -> np.ndarray:
    """Rows of start, end, and the start and end of the original, in order and without overlap.

    `starts` holds the offsets among the tokens of some documents in a row. Only those are compared.
    """
    first, end = np.searchsorted(sentences, starts[[0, -1]])
    seeds = (starts[-1] - starts[0]) // 8 + min(end - first, (starts[-1] - starts[0]) // SEED)
    table = np.zeros(seeds * 3 // 2 + 64 + _PROBES, np.uint64)
    room = np.empty(((starts[-1] - starts[0]) // shortest, 4), np.int64)  # only what is filled takes memory
    return room[: _matches(tokens, sentences[first:], starts, shortest, table, room)].copy()


@compiled()
def _matches(
    tokens: np.ndarray,
    sentences: np.ndarray,
    starts: np.ndarray,
    shortest: int,
    table: np.ndarray,
    found: np.ndarray,
) -> int:
    n = sentence = 0
    for d in range(len(starts) - 1):
        start, end = starts[d], starts[d + 1]
        rolling, matched = np.uint64(0), start
        for i in range(start, end):
            # A token is shifted out of the hash after SEED steps.
            rolling = (rolling << np.uint64(64 // SEED)) + np.uint64(tokens[i] + 2) * _MIX
            seed = i + 1 - SEED
            while sentences[sentence] < seed:
                sentence += 1
            key = (rolling ^ (rolling >> np.uint64(32))) * _MIX
            if ((key >> np.uint64(61) != 0) & (sentences[sentence] != seed)) or seed < matched:
                continue
            source = _first(table, key, seed)
            if source >= start:
                continue
            other = np.searchsorted(starts, source, side="right")
            a, from_a = _extend(tokens, seed - 1, source - 1, matched - 1, starts[other - 1] - 1, -1)
            b, from_b = _extend(tokens, seed, source, end, starts[other], 1)
            if b - a > shortest and b > seed:
                found[n, 0], found[n, 1], found[n, 2], found[n, 3] = a + 1, b, from_a + 1, from_b
                n, matched = n + 1, b
    return n


@compiled()
def _first(table: np.ndarray, key: np.uint64, place: int) -> int:
    """The first place that had this key. An entry is half of the key, and the place plus one."""
    slot = np.int64((((key >> np.uint64(29)) & _LOW) * np.uint64(len(table) - _PROBES)) >> np.uint64(32))
    check = key << np.uint64(32)
    for probe in range(slot, slot + _PROBES):
        if table[probe] == 0:
            table[probe] = check | np.uint64(place + 1)
            break
        if table[probe] & ~_LOW == check:
            return int(np.int64(table[probe] & _LOW)) - 1
    return place


@compiled()
def _extend(tokens: np.ndarray, i: int, j: int, i_stop: int, j_stop: int, step: int) -> tuple[int, int]:
    """The places just beyond the best match that goes from `i` and `j`, forwards or backwards."""
    score, best, reach = 0, 0, (i, j)
    while i != i_stop and j != j_stop and score > best - _PATIENCE:
        if tokens[i] == tokens[j]:
            i, j, score = i + step, j + step, score + 1
            if score > best:
                best, reach = score, (i, j)
            continue
        a, b = _resume(tokens, i, j, abs(i_stop - i), abs(j_stop - j), step)
        if a == b == 0:
            break
        i, j, score = i + a * step, j + b * step, score - 1 - max(a, b)
    return reach


@compiled()
def _resume(tokens: np.ndarray, i: int, j: int, i_left: int, j_left: int, step: int) -> tuple[int, int]:
    """The fewest tokens to skip on each side before two in a row agree again, or two zeros."""
    for skipped in range(1, 2 * GAP + 1):
        for a in range(max(skipped - GAP, 0), min(skipped, GAP, i_left - 2) + 1):
            x, y = i + a * step, j + (skipped - a) * step
            if skipped - a <= j_left - 2 and tokens[x] == tokens[y] and tokens[x + step] == tokens[y + step]:
                return a, skipped - a
    return 0, 0
