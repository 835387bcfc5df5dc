from dataclasses import dataclass

import numpy as np
import pytest
from helpers import corpus_of, topic_documents
from scipy import optimize, sparse
from scipy.spatial.distance import cosine

import lsc_core as lsc
from lsc_core import catalogue
from lsc_core._support import cache
from lsc_core.training.dynamic import factorise

SGNS = lsc.SGNS(32, epochs=3)
MODELS = catalogue.everything(SGNS)
WORDS = ["mover", "stayer", "newcomer"]


@pytest.fixture(scope="module")
def corpus():
    return corpus_of(*topic_documents(), (1980, "newcomer baba babe. " * 30))


@pytest.mark.parametrize("model", MODELS[4:-1], ids=lambda model: model.name)
def test_each_model_finds_the_mover_and_does_not_score_an_absent_word(model, corpus):
    fit = model.fit(corpus, WORDS, 0)
    moved = fit.distance(1950, 1980)
    assert moved["mover"] > 3 * max(moved["stayer"], fit.distance(1950, 1960)["mover"])
    assert np.isnan(moved["newcomer"])
    with pytest.raises(lsc.LscError, match="No period starts in 1955"):
        fit.distance(1955, 1980)
    with pytest.raises(lsc.LscError, match="Did you mean 'mover'"):
        model.fit(corpus, ["moverr"], 0)


@pytest.mark.parametrize("i", range(5, len(MODELS) - 1), ids=lambda i: MODELS[i].name)
def test_threads_do_not_change_the_bits(i, corpus):
    with cache.bypassed():
        one, two = (
            catalogue.everything(lsc.SGNS(32, threads=n))[i].fit(corpus, WORDS, 1).distance(1960, 1970)
            for n in (1, 2)
        )
    assert one.equals(two)


def test_frequency_is_the_log_ratio_of_shares():
    corpus = corpus_of((1950, "aa " * 9 + "bb"), (1960, "aa " * 4 + "bb " * 16))
    moved = catalogue.Frequency().fit(corpus, ["aa"]).distance(1950, 1960)
    assert moved["aa"] == pytest.approx(np.log((9.5 / 10) / (4.5 / 20)))


def test_reduced_ppmi_is_the_truncated_svd(corpus):
    pairs = lsc.Pairs(corpus.period(1950))
    u, strengths, _ = np.linalg.svd(lsc.PPMI(shift=1).train(pairs).vectors.toarray())
    ours = catalogue.ReducedPPMI(10).train(pairs).vectors
    np.testing.assert_allclose(ours @ ours.T, u[:, :10] * strengths[:10] @ u[:, :10].T, atol=1e-3)


def test_training_goes_on_from_where_it_is_told_to(corpus):
    pairs = lsc.Pairs(corpus.period(1950))
    words, contexts = SGNS.weights(pairs)
    crawl = lsc.SGNS(32, rate=1e-6)
    for before, after in zip((words, contexts), crawl.weights(pairs, 1, (words, contexts)), strict=True):
        np.testing.assert_allclose(after, before, atol=1e-3)
    # Against frozen contexts, words that start afresh come to lie where they did.
    fresh, frozen = SGNS.weights(pairs, 1, (0 * words, contexts), frozen=True)
    assert np.array_equal(frozen, contexts)
    assert np.mean(list(map(cosine, fresh, words, strict=True))) < 0.05 < np.abs(fresh - words).max()


@pytest.mark.parametrize("model", [catalogue.Incremental(SGNS), catalogue.Dynamic(10)], ids=lambda m: m.name)
def test_periods_share_their_coordinates_without_alignment(model, corpus):
    fit = model.fit(corpus, WORDS, 0)
    assert cosine(fit.space(1970)["stayer"], fit.space(1980)["stayer"]) < 0.1
    assert fit.neighbours("mover", 1980).index[0].startswith("be")


def test_the_dynamic_factors_minimise_the_stated_loss():
    noise = np.random.default_rng(0).random((3, 6, 6)) * 2
    matrices = noise @ noise.transpose(0, 2, 1)

    def loss(flat):
        u, w = both = flat.reshape(2, 3, 6, 2)
        misfit = matrices - u @ w.transpose(0, 2, 1)
        terms = [(1, misfit), (3, u - w), (0.5, both), (2, np.diff(both, axis=1))]
        return sum(weight * (term**2).sum() for weight, term in terms)

    def factors(sweeps):
        return factorise(list(map(sparse.csr_array, matrices)), 2, 2, 0.5, 3, sweeps).ravel()

    assert loss(factors(0)) > loss(factors(1)) > loss(factors(5))
    best = factors(500)
    assert loss(best) == pytest.approx(optimize.minimize(loss, best).fun, rel=1e-6)


def test_second_order_distance_by_hand(corpus):
    fit = lsc.Aligned(SGNS).fit(corpus, WORDS, 0)
    first, second = (fit.space(period).to_gensim() for period in (1950, 1980))
    shared = corpus.counts.index[corpus.counts[[1950, 1980]].min(axis=1) >= 10]
    found = catalogue.SecondOrder(SGNS, neighbours=5).fit(corpus, WORDS, 0).distance(1950, 1980)
    for word in WORDS[:2]:
        near = {
            other
            for space in (first, second)
            for other in [w for w, _ in space.most_similar(word, topn=50) if w in shared][:5]
        }
        profiles = ([space.similarity(word, other) for other in near] for space in (first, second))
        assert found[word] == pytest.approx(cosine(*profiles), abs=1e-5)


def test_the_detector_as_a_model_gives_the_score_of_detect_changes():
    corpus = corpus_of(*topic_documents(years=(1950, 1960)))
    scores = lsc.detect_changes(corpus).set_index("word")["score"]
    moved = catalogue.Detector().fit(corpus, list(scores.index), 0).distance(1950, 1960)
    # The table also takes off what shuffled dates score, which is zero on average.
    np.testing.assert_allclose(moved, scores, atol=0.005)
    assert moved["mover"] > 0.5


def test_somebody_elses_embedding_is_not_cached_inside_ours(corpus):
    calls = []

    @dataclass(frozen=True)
    class Counting(lsc.SGNS):
        def weights(self, *args, **options):
            calls.append(1)
            return super().weights(*args, **options)

    for _ in range(2):
        catalogue.Incremental(Counting(32)).fit(corpus, WORDS, 0)
    assert len(calls) == 2 * len(corpus.periods)
