"""Figures for groups, axes, uses and agreement."""

import re
import textwrap
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, ScalarFormatter

from lsc_core._support.errors import LscError
from lsc_core.plots.style import BLUE, GREY, ORANGE, Plot, line_style, styled

_MOST_ROWS = 40


@styled()
def differences(table: pd.DataFrame, n: int = 20) -> Plot:
    """The `n` leading words' scores with their 95% intervals, from `Comparison.differences`."""
    rows = table.dropna(subset="score").head(n).reset_index(drop=True)
    flagged = ~rows["flag"].fillna("").str.fullmatch("|phrase: [^;]*")
    figure, axes = _rows(
        [f"{word}{' (flagged)' * flag}" for word, flag in zip(rows["word"], flagged, strict=True)]
    )
    for label, chosen, face in [
        ("differs", rows["differs"], BLUE),
        ("not shown to differ", ~rows["differs"], "w"),
    ]:
        _dots(axes, rows[chosen], "score", label=label, mfc=face)
    axes.axvline(0, color=GREY, lw=0.8)
    axes.set(title="The words that the groups use most differently", xlabel="Score, with 95% interval")
    _legend(figure)
    return figure


@styled()
def similarity(table: pd.DataFrame) -> Plot:
    """A line for each pair of words, from `Analysis.similarity`. Dotted is the `background`."""
    figure, axes = _series(table, "other", "similarity")
    words = table["word"].unique()
    axes.set_title(f"What “{words[0]}” is like" if len(words) == 1 else "What the words are like")
    return figure


@styled()
def axis(table: pd.DataFrame) -> Plot:
    """A line for each word, from `Analysis.axis`. Dotted is the `background`."""
    figure, axes = _series(table, "axis", "position")
    low, _, high = table["axis"].iloc[0].partition(" → ")
    axes.set_title(textwrap.fill(f"From {low} (−) to {high} (+)", 70))
    return figure


@styled()
def uses(table: pd.DataFrame, by: str | None = None) -> Plot:
    """The number of uses in each period or for each label in `by`, and by sense, from `Analysis.uses`."""
    by = by or table.columns[2]
    if by not in table:
        raise LscError(f"The table has no column {by!r}. It has {', '.join(map(repr, table))}.")
    senses = table["sense"].replace("", "(no context)") if "sense" in table else np.full(len(table), "")
    counts = pd.crosstab(table[by], senses)
    if by not in ("period", "date"):
        counts = counts.loc[counts.sum(axis=1).nlargest(_MOST_ROWS).index]
    figure = Plot(figsize=(6.4, 3.2))
    axes, below = figure.subplots(), np.zeros(len(counts))
    for i, (sense, heights) in enumerate(counts.items()):
        colour, hatch = line_style(i)["color"], ("", "///", "...")[i // 6 % 3]
        axes.bar(
            range(len(counts)), heights, bottom=below, label=_short(sense), fc=colour, ec="w", hatch=hatch
        )
        below = below + heights.to_numpy()
    _ticks(axes, counts.index, by)
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(title=f"Uses of “{table['word'].str.lower().mode()[0]}”", ylabel="Uses")
    _legend(figure)
    return figure


@styled()
def adopters(table: pd.DataFrame, n: int = 20) -> Plot:
    """When the first `n` took up the sense, with 95% intervals, from `Analysis.adopters`."""
    rows = table.dropna(subset="taken_up").head(n).reset_index(drop=True)
    figure, axes = _rows(rows.iloc[:, 0])
    names = {"taken_up": "at", "taken_up_from": "at_low", "taken_up_to": "at_high", "heard_from": "heard"}
    times = pd.DataFrame({short: rows[name].map(_time) for name, short in names.items()}, dtype=float)
    axes.hlines(rows.index, times["heard"], times["at"], color=GREY, ls=":", label="used the word")
    _dots(axes, times, "at", label="took up the sense (95% interval)")
    axes.xaxis.set_major_formatter(ScalarFormatter(useOffset=False))
    axes.set(title="Who took up the sense first" if len(rows) else "Nobody clearly took it up", xlabel="Year")
    _legend(figure)
    return figure


@styled()
def agreement(table: pd.DataFrame) -> Plot:
    """Each row's alpha with its 95% interval, or else its adjusted Rand index, from `lsc.agreement`."""
    rows = table.reset_index(drop=True)
    if len(rows) > _MOST_ROWS:  # the pairs of judges are too many to read
        rows = rows[rows["second"].isin(["each other", "ours"])].reset_index(drop=True)
    figure, axes = _rows(rows["first"].map(_short) + " with " + rows["second"].map(_short), 60)
    _dots(axes, rows.dropna(subset="alpha"), "alpha", label="Krippendorff’s alpha (95% interval)")
    if len(rest := rows[rows["alpha"].isna()].dropna(subset="rand")):
        axes.plot(rest["rand"], rest.index, "s", color=ORANGE, label="adjusted Rand index")
    axes.axvline(0, color=GREY, lw=0.8)
    axes.set_xlim(right=1.03)
    axes.set(title="Agreement", xlabel="0 is chance, and 1 is perfect")
    _legend(figure)
    return figure


def _series(table: pd.DataFrame, kind: str, measure: str) -> tuple[Plot, Axes]:
    by, figure = table.columns[2], Plot(figsize=(6.4, 3.4))
    axes, parts = figure.subplots(), table.groupby(["word", kind], sort=False)
    groups, ordered = pd.Index(table[by].unique()), by == "period"
    if not ordered:
        groups = groups[groups.isin(table.dropna(subset=measure)[by])]
    for i, ((word, other), rows) in enumerate(parts):
        rows, style = rows.set_index(by).reindex(groups), line_style(i)
        x = np.arange(len(groups)) + (i - (len(parts) - 1) / 2) * min(0.07, 0.5 / len(parts))
        label = word if kind == "axis" else other if table["word"].nunique() == 1 else f"{word} and {other}"
        axes.plot(x, rows[measure], ls="-" if ordered else "", label=_short(label), **style)
        axes.vlines(x, rows[f"{measure}_low"], rows[f"{measure}_high"], color=style["color"], lw=1)
        axes.plot(x, rows["background"], ":" if ordered else "_", color=style["color"], lw=1, alpha=0.8)
    axes.plot([], [], ":" if ordered else "_", color=GREY, lw=1, label="background")
    axes.axhline(0, color=GREY, lw=0.5, zorder=0)
    _ticks(axes, groups, by)
    axes.set_ylabel(f"{measure.capitalize()}, with 95% interval")
    _legend(figure)
    return figure, axes


def _rows(names: Iterable[object], width: int = 30) -> tuple[Plot, Axes]:
    labels = [_short(name, width) for name in names]
    figure = Plot(figsize=(6.4, 1.4 + 0.2 * len(labels)))
    axes = figure.subplots()
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(max(len(labels), 1) - 0.4, -0.6)
    return figure, axes


def _dots(axes: Axes, rows: pd.DataFrame, name: str, **style: Any) -> None:
    if len(rows):
        axes.hlines(rows.index, rows[f"{name}_low"], rows[f"{name}_high"], color=BLUE, lw=1.2)
        axes.plot(rows[name], rows.index, "o", color=BLUE, **style)


def _ticks(axes: Axes, groups: pd.Index, by: str) -> None:
    every = 1 + len(groups) // (13 if by in ("period", "date") else 46)
    names = list(map(_short, groups[::every]))
    slanted = len(names) * max(map(len, names), default=0) > 70
    axes.set_xticks(
        range(0, len(groups), every), names, rotation=45 * slanted, ha="right" if slanted else "center"
    )
    axes.set(xlabel=by.capitalize(), xlim=(-0.6, max(len(groups), 1) - 0.4))


def _legend(figure: Plot) -> None:
    if labels := figure.axes[0].get_legend_handles_labels()[1]:
        figure.legend(loc="outside lower center", ncols=min(len(labels), 4), fontsize=8)


def _short(name: object, width: int = 30) -> str:
    text = str(name)
    return text if len(text) <= width else text[: width - 1] + "…"


def _time(date: int | str) -> float:
    """A date as the tables give it, in years."""
    year, month, day, *_ = [*map(int, re.split(r"(?<=\d)-", str(date))), 1, 1]
    return year + (month - 1) / 12 + (day - 1) / 365
