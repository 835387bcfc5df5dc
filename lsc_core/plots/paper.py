"""The paper's Figures 1 to 5 and 7, the size of a corpus, and the verdicts."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from lsc_core.experiments.paper import claims, injection
from lsc_core.experiments.paper import noise as noise_tables
from lsc_core.injection import RATIOS
from lsc_core.plots.style import BLUE, GREY, ORANGE, SHADE, Plot, line_style, styled

_STEPS = range(1, len(RATIOS))
_STEP_LABEL = "Step, and the new sense after it in percent of the old"
# A sign as well as a colour, as in the report.
_SIGNS = dict(
    zip(claims.VERDICTS, [("✓", "#A9DCC9"), ("✗", "#F5BF9B"), ("?", "#DDDDDD"), ("", "white")], strict=True)
)


@styled()
def period_sizes(summary: pd.DataFrame) -> Plot:
    """Tokens in each period, from `Corpus.summary`."""
    figure = Plot(figsize=(7, 2.6))
    axes = figure.subplots()
    labels = [
        " to ".join(map(str, span)) or str(name)
        for name, *span in summary.filter(regex="^(first|last) ").itertuples()
    ]
    axes.bar(labels, summary["tokens"], color=BLUE)
    axes.set(xlabel="Period", ylabel="Tokens")
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.tick_params("x", labelsize=8, rotation=90 * (len(labels) > 7))
    return figure


@styled()
def verdicts(table: pd.DataFrame) -> Plot:
    """Each claim's verdict and value by amount of training and of text, from `summary.on_less_text`."""
    order = claims.brief(table.drop_duplicates("claim"))
    rows = table.loc[order.index]
    # A gap between the experiments, and before our own checks.
    groups = rows["experiment"].where(rows["source"] == "paper", 0)
    heights = np.arange(len(rows)) + 0.4 * (groups != groups.shift()).cumsum().to_numpy()
    ways = table.groupby("as_written", sort=False)
    figure = Plot(figsize=(8.5, 1.2 + 0.33 * len(rows)))
    panels = figure.subplots(1, len(ways), sharey=True, squeeze=False).ravel()
    for axes, (as_written, way) in zip(panels, ways, strict=True):
        sizes = way.groupby("tokens")
        for x, (_, cells) in enumerate(sizes):
            found = cells.set_index("claim").loc[rows["claim"], ["verdict", "ours"]]
            for y, (verdict, value) in zip(heights, found.to_numpy(), strict=True):
                sign, colour = _SIGNS[verdict]
                axes.barh(y, 0.94, 0.88, x - 0.47, color=colour, ec="#CCCCCC", lw=0.5)
                number = "" if pd.isna(value) else f"{value:z.{3 if abs(value) < 1 else 1}f}"
                axes.text(
                    x,
                    y,
                    f"{sign} {number}".strip(),
                    ha="center",
                    va="center",
                    size=8,
                    color="black" if sign else GREY,
                )
        usual, injected = (way.loc[way["experiment"] == n, "epochs"].iloc[0] for n in (1, 2))
        more = f"{usual} epoch{'s' * int(usual > 1)}" + f" ({injected} for injection)" * int(
            injected != usual
        )
        axes.set_title("As written: 1 epoch" if as_written else more, loc="center")
        axes.set_xticks(range(len(sizes)), [f"{tokens / 1e6:.1f}M" for tokens, _ in sizes])
        axes.set(xlabel="Tokens", xlim=(-0.5, len(sizes) - 0.5), ylim=(heights[-1] + 0.5, heights[0] - 0.5))
        axes.tick_params(length=0, labeltop=True)
        axes.spines[:].set_visible(False)
    panels[0].set_yticks(heights, [textwrap.fill(claim, 48) for claim in order["claim"]], size=8)
    keys = [
        Patch(fc=colour, ec="#CCCCCC", label=f"{sign} {name}".strip())
        for name, (sign, colour) in _SIGNS.items()
    ]
    figure.legend(handles=keys, loc="outside upper right", ncols=len(keys))
    return figure


@styled()
def injection_schedule(material: pd.DataFrame) -> Plot:
    """Figure 1, from `injection.material`."""
    groups = material.groupby("example", sort=False)
    figure = Plot(figsize=(8, 2.8))
    for axes, (title, uses) in zip(figure.subplots(1, len(groups)), groups, strict=True):
        own, new = uses["own sense"], uses["donor's sense"]
        axes.bar(uses["bin"], own, color=BLUE, label="The word's own sense")
        axes.bar(
            uses["bin"],
            new,
            bottom=own,
            color=ORANGE,
            hatch="//",
            edgecolor="white",
            lw=0,
            label="The donor's sense",
        )
        axes.set(xlabel="Time bin", xticks=uses["bin"], ylabel="Uses")
        axes.set_title(title.replace(": ", "\n"))
    _legend(figure)
    return figure


@styled()
def noise(distances: pd.DataFrame, rivals: dict[str, tuple[str, str]]) -> Plot:
    """Figure 2, from `noise_test`: a column for each pair of an aligned and a TR model."""
    steps, figure = distances[distances["step"]], Plot(figsize=(8, 5.4))
    grid = figure.subplots(2, len(rivals), sharex=True, squeeze=False)
    for (above, below), (label, names) in zip(grid.T, rivals.items(), strict=True):
        for i, (name, kind) in enumerate(zip(names, ["Aligned", "TR"], strict=True)):
            table = steps[steps["model"] == name].pivot(
                index="word", columns=["condition", "end"], values="distance"
            )
            _mean_line(above, table["genuine"], label=f"{kind}, genuine", **line_style(i))
            _mean_line(
                above, table["shuffled"], label=f"{kind}, shuffled", ls="--", mfc="white", **line_style(i)
            )
            _mean_line(below, table["genuine"] - table["shuffled"], **line_style(i))
        above.set(title=label, ylabel="Mean cosine distance")
        below.set(ylabel="True change: genuine − shuffled", xlabel="Step between periods")
        below.axhline(0, color=GREY, lw=0.6)
        spans = steps[["start", "end"]].drop_duplicates()
        labels = [f"{a}→\n{b}" for a, b in spans.to_numpy()]
        every = 1 + len(spans) // 9
        below.set_xticks(range(1, len(spans) + 1, every), labels[::every])
    _legend(figure)
    return figure


@styled()
def smoothness(distances: pd.DataFrame, models: list[str]) -> Plot:
    """Figure 3, from `noise_test`: how far words are from the first period, with the means dashed."""
    import seaborn as sns  # slow to import, and needed only here

    table, figure = noise_tables.from_first(distances), Plot(figsize=(8, 3.4))
    ends = sorted(table["end"].unique())
    colours = sns.color_palette("viridis", as_cmap=True)(np.linspace(0.9, 0, len(ends)))
    for axes, name in zip(figure.subplots(1, len(models), squeeze=False)[0], models, strict=True):
        for end, colour in zip(ends, colours, strict=True):
            values = table.loc[(table["model"] == name) & (table["end"] == end), "distance"]
            sns.kdeplot(values, ax=axes, color=colour, clip=(0, 2), label=str(end), warn_singular=False)
            axes.axvline(values.mean(), color=colour, ls="--", lw=0.9)
        axes.set(
            title=name,
            xlabel=f"Cosine distance from period {table['start'].min()}",
            ylabel="Density of words",
        )
        axes.set_xlim(left=0)
    _legend(figure, title="To period")
    return figure


@styled()
def injection_curves(distances: pd.DataFrame) -> Plot:
    """Figure 4, from `injection_test`. Each model has its own scale, so that its shape can be seen."""
    models = distances["model"].unique()
    figure = Plot(figsize=(max(2.3 * len(models), 5), 4.8))
    grid = figure.subplots(2, len(models), sharex=True, sharey="col", squeeze=False)
    for i, (column, name) in enumerate(zip(grid.T, models, strict=True)):
        for axes, stable in zip(column, [False, True], strict=True):
            _mean_line(axes, _curves(distances, name, stable), **line_style(i))
            axes.set_title(f"{name}: {'stable' if stable else 'changed'} words")
            _step_axis(axes)
    figure.supylabel("Mean cosine distance", fontsize=9)
    figure.supxlabel(f"{_STEP_LABEL} (shaded: no injection)", fontsize=9)
    return figure


@styled()
def stable_curves(distances: pd.DataFrame, models: list[str]) -> Plot:
    """Figure 5, from `injection_test`: the control words alone."""
    figure = Plot(figsize=(6, 3.4))
    axes = figure.subplots()
    for i, name in enumerate(models):
        _mean_line(axes, _curves(distances, name, stable=True), label=name, **line_style(i))
    _step_axis(axes)
    axes.set(
        xlabel="Step, and the extra uses after it in percent (shaded: none added)",
        ylabel="Mean cosine distance of stable words",
    )
    _legend(figure)
    return figure


@styled()
def peak_histograms(distances: pd.DataFrame) -> Plot:
    """Figure 7, from `injection_test`: the step at which each word's distance peaks."""
    peaks, scores = injection.peaks(distances), injection.accuracy_table(distances)
    stable = injection.kinds_of(distances) == "stable"
    rows = -(-len(peaks.columns) // 2)
    figure = Plot(figsize=(8, 0.6 + 2.3 * rows))
    for axes, name in zip(figure.subplots(rows, 2, sharex=True, sharey=True).flat, peaks, strict=False):
        for words, shift, colour, label in [
            (~stable, -0.19, GREY, "Changed"),
            (stable, 0.19, "white", "Stable"),
        ]:
            counts = peaks.loc[words, name].value_counts().reindex(_STEPS, fill_value=0)
            axes.bar(counts.index + shift, counts, 0.38, color=colour, edgecolor="black", lw=0.6, label=label)
        axes.set_title(f"{name}: accuracy {scores.at[name, 'accuracy']:.2f}, F1 {scores.at[name, 'f1']:.2f}")
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
        _step_axis(axes)
    figure.supylabel("Words that peak at the step", fontsize=9)
    figure.supxlabel(f"{_STEP_LABEL} (shaded: no injection)", fontsize=9)
    _legend(figure)
    return figure


def _curves(distances: pd.DataFrame, model: str, stable: bool) -> pd.DataFrame:
    rows = distances[(distances["model"] == model) & ((distances["kind"] == "stable") == stable)]
    return rows.pivot(index="word", columns="step", values="distance")


def _mean_line(axes: Axes, table: pd.DataFrame, **style: Any) -> None:
    """The mean of each column, in a band of two standard errors."""
    x, mean, error = 1 + np.arange(table.shape[1]), table.mean(), 2 * table.sem()
    axes.plot(x, mean, **style)
    axes.fill_between(x, mean - error, mean + error, color=style["color"], alpha=0.18, lw=0)


def _step_axis(axes: Axes) -> None:
    axes.set_xticks(_STEPS, [f"{step}\n{100 * RATIOS[step]:.0f}" for step in _STEPS], fontsize=7.5)
    axes.set_xlim(0.5, _STEPS[-1] + 0.5)
    for step in set(_STEPS) - set(injection.INJECTION_STEPS):
        axes.axvspan(step - 0.5, step + 0.5, color=SHADE, lw=0, zorder=0)


def _legend(figure: Plot, title: str | None = None) -> None:
    handles, labels = figure.axes[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside upper center", ncols=min(len(labels), 8), title=title)
