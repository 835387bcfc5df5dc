import threading
import time

import pandas as pd
import pytest
from helpers import corpus_of, topic_documents

import lsc_core as lsc
from lsc_core._support import cache
from lsc_core._support.threads import side_by_side, thread_count
from lsc_core.experiments.paper.noise import noise_test
from lsc_core.models import threads_for


@pytest.fixture(scope="module")
def topics():
    return corpus_of(*topic_documents())


@pytest.mark.parametrize(("threads", "at_once", "share"), [(7, 1, 64), (8, 2, 4), (13, 3, 4), (64, 6, 10)])
def test_jobs_share_the_threads_and_keep_their_order(threads, at_once, share):
    together, workers = threading.Barrier(at_once, timeout=60), set()

    def job(number):
        workers.add(threading.get_ident())
        together.wait()
        return number, thread_count(64), thread_count(2)

    assert side_by_side(job, range(6), threads) == [(number, share, 2) for number in range(6)]
    assert len(workers) == at_once
    assert thread_count(64) == 64


def test_nested_jobs_divide_their_share():
    shares = side_by_side(lambda _: side_by_side(lambda _: thread_count(99), range(9), 99), range(2), 16)
    assert shares == [[4] * 9] * 2


def test_an_error_ends_the_training_beside_it(topics):
    finished, begun = [], threading.Event()

    def job(number):
        if number == 0:
            begun.wait()
            time.sleep(0.1)
            raise lsc.LscError("The first job failed.")
        begun.set()
        finished.append(lsc.SGNS(8, epochs=1000).train(lsc.Pairs(topics)))

    with pytest.raises(lsc.LscError, match="first job"):
        side_by_side(job, range(4), 8)
    assert not finished


def test_an_experiment_has_the_same_bits_on_a_large_machine(topics):
    def run(threads):
        embeddings = lsc.SGNS(8, threads=threads), lsc.PPMI(shift=1, threads=threads)
        models = [kind(each) for each in embeddings for kind in (lsc.Aligned, lsc.TemporalReferencing)]
        with cache.bypassed():
            return noise_test(models, topics, ["mover", "stayer"])

    pd.testing.assert_frame_equal(run(1), run(64), check_exact=True)


def test_only_our_own_models_run_side_by_side_and_within_their_limit():
    class Theirs(lsc.SGNS):
        pass

    assert threads_for(lsc.Aligned(lsc.SGNS(threads=16)), lsc.Aligned(lsc.PPMI(threads=12))) == 12
    assert threads_for(lsc.Aligned(Theirs(threads=16))) == 1
