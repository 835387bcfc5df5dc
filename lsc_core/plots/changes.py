"""Figures for the analysis of a corpus."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullFormatter, PercentFormatter, StrMethodFormatter

from lsc_core.plots.style import BLUE, GREY, ORANGE, Plot, line_style, styled


@styled()
def trajectory(table: pd.DataFrame, word: str, change: int | None = None) -> Plot:
    """A word's distance from its earliest uses, against the shuffled band, from `evidence.trajectory`."""
    figure, axes = _by_period(table, change)
    x = range(len(table))
    axes.vlines(x, table["low"], table["high"], color="#C8C8C8", lw=9, label="dates shuffled (95%)")
    known = table.reset_index().dropna(subset="distance")
    axes.plot(known.index, known["distance"], "o-", color=BLUE, label="real dates")
    axes.set(title=f"“{word}”: distance from its earliest uses", ylabel="Distance")
    figure.legend(loc="outside lower center", ncols=3, fontsize=7.5, handlelength=1.2, columnspacing=1)
    return figure


@styled()
def frequency(table: pd.DataFrame, word: str) -> Plot:
    """A word's frequency in each period, with the number of uses on each bar, from `evidence.trajectory`."""
    figure, axes = _by_period(table, None)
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
    axes.plot(table.index, table["found"], label="found", **line_style(1))
    axes.plot(table.index, table["dated"], "--", label="found, and in the right period", **line_style(0))
    axes.set(
        xscale="log", ylim=(-0.03, 1.03), xlabel="Uses of the word in the corpus", ylabel="Planted changes"
    )
    axes.set_xticks(table.index)
    axes.xaxis.set(major_formatter=StrMethodFormatter("{x:,.0f}"), minor_formatter=NullFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y", color=GREY, alpha=0.2)
    figure.legend(loc="outside upper center", ncols=2)
    return figure


def _by_period(table: pd.DataFrame, change: int | None) -> tuple[Plot, Axes]:
    figure = Plot(figsize=(4.2, 2.6))
    axes = figure.subplots()
    every = 1 + len(table) // 9
    axes.set_xticks(range(0, len(table), every), map(str, table.index[::every]))
    axes.set(xlabel="Period", xlim=(-0.6, len(table) - 0.4))
    if change is not None:
        axes.axvline(table.index.get_loc(change) - 0.5, color=ORANGE, ls="--", label="change")
    return figure, axes
