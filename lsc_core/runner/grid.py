"""A grid file: a YAML mapping from each parameter to its values."""

import json
import math
import os
import re
from collections.abc import Mapping
from itertools import product
from pathlib import Path
from typing import Any, ClassVar

import yaml

from lsc_core._support.errors import LscError, located

MAX_RUNS = 10_000
MAX_BYTES = 2**20
_EXAMPLE = "as in `seed: [0, 1, 2]`"


class _Loader(yaml.SafeLoader):
    """Reads plain values as JSON does. PyYAML would take 1e-4 for text, and the word "no" for False."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]

    def compose_node(self, parent: Any, index: Any) -> Any:
        # A few nested aliases can stand for gigabytes.
        if self.check_event(yaml.AliasEvent):
            raise LscError("A value begins with *. Write it out, or if it is text, put it in quotes.")
        return super().compose_node(parent, index)

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        mapping, seen = super().construct_mapping(node, deep), set()
        for key, _ in node.value:
            if key.value in seen:
                raise LscError(f"{key.value} is given twice. Put all its values in one list.")
            seen.add(key.value)
        return mapping


for _tag, _pattern in {
    "null": "~|null|Null|NULL|None|",
    "bool": "true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9][0-9_]*)",
    "float": r"[-+]?(([0-9]+\.[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|[0-9]+[eE][-+]?[0-9]+|\.inf)",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"(?:{_pattern})$"), None)


def read_grid(path: Path, fixed: Mapping[str, Any] | None = None) -> list[dict[str, Any]]:
    """Every combination of the values, the last parameter changing fastest."""
    if not path.is_file():
        raise LscError(f"There is no grid file {str(path)!r}.")
    with located(path.name):
        grid = _parse(path)
        if not isinstance(grid, dict) or not grid:
            raise LscError(f"A grid gives each parameter a list of values, {_EXAMPLE}.")
        values = {str(name): _values(name, given) for name, given in grid.items()}
        for name, value in (fixed or {}).items():
            values[name] = _values(name, [os.fspath(value) if isinstance(value, os.PathLike) else value])
        if (runs := math.prod(map(len, values.values()))) > MAX_RUNS:
            raise LscError(f"That makes {runs:,} runs; the limit is {MAX_RUNS:,}. Split the grid.")
    return [dict(zip(values, combination, strict=True)) for combination in product(*values.values())]


def _parse(path: Path) -> object:
    if path.stat().st_size > MAX_BYTES:
        raise LscError(f"A grid file may have at most {MAX_BYTES // 2**20} MB.")
    try:
        return yaml.load(path.read_bytes(), _Loader)
    except yaml.MarkedYAMLError as error:
        line = f" in line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise LscError(f"This is not valid YAML{line}: {error.problem}.") from None
    except LscError:
        raise
    except yaml.YAMLError, ValueError, RecursionError:
        raise LscError("This cannot be read as YAML. Save it as plain UTF-8 text.") from None


def _values(name: object, given: object) -> list[Any]:
    if given is None or given == [] or isinstance(given, dict):
        raise LscError(f"{name} needs a list of values, {_EXAMPLE}.")
    try:
        # A value that is listed twice runs once.
        return list({json.dumps(v): v for v in (given if isinstance(given, list) else [given])}.values())
    except TypeError:
        raise LscError(
            f"{name} may hold only numbers, text, true, false, null, lists and mappings."
        ) from None
