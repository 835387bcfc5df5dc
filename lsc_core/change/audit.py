"""Can this corpus answer the question?"""

from itertools import combinations

import numpy as np
import pandas as pd

from lsc_core.change.detector import ChangeTest
from lsc_core.corpus.corpus import Corpus
from lsc_core.injection import add_senses, choose_senses

_SHOWN = 6  # values of a column; the rest are pooled
_PER_BAND = 60


def mixes(corpus: Corpus) -> dict[str, pd.DataFrame]:
    """For each column such as genre, the percentage of each period's tokens (rows) with each value."""
    tables, periods = {}, pd.Series(np.array(corpus.periods)[corpus.document_periods], name="period")
    for name, values in corpus.columns.items():
        labels = pd.Series(values, name=name).replace("", "(blank)")
        if 1 < labels.nunique() <= len(labels) / 2:
            tokens = pd.crosstab(periods, labels, np.diff(corpus.document_tokens), aggfunc="sum").fillna(0)
            tables[name] = 100 * tokens.div(tokens.sum(axis=1), axis=0)
    return tables


def largest_shift(mix: pd.DataFrame) -> tuple[float, int, int]:
    """The percentage of the text that differs in kind between the two least alike periods, and those two."""
    shifts = {(a, b): (mix.loc[a] - mix.loc[b]).abs().sum() / 2 for a, b in combinations(mix.index, 2)}
    a, b = max(shifts, key=shifts.__getitem__)
    return shifts[a, b], a, b


def clean_breaks(mix: pd.DataFrame) -> list[int]:
    """The periods from which on no earlier value recurs, so that no stratified shuffle crosses into them."""
    return [mix.index[i] for i in range(1, len(mix)) if not (mix.iloc[:i].any() & mix.iloc[i:].any()).any()]


def abridged(mix: pd.DataFrame) -> pd.DataFrame:
    """A mix in whole numbers, with its rarer values pooled."""
    mix = mix[mix.sum().sort_values(ascending=False, kind="stable").index]
    if len(mix.columns) > _SHOWN + 1:
        mix = mix.iloc[:, :_SHOWN].assign(**{"(others)": mix.iloc[:, _SHOWN:].sum(axis=1)})
    return mix.round().astype(int)


def power(test: ChangeTest) -> pd.DataFrame:
    """How often a planted change is found, by the number of uses that the word then has.

    Ordinary, unchanged words are given a second sense, which takes half their uses from a random period on.
    They are judged by the same vectors and thresholds as the real words.
    """
    corpus, seed = test.corpus, test.seed
    ordinary = test.changes.query("flag == ''").drop(list(corpus.vocabulary[:50]), errors="ignore")
    calm = ordinary[~ordinary["changed"]].sample(frac=1, random_state=seed)[: len(ordinary) // 3]
    recipients = calm.groupby(np.log2(calm["occurrences"].astype(float)).astype(int)).head(_PER_BAND).index
    plan = choose_senses(corpus, list(ordinary.index), recipients, seed).set_index("recipient", drop=False)
    if plan.empty:
        return pd.DataFrame(columns=["uses", "words", "found", "dated"]).set_index("uses")
    trials = test.retest(add_senses(corpus, plan, seed), list(plan.index))
    trials["dated"] = trials["changed"] & (trials["change_period"] == plan["period"]).fillna(False)
    bands = trials.groupby(np.log(trials["occurrences"].astype(float)) // np.log(3))
    table = bands.agg(
        uses=("occurrences", "median"),
        words=("changed", "size"),
        found=("changed", "mean"),
        dated=("dated", "mean"),
    )
    return table[table["words"] >= 5].astype({"uses": int, "found": float, "dated": float}).set_index("uses")
