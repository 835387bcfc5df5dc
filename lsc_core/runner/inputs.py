"""What a notebook's results depend on, as hashes. They decide whether a finished run can be used again."""

import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from lsc_core._support.errors import LscError
from lsc_core._support.files import PACKAGE, SHIPPED, sha256
from lsc_core._support.sources import code, digest
from lsc_core.corpus.datasets import DATASETS
from lsc_core.corpus.read import content

CORPORA = ("corpus", "injection_corpus")
"""The parameters that name a corpus."""
Inputs = dict[str, tuple[str, str]]
"""For each parameter that names a file, its value and the file's hash."""


def key(notebook: NotebookNode, parameters: Mapping[str, Any], inputs: Inputs, library: str) -> str:
    """One hash of all that decides a run's results."""
    cells = [(cell.cell_type, cell.source, cell.metadata.get("tags", [])) for cell in notebook.cells]
    return digest(cells, sorted(parameters.items()), inputs, library)


def library() -> str:
    """A hash of lsc_core's code and data, and the versions of what it computes with."""
    return code(PACKAGE, SHIPPED / "data")


def fingerprint(name: str, value: str, folder: str = "") -> str:
    """A hash of the files that a parameter's value names, or "" if it names none."""
    path, is_corpus = Path(folder, os.path.expanduser(value)), name in CORPORA
    # A separator such as "/" or "." is not meant as a folder.
    if value in DATASETS if is_corpus else not any(map(str.isalnum, value)):
        return ""
    if os.path.isfile(path):
        return sha256(path)
    if not os.path.isdir(path):
        modules = _modules(value, folder)
        return digest(*map(sha256, modules)) if modules else ""
    if is_corpus:
        return digest(content(path))
    # Any other folder may be huge and mostly unused, so its files are not read.
    stamps = []
    for member in sorted(path.rglob("*")):
        with suppress(OSError):
            stamps.append((str(member), (stat := member.stat()).st_size, stat.st_mtime_ns))
    return digest(stamps)


def named_by(parameters: Mapping[str, Any], hashed: Callable[[str, str], str] = fingerprint) -> Inputs:
    """The inputs of a run with these parameters."""
    return {
        name if name in CORPORA and i == 0 else f"{name}.{i}": (text, sha)
        for name, value in sorted(parameters.items())
        for i, text in enumerate(map(str, value if isinstance(value, list) else [value]))
        if name != "out" and (sha := hashed(name, text))
    }


def check_unchanged(inputs: Inputs, folder: str = "") -> None:
    """Refuse a result whose corpus or model is not the one that was hashed. Other files may be outputs."""
    for name, (value, sha) in inputs.items():
        if (name in CORPORA or _modules(value, folder)) and fingerprint(name, value, folder) != sha:
            raise LscError(f"{value} was edited during the run, or the run read another copy of it.")


def _modules(value: str, folder: str) -> list[Path]:
    """The Python files in a value such as "mine:Model, models/other.py:Model"."""
    stems = [os.path.expanduser(stem) for stem in re.findall(r"\s*([^,]+?)(?:\.py)?:\w+", value)]
    paths = [Path(folder, f"{form}.py") for stem in stems for form in (stem, stem.replace(".", "/"))]
    return list(filter(os.path.isfile, dict.fromkeys(paths)))
