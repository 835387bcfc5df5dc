import numpy as np
import pytest
from scipy.special import expit

from lsc_core.training.blocks import Dealer, train_square
from lsc_core.training.kernel import SHARE, TILE, shape_of, train_block


def pade(x):
    """1/2 + tanh(x/2)/2, from the continued fraction for tanh."""
    t = np.clip(x, -7.29, 7.29) / 2
    return 0.5 + t / (1 + t**2 / (3 + t**2 / (5 + t**2 / (7 + t**2 / 9)))) / 2


def twin(words, contexts, pairs, negatives, rate, sigmoid=pade, learning=1):
    """What `train_block` does, in plain NumPy."""
    for start in range(0, len(pairs), TILE):
        tile, drawn = pairs[start : start + TILE], negatives[start // SHARE]
        noise = contexts[drawn]
        pulls = [rate * (1 - sigmoid(words[w] @ contexts[c])) for w, c in tile]
        pushes = [-rate * sigmoid(noise @ words[w]) * (drawn != c) for w, c in tile]
        gains = np.zeros_like(noise)
        for (w, c), pull, push in zip(tile, pulls, pushes, strict=True):
            word = words[w].copy()
            words[w] += pull * contexts[c] + push @ noise
            contexts[c] += learning * pull * word
            gains += np.outer(push, word)
        np.add.at(contexts, drawn, learning * gains)


def test_the_sigmoid_is_as_close_as_word2vecs_table():
    x = np.linspace(-30, 30, 6001)
    assert np.abs(pade(x) - expit(x)).max() < 0.0007  # the table's error reaches .0025
    assert 0 <= pade(x).min() < pade(x).max() <= 1


@pytest.mark.parametrize("negative", [1, 5, 9])
@pytest.mark.parametrize(("size", "width", "count"), [(3, 16, 1), (4, 32, 49), (50, 304, 203)])
def test_the_kernel_agrees_with_its_twin(negative, size, width, count):
    # So few words that rows, contexts and negatives often coincide within a tile.
    rng = np.random.default_rng(count)
    words, contexts = rng.normal(0, 2 / width**0.25, (2, size, width)).astype(np.float32)
    pairs = rng.integers(size, size=(count, 2), dtype=np.int32)
    negatives = rng.integers(size, size=(-(-count // SHARE), negative), dtype=np.int32)
    before, expected = words.copy(), [words.astype(float), contexts.astype(float)]
    twin(*expected, pairs, negatives, 0.02)
    train_block(words, contexts, pairs, negatives, np.float32(0.02), shape_of(width, negative))
    np.testing.assert_allclose([words, contexts], expected, atol=2e-5)
    assert np.abs(words - before).max() > 1e-4


def test_read_only_contexts_stay_frozen():
    rng = np.random.default_rng(0)
    words, contexts = rng.normal(0, 1, (2, 6, 16)).astype(np.float32)
    pairs, negatives = (rng.integers(6, size=size, dtype=np.int32) for size in [(49, 2), (5, 5)])
    before, expected = contexts.copy(), words.astype(float)
    twin(expected, contexts.astype(float), pairs, negatives, 0.02, learning=0)
    contexts.flags.writeable = False
    train_block(words, contexts, pairs, negatives, np.float32(0.02), shape_of(16, 5))
    np.testing.assert_allclose(words, expected, atol=2e-5)
    assert np.array_equal(contexts, before)


@pytest.fixture(scope="module")
def zipf():
    rng = np.random.default_rng(0)
    share = 1 / np.arange(1, 2001) / (1 / np.arange(1, 2001)).sum()
    rows, contexts = rng.choice(2000, (2, 60_000), p=share).astype(np.int32)
    return Dealer(share, share**0.75, rng), rows, contexts


def test_blocks_keep_every_pair_and_share_no_vector_within_a_round(zipf):
    dealer, rows, contexts = zipf
    blocks = dealer.blocks(rows, contexts, 5, seed=1)
    given = np.column_stack([dealer.row_place[rows], dealer.context_place[contexts]])
    assert sorted(blocks.pairs.tolist()) == sorted(given.tolist())
    assert blocks.parts == 8
    pairs = np.split(blocks.pairs, blocks.pair_bounds[1:-1])
    negatives = np.split(blocks.negatives, blocks.negative_bounds[1:-1])
    for s in range(8):
        numbers = [8 * i + (i ^ s) for i in range(8)]
        for sets in (
            [{*pairs[b][:, 0]} for b in numbers],
            [{*pairs[b][:, 1], *negatives[b].flat} for b in numbers],
        ):
            assert sum(map(len, sets)) == len(set().union(*sets))


def test_squares_of_any_size_give_the_same_bits(zipf):
    dealer, rows, contexts = zipf
    blocks, results = dealer.blocks(rows, contexts, 5, seed=1), set()
    for size in (1, 2, 4, 8):
        weights = np.random.default_rng(0).normal(0, 0.1, (2, 2000, 16)).astype(np.float32)
        for s in range(0, 8, size):
            for i in reversed(range(0, 8, size)):
                train_square(*weights, blocks, i, s, size, np.float32(0.025), shape_of(16, 5))
        results.add(weights.tobytes())
    assert len(results) == 1


def test_negatives_follow_the_smoothed_counts(zipf):
    dealer, rows, contexts = zipf
    drawn = np.zeros(2000)
    for seed in range(60):
        blocks = dealer.blocks(rows, contexts, 5, seed)
        for b, pairs in enumerate(np.split(blocks.pairs, blocks.pair_bounds[1:-1])):
            negatives = blocks.negatives[blocks.negative_bounds[b] + np.arange(len(pairs)) // SHARE]
            drawn += np.bincount(negatives[negatives != pairs[:, 1:]], minlength=2000)
    # word2vec draws from the whole vocabulary, and also skips the true context.
    expected = (
        60 * 5 * dealer.noise / dealer.noise.sum() * (len(rows) - np.bincount(contexts, minlength=2000))
    )
    ratio = [
        a.sum() / b.sum()
        for a, b in zip(
            *(np.split(x, [1, 10, 100, 1000]) for x in (drawn[dealer.context_place], expected)), strict=True
        )
    ]
    # A very frequent context takes up room in its own part, so it is drawn less: here it has 4% of the noise.
    assert 0.6 < ratio[0] < 1
    assert 0.8 < ratio[1] < 1
    np.testing.assert_allclose(ratio[2:], 1, atol=0.08)
