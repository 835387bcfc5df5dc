"""What the experiments share."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
from scipy import stats

from lsc_core._support.errors import LscError
from lsc_core._support.files import SHIPPED
from lsc_core._support.threads import side_by_side
from lsc_core.corpus.corpus import Corpus
from lsc_core.corpus.periods import Period
from lsc_core.models import ChangeModel, threads_for

Models = ChangeModel | Sequence[ChangeModel]


def measure(
    models: Models, corpus: Corpus, targets: Sequence[str], spans: Iterable[tuple[Period, Period]], seed: int
) -> pd.DataFrame:
    """Fit each model and take its distances: a table of model, start, end, word and distance."""
    spans, models = list(spans), model_list(models)

    def distances(model: ChangeModel) -> dict[tuple[str, Period, Period], pd.Series]:
        fit = model.fit(corpus, list(targets), seed)
        if not hasattr(fit, "distance"):
            raise LscError(f"The fit of {model.name} must return something that has distance(a, b).")
        return {(model.name, a, b): _by_target(fit.distance(a, b), targets, model.name) for a, b in spans}

    found = side_by_side(distances, models, threads_for(*models))
    columns = {key: column for each in found for key, column in each.items()}
    return pd.concat(columns, names=["model", "start", "end", "word"]).rename("distance").reset_index()


def model_list(models: Models) -> list[ChangeModel]:
    """One model or several, checked as far as they can be without training."""
    models = list(models) if isinstance(models, Sequence) else [models]
    for model in models:
        if isinstance(model, type):
            raise LscError(f"{model.__name__} is a class. Give a model made from it: {model.__name__}().")
        if not (isinstance(getattr(model, "name", None), str) and hasattr(model, "fit")):
            raise LscError(f"A model needs a name and fit(corpus, targets, seed), which {model!r} lacks.")
    names = [model.name for model in models]
    if len(set(names)) < len(names):
        raise LscError(f"Each model needs a name of its own, and these are {', '.join(names)}.")
    return models


def wins(model: ChangeModel, injected: Corpus, pairs: pd.DataFrame, seed: int) -> pd.Series:
    """Each pair's part in the ROC AUC: the chance that a recipient moves further than a control.

    Their mean is the AUC, and their standard error is DeLong's. A word without a distance ranks lowest.
    """
    words = [*pairs["recipient"], *pairs["control"]]
    moved = measure(model, injected, words, [(injected.periods[0], injected.periods[-1])], seed)["distance"]
    a, b = moved.fillna(-np.inf).to_numpy().reshape(2, -1)
    above = (a[:, None] > b) + (a[:, None] == b) / 2
    return pd.Series(above.mean(axis=1) + above.mean(axis=0) - above.mean(), words[: len(pairs)])


def by_word(distances: pd.DataFrame, *keys: str) -> pd.DataFrame:
    """Mean distances, with a row for each word and a column for each model and any further keys."""
    keys = ("model", *keys)
    means = distances.groupby(["word", *keys], sort=False)["distance"].mean()
    return means.unstack(list(keys)).reindex(
        columns=distances["model"].unique(), level=0 if keys[1:] else None
    )


def auc(a: pd.Series, b: pd.Series) -> float:
    """The chance that a value of `a` is above one of `b`, with a tie counting half."""
    a, b = a.dropna(), b.dropna()
    return stats.mannwhitneyu(a, b).statistic / len(a) / len(b) if len(a) and len(b) else np.nan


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
            "auc": auc(a, b),
            "n_changed": len(a),
            "n_stable": len(b),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("model")


def reported(table: int) -> pd.DataFrame:
    """One of Tables 1 to 4 as the paper prints it, laid out like ours."""
    cells = pd.read_csv(SHIPPED / "data" / "paper.csv").query("table == @table")
    wide = cells.pivot_table("value", "model", "measure", sort=False)
    return wide.rename_axis(columns=None)


def _by_target(found: object, targets: Sequence[str], name: str) -> pd.Series:
    if isinstance(found, pd.Series | dict):
        with suppress(TypeError, ValueError):
            numbers = pd.Series(found, dtype=float)
            if numbers.empty or numbers.index.isin(targets).any():
                return numbers.reindex(targets).where(np.isfinite)
    raise LscError(f"The distance of {name} must give a Series or a dict, with a number by target word.")
