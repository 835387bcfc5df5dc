"""How good is a space? Agreement with people's judgments and associations, and use in retrieval."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse, stats

from lsc_core._support.download import discard, fetch
from lsc_core._support.errors import LscError
from lsc_core._support.files import SHIPPED
from lsc_core.contexts import document_counts, sentences_of
from lsc_core.corpus.corpus import Corpus
from lsc_core.measures import Matrix, cosine, unit_rows
from lsc_core.space import Space

JUDGMENTS = {"WordSim-353": "wordsim353.tsv", "SimLex-999": "simlex999.txt"}
USF_URL = "http://w3.usf.edu/FreeAssociation/AppendixA/"
USF_FILES = [f"Cue_Target_Pairs.{part}" for part in ("A-B", "C", "D-F", "G-K", "L-O", "P-R", "S", "T-Z")]

_USF_ROW = re.compile(r"^([^,\n]+), ([^,\n]+), (?:YES|NO), \d+, \d+, (\d*\.\d+),", re.MULTILINE)
_MIN_PAIRS = 4  # a correlation of fewer has no interval


def judgments(name: str) -> pd.DataFrame:
    """One of the lists in `JUDGMENTS`: words `a` and `b`, and people's mean `score`."""
    if name not in JUDGMENTS:
        raise LscError(f"The lists of judgments are {' and '.join(JUDGMENTS)}, not {name!r}.")
    path = SHIPPED / "data" / JUDGMENTS[name]
    pairs = pd.read_csv(path, sep="\t", comment="#", names=["a", "b", "score"], keep_default_na=False)
    return pairs.assign(a=pairs["a"].str.lower(), b=pairs["b"].str.lower())


def association_norms() -> pd.DataFrame:
    """The South Florida norms: cue `a`, response `b`, and as `score` the share of people who gave it."""
    rows = []
    for file in USF_FILES:
        url, name = USF_URL + file, f"usf/{file}"
        try:
            text = fetch(url, name).read_text("latin-1")
        except LscError as error:
            names = ", ".join(f"usf/{file}" for file in USF_FILES)
            raise LscError(f"{error} The norms are eight such files, in a subfolder usf: {names}.") from None
        if not (found := _USF_ROW.findall(text)) or "</pre>" not in text.lower():
            raise discard(url, name)
        rows += [(cue.lower(), response.lower(), float(share)) for cue, response, share in found]
    return pd.DataFrame(rows, columns=["a", "b", "score"])


def similarities(space: Space, pairs: pd.DataFrame) -> pd.Series:
    """The cosine of each pair's words `a` and `b`; NaN where the space lacks one."""
    known = (pairs["a"].isin(space.words) & pairs["b"].isin(space.words)).to_numpy()
    a, b = (space.rows(pairs.loc[known, side]) for side in "ab")
    cosines = np.full(len(pairs), np.nan)
    # In batches, as the rows of frequent words are long.
    batches = np.array_split(np.arange(len(a)), len(a) // 2000 + 1)
    cosines[known] = np.concatenate([cosine(space.vectors[a[i]], space.vectors[b[i]]) for i in batches])
    return pd.Series(cosines, pairs.index, name="cosine")


def spearman(gold: ArrayLike, scores: ArrayLike) -> pd.Series:
    """Spearman's `rho` over the `n` items that have both values, its 95% interval, and their `coverage`.

    The interval is Fisher's, with Bonett and Wright's (2000) variance. It takes the items to be independent.
    """
    x, y = np.asarray(gold, float), np.asarray(scores, float)
    if x.shape != y.shape or x.ndim != 1:
        raise LscError(f"Spearman needs two lists of one length, not of shapes {x.shape} and {y.shape}.")
    both = ~(np.isnan(x) | np.isnan(y))
    x, y, n = x[both], y[both], int(both.sum())
    rho = stats.spearmanr(x, y).statistic if n >= _MIN_PAIRS and np.ptp(x) and np.ptp(y) else np.nan
    margin = stats.norm.ppf(0.975) * np.sqrt((1 + rho**2 / 2) / max(n - 3, 1))
    with np.errstate(divide="ignore"):
        low, high = np.tanh(np.arctanh(rho) + np.array([-margin, margin]))
    return pd.Series({"rho": rho, "low": low, "high": high, "n": n, "coverage": n / max(len(both), 1)})


def mean_interval(values: pd.Series) -> pd.Series:
    """The `mean`, with the `low` and `high` ends of its 95% interval by Student's t."""
    margin = values.sem() * stats.t.ppf(0.975, values.count() - 1)
    return pd.Series({"mean": values.mean(), "low": values.mean() - margin, "high": values.mean() + margin})


def judgment_test(spaces: Mapping[str, Space], pairs: pd.DataFrame) -> pd.DataFrame:
    """`spearman` for each space, on just the pairs that all of them can score."""
    cosines = _shared_cosines(spaces, pairs)
    return _table({name: spearman(pairs["score"], cosines[name]) for name in spaces})


def association_test(spaces: Mapping[str, Space], norms: pd.DataFrame) -> pd.DataFrame:
    """The mean over cues of Spearman's rho on a cue's responses. A cue needs five that can be scored."""
    scores = _shared_cosines(spaces, norms).assign(_people=norms["score"])
    rhos = [cue.corr("spearman", min_periods=5)["_people"] for _, cue in scores.groupby(norms["a"])]
    by_space = pd.DataFrame(rhos).drop(columns="_people")
    table = _table({str(name): _mean(rho.dropna().to_numpy(), "rho") for name, rho in by_space.items()})
    return table.assign(coverage=table["n"] / len(rhos))


@dataclass(frozen=True, eq=False)
class Retrieval:
    """A search task that needs no labels: given a sentence, find the one that followed it."""

    training: Corpus
    """The rest of the corpus. A space that is to be tested must be built from this alone."""
    queries: sparse.csr_array
    """A row of tf-idf weights for each query."""
    answers: sparse.csr_array
    """The same for each query's right answer. Every answer is a candidate for every query."""

    def ranks(self, space: Space | None = None) -> np.ndarray:
        """The rank of each right answer, by the sum of its words' vectors or else by the words themselves."""
        queries, answers = self.queries, self.answers
        if space is not None:
            words = [word for word in space.words if word in self.training.index]
            columns = [self.training.index[word] for word in words]
            vectors = unit_rows(space.vectors[space.rows(words)])
            queries, answers = (_dense(texts[:, columns] @ vectors) for texts in (queries, answers))
            # Sums of many vectors are all much alike until what they have in common is taken away.
            queries, answers = queries - queries.mean(axis=0), answers - answers.mean(axis=0)
        cosines = _dense(unit_rows(queries) @ unit_rows(answers).T)
        return stats.rankdata(-cosines, axis=1).diagonal()

    def test(self, spaces: Mapping[str, Space | None], among: np.ndarray | None = None) -> pd.DataFrame:
        """The mean reciprocal rank of each space, with its 95% interval. `among` masks the queries."""
        chosen = slice(None) if among is None else among
        return _table({name: _mean(1 / self.ranks(space)[chosen], "mrr") for name, space in spaces.items()})


def retrieval_task(corpus: Corpus, *, seed: int = 0) -> Retrieval:
    """Hold out up to 1,000 pairs of adjacent sentences, and at most a tenth of the corpus."""
    counts = document_counts(sentences_of(corpus, np.arange(len(corpus.sentences) - 1))).vectors
    counts = sparse.csr_array(counts.T)
    firsts = np.arange(0, counts.shape[0] - 1, 2)  # every other sentence, so that no two pairs overlap
    long = counts.sum(axis=1) >= 5
    firsts = firsts[long[firsts] & long[firsts + 1] & ~np.isin(firsts + 1, corpus.documents)]
    firsts = np.random.default_rng(seed).permutation(firsts)[: min(1000, counts.shape[0] // 20)]
    if len(firsts) < 2:
        raise LscError(f"{corpus.name} has too few documents of several sentences for the retrieval task.")
    rest = np.setdiff1d(np.arange(counts.shape[0]), [firsts, firsts + 1])
    idf = sparse.diags_array(np.log((len(rest) + 1) / ((counts[rest] > 0).sum(axis=0) + 1)), format="csr")
    return Retrieval(sentences_of(corpus, rest), counts[firsts] @ idf, counts[firsts + 1] @ idf)


def _shared_cosines(spaces: Mapping[str, Space], pairs: pd.DataFrame) -> pd.DataFrame:
    cosines = pd.DataFrame({name: similarities(space, pairs) for name, space in spaces.items()})
    return cosines.dropna().reindex(pairs.index)


def _mean(values: np.ndarray, name: str) -> dict[str, float]:
    return mean_interval(pd.Series(values)).rename({"mean": name}).to_dict() | {"n": len(values)}


def _table(rows: Mapping[str, pd.Series | dict[str, float]]) -> pd.DataFrame:
    return pd.DataFrame(rows).T.astype({"n": int})


def _dense(matrix: Matrix) -> np.ndarray:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()
