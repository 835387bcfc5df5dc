"""Which words to use for sense injection. The paper's own pairs were not released."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise

import numpy as np
import pandas as pd

from lsc_core._support.errors import LscError, check_whole
from lsc_core._support.files import SHIPPED
from lsc_core._support.streams import stream
from lsc_core.corpus.corpus import Corpus
from lsc_core.evaluation import judgments
from lsc_core.injection import NEEDS, TWIN_NEEDS, possible_uses

PAPER_PAIRS = {"related": 196, "unrelated": 160}
_RELATED = 2  # on SimLex's scale of 0 to 10; its pairs below that are mostly random ones
_MIN_PAIRS = 5


def choose_pairs(
    corpus: Corpus, seed: int = 0, least: int | None = None, most: int | None = None, twins: bool = False
) -> pd.DataFrame:
    """As many recipients, each with a donor and a control, as the corpus supports, up to the paper's number.

    `uses` is how often the recipient's own sense occurs in each bin: as often as its three words allow, from
    `least` (by default a third of the corpus's `min_count`, or 12) to `most`. No word serves twice.
    `nouns` is False where the corpus has too few English nouns, and other words had to serve. With `twins`,
    the pairs are for `inject_samples`, which takes less text.
    """
    least = max(12, corpus.min_count // 3) if least is None else least
    check_whole("least", least, least=4)
    if most is not None:
        check_whole("most", most, least=least)
    least, cap = least // 4 * 4, most // 4 * 4 if most else np.inf
    needs = TWIN_NEEDS if twins else NEEDS

    # The commonest words are in too many sentences to be held out.
    free = corpus.counts.sum(axis=1).iloc[min(100, len(corpus.vocabulary) // 10) :]
    free = free[free >= least * needs["donor"]]
    simlex = _simlex_nouns()
    nouns = free[free.index.isin(english_nouns())]
    english = len(nouns) >= max(len(free) / 10, 6 * _MIN_PAIRS)
    pool = (nouns if english else free).to_dict()

    similarity = {frozenset([a, b]): score for a, b, score in simlex.itertuples(index=False)}
    related = [
        sorted(pair) for pair, score in similarity.items() if score >= _RELATED and pair <= pool.keys()
    ]
    shuffled = stream(seed, "injection pairs").permutation(list(pool)).tolist()
    unrelated = (
        pair for pair in pairwise(filter(pool.__contains__, shuffled)) if frozenset(pair) not in similarity
    )
    sources = {"related": (related * english, set().union(*related)), "unrelated": (unrelated, set())}
    rows = [
        (kind, *triple, similarity.get(frozenset(triple[:2]), np.nan))
        for kind, (candidates, spared) in sources.items()
        for triple in islice(_triples(candidates, pool, spared, least, cap, needs), PAPER_PAIRS[kind])
    ]

    pairs = pd.DataFrame(rows, columns=["kind", *needs, "similarity"])
    # Listed words compete for sentences, so in a small vocabulary a shorter list may keep more pairs.
    lists = (pairs[::step] for step in (1, 2, 4, 8))
    pairs = max((some[possible_uses(corpus, some, needs) >= least] for some in lists), key=len).reset_index(
        drop=True
    )
    if len(pairs) < _MIN_PAIRS:
        raise LscError(
            f"{corpus.name} is too small for sense injection: its {len(corpus.tokens):,} tokens support "
            f"{len(pairs)} word pairs with {least} uses a period, and {_MIN_PAIRS} are needed. Add text."
        )
    # Counted again, as the pairs left out have freed sentences for the others.
    return pairs.assign(uses=np.minimum(possible_uses(corpus, pairs, needs), cap).astype(int), nouns=english)


def _triples(
    candidates: Iterable[Sequence[str]],
    pool: dict[str, int],
    spared: set[str],
    least: int,
    cap: float,
    needs: dict[str, float],
) -> Iterator[tuple[str, str, str]]:
    """Recipient, donor and control for each candidate pair that is frequent enough, taken out of `pool`."""
    for pair in candidates:
        if not all(word in pool for word in pair):
            continue
        donor, recipient = sorted(pair, key=pool.__getitem__)
        uses = min(pool[recipient] / needs["recipient"], pool[donor] / needs["donor"], cap)
        need = 1.5 * uses * needs["control"]  # with room for the sentences that rarer words will claim
        # The rarest word that is frequent enough, or else the nearest to that.
        controls = [
            (word in spared, count < need, abs(count - need), word)
            for word, count in pool.items()
            if word not in pair and count >= least * needs["control"]
        ]
        if uses >= least and controls:
            triple = recipient, donor, min(controls)[-1]
            for word in triple:
                del pool[word]
            yield triple


def _simlex_nouns() -> pd.DataFrame:
    """The 666 noun pairs of SimLex-999, most similar first."""
    return judgments("SimLex-999").iloc[111:777].sort_values("score", ascending=False, kind="stable")


def english_nouns() -> list[str]:
    """Our list of common nouns, and SimLex's."""
    ours = (SHIPPED / "data" / "nouns.txt").read_text("utf-8").split()
    return sorted({*ours, *_simlex_nouns()[["a", "b"]].to_numpy().flat})
