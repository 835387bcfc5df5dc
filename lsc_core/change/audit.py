"""Can this corpus answer the question?"""

from itertools import combinations

import numpy as np
import pandas as pd

from lsc_core._support.streams import stream
from lsc_core.change.detector import ChangeTest
from lsc_core.change.planting import choose_senses
from lsc_core.corpus.corpus import Corpus
from lsc_core.corpus.terms import Found

_SHOWN = 6  # values of a column; the rest are pooled
_PER_BAND = 40
_RELATED = 20  # nearer words are mostly synonyms and inflections, which bring no other sense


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

    Ordinary, unchanged words are given a second sense from a random period on, and are judged by the same
    vectors and thresholds as the real words. An unrelated sense in half of the later uses is `found`, or also
    `dated` in the right period. A `weak` one has a fifth of them, and a `related` one is a near word's.
    """
    corpus, seed = test.corpus, test.seed
    ordinary = test.changes.query("flag == ''").drop(list(corpus.vocabulary[:50]), errors="ignore")
    calm = ordinary[~ordinary["changed"]].sort_index().sample(frac=1, random_state=seed)[: len(ordinary) // 3]
    recipients = calm.groupby(np.log2(calm["occurrences"].astype(float)).astype(int)).head(_PER_BAND).index
    plan = choose_senses(corpus, sorted(ordinary.index), recipients, seed)
    if plan.empty:
        return pd.DataFrame(columns=["uses", "words", "found", "dated", "weak", "related"]).set_index("uses")
    strong = _trials(test, plan, 1 / 2)
    trials = pd.DataFrame(
        {
            "uses": strong["uses"],
            "found": strong["changed"],
            "dated": strong["changed"] & (strong["period"] == plan["period"].map(corpus.periods.index)),
            "weak": _trials(test, plan, 1 / 5)["changed"],
            "related": _trials(test, plan.assign(donor=_related(test, plan)), 1 / 2)["changed"],
        }
    )
    bands = trials.groupby(np.log(trials["uses"]) // np.log(3))
    table = bands.mean().assign(uses=bands["uses"].median().astype(int))
    table.insert(1, "words", bands.size())
    return table[table["words"] >= 5].set_index("uses")


def _trials(test: ChangeTest, plan: pd.DataFrame, share: float) -> pd.DataFrame:
    """The verdicts if each donor's uses were that share of its recipient's from their period on."""
    corpus, rng, terms = test.corpus, stream(test.seed, "planted uses"), []
    for recipient, donor, period in plan.itertuples(index=False):
        start = corpus.sentences[corpus.period_sentences[corpus.periods.index(period)]]
        own, offered = (test.index.find(word).places for word in (recipient, donor))
        added = rng.permutation(offered[offered >= start])[
            : round((own >= start).sum() * share / (1 - share))
        ]
        terms.append(Found(recipient, np.union1d(own, added), 1))
    return test.standard.judge(test.measure(terms)["measures"]).assign(uses=[len(t.places) for t in terms])


def _related(test: ChangeTest, plan: pd.DataFrame) -> list[str]:
    """For each recipient, the word that is _RELATED-th nearest among those with enough later uses."""
    corpus, donors = test.corpus, []
    directions = test.means / np.maximum(np.linalg.norm(test.means, axis=1, keepdims=True), 1e-9)
    later = corpus.counts.to_numpy()[:, ::-1].cumsum(axis=1)[:, ::-1]
    for recipient, _, period in plan.itertuples(index=False):
        word, uses = corpus.index[recipient], later[:, corpus.periods.index(period)]
        able = np.flatnonzero(uses >= uses[word])
        nearest = np.argsort(-np.einsum("wd,d->w", directions[able], directions[word]), kind="stable")
        donors.append(corpus.vocabulary[able[nearest[: _RELATED + 1][-1]]])
    return donors
