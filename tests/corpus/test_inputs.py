"""Odd but realistic input gives the right result, a caution or a message."""

import pytest
from helpers import topic_documents, write_csv

import lsc_core as lsc
from lsc_core.corpus.dates import parse_year
from lsc_core.report import findings


def test_a_handful_of_documents_has_no_power_curve():
    analysis = lsc.Analysis(topic_documents(years=(1950, 1960), documents=1, sentences=600), threads=1)
    assert "too few ordinary words" in findings.power(analysis)
    assert "easily missed" in findings.summary(analysis)


@pytest.mark.parametrize(
    ("date", "year"),
    [
        ("c. 1200 BC", -1200),
        ("20180101T1200", 2018),
        ("19840302120000", 1984),
        (19840302.0, 1984),
        ("0000-00-00", None),
    ],
)
def test_dates_with_an_era_a_time_or_no_value(date, year):
    assert parse_year(date) == year


@pytest.mark.parametrize("date", ["03.84", "01121201"])
def test_a_month_is_not_taken_for_a_year(date):
    with pytest.raises(lsc.LscError, match="clear year"):
        parse_year(date)


A, B = "The first text has six words.", "And so has the second one."


def test_a_table_without_a_header_does_not_lose_its_first_row(tmp_path):
    path = write_csv(tmp_path / "a.csv", [(1960, B), (1970, A)], header=(1950, A))
    with pytest.raises(lsc.LscError, match="no column names"):
        lsc.read_corpus(path, min_count=1)


@pytest.mark.parametrize("name", ["word_count", "birth_year"])
def test_other_numbers_do_not_date_a_document(tmp_path, name):
    path = write_csv(tmp_path / "a.csv", [(1500, A), (1800, B)], header=(name, "text"))
    with pytest.raises(lsc.LscError, match="--date-column"):
        lsc.read_corpus(path, min_count=1)
    assert lsc.read_corpus(path, min_count=1, date_column=name).periods == (1500, 1800)


def test_a_conllu_date_may_come_before_newdoc(tmp_path):
    path, documents = tmp_path / "a.conllu", [(1950, "a"), (1950, "b"), (1960, "c")]
    blanks = "\t_" * 8
    path.write_text("".join(f"# date = {year}\n# newdoc\n1\t{word}{blanks}\n\n" for year, word in documents))
    assert lsc.read_corpus(path, min_count=1).years.tolist() == [1950, 1950, 1960]


def test_tei_joins_broken_words_and_parts_numbered_divisions(tmp_path):
    path = tmp_path / "a.xml"
    path.write_text('<TEI><text><div1>gov-\n<lb break="no"/>ern</div1><div1>well</div1></text></TEI>')
    assert lsc.read_corpus(path, min_count=1, dated=False).vocabulary == ("govern", "well")


def test_xml_in_a_multibyte_encoding_gets_a_message(tmp_path):
    (tmp_path / "a.xml").write_text('<?xml version="1.0" encoding="Shift_JIS"?><TEI/>')
    with pytest.raises(lsc.LscError, match="UTF-8"):
        lsc.read_corpus(tmp_path / "a.xml")


def test_half_an_emoji_can_be_quoted(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"year": 1950, "text": "so \\ud83d"}\n{"year": 1960, "text": "no"}')
    assert lsc.read_corpus(tmp_path / "a.jsonl", min_count=1).text.around(0, 0) == ("", "so", "\ufffd")


def cautions(documents, **settings):
    return " ".join(findings.cautions(lsc.Analysis(documents, threads=1, **settings)))


def test_cautions_about_sentences_and_lost_documents():
    documents = list(topic_documents(sentences=1))
    notes = cautions(documents + [(None, A)] * 20, min_count=1)
    assert "single sentence" in notes
    assert "20 without a date" in notes


def test_a_column_that_follows_the_date_cannot_be_allowed_for():
    documents = [
        {"year": year, "text": text, "period": "early" if year < 1970 else "late"}
        for year, text in topic_documents(documents=5, sentences=5)
    ]
    notes = cautions(documents, stratify="period")
    assert "both before and after 1970" in notes
    assert "allows for that" not in notes
