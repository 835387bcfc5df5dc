"""What the experiments share."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from scipy import stats

from lsc_core.corpus.corpus import Corpus
from lsc_core.errors import LscError
from lsc_core.files import SHIPPED
from lsc_core.models import ChangeModel

Models = ChangeModel | Sequence[ChangeModel]


def measure(
    models: Models, corpus: Corpus, targets: Sequence[str], spans: Iterable[tuple[int, int]], seed: int
) -> pd.DataFrame:
    """Fit each model and take its distances: a table of model, start, end, word and distance."""
    models, spans = list(models) if isinstance(models, Sequence) else [models], list(spans)
    names = [model.name for model in models]
    if len(set(names)) < len(names):
        raise LscError(f"Each model needs a name of its own, and these are {', '.join(names)}.")
    columns: dict[tuple[str, int, int], pd.Series] = {}
    for model in models:
        fit = model.fit(corpus, targets, seed)
        columns |= {(model.name, a, b): fit.distance(a, b).reindex(targets) for a, b in spans}
    return pd.concat(columns, names=["model", "start", "end", "word"]).rename("distance").reset_index()


def by_word(distances: pd.DataFrame, *keys: str) -> pd.DataFrame:
    """Mean distances, with a row for each word and a column for each model and any further keys."""
    keys = ("model", *keys)
    means = distances.groupby(["word", *keys], sort=False)["distance"].mean()
    return means.unstack(list(keys)).reindex(
        columns=distances["model"].unique(), level=0 if keys[1:] else None
    )


def separation(means: pd.DataFrame, changed: pd.Series) -> pd.DataFrame:
    """Tables 3 and 4: how well each column of `means` tells changed words from stable ones.

    `diff_percent` is the paper's DIFF, the excess of one mean over the other. `p_value` is from Welch's
    two-sided t-test. `auc` is the chance that a changed word scores above a stable one.
    """
    rows = {}
    for model, values in means.items():
        is_changed = changed[values.index].to_numpy(bool)
        a, b = values[is_changed].dropna(), values[~is_changed].dropna()
        rows[model] = {
            "changed": a.mean(),
            "stable": b.mean(),
            "diff_percent": 100 * (a.mean() / b.mean() - 1),
            "p_value": stats.ttest_ind(a, b, equal_var=False).pvalue if min(len(a), len(b)) > 1 else np.nan,
            "auc": stats.mannwhitneyu(a, b).statistic / len(a) / len(b) if len(a) and len(b) else np.nan,
            "n_changed": len(a),
            "n_stable": len(b),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("model")


def reported(table: int) -> pd.DataFrame:
    """One of Tables 1 to 4 as the paper prints it, laid out like ours."""
    cells = pd.read_csv(SHIPPED / "data" / "paper.csv").query("table == @table")
    wide = cells.pivot_table("value", "model", "measure", sort=False)
    return wide.rename_axis(columns=None)
