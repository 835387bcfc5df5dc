"""Figures for the analysis of a corpus."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullFormatter, PercentFormatter, StrMethodFormatter

from lsc_core.plots.style import BLUE, GREY, ORANGE, Plot, line_style, styled


@styled()
def trajectory(table: pd.DataFrame, row: pd.Series, drift: float) -> Plot:
    """`evidence.trajectory`, with the score in the word's `row` of changes and the ordinary `drift`."""
    figure, axes = _by_period(table)
    axes.set(title=f"“{row.name}”: distance from its earlier uses", ylabel="Distance")
    if pd.isna(row["score"]):
        axes.text(0.5, 0.5, f"No score: {row['status']}", ha="center", transform=axes.transAxes)
        return figure
    axes.axhspan(0, drift, color="#DDDDDD", lw=0, label="ordinary drift")
    # The changed uses reach as far into their first and last period as their share of it.
    shares = table["inside"].to_numpy()
    first, last = np.flatnonzero(shares)[[0, -1]]
    start = first + 0.5 - shares[first]
    span = [start, last - 0.5 + shares[last] if last > first else last + 0.5]
    colour = ORANGE if row["changed"] else GREY
    axes.fill_between(span, row["score_low"], row["score_high"], color=colour, alpha=0.2, lw=0)
    label = "score: changed" if row["changed"] else f"score: {row['status']}"
    axes.plot([-0.5, start, *span], [0, 0, row["score"], row["score"]], color=colour, label=label)
    reach = table["high"] - table["distance"]
    axes.errorbar(
        range(len(table)), table["distance"], reach, fmt="o", color=BLUE, lw=1, label="period (95%)"
    )
    figure.legend(loc="outside lower center", ncols=3, fontsize=7.5, handlelength=1.2, columnspacing=1)
    return figure


@styled()
def frequency(table: pd.DataFrame, word: str) -> Plot:
    """A word's frequency in each period, with the number of uses on each bar, from `evidence.trajectory`."""
    figure, axes = _by_period(table)
    bars = axes.bar(range(len(table)), table["per_million"], color=BLUE)
    if len(table) <= 10:
        axes.bar_label(bars, [f"{uses:,}" for uses in table["uses"]], fontsize=7.5)
    axes.set(title=f"“{word}”: frequency and number of uses", ylabel="Uses per million tokens")
    axes.margins(y=0.12)
    return figure


@styled()
def power(table: pd.DataFrame) -> Plot:
    """The share of planted changes that are found, from `audit.power`."""
    figure = Plot(figsize=(5, 3))
    axes = figure.subplots()
    axes.plot(table.index, table["found"], label="unrelated sense, half the uses", **line_style(1))
    axes.plot(table.index, table["dated"], "--", label="the same, in the right period", **line_style(0))
    axes.plot(table.index, table["related"], label="related sense, half the uses", **line_style(2))
    axes.plot(table.index, table["weak"], label="unrelated sense, a fifth", **line_style(3))
    axes.set(
        xscale="log",
        ylim=(-0.03, 1.03),
        xlabel="Uses of the word in the corpus",
        ylabel="Planted changes found",
    )
    axes.set_xticks(table.index)
    axes.xaxis.set(major_formatter=StrMethodFormatter("{x:,.0f}"), minor_formatter=NullFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y", color=GREY, alpha=0.2)
    figure.legend(loc="outside upper center", ncols=2, fontsize=8)
    return figure


def _by_period(table: pd.DataFrame) -> tuple[Plot, Axes]:
    figure = Plot(figsize=(4.2, 2.6))
    axes = figure.subplots()
    every = 1 + len(table) // 9
    axes.set_xticks(range(0, len(table), every), map(str, table.index[::every]))
    axes.set(xlabel="Period", xlim=(-0.6, len(table) - 0.4))
    return figure, axes
