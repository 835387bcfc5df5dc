"""When a corpus is too small to tell, how verdicts are counted, and the claims on less text."""

import numpy as np
import pandas as pd
import pytest
from helpers import corpus_of, topic_documents

import lsc_core as lsc
from lsc_core.experiments.paper import claims, enough, summary, wsc

SIX = [*claims.MODELS, "SGNS-AL uncentred", "SGNS-TR centred"]


@pytest.fixture(autouse=True)
def few_resamples(monkeypatch):
    monkeypatch.setattr(claims, "RESAMPLES", 50)


def noise_verdicts(change):
    """For made-up distances over two periods, with this true change in each of the SGNS models."""
    wobble = np.linspace(-0.1, 0.1, 50)
    rows = [
        (condition, model, 0, 1, f"word{i}", 0.5 + extra * (condition == "genuine"), True)
        for model, mean in (dict.fromkeys(SIX, 0.2) | change).items()
        for condition in ("genuine", "shuffled")
        for i, extra in enumerate(mean + wobble)
    ]
    columns = ["condition", "model", "start", "end", "word", "distance", "step"]
    return claims.noise_claims(pd.DataFrame(rows, columns=columns))


@pytest.mark.parametrize(
    ("aligned", "referenced", "verdict"),
    [
        (0, 0.01, "too small to tell"),
        (0.01, 0, "too small to tell"),
        (0, 0.1, "replicates"),
        (0.1, 0, "does not replicate"),
    ],
)
def test_experiment_1_needs_a_signal_whichever_model_is_ahead(aligned, referenced, verdict):
    table = noise_verdicts({"SGNS-AL": aligned, "SGNS-TR": referenced})
    assert table.at[0, "verdict"] == verdict
    assert table["why"].tail(2).tolist() == ["there are only two periods"] * 2


@pytest.mark.parametrize(
    ("aligned", "referenced", "verdict"),
    [
        (0, 0.03, "too small to tell"),
        (0.03, 0, "too small to tell"),
        (0, 0.3, "replicates"),
        (0.3, 0, "does not replicate"),
    ],
)
def test_neighbours_that_are_chance_decide_nothing(aligned, referenced, verdict):
    means = pd.DataFrame(np.nan, wsc.testset().index, claims.MODELS)
    overlap = pd.DataFrame({"SGNS-AL": [aligned] * 9, "SGNS-TR": [referenced] * 9})
    assert claims.wsc_claims(means, overlap)["verdict"].tolist() == ["too small to tell"] * 2 + [verdict]


def test_a_new_sense_needs_ten_uses_when_it_arrives(sotu):
    assert enough.injected_uses(pd.Series([12, 36, 4000]))
    assert not enough.injected_uses(pd.Series([12, 40, 40]))
    assert enough.injected_uses(lsc.choose_pairs(sotu)["uses"])


def test_one_seed_that_is_too_small_decides_nothing_over_seeds():
    runs = [noise_verdicts({"SGNS-AL": 0, "SGNS-TR": change}) for change in [0.1] * 9 + [0.01]]
    assert claims.over_seeds(pd.concat(runs[:9])).at[0, "verdict"] == "replicates"
    assert claims.over_seeds(pd.concat(runs)).at[0, "verdict"] == "too small to tell"


def test_our_checks_are_counted_apart():
    table = noise_verdicts({"SGNS-AL": 0.3, "PPMI-TR": 0.3, "SGNS-TR": 0.25, "SGNS-TR centred": 0.4})
    counts = (
        "Of the paper's 5 claims, replicated: 1; not replicated: 2; too small to tell: 2. "
        "Of our own 2 checks, replicated: 2."
    )
    assert claims.tally(table) == f"{counts} Too small in Experiment 1: there are only two periods."
    assert claims.tally(table.drop(columns=["source", "why"])) == counts  # as version 0.2.0 stored it


def test_the_interval_shown_is_the_one_that_decides():
    row = {"claim": "c", "measure": "", "paper": 1, "words": 9, "verdict": "inconclusive", "ours": 2}
    table = pd.DataFrame([row | {"low": 1, "high": 6, "seed_low": -1, "seed_high": 5}])
    assert summary.readable({"a": table}).at[0, "ours, a"] == "2.000 (-1.000 to 6.000)"
    assert summary.readable({"a": table.assign(low=np.nan, high=np.nan)}).at[0, "ours, a"] == "2.000"


def test_thinning_keeps_the_periods_and_scales_the_vocabulary(sotu):
    quarter = summary.thinned(sotu, 4)
    np.testing.assert_allclose(quarter.summary()["tokens"], sotu.summary()["tokens"] / 4, rtol=0.05)
    assert quarter.counts.sum(axis=1).min() == quarter.min_count == 5


def test_less_text_is_judged_both_ways_and_a_scrap_is_too_small(monkeypatch):
    monkeypatch.setattr(summary, "MIN_TOKENS", 0)
    monkeypatch.setattr(summary, "THINNINGS", (2, 1000))
    study = lsc.Study(corpus_of(*topic_documents(documents=60)), dim=8, window=1, epochs=2)
    trained, written = summary.judge(study, 0), summary.judge(study, 0, as_written=True)
    grid = summary.on_less_text(study, trained, written)
    assert grid.groupby(["epochs", "thinning"]).size().tolist() == [18] * 6
    assert set(grid.query("thinning == 1000")["verdict"]) == {"too small to tell"}
    gains = grid.pivot(index="claim", columns=["thinning", "epochs"], values="ours")[[1, 2]]
    # Text changes what both kinds of model find, and epochs only what SGNS does.
    assert [gains.loc[claims.GAIN.format(kind)].nunique() for kind in ("SGNS", "PPMI")] == [4, 2]
    marks = [text.get_text()[:1] for axes in lsc.plots.verdicts(grid).axes for text in axes.texts]
    assert marks.count("✓") == (grid["verdict"] == "replicates").sum() > 0
