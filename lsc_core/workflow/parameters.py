"""Catch a misspelt notebook parameter, which papermill would pass over in silence."""

import ast
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from itertools import pairwise
from typing import Any

from lsc_core.errors import LscError, suggestion

_INJECTED = "# Parameters\n"  # how papermill starts the cell that it adds after the parameters cell


def assigned(source: str) -> list[str]:
    """The names that a parameters cell sets."""
    nodes = ast.walk(ast.parse(source))
    return [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]


def literals(source: str) -> dict[str, Any]:
    """The defaults of a parameters cell that are written out, also inside a call such as Path("a.csv")."""
    found: dict[str, Any] = {}
    for node in ast.parse(source).body:
        if isinstance(node, ast.Assign | ast.AnnAssign) and (value := node.value):
            value = value.args[0] if isinstance(value, ast.Call) and value.args else value
            with suppress(ValueError, TypeError):
                found |= dict.fromkeys(assigned(ast.unparse(node)), ast.literal_eval(value))
    return found


def check_names(given: Iterable[str], known: Collection[str]) -> None:
    """Refuse a parameter that is not among the known ones."""
    for name in given:
        if name not in known:
            hint = suggestion(name, known) or f" The parameters are {', '.join(known)}."
            raise LscError(f"There is no parameter {name!r}.{hint}")


def check_injected(namespace: Mapping[str, Any]) -> None:
    """Check papermill's parameters from inside a notebook, going by the cells that have run so far."""
    for declared, injected in pairwise(namespace.get("In", [])):
        if injected.startswith(_INJECTED):
            check_names(assigned(injected), assigned(declared))
