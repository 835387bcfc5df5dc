"""The reproduction's report, made from the notebooks' saved outputs, and figures in other scripts."""

import warnings

import nbformat
import pandas as pd
import pytest
from matplotlib import font_manager
from playwright.sync_api import expect

import lsc_core as lsc
from lsc_core.report.paper import report
from lsc_core.runner.commands import NOTEBOOKS, PAPER

CUT_OFF = """() => [...document.querySelectorAll('table, img, svg')]
  .filter(part => part.getBoundingClientRect().right > innerWidth + 1)
  .map(part => part.textContent.slice(0, 80))"""


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    notebooks = {label: nbformat.read(PAPER / file, 4) for file, label in NOTEBOOKS.items()}
    path = tmp_path_factory.mktemp("paper") / "report.html"
    path.write_bytes(report("Time-Out", {"Summary": notebooks["Summary"]} | notebooks))
    return path


def test_every_table_and_figure_is_listed_and_linked(visit, paper):
    page = visit(paper)
    page.get_by_role("link", name="Tables and figures").click()
    links = page.locator("#contents a")
    assert links.count() == page.locator(".output table, img").count()
    numbered = [f"Table {n}." for n in range(1, 7)] + [f"Figure {n}." for n in range(1, 10)]
    assert links.locator("strong").all_inner_texts() == numbered
    assert links.evaluate_all("links => links.every(a => document.querySelectorAll(a.hash).length === 1)")
    links.get_by_text("Table 5.").click()
    expect(page.locator("#table-5 ~ .output table").first).to_be_in_viewport()


def test_the_verdicts_fit_a_phone(visit, paper):
    page = visit(paper, width=360)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    badges = page.locator("#glance .badge")
    assert (
        badges.all_inner_texts()
        == page.locator(".output table:has(.badge)").first.locator(".badge").all_inner_texts()
    )
    assert badges.count() >= 16
    assert page.locator("#part0 h2").first.inner_text() == "The verdicts at a glance"
    assert badges.evaluate_all("badges => badges.every(badge => badge.getBoundingClientRect().right <= 360)")


def test_print_cuts_no_column(visit, paper):
    page = visit(paper, width=680)  # A4 less its margins
    page.emulate_media(media="print")
    assert page.evaluate(CUT_OFF) == []
    expect(page.locator("nav")).to_be_hidden()


def figure_of(word):
    return lsc.plots.frequency(pd.DataFrame({"uses": [1, 2], "per_million": [3, 4]}, [word, "b"]), word)


@pytest.mark.parametrize(("word", "font"), [("किताब", "NotoSansDevanagari"), ("电脑", "NotoSansCJK")])
def test_figures_use_installed_fonts(word, font):
    if not any(font in path for path in font_manager.findSystemFonts()):
        pytest.skip(f"{font} is not installed")
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # as a box would raise
        assert figure_of(word).render("png") and figure_of(word).render("pdf")


def test_a_letter_that_no_font_has_is_told_once_without_a_path():
    with pytest.warns(UserWarning, match="no installed font has U[+]10FFFD") as caught:
        figure_of("\U0010fffd").render("png")
    assert [warning.filename for warning in caught] == ["lsc_core"]


def test_a_title_that_opens_with_a_hebrew_word_runs_from_the_left():
    (figure := figure_of("שלום עולם")).render("png")
    assert figure.axes[0].get_title("left").startswith("“\u200eשלום עולם\u200e”: frequency")
