import unicodedata

import numpy as np
import pandas as pd
import pytest
from helpers import corpus_of, sentences_of
from hypothesis import given
from hypothesis import strategies as st

import lsc_core as lsc
from lsc_core.corpus.dates import parse_year
from lsc_core.corpus.text.pieces import MAX_SENTENCE


def read(text, **options):
    return sentences_of(corpus_of((1950, text), (1960, "one two"), **options))[:-1]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The well-known cat. It sat!", [["the", "well-known", "cat"], ["it", "sat"]]),
        ("Mr. J. Smith paid $4.50 for B52s", [["mr", "j", "smith", "paid", None, "for", None]]),
        ('He said "go." We went', [["he", "said", "go"], ["we", "went"]]),
        ("a wrapped\nline.\n\nA title\r\n\r\nMore", [["a", "wrapped", "line"], ["a", "title"], ["more"]]),
        ("no stops\nat all", [["no", "stops"], ["at", "all"]]),
        ("this--that—other/thing _italic_", [["this", "that", "other", "thing", "italic"]]),
        ("don’t don't ‘quoted’", [["don't", "don't", "quoted"]]),
        (unicodedata.normalize("NFD", "Café") + " café ﬁsh co\u00adop", [["café", "café", "fish", "coop"]]),
        ("हिन्दी भाषा। दूसरा वाक्य", [["हिन्दी", "भाषा"], ["दूसरा", "वाक्य"]]),
        ("null nan true", [["null", "nan", "true"]]),
        ("我们 喜欢 音乐 。 他们 也 是", [["我们", "喜欢", "音乐"], ["他们", "也", "是"]]),
    ],
)
def test_tokens_and_sentences(text, expected):
    assert read(text) == expected


def test_tokenised_text_is_kept_as_it_is():
    assert read("quis#2 plane_nn . Haus\nnext", tokenised=True) == [
        ["quis#2", "plane_nn", ".", "Haus"],
        ["next"],
    ]


def test_a_rare_word_keeps_its_place():
    corpus = corpus_of((1950, "a rare b 12"), (1960, "b a"), min_count=2)
    assert sentences_of(corpus) == [["a", None, "b", None], ["b", "a"]]
    assert corpus.dropped == {"tokens that are not words": 1, "tokens of rare words": 1}


def test_left_out_documents_are_counted():
    documents = [
        (1950, "aa b-b. aa b-b."),
        (1955, "aa b-b.  aa b-b."),
        (1960, "aa b-b. aa b-b."),
        (None, "a"),
        (1960, " "),
        (1900, "b"),
    ]
    corpus = corpus_of(*documents, periods=[1950, 1960])
    assert corpus.years.tolist() == [1950, 1960]
    assert len(sentences_of(corpus)) == 4
    assert corpus.dropped == {
        "documents without a date": 1,
        "documents without text": 1,
        "documents outside the years": 1,
        "documents repeated within a period": 1,
    }


def test_list_generator_and_frame_agree():
    documents = [("1960-01-01", "b c"), ("1950-01-01", "a b")]
    frame = pd.DataFrame({"Text": ["b c", "a b", None], "Date": pd.to_datetime(["1960", "1950", None])})
    sources = [documents, iter(documents), frame]
    assert len({lsc.read_corpus(source, min_count=1).fingerprint for source in sources}) == 1


def test_text_without_breaks_is_cut():
    assert max(map(len, read("a b " * MAX_SENTENCE))) == MAX_SENTENCE


@given(st.lists(st.tuples(st.integers(1900, 1919), st.text("ab c.\n1é-'\0", max_size=40)), max_size=8))
def test_offsets_and_counts_are_consistent(documents):
    corpus = corpus_of((1900, "x y"), (1919, "y x"), *documents)
    assert corpus.sentences[-1] == len(corpus.tokens)
    assert (np.diff(corpus.sentences) > 0).all()
    assert corpus.documents[-1] == len(corpus.sentences) - 1
    assert (np.diff(corpus.years) >= 0).all()
    parts = [sentences_of(corpus.period(period)) for period in corpus.periods]
    assert [s for part in parts for s in part] == sentences_of(corpus)
    for period, part in zip(corpus.periods, parts, strict=True):
        flat = [word for sentence in part for word in sentence]
        assert corpus.counts[period].tolist() == [flat.count(word) for word in corpus.vocabulary]


@pytest.mark.parametrize(
    "date",
    [
        *(1984, 1984.0, "1984.0", "1984-03-02", "2 March 1984", "03/02/1984", "2. März 1984", "c. 1984"),
        *("30743", "19840302", "1984-03-02T10:30:00+0100", "03.1984", " 1984 ", "1,984", "AD 1984"),
    ],
)
def test_dates(date):
    assert parse_year(date) == 1984


def test_other_dates():
    assert [parse_year(d) for d in ["1980s", "-50", "50 BC", "-0050-03-02", "undated", ""]] == [
        *(1980, -50, -50, -50, None, None)
    ]


@pytest.mark.parametrize("date", ["03/02/84", "'84", "1984-1999", "9000", "19th century"])
def test_unclear_dates_are_refused(date):
    with pytest.raises(lsc.LscError, match="clear year"):
        parse_year(date)


def test_two_digit_years_need_ancient_company():
    with pytest.raises(lsc.LscError, match=r"row 1.*84.*ambiguous"):
        corpus_of((84, "a b"), (1999, "b a"), periods=None)
    assert corpus_of((84, "a b"), (-50, "b a"), periods=None).years.tolist() == [-50, 84]


@pytest.mark.parametrize(
    ("documents", "options", "message"),
    [
        ([(1950, "a b"), (1955, "b a")], {}, "only one period.*1950: 4"),
        ([(1950, "a b"), (1975, "b a")], {}, "period is empty.*1960: 0"),
        ([(1950, "a b"), (1960, "c d")], {"min_count": 5}, "too small"),
        ([(None, "a b")], {}, "no usable documents; documents without a date: 1"),
        (["a b"], {}, r"\(date, text\) pair"),
    ],
)
def test_unusable_corpora(documents, options, message):
    with pytest.raises(lsc.LscError, match=message):
        corpus_of(*documents, **options)


def test_sotu(sotu):
    assert len(sotu.years) == 237
    assert sotu.spelling("Congress") == "congress"
    with pytest.raises(lsc.LscError, match=r"not in the vocabulary.*Did you mean 'government'"):
        sotu.spelling("govermnent")
