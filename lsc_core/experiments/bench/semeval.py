"""SemEval-2020 Task 1 (Schlechtweg et al. 2020): words whose change between two corpora people judged."""

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from lsc_core._support.download import discard, fetch, given
from lsc_core._support.errors import LscError, suggestion
from lsc_core._support.files import SHIPPED
from lsc_core.corpus.corpus import Corpus
from lsc_core.corpus.read import read_corpus
from lsc_core.corpus.readers.files import File, on_disk, unzipped
from lsc_core.experiments.common import Models, by_word, measure
from lsc_core.fit import MIN_USES

SITES = {
    "english": "https://www2.ims.uni-stuttgart.de/data/sem-eval-ulscd",
    "german": "https://www2.ims.uni-stuttgart.de/data/sem-eval-ulscd",
    "latin": "https://zenodo.org/records/3992738/files",
    "swedish": "https://zenodo.org/records/3730550/files",
}
CREDIT = (
    "The words were judged by the annotators of SemEval-2020 Task 1 (Schlechtweg, McGillivray, Hengchen, "
    "Dubossarsky and Tahmasebi 2020)."
)
PEERS = 25
"""Words of like frequency with which a target is compared for its binary answer."""
RESAMPLES = 2000


class Task(NamedTuple):
    """One language's text, and for each target its `binary` and `graded` label."""

    language: str
    corpus: Corpus
    truth: pd.DataFrame

    @property
    def title(self) -> str:
        """The language as it stands in a sentence."""
        return self.language.title() if self.language in SITES else self.language


def load(source: str | Path = "latin", min_count: int | None = None) -> Task:
    """A language by name, from `LSC_DATA` or else downloaded; or a folder or zip in the task's layout."""
    language = str(source).lower()
    if language not in SITES:
        if not (path := Path(str(source)).expanduser()).exists():
            raise LscError(
                f"There is no folder or zip {str(source)!r}, and the task's languages are "
                f"{', '.join(SITES)}.{suggestion(language, SITES)}"
            )
        name = path.resolve().stem
        return _read(next((known for known in SITES if name == _stem(known)), name), path, min_count)
    stem = _stem(language)
    if targets := given(f"{stem}/targets.txt") or given(f"{language}/{stem}/targets.txt"):
        return _read(language, targets.parent, min_count)
    url = f"{SITES[language]}/{stem}.zip"
    path = fetch(url, f"{stem}.zip")
    try:
        return _read(language, path, min_count)
    except LscError as error:
        if error.__cause__ is None:  # a mistake in the settings, and not one in unpacking
            raise
        raise discard(url, f"{stem}.zip") from None


def answer(
    models: Models, corpus: Corpus, targets: Iterable[str], seeds: Iterable[int] = (0,)
) -> pd.DataFrame:
    """Model, seed, word, and the `graded` and `binary` answers. No label is seen.

    The graded answer is the model's distance. The binary one is 1 if that is above the median distance of
    the target's `PEERS`: the other words nearest to it in uses in the period where each is rarer. A target
    that is not `scored` gets the other targets' median, and 0.
    """
    targets, uses = list(targets), np.log1p(corpus.counts.min(axis=1))
    others = uses[uses >= np.log1p(MIN_USES)].drop(targets, errors="ignore")
    peers = {w: (others - uses[w]).abs().nsmallest(PEERS).index for w in targets if w in corpus.index}
    words, tables = sorted(set(peers).union(*peers.values())), {}
    for seed in seeds:
        for model, found in by_word(measure(models, corpus, words, [(1, 2)], seed)).items():
            usual = pd.Series({word: found[near].median() for word, near in peers.items()}).reindex(targets)
            graded = found.reindex(targets)
            columns = {"graded": graded.fillna(graded.median()).fillna(0), "binary": (graded > usual) * 1}
            tables[model, seed] = pd.DataFrame(columns | {"scored": graded.notna()})
    return pd.concat(tables, names=["model", "seed", "word"]).reset_index()


def baselines(targets: Iterable[str]) -> pd.DataFrame:
    """The answers, as from `answer`, of calling every word changed and of calling none."""
    answers = {"All changed": 1, "None changed": 0}
    rows = [(model, 0, word, 0.0, binary, True) for word in targets for model, binary in answers.items()]
    return pd.DataFrame(rows, columns=["model", "seed", "word", "graded", "binary", "scored"])


def score(answers: pd.DataFrame, truth: pd.DataFrame) -> pd.DataFrame:
    """Each model's accuracy and Spearman's rho: means over seeds, and 95% intervals by resampling words."""
    resamples = np.random.default_rng(0).integers(len(truth), size=(RESAMPLES, len(truth)))
    draws, rows = np.vstack([np.arange(len(truth)), resamples]), {}  # the real sample first
    gold = _centred_ranks(truth["graded"].to_numpy()[draws])
    for model, own in answers.groupby("model", sort=False):
        wide = own.pivot(index="seed", columns="word", values=["binary", "graded"])
        binary, graded = (wide[kind][truth.index].to_numpy(float)[:, draws] for kind in ("binary", "graded"))
        values = {
            "accuracy": (binary == truth["binary"].to_numpy()[draws]).mean(axis=(0, 2)),
            "spearman": (_centred_ranks(graded) * gold).sum(axis=2).mean(axis=0),
        }
        row: dict[str, float] = {}
        for name, drawn in values.items():
            low, high = pd.Series(drawn[1:]).quantile([0.025, 0.975])
            row |= {name: drawn[0], f"{name}_low": low, f"{name}_high": high}
        rows[model] = row | {"unscored": own.loc[~own["scored"], "word"].nunique()}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("model")


def answer_files(answers: pd.DataFrame, language: str) -> dict[str, bytes]:
    """One model's answers for one seed, by their names in a submission."""
    return {
        f"answer/task{number}/{language}.txt": "".join(
            f"{word}\t{value}\n" for word, value in zip(answers["word"], answers[kind], strict=True)
        ).encode()
        for number, kind in enumerate(("binary", "graded"), 1)
    }


def published(language: str) -> pd.DataFrame:
    """The results that the organisers report for this language, where we have them, and for all four."""
    table = pd.read_csv(SHIPPED / "data" / "semeval.csv", index_col="system")
    return table[table["language"].isin([language, "mean of all four"])].sort_values(
        "language", kind="stable"
    )


def _centred_ranks(values: np.ndarray) -> np.ndarray:
    """Ranks along the last axis, at mean zero and unit length, so that a dot product is Spearman's rho."""
    ranks = stats.rankdata(values, axis=-1) - (values.shape[-1] + 1) / 2
    with np.errstate(invalid="ignore"):
        return ranks / np.linalg.norm(ranks, axis=-1, keepdims=True)


def _stem(language: str) -> str:
    return f"semeval2020_ulscd_{language[:3]}"


def _read(language: str, path: Path, min_count: int | None) -> Task:
    truth = _truth(path)
    corpus = read_corpus(path, min_count=min_count, keep=list(truth.index))
    if corpus.layout != "semeval":
        raise LscError(f"{path.name} needs its text in corpus1/lemma and corpus2/lemma.")
    return Task(language, corpus, truth)


def _truth(path: Path) -> pd.DataFrame:
    with ExitStack() as stack:
        files = {"/".join(file.path.parts[-2:]): file for file in unzipped(on_disk(path), stack)}
        labels = {}
        for kind in ("binary", "graded"):
            if (name := f"truth/{kind}.txt") not in files:
                raise LscError(f"{path.name} has no {name}.")
            labels[kind] = _labels(files[name])
    # The files need not list the words in one order.
    truth = pd.DataFrame(labels).rename_axis("word")
    if truth.empty or truth.isna().any(axis=None) or not truth["binary"].isin([0, 1]).all():
        raise LscError(f"Each word of {path.name} needs 0 or 1 in binary.txt, and a number in graded.txt.")
    return truth.astype({"binary": int})


def _labels(file: File) -> dict[str, float]:
    labels = {}
    with file.text("utf-8-sig") as lines:
        rows = [(number, line.split()) for number, line in enumerate(lines, 1) if line.strip()]
    for number, cells in rows:
        try:
            word, value = cells
            if word in labels:
                raise ValueError
            labels[word] = float(value)
        except ValueError:
            raise LscError(f"Line {number} of {file.path} must be a new word, a tab and a number.") from None
    return labels
