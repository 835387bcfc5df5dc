import hashlib
import subprocess
import sys

import numpy as np
import pytest
from gensim.models import Doc2Vec, KeyedVectors, Word2Vec
from gensim.models.doc2vec import TaggedDocument
from helpers import corpus_of, sentences_of, topic_documents

import lsc_core as lsc
from lsc_core.measures import cosine_distance
from lsc_core.training.sgns import keep_chances


@pytest.fixture(scope="module")
def topics():
    return corpus_of(*topic_documents())


@pytest.mark.parametrize("options", [{}, {"sample": 1e-3, "epochs": 2, "negative": 1}])
def test_the_same_bits_on_any_number_of_threads(topics, options):
    pairs = lsc.Pairs(topics, 5, ["mover"])
    results = {
        lsc.SGNS(50, threads=n, **options).train(pairs, 1).vectors.tobytes() for n in (1, 2, 3, 4, 8, 32)
    }
    assert len(results) == 1
    assert lsc.SGNS(50, **options).train(pairs, 2).vectors.tobytes() not in results


def test_the_same_bits_in_another_process(sotu):
    code = (
        "import hashlib, lsc_core as lsc;"
        "pairs = lsc.Pairs(lsc.read_corpus().period(1790), 5, {'war', 'peace'});"
        "print(hashlib.sha256(lsc.SGNS(threads=1).train(pairs, 3).vectors).hexdigest())"
    )
    theirs = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    ours = lsc.SGNS(threads=2).train(lsc.Pairs(sotu.period(1790), 5, ["war", "peace"]), 3)
    assert theirs.strip() == hashlib.sha256(ours.vectors).hexdigest()


def test_dot_products_approach_shifted_pmi(topics):
    """Levy and Goldberg (2014): with room enough, word · context = PMI - log(negatives)."""
    pairs = lsc.Pairs(topics)
    words, contexts = lsc.SGNS(32, epochs=5).weights(pairs)
    counts, noise = pairs.count().toarray(), pairs.context_uses**0.75
    met = counts > 0
    expected = np.log((counts / counts.sum(axis=1, keepdims=True) / (5 * noise / noise.sum()))[met])
    assert np.average((words @ contexts.T)[met] - expected, weights=counts[met]) == pytest.approx(0, abs=0.15)
    assert (words @ contexts.T)[~met].mean() < -3


def test_subsampling_and_similarities_match_gensim():
    corpus = lsc.read_corpus("sotu", years=(1950, 2030), min_count=1, dated=False)
    sentences = [[word for word in sentence if word] for sentence in sentences_of(corpus)]
    np.random.default_rng(0).shuffle(sentences)
    oracle = Word2Vec(
        sentences, vector_size=48, sg=1, shrink_windows=False, sample=1e-3, epochs=3, min_count=1, workers=1
    )
    pairs, common = lsc.Pairs(corpus), list(corpus.vocabulary[:500])
    chances = [oracle.wv.get_vecattr(word, "sample_int") / 2**32 for word in common]
    np.testing.assert_allclose(keep_chances(pairs.context_uses, 1e-3)[:500], chances, atol=1e-6)

    ours = lsc.SGNS(48, sample=1e-3, epochs=3).train(pairs).to_gensim()
    a, b = (np.corrcoef(vectors[common])[np.triu_indices(500, 1)] for vectors in (ours, oracle.wv))
    assert np.corrcoef(a, b)[0, 1] > 0.9


def test_temporal_referencing_matches_doc2vec():
    """Doc2Vec(dm=0) with one tag for each row is TR: a tag predicts untagged contexts."""
    corpus = lsc.read_corpus("sotu", [1950, 1990], min_count=20)
    targets = list(corpus.counts.index[corpus.counts.min(axis=1) >= 20])
    pairs = lsc.Pairs(corpus, 5, targets)
    rows, contexts = pairs.chunk(np.random.default_rng(0).permutation(pairs.in_order()))
    cuts, words = np.flatnonzero(np.diff(rows)) + 1, np.array(corpus.vocabulary, object)[contexts]
    tags = (pairs.words[row] for row in rows[np.append(0, cuts)])
    documents = [
        TaggedDocument(list(run), [tag]) for run, tag in zip(np.split(words, cuts), tags, strict=True)
    ]
    oracle = Doc2Vec(documents, dm=0, vector_size=48, sample=0, min_count=1, epochs=1, workers=1).dv
    expected = cosine_distance(*(oracle[[f"{word}_{period}" for word in targets]] for period in (1950, 1990)))
    ours = lsc.TemporalReferencing(lsc.SGNS(48)).fit(corpus, targets).distance(1950, 1990)
    assert np.corrcoef(ours, expected)[0, 1] > 0.85
    assert ours.mean() == pytest.approx(expected.mean(), rel=0.1)


def test_export(topics, tmp_path):
    space = lsc.SGNS(10).train(lsc.Pairs(topics))
    space.save_word2vec(tmp_path / "vectors.bin")
    for keyed in (
        space.to_gensim(),
        KeyedVectors.load_word2vec_format(tmp_path / "vectors.bin", binary=True),
    ):
        assert tuple(keyed.index_to_key) == space.words
        np.testing.assert_array_equal(keyed.vectors, space.vectors)
        assert space.neighbours("stayer", 5).to_dict() == pytest.approx(
            dict(keyed.most_similar("stayer", topn=5))
        )


def test_a_tiny_corpus_trains():
    assert np.isfinite(lsc.SGNS(1).train(lsc.Pairs(corpus_of((1950, "a b"), (1960, "b")))).vectors).all()


@pytest.mark.parametrize("bad", [{"dim": 0}, {"dim": "300"}, {"epochs": 1.5}, {"sample": -1}, {"threads": 0}])
def test_bad_settings(bad):
    with pytest.raises(lsc.LscError, match=f"{next(iter(bad))} must be"):
        lsc.SGNS(**bad)
