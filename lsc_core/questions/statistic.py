"""How far apart are the groups' uses of a word, once their dates are allowed for?

For each word, its blocks' mean uses are regressed on their groups and on waves in time. A group's *effect* is
its difference from the others. Its squared length, less what noise adds to that, is the distance. The noise
is summed voice by voice from the residuals (Liang and Zeger 1986), so a voice may be in several groups.
"""

import numpy as np

from lsc_core.change.measuring.contrast import RIDGE
from lsc_core.change.measuring.noise import precisions
from lsc_core.change.measuring.sampler import Pools
from lsc_core.change.measuring.statistic import MEASURES
from lsc_core.fit import MIN_USES
from lsc_core.questions.voices import FEWEST, VOICES_PER_WAVE, Blocks

MIN_VOICES = 5
MOST_INFLATION = 10
"""If dates make an effect this many times as noisy, nothing is left by which to tell it from them."""


def _weights(pools: Pools) -> np.ndarray:
    """Each block's precision, for each word."""
    weights = np.zeros_like(pools.weights)
    for i, at in enumerate(map(np.flatnonzero, pools.uses)):
        if len(at) > 1:
            means = pools.means[i, at]
            weights[i, at] = precisions(means @ means.T, pools.weights[i], at)
    return weights


@np.errstate(invalid="ignore", divide="ignore")
def measure(pools: Pools, line: Blocks, groups: np.ndarray) -> np.ndarray:
    """The MEASURES of each word: for all groups together, and for the one that stands out. NaN if too rare.

    `groups` has each block's group. The one that stands out is the `period`, from `start` up to `end`.
    """
    number, weights = len(line.heard), _weights(pools)
    member, speaker = np.eye(number)[groups], np.eye(line.voices.max() + 1)[line.voices]
    heard = ((weights[:, None] * member.T) @ speaker > 0).sum(axis=2)
    counted = (pools.uses @ member >= MIN_USES) & (heard >= FEWEST)
    weights = weights * counted[:, groups]
    voices = (weights @ speaker > 0).sum(axis=1)
    waves = np.arange(line.waves.shape[1]) < voices[:, None] // VOICES_PER_WAVE

    root = np.sqrt(weights)[..., None]
    design = root * np.concatenate([member * counted[:, None], line.waves * waves[:, None]], axis=2)
    fit = np.linalg.solve(design.mT @ design + 1e-6 * np.eye(design.shape[2]), design.mT)
    y = root * pools.means
    residuals, left = y - design @ (fit @ y), np.eye(len(groups)) * (root > 0) - design @ fit

    totals = weights @ member
    total = totals.sum(axis=1, keepdims=True)
    shares = totals / total
    others = shares[:, None] * (1 - np.eye(number)) / (1 - shares[..., None])
    contrasts = (np.eye(number) - others) @ fit[:, :number]
    effects, variances = contrasts @ y, (contrasts**2).sum(axis=2)
    counted &= variances < MOST_INFLATION * (1 / totals + 1 / (total - totals))
    # Residuals are smaller than the noise, by as much as `left` says.
    together = line.voices[:, None] == line.voices
    seen, expected = (
        ((contrasts @ (products * together)) * contrasts).sum(axis=2)
        for products in (residuals @ residuals.mT, left)
    )
    noise = seen * variances / expected
    distance = (effects**2).sum(axis=2) - noise

    scale, directions, skewed = _spectrum(residuals, left)
    mean, share = root.mT @ y / total[..., None], shares[..., None]
    lengths = ((mean + (1 - share) * effects) ** 2 + (mean - share * effects) ** 2).sum(axis=2)
    size = (lengths - noise * (shares**2 + (1 - shares) ** 2) - 2 * scale[:, None] / total).clip(0) + RIDGE

    loads = contrasts**2 @ speaker
    strength = distance / noise / np.sqrt(1 + (loads**2).sum(axis=2) / expected / variances)
    looks = np.where(counted.sum(axis=1) > 2, counted.sum(axis=1), 1)
    # Two groups are equally far from each other, and rounding must not choose. The smaller is the exception.
    strength = np.where(looks[:, None] > 1, strength, -(pools.uses @ member))
    best = np.where(counted, strength, -np.inf).argmax(axis=1)
    rows = np.full((len(y), 2, len(MEASURES)), np.nan)
    for search, parts in enumerate([np.where(counted, (1 - shares) / variances, 0), np.eye(number)[best]]):
        parts = parts / parts.sum(axis=1, keepdims=True)
        d, s, n, v, e = (np.nansum(parts * x, axis=1) for x in (distance, size, noise, variances, expected))
        # An F ratio: the degrees of freedom of the effects, and of the noise's estimate (Satterthwaite 1946).
        above = v**2 / np.nansum(parts[:, None] * parts[..., None] * (contrasts @ contrasts.mT) ** 2, (1, 2))
        below = v * e / (np.nansum(parts[..., None] * loads, axis=1) ** 2).sum(axis=1)
        a, b, both = above * skewed, below * directions, directions / (1 / above + 1 / below)
        error = np.sqrt(2 * n**2 / both + 4 * d.clip(0) * n / above / np.sqrt(directions * skewed)) / s
        found = {"distance": d, "size": s, "error": error, "noise": n, "directions": both, "blocks": np.inf}
        found |= {"skew": (2 * a + b) ** 2 / (a * b * (a + b)), "looks": looks**search, "period": best}
        found |= {
            "start": np.searchsorted(line.periods, best),
            "end": np.searchsorted(line.periods, best + 1),
        }
        for name, values in found.items():
            rows[:, search, MEASURES.index(name)] = values
    freedom = np.trace(left, axis1=1, axis2=2)
    rows[(counted.sum(axis=1) < 2) | (voices < MIN_VOICES) | ~(freedom > 1.5) | ~(scale > 1e-9)] = np.nan
    return rows


def _spectrum(residuals: np.ndarray, left: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A block's noise, and in how many directions it lies, by its variance and by its skew.

    These come from unbiased estimates of the traces of its covariance's powers (Srivastava 2005).
    """
    m, width = np.trace(left, axis1=1, axis2=2), residuals.shape[2]
    scatter = residuals.mT @ residuals
    one, two = np.trace(scatter, axis1=1, axis2=2), (scatter**2).sum(axis=(1, 2))
    three = (scatter @ scatter * scatter).sum(axis=(1, 2))
    scale = one / m
    square = np.clip((two - one**2 / m) / ((m - 1) * (m + 2)), scale**2 / width, scale**2)
    cube = (m**2 * three - 3 * m * two * one + 2 * one**3) / (m * (m - 1) * (m - 2) * (m + 2) * (m + 4))
    directions = scale**2 / square
    return (
        scale,
        directions,
        np.where((m > 2.5) & (cube > 0), square**3 / cube**2, np.inf).clip(1, directions),
    )
