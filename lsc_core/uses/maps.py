"""A linear map that keeps what tells a word's senses apart in a model's vectors, and drops the rest."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from threadpoolctl import threadpool_limits

from lsc_core._support import saving
from lsc_core._support.saving import Arrays, pack, unpack

_DIMENSIONS = 96
_STEPS, _BATCH, _RATE, _DROPOUT = 1500, 256, 2e-3, 0.2
_SLOPE, _MIDDLE = 6, 0.55


@dataclass(frozen=True, eq=False)
class SenseMap:
    """For the model whose weights have this `sha256`, cut off after `layers`."""

    model: str
    sha256: str
    layers: int
    reach: int
    """The word pieces that are read on each side of a use."""
    weights: np.ndarray
    bias: np.ndarray

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        """The mapped vectors, at unit length."""
        # BLAS would add in another order for another number of rows.
        return unit(np.einsum("ij,jk->ik", vectors, self.weights.astype(np.float32)) + self.bias)

    def to_arrays(self) -> Arrays:
        """The map as plain arrays."""
        about = [self.model, self.sha256, int(self.layers), int(self.reach)]
        return {"about": pack(about), "weights": self.weights, "bias": self.bias}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        """The inverse of `to_arrays`."""
        model, sha256, layers, reach = unpack(arrays["about"])
        return cls(model, sha256, layers, reach, arrays["weights"], arrays["bias"])

    def save(self, path: str | Path) -> None:
        """Write one file, for `SenseMap.load`."""
        saving.save(path, "SenseMap", self.to_arrays())

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read what `save` wrote."""
        return saving.load(path, "SenseMap", cls.from_arrays)


def unit(vectors: np.ndarray) -> np.ndarray:
    """At unit length. A zero vector stays zero."""
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12)


def same_sense(cosines: np.ndarray) -> np.ndarray:
    """The chance that two uses share a sense. Every map is fitted to this curve, so all have one scale."""
    return 1 / (1 + np.exp(_SLOPE * (_MIDDLE - cosines)))


def learn(
    vectors: np.ndarray, pairs: np.ndarray, same: np.ndarray, chances: np.ndarray, seed: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Weights and a bias under which the cosine of a pair of rows predicts `same`, by logistic loss.

    Pairs are drawn in proportion to `chances`, and the steps are Adam's.
    """
    rng, sample = np.random.default_rng(seed), vectors[:: 1 + len(vectors) // 20_000].astype(np.float32)
    mean, spread = sample.mean(axis=0), sample.std(axis=0)
    spread = spread.clip(0.1 * np.median(spread))
    # The last row is the bias.
    weights = rng.uniform(-1, 1, (len(mean) + 1, _DIMENSIONS)).astype(np.float32) / len(mean) ** 0.5
    speed, size = np.zeros((2, *weights.shape), np.float32)
    batches = rng.choice(len(pairs), (_STEPS, _BATCH), p=chances / chances.sum())
    with threadpool_limits(1, "blas"):
        for step, batch in enumerate(batches, 1):
            inputs = np.ones((2 * _BATCH, len(weights)), np.float32)
            kept = rng.random((2 * _BATCH, len(mean)), np.float32) >= _DROPOUT
            inputs[:, :-1] = (vectors[pairs[batch].T.ravel()] - mean) * (kept / (spread * (1 - _DROPOUT)))
            slope = gradient(weights, inputs, same[batch])
            speed += 0.1 * (slope - speed)
            size += 0.001 * (slope**2 - size)
            rate = _RATE * (1 - (step - 1) / _STEPS) * (1 - 0.999**step) ** 0.5 / (1 - 0.9**step)
            weights -= rate * speed / (np.sqrt(size) + 1e-10)
        scaled = (weights[:-1] / spread[:, None]).astype(np.float16)
        return scaled, weights[-1] - mean @ scaled.astype(np.float32)


def gradient(weights: np.ndarray, inputs: np.ndarray, same: np.ndarray) -> np.ndarray:
    """Of the mean loss. `inputs` has the first member of every pair, and then the second of each."""
    outputs = (inputs @ weights).reshape(2, len(same), -1)
    lengths = np.linalg.norm(outputs, axis=-1, keepdims=True)
    units = outputs / lengths
    cosines = (units[0] * units[1]).sum(axis=-1, keepdims=True)
    errors = same_sense(cosines) - same[:, None]
    back = _SLOPE * errors * (units[::-1] - cosines * units) / lengths / len(same)
    return inputs.T @ back.reshape(len(inputs), -1)
