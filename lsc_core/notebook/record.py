"""What a result came from."""

import json
import platform
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

from lsc_core.corpus.corpus import Corpus

FORMAT = 1
_PACKAGES = ["lsc_core", "numpy", "scipy", "pandas", "numba"]
_PATHS = {"out", "corpus", "injection_corpus", "gold", "models", "metadata"}


def make_record(settings: Mapping[str, Any], **corpora: Corpus) -> dict[str, Any]:
    """Settings, versions, and each corpus's hash and losses. Results get shared, so it holds no paths."""
    described = {
        role: {
            "name": corpus.name,
            "sha256": corpus.fingerprint,
            "tokens": len(corpus.tokens),
            "periods": corpus.periods,
            "min_count": corpus.min_count,
            "dropped": corpus.dropped,
        }
        for role, corpus in corpora.items()
    }
    kept = {name: value for name, value in settings.items() if name not in _PATHS}
    return {"format": FORMAT, "settings": kept, **described, "versions": versions()}


def versions() -> dict[str, str]:
    """The versions of what decides the results."""
    return {"python": platform.python_version()} | {name: version(name) for name in _PACKAGES}


def to_json(record: Mapping[str, Any]) -> bytes:
    """A record as a file."""
    return json.dumps(record, indent=1, ensure_ascii=False, default=str).encode() + b"\n"
