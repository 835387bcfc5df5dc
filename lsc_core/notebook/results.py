"""Results that travel inside an executed notebook, and the table that a sweep makes of them."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import display

from lsc_core._support.errors import LscError

MIME = "text/vnd.lsc.result"
IN_SWEEP = "LSC_SWEEP"
"""Set in the environment of a sweep's kernels."""
COLUMNS = ("notebook", "status", "error", "result")


def keep(name: str, result: object) -> None:
    """Report a DataFrame, a Series, a dict (one row) or one value to `lsc sweep`. Otherwise shows nothing."""
    table = _table(name, result)
    if os.environ.get(IN_SWEEP):
        columns = [" ".join(map(str, c)).strip() if isinstance(c, tuple) else str(c) for c in table]
        rows = table.astype(object).where(table.notna(), None).to_numpy().tolist()
        kept = json.dumps({"name": str(name), "columns": columns, "rows": rows}, default=_plain)
        display({MIME: kept, "text/plain": f"Kept {name} for results.csv"}, raw=True)


def kept_in(notebook: Mapping[str, Any]) -> list[dict[str, Any]]:
    """What a notebook gave to `keep`: each result's name, columns and rows."""
    outputs = [output.get("data", {}) for cell in notebook["cells"] for output in cell.get("outputs", [])]
    return [json.loads("".join(data[MIME])) for data in outputs if MIME in data]


def stacked(run: Mapping[str, Any], results: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """One run's results below each other, each row beginning with `run`. There is at least one row."""
    rows = []
    for result in results:
        names = [*run, "result"]
        for column in result["columns"]:
            while column in names:
                column = f"{result['name']}.{column}"
            names.append(column)
        rows += [dict(zip(names, [*run.values(), result["name"], *r], strict=True)) for r in result["rows"]]
    # As objects, whole numbers stay whole beside gaps.
    return pd.DataFrame(rows or [{**run, "result": None}], dtype=object)


def _table(name: str, result: object) -> pd.DataFrame:
    if isinstance(result, pd.Series):
        result = result.to_frame("value")
    if isinstance(result, pd.DataFrame):
        is_numbered = result.index.names == [None] and result.index.equals(pd.RangeIndex(len(result)))
        return result if is_numbered else result.reset_index(allow_duplicates=True)
    if isinstance(result, Mapping) or result is None or pd.api.types.is_scalar(result):
        return pd.DataFrame([dict(result) if isinstance(result, Mapping) else {"value": result}])
    raise LscError(
        f"keep takes a DataFrame, a Series, a dict or one value, and {name!r} is a {type(result).__name__}."
    )


def _plain(value: object) -> object:
    return value.tolist() if isinstance(value, np.number | np.bool_ | np.ndarray) else str(value)
