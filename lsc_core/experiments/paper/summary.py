"""All three experiments at once: with the study's training, as the paper is written, and on less text."""

from collections.abc import Mapping
from contextlib import suppress

import numpy as np
import pandas as pd

from lsc_core._support.errors import LscError
from lsc_core.corpus.corpus import Corpus, default_min_count
from lsc_core.experiments.paper import claims, injection, noise, wsc
from lsc_core.experiments.paper.study import Study

THINNINGS = (4, 16)
"""The smaller texts have every 4th and every 16th sentence, so they add at most a third to the training."""
MIN_TOKENS = 250_000
_RESULTS = ["ours", "low", "high", "seed_low", "seed_high", "verdict", "why"]


def judge(study: Study, seed: int, as_written: bool = False) -> pd.DataFrame:
    """Every claim for one seed, with the study's epochs or, `as_written`, with one."""
    epochs, injection_epochs = _epochs(study, as_written)
    tables = [
        _dated(study, study.corpus, epochs, seed),
        _injected(study, study.injection_corpus, injection_epochs, seed),
    ]
    return pd.concat(tables).sort_values("experiment", kind="stable", ignore_index=True)


def both_ways(study: Study, trained: pd.DataFrame, as_written: pd.DataFrame) -> pd.DataFrame:
    """claims.csv: the `trained` rows, with their epochs, and the one-epoch results in further columns."""
    other = as_written.set_index("claim").filter(_RESULTS).add_prefix("as_written_")
    return trained.assign(epochs=_epochs_of(trained, study, False)).join(other, on="claim")


def readable(ways: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Tables of the same claims side by side, each as a value with its interval, and a verdict.

    With several seeds, the interval spans both that over words and that over seeds, as the verdict does.
    """
    tables = {name: claims.brief(table) for name, table in ways.items()}
    shown = next(iter(tables.values()))[["claim", "measure", "paper", "words"]]
    for name, table in tables.items():
        low = table.filter(["low", "seed_low"]).min(axis=1, skipna=False)
        high = table.filter(["high", "seed_high"]).max(axis=1, skipna=False)
        values = table["ours"].map("{:z.3f}".format, na_action="ignore").astype(object)
        intervals = [f" ({a:z.3f} to {b:z.3f})" * pd.notna(a) for a, b in zip(low, high, strict=True)]
        shown = shown.assign(**{f"ours, {name}": values + intervals, name: table["verdict"]})
    return shown


def on_less_text(study: Study, trained: pd.DataFrame, as_written: pd.DataFrame) -> pd.DataFrame:
    """These two results of `judge` for the first seed, and the same on each thinned text.

    The epochs stay those of the whole text. If that is too small for Experiment 2, no less is tried.
    """
    ways, seed = {True: as_written, False: trained}, study.seed
    if _epochs(study, False) == (1, 1):
        del ways[False]
    injects = (trained.loc[trained["experiment"] == 2, "verdict"] != claims.TOO_SMALL).any()
    found = {(written, 1): table for written, table in ways.items()}
    for step in (step for step in THINNINGS if len(study.corpus.tokens) / step >= MIN_TOKENS):
        dated = thinned(study.corpus, step)
        text = dated if study.injection_corpus is study.corpus else thinned(study.injection_corpus, step)
        for written in ways:
            epochs, injection_epochs = _epochs(study, written)
            tables = [trained[["experiment", "claim", "source"]].assign(verdict=claims.TOO_SMALL)]
            # The whole text has run with these settings, so only the lack of text can be refused.
            with suppress(LscError):
                tables.append(_dated(study, dated, epochs, seed))
            with suppress(LscError):
                if injects:
                    tables.append(_injected(study, text, injection_epochs, seed))
            found[written, step] = pd.concat(tables).drop_duplicates("claim", keep="last")
    rows = [
        table.assign(
            as_written=written,
            epochs=_epochs_of(table, study, written),
            thinning=step,
            tokens=len(study.corpus.tokens) // step,
        )
        for (written, step), table in found.items()
    ]
    first = ["experiment", "claim", "source", "as_written", "epochs", "thinning", "tokens"]
    return pd.concat(rows, ignore_index=True).filter([*first, "words", *_RESULTS])


def thinned(corpus: Corpus, step: int) -> Corpus:
    """Every `step`th sentence, without the words that `read_corpus` would drop at that size."""
    kept = np.arange(0, len(corpus.sentences) - 1, step)
    places = np.searchsorted(corpus.period_sentences, kept, "right") - 1
    sample = corpus.regrouped(kept, np.arange(len(kept) + 1), places, corpus.periods)
    return sample.pruned(min(default_min_count(len(sample.tokens)), corpus.min_count))


def _epochs(study: Study, as_written: bool) -> tuple[int, int]:
    return (1, 1) if as_written else (study.epochs, study.injection_epochs)


def _epochs_of(table: pd.DataFrame, study: Study, as_written: bool) -> np.ndarray:
    epochs, injection_epochs = _epochs(study, as_written)
    return np.where(table["experiment"] == 2, injection_epochs, epochs)


def _dated(study: Study, corpus: Corpus, epochs: int, seed: int) -> pd.DataFrame:
    """Experiments 1 and 3, which share their fits."""
    models, targets = study.models_at(epochs), wsc.sample_and_testset(corpus, seed)
    distances = noise.noise_test(models, corpus, targets, seed)
    means = wsc.wsc_test(models[:4], corpus, targets, seed)
    overlap = wsc.neighbour_overlap({model.name: model.fit(corpus, targets, seed) for model in models[:2]})
    return pd.concat([claims.noise_claims(distances), claims.wsc_claims(means, overlap)])


def _injected(study: Study, corpus: Corpus, epochs: int, seed: int) -> pd.DataFrame:
    return claims.injection_claims(injection.injection_test(study.models_at(epochs)[:4], corpus, seed=seed))
