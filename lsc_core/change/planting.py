"""Senses planted among the real dates, to learn what the test would miss."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from lsc_core._support.streams import stream
from lsc_core.corpus.corpus import Corpus
from lsc_core.corpus.periods import Period


def choose_senses(
    corpus: Corpus,
    words: Sequence[str],
    recipients: Iterable[str],
    seed: int = 0,
    period: Period | None = None,
) -> pd.DataFrame:
    """A plan for `add_senses`: for each recipient, a donor from `words`, and `period` or else a random one.

    A recipient needs a tenth of its uses on each side. Its donor has from one to three times the uses
    that are needed, so that the new sense clusters in documents as a real one would.
    """
    rng, recipients = stream(seed, "planted donors"), list(recipients)
    later = corpus.counts.iloc[:, ::-1].cumsum(axis=1)
    donors, rows = later.loc[list(words)].drop(recipients, errors="ignore"), []
    for word in recipients:
        after, total = later.loc[word], later.at[word, corpus.periods[0]]
        periods = [p for p in after.index[after.between(total / 10, total * 9 / 10)] if period in (None, p)]
        if periods:
            start = rng.choice(periods)
            fitting = donors.index[donors[start].between(after[start], 3 * after[start])]
            if len(fitting):
                rows.append((word, rng.choice(fitting), start))
                donors = donors.drop(rows[-1][1])
    return pd.DataFrame(rows, columns=["recipient", "donor", "period"])


def add_senses(corpus: Corpus, plan: pd.DataFrame, seed: int = 0) -> Corpus:
    """The corpus, with its real dates, where half of a recipient's uses from `period` on are its donor's."""
    rng, tokens = stream(seed, "planted uses"), corpus.tokens.copy()
    is_donor = np.zeros(len(corpus.vocabulary) + 1, bool)
    is_donor[[corpus.index[word] for word in plan["donor"]]] = True
    places = np.flatnonzero(is_donor[tokens])
    donors = tokens[places]
    for recipient, donor, period in plan[["recipient", "donor", "period"]].itertuples(index=False):
        start = corpus.sentences[corpus.period_sentences[corpus.periods.index(period)]]
        offered = places[(donors == corpus.index[donor]) & (places >= start)]
        tokens[rng.permutation(offered)[: corpus.counts.loc[recipient, period:].sum()]] = corpus.index[
            recipient
        ]
    return replace(corpus, tokens=tokens)
