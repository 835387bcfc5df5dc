import numpy as np
import pytest
from helpers import corpus_of, topic_documents

from lsc_core.uses import static
from lsc_core.uses.index import REACH, Index


@pytest.mark.parametrize("batch", [3, 1000])
def test_followers_are_counted_within_the_sentence(batch, monkeypatch):
    monkeypatch.setattr(static, "_BATCH", batch)
    corpus = corpus_of((1950, "aa bb cc aa. bb 7 cc. aa"), (1960, "aa bb"))
    counts, words = static._followers(corpus, (1, 2)).todok(), corpus.vocabulary
    found = {f"{words[i]} {words[j]}": n for (i, j), n in counts.items()}
    assert found == {"aa bb": 2, "aa cc": 1, "bb cc": 2, "bb aa": 1, "cc aa": 1}


def test_a_use_is_its_contexts_weighed_by_side_and_nearness():
    corpus = corpus_of(*topic_documents(documents=3, sentences=100))
    encoder = static.StaticEncoder(corpus)
    uses = Index(corpus).every("mover")
    steps = [*range(-REACH, 0), *range(1, REACH + 1)]
    nearness = [1, 1, 2.2 / 3, 0.55, 0.44, 0.4, 0.4, 0.4]
    for window, vector in zip(uses.windows, encoder.encode(uses), strict=True):
        known = [(step, word) for step, word in zip(steps, window, strict=True) if word >= 0]
        total = sum(
            encoder._contexts[{-1: 0, 1: 1}.get(step, 2 if step < 0 else 3), word] * nearness[abs(step) - 1]
            for step, word in known
        )
        assert vector == pytest.approx(total / np.linalg.norm(total), abs=1e-5)


def test_a_context_stands_for_the_words_that_are_found_on_that_side_of_it():
    # What follows "to" comes before "it", and what follows "it" comes before "to".
    text = "to eat it. to see it. it rains to. it snows to. to probe. probe it. it probe."
    corpus = corpus_of((1950, text), (1960, text))
    encoder = static.StaticEncoder(corpus)
    uses = Index(corpus).every("probe")
    after_to, _, after_it = encoder.encode(uses)[:3]
    (eat, *_), (rains, *_) = (encoder.encode(Index(corpus).every(word)) for word in ("eat", "rains"))
    assert after_to @ eat > after_to @ rains
    assert after_it @ rains > after_it @ eat
