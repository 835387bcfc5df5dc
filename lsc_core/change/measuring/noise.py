"""How much one word's blocks vary among themselves, which is what its change must stand out from."""

import numpy as np

from lsc_core._support.compiled import compiled


@compiled(error_model="numpy")
def precisions(products: np.ndarray, weights: np.ndarray, at: np.ndarray) -> np.ndarray:
    """One over each block's variance: that of sampling its uses, plus its news, as in a meta-analysis.

    The news is what sampling leaves unexplained of the distances between neighbouring blocks.
    """
    n, shared, news = len(at), 0.0, 0.0
    for i in range(1, n):
        shared += products[i - 1, i] / (n - 1)
    single = max(1 - shared, 0.05)  # the variance of one use, which has unit length
    for _ in range(3):
        excess = total = 0.0
        for i in range(1, n):
            sampling = single * (1 / weights[at[i - 1]] + 1 / weights[at[i]])
            weight = 1 / (sampling + 2 * news) ** 2
            excess += weight * (products[i, i] + products[i - 1, i - 1] - 2 * products[i - 1, i] - sampling)
            total += weight
        news = max(excess / total / 2, 0.0)
    # However much a block says, it is one witness: it may weigh at most twice as much as the usual one.
    usual = 0.0
    for i in range(n):
        usual += np.log(weights[at[i]]) / n
    news, w = max(news, single / np.exp(usual)), np.empty(n)
    for i in range(n):
        w[i] = 1 / (news + single / weights[at[i]])
    return w


@compiled(error_model="numpy", fastmath={"reassoc", "contract"})
def residuals(
    x: np.ndarray, w: np.ndarray, start: int, end: int, score: float
) -> tuple[float, float, float, float]:
    """The noise Σ of a block of unit weight about its side's mean. Overwrites `x`.

    Returns the traces of Σ, Σ² and Σ³, and the variance that it gives the score's numerator, to first order.
    """
    n, width = x.shape
    sides, totals, means = np.zeros(n, np.int64), np.zeros(2), np.zeros((2, width))
    for i in range(n):
        sides[i] = start <= i < end
        totals[sides[i]] += w[i]
    for i in range(n):
        share = w[i] / totals[sides[i]]
        for j in range(width):
            means[sides[i], j] += share * x[i, j]
    scale = spread = 0.0
    for i in range(n):
        on_a = on_b = 0.0
        root = np.sqrt(w[i])
        for j in range(width):
            rest = root * (x[i, j] - means[sides[i], j])
            x[i, j] = rest
            scale += rest * rest / (n - 2)
            on_a, on_b = on_a + rest * means[0, j], on_b + rest * means[1, j]
        spread += (on_a - on_b - score * on_a) ** 2 / totals[0]
        spread += (on_b - on_a - score * on_b) ** 2 / totals[1]
    products, square, pairs = np.dot(x, x.T), 0.0, 0.0
    for i in range(n):
        products[i, i] = 0
        for j in range(i):
            # Taking off a side's mean ties its blocks together a little.
            tie = np.sqrt(w[i] * w[j]) / totals[sides[i]] * (sides[i] == sides[j])
            products[i, j] = products[j, i] = products[i, j] + scale * tie
            square += products[i, j] ** 2
            pairs += (1 - w[i] / totals[sides[i]]) * (1 - w[j] / totals[sides[j]]) + tie * tie
    twice, cube = np.dot(products, products), 0.0
    for i in range(n):
        for j in range(i):
            cube += twice[i, j] * products[i, j] / (pairs * max(n - 4, 1))
    scale = max(scale, 1e-6)
    return scale, max(square / pairs, scale**2 / width), cube, 4 * spread / (n - 2)
