"""How long to train, so that a small corpus gives a model as many pairs as the paper's did.

The rule rests on sizes alone, and must not be adjusted towards any result.
"""

from lsc_core._support.errors import LscError
from lsc_core.corpus.corpus import Corpus

PAPER_TOKENS = {"COHA": 150_000_000, "COCA": 280_000_000}
"""The paper gives neither figure, so these are estimates from the corpora's published sizes.

COHA has about 25M words in each decade from 1920 to 1979. Fiction, magazines and newspapers are three fifths
of COCA, which had a little over 450M words in 2012.
"""
MAX_EPOCHS = 10
"""Chosen for time: it keeps the default run to about three minutes."""


def equal_epochs(corpus: Corpus, like: str = "COHA") -> int:
    """The epochs over `corpus` that come nearest to the paper's single one, from 1 to `MAX_EPOCHS`.

    `like` is "COHA" for Experiments 1 and 3, and "COCA" for Experiment 2. Tokens stand in for pairs.
    """
    if like not in PAPER_TOKENS:
        raise LscError(f"like must be 'COHA' or 'COCA', not {like!r}.")
    return min(max(round(PAPER_TOKENS[like] / len(corpus.tokens)), 1), MAX_EPOCHS)
