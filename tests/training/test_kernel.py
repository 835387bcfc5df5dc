import os
import subprocess
import sys

import llvmlite.binding
import numba
import numpy as np
import pytest
from scipy.special import expit

from lsc_core.training.kernel import GATHER, SHARE, TILE, shape_of, train_groups


@numba.njit
def kernel(words, contexts, groups, negatives, rate, shape):
    train_groups(words, contexts, groups, negatives, rate, shape)


def pade(x):
    """1/2 + tanh(x/2)/2, from the continued fraction for tanh."""
    t = np.clip(x, -7.29, 7.29) / 2
    return 0.5 + t / (1 + t**2 / (3 + t**2 / (5 + t**2 / (7 + t**2 / 9)))) / 2


def twin(words, contexts, groups, negatives, rate, learning=1):
    """What `train_groups` does, in plain NumPy."""
    height = TILE[groups.shape[1] - 1]
    for t, start in enumerate(range(0, len(groups), height)):
        tile, drawn = groups[start : start + height], negatives[t // SHARE]
        pulls = [(w, c, 1 - pade(words[w] @ contexts[c])) for w, *own in tile for c in own]
        pushes = [(w, c, -pade(words[w] @ contexts[c]) * np.sum(own != c)) for c in drawn for w, *own in tile]
        old = words.copy()
        for steps in [*([pull] for pull in pulls), *np.array(pushes, object).reshape(len(drawn), -1, 3)]:
            context = contexts[steps[0][1]].copy()
            for w, c, step in steps:
                words[w] += rate * step * context
                contexts[c] += learning * rate * step * old[w]


def case(size, negative, words=4, width=32, count=49):
    # So few words that rows, contexts and negatives often coincide within a tile.
    rng = np.random.default_rng(count)
    weights = rng.normal(0, 2 / width**0.25, (2, words, width)).astype(np.float32)
    groups = rng.integers(words, size=(count, 1 + size), dtype=np.int32)
    return (
        *weights,
        groups,
        rng.integers(words, size=(-(-count // SHARE // TILE[size]), negative), dtype="i4"),
    )


def test_the_sigmoid_is_as_close_as_word2vecs_table():
    x = np.linspace(-30, 30, 6001)
    assert np.abs(pade(x) - expit(x)).max() < 0.0007  # the table's error reaches .0025
    assert 0 <= pade(x).min() < pade(x).max() <= 1


@pytest.mark.parametrize("size", [1, GATHER])
@pytest.mark.parametrize("negative", [1, 5, 9])
def test_the_kernel_agrees_with_its_twin(size, negative):
    for sizes in [(3, 16, 1), (4, 32, 49), (50, 304, 203)]:
        words, contexts, groups, negatives = case(size, negative, *sizes)
        before, expected = words.copy(), [words.astype(float), contexts.astype(float)]
        twin(*expected, groups, negatives, 0.01)
        kernel(words, contexts, groups, negatives, 0.01, shape_of(size, negative))
        np.testing.assert_allclose([words, contexts], expected, atol=2e-5)
        assert np.abs(words - before).max() > 1e-4


@pytest.mark.parametrize(("name", "features"), [("haswell", "+avx2,+fma"), ("generic", "")])
def test_so_does_the_kernel_for_narrower_vectors(name, features):
    if features and not llvmlite.binding.get_host_cpu_features().get("avx2"):
        pytest.skip("this processor has no AVX2")
    code = "from test_kernel import *; test_the_kernel_agrees_with_its_twin(1, 5);"
    code += "test_the_kernel_agrees_with_its_twin(GATHER, 5)"
    settings = {"NUMBA_CPU_NAME": name, "NUMBA_CPU_FEATURES": features}
    subprocess.run(
        [sys.executable, "-c", code], check=True, cwd=os.path.dirname(__file__), env=os.environ | settings
    )


@pytest.mark.parametrize("size", [1, GATHER])
def test_a_group_takes_word2vecs_steps_for_each_of_its_pairs(size):
    words, contexts, groups, negatives = case(size, 5, count=1)
    expected = np.zeros((2, *words.shape))
    (word, *own), drawn = groups[0], negatives[0]
    for true in own:
        for context, label in [(true, 1), *((other, 0) for other in drawn if other != true)]:
            error = label - expit(words[word] @ contexts[context])
            expected[0, word] += error * contexts[context]
            expected[1, context] += error * words[word]
    before = np.array([words, contexts])
    kernel(words, contexts, groups, negatives, 1e-3, shape_of(size, 5))
    np.testing.assert_allclose(([words, contexts] - before) / 1e-3, expected, atol=0.02 * abs(expected).max())


def test_read_only_contexts_stay_frozen():
    words, contexts, groups, negatives = case(GATHER, 5)
    before, expected = contexts.copy(), words.astype(float)
    twin(expected, contexts.astype(float), groups, negatives, 0.01, learning=0)
    contexts.flags.writeable = False
    kernel(words, contexts, groups, negatives, 0.01, shape_of(GATHER, 5))
    np.testing.assert_allclose(words, expected, atol=2e-5)
    assert np.array_equal(contexts, before)
