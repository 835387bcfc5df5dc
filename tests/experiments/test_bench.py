import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from helpers import corpus_of, sentences_of, topic_documents
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import lsc_core as lsc
from lsc_core import catalogue
from lsc_core._support import cache
from lsc_core.corpus.datasets import DATASETS
from lsc_core.experiments.bench import curves
from lsc_core.experiments.bench.bench import find_models
from lsc_core.experiments.common import measure, wins
from lsc_core.experiments.paper import claims
from lsc_core.injection import inject_samples


def model(name, distance):
    """A model whose distances are `distance(corpus, targets, seed)`, whatever the periods."""
    return SimpleNamespace(
        name=name, fit=lambda *args: SimpleNamespace(distance=lambda a, b: distance(*args))
    )


@pytest.fixture(scope="module")
def corpus():
    return corpus_of(*topic_documents(documents=150))


def test_the_scorecard_tells_known_faults_apart(corpus):
    def dice(corpus, targets, seed):
        return pd.Series(np.random.default_rng([seed, corpus.tokens[0] + 1]).random(len(targets)), targets)

    models = [
        model("dice", dice),
        model("rarity", lambda corpus, targets, _: 1 / corpus.counts.loc[targets].sum(axis=1)),
        model("flat", lambda _, targets, __: dict.fromkeys(targets[::2], 0.0)),
        catalogue.Frequency(),
        lsc.TemporalReferencing(lsc.PPMI()),
    ]
    card = lsc.scorecard(models, corpus, seeds=2)
    assert card.loc["dice", ["noise", "seed_spread"]].tolist() == pytest.approx([0.5, 1], rel=0.15)
    assert card.at["dice", "sensitivity_low"] < 0.5 < card.at["dice", "sensitivity_high"]
    assert card.loc["rarity", ["noise", "frequency_bias", "seed_spread"]].tolist() == pytest.approx(
        [0.5, -1, 0]
    )
    assert card.at["flat", "scored"] == pytest.approx(0.5, abs=0.01)
    # A recipient and its twin have the very same counts.
    assert card.at["Frequency", "sensitivity"] == pytest.approx(0.5)
    assert card.at["PPMI-TR", "sensitivity_low"] > 0.8


def test_the_timed_fit_does_not_come_from_the_cache(corpus):
    computed = []

    def remembered(corpus, targets, seed):
        cache.cached(("test", seed), lambda: computed.append(seed) or {})
        return dict.fromkeys(targets, 1.0)

    for _ in range(2):
        lsc.scorecard(model("remembered", remembered), corpus, seeds=2)
    # The timed seed: two runs of three steps, and once for the planted senses.
    assert (computed.count(0), computed.count(1)) == (1, 2 * 3 + 1)


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=1, max_size=20))
def test_wins_average_to_the_mann_whitney_auc(scores):
    a, b = np.array(scores).T
    pairs = pd.DataFrame({"recipient": range(len(a)), "control": range(-len(a), 0)}).astype(str)
    fixed = model("fixed", lambda _, targets, __: pd.Series([*a, *b], targets))
    won = wins(fixed, SimpleNamespace(periods=(1, 2)), pairs, 0)
    assert won.mean() == pytest.approx(stats.mannwhitneyu(a, b).statistic / len(a) ** 2)


def test_samples_differ_only_in_the_text_around_the_planted_words(corpus):
    pairs = lsc.choose_pairs(corpus, 0, 20, 20, twins=True)[:8]
    targets = {*pairs["recipient"], *pairs["control"]}
    sizes = [20_000, 100_000, len(corpus.tokens)]
    planted = []
    for size, sample in zip(sizes, inject_samples(corpus, pairs, sizes), strict=True):
        assert size - 12 < len(sample.tokens) <= size
        assert sample.counts.loc[list(targets)].drop_duplicates().to_numpy().tolist() == [[20, 40]]
        assert not sample.index.keys() & set(pairs["donor"])
        planted.append([words for words in sentences_of(sample) if targets & set(words)])
    assert planted[0] == planted[1] == planted[2]

    def topics(word):
        """A made-up word's first syllable is its topic."""
        return {
            other[:2]
            for words in planted[0]
            if word in words
            for other in set(words) - {word, None, "mover", "stayer"}
        }

    for pair in pairs.itertuples():
        assert topics(pair.control) == {pair.recipient[:2]}
        assert topics(pair.recipient) == {pair.recipient[:2], pair.donor[:2]}


def test_a_small_real_corpus_gets_a_scorecard_and_a_curve():
    speeches = [(d.date.year, d.text) for d in DATASETS["sotu"].documents()][::6]
    corpus, ppmi = lsc.read_corpus(speeches, [1790, 1900]), lsc.TemporalReferencing(lsc.PPMI())
    assert lsc.scorecard(ppmi, corpus, seeds=1).at["PPMI-TR", "sensitivity"] > 0.5
    assert lsc.learning_curves(ppmi, corpus, 250_000)["win"].mean() > 0.5


def test_pruning_and_lists():
    corpus = corpus_of((1950, "aa bb cc. bb cc dd."), (1960, "cc"))
    pruned = corpus.pruned(2, keep=["dd"])
    assert (pruned.vocabulary, sentences_of(pruned)[0]) == (("cc", "bb", "dd"), [None, "bb", "cc"])
    assert pruned.to_lists() == [["bb", "cc"], ["bb", "cc", "dd"], ["cc"]]


def test_gains_are_paired_and_only_for_the_sizes_that_were_run():
    rows = [("al", 1, [0.1, 0.5, 0.8]), ("tr", 1, [0.2, 0.6, 0.9]), ("other", 2, [0.5] * 3)]
    table = pd.DataFrame(
        [(m, n, 0, i, w) for m, n, ws in rows for i, w in enumerate(ws)],
        columns=["model", "tokens", "seed", "word", "win"],
    )
    (row,) = curves.gain(table, {"x": ("al", "tr"), "absent": ("a", "b")}).itertuples(index=False)
    assert row[2:] == pytest.approx([0.1] * 3)


def simulated_wins(rng, luck, same_words, seeds=4, words=40):
    """Wins whose true mean is 0.6. Words differ, and each fit lifts or lowers all of its own by `luck`."""
    names = np.arange(seeds * words) % (words if same_words else seeds * words)
    fits = np.repeat(np.arange(seeds), words)
    won = 0.6 + rng.normal(0, 0.15, len(names))[names] + rng.normal(0, luck, seeds)[fits]
    return pd.DataFrame({"seed": fits, "word": names, "win": won + rng.normal(0, 0.1, len(names))})


@pytest.mark.parametrize("same_words", [False, True])
@pytest.mark.parametrize("luck", [0, 0.08])
def test_intervals_cover_the_truth_when_fits_vary(luck, same_words):
    rng = np.random.default_rng(0)
    runs = {size: simulated_wins(rng, luck, same_words) for size in range(200)}
    table = pd.concat(runs, names=["tokens"]).reset_index(level=0).assign(model="a")
    chance = table.assign(model="chance", win=0.5)
    gains = curves.gain(pd.concat([table, chance]), {"a": ("chance", "a")})
    for found, truth in [(curves.auc_table(table), 0.6), (gains, 0.1)]:
        assert ((found["low"] < truth) & (truth < found["high"])).mean() > 0.9
        # Nor by being vast: Student's interval of four seeds, with the true spread of their mean.
        widest = 2 * stats.t.ppf(0.975, 3) * table.groupby("tokens")["win"].mean().std()
        assert (found["high"] - found["low"]).mean() < 1.15 * widest


def test_with_one_seed_the_interval_is_students_over_words():
    won = simulated_wins(np.random.default_rng(0), 0, False, seeds=1).set_index(["seed", "word"])["win"]
    expected = stats.ttest_1samp(won, 0).confidence_interval()
    assert curves.interval(won).tolist() == pytest.approx([won.mean(), *expected])


def test_one_lucky_fit_does_not_make_a_model_sensitive(corpus):
    def lucky(_, targets, seed):
        """Perfect with one seed and perverse with the next, as recipients are listed before controls."""
        return pd.Series(np.arange(len(targets)) * (-1) ** (seed + 1), targets)

    card = lsc.scorecard(model("lucky", lucky), corpus, seeds=2).loc["lucky"]
    assert card["sensitivity_low"] < card["sensitivity"] == pytest.approx(0.5)


def test_a_model_works_from_the_size_after_its_last_failure():
    aucs = pd.DataFrame(
        {"model": [*"aaaabbbb"], "tokens": [1, 2, 4, 8] * 2, "auc": [0.8, 0.7, 0.8, 0.9, 0.6, 0.6, 0.8, 0.5]}
    )
    needs = curves.needs(aucs.assign(low=aucs["auc"] - 0.1))
    assert needs.loc["a"].tolist() == [1, 4]
    assert needs.loc["b"].isna().all()


@pytest.mark.parametrize(
    ("sizes", "message"), [("250k", "Each size must be"), (10**9, "Each size"), (100, "need")]
)
def test_impossible_sizes_are_refused(corpus, sizes, message):
    with pytest.raises(lsc.LscError, match=message):
        lsc.learning_curves(catalogue.Frequency(), corpus, sizes)


def test_a_verdict_over_seeds_needs_both_intervals():
    runs = {
        "steady": ([3, 4, 5], 1),
        "jumpy": ([-1, 4, 9], 1),
        "few words": ([3, 4, 5], 5),
        "false": ([-3, -4, -5], 1),
    }
    rows = [
        {
            "experiment": 1,
            "claim": claim,
            "measure": "",
            "paper": np.nan,
            "words": 9,
            "ours": x,
            "low": x - margin,
            "high": x + margin,
        }
        for claim, (values, margin) in runs.items()
        for x in values
    ]
    table = claims.over_seeds(pd.DataFrame(rows))
    assert table["verdict"].tolist() == ["replicates", "inconclusive", "inconclusive", "does not replicate"]
    expected = stats.ttest_1samp([3, 4, 5], 0).confidence_interval()
    assert table.loc[0, ["seed_low", "seed_high"]].tolist() == pytest.approx(list(expected))


def test_models_are_found_by_name_module_or_file(tmp_path, monkeypatch):
    (tmp_path / "my models").mkdir()
    (tmp_path / "my models/own.py").write_text("class Mine:\n    name = 'mine'\n    def fit(self): ...\n")
    monkeypatch.chdir(tmp_path / "my models")
    monkeypatch.setattr(sys, "path", sys.path.copy())
    known = catalogue.everything()
    for name in ["own:Mine", f"{tmp_path}/my models/own.py:Mine"]:
        assert [m.name for m in find_models(f"sgns-tr, {name}", known)] == ["SGNS-TR", "mine"]
    assert len(find_models(["all", "own:Mine"], known)) == len(known) + 1
    for name, message in {
        "SGNS-RT": "Did you mean 'SGNS-TR'",
        "own:Mien": "Did you mean 'Mine'",
        "absent:Mine": "Cannot import 'absent'",
        "absent.py:Mine": "no file 'absent.py'",
        "json:JSONDecoder": "needs a name and fit",
        "pathlib:Path:x": "Name a model as",
        "string:Template": "Give defaults",
        "all,Dynamic": "name of its own",
    }.items():
        with pytest.raises(lsc.LscError, match=message):
            find_models(name, known)


@pytest.mark.parametrize(
    ("faulty", "message"),
    [
        (catalogue.Frequency, "is a class"),
        (SimpleNamespace(name="x", fit=lambda *args: None), "must return something"),
        (model("x", lambda *args: np.ones(1)), "by target word"),
        (model("x", lambda *args: pd.Series([1.0])), "by target word"),
        (model("x", lambda *args: {"mover": np.ones((2, 2))}), "by target word"),
    ],
)
def test_a_model_that_breaks_the_protocol_is_told_how(corpus, faulty, message):
    with pytest.raises(lsc.LscError, match=message):
        measure(faulty, corpus, ["mover"], [(1950, 1960)], 0)
