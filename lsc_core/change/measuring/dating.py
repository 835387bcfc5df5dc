"""When one word began to change. Its arrays have an entry for each block that holds it, in order of time.

The largest step need not be the first, since a sense may start thinly and grow. So each block is placed along
the change, and that one series is fitted by a level, and a rise from each possible onset.
"""

import numpy as np

from lsc_core._support.compiled import compiled

RISES = np.array([(1, 1, 0.5), (0.3, 0.3, 0.25), (0.3, 1, 0.25)])
"""A step, a quick rise and a slow one: the share that comes at once, that of the later blocks which the rest
takes, and the prior."""
_POOLED = 10  # the scatter on each side of an onset is steadied by this many blocks' worth of the whole's
_CAUTION = (
    16  # times its `unrest`: how much too sure the likelihood is of a word that also moves in other ways
)


@compiled(error_model="numpy")
def along(products: np.ndarray, w: np.ndarray, voices: np.ndarray, start: int, end: int) -> np.ndarray:
    """Each block's product with the mean inside, less that with the mean outside, both of other voices."""
    found = np.zeros(len(w))
    for i in range(len(w)):
        inside = outside = weight_in = weight_out = 0.0
        for j in range(len(w)):
            other = w[j] * (voices[i] != voices[j])
            if start <= j < end:
                inside, weight_in = inside + other * products[i, j], weight_in + other
            else:
                outside, weight_out = outside + other * products[i, j], weight_out + other
        found[i] = inside / weight_in - outside / weight_out
    return found


@compiled(error_model="numpy")
def unrest(products: np.ndarray, w: np.ndarray, start: int, end: int, scale: float) -> float:
    """What a steady drift on either side explains, in any direction, as a share of what the change does.

    `scale` is what noise alone would explain of each.
    """
    n, explained = len(w), np.zeros(3)
    for part in range(3):  # the change, then time outside it, then time inside it
        x, held, total, moment = np.zeros(n), np.zeros(n), 0.0, 0.0
        for i in range(n):
            inside = start <= i < end
            held[i] = w[i] * (part == 0 or inside == (part == 2))
            x[i] = total + held[i] / 2 if part else 1.0 * inside
            total, moment = total + held[i], moment + held[i] * x[i]
        square = size = 0.0
        for i in range(n):
            x[i] -= moment / total
            size += held[i] * x[i] ** 2
            for j in range(i + 1):
                square += (1 + (j < i)) * held[i] * x[i] * held[j] * x[j] * products[i, j]
        explained[part] = square / size - scale
    return min(max(explained[1] + explained[2], 0.0) / max(explained[0], 1e-12), 1.0)


@compiled(error_model="numpy")
def onsets(y: np.ndarray, w: np.ndarray, slots: np.ndarray, restless: float) -> np.ndarray:
    """For each of the RISES and each block, the chance that `y` rises so from that block on.

    After the onset the scatter may be larger, as a new sense's share goes up and down.
    """
    n = len(y)
    before = np.zeros((n + 1, 3))  # running sums of w, w y and w y²
    for i in range(n):
        for power in range(3):
            before[i + 1, power] = before[i, power] + w[i] * y[i] ** power
    total, mean = before[n, 0], before[n, 1] / before[n, 0]
    whole = before[n, 2] - total * mean**2
    explained, early, most = np.zeros((len(RISES), n)), np.zeros((len(RISES), n)), 0.0
    for kind in range(len(RISES)):
        first, pace = RISES[kind, 0], (1 - RISES[kind, 0]) / RISES[kind, 1]
        for cut in range(1, n):
            heights = squares = gain = 0.0
            rate = pace / (total - before[cut, 0])
            for i in range(cut, n):
                height = min(first + rate * (before[i, 0] - before[cut, 0]), 1.0)
                heights, squares = heights + w[i] * height, squares + w[i] * height**2
                gain += w[i] * height * (y[i] - mean)
            rise = max(gain, 0.0) / (squares - heights**2 / total)
            level = mean - rise * heights / total
            explained[kind, cut], most = rise * gain, max(most, rise * gain)
            early[kind, cut] = before[cut, 2] - 2 * level * before[cut, 1] + level**2 * before[cut, 0]
    scatter = max((whole - most) / max(n - 3, 1), 1e-9 * whole + 1e-30)
    caution, chances, best = 1 + _CAUTION * restless, np.empty_like(early), -np.inf
    for kind in range(len(RISES)):
        for cut in range(n):
            fit, late = 0.0, whole - explained[kind, cut] - early[kind, cut]
            for blocks, left in ((cut + _POOLED, early[kind, cut]), (n - cut + _POOLED, late)):
                fit -= blocks / 2 * np.log((left + _POOLED * scatter) / blocks)
            possible = cut > 0 and slots[cut] != slots[cut - 1]
            chances[kind, cut] = fit / caution + np.log(RISES[kind, 2]) if possible else -np.inf
            best = max(best, chances[kind, cut])
    return np.exp(chances - best)


@compiled(error_model="numpy")
def interval(chances: np.ndarray) -> tuple[int, int]:
    """The 2.5% and 97.5% points of `onsets`."""
    total, running, first, last = chances.sum(), 0.0, 0, 0
    for cut in range(chances.shape[1]):
        running += chances[:, cut].sum()
        first, last = first + (running < 0.025 * total), last + (running < 0.975 * total)
    return first, last


@compiled()
def period(chances: np.ndarray, periods: np.ndarray, last: int) -> int:
    """The period whose start is the likeliest onset. `last` is the end of the `interval`."""
    best, found = 0.0, max(periods[last], 1)
    for cut in range(1, chances.shape[1]):
        if periods[cut - 1] < periods[cut] and chances[:, cut].sum() > best:
            # A change that is over before some periods without the word does not wait for its return.
            best, found = chances[:, cut].sum(), periods[cut - 1] + 1 if cut > last else periods[cut]
    return found
