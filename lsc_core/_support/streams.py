"""Random numbers. Each purpose has a stream of its own, so that one draw never shifts another."""

import numpy as np

from lsc_core._support.errors import check_whole

# A stream's number is its place here, so add new ones at the end.
_PURPOSES = (
    "shuffled sentences",
    "injection pairs",
    "injection schedule",
    "sampled words",
    "shuffled dates",
    "planted donors",
    "planted uses",
    "permutations",
    "senses",
    "groups",
    "judged sample",
)


def stream(seed: int, purpose: str, *keys: int) -> np.random.Generator:
    """The generator for one purpose. `keys`, such as a word's number, divide it further."""
    check_whole("seed", seed, least=0)
    return np.random.default_rng([seed, 1 + _PURPOSES.index(purpose), *keys])
