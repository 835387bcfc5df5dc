from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from helpers import corpus_of, topic_documents

import lsc_core as lsc
from lsc_core.experiments.common import reported, separation
from lsc_core.experiments.paper import claims, injection, noise, wsc


def test_the_authors_distances_give_their_table_3(data):
    reference = pd.read_csv(data / "wsc_reference.csv")
    assert reference.groupby("word")["label"].first().to_dict() == wsc.testset()["label"].to_dict()
    table = wsc.separation_table(reference.pivot(index="word", columns="model", values="acd")).loc[
        claims.MODELS
    ]
    printed = reported(3).loc[claims.MODELS]
    np.testing.assert_allclose(table[["changed", "stable"]], printed[["changed", "stable"]], atol=0.005)
    np.testing.assert_allclose(table["diff_percent"], printed["diff_percent"], atol=0.5)
    np.testing.assert_allclose(table["auc"][:2], [0.915, 0.818], atol=0.0005)
    assert (table["p_value"] <= 0.01).all()


def test_the_papers_class_accuracies_give_its_table_2():
    printed = reported(2)
    groups = [
        np.arange(n)[:, None] < np.round(n * called).to_numpy()
        for n, called in [
            (356, 1 - printed["stable"]),
            (160, printed["unrelated"]),
            (196, printed["related"]),
        ]
    ]
    np.testing.assert_allclose(pd.DataFrame(injection.scores(*groups)), printed, atol=0.008)


@pytest.mark.parametrize(
    ("millions", "like", "epochs"),
    [
        *((size, "COHA", 1) for size in (120, 147, 475)),  # 1920 to 1979, however it is counted; all of it
        *((size, "COCA", 1) for size in (250, 340, 1000)),
        *((33, like, epochs) for like, epochs in [("COHA", 5), ("COCA", 8)]),
        (2, "COHA", 10),
    ],
)
def test_epochs_follow_from_sizes(millions, like, epochs):
    assert lsc.paper.equal_epochs(SimpleNamespace(tokens=range(millions * 10**6)), like) == epochs


def test_a_study_chooses_its_epochs_unless_told(sotu, monkeypatch):
    monkeypatch.setitem(lsc.paper.PAPER_TOKENS, "COHA", 3 * len(sotu.tokens))
    study = lsc.Study(sotu, dim=8)
    assert study.models[1] == lsc.TemporalReferencing(lsc.SGNS(8, epochs=3))
    assert study.injection_models[0] == lsc.Aligned(lsc.SGNS(8, epochs=10))
    assert study.save_record("any")["chosen"] == {"epochs": 3, "injection_epochs": 10}
    assert lsc.Study(sotu, epochs=2).chosen == {"epochs": 2, "injection_epochs": 2}
    with pytest.raises(lsc.LscError, match="epochs must be"):
        lsc.Study(sotu, epochs=0)


def test_a_rise_that_shuffled_text_has_too_is_not_steadiness():
    curves = {("genuine", "drifts"): [1, 2, 3], ("shuffled", "drifts"): [2, 3, 1]}
    curves |= {("genuine", "dwindles"): [1, 2, 3], ("shuffled", "dwindles"): [1, 2, 3]}
    rows = [(*key, "m", 0, end, d) for key, curve in curves.items() for end, d in enumerate(curve, 1)]
    table = pd.DataFrame(rows, columns=["condition", "word", "model", "start", "end", "distance"])
    assert noise.steadiness(table)["m"].to_dict() == {"drifts": 0.5, "dwindles": 0}


def test_separation_by_hand():
    means = pd.DataFrame({"m": [3, 5, np.nan, 1, 3, 2]})
    row = separation(means, pd.Series([True] * 3 + [False] * 3)).loc["m"]
    assert row.drop("p_value").tolist() == pytest.approx([4, 2, 100, 5.5 / 6, 2, 3])


def test_the_peak_rule_and_the_baseline():
    peaks = {"a": ("related", 2), "b": ("related", 6), "c": ("unrelated", 5)}
    peaks |= {"d": ("stable", 1), "e": ("stable", 6), "f": ("stable", 3)}
    rows = [("m", s, w, float(s == peak), kind) for w, (kind, peak) in peaks.items() for s in range(1, 7)]
    table = injection.accuracy_table(
        pd.DataFrame(rows, columns=["model", "step", "word", "distance", "kind"])
    )
    np.testing.assert_allclose(table, [[2 / 3, 1, 1 / 2, 4 / 6, 4 / 6], [0, 1, 1, 1 / 2, 2 / 3]])


def test_kinds_are_matched_for_frequency():
    uses = {"related": [20, 21, 22, 40, 400], "unrelated": [30, 50, 60, 100], "stable": [20]}
    rows = [(f"{kind}{n}", kind, n) for kind, counts in uses.items() for n in counts]
    matched = injection.frequency_matched(pd.DataFrame(rows, columns=["word", "kind", "uses"]))
    assert set(matched) == {"related20", "related40", "unrelated30", "unrelated50"}


def test_true_change_is_only_where_there_is_some():
    corpus = corpus_of(*topic_documents())
    models = [kind(lsc.SGNS(32, epochs=3)) for kind in (lsc.Aligned, lsc.TemporalReferencing)]
    change = noise.true_change(lsc.noise_test(models, corpus))
    assert set(change.idxmax()) == {"mover"}
    assert change.drop("mover").mean().abs().max() < 0.01


def test_injected_senses_outscore_their_controls():
    corpus = corpus_of(*topic_documents(documents=200))
    distances = lsc.injection_test(lsc.TemporalReferencing(lsc.PPMI()), corpus, lsc.choose_pairs(corpus))
    assert injection.separation_table(distances)["auc"].item() > 0.9


def test_any_model_with_the_protocol_can_be_tested(sotu):
    class Frequency:
        name = "frequency"

        def fit(self, corpus, targets, seed):
            logs = np.log1p(corpus.counts.loc[targets])
            return SimpleNamespace(distance=lambda a, b: (logs[a] - logs[b]).abs())

    assert noise.true_change(lsc.noise_test(Frequency(), sotu))["frequency"].mean() > 0
    # The controls are matched so well that frequency alone cannot tell them from changed words.
    assert injection.separation_table(lsc.injection_test(Frequency(), sotu))["auc"].item() == 0.5


def test_coverage_and_stand_ins():
    corpus = lsc.read_corpus("sotu", [1930, 1980], min_count=20)
    words = wsc.coverage(corpus)
    assert words.loc[["record", "gay", "racism"], "timing"].tolist() == [
        "before the corpus",
        "within the corpus",
        "unknown",
    ]
    assert words.loc[["record", "deer"], "unscored"].tolist() == ["", "under 20 uses in all"]
    fit = lsc.TemporalReferencing(lsc.PPMI()).fit(corpus, ["record", "war", "peace", "people", "tax"])
    shown = wsc.stand_ins(fit, ["computer", "ship", "tape"])
    assert shown["computer"] == "record"
    assert len(set(shown.values()) & set(fit.targets)) == 3


@pytest.mark.parametrize(
    ("shifts", "verdict"),
    [([1, 1], "replicates"), ([1, 0], "inconclusive"), ([1, -1], "does not replicate")],
)
def test_verdicts(shifts, verdict):
    values = np.linspace(-1, 1, 40)[:, None] + shifts
    result = claims.judge("", "", np.nan, lambda v: v.mean(axis=0), values)
    assert (result["verdict"], result["ours"]) == (verdict, pytest.approx(min(shifts)))


def test_the_interval_is_the_usual_one_and_needs_enough_words():
    values = np.random.default_rng(0).normal(5, size=(400, 1))
    result = claims.judge("", "", np.nan, np.mean, values)
    assert result["high"] - result["low"] == pytest.approx(2 * 1.96 * values.std() / 20, rel=0.08)
    assert claims.judge("", "", np.nan, np.mean, values[:4])["verdict"] == "too small to tell"
