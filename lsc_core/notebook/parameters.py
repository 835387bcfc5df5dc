"""Catch a misspelt notebook parameter, which papermill would pass over in silence."""

import ast
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from typing import Any

from lsc_core._support.errors import LscError, suggestion

_INJECTED = "# Parameters\n"  # how papermill starts the cell that it adds after the parameters cell


def assigned(source: str) -> dict[str, Any]:
    """The names that a parameters cell sets, with their values if written out, also as in Path("a.csv")."""
    found: dict[str, Any] = {}
    for statement in ast.parse(source).body:
        value = getattr(statement, "value", None)
        value = value.args[0] if isinstance(value, ast.Call) and value.args else value
        for node in ast.walk(statement):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                found[node.id] = None
                with suppress(ValueError, TypeError):
                    found[node.id] = value and ast.literal_eval(value)
    return found


def parameters_of(notebook: Mapping[str, Any]) -> dict[str, Any]:
    """`assigned` of a notebook's cell that is tagged "parameters"."""
    cells = [cell for cell in notebook["cells"] if "parameters" in cell["metadata"].get("tags", [])]
    return assigned("\n".join(cell["source"] for cell in cells))


def check_names(given: Iterable[str], known: Collection[str]) -> None:
    """Refuse a parameter that is not among the known ones."""
    for name in given:
        if name not in known:
            hint = suggestion(name, known) or f" The parameters are {', '.join(known)}."
            raise LscError(f"There is no parameter {name!r}.{hint}")


def check_injected(namespace: Mapping[str, Any]) -> None:
    """Check papermill's parameters from inside a notebook, going by the cells that have run so far."""
    history = namespace.get("In", [])
    places = [i for i, source in enumerate(history) if source.startswith(_INJECTED)]
    if not places:
        return
    # By hand, cells run in any order and any number of times, so any earlier one may be the parameters cell.
    injected, declared = history[places[-1]], dict[str, Any]()
    for source in history[: places[-1]]:
        if source not in (injected, history[-1]):
            with suppress(SyntaxError):
                declared |= assigned(source)
    if not declared:
        raise LscError("Run the cell of default settings first, and then the one headed “# Parameters”.")
    check_names(assigned(injected), declared)
