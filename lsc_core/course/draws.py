"""Random cases for the exercises, each as the arguments followed by the right answer.

The answer comes from SciPy or the library, or is drawn first and the question built around it. So these are
independent of the solutions. Cases are small, since a student has to read one that fails.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy import linalg, optimize, sparse, spatial, special, stats

from lsc_core import measures

Case = tuple[Any, ...]
DRAWS: dict[str, Callable[[Generator], Case]] = {}
"""Under the name of each exercise's function."""

_WORDS = ["we", "tax", "tea", "taxes", "a", "salt", "rum", "ship", "law", "sea"]


def _draw(function: Callable[[Generator], Case]) -> Callable[[Generator], Case]:
    DRAWS[function.__name__.removeprefix("_")] = function
    return function


def _words(rng: Generator) -> list[str]:
    """Three or more different words."""
    return rng.permutation(_WORDS)[: rng.integers(3, 10)].tolist()


def _sentence(rng: Generator) -> list[str]:
    """Tokens, with repeats."""
    return rng.choice(_WORDS[:5], rng.integers(1, 10)).tolist()


def _counts(rng: Generator, rows: int, columns: int) -> np.ndarray:
    """With zeros, but with no empty row or column."""
    while True:
        counts = rng.integers(-3, 10, (rows, columns)).clip(0)
        if counts.any(axis=0).all() and counts.any(axis=1).all():
            return counts


def _numbers(rng: Generator, *shape: int) -> np.ndarray:
    return rng.normal(size=shape).round(2)


def _mixed(rng: Generator, items: dict[str, Any]) -> dict[str, Any]:
    """In an order that tells nothing."""
    return {key: items[key] for key in rng.permutation(list(items)).tolist()}


@_draw
def _path_length(rng: Generator) -> Case:
    words = _words(rng)
    above = {i: rng.integers(max(i - 3, 0), i) for i in range(1, len(words))}
    links = np.zeros((len(words), len(words)))
    links[list(above), list(above.values())] = 1
    a, b = rng.integers(len(words), size=2)
    parents = _mixed(rng, {words[i]: words[j] for i, j in above.items()})
    return parents, words[a], words[b], int(sparse.csgraph.shortest_path(links, directed=False)[a, b])


@_draw
def _token_coverage(rng: Generator) -> Case:
    words, lexicon = _words(rng), _words(rng)
    uses = rng.integers(1, 20, len(words)).tolist()
    return dict(zip(words, uses, strict=True)), set(lexicon), np.isin(np.repeat(words, uses), lexicon).mean()


@_draw
def _kwic(rng: Generator) -> Case:
    tokens, width = _sentence(rng), int(rng.integers(1, 5))
    rows = np.lib.stride_tricks.sliding_window_view(np.pad(tokens, width, constant_values=""), 2 * width + 1)
    form = " ".join(["{}"] * width + ["[{}]"] + ["{}"] * width)
    return tokens, "tax", width, [form.format(*row).strip() for row in rows[rows[:, width] == "tax"]]


@_draw
def _count_contexts(rng: Generator) -> Case:
    tokens, window = _sentence(rng), int(rng.integers(1, 5))
    word, places = str(rng.choice(tokens)), np.equal.outer(tokens, _WORDS).astype(int)
    band = linalg.toeplitz([int(0 < gap <= window) for gap in range(len(tokens))])
    row = (places.T @ band @ places)[_WORDS.index(word)].tolist()
    return tokens, word, window, {context: n for context, n in zip(_WORDS, row, strict=True) if n}


@_draw
def _shared_contexts(rng: Generator) -> Case:
    both, first, second, neither = rng.integers(4, size=4).tolist()
    columns = rng.permutation(
        [(1, 1)] * both + [(1, 0)] * first + [(0, 1)] * second + [(0, 0)] * (neither + 1)
    )
    return *(columns * rng.integers(1, 10, columns.shape)).T, both


@_draw
def _arc_contexts(rng: Generator) -> Case:
    words = _sentence(rng)
    order = rng.permutation(len(words)).tolist()
    rows, pairs = {order[0]: (words[order[0]], 0, "root")}, set()
    for i in order[1:]:
        j, relation = int(rng.choice(list(rows))), str(rng.choice(["nsubj", "obj", "amod", "conj"]))
        rows[i] = words[i], j + 1, relation
        pairs |= {(words[a], f"{relation}{end} {words[b]}") for a, b, end in [(j, i, ""), (i, j, "-of")]}
    return [rows[i] for i in sorted(rows)], pairs


@_draw
def _pmi_bits(rng: Generator) -> Case:
    table = rng.integers(1, 40, (2, 2))
    totals = [int(part.sum()) for part in (table[0, 0], table[0], table[:, 0], table)]
    return *totals, measures.pmi(table)[0, 0]


@_draw
def _g_squared(rng: Generator) -> Case:
    table = _counts(rng, 2, 2)
    return table, stats.chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic


@_draw
def _smoothed(rng: Generator) -> Case:
    counts, alpha = rng.integers(1, 100, rng.integers(2, 6)), round(rng.uniform(0.1, 1), 2)
    return counts, alpha, special.softmax(alpha * np.log(counts))


@_draw
def _cosine_of(rng: Generator) -> Case:
    v, w = _numbers(rng, 2, int(rng.integers(2, 6)))
    return v, w, 1 - spatial.distance.cosine(v, w)


@_draw
def _distance_from_cosine(rng: Generator) -> Case:
    cosine = round(rng.uniform(-1, 1), 2)
    return cosine, 2 * math.sin(math.acos(cosine) / 2)


@_draw
def _js_divergence(rng: Generator) -> Case:
    v, w = rng.permuted(np.pad(_counts(rng, 2, int(rng.integers(3, 6))), [(0, 0), (0, 1)]), axis=1)
    return v, w, spatial.distance.jensenshannon(v, w, 2) ** 2


@_draw
def _rank_correlation(rng: Generator) -> Case:
    n = rng.integers(2, 7)
    x, y = (rng.permutation([1, 9, *rng.choice([1, 2, 2.5, 4, 9, 30], n)]).tolist() for _ in "xy")
    return x, y, stats.spearmanr(x, y).statistic


@_draw
def _response_shares(rng: Generator) -> Case:
    words = _words(rng)[:5]
    kept = rng.integers(2, 6, rng.integers(len(words) + 1)).tolist()
    responses = rng.permutation(np.repeat(words, kept + [1] * (len(words) - len(kept)))).tolist()
    return responses, {word: n / len(responses) for word, n in zip(words, kept, strict=False)}


@_draw
def _mean_reciprocal_rank(rng: Generator) -> Case:
    n = rng.integers(2, 6)
    scores = (rng.permutation(n * n).reshape(n, n) - n) / 10
    return scores, 1 / stats.hmean(stats.rankdata(-scores, axis=1).diagonal())


@_draw
def _best_approximation(rng: Generator) -> Case:
    matrix, d = _numbers(rng, *rng.integers(3, 5, 2)), int(rng.integers(1, 4))
    axes = linalg.eigh(matrix.T @ matrix)[1][:, -d:]
    return matrix, d, matrix @ axes @ axes.T


@_draw
def _sgns_step(rng: Generator) -> Case:
    w, c = _numbers(rng, 2, int(rng.integers(2, 5)))
    label, rate = int(rng.integers(2)), round(rng.uniform(0.05, 0.5), 2)
    slope = optimize.approx_fprime(w, lambda w: special.log_expit((2 * label - 1) * w @ c))
    return w, c, label, rate, w + rate * slope


@_draw
def _best_dot(rng: Generator) -> Case:
    (*counts, bits), k = _pmi_bits(rng), int(rng.integers(1, 16))
    return *counts, k, math.log(2**bits / k)


@_draw
def _rotation(rng: Generator) -> Case:
    a, b = _numbers(rng, 2, 4, int(rng.integers(2, 4)))
    return a, b, linalg.orthogonal_procrustes(b, a)[0]


@_draw
def _referenced_pairs(rng: Generator) -> Case:
    tokens, targets, period = _sentence(rng), _words(rng), int(rng.integers(180, 203) * 10)
    labels = {target: f"{target}_{period}" for target in targets}
    places = np.argwhere(linalg.toeplitz(np.arange(len(tokens))) == 1)
    return tokens, set(targets), period, [(labels.get(tokens[i], tokens[i]), tokens[j]) for i, j in places]


@_draw
def _beyond_noise(rng: Generator) -> Case:
    words = _words(rng)
    noise = rng.integers(20, 90, len(words))
    moved = noise + np.sort(rng.choice(np.arange(-15, 40), len(words), replace=False))[::-1]
    sides = [_mixed(rng, dict(zip(words, (side / 100).tolist(), strict=True))) for side in (moved, noise)]
    return *sides, words


@_draw
def _use_vector(rng: Generator) -> Case:
    window = int(rng.integers(1, 4))
    while True:
        tokens, vectors = _sentence(rng), _numbers(rng, 4, 2)  # the fifth word has no vector
        place = int(rng.integers(len(tokens)))
        band = linalg.toeplitz([int(0 < gap <= window) for gap in range(len(tokens))])
        total = band[place] @ np.equal.outer(tokens, _WORDS[:4]).astype(int) @ vectors
        if (length := math.hypot(*total)) > 0.001:
            return tokens, place, window, dict(zip(_WORDS, vectors, strict=False)), total / length


@_draw
def _discoveries(rng: Generator) -> Case:
    words, rate = _words(rng), float(rng.choice([0.05, 0.1, 0.2]))
    # A last digit of 7 keeps a p-value off the line, where rounding would decide.
    p = (rng.integers(int(1200 * rate), size=len(words)) / 1000 + 0.0007).round(4)
    found = np.compress(stats.false_discovery_control(p) <= rate, words)
    return dict(zip(words, p.tolist(), strict=True)), rate, set(found.tolist())


@_draw
def _kappa(rng: Generator) -> Case:
    n = rng.integers(2, 8)
    a, b = (rng.permutation([1, 4, *rng.integers(1, 5, n)]) for _ in "ab")
    # Disagreement on the same item, over that on any two items.
    return a.tolist(), b.tolist(), 1 - spatial.distance.hamming(a, b) / np.not_equal.outer(a, b).mean()
