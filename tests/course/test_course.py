"""The library behind the lessons."""

import re
from collections import Counter
from pkgutil import resolve_name

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lsc_core as lsc
from lsc_core import contexts, course, measures
from lsc_core._support.files import SHIPPED
from lsc_core.course import studies
from lsc_core.course.exercises import CASES

CONLLU = """\
# text = Cats don't purr.
1\tCats\tcat\tNOUN\t_\t_\t4\tnsubj\t_\t_
2-3\tdon't\t_\t_\t_\t_\t_\t_\t_\t_
2\tdo\tdo\tAUX\t_\t_\t4\taux\t_\t_
3\tn't\t_\tPART\t_\t_\t4\tadvmod:neg\t_\t_
4\tpurr\tpurr\tVERB\t_\t_\t0\troot\t_\t_
4.1\tloudly\tloudly\tADV\t_\t_\t_\t_\t4:advmod\t_
5\t.\t.\tPUNCT\t_\t_\t4\tpunct\t_\t_
"""


def cells(space):
    return {key: n for key, n in course.table(space).stack().items() if n}


def corpus_of(documents):
    texts = [(0, "\n".join(map(" ".join, document))) for document in documents]
    return lsc.read_corpus(texts, min_count=1, tokenised=True, dated=False)


def near(runs, offsets):
    return [
        (word, offset, run[i + offset])
        for run in runs
        for i, word in enumerate(run)
        for offset in offsets
        if 0 <= i + offset < len(run)
    ]


@settings(derandomize=True, deadline=None, max_examples=25, database=None)
@given(st.lists(st.lists(st.text("abcd", min_size=1, max_size=6), min_size=1, max_size=3), max_size=3))
def test_contexts_agree_with_plain_loops(documents):
    documents = [["ab"], *documents]
    corpus, sentences = corpus_of(documents), [sentence for document in documents for sentence in document]
    whole = ["".join(document) for document in documents]
    for across, runs in [(False, sentences), (True, whole)]:
        expected = Counter((word, other) for word, _, other in near(runs, [-2, -1, 1, 2]))
        assert cells(contexts.window_counts(corpus, 2, across_sentences=across, threads=1)) == expected
    expected = Counter((word, f"{offset:+} {other}") for word, offset, other in near(sentences, [-2, 1]))
    assert cells(contexts.position_counts(corpus, [-2, 1])) == expected
    expected = Counter((word, f"document {i}") for i, text in enumerate(whole, 1) for word in text)
    assert cells(contexts.document_counts(corpus)) == expected


def test_a_blanked_word_keeps_its_place():
    corpus = contexts.without(corpus_of([["abcd"]]), ["b"])
    assert course.pair_scores(contexts.position_counts(corpus)).to_dict() == {"c d": 1}


@pytest.mark.parametrize("text", [CONLLU, "\ufeff" + CONLLU.replace("\n", "\r\n")])
def test_dependency_contexts_by_hand(tmp_path, text):
    (tmp_path / "a.conllu").write_bytes(text.encode())
    space = contexts.dependency_counts(tmp_path / "a.conllu")
    links = {"cat": "nsubj", "do": "aux", "n't": "advmod:neg"}
    expected = {("purr", f"{relation} {word}"): 1 for word, relation in links.items()}
    assert cells(space) == expected | {(word, f"{relation}-of purr"): 1 for word, relation in links.items()}
    assert set(contexts.relations(space)) == {r + end for r in links.values() for end in ("", "-of")}


@pytest.mark.parametrize("name", ["en_pronouns-ud-test.conllu", "la_circse-ud-dev.conllu"])
def test_every_arc_of_a_real_treebank_is_counted_twice(data, name):
    path = data / "formats" / name
    rows = [line.split("\t") for line in path.read_text("utf-8").splitlines() if re.match(r"\d+\t", line)]
    arcs = sum(row[7] not in ("root", "punct") for row in rows)
    assert contexts.dependency_counts(path).vectors.sum() == 2 * arcs


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "Cannot read .*a.conllu"),
        (b"", "no dependencies"),
        (b"1\tcats\t_\t_\t_\t_\t_\t_\t_\t_\n", "no dependencies"),
        (b"Just some text.\n", "CoNLL-U has 10"),
        (CONLLU.replace("Cats", "Caf\xe9s").encode("latin-1"), "UTF-8"),
    ],
)
def test_a_bad_treebank_gets_one_message(tmp_path, content, message):
    if content is not None:
        (tmp_path / "a.conllu").write_bytes(content)
    with pytest.raises(lsc.LscError, match=message):
        contexts.dependency_counts(tmp_path / "a.conllu")


def test_a_concordance_stays_in_the_sentence_and_hides_every_use():
    corpus = course.toy_corpus("We tax 12 teas. Tax is tax.")
    lines = course.concordance(corpus, "Tax", width=2, mask="___").splitlines()
    assert lines == ["    we  ___  · teas", "        ___  is ___", "___ is  ___"]


def test_nearest_knows_distances_from_similarities():
    toy = course.from_table({"tea": [12, 4], "cocoa": [3, 1], "rum": [3, 4], "ship": [5, 12]}, "ab")
    winners = {measures.euclidean: "rum", measures.cosine: "tea", measures.jensen_shannon: "tea"}
    assert {measure: course.nearest(toy, "cocoa", measure).index[0] for measure in winners} == winners


def test_a_verdict_names_only_rows_that_are_clearly_behind():
    results = pd.DataFrame({"rho": [0.1, 0.5, 0.4], "low": [0, 0.4, 0.3], "high": [0.2, 0.6, 0.5], "n": 9})
    assert course.verdict(results.set_axis(["x", "y", "z"]), "pairs").endswith(
        "for “y”. Intervals wholly below that one: “x”."
    )


def test_nothing_can_be_guessed_in_random_text():
    words = np.random.default_rng(0).integers(50, size=(2000, 10)).astype(str)
    game = studies.guessing_game(corpus_of([words]))
    assert game["the program"].mean() < 3 / 50


def test_controls_change_the_result_and_show_errors_as_text(monkeypatch):
    shown = []
    monkeypatch.setattr("IPython.core.display_functions.display", lambda data, **_: shown.append(data))
    corpus = corpus_of([[["<b>", "tax", "tea"]]])
    box = course.explore(lambda word, n: course.concordance(corpus, word, width=n), word="tea", n=([1, 2], 1))
    box._ipython_display_()
    assert shown[-1]["text/plain"] == "tax  tea"
    box.controls["n"].value = 2
    assert "&lt;b&gt; tax  tea" in shown[-1]["text/html"]
    box.controls["word"].value = " <script> "
    assert "&#x27;&lt;script&gt;&#x27; is not in the vocabulary" in shown[-1]["text/html"]
    for text in ("", "tax tea"):
        box.controls["word"].value = text
        assert "Type one word" in shown[-1]["text/html"]


@pytest.mark.parametrize("name", CASES)
def test_no_check_is_passed_by_a_constant(name, capsys):
    for answer in [*(case[-1] for case in CASES[name]), "text", {}, [[1], [1, 2]], np.nan, np.ones(3)]:

        def constant(*arguments, answer=answer):
            return answer

        constant.__name__ = name
        course.check(constant)
        assert capsys.readouterr().out.startswith("Not right yet")


def test_a_function_that_fails_gets_one_sentence(capsys):
    def smoothed(counts, alpha):
        return counts[2]

    def kwic(tokens): ...

    def distance_from_cosine(cosine):
        return {1: np.float64(0), 0: np.sqrt(2)}.get(cosine)

    def pmi_bits(*counts):
        return np.float64(0.5)

    for function in (smoothed, kwic, distance_from_cosine, pmi_bits):
        course.check(function)
    crash, signature, partial, wrong = capsys.readouterr().out.splitlines()
    assert "but stopped at “return counts[2]” with IndexError" in crash
    assert "but stopped with TypeError" in signature
    assert partial.endswith("distance_from_cosine(0.5) should give 1, but gave None.")
    assert wrong.endswith("but gave 0.5.")


def test_a_misnamed_exercise_gets_a_hint():
    def kwik(): ...

    with pytest.raises(lsc.LscError, match="Did you mean 'kwic'"):
        course.check(kwik)
    with pytest.raises(lsc.LscError, match="no quotes"):
        course.check("kwic")


def test_a_skipped_parameters_cell_is_named():
    with pytest.raises(lsc.LscError, match="cell above"):
        course.Lesson({})


def test_a_tiny_corpus_is_refused():
    with pytest.raises(lsc.LscError, match="too small for the course"):
        course.Lesson({"corpus": [(0, "We tax tea. " * 20)], "words": None, "seed": 0})
    with pytest.raises(lsc.LscError, match="takes four or more"):
        studies.alternate_documents(corpus_of([["ab"], ["ba"]]))


def test_thin_periods_are_passed_over_and_one_full_period_is_not_enough():
    full = " ".join(f"w{i}" for i in range(200)) + "\n"

    def lesson(*repeats):
        texts = [(1900 + i, f"year{i} " + full * n) for i, n in enumerate(repeats)]
        return course.Lesson({"corpus": texts, "periods": 1, "tokenised": True, "min_count": 1})

    chosen = lesson(1, 10, 1, 10, 10, 9)
    assert (chosen.first, chosen.last, len(chosen.common)) == (1901, 1904, 200)
    with pytest.raises(lsc.LscError, match="wider periods"):
        lesson(1, 10, 9)


def test_each_function_in_the_map_of_topics_exists_and_is_used_by_its_lesson():
    manual = (SHIPPED / "docs" / "course.md").read_text("utf-8").split("## Where each topic")[1]
    rows = re.findall(r"^\| [^|]+ \| (\d) \| (.+) \|$", manual, re.MULTILINE)
    assert {number for number, _ in rows} == set("12345678")
    for number, functions in rows:
        (lesson,) = (SHIPPED / "notebooks" / "course").glob(f"{number}_*.ipynb")
        for name in re.findall(r"`([\w.]+)`", functions):
            assert callable(resolve_name(f"lsc_core.{name}"))
            assert re.search(rf"\b{name.split('.')[-1]}\b", lesson.read_text("utf-8")), name
