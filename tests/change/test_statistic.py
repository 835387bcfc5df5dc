from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from lsc_core.change import verdict
from lsc_core.change.measuring import contrast, dating, noise
from lsc_core.experiments.bench.simulated import YEARS, verdicts


@pytest.mark.parametrize("voices", [np.arange(12), np.arange(12) % 5])
@pytest.mark.parametrize(("start", "end"), [(4, 12), (3, 8)])
def test_the_distance_agrees_with_a_sum_over_pairs_of_voices(voices, start, end):
    rng = np.random.default_rng(0)
    x, w = rng.normal(1, 1, (12, 6)).astype(np.float32), rng.uniform(1, 9, 12)
    inside, outside = range(start, end), [*range(start), *range(end, 12)]
    aa, bb, ab = (
        np.average((x[i] * x[j]).sum(axis=1), weights=w[i] * w[j] * (voices[i] != voices[j]))
        for i, j in (
            np.transpose(list(pairs))
            for pairs in (combinations(inside, 2), combinations(outside, 2), product(inside, outside))
        )
    )
    distance, size, _ = contrast.contrast(
        contrast.pair_sums(x @ x.T, w, w, voices, np.arange(12)), start, end
    )
    assert (distance, size) == pytest.approx((aa + bb - 2 * ab, aa + bb + contrast.RIDGE), rel=1e-5)


def test_the_noise_s_traces_are_those_of_its_covariance():
    rng, variances = np.random.default_rng(0), np.array([4, 2, 1, 1, 0.5, 0.5])
    found = []
    for _ in range(300):
        w = rng.uniform(1, 9, 80)
        x = rng.normal(size=(80, 6)) * np.sqrt(variances / w[:, None]) + 5 * (np.arange(80) >= 30)[:, None]
        found.append(noise.residuals(x.astype(np.float32), w, 30, 80, 0.0)[:3])
    assert np.mean(found, axis=0) == pytest.approx([(variances**k).sum() for k in (1, 2, 3)], rel=0.1)


@pytest.mark.parametrize("drift", [0, 2])
def test_the_chance_follows_a_noncentral_chi_squared(drift):
    distance = 2 * drift + 1
    row = {"distance": distance, "size": 1, "noise": 1, "directions": 20, "skew": 1 / 20}
    found = verdict.chance(pd.DataFrame([row | {"blocks": np.inf, "looks": 1}]), drift)
    assert found == pytest.approx(stats.ncx2.sf(20 * (1 + distance), 20, 20 * drift + 1e-9), rel=0.15)


@pytest.mark.parametrize("news", [0, 0.7])
def test_chance_and_yearly_news_are_no_change(news):
    rows = verdicts(news=news)
    assert 0.03 <= (rows["p_value"] <= 0.05).mean() <= 0.07
    assert rows["changed"].mean() < 0.002
    assert abs(rows["score"].mean()) < 0.005


@pytest.mark.parametrize("path", [np.linspace(-0.5, 0.5, len(YEARS)), (YEARS >= 1985) - 0.5])
def test_equal_drift_is_no_change(path):
    rows = verdicts(path)
    assert rows["score"].median() > 0.05
    assert rows["changed"].mean() < 0.002


def test_a_step_is_found_and_dated_within_its_period():
    rows = verdicts(1.0 * (YEARS >= 1983), share=0.2, news=0.3, least=8)
    found = rows[rows["changed"]]
    assert (found.index >= 400).mean() < 0.08
    found = found[found.index < 400]
    assert len(found) > 360
    first, last = (YEARS[found[end].astype(int)] for end in ("start_from", "start_to"))
    assert np.mean((first < 1983) & (last >= 1983)) > 0.9
    assert np.median(last - first) <= 3
    assert found["gradual"].mean() < 0.1


def test_the_interval_covers_the_score():
    rows = verdicts((YEARS >= 1980) - 0.5, share=0.2, least=8)[:400]
    truth = 0.2 / (2 * 0.2 * 1.25 + contrast.RIDGE)
    assert rows["score"].mean() == pytest.approx(truth, abs=0.01)
    assert 0.9 < ((rows["score_low"] < truth) & (truth < rows["score_high"])).mean() < 0.99


def test_a_slow_drift_and_a_spell_are_told_from_a_step():
    assert verdicts(np.linspace(0, 2, len(YEARS)), 0.2, least=8, words=500)[:100]["gradual"].mean() > 0.8
    spells = verdicts(1.5 * ((YEARS >= 1974) & (YEARS < 1986)), 0.2, least=8, words=500)[:100]
    right = (spells["start"] == 14) & (spells["end"] == 26)
    assert (spells["changed"] & right).mean() > 0.8


def test_a_sense_that_starts_thinly_is_dated_from_its_start():
    rows = verdicts(0.8 * (YEARS >= 1980) + 1.2 * (YEARS >= 1990), 0.2, least=8, words=500)[:100]
    assert (YEARS[rows["start"].astype(int)] == 1990).mean() > 0.7
    assert (YEARS[rows["start_from"].astype(int)] < 1980).mean() > 0.8


def test_the_chances_of_onsets_agree_with_least_squares():
    rng, n = np.random.default_rng(0), 30
    w, slots = rng.uniform(1, 9, n), np.arange(n) // 2
    y = (np.arange(n) >= 12) + rng.normal(size=n) / np.sqrt(w)
    passed, left = np.cumsum(w) - w, {}
    for (kind, (first, span, _)), cut in product(enumerate(dating.RISES), range(1, n)):
        rise = np.interp(passed, [passed[cut], passed[cut] + span * w[cut:].sum()], [first, 1], left=0)
        slope, level = np.polyfit(rise, y, 1, w=np.sqrt(w))
        left[kind, cut] = w * (y - (level + slope * rise if slope > 0 else np.average(y, weights=w))) ** 2
    scatter, expected = min(map(np.sum, left.values())) / (n - 3), np.zeros((3, n))
    for (kind, cut), squares in left.items():
        sides = (np.r_[side, [scatter] * 10] for side in np.split(squares, [cut]))
        likelihood = np.prod([side.mean() ** (-len(side) / 2) for side in sides])
        expected[kind, cut] = dating.RISES[kind, 2] * likelihood**0.25 * (cut % 2 == 0)
    assert dating.onsets(y, w, slots, 3 / dating._CAUTION) == pytest.approx(expected / expected.max())


@pytest.mark.parametrize(("onset", "expected"), [(1, 1), (3, 3), (4, 3)])
def test_a_change_before_a_gap_is_not_dated_after_it(onset, expected):
    chances = np.exp(-9.0 * abs(np.arange(6) - onset))[None]
    assert dating.period(chances, np.array([0, 0, 0, 3, 3, 3]), dating.interval(chances)[1]) == expected
