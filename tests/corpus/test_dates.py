from datetime import UTC, date, datetime

import pytest
from helpers import corpus_of
from hypothesis import given, settings
from hypothesis import strategies as st

import lsc_core as lsc
from lsc_core.corpus.dates import DateColumn, parse_date

UNSURE = "days and months that could be either way round (see --date-order)"


@pytest.mark.parametrize(
    "text",
    [
        *("1984-03-22", "1984/3/22", "1984.03.22", "19840322", "22.03.1984", "3/22/1984 10:30 PM", "30763"),
        *(
            "22 March 1984",
            "March 22nd, 1984",
            "22-Mar-1984",
            "1984-Mar-22",
            "22. März 1984",
            "1984年3月22日",
        ),
        *("Thu Mar 22 20:19:24 +0000 1984", "Thu, 22 Mar 1984 10:00:00 GMT+0100 (CET)", "22 марта 1984 г."),
        *(
            "March 22, 1984 Thursday 5:30 PM EST",
            "jeudi 22 mars 1984",
            "22 de marzo de 1984",
            "1984. 03. 22.",
        ),
        *(
            "1984-03-22T23:30:00-05:00",
            "19840322T1200",
            "19840322120000",
            "1984032212",
            "448800000",
            "448800000.5",
        ),
        *("448800000000", "4.488e+11", "448800000000000", "448800000000000000", "1984-03-22T10:30Z"),
    ],
)
def test_a_day(text):
    assert parse_date(text)[:3] == (1984, 3, 22)


@pytest.mark.parametrize(
    ("text", "month"),
    [
        *((text, 3) for text in ["198403", "1984-03", "03/1984", "03.1984", "March 1984", "1984-03-00"]),
        *((text, 3) for text in ["2-3 March 1984", "1984-03-00 March 1984"]),
        *(
            (text, 0)
            for text in ["1984.5", "1984-85", "1984Q1", "March-April 1984", "Spring 1984", "03/02/1984"]
        ),
        ("1984-02-30", 2),
    ],
)
def test_only_what_is_certain_is_kept(text, month):
    assert parse_date(text)[:3] == (1984, month, 0)


@settings(max_examples=60, derandomize=True)
@given(st.lists(st.dates(date(1680, 1, 1), date(2100, 1, 1)), min_size=1), st.sampled_from([10**3, 10**9]))
def test_the_unix_times_of_pandas(days, unit):
    days = [*days, date(1970, 1, 1), date(1970, 2, 1), date(1976, 4, 15)]
    cells = [str(int(datetime(*day.timetuple()[:3], tzinfo=UTC).timestamp()) * unit) for day in days]
    assert [date(*found[:3]) for found in map(DateColumn(None, cells).read, cells)] == days


def test_unix_times_of_two_units_are_refused_and_zero_is_no_date():
    assert DateColumn(None, ["1400000000"]).read("0") is None
    with pytest.raises(lsc.LscError, match="same unit"):
        corpus_of((1400000000, "a b"), (1500000000123, "b a"))


@pytest.mark.parametrize(
    ("others", "order", "expected"),
    [
        (["25/12/1999"], None, "1984-02-03"),
        (["12/25/1999"], None, "1984-03-02"),
        (["1999"], "dmy", "1984-02-03"),
        (["1999"], "MDY", "1984-03-02"),
        (["1999-12-25"], None, 1984),
        (["25/12/1999", "12/25/1999"], None, 1984),
    ],
)
def test_the_column_shows_the_order_of_day_and_month(others, order, expected):
    corpus = corpus_of(("03/02/1984", "a b"), *((date, "b a") for date in others), date_order=order)
    assert corpus.date(0) == expected
    assert corpus.dropped.get(UNSURE) == (1 if expected == 1984 else None)


def test_rows_that_are_left_out_still_show_the_order():
    documents = [("03/02/1984", "a b"), ("03/02/1994", "b a"), ("25/12/2020", "c")]
    assert corpus_of(*documents, years="1980-1999").date(0) == "1984-02-03"


def test_each_table_has_its_own_order(tmp_path):
    (tmp_path / "uk.csv").write_text("date,text\n03/02/1984,a\n25/12/1999,b\n")
    (tmp_path / "us.csv").write_text("date,text\n03/02/1985,c\n12/26/1999,d\n")
    assert lsc.read_corpus(tmp_path, min_count=1).dates.tolist()[:2] == [19840203, 19850302]


def test_a_wrong_order_is_refused():
    with pytest.raises(lsc.LscError, match=r"row 1: .* not in the order mdy"):
        corpus_of(("25/12/1999", "a b"), date_order="mdy")
    with pytest.raises(lsc.LscError, match="date_order must be dmy"):
        corpus_of(("25/12/1999", "a b"), date_order="british")
