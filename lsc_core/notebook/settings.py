"""The parameters that the notebooks share, with their defaults and checks. The manual describes them."""

from collections.abc import Mapping
from inspect import signature
from typing import Any

from lsc_core._support.errors import check_whole
from lsc_core.corpus.read import read_corpus
from lsc_core.extraction import MAX_WINDOW
from lsc_core.training.sgns import SGNS

READING = {
    name: parameter.default
    for name, parameter in signature(read_corpus).parameters.items()
    if name not in ("source", "keep", "dated")
}
COMMON = {"corpus": "sotu", **READING, "words": None, "seed": 0, "threads": None, "out": None}
TRAINING = {"dim": 300, "window": 5, "negative": 5, "epochs": 1, "sample": 0.0, "seeds": 1}
"""The paper's settings."""


def check(settings: Mapping[str, Any]) -> None:
    """Refuse a value that would be wrong for any corpus. Reading checks its own options."""
    s = COMMON | TRAINING | dict(settings)
    check_whole("seed", s["seed"], least=0)
    check_whole("window", s["window"], most=MAX_WINDOW)
    check_whole("seeds", s["seeds"], most=100)
    trainer(s | {"epochs": 1} if s["epochs"] is None else s)  # None leaves the choice to `Study`


def trainer(settings: Mapping[str, Any]) -> SGNS:
    """SGNS with these settings."""
    return SGNS(**{name: settings[name] for name in ("dim", "negative", "epochs", "sample", "threads")})
