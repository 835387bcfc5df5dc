"""Figures for a word's senses."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.ticker import PercentFormatter

from lsc_core.plots.style import BLUE, GREEN, GREY, ORANGE, PINK, RED, SKY, Plot, styled

_COLOURS = (BLUE, ORANGE, GREEN, PINK, SKY, RED, "#F0E442", "#999999")
_HATCHES = ("", "///", "...", "xxx")  # for more senses than colours
_COUNTED = 14  # bars that have room for a number and for intervals


@styled()
def senses(table: pd.DataFrame) -> Plot:
    """One word's senses as stacked shares, from `Analysis.senses` or `Senses.shares`.

    Above each bar are the uses read. A whisker is the 95% interval of the sense at the bottom.
    """
    by = table.columns[table.columns.get_loc("uses") - 1]
    groups, parts = table[by].unique(), [part for _, part in table.groupby("sense")]
    x, few = np.arange(len(groups)), len(groups) <= _COUNTED
    figure = Plot(figsize=(6.4, max(2.9, 0.36 * len(parts))))
    axes, bottom = figure.subplots(), np.zeros(len(groups))
    bars = []
    for i, part in enumerate(parts):
        share = part["share"].fillna(0).to_numpy()
        colour, hatch = _COLOURS[i % len(_COLOURS)], _HATCHES[i // len(_COLOURS) % len(_HATCHES)]
        bars.append(axes.bar(x, share, 0.82 if few else 1, bottom, fc=colour, ec="w", lw=0.5, hatch=hatch))
        bottom = bottom + share
    if len(parts) > 1:
        axes.vlines(x, parts[0]["share_low"], parts[0]["share_high"], color="#222222", lw=0.9 if few else 0.4)
    if few:
        for place, uses in enumerate(table.groupby(by, sort=False)["uses"].sum()):
            axes.text(place, 1.015, f"{uses:,}", ha="center", va="bottom", fontsize=7, color=GREY)
    names = [textwrap.shorten(str(group), 24, placeholder="…") for group in groups]
    every = 1 if by != "period" and len(x) <= 45 else 1 + len(x) // 13
    slanted = len(names[::every]) * max(map(len, names), default=0) > 44
    axes.set_xticks(x[::every], names[::every], rotation=45 * slanted, ha="right" if slanted else "center")
    figure.set_figheight(figure.get_figheight() + 0.7 * slanted)
    axes.set(xlabel=str(by).capitalize(), ylabel="Share of uses", xlim=(-0.6, len(x) - 0.4), ylim=(0, 1))
    axes.set_title(f"Senses of “{table['word'].iloc[0]}”", pad=15)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    labels = [textwrap.fill(f"{part['sense'].iloc[0]}. {part['label'].iloc[0]}", 30) for part in parts]
    axes.legend(bars[::-1], labels[::-1], loc="center left", bbox_to_anchor=(1, 0.5), fontsize=8)
    return figure
