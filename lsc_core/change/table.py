"""What was found of each word, as the table that users see."""

import numpy as np
import pandas as pd

from lsc_core.change.measuring.timeline import Timeline
from lsc_core.corpus.periods import Period

COLUMNS = [
    *("score", "p_value", "q_value", "changed", "change_period", "occurrences", "documents", "flag"),
    *("score_low", "score_high", "status", "change_from", "change_to", "shape", "return_from", "return_to"),
    "shrunk_score",
]
_ARRIVALS = {1: "new word", -1: "lost word"}


def changes(rows: pd.DataFrame, line: Timeline, periods: tuple[Period, ...]) -> pd.DataFrame:
    """The COLUMNS, with changed words first and likely artefacts last among them."""
    scored, counted = rows["score"].notna(), (rows["arrival"] != 0) & ~rows["changed"]
    arrival_period = np.maximum(line.periods[rows["arrival_at"]], 1)
    shape = np.select([rows["end"] < len(line), rows["gradual"] == 1], ["temporary", "gradual"], "step")
    status = np.select([rows["changed"], scored], ["changed", "not changed"], "too rare")
    table = rows.assign(
        status=rows["arrival"].map(_ARRIVALS).where(counted, status),
        shape=np.where(rows["changed"], shape, ""),
        change_period=_named(rows["period"].mask(counted, arrival_period), list(periods)),
        change_from=_named(rows["start_from"].mask(counted, rows["arrival_from"]), line.first),
        change_to=_named(rows["start_to"].mask(counted, rows["arrival_to"]), line.last),
        return_from=_named(rows["end_from"].where(rows["changed"]), line.first),
        return_to=_named(rows["end_to"].where(rows["changed"]), line.last),
        scored=scored,
        counted=counted & ~scored,
    )
    order = ["scored", "changed", "counted", "clean", "shrunk_score", "documents"]
    return table.sort_values(order, ascending=False, kind="stable")[COLUMNS]


def new_and_lost(rows: pd.DataFrame, line: Timeline) -> pd.DataFrame:
    """Every new or lost word, also one that changed as well. Names and the like come last."""
    rows = rows[rows["arrival"] != 0].sort_values(
        ["arrival", "clean", "missing"], ascending=False, kind="stable"
    )
    table = rows.assign(
        status=rows["arrival"].map(_ARRIVALS),
        change_from=_named(rows["arrival_from"], line.first),
        change_to=_named(rows["arrival_to"], line.last),
        flag=rows["signs"],
    )
    return table[["status", "change_from", "change_to", "occurrences", "documents", "flag"]].reset_index()


def _named(places: pd.Series, names: list[Period]) -> pd.Series:
    named = pd.array(names, "Int64" if isinstance(names[0], int) else "string")
    return pd.Series(named.take(places.fillna(-1).to_numpy(int), allow_fill=True), places.index)
