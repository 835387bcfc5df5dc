"""Quotations, contexts and neighbours, each against a plain way of finding the same."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import corpus_of, topic_documents, write_csv

import lsc_core as lsc
from lsc_core.uses.index import Index
from lsc_core.uses.nearest import neighbours
from lsc_core.uses.quotes import LONGEST, Quoter, citations
from lsc_core.uses.sides import Sides
from lsc_core.uses.static import StaticEncoder


def test_sentences_are_whole_and_as_written():
    long = " ".join(f"w{'abc'[i % 3]}" for i in range(2 * LONGEST + 20))
    corpus = corpus_of(
        (1950, "First one. “We cut red tape--all of it,” she said (twice).\n\nA heading\n\nRed tape!"),
        (1960, f"{long} tape {long}. Ends with tape"),
        terms="red tape",
    )
    quoter, index = Quoter(corpus), Index(corpus)
    assert quoter.sentences(index.find("red tape").places) == [
        ("“We cut ", "red tape", "--all of it,” she said (twice)."),
        ("", "Red tape", "!"),
    ]
    assert quoter.sentences(*index.find("she said")[1:])[0][1:] == ("she said", " (twice).")
    assert quoter.sentences(index.find("heading").places) == [("A ", "heading", "")]
    (before, _, after), last = quoter.sentences(index.find("tape").places[-2:])
    assert (before[0], len(before.split()), len(after.split()), after[-1]) == (
        "…",
        LONGEST + 1,
        LONGEST + 1,
        "…",
    )
    assert last == ("Ends with ", "tape", "")


def test_many_sentences_are_the_same_as_one_at_a_time(sotu):
    places = np.random.default_rng(0).choice(np.flatnonzero(sotu.tokens >= 0), 500)
    documents = sotu.document_tokens.searchsorted(places, "right") - 1
    singly = [
        sotu.text.sentence(d, p - sotu.document_tokens[d]) for d, p in zip(documents, places, strict=True)
    ]
    assert Quoter(sotu).sentences(places) == singly


def test_each_citation_names_one_document(tmp_path, sotu):
    rows = [(1950, "a b", "Letter", "x1"), (1950, "b c", "Letter", "x2"), (1960, "c d", "Letter", "x3")]
    rows += [(1970, "d e", "Note", "x4"), (1970, "e f", "Note", "x4")]
    source = write_csv(tmp_path / "t.csv", rows, ["date", "text", "title", "shelfmark"])
    names = citations(corpus := lsc.read_corpus(source, periods=10, min_count=1))
    assert len(set(names)) == 5
    assert all("Letter" in name for name in names[:3]) and "1960" in names[2]
    assert len(set(citations(sotu))) == len(sotu.dates)
    assert citations(replace(corpus, sources=["Letter"] * 5)) == [
        "Letter, 1950, shelfmark: x1",
        "Letter, 1950, shelfmark: x2",
        "Letter, 1960",
        "Letter, 1970, shelfmark: x4, document 4",
        "Letter, 1970, shelfmark: x4, document 5",
    ]


@pytest.fixture(scope="module")
def topics():
    corpus = corpus_of(*topic_documents())
    return corpus, Index(corpus), StaticEncoder(corpus)


def test_contexts_are_counted_by_documents(topics):
    corpus, index, encoder = topics
    term, uses = index.find("mover"), index.every("mover")
    masks = [uses.periods < 2, uses.periods >= 2]
    told = Sides(index, encoder).of(term, [uses.places[mask] for mask in masks])
    for side, mask, topic in zip(told, masks, ("ba", "be"), strict=True):
        assert [corpus.vocabulary[word][:2] for word in side.contexts] == [topic] * 8
        for word, shares in zip(side.contexts, side.shares, strict=True):
            has = (uses.windows == word).any(axis=1)
            assert shares.tolist() == [
                len(set(uses.documents[m & has])) / len(set(uses.documents[m])) for m in (mask, ~mask)
            ]
        assert len(set(index.at(side.places).documents)) == 4 and set(side.places) <= set(uses.places[mask])


def test_neighbours_have_the_highest_cosines(topics):
    corpus, rng = topics[0], np.random.default_rng(0)
    means = rng.normal(size=(len(corpus.vocabulary), 8)).astype(np.float32)
    uses = means[:100, None] + rng.normal(size=(100, 4, 8)).astype(np.float32)
    cosines = uses @ (means / np.linalg.norm(means, axis=1, keepdims=True)).T
    cosines[np.arange(100), :, np.arange(100)] = -np.inf
    found = neighbours(corpus, corpus.vocabulary[:100], uses, means, 5, np.array([1, 3]))
    assert (found == np.argsort(-cosines)[:, [1, 3], :5]).all()
