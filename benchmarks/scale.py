"""A generated corpus of any size, for the benchmark of scale. Its vocabulary grows with it."""

from itertools import product
from pathlib import Path

import numpy as np
import pyarrow
import pyarrow.compute

DOCUMENT, SENTENCE, TOPICS = 4000, 20, 50
SYLLABLES = ["".join(letters) for letters in product("bcdfghjklmnprstvwxyz", "aeiou")]


def generate(path: Path, tokens: int) -> None:
    """Two power laws, as in real text, so that the vocabulary keeps growing."""
    rng, ranks = np.random.default_rng(0), np.arange(1, 8_000_001)
    shares = np.where(ranks < 8000, 1 / (ranks + 1.7), (8000 / ranks) ** 1.8 / 8001.7)
    table = np.repeat(ranks - 1, rng.multinomial(2**24, shares / shares.sum()))  # draws for the common words
    tail = np.cumsum(shares[100_000:]) / shares[100_000:].sum()
    syllables = pyarrow.array([*SYLLABLES, ""])
    digits = [np.where(ranks >= 100**i, ranks // 100**i % 100, 100) for i in range(4)]
    words = pyarrow.compute.binary_join_element_wise(*map(syllables.take, digits), "")
    with path.open("w", encoding="utf-8") as file:
        file.write("year,text\n")
        for _ in range(tokens // DOCUMENT // 500):
            drawn = table[rng.integers(len(table), size=(500, DOCUMENT))]
            rare = drawn >= 100_000
            drawn[rare] = 100_000 + np.minimum(np.searchsorted(tail, rng.random(rare.sum())), len(tail) - 1)
            # Half of the content words go to a word of like frequency in the document's topic.
            topical = (drawn > 200) & (rng.random(drawn.shape, np.float32) < 0.5)
            drawn = np.where(topical, drawn // TOPICS * TOPICS + rng.integers(TOPICS, size=(500, 1)), drawn)
            texts = words.take(drawn.ravel())
            for length, gap in [(SENTENCE, " "), (DOCUMENT // SENTENCE, ". ")]:
                lists = pyarrow.ListArray.from_arrays(
                    np.arange(0, len(texts) + 1, length, dtype=np.int32), texts
                )
                texts = pyarrow.compute.binary_join(lists, gap)
            file.writelines(f"{rng.integers(1920, 1980)},{text}.\n" for text in texts.to_pylist())
