"""What an era's style, or its news, does to a whole field of words. It is no change of any one of them."""

from collections.abc import Sequence

import numpy as np

from lsc_core.change.measuring.sampler import Pools

_PENALTY = 0.2
_HALF_WEIGHT = 10  # a mean from few uses counts for less, and no word for much more than another


class SharedShift:
    """For each slot, a ridge regression of a word's departure from its overall mean on that mean."""

    def __init__(self, batches: Sequence[Pools], slots: np.ndarray) -> None:
        """Takes many words' pools, and each block's slot."""
        centres = np.concatenate([overall(pools) for pools in batches])
        features, self._slots, shifts = _features(centres).astype(float), slots, []
        for slot in range(slots.max() + 1):
            blocks = np.flatnonzero(slots == slot)
            parts = Pools(
                *(np.concatenate([part[:, blocks] for part in kind]) for kind in zip(*batches, strict=True))
            )
            weight = parts.weights.sum(axis=1)
            held = weight > 0
            weighted = features[held].T * (weight / (weight + _HALF_WEIGHT))[held]
            square = weighted @ features[held] + _PENALTY * np.eye(len(weighted))
            shifts.append(np.linalg.solve(square, weighted @ (overall(parts) - centres)[held]))
        self._shifts = np.hstack(shifts).astype(np.float32)

    def removed(self, pools: Pools) -> Pools:
        """The pools, less the shift of words like each of them."""
        words, _, width = pools.means.shape
        shifts = (_features(overall(pools)) @ self._shifts).reshape(words, -1, width)
        return pools._replace(means=pools.means - shifts[:, self._slots])


def averaged(pools: Pools, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each word's mean use and its weight, in each set of blocks. `shares` has a row for each set."""
    weights = (pools.weights[:, None] * shares).astype(np.float32)
    totals = weights.sum(axis=2)
    return weights @ pools.means / np.maximum(totals, 1e-9)[..., None], totals


def overall(pools: Pools) -> np.ndarray:
    """Each word's mean use."""
    return averaged(pools, np.ones((1, 1)))[0][:, 0]


def _features(means: np.ndarray) -> np.ndarray:
    return np.concatenate([means, np.ones_like(means[..., :1])], axis=-1)
