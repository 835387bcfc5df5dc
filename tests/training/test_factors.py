import numpy as np
import pytest
from scipy import sparse

from lsc_core import Space, reduction
from lsc_core._support import bands
from lsc_core.training.dynamic import factorise


@pytest.fixture
def matrix(monkeypatch):
    monkeypatch.setattr(bands, "_BAND", 10)
    cells = np.random.default_rng(0).poisson(0.3, (90, 60)).astype(np.float32)
    cells[[0, 40, 89]] = 0
    return sparse.csr_array(cells)


@pytest.mark.parametrize("threads", [1, 2, 7, 200])
def test_products_in_bands_are_scipys_own(matrix, threads):
    x = np.random.default_rng(1).normal(size=(60, 3)).astype(np.float32)
    with bands.products(threads) as times:
        np.testing.assert_array_equal(times(matrix)(x), matrix @ x)
        np.testing.assert_array_equal(times(matrix)(x[:, 0]), matrix @ x[:, 0])


def test_svd_has_the_same_bits_on_any_number_of_threads(matrix):
    space = Space(tuple(map(str, range(90))), matrix, np.ones(90))
    assert len({reduction.svd(space, 5, threads=n).vectors.tobytes() for n in (1, 2, 7)}) == 1


def test_so_has_the_dynamic_model(matrix):
    periods = [sparse.csr_array(part.T @ part) for part in (matrix[:45], matrix[45:])]
    assert len({factorise(periods, 4, 50, 10, 100, 2, n).tobytes() for n in (1, 2, 7)}) == 1
