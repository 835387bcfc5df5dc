"""Counts weighted by positive pointwise mutual information."""

from dataclasses import dataclass, field
from numbers import Real

import numpy as np

from lsc_core._support.errors import LscError
from lsc_core.extraction import Pairs
from lsc_core.measures import ppmi
from lsc_core.space import Space


@dataclass(frozen=True)
class PPMI:
    """Sparse PPMI with the paper's settings as defaults. It has a column for each context that occurs."""

    smoothing: float = 0.75
    shift: float = 5
    threads: int | None = field(default=None, repr=False, compare=False)

    def __post_init__(self) -> None:
        for name, value in [("smoothing", self.smoothing), ("shift", self.shift)]:
            if not (isinstance(value, Real) and value > 0):
                raise LscError(f"{name} must be a number above 0, not {value!r}.")

    def train(self, pairs: Pairs, seed: int = 0) -> Space:
        """The weighted counts. Nothing is random, so `seed` has no effect."""
        weights = ppmi(pairs.count(self.threads), self.smoothing, self.shift)
        present = np.flatnonzero(pairs.context_uses)
        columns = tuple(pairs.corpus.vocabulary[i] for i in present)
        return Space(pairs.words, weights[:, present].sorted_indices(), pairs.uses, columns)
