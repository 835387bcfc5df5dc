"""The three experiments of *Time-Out* (Dubossarsky et al. 2019), and its claims."""

from lsc_core.experiments.common import reported
from lsc_core.experiments.paper import claims, injection, noise, summary, wsc
from lsc_core.experiments.paper.epochs import MAX_EPOCHS, PAPER_TOKENS, equal_epochs

__all__ = [
    "MAX_EPOCHS",
    "PAPER_TOKENS",
    "claims",
    "equal_epochs",
    "injection",
    "noise",
    "reported",
    "summary",
    "wsc",
]
