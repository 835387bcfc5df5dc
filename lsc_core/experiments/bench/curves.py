"""How much text does a model need? The same planted senses, in more and more surrounding text."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from scipy import stats

from lsc_core._support.errors import LscError, check_whole
from lsc_core._support.progress import progress
from lsc_core.corpus.corpus import Corpus, word_list
from lsc_core.experiments.common import Models, model_list, wins
from lsc_core.experiments.donors import choose_pairs
from lsc_core.injection import TWIN_NEEDS, inject_samples

SMALLEST = 250_000
USES = 20
"""Of a word's old sense in each of two periods, and of its new sense in the second."""
WORKS = 0.75
"""The AUC at which a model is said to work: halfway from chance to perfect."""

_PLANTED = 0.8  # at most this share of the smallest sample is the targets' own sentences
_MIN_PAIRS = 5


def learning_curves(
    models: Models,
    corpus: Corpus,
    sizes: str | Sequence[int] | None = None,
    seeds: Iterable[int] = (0, 1, 2),
    uses: int = USES,
) -> pd.DataFrame:
    """Model, tokens, seed, word and `win`, whose mean is the ROC AUC of planted words against controls.

    Each seed plants senses in as many words as the smallest size has room for. Those words and their
    sentences are then the same at every size, so that only the amount of other text varies. By default
    the sizes double from 250,000 tokens to the whole corpus.
    """
    models, sizes = model_list(models), _sizes(corpus, sizes)
    check_whole("uses", uses, least=12)
    seeds, lengths = list(seeds), np.diff(corpus.sentences).astype(float)
    # Each use takes a sentence, and a word is likelier to be in a long one.
    per_pair = sum(TWIN_NEEDS.values()) * uses * (lengths**2).sum() / lengths.sum()
    if (room := int(_PLANTED * sizes[0] / per_pair)) < _MIN_PAIRS:
        least = np.ceil(_MIN_PAIRS * per_pair / _PLANTED)
        raise LscError(f"The planted words need {least:.0f} tokens, and the smallest size is {sizes[0]}.")
    tables = {}
    with progress("Learning curves", sum(sizes) * len(seeds)) as bar:
        for seed in seeds:
            pairs = choose_pairs(corpus, seed, uses, uses, twins=True)
            pairs = pairs.sample(frac=1, random_state=seed)[:room]
            for size, sample in zip(sizes, inject_samples(corpus, pairs, sizes, seed), strict=True):
                for model in models:
                    tables[model.name, size, seed] = wins(model, sample, pairs, seed)
                bar.update(size)
    return pd.concat(tables, names=["model", "tokens", "seed", "word"]).rename("win").reset_index()


def interval(values: pd.Series) -> pd.Series:
    """The `mean` of values indexed by seed and word, from `low` to `high`: a 95% interval over both.

    The words of one fit share its luck, so more words cannot make up for few seeds. Seeds may have the same
    words or others. With one seed, the interval covers only the choice of words.
    """
    errors = (values - values.mean()) / len(values)

    def squared_margin(*levels: str) -> float:
        """Of Student's interval, if the values were independent but for sharing these levels."""
        sums = errors.groupby(list(levels)).sum()
        return len(sums) * sums.var() * stats.t.ppf(0.975, len(sums) - 1) ** 2

    # What the seeds add is how much more they differ than their single values would make them.
    fits = np.fmax(squared_margin("seed") - squared_margin("seed", "word"), 0)
    margin = np.sqrt(squared_margin("word") + fits)
    return values.mean() + pd.Series({"mean": 0, "low": -margin, "high": margin})


def auc_table(curves: pd.DataFrame) -> pd.DataFrame:
    """Model, tokens, `auc` and its `interval`."""
    groups = curves.set_index(["seed", "word"]).groupby(["model", "tokens"], sort=False)
    table = groups["win"].apply(interval).unstack().clip(0, 1)
    return table.loc[curves["model"].unique()].rename(columns={"mean": "auc"}).reset_index()


def gain(curves: pd.DataFrame, rivals: dict[str, tuple[str, str]]) -> pd.DataFrame:
    """For each label and size, the second model's AUC less the first's, with a paired `interval`."""
    wide = curves.pivot(index=["tokens", "seed", "word"], columns="model", values="win")
    gains = {
        (label, size): interval(own[second] - own[first])
        for label, (first, second) in rivals.items()
        if {first, second} <= set(wide)
        for size, own in wide.groupby("tokens")
    }
    rows = [(*key, *values) for key, values in gains.items()]
    return pd.DataFrame(rows, columns=["model", "tokens", "gain", "low", "high"]).dropna(subset="gain")


def needs(aucs: pd.DataFrame) -> pd.DataFrame:
    """For each model, the size from which on it always beats chance clearly, and always reaches `WORKS`."""

    def first(holds: pd.Series) -> pd.Series:
        lasting = holds[::-1].groupby(aucs["model"]).cummin()[::-1]
        return aucs["tokens"].where(lasting).groupby(aucs["model"], sort=False).min().astype("Int64")

    return pd.DataFrame({"beats_chance": first(aucs["low"] > 0.5), "works": first(aucs["auc"] >= WORKS)})


def _sizes(corpus: Corpus, sizes: str | Sequence[int] | None) -> list[int]:
    whole = len(corpus.tokens)
    if not (given := " ".join(word_list(sizes)).split()):
        return [*(size for size in (SMALLEST << n for n in range(20)) if 1.4 * size < whole), whole]
    numbers = [int(size) if size.isdecimal() else size for size in given]
    for size in numbers:
        check_whole("Each size", size, most=whole)
    return sorted(map(int, numbers))
