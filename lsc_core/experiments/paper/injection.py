"""Experiment 2: can a model tell words that were given a new sense from words that only grew frequent?"""

from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import stats

from lsc_core.change.detector import detect_changes
from lsc_core.change.verdict import FALSE_DISCOVERIES, MIN_SCORE
from lsc_core.corpus.corpus import Corpus
from lsc_core.experiments.common import Models, by_word, measure, separation
from lsc_core.experiments.donors import choose_pairs
from lsc_core.injection import BINS, RATIOS, inject

KINDS = ("stable", "unrelated", "related")
INJECTION_STEPS = (np.flatnonzero(np.diff(RATIOS)) + 1).tolist()
"""Step i leads from bin i to bin i + 1. In these the new sense grows."""
BASELINE = "All changed (baseline)"
DETECTOR = "detect_changes (not in the paper)"


def injection_test(
    models: Models, corpus: Corpus, pairs: pd.DataFrame | None = None, seed: int = 0
) -> pd.DataFrame:
    """Distances over the six steps of an injected corpus: model, step, word, distance, kind and uses."""
    pairs = choose_pairs(corpus, seed) if pairs is None else pairs
    words = _targets(pairs)
    table = measure(models, inject(corpus, pairs, seed), list(words.index), pairwise(BINS), seed)
    return table.drop(columns="end").rename(columns={"start": "step"}).join(words, on="word")


def frequency_matched(distances: pd.DataFrame) -> pd.Index:
    """As many related as unrelated words within each doubling of `uses`, since frequent words are easier."""
    words = distances.query("kind != 'stable'").groupby("word")[["kind", "uses"]].first()
    groups = words.groupby([np.log2(words["uses"]).astype(int), "kind"])
    room = groups.size().unstack().reindex(columns=list(KINDS[1:])).fillna(0).min(axis=1)
    return words.index[groups.cumcount() < np.log2(words["uses"]).astype(int).map(room)]


def kinds_of(distances: pd.DataFrame) -> pd.Series:
    """Each word's kind."""
    return distances.groupby("word")["kind"].first()


def peaks(distances: pd.DataFrame) -> pd.DataFrame:
    """The step with the largest distance, for each word (rows) and model (columns); NaN if there is none."""
    largest = distances.dropna().sort_values("distance", ascending=False, kind="stable")
    steps = largest.drop_duplicates(["model", "word"]).pivot(index="word", columns="model", values="step")
    return steps.reindex(index=kinds_of(distances).index, columns=distances["model"].unique())


def called_changed(distances: pd.DataFrame) -> pd.DataFrame:
    """The paper's rule: a word has changed if its peak is at a step where senses are injected."""
    return peaks(distances).isin(INJECTION_STEPS)


def scores(stable: np.ndarray, unrelated: np.ndarray, related: np.ndarray) -> dict[str, np.ndarray]:
    """Table 2's measures, from whether each word (rows) of each kind is called changed by each model."""
    hits = unrelated.sum(axis=0) + related.sum(axis=0)
    alarms, changed = stable.sum(axis=0), len(unrelated) + len(related)
    with np.errstate(invalid="ignore"):
        return {
            "stable": 1 - alarms / len(stable),
            "unrelated": unrelated.sum(axis=0) / len(unrelated),
            "related": related.sum(axis=0) / len(related),
            "accuracy": (hits + len(stable) - alarms) / (changed + len(stable)),
            "f1": 2 * hits / (hits + alarms + changed),
        }


def accuracy_table(distances: pd.DataFrame) -> pd.DataFrame:
    """Table 2, and the score for calling every word changed."""
    return _accuracies(called_changed(distances).assign(**{BASELINE: True}), kinds_of(distances))


def detector_row(
    injected: Corpus, pairs: pd.DataFrame, seed: int = 0, threads: int | None = None
) -> pd.DataFrame:
    """A further row for Table 2: `detect_changes`, asked about the same words as the models.

    Like them it is told which words to judge, so its false discoveries are controlled among those alone.
    """
    kinds = _targets(pairs)["kind"]
    rows = detect_changes(injected, list(kinds.index), seed=seed, threads=threads).set_index("word")
    clear = stats.false_discovery_control(rows["p_value"].fillna(1)) <= FALSE_DISCOVERIES
    return _accuracies((clear & (rows["score"] > MIN_SCORE))[kinds.index].to_frame(DETECTOR), kinds)


def _accuracies(calls: pd.DataFrame, kinds: pd.Series) -> pd.DataFrame:
    groups = [calls[kinds == kind].to_numpy(float) for kind in KINDS]
    return pd.DataFrame(scores(*groups), calls.columns.rename("model"))


def _targets(pairs: pd.DataFrame) -> pd.DataFrame:
    recipients, controls = pairs.set_index("recipient"), pairs.set_index("control").assign(kind="stable")
    return pd.concat([recipients, controls])[["kind", "uses"]]


def separation_table(distances: pd.DataFrame) -> pd.DataFrame:
    """Table 4: the mean distance of injected words and of their controls."""
    return separation(by_word(distances), kinds_of(distances) != "stable")


def material(injected: Corpus, pairs: pd.DataFrame) -> pd.DataFrame:
    """Figure 1's data: the counted uses in each bin, by sense, of one word of each kind."""
    examples = pairs.drop_duplicates("kind")
    titles = {
        pair.recipient: (f"{pair.kind.capitalize()}: {pair.recipient} gains {pair.donor}", pair.uses)
        for pair in examples.itertuples()
    }
    first = examples.iloc[0]
    titles[first["control"]] = (f"Control: more of {first['control']}", np.inf)
    rows = [
        (title, number, min(uses, own), uses - min(uses, own))
        for word, (title, own) in titles.items()
        for number, uses in injected.counts.loc[word].items()
    ]
    return pd.DataFrame(rows, columns=["example", "bin", "own sense", "donor's sense"])
