from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from nltk.metrics import BigramAssocMeasures
from scipy import sparse, stats
from scipy.spatial import distance

from lsc_core import LscError, Space, association, measures
from lsc_core.reduction import svd

TOY = np.array([[8, 7, 1], [8, 1, 7], [16, 8, 8]])  # lesson 3's
KINDS = pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array], ids=["dense", "sparse"])
quick = settings(derandomize=True, deadline=None, max_examples=40, database=None)
tables = arrays(np.int64, (3, 4), elements=st.integers(0, 30), fill=st.nothing())


@KINDS
def test_pmi_by_hand(kind):
    up = np.log2(7 / 4)
    assert measures.pmi(kind(TOY)).toarray() == pytest.approx(np.array([[0, up, -2], [0, -2, up], [0, 0, 0]]))


@KINDS
def test_ppmi_by_hand(kind):
    # The columns add up to 16 and 1, which smoothing turns into 8/9 and 1/9. The rows add up to 15 and 2.
    counts = kind(np.array([[15, 0], [1, 1]]))
    for smoothing, shift, ratios in [
        (1, 1, [[17 / 16, 1], [1, 17 / 2]]),
        (0.75, 1, [[9 / 8, 1], [1, 9 / 2]]),
        (0.75, 3, [[1, 1], [1, 3 / 2]]),
    ]:
        assert measures.ppmi(counts, smoothing, shift).toarray() == pytest.approx(np.log(ratios))


@quick
@given(tables.filter(np.any))
def test_ppmi_is_clipped_and_shifted_pmi(counts):
    shifted = np.where(counts > 0, measures.pmi(counts, 0.75, np.e).toarray() - np.log(1.5), 0)
    assert measures.ppmi(counts, 0.75, 1.5).toarray() == pytest.approx(shifted.clip(0), abs=1e-6)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (measures.pmi, BigramAssocMeasures.pmi),
        (association.t_score, BigramAssocMeasures.student_t),
        (association.chi_squared, BigramAssocMeasures.chi_sq),
        (association.dice, BigramAssocMeasures.dice),
        (association.likelihood_ratio, BigramAssocMeasures.likelihood_ratio),
    ],
)
@quick
@given(tables.filter(lambda counts: counts.any(axis=0).sum() > 1 and counts.any(axis=1).sum() > 1))
def test_association_agrees_with_nltk(ours, theirs, counts):
    expected = np.zeros(counts.shape)
    for i, j in zip(*counts.nonzero(), strict=True):
        expected[i, j] = theirs(counts[i, j], (counts[i].sum(), counts[:, j].sum()), counts.sum())
    assert ours(sparse.csr_array(counts)).toarray() == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize(
    ("ours", "statistic"),
    [(association.chi_squared, "pearson"), (association.likelihood_ratio, "log-likelihood")],
)
def test_association_agrees_with_scipy_on_large_counts(ours, statistic):
    table = np.array([[2_000_000, 900_000_000], [70_000_000, 2_000_000_000]], np.int32)
    expected = stats.chi2_contingency(table.astype(float), False, statistic).statistic
    assert ours(table)[0, 0] == pytest.approx(expected)
    assert ours(np.array([[3, 5]])).toarray().tolist() == [[0, 0]]  # one word alone shows no association


@quick
@given(tables.filter(np.any))
def test_lin_follows_its_definition(counts):
    relations, totals = ["obj", "mod", "obj", "mod"], Counter()
    for word, column in np.ndindex(counts.shape):
        for key in product([word, "*"], [relations[column]], [column, "*"]):
            totals[key] += counts[word, column]
    expected = np.zeros(counts.shape)
    for w, c in zip(*counts.nonzero(), strict=True):
        r = relations[c]
        expected[w, c] = np.log2(
            totals[w, r, c] * totals["*", r, "*"] / totals[w, r, "*"] / totals["*", r, c]
        )
    assert association.lin(counts, relations).toarray() == pytest.approx(expected)


@KINDS
@pytest.mark.parametrize(
    ("ours", "theirs", "binary"),
    [
        (measures.euclidean, distance.euclidean, False),
        (measures.row_dots, np.dot, False),
        (measures.cosine_distance, distance.cosine, False),
        (measures.cosine, lambda v, w: 1 - distance.cosine(v, w), False),
        (measures.dice, lambda v, w: 1 - distance.braycurtis(v, w), False),
        (measures.jaccard, lambda v, w: 1 - distance.jaccard(v, w), True),
        (measures.jensen_shannon, lambda v, w: distance.jensenshannon(v, w, 2) ** 2, False),
    ],
)
def test_similarity_agrees_with_scipy(kind, ours, theirs, binary):
    a, b = np.random.default_rng(0).integers(-6, 9, (2, 40, 12)).clip(0, 1 if binary else None)
    assert ours(kind(a), kind(b)) == pytest.approx(list(map(theirs, a, b, strict=True)))


def test_weighted_jaccard_by_hand():
    assert measures.jaccard(np.array([[12, 4, 0]]), np.array([[3, 5, 3]])) == pytest.approx([7 / 20])


@pytest.mark.parametrize("measure", [measures.cosine, measures.cosine_distance, measures.jensen_shannon])
def test_a_zero_vector_has_no_score(measure):
    assert np.isnan(measure(np.array([[0, 0], [1, 2]]), np.array([[1, 1], [2, 1]]))).tolist() == [True, False]


def test_bad_input_is_refused():
    with pytest.raises(LscError, match="never negative"):
        measures.jaccard(-TOY, TOY)
    with pytest.raises(LscError, match="3 columns but 1 relations"):
        association.lin(TOY, ["obj"])


def test_stored_zeros_are_not_scored_and_the_input_is_kept():
    counts = sparse.csr_array(([2.0, 0.0, 2.0], [0, 1, 1], [0, 2, 3]))
    assert measures.pmi(counts).data.tolist() == [1, 1]
    assert counts.data.tolist() == [2, 0, 2]


@KINDS
def test_unit_rows(kind):
    scaled = measures.unit_rows(kind(np.array([[3, 4], [0, 0]])))
    assert sparse.csr_array(scaled).toarray() == pytest.approx(np.array([[0.6, 0.8], [0, 0]]))


@pytest.mark.parametrize("power", [0.5, 1])
def test_svd_agrees_with_numpy(power):
    matrix = np.random.default_rng(0).poisson(1, (30, 20)).astype(float)
    matrix[7] = 0
    space = Space(tuple(map(str, range(30))), sparse.csr_array(matrix), np.ones(30))
    u, sigma, _ = np.linalg.svd(matrix)
    reduced = svd(space, 4, power)
    assert abs(reduced.vectors) == pytest.approx(abs(u[:, :4] * sigma[:4] ** power), abs=1e-3)
    assert reduced.lengths[7] == 0
    with pytest.raises(LscError, match="from 1 to 19"):
        svd(space, 20)
