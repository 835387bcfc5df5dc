"""The same tests for any change model: noise, bias, sensitivity, spread, agreement with people, and time."""

import time
from itertools import pairwise

import numpy as np
import pandas as pd

from lsc_core._support import cache
from lsc_core._support.errors import check_whole
from lsc_core._support.progress import progress
from lsc_core.corpus.corpus import Corpus
from lsc_core.evaluation import spearman
from lsc_core.experiments.bench import curves, semeval
from lsc_core.experiments.common import Models, auc, by_word, measure, model_list, wins
from lsc_core.experiments.donors import choose_pairs
from lsc_core.experiments.paper import wsc
from lsc_core.injection import inject_samples, shuffle
from lsc_core.models import ChangeModel


def scorecard(
    models: Models,
    corpus: Corpus,
    gold: semeval.Task | None = None,
    seed: int = 0,
    seeds: int = 3,
    words: int = 1000,
) -> pd.DataFrame:
    """A row for each model, which is fitted 2 × `seeds` + 1 times to the corpus, and `seeds` times to `gold`.

    The tests take at most this many random `words`, and as many planted ones. A slow model needs fewer.

    - `noise`: the chance that a distance with sentences shuffled across periods exceeds one with real dates.
    - `frequency_bias`: Spearman's rho of a word's uses and its distance, when shuffled.
    - `sensitivity`, with an interval over words and seeds: the chance that a word given a second sense moves
      further than a control that only grew as frequent. Each seed plants the senses and fits afresh.
    - `seed_spread`: the standard deviation of a word's distance over seeds, over that among words.
    - `known_words`: the chance that a changed word of the paper's testset moves more than a stable one.
    - `gold`, with an interval: Spearman's rho with the graded labels of a SemEval task.
    - `scored`: the share of the sampled words that get a distance.
    - `seconds`: one fit and its distances, without the cache.
    """
    check_whole("seeds", seeds)
    check_whole("words", words, least=10)
    models, all_seeds = model_list(models), range(seed, seed + seeds)
    targets, pairs = wsc.sample_and_testset(corpus, seed, words), choose_pairs(corpus, seed, twins=True)
    pairs = pairs[:: -(-len(pairs) // words)].reset_index(drop=True)
    shuffled = shuffle(corpus, seed)
    uses, labels = corpus.counts.loc[targets].sum(axis=1), wsc.testset()["label"].reindex(targets)

    def moves(model: ChangeModel, text: Corpus, seed: int) -> pd.Series:
        """Each target's mean distance from one period to the next."""
        return by_word(measure(model, text, targets, pairwise(text.periods), seed))[model.name][targets]

    def card(model: ChangeModel, won: pd.Series) -> dict[str, float]:
        runs = [moves(model, corpus, own) for own in all_seeds[:-1]]
        with cache.bypassed():  # last, when any compiling is over
            start = time.perf_counter()
            runs.append(moves(model, corpus, all_seeds[-1]))
            seconds = time.perf_counter() - start
        real, noise = runs[0], moves(model, shuffled, seed)
        both = real.notna() & noise.notna()

        sensitivity = curves.interval(won).clip(0, 1)
        spread = np.sqrt(pd.concat(runs, axis=1).var(axis=1).mean())
        row = {
            "noise": auc(noise[both], real[both]),
            "frequency_bias": spearman(uses, noise)["rho"],
            **_with_interval("sensitivity", *sensitivity),
            "seed_spread": spread / real.std() if real.std() > 0 else np.nan,
            "known_words": auc(real[labels == "changed"], real[labels == "stable"]),
        }
        if gold is not None:
            answers = semeval.answer(model, gold.corpus, gold.truth.index, all_seeds)
            row |= _with_interval("gold", *semeval.score(answers, gold.truth).filter(like="spearman").iloc[0])
        return row | {"scored": real.notna().mean(), "seconds": seconds}

    rows, won = {}, {}
    with progress("Scoring models", 2 * len(models) * seeds) as bar:
        for own in all_seeds:
            (injected,) = inject_samples(corpus, pairs, [len(corpus.tokens)], own)
            for model in models:
                won[model.name, own] = wins(model, injected, pairs, own)
                bar.update()
        for model in models:
            rows[model.name] = card(model, pd.concat(won, names=["model", "seed", "word"])[model.name])
            bar.update(seeds)
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("model")


def _with_interval(name: str, value: float, low: float, high: float) -> dict[str, float]:
    return {name: value, f"{name}_low": low, f"{name}_high": high}
