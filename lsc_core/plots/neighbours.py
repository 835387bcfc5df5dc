"""A word's nearest neighbours in each period: the paper's Figures 6, 8 and 9."""

import pandas as pd
from matplotlib.patches import Patch

from lsc_core.plots.style import GREY, SHADE, Plot, styled

_OWN, _KEPT = "#F6D58F", "#BFE0F5"  # tints of the house orange and blue


@styled()
def neighbours(table: pd.DataFrame, word: str) -> Plot:
    """A grid of words from `neighbour_table`, with a panel for each model."""
    periods, depth = list(table["period"].unique()), int(table["rank"].max())
    models = table.groupby("model", sort=False)
    longest = max([12, *table["neighbour"].dropna().str.len()])
    width = max(len(periods) * (0.075 * min(longest, 30) + 0.2), 6.5)
    figure = Plot(figsize=(width, len(models) * (0.22 * depth + 0.6) + 0.4))
    for axes, (model, rows) in zip(figure.subplots(len(models), squeeze=False)[:, 0], models, strict=True):
        lists = [set(rows.loc[rows["period"] == period, "neighbour"]) for period in periods]
        for row in rows.itertuples():
            x = periods.index(row.period)
            if pd.isna(row.neighbour):
                axes.text(x, row.rank, "(too few uses)", ha="center", va="center", color=GREY, style="italic")
                continue
            kept = any(row.neighbour in lists[i] for i in (x - 1, x + 1) if 0 <= i < len(periods))
            axes.barh(row.rank, 0.96, 0.9, x - 0.48, color=_OWN if row.own else _KEPT if kept else SHADE)
            font = {
                "weight": "bold" if row.own else "normal",
                "style": "normal" if kept or row.own else "italic",
            }
            axes.text(x, row.rank, row.neighbour[:30], font, ha="center", va="center", size=8)
        axes.set(title=f"{model}: nearest neighbours of “{word}”", ylabel="Rank")
        axes.set(xlim=(-0.5, len(periods) - 0.5), ylim=(depth + 0.5, 0.5), yticks=range(1, depth + 1))
        axes.set_xticks(range(len(periods)), map(str, periods), weight="bold")
        axes.tick_params(length=0, labeltop=True, labelbottom=False)
        axes.spines[:].set_visible(False)
    keys = {
        "Itself in another period": _OWN,
        "Also in an adjacent period": _KEPT,
        "In neither (italic)": SHADE,
    }
    figure.legend(
        [Patch(color=colour) for colour in keys.values()], list(keys), loc="outside lower center", ncols=3
    )
    return figure
