import unicodedata

import numpy as np
import pytest
from gensim.models import KeyedVectors
from helpers import corpus_of, sentences_of
from hypothesis import given, settings
from hypothesis import strategies as st

import lsc_core as lsc
from lsc_core.corpus.terms import find


def corpus_with(text, **options):
    return corpus_of((1950, text), (1960, "one two"), **options)


def read(text, **options):
    """With a bar between sentences, and # for a token that is no word."""
    sentences = sentences_of(corpus_with(text, **options))[:-1]
    return " | ".join(" ".join(word or "#" for word in sentence) for sentence in sentences)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            '<p>it&#39;s <a href="https://example.org">fine</a> &amp; good https://t.co/x</p>',
            "it's fine good",
        ),
        ("we haven';t; the dogs'; cats", "we haven't the dogs cats"),
        ("\x1b[1;31mred\x1b[0m and \x1b]0;title\x07bl\x1b[Kue", "red and blue"),
        ("<P CLASS=x>one</P><p hidden id='a>b'><b>T</b>wo<br />\nlines.</p>", "one | two lines"),
        (
            "<!DOCTYPE html><style>p {top: 0}</style><script>if (a<b) go()</script><!-- <b>x</b> -->seen",
            "seen",
        ),
        ("&lt;p&gt;caf&amp;eacute;&amp;nbsp;it&amp;#x2019;s&lt;/p&gt;", "café it's"),
        ('<?xml version="1.0"?><doc><![CDATA[inside]]></doc><img src=a.png?x=1 alt="a cat"/>', "inside"),
        (
            "if a<b and c>d or x < y, <Jane Doe> R&D this&nothing;",
            "if a b and c d or x y jane doe r d this nothing",
        ),
        ("use <script> tags", "use tags"),
        ("[b]bold[/b] [url=http://a.org]link[/url] {{cite web}} [[Page|shown]]", "bold link shown"),
        ("see [the page](https://a.org/b_c) or [this](/wiki/Page).", "see the page or this"),
        ("At www.a.org/b?c=d. Write to jo.b@a.co.uk, bit.ly/x or bbc.co.uk now", "at | write to or now"),
        ("and/or U.S./Japan the end.Then", "and or u s japan the end then"),
        ("a\x07 \x01b c\x00d it\x92s \u2764\ufe0flove", "a b c d it's love"),
        ("pe\ufffdple of \ufffd note", "# of # note"),
    ],
)
def test_markup_is_no_word(text, expected):
    assert read(text) == expected


def test_markup_is_counted_and_can_stay():
    text = "<b>bold</b> http://a.org"
    assert corpus_with(text).dropped == {"tags and control codes": 2, "links": 1}
    assert read(text, clean="none") == read(text, clean="breaks,copies") == "b bold b http a org"


@pytest.mark.parametrize(
    ("broken", "elsewhere", "expected"),
    [
        ("govern-\nment", "", "government"),
        ("govern\u00ad\nment govern¬\r\nment govern¬ ment govern\u2010 \n ment", "", "government " * 4),
        ("Govern-<br>\nment", "they govern", "government"),
        ("in-\ncom-\nplete", "", "incomplete"),
        ("well-\nknown", "a well-known man", "well-known"),
        ("well-\nknown", "well it is known", "well-known"),
        ("some-\nthing", "some thing or something", "something"),
        ("to-\nday", "to-day to-day today", "to-day"),
        ("to-\nday", "to-day today today", "today"),
        ("mother-in-\nlaw", "father-in-law", "mother-in-law"),
        ("Anglo-\nSaxon", "", "anglo-saxon"),
        ("pre-\nand post-war", "", "pre and post-war"),
        ("Regie⸗\nrung", "", "regierung"),
        ("govern- ment govern-\n\nment", "the government", "government government"),
        ("went in- to see", "in in to to into", "went in to see"),
        ("he said-\n\nThen", "", "he said | then"),
        ("p ¬ q 1914-\n1918", "", "p q # #"),
    ],
)
def test_broken_words(broken, elsewhere, expected):
    assert read(f"{broken}. {elsewhere}") == " | ".join(filter(None, [expected.strip(), elsewhere]))


def test_breaks_can_stay():
    assert read("govern-\nment.", clean="markup") == "govern ment"


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("l'homme d’homme un homme", None, "l' homme d' homme un homme"),
        ("«L'État» qu'il n'y jusqu'à dell'arte c'è", None, "l' état qu' il n' y jusqu' à dell' arte c' è"),
        (
            "aujourd'hui quelqu'un chef-d'œuvre col·lecció",
            "fr",
            "aujourd'hui quelqu'un chef-d'œuvre col·lecció",
        ),
        ("it's o'clock O'Hara ma'am y'all d'you c'mon", None, "it's o'clock o'hara ma'am y'all d'you c'mon"),
        ("İnsan insan " + unicodedata.normalize("NFD", "İnsan"), None, "insan insan insan"),
        ("Irmak ırmak IRMAK İNSAN", None, "ırmak ırmak ırmak insan"),
        ("Irmak", "tr-TR", "ırmak"),
        ("It Is ırmak", "en", "it is ırmak"),
        ("It Is ırmak" + " so" * 30, None, "it is ırmak" + " so" * 30),
        ("human_rights _very_ __good__", None, "human_rights very good"),
        (
            "我们非常喜欢古典音乐。他们用iPhone听音\n乐！",
            None,
            "我们 非常 喜欢 古典 音乐 | 他们 用 iphone 听 音乐",
        ),
        ("私は毎日コーヒーを飲む。", "ja", "私 は 毎日 コーヒー を 飲む"),
        ("ฉันชอบกินข้าว", None, "ฉัน ชอบ กิน ข้าว"),
        ("床前明月光\n疑是地上霜", None, "床 前 明 月光 | 疑 是 地上 霜"),
        ("我们 都 喜欢 古典音乐 。", None, "我们 都 喜欢 古典音乐"),
        ("བོད་ ཀྱི་ སྐད་ཡིག་ ཡིན།", None, "བོད ཀྱི སྐད་ཡིག ཡིན"),
    ],
)
def test_languages(text, language, expected):
    assert read(text, language=language) == expected


@pytest.mark.parametrize(
    ("text", "tokenised"),
    [("床前明月光\n疑是地上霜", True), *(("ང་བོད་པ་ཡིན། ཁོང་སློབ་གྲྭ་ལ་འགྲོ།", flag) for flag in (True, False))],
)
def test_clauses_are_not_taken_for_words(text, tokenised):
    with pytest.raises(lsc.LscError, match="segmenter"):
        read(text, tokenised=tokenised)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"clean": "markpu"}, "Did you mean 'markup'"), ({"language": "Turkish"}, "a code")],
)
def test_unknown_options(options, message):
    with pytest.raises(lsc.LscError, match=message):
        read("a b", **options)


def test_tokenised_text_is_not_cleaned():
    assert (
        read("<b> &amp; http://a.org l'homme İ go-\nne", tokenised=True)
        == "<b> &amp; http://a.org l'homme İ go- | ne"
    )


def test_an_annotators_token_is_one_word(tmp_path):
    forms = ["It", "'s", "the", "U.S.", ",", "we", "'ll", "see", "42"]
    lines = "".join("\t".join([str(i), form, *"_" * 8]) + "\n" for i, form in enumerate(forms, 1))
    (file := tmp_path / "a.conllu").write_text(f"# date = 1950\n{lines}\n# date = 1960\n{lines}")
    corpus = lsc.read_corpus(file, 10, min_count=1)
    assert sentences_of(corpus)[0] == ["it", "'s", "the", "u.s.", "we", "'ll", "see", None]
    assert find(corpus, "U.S.").places.tolist() == [3, 11]


@pytest.mark.parametrize(
    ("text", "word", "expected"),
    [
        ('No. He said: "Peace, Mr. Smith!" Yes.', "peace", ('He said: "', "Peace", ', Mr. Smith!"')),
        ("A title\n\nWar/peace (again)\n\nMore.", "peace", ("War/", "peace", " (again)")),
        ("Voici l’homme, enfin.", "homme", ("Voici l’", "homme", ", enfin.")),
        ("Our (human\nrights).", "human rights", ("Our (", "human rights", ").")),
        ("<p>The govern-\nment http://a.org fell.</p>", "fell", ("The government ", "fell", ".")),
        ("你好。我们喜欢“音乐”。再见。", "音乐", ("我们喜欢“", "音乐", "”。")),
        ("a " * 99 + "peace" + " b" * 99, "peace", ("… " + "a " * 60, "peace", " b" * 60 + " …")),
    ],
)
def test_whole_sentences(text, word, expected):
    for corpus in (corpus_with(text), corpus_with(text, terms=word)):
        _, (place,), length = find(corpus, word)
        assert corpus.text.sentence(0, place, length) == expected


BITS = [
    *"aB -\n.,'_<>&;\0\x01\x02\x03\x04¬音",
    "l'a",
    "<p>",
    "a B",
    "http://a",
    "音乐很好",
    "\u00ad",
    "e\u0301",
]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(BITS), max_size=25).map("".join), st.sampled_from(["all", "none"]))
def test_every_token_can_be_quoted(text, clean):
    corpus = corpus_with(f"x y z. {text}", terms="a b", clean=clean)
    assert len(corpus.text.cases) == len(corpus.text.pauses) == len(corpus.tokens)
    for place, token in enumerate(corpus.tokens[: corpus.document_tokens[1]]):
        if token >= 0:
            letters = [c for c in corpus.vocabulary[token] if c.isalpha()]
            word = unicodedata.normalize("NFC", corpus.text.sentence(0, place)[1].lower())
            assert [c for c in word if c.isalpha()] == letters


def test_a_token_may_look_like_a_row():
    text = "we want peace now\npeace_1950 is a word\n" * 10 + "x y\n" * 900
    corpus = corpus_of((1950, text), (1960, text), tokenised=True)
    fit = lsc.TemporalReferencing(lsc.PPMI()).fit(corpus, ["peace", "want"])
    space = fit.space(1950)
    assert {"peace_1950", "peace_1950*", "peace_1960", "want_1950"} <= set(space.words)
    assert fit.distance(1950, 1960)["peace"] == pytest.approx(0, abs=1e-6)
    assert fit.neighbours("peace", 1950).index[0] == "peace_1960"


def test_keys_with_spaces_read_back(tmp_path):
    vectors = np.arange(12, dtype=np.float32).reshape(4, 3)
    lsc.Space(("new york", "a b", "a_b", "new"), vectors, np.ones(4)).save_word2vec(tmp_path / "v.bin")
    keyed = KeyedVectors.load_word2vec_format(tmp_path / "v.bin", binary=True)
    assert keyed.index_to_key == ["new_york", "a_b_", "a_b", "new"]
    assert np.array_equal(keyed.vectors, vectors)
