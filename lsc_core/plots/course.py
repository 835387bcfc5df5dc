"""The course's figures."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, NullLocator, StrMethodFormatter

from lsc_core.plots.style import BLUE, GREY, SHADE, SKY, Plot, line_style, styled


@styled()
def rankings(lists: Mapping[str, pd.Series], title: str, unit: str, across: int = 4) -> Plot:
    """A panel of labelled bars for each list, in its own order and on its own scale."""
    depth = max(1, *map(len, lists.values()))
    longest = max((len(str(label)) for scores in lists.values() for label in scores.index), default=0)
    figure, panels = _panels(len(lists), title, 1.6 + 0.055 * min(longest, 30), 0.19 * depth + 0.75, across)
    for axes, (name, scores) in zip(panels, lists.items(), strict=True):
        axes.barh(range(len(scores)), scores, color=SKY)
        axes.set_yticks(range(len(scores)), [str(label)[:30] for label in scores.index])
        axes.set_title(name, size=9)
        axes.set_ylim(depth - 0.4, -0.6)
        if scores.max() >= 5000:
            axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.locator_params("x", nbins=3)
        axes.tick_params("y", length=0)
        if scores.empty:
            axes.set_axis_off()
            axes.text(0, 0.9, "nothing to list", color=GREY, transform=axes.transAxes)
    figure.supxlabel(unit, size=9)
    return figure


@styled()
def curves(table: pd.DataFrame, title: str, x: str, y: str, log: str = "") -> Plot:
    """A line for each column against the index. `log` names the logarithmic axes: "x", "y" or "xy"."""
    figure, (axes,) = _panels(1, title, 6.5, 3)
    for i, (name, values) in enumerate(table.items()):
        axes.plot(values.dropna(), label=name, markevery=[] if len(table) > 30 else None, **line_style(i + 1))
    axes.set(xlabel=x, ylabel=y)
    _scales(axes, log)
    if "x" in log and len(table) <= 12:
        axes.set_xticks(table.index)
    if "y" not in log and table.min().min() >= 0:
        axes.set_ylim(bottom=0)
    if table.shape[1] > 1:
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return figure


@styled()
def clouds(
    tables: Mapping[str, pd.DataFrame], x: str, y: str, title: str, diagonal: bool = False, log: str = ""
) -> Plot:
    """A scatter plot of two columns for each table, on shared scales. Long tables are thinned at random."""
    figure, panels = _panels(len(tables), title, 3.1, 3.2, shared=True)
    for axes, (name, table) in zip(panels, tables.items(), strict=True):
        points = table[[x, y]].dropna().sample(frac=1, random_state=0).head(3000)
        axes.scatter(points[x], points[y], 6, BLUE, alpha=0.3 if len(points) > 500 else 0.6, linewidths=0)
        axes.set(title=name, xlabel=x)
        _scales(axes, log)
        if diagonal:
            axes.axline((0, 0), slope=1, color=GREY, linewidth=1, linestyle="--")
    panels[0].set_ylabel(y)
    return figure


@styled()
def arrows(tables: Mapping[str, pd.DataFrame], title: str) -> Plot:
    """Each row of a table of two columns, as a named line from zero."""
    figure, panels = _panels(len(tables), title, 3.4, 3.2 if len(tables) == 1 else 2.7, shared=True)
    for axes, (name, table) in zip(panels, tables.items(), strict=True):
        for i, (word, x, y) in enumerate(table.itertuples()):
            axes.plot([0, x], [0, y], "o-", color=line_style(i)["color"], markevery=[-1])
            axes.annotate(word, (x, y), (0, 5), textcoords="offset points", ha="center")
        axes.set(title=name, xlabel=table.columns[0], ylabel=table.columns[1], aspect="equal")
        axes.margins(0.15)
    return figure


@styled()
def grids(tables: Mapping[str, pd.DataFrame], title: str) -> Plot:
    """Small matrices with their numbers written in, darker where larger."""
    height, width = next(iter(tables.values())).shape
    figure, panels = _panels(len(tables), title, 0.48 * width + 0.8, 0.3 * height + 1.3)
    for axes, (name, table) in zip(panels, tables.items(), strict=True):
        values = table.to_numpy(float)
        axes.imshow(values, cmap="Blues", vmin=0, vmax=2 * values.max() or 1, aspect="auto")
        for (row, column), value in np.ndenumerate(values):
            axes.text(column, row, f"{round(value, 1) + 0:g}", ha="center", va="center", size=8)
        axes.set_xticks(range(table.shape[1]), table.columns, rotation=40, ha="right", rotation_mode="anchor")
        axes.set_yticks(range(len(table)), table.index)
        axes.set_title(name)
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
    return figure


@styled()
def intervals(tables: Mapping[str, pd.DataFrame], title: str, unit: str) -> Plot:
    """The first column of each table as dots, with lines from `low` to `high`. All have the same rows."""
    names = next(iter(tables.values())).index
    figure, panels = _panels(len(tables), title, 3.6, 0.28 * len(names) + 1.2, shared=True)
    for axes, (name, table) in zip(panels, tables.items(), strict=True):
        axes.axvline(0, color=GREY, linewidth=0.8)
        axes.hlines(range(len(names)), table["low"], table["high"], BLUE)
        axes.plot(table.iloc[:, 0], range(len(names)), "o", color=BLUE)
        axes.set_yticks(range(len(names)), names)
        axes.set(title=name, xlabel=unit, ylim=(len(names) - 0.5, -0.5))
        axes.grid(axis="y", color=SHADE)
    return figure


@styled()
def histograms(
    tables: Mapping[str, pd.DataFrame],
    title: str,
    unit: str,
    counted: str = "Words",
    mark: tuple[str, float] | None = None,
) -> Plot:
    """A panel for each table, in which the columns' histograms overlap. `mark` names and places a line."""
    figure, panels = _panels(len(tables), title, 3.6, 2.9, shared=True)
    every = pd.concat(tables.values())
    bins = np.linspace(min(0, every.min().min()), every.max().max(), 50).tolist()
    for axes, (name, table) in zip(panels, tables.items(), strict=True):
        for i, (label, values) in enumerate(table.items()):
            axes.hist(values.dropna(), bins, color=line_style(i)["color"], alpha=0.65, label=str(label))
        if mark:
            axes.axvline(mark[1], color=GREY, linestyle="--", label=mark[0])
        axes.set(title=name, xlabel=unit)
    panels[0].set_ylabel(counted)
    panels[-1].legend()
    return figure


def _panels(
    n: int, title: str, width: float, height: float, across: int = 4, shared: bool = False
) -> tuple[Plot, list[Axes]]:
    columns = min(n, across)
    rows = -(-n // columns)
    figure = Plot(figsize=(max(columns * width, 5.5), rows * height + 0.3))
    figure.suptitle(title, x=0.01, ha="left", size=10, weight="bold")
    panels = list(figure.subplots(rows, columns, sharex=shared, sharey=shared, squeeze=False).flat)
    for spare in panels[n:]:
        spare.remove()
    return figure, panels[:n]


def _scales(axes: Axes, log: str) -> None:
    for name in log:
        axes.set(**{f"{name}scale": "log"})
        axis = axes.xaxis if name == "x" else axes.yaxis
        # Plain numbers, as the house style turns formulas off.
        axis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axis.set_minor_locator(NullLocator())
