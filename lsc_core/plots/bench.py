"""The test bench's figures: models side by side, learning curves, and claims over seeds and settings."""

import textwrap
from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from lsc_core.plots.style import BLUE, GREY, ORANGE, SHADE, Plot, line_style, styled

_MEASURES = {
    "sensitivity": ("Sensitivity\nhigher is better", 0.5),
    "noise": ("Noise\nlower is better", 0.5),
    "frequency_bias": ("Frequency bias\n0 is best", 0),
    "seed_spread": ("Seed spread\nlower is better", 0),
    "gold": ("Gold labels\nhigher is better", 0),
    "seconds": ("Seconds\nfor one fit", 0),
    "spearman": ("Graded: Spearman's rho", 0),
    "accuracy": ("Binary: accuracy", 0.5),
}
"""Each measure's title, and the value at which to draw a line."""


@styled()
def scores(table: pd.DataFrame) -> Plot:
    """A row for each model and a panel for each measure, from `scorecard` or `semeval.score`."""
    measures, rows = [name for name in _MEASURES if name in table], np.arange(len(table))
    figure = Plot(figsize=(8.5, 1 + 0.24 * len(table)))
    for axes, name in zip(figure.subplots(1, len(measures), sharey=True), measures, strict=True):
        title, line = _MEASURES[name]
        for row in rows[::2]:
            axes.axhspan(row - 0.5, row + 0.5, color=SHADE, lw=0)
        axes.axvline(line, color=GREY, lw=0.8)
        if f"{name}_low" in table:
            axes.hlines(rows, table[f"{name}_low"], table[f"{name}_high"], color=BLUE)
        axes.plot(table[name], rows, "o", color=BLUE)
        axes.set_title(title, size=9)
        axes.set_yticks(rows, table.index)
        axes.set(ylim=(len(table) - 0.5, -0.5), xmargin=0.12)
        axes.xaxis.set_major_locator(MaxNLocator(12 // len(measures) + 1, steps=[1, 2, 5, 10]))
        axes.tick_params("y", length=0)
    return figure


@styled()
def learning_curves(aucs: pd.DataFrame) -> Plot:
    """A panel for each model, with the others in grey, from `curves.auc_table`."""
    models = aucs.groupby("model", sort=False)
    columns = min(len(models), 4)
    rows = -(-len(models) // columns)
    figure = Plot(figsize=(8.5, 0.7 + 1.7 * rows))
    grid = figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False).ravel()
    for axes, (model, own) in zip(grid, models, strict=False):
        for _, other in models:
            axes.plot(other["tokens"], other["auc"], color="#DDDDDD", lw=0.8)
        _band(axes, own, "tokens", "auc", color=BLUE, marker="o")
        axes.axhline(0.5, color=GREY, lw=0.8)
        axes.set_title(model)
        axes.tick_params(labelbottom=True)
    sizes = np.unique(aucs["tokens"])
    _token_axis(grid[0], sizes[:: -(-len(sizes) // 4)])
    for axes in grid[len(models) :]:
        axes.remove()
    figure.supxlabel("Tokens", size=9)
    figure.supylabel("Sensitivity (ROC AUC; 0.5 is chance)" if rows > 1 else "Sensitivity", size=9)
    return figure


@styled()
def gains(table: pd.DataFrame) -> Plot:
    """What Temporal Referencing adds to alignment at each size, from `curves.gain`."""
    figure = Plot(figsize=(7.5, 3.2))
    axes = figure.subplots()
    for i, (label, own) in enumerate(table.groupby("model", sort=False)):
        _band(axes, own, "tokens", "gain", label=label, **line_style(i))
    axes.axhline(0, color=GREY, lw=0.8)
    axes.set(xlabel="Tokens", ylabel="Sensitivity, TR minus aligned")
    _token_axis(axes, table["tokens"].unique())
    figure.legend(loc="outside right upper")
    return figure


@styled()
def seeds(claims: pd.DataFrame) -> Plot:
    """Each claim's value and interval for each seed, on a scale of its own."""
    groups = claims.dropna(subset="ours").groupby("claim", sort=False)
    figure = Plot(figsize=(8.5, 0.56 * len(groups)))
    for axes, (claim, own) in zip(figure.subplots(len(groups), squeeze=False).ravel(), groups, strict=True):
        rows = np.arange(len(own))
        axes.axvline(0, color=GREY, lw=0.8)
        axes.hlines(rows, own["low"], own["high"], color=np.where(own["ours"] > 0, BLUE, ORANGE), lw=0.8)
        axes.scatter(own["ours"], rows, 8, np.where(own["ours"] > 0, BLUE, ORANGE))
        reach = own[["low", "ours", "high"]].abs().max(axis=None) * 1.05 or 1
        axes.set(xlim=(-reach, reach), ylim=(len(own), -1), yticks=[])
        axes.set_ylabel(textwrap.fill(claim, 48), rotation=0, ha="right", va="center", size=8)
        axes.tick_params(labelsize=7, pad=1, length=2)
        axes.spines["left"].set_visible(False)
    return figure


@styled()
def ablations(claims: pd.DataFrame, lines: Mapping[str, str], label: str) -> Plot:
    """A panel for each `setting`, and in it a line for each of the claims that `lines` names."""
    settings = claims.groupby("setting", sort=False)
    figure = Plot(figsize=(8.5, 3.2))
    grid = figure.subplots(1, len(settings), sharey=True, squeeze=False).ravel()
    for axes, (setting, rows) in zip(grid, settings, strict=True):
        rows = rows.assign(value=rows["value"].astype(str))
        for i, (name, claim) in enumerate(lines.items()):
            _band(axes, rows[rows["claim"] == claim], "value", "ours", label=name, **line_style(i))
        axes.axhline(0, color=GREY, lw=0.8)
        axes.set_xlabel(setting)
    grid[0].set_ylabel(label)
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside upper center", ncols=len(lines))
    return figure


def _band(axes: Axes, rows: pd.DataFrame, x: str, y: str, color: str, **style: str) -> None:
    axes.fill_between(rows[x], rows["low"], rows["high"], color=color, alpha=0.15, lw=0)
    axes.plot(rows[x], rows[y], color=color, **style)  # type: ignore[arg-type]


def _token_axis(axes: Axes, sizes: np.ndarray) -> None:
    axes.set(xscale="log", xticks=sizes)
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter(FuncFormatter(lambda n, _: _short(n)))


def _short(tokens: float) -> str:
    """Such as 250k or 33M."""
    return f"{tokens / 1e3:.0f}k" if tokens < 1e6 else f"{float(f'{tokens / 1e6:.2g}'):g}M"
