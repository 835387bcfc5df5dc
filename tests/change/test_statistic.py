from itertools import combinations, product

import numpy as np
import pytest
from scipy import stats

from lsc_core.change import statistic
from lsc_core.change.totals import WEIGHT, of_uses


def sample(rng, documents=60, periods=3, shift=0.0, strata=None):
    """Documents of 1 to 8 uses that share a topic. The last period moves one dimension by `shift`."""
    document = np.repeat(np.arange(documents), rng.integers(1, 9, documents))
    period = document * periods // documents
    vectors = 0.3 + 0.2 * (rng.normal(size=(documents, 6))[document] + rng.normal(size=(len(document), 6)))
    stratum = np.zeros_like(period) if strata is None else strata[document]
    vectors[:, 0] += shift * (period == periods - 1) + 2 * stratum
    return of_uses(vectors.astype(np.float32), period, document, stratum).pooled(document)


def test_pooling_weighs_by_the_square_root():
    vectors, zeros = np.array([[1.0], [2], [3], [6], [5]], np.float32), np.zeros(5, int)
    totals = of_uses(vectors, zeros, zeros, zeros).pooled(np.array([7, 7, 7, 7, 9])).totals
    assert np.hstack(totals).tolist() == [[2 * 3, 2, 4, 36, 4, 1], [5, 1, 1, 25, 1, 1]]


@pytest.mark.parametrize("fade", [1.0, 0.2])
def test_the_score_agrees_with_a_sum_over_pairs_of_documents(fade):
    rng = np.random.default_rng(0)
    documents = sample(rng, 24, 4, shift=1)
    scores, _ = statistic.contrast(*documents.shuffled(4, 0, rng), fade)
    means = documents.totals.vectors / documents.totals.counters[:, [WEIGHT]]
    for cut in (1, 2, 3):
        weights = documents.totals.counters[:, WEIGHT] * fade ** (
            (np.abs(documents.periods - cut + 0.5) - 0.5) / 4
        )
        a, b = np.flatnonzero(documents.periods < cut), np.flatnonzero(documents.periods >= cut)
        aa, bb, ab = (
            np.average((means[i] * means[j]).sum(axis=1), weights=weights[i] * weights[j])
            for i, j in (
                np.transpose(list(p)) for p in (combinations(a, 2), combinations(b, 2), product(a, b))
            )
        )
        assert scores[0, cut - 1] == pytest.approx((aa + bb - 2 * ab) / (aa + bb + 0.02), abs=1e-5)


@pytest.mark.parametrize("documents", [15, 200])
def test_without_change_p_is_uniform_and_the_score_is_zero_at_any_frequency(documents):
    rng = np.random.default_rng(documents)
    results = [statistic.compare(s, s, 3, rng) for s in (sample(rng, documents) for _ in range(400))]
    assert stats.kstest([r.p_value for r in results], "uniform").pvalue > 0.01
    assert stats.ttest_1samp([r.score for r in results], 0).pvalue > 0.01


def test_a_change_is_dated_and_its_interval_covers_it():
    rng = np.random.default_rng(0)
    results = [statistic.compare(s, s, 3, rng) for s in (sample(rng, 150, shift=0.6) for _ in range(200))]
    truth = 0.6**2 / (6 * 0.09 + 5 * 0.09 + 0.81 + 0.02)
    assert {r.period for r in results} == {2}
    assert max(r.p_value for r in results) < 1e-6
    assert 0.9 <= np.mean([abs(r.score - truth) < 1.96 * r.error for r in results]) <= 0.99


def test_strata_explain_a_shift_of_genre():
    rng = np.random.default_rng(0)
    by_genre = sample(rng, 150, strata=(rng.random(150) < np.repeat([0.1, 0.1, 0.9], 50)).astype(int))
    blind = by_genre._replace(strata=np.zeros(150, int))
    assert statistic.compare(blind, blind, 3, rng).p_value < 1e-6
    result = statistic.compare(by_genre, by_genre, 3, rng)
    assert result.p_value > 0.05
    assert abs(result.score) < 0.05


def test_few_documents_cannot_give_a_tiny_p():
    rng = np.random.default_rng(1)
    documents = sample(rng, 10, 2, shift=50)
    assert statistic.compare(documents, documents, 2, rng).p_value >= 1 / 252


def test_the_fitted_tail_is_calibrated():
    rng = np.random.default_rng(0)
    observed = rng.exponential(size=3000) + np.log(1000)  # the top thousandth
    chances = np.array([statistic.tail_chance(x, rng.exponential(size=199)) for x in observed])
    assert np.mean(chances <= 1e-4) == pytest.approx(0.1, abs=0.06)
