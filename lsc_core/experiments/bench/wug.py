"""Word usage graphs (Schlechtweg et al. 2021): uses from two periods, whose likeness people judged."""

import csv
import re
import unicodedata
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from lsc_core._support.download import fetch, given
from lsc_core._support.errors import LscError, suggestion
from lsc_core._support.files import SHIPPED
from lsc_core._support.progress import progress
from lsc_core._support.streams import stream
from lsc_core.corpus.readers.files import File, on_disk, unzipped
from lsc_core.notebook.output import Output, to_csv
from lsc_core.questions.judging import rand as rand
from lsc_core.senses import change, clusters
from lsc_core.senses.reader import MAX_SAMPLE, choose_encoder, is_english
from lsc_core.uses.encoder import Quotes, encoded
from lsc_core.uses.transformer import MULTILINGUAL

RECORDS = {"dwug_en": 7387261, "dwug_de": 7441645, "dwug_sv": 7389506}
"""The sets that can be named, with their numbers on Zenodo."""
RESAMPLES = 2000

_USES = re.compile(r"(?:^|/)data/([^/]+)/uses\.[ct]sv$")
_CLUSTERS = re.compile(r"(?:^|/)clusters/opt/([^/.][^/]*)\.[ct]sv$")
_STATS = re.compile(r"(?:^|/)stats/(?:[^/]+/)*stats_groupings\.[ct]sv$")


class Graphs(NamedTuple):
    """A data set. `truth` and `senses` are people's answers, as far as it has them."""

    name: str
    uses: pd.DataFrame
    """word, identifier, grouping, context, and the word's `start` and `end` there."""
    truth: pd.DataFrame
    """By word: graded, binary."""
    senses: pd.DataFrame
    """word, identifier, sense."""


def load(source: str | Path = "dwug_en") -> Graphs:
    """A folder or zip that has data/WORD/uses.csv; or one of RECORDS, from `LSC_DATA` or else downloaded."""
    if not (path := Path(str(source)).expanduser()).exists():
        if not (own := given(f"wug/{source}.zip")) and source not in RECORDS:
            raise LscError(
                f"There is no folder or zip {str(source)!r}, and the sets that can be downloaded are "
                f"{', '.join(RECORDS)}.{suggestion(str(source), RECORDS)}"
            )
        path = own or fetch(
            f"https://zenodo.org/records/{RECORDS[str(source)]}/files/{source}.zip", f"{source}.zip"
        )
    uses, senses, truths = [], [], {}
    with ExitStack() as stack:
        for file in unzipped(on_disk(path), stack):
            name = unicodedata.normalize("NFC", file.path.as_posix())
            if match := _USES.search(name):
                uses.append(_uses(file, match[1]))
            elif match := _CLUSTERS.search(name):
                table = _table(file, "identifier", "cluster").rename(columns={"cluster": "sense"})
                senses.append(table.assign(word=match[1]).query("sense != '-1'"))  # those were not placed
            elif _STATS.search(name):
                truths["/opt/" not in name, name] = _truth(file)
    if not uses:
        raise LscError(f"{path.name} has no data/WORD/uses.csv, so it is not a set of word usage graphs.")
    columns = ["word", "identifier", "sense"]
    return Graphs(
        path.resolve().name.removesuffix(".zip"),
        pd.concat(uses).sort_values("word", kind="stable", ignore_index=True),
        truths[min(truths)] if truths else pd.DataFrame(columns=["graded", "binary"], dtype=float),
        pd.concat(senses, ignore_index=True)[columns] if senses else pd.DataFrame(columns=columns),
    )


def answer(
    graphs: Graphs, language: str | None = None, encoder: Any = None, device: str = "cpu", seed: int = 0
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """What `lsc analyze --senses` would say of each word, and each use's sense. No label is seen.

    `graded` is the sense score, and `binary` is 1 for a new or a lost sense. `pairwise`, the mean distance
    between uses of different periods, is the field's usual measure: it is high for any ambiguous word.
    """
    counts = Counter(" ".join(graphs.uses["context"]).lower().split())
    if not (encoder or language or is_english(counts, counts.total())):
        encoder = MULTILINGUAL
    encoder, words, senses = choose_encoder(encoder, language, device), [], []
    with progress(f"Reading {graphs.name}", len(graphs.uses)) as bar:
        for word, uses in graphs.uses.groupby("word"):
            if len(uses) > MAX_SAMPLE:
                raise LscError(f"{word} has {len(uses):,} uses, and the limit is {MAX_SAMPLE:,}.")
            vectors = encoded(encoder, Quotes(uses[["context", "start", "end"]].to_numpy().tolist()))
            known, periods = vectors.any(axis=1), pd.factorize(uses["grouping"], sort=True)[0]
            if not known.any():
                raise LscError(f"The encoder could say nothing of any use of {word!r}.")
            read = change.Read(vectors[known], periods[known], np.flatnonzero(known), np.zeros(known.sum()))
            found = clusters.nearest(vectors, clusters.centres(read.vectors, read.documents))
            kind = change.judge(read, found[known], stream(seed, "senses")).kind
            early = read.periods == 0
            graded = change.score(read, early[None], ~early[None])[0]
            apart = 1 - clusters.cosines(read.vectors[early], read.vectors[~early])
            pairwise = apart.mean() if apart.size else np.nan
            words.append((word, graded, int(kind in (change.NEW, change.LOST)), kind, pairwise))
            senses.append(uses[["word", "identifier"]].assign(sense=found + 1))
            bar.update(len(uses))
    columns = ["word", "graded", "binary", "kind", "pairwise"]
    return pd.DataFrame(words, columns=columns), pd.concat(senses, ignore_index=True)


def score(graphs: Graphs, words: pd.DataFrame, uses: pd.DataFrame) -> pd.DataFrame:
    """Each measure that the set has labels for, with a 95% interval from resampling its words."""
    both = words.set_index("word").join(graphs.truth.add_suffix("_gold"), how="inner")
    rows: dict[tuple[str, str], list[float]] = {}
    for name, column in {"sense score": "graded", "mean pairwise distance": "pairwise"}.items():
        if column in both and len(pairs := both[[column, "graded_gold"]].dropna().to_numpy(float)) > 2:
            ranks = stats.rankdata(pairs[_draws(len(pairs))], axis=1) - (len(pairs) + 1) / 2
            with np.errstate(invalid="ignore"):
                rho = ranks.prod(axis=2).sum(axis=1) / np.linalg.norm(ranks, axis=1).prod(axis=1)
            rows["Spearman", name] = _interval(rho, len(pairs))
    means = {}
    if len(judged := both.dropna(subset="binary_gold")):
        gold = judged["binary_gold"]
        means["accuracy", "new or lost sense"] = judged["binary"] == gold
        means["accuracy", "the majority's label"] = gold == gold.mode()[0]
    placed = graphs.senses.merge(uses, on=["word", "identifier"], suffixes=("_gold", "")).groupby("word")
    if len(placed):
        means["ARI", "our senses"] = [rand(own["sense_gold"], own["sense"]) for _, own in placed]
        means["ARI", "one sense for every word"] = [rand(own["sense_gold"], own["word"]) for _, own in placed]
    for key, values in means.items():
        rows[key] = _interval(np.asarray(values, float)[_draws(len(values))].mean(axis=1), len(values))
    if not rows:
        raise LscError(f"{graphs.name} has no labels for these words in stats/ or in clusters/opt/.")
    index = pd.MultiIndex.from_tuples(rows, names=["measure", "answer"])
    return pd.DataFrame(rows.values(), index, ["value", "low", "high", "words"])


def save(out: str | Path | None, **tables: pd.DataFrame) -> None:
    """Write each table as a CSV file of its name, if there is a folder `out`."""
    if out is not None:
        for name, table in tables.items():
            Output(out).write(f"{name}.csv", to_csv(table, index=False))


def published(name: str) -> pd.DataFrame:
    """The records for a data set, where we have them."""
    table = pd.read_csv(SHIPPED / "data" / "wug.csv", index_col="system")
    return table[table.pop("data") == name]


def _draws(size: int) -> np.ndarray:
    """The real sample, and then the resamples."""
    return np.vstack([np.arange(size), np.random.default_rng(0).integers(size, size=(RESAMPLES, size))])


def _interval(drawn: np.ndarray, words: int) -> list[float]:
    return [drawn[0], *pd.Series(drawn[1:]).quantile([0.025, 0.975]), words]


def _table(file: File, *needed: str) -> pd.DataFrame:
    with file.text("utf-8-sig") as text:
        try:
            table = pd.read_csv(
                text, sep="\t", quoting=csv.QUOTE_NONE, dtype=str, na_filter=False, index_col=False
            )
        except (pd.errors.ParserError, pd.errors.EmptyDataError) as error:
            raise LscError(f"{file.path} is not a table with tabs between its columns.") from error
    if missing := [name for name in needed if name not in table]:
        raise LscError(f"{file.path} needs the column {missing[0]!r}, with tabs between its columns.")
    return table


def _uses(file: File, word: str) -> pd.DataFrame:
    table = _table(file, "identifier", "grouping", "context", "indexes_target_token")
    spans = table["indexes_target_token"].str.extract(r"^\s*(\d{1,9}):(\d{1,9})")
    if (bad := spans[0].isna()).any():
        raise LscError(f"Line {bad.argmax() + 2} of {file.path} needs indexes_target_token, such as 4:9.")
    table = table.assign(word=word, start=spans[0].astype(int), end=spans[1].astype(int))
    return table[["word", "identifier", "grouping", "context", "start", "end"]]


def _truth(file: File) -> pd.DataFrame:
    """A set without senses has only COMPARE, the mean likeness across the periods: less is more change."""
    table = _table(file, "lemma").drop_duplicates("lemma")
    table.index = pd.Index(table["lemma"].str.normalize("NFC"), name="word")
    numbers = table.reindex(columns=["change_graded", "COMPARE", "change_binary"])
    graded, alike, binary = (pd.to_numeric(numbers[name], errors="coerce") for name in numbers)
    return pd.DataFrame({"graded": graded if graded.notna().any() else -alike, "binary": binary})
