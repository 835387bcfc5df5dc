"""Experiment 1: how much of the distance that a model reports is still there when dates are shuffled?"""

from collections.abc import Sequence
from itertools import pairwise

import pandas as pd
from scipy import stats

from lsc_core._support.errors import LscError
from lsc_core._support.streams import stream
from lsc_core._support.threads import side_by_side
from lsc_core.corpus.corpus import Corpus, word_list
from lsc_core.experiments.common import Models, by_word, measure, model_list
from lsc_core.fit import MIN_USES
from lsc_core.injection import shuffle
from lsc_core.models import threads_for

_MIN_WORDS = 20


def sample_words(corpus: Corpus, seed: int = 0, n: int = 1000) -> list[str]:
    """A random sample of the words that are frequent enough to score in every period."""
    words = corpus.counts.index[corpus.counts.min(axis=1) >= MIN_USES]
    if len(words) < _MIN_WORDS:
        raise LscError(
            f"{corpus.name} is too small: {len(words)} words have {MIN_USES} or more uses in every period, "
            f"and {_MIN_WORDS} are needed. {corpus.sizes()} Add text or choose wider --periods."
        )
    return sorted(stream(seed, "sampled words").permutation(words.to_numpy())[:n])


def noise_test(
    models: Models, corpus: Corpus, targets: Sequence[str] | None = None, seed: int = 0
) -> pd.DataFrame:
    """Distances on the genuine and the shuffled corpus, for each step and from the first period to each.

    The columns are condition, model, start, end, word, distance, and step, which is True for neighbouring
    periods. Only words that every model can score throughout are kept, so that the means are comparable.
    """
    targets = (
        sample_words(corpus, seed) if targets is None else list(map(corpus.spelling, word_list(targets)))
    )
    steps = list(pairwise(corpus.periods))
    spans = steps + [(corpus.periods[0], period) for period in corpus.periods[2:]]

    def distances(shuffled: bool) -> pd.DataFrame:
        return measure(models, shuffle(corpus, seed) if shuffled else corpus, targets, spans, seed)

    found = side_by_side(distances, [False, True], threads_for(*model_list(models)))
    table = pd.concat(found, keys=["genuine", "shuffled"], names=["condition"]).reset_index(level=0)
    table["step"] = table["start"].map(dict(steps)) == table["end"]
    complete = ~table["word"].isin(table.loc[table["distance"].isna(), "word"])
    if not complete.any():
        raise LscError(f"None of the targets can be scored in every period of {corpus.name}.")
    return table[complete].reset_index(drop=True)


def true_change(distances: pd.DataFrame) -> pd.DataFrame:
    """Genuine minus shuffled distance for each word (rows) and model (columns), averaged over the steps."""
    steps = distances[distances["step"]]
    genuine, shuffled = (by_word(steps[steps["condition"] == name]) for name in ("genuine", "shuffled"))
    return genuine - shuffled


def compare(distances: pd.DataFrame, rivals: dict[str, tuple[str, str]]) -> pd.DataFrame:
    """Table 1: the true change of an aligned and a TR model in each row, and a t-test paired by word."""
    change, rows = true_change(distances), {}
    for label, (aligned, referenced) in rivals.items():
        test = stats.ttest_rel(change[referenced], change[aligned])
        low, high = test.confidence_interval()
        rows[label] = {
            "align": change[aligned].mean(),
            "tr": change[referenced].mean(),
            "delta": (change[referenced] - change[aligned]).mean(),
            "low": low,
            "high": high,
            "t": test.statistic,
            "p_value": test.pvalue,
            "words": len(change),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("model")


def from_first(distances: pd.DataFrame, condition: str = "genuine") -> pd.DataFrame:
    """The distances from the first period to each later one."""
    return distances[(distances["condition"] == condition) & (distances["start"] == distances["start"].min())]


def rises(distances: pd.DataFrame, condition: str = "genuine") -> pd.DataFrame:
    """For each word and model, the share of periods in which it moves further from where it began."""
    ordered = from_first(distances, condition).sort_values("end", kind="stable")
    rise = ordered.groupby(["model", "word"])["distance"].diff()
    return by_word(ordered.assign(distance=(rise > 0).astype(float).where(rise.notna())))


def steadiness(distances: pd.DataFrame) -> pd.DataFrame:
    """Genuine minus shuffled `rises`. Noise alone need not give a half, as the periods differ in size."""
    return rises(distances) - rises(distances, "shuffled")
