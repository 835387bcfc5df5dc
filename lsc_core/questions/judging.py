"""How far people's judgments agree with each other, and with ours."""

import os
from collections.abc import Iterable, Mapping
from itertools import combinations

import numpy as np
import pandas as pd

from lsc_core._support.errors import LscError
from lsc_core.questions import sheets as reading
from lsc_core.questions.sheets import Sheet

SCALES = ("nominal", "ordinal", "interval")
OURS, ALL, MAJORITY = "ours", "all judges", "majority"
MAX_JUDGMENTS = 200
"""Different ones. With more they are free text, or measurements."""
_RESAMPLES = 1000
_COLUMNS = ["first", "second", "uses", "same", "kappa", "alpha", "alpha_low", "alpha_high", "rand"]


def agreement(
    sheets: Sheet | Iterable[Sheet] | Mapping[str, Sheet],
    ours: pd.DataFrame | None = None,
    scale: str = "nominal",
) -> pd.DataFrame:
    """How far the returned sheets of `Analysis.sample` agree: all together, in pairs, and with `ours`.

    `sheets` are files, a folder of them or DataFrames, or a dict of those by judge. `ours` is a table of
    `Analysis.uses` with senses. `same` is the share of equal judgments, `kappa` is Cohen's, and `alpha` is
    Krippendorff's on this `scale`, with a 95% interval. `rand`, the adjusted Rand index, asks only whether
    two sort the uses alike, under whatever names.
    """
    if scale not in SCALES:
        raise LscError(f"scale must be one of {', '.join(SCALES)}, not {scale!r}.")
    judged, rows = judgments(sheets), []
    if len(judged.columns) > 1:
        rows.append({"first": ALL, "second": "each other"} | _row(judged, scale))
    rows += [{"first": a, "second": b} | _row(judged[[a, b]], scale) for a, b in combinations(judged, 2)]
    if ours is not None:
        answers = _answers(ours, judged)
        if len(judged.columns) > 2:
            votes = judged.mode(axis=1)
            judged[MAJORITY] = votes[0].where(votes.count(axis=1) == 1)
        for name, own in judged.items():
            # Where the judges have names of their own for the senses, only the sorting can be compared.
            named = own.isin(answers.dropna()).any()
            row = _row(pd.concat([own, answers], axis=1), scale if named else "nominal")
            rows.append(
                {"first": name, "second": OURS} | {k: row[k] for k in row if named or k in ("uses", "rand")}
            )
    if not rows:
        raise LscError("Only one sheet has judgments. Give another judge's, or our answers as `ours`.")
    if not any(row["uses"] for row in rows):
        raise LscError("No use was judged twice, so these sheets cannot agree or disagree.")
    return pd.DataFrame(rows, columns=_COLUMNS)


def judgments(sheets: Sheet | Iterable[Sheet] | Mapping[str, Sheet]) -> pd.DataFrame:
    """The returned sheets as one table, with a row for each id and a column for each judge."""
    if isinstance(sheets, str | os.PathLike | pd.DataFrame) or not isinstance(sheets, Iterable):
        sheets = [sheets]
    if isinstance(sheets, Mapping):
        given = [(str(name), sheet) for name, sheet in sheets.items()]
    else:
        given = [(f"judge {i}" * isinstance(sheet, pd.DataFrame), sheet) for i, sheet in enumerate(sheets, 1)]
    found: dict[str, dict[str, str]] = {}
    for label, sheet in given:
        for name, own in reading.read(sheet, label):
            while name in (*found, OURS, MAJORITY):
                name += "′"
            found[name] = own
    if not found:
        raise LscError("The column judgment is empty in every sheet.")
    return pd.DataFrame(found, dtype=object).sort_index().rename_axis("id")


def rand(a: pd.Series, b: pd.Series) -> float:
    """The adjusted Rand index of two ways to group the same things: 1 if they agree, 0 by chance."""
    table = pd.crosstab(np.asarray(a), np.asarray(b)).to_numpy()
    both, first, second, every = (
        np.sum(n * (n - 1) / 2) for n in (table, table.sum(axis=1), table.sum(axis=0), table.sum())
    )
    chance, most = first * second / max(every, 1), (first + second) / 2
    return 1.0 if most == chance else float((both - chance) / (most - chance))


def _answers(ours: pd.DataFrame, judged: pd.DataFrame) -> pd.Series:
    if not isinstance(ours, pd.DataFrame) or not {"id", "sense"} <= set(ours):
        raise LscError('ours must have the columns id and sense, as analysis.uses(word, senses="new") has.')
    answers = ours.drop_duplicates("id").set_index("id")["sense"].map(reading.plain)
    if len(unknown := judged.index.difference(answers.index)):
        raise LscError(
            f"{len(unknown):,} judged uses, such as {unknown[0]!r}, are not among ours. Give the uses of "
            "every word that was sampled, from the same corpus read in the same way."
        )
    return answers[answers != ""].reindex(judged.index).astype(object).rename(OURS)


@np.errstate(invalid="ignore", divide="ignore")
def _row(judged: pd.DataFrame, scale: str) -> dict[str, float]:
    """The measures for two or more columns, over the uses that at least two of them judged."""
    judged = judged[judged.count(axis=1) > 1]
    if judged.empty:
        return {"uses": 0}
    if scale != "nominal":
        numbers = judged.apply(pd.to_numeric, errors="coerce")
        for name, wrong in judged.where(~np.isfinite(numbers)).items():
            if wrong.notna().any():
                raise LscError(f"An {scale} scale needs numbers, and {name} has {wrong.dropna().iloc[0]!r}.")
        judged = numbers
    codes, values = pd.factorize(judged.to_numpy().ravel(), sort=True)
    if len(values) > MAX_JUDGMENTS:
        raise LscError(f"There are {len(values):,} different judgments, and the limit is {MAX_JUDGMENTS}.")
    marks = codes.reshape(judged.shape)[..., None] == np.arange(len(values))
    counts = marks.sum(axis=1).astype(float)
    sizes, rng = counts.sum(axis=1), np.random.default_rng(0)
    row = {"uses": len(judged), "same": (((counts**2).sum(axis=1) - sizes) / (sizes**2 - sizes)).mean()}
    # Uses that were judged alike are resampled as one kind.
    kinds, times = np.unique(counts, axis=0, return_counts=True)
    drawn = rng.multinomial(len(counts), times / len(counts), _RESAMPLES)
    alpha, *others = (_alpha(kinds, weights, values, scale) for weights in [times, *drawn])
    if np.isfinite(alpha):
        low, high = np.nanquantile(others, [0.025, 0.975])
        row |= {"alpha": alpha, "alpha_low": low, "alpha_high": high}
    if len(judged.columns) == 2:
        chance = marks.mean(axis=0).prod(axis=0).sum()
        row |= {
            "kappa": (row["same"] - chance) / (1 - chance),
            "rand": rand(judged.iloc[:, 0], judged.iloc[:, 1]),
        }
    return row


def _alpha(counts: np.ndarray, times: np.ndarray, values: np.ndarray, scale: str) -> float:
    """Krippendorff's alpha. A row of `counts` has a use's votes for each value, and occurs `times`."""
    totals = times @ counts
    places = totals.cumsum() - totals / 2 if scale == "ordinal" else values
    apart = 1 - np.eye(len(values)) if scale == "nominal" else np.subtract.outer(places, places) ** 2
    observed = times @ ((counts @ apart * counts).sum(axis=1) / (counts.sum(axis=1) - 1))
    return 1 - (totals.sum() - 1) * observed / (totals @ apart @ totals)
