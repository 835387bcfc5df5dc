import threading
import time

import numpy as np
import pytest

from lsc_core.training.blocks import Dealer, train_square
from lsc_core.training.kernel import GATHER, SHARE, TILE, shape_of
from lsc_core.training.schedule import Schedule


@pytest.fixture(scope="module")
def zipf():
    rng = np.random.default_rng(0)
    share = 1 / np.arange(1, 2001) / (1 / np.arange(1, 2001)).sum()
    rows, contexts = rng.choice(2000, (2, 60_000), p=share).astype(np.int32)
    return Dealer(share, np.arange(2000) < 30, share**0.75, rng), rows, contexts


def pairs_of(blocks, b):
    """Block b's rows of a word, a context and its negatives."""
    found = []
    for groups, bounds, negatives, draws in blocks:
        size, groups = groups.shape[1] - 1, groups[bounds[b] : bounds[b + 1]]
        drawn = negatives[draws[b] : draws[b + 1]][np.arange(len(groups)) // (SHARE * TILE[size])]
        found += [np.column_stack([groups[:, [0, 1 + k]], drawn]) for k in range(size)]
    return np.concatenate(found)


def test_blocks_keep_every_pair_and_share_no_vector_within_a_round(zipf):
    dealer, rows, contexts = zipf
    blocks = dealer.blocks(rows, contexts, 5, seed=1)
    given = np.column_stack([dealer.row_place[rows], dealer.context_place[contexts]])
    pairs = [pairs_of(blocks, b) for b in range(64)]
    assert sorted(np.concatenate(pairs)[:, :2].tolist()) == sorted(given.tolist())
    assert dealer.parts == 8
    for s in range(8):
        numbers = [8 * (i ^ s) + i for i in range(8)]
        for sets in ([{*pairs[b][:, 0]} for b in numbers], [{*pairs[b][:, 1:].flat} for b in numbers]):
            assert sum(map(len, sets)) == len(set().union(*sets))


def test_only_frequent_rows_are_gathered(zipf):
    dealer, rows, contexts = zipf
    gathered = dealer.blocks(rows, contexts, 5, seed=1)[1].groups
    assert {*gathered[:, 0]} == {*dealer.row_place[:30]}
    assert 0 <= np.sum(rows < 30) - GATHER * len(gathered) <= 30 * 8 * (GATHER - 1)


def test_squares_of_any_size_give_the_same_bits(zipf):
    dealer, rows, contexts = zipf
    blocks, results = dealer.blocks(rows, contexts, 5, seed=1), set()
    shapes = shape_of(1, 5), shape_of(GATHER, 5)
    for size in (1, 2, 4, 8):
        weights = np.random.default_rng(0).normal(0, 0.1, (2, 2000, 16)).astype(np.float32)
        for s in range(0, 8, size):
            for i in reversed(range(0, 8, size)):
                train_square(*weights, blocks, 8, i, s, size, np.float32(0.025), shapes)
        results.add(weights.tobytes())
    assert len(results) == 1


def test_negatives_follow_the_smoothed_counts(zipf):
    dealer, rows, contexts = zipf
    drawn = np.zeros(2000)
    for seed in range(60):
        blocks = dealer.blocks(rows, contexts, 5, seed)
        pairs = np.concatenate([pairs_of(blocks, b) for b in range(64)])
        drawn += np.bincount(pairs[:, 2:][pairs[:, 2:] != pairs[:, 1:2]], minlength=2000)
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


@pytest.mark.parametrize(("threads", "side"), [(1, 1), (2, 4), (3, 8), (10, 8), (4, 1)])
def test_every_part_meets_its_squares_in_order_and_few_chunks_wait(threads, side):
    delays, log, waiting = iter(np.random.default_rng(0).random(1000) / 2000), [], []

    def prepare(job):
        waiting.append(job - len(log) // (2 * side * side))
        time.sleep(10 * next(delays))
        return job

    def train(chunk, i, s):
        log.append((chunk, s, i))
        time.sleep(next(delays))
        log.append((chunk, s, i))

    Schedule(iter(range(7)), prepare, train, side).run(threads, lambda chunk: None)
    expected = [(chunk, s) for chunk in range(7) for s in range(side) for _ in ("start", "end")]
    for part in range(side):
        assert [(chunk, s) for chunk, s, i in log if i == part] == expected
        assert [(chunk, s) for chunk, s, i in log if i ^ s == part] == expected
    assert log == sorted(log, key=lambda square: square[0])
    assert max(waiting) < 4


@pytest.mark.parametrize("error", [MemoryError, KeyboardInterrupt])
@pytest.mark.parametrize("where", ["prepare", "train"])
def test_a_failure_stops_every_thread(error, where):
    def step(name, chunk):
        if (name, chunk) == (where, 3):
            raise error
        return chunk

    before = threading.active_count()
    schedule = Schedule(
        iter(range(10**9)), lambda job: step("prepare", job), lambda c, *_: step("train", c), 4
    )
    with pytest.raises(error):
        schedule.run(3, lambda chunk: None)
    assert threading.active_count() <= before
