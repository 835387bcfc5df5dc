"""Fitting a `SenseMap` on SemCor: which pairs of uses it learns from, and how well it then does."""

import zlib
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from lsc_core._support.errors import LscError, check_whole
from lsc_core._support.progress import progress
from lsc_core.uses import semcor
from lsc_core.uses.maps import SenseMap, learn, unit
from lsc_core.uses.network import Network, Passage, read_config
from lsc_core.uses.pretrained import find

REACH = 10
KINDS = {
    "same sense": 1.0,
    "near senses": 0.7,
    "other class": 1.0,
    "other part of speech": 0.3,
    "merged, same word": 1.0,
    "merged, other word": 1.0,
}
"""The kinds of pair, and how much each counts. Near senses share their coarse class."""

_PER_WORD = 60  # pairs of one kind, so that the commonest words do not decide
_MERGED_SHARE = 3 / 8  # of the pairs that are learnt from
_DONORS, _DONATED = 4, 4
_SENTENCES_PER_HOST = 16
_CHUNK = 500


class Fitting:
    """Reads SemCor, or some `sentences` of it, with a model. By default, two thirds of its layers run.

    A fifth of the lemmas are held out for `check`.
    """

    def __init__(
        self,
        model: str | Path,
        layers: int | None = None,
        reach: int = REACH,
        sentences: int | None = None,
        device: str = "cpu",
        threads: int | None = None,
    ) -> None:
        check_whole("reach", reach, most=100)
        found = find(model)
        layers = max(read_config(found)["num_hidden_layers"] * 2 // 3, 1) if layers is None else layers
        self._network, self._reach = Network(found, layers, device, threads), reach
        words, rng = semcor.read(), np.random.default_rng(0)
        words["held_out"] = [zlib.crc32(lemma.encode()) % 5 == 0 for lemma in words["lemma"]]
        texts = words["sentence"].unique()
        if sentences is not None:
            check_whole("sentences", sentences, least=200)
            texts = rng.choice(texts, min(sentences, len(texts)), replace=False)
        natural = words[words["sentence"].isin(texts)]
        self._natural = natural.iloc[np.argsort(pd.factorize(natural["sentence"])[0], kind="stable")]
        self._merged = _merged(words, len(texts) // _SENTENCES_PER_HOST, rng)
        self.pairs = _pairs(self._natural, self._merged, rng)
        """Two uses `a` and `b` of one spelling, their `kind`, and whether they are `held_out`."""

    @cached_property
    def map(self) -> SenseMap:
        """The fitted map."""
        pairs, network = self.pairs[~self.pairs["held_out"]], self._network
        chances, merged = pairs["kind"].map(KINDS).astype(float), pairs["kind"].str.startswith("merged")
        chances[~merged] *= (1 - _MERGED_SHARE) / chances[~merged].sum()
        chances[merged] = _MERGED_SHARE / 2 / pairs[merged].groupby("kind")["a"].transform("size")
        same = pairs["kind"].str.contains("same").to_numpy()
        weights, bias = learn(self._vectors, pairs[["a", "b"]].to_numpy(), same, chances.to_numpy())
        if not np.isfinite(weights).all():
            raise LscError(f"The model {network.model.name} gives vectors from which nothing can be learnt.")
        return SenseMap(network.model.name, network.model.sha256, network.layers, self._reach, weights, bias)

    def check(self) -> pd.DataFrame:
        """On held-out lemmas: the chance that a pair of one sense is closer than a pair of each kind."""
        pairs = self.pairs[self.pairs["held_out"]]
        table: dict[str, dict[str, float]] = {}
        rows, places = np.unique(pairs[["a", "b"]], return_inverse=True)
        raw = self._vectors[rows].astype(np.float32)
        for name, vectors in {"standardised": unit(stats.zscore(raw)), "mapped": self.map(raw)}.items():
            cosines = pd.Series([vectors[a] @ vectors[b] for a, b in places], pairs["kind"])
            table[name] = {}
            for kind in (kind for kind in KINDS if "same" not in kind):
                near = cosines[cosines.index == ("merged, same word" if "merged" in kind else "same sense")]
                far = cosines[cosines.index == kind]
                table[name][kind] = stats.mannwhitneyu(near, far).statistic / (len(near) * len(far))
        return pd.DataFrame(table).rename_axis("against")

    @cached_property
    def _vectors(self) -> np.ndarray:
        """Of the natural uses, a whole sentence at a time, and then of the merged ones."""
        network, spans = self._network, self._natural[["start", "end"]].to_numpy()
        sentences = self._natural.groupby("sentence", sort=False).indices
        passages: list[Passage] = [network.passage(text, spans[rows]) for text, rows in sentences.items()]
        for text, start, end, host in self._merged[["sentence", "start", "end", "host"]].to_numpy():
            passages.append(network.window(text[:start], host, text[end:], self._reach))
        parts = []
        with progress(f"Fitting a sense map for {network.model.name}", len(passages)) as bar:
            for start in range(0, len(passages), _CHUNK):
                parts.append(network.vectors(passages[start : start + _CHUNK]).astype(np.float16))
                bar.update(_CHUNK)
        return np.concatenate(parts)


def _merged(words: pd.DataFrame, hosts: int, rng: np.random.Generator) -> pd.DataFrame:
    """Made-up homonyms: a few uses each of a few senses, all to be spelt as the first.

    A model knows today's senses by heart. These teach the map to see one that only the context gives away.
    """
    forms = [text[a:b].lower() for text, a, b in words[["sentence", "start", "end"]].to_numpy()]
    words = words[words["lemma"] == forms].drop_duplicates(["lemma", "sense", "document"])
    pools: dict[tuple[str, bool], list[np.ndarray]] = {}
    for (pos, held, *_), rows in words.groupby(["pos", "held_out", "lemma", "sense"]).indices.items():
        if len(rows) >= _DONATED:
            pools.setdefault((pos, held), []).append(rows)
    chosen = []
    for i, pos in enumerate(rng.choice(["1", "2", "3"], hosts, p=[0.7, 0.2, 0.1])):  # noun, verb, adjective
        pool = pools[pos, i % 8 == 0]
        for sense in rng.choice(len(pool), _DONORS, replace=False):
            chosen += list(rng.choice(pool[sense], _DONATED, replace=False))
    merged = words.iloc[chosen]
    return merged.assign(
        host=np.repeat(merged["lemma"].to_numpy()[:: _DONORS * _DONATED], _DONORS * _DONATED)
    )


def _pairs(natural: pd.DataFrame, merged: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    lemmas = natural.groupby("lemma").indices.values()
    a, b = np.hstack([rng.choice(rows, (2, min(8 * len(rows), 20 * _PER_WORD))) for rows in lemmas])
    differ = {}
    for name in ("document", "sense", "coarse", "pos"):
        codes = pd.factorize(natural[name])[0]
        differ[name] = (codes[a] != codes[b]).astype(int)
    kind = differ["sense"] + differ["coarse"] + differ["pos"]
    pairs = pd.DataFrame({"a": np.minimum(a, b), "b": np.maximum(a, b), "kind": kind})
    pairs = pairs[differ["document"] > 0].drop_duplicates()
    pairs = pairs.groupby([natural["lemma"].to_numpy()[pairs["a"]], "kind"]).head(_PER_WORD)

    size = _DONORS * _DONATED
    a, b = (np.add.outer(np.arange(0, len(merged), size), side).ravel() for side in np.triu_indices(size, 1))
    made_up = {"a": len(natural) + a, "b": len(natural) + b, "kind": 4 + (a // _DONATED != b // _DONATED)}
    pairs = pd.concat([pairs, pd.DataFrame(made_up)], ignore_index=True)
    held_out = np.concatenate([natural["held_out"], merged["held_out"]])
    return pairs.assign(kind=np.array(list(KINDS))[pairs["kind"]], held_out=held_out[pairs["a"]])
