import datetime

import numpy as np
import pandas as pd
import pytest
from helpers import corpus_of, sentences_of, topic_documents
from hypothesis import given
from hypothesis import strategies as st

import lsc_core as lsc
from lsc_core.corpus import calendar
from lsc_core.corpus.periods import divide, parse_periods
from lsc_core.corpus.terms import find


def daily(first, last):
    return np.array([int(f"{day:%Y%m%d}") for day in pd.date_range(first, last)])


def names(periods, dates):
    return divide(parse_periods(periods), dates, np.ones(len(dates), int))[0]


def test_periods_in_every_form():
    forms = [10, "10", "decade", "Months", "1950, 1990", [1950, 1990], "-100,0", "2020,2020-03"]
    assert list(map(parse_periods, forms)) == [
        *(
            10,
            10,
            10,
            "month",
            (19500000, 19900000),
            (19500000, 19900000),
            (-1000000, 0),
            (20200100, 20200300),
        )
    ]
    for bad in [0, "ten", "1990,1950", 2.5, True, "1950-1990", "", "2020-01,2020-13", "2021-01,2021-02-30"]:
        with pytest.raises(lsc.LscError, match="periods must be"):
            parse_periods(bad)


@given(st.dates())
def test_the_calendar_agrees_with_pythons(day):
    date = calendar.code(day.year, day.month, day.day)
    assert calendar.label(date) == day.isoformat()
    assert calendar.first_days(date).item() == calendar.last_days(date).item() == day
    assert calendar.of_days(np.array([day], "M8[D]")).tolist() == [date]
    assert calendar.last_days(calendar.code(day.year)).item() == datetime.date(day.year, 12, 31)


@given(st.lists(st.integers(-800, 2030), min_size=2, unique=True))
def test_chosen_periods_are_few_and_full(years):
    starts, places = divide(None, np.array(years) * 10_000, np.ones(len(years), int))
    assert 2 <= len(starts) <= 7
    assert places.tolist() == (np.searchsorted(starts, years, side="right") - 1).tolist()
    assert set(places) == set(range(len(starts)))


def test_a_stray_date_does_not_decide_the_periods():
    years = np.array([1066, *range(1950, 2000), *range(1950, 2000)])
    assert names(None, years * 10_000)[1:] == (1960, 1970, 1980, 1990)


@pytest.mark.parametrize(
    ("periods", "first", "last", "expected"),
    [
        (None, "2020-01-01", "2020-12-31", [f"2020-{month:02}" for month in range(1, 13)]),
        (None, "2019-01-01", "2020-12-31", [f"{y}-{m:02}" for y in (2019, 2020) for m in (1, 4, 7, 10)]),
        (None, "2018-01-01", "2020-12-31", [2018, 2019, 2020]),
        (None, "2020-03-04", "2020-03-22", ["2020-03-02", "2020-03-09", "2020-03-16"]),
        ("quarter", "2019-12-31", "2020-04-01", ["2019-10", "2020-01", "2020-04"]),
        ("2020-01,2020-03-15", "2019-01-01", "2020-12-31", ["2020-01-01", "2020-03-15"]),
        (1, "2019-12-01", "2020-01-31", [2019, 2020]),
    ],
)
def test_short_periods(periods, first, last, expected):
    assert list(names(periods, daily(first, last))) == expected


def test_a_date_that_is_too_coarse_is_never_guessed():
    documents = [("2020-01-31", "a b"), ("2020-02", "b a"), ("2020", "a a")]
    corpus = corpus_of(*documents, periods="month")
    assert [corpus.date(i) for i in range(len(corpus.dates))] == ["2020-01-31", "2020-02"]
    assert corpus.dropped == {"documents with too coarse a date for the periods": 1}
    with pytest.raises(lsc.LscError, match="such as 2020, are too coarse"):
        corpus_of(("2020", "a b"), ("2021", "b a"), periods="month")


def test_a_fit_by_month_is_saved_and_tested(tmp_path):
    corpus = corpus_of(*topic_documents(years=("2020-01-05", "2020-02-05"), documents=8), periods="month")
    model = lsc.TemporalReferencing(lsc.PPMI())
    model.fit(corpus, ["mover", "stayer"]).save(tmp_path / "fit")
    assert lsc.Fit.load(tmp_path / "fit").distance("2020-01", "2020-02").idxmax() == "mover"
    assert set(lsc.noise_test(model, corpus)["end"]) == {"2020-02"}


def test_groups_are_another_division_of_the_same_documents():
    rows = [(1950, "Aa bb rare.", "y"), (1960, "Bb odd aa.", "x"), (1961, "aa", "z"), (1962, "Bb aa!", "y")]
    corpus = lsc.read_corpus(pd.DataFrame(rows, columns=["year", "text", "genre"]), 10, min_count=2)
    grouped = corpus.by("Genre", "x,y")
    assert (grouped.periods, grouped.years.tolist()) == (("x", "y"), [1960, 1950, 1962])
    assert sentences_of(grouped.period("y")) == [["aa", "bb", None], ["bb", "aa"]]
    assert grouped.text.around(2, 1) == ("Bb", "aa!", "")
    assert [find(grouped, term).places.tolist() for term in ("odd", "BB rare", "rare bb")] == [[1], [4], []]
    with pytest.raises(lsc.LscError, match="No document has 'w'"):
        corpus.by("genre", "x,w")
