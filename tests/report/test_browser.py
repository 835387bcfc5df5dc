"""The report of an analysis in real browsers, opened from a file."""

import base64
import csv
import io
import re
import time
from xml.etree import ElementTree

import numpy as np
import pypdfium2
import pytest
from helpers import SYLLABLES, topic_documents, write_csv
from PIL import Image
from playwright.sync_api import expect
from test_paper_report import CUT_OFF

import lsc_core as lsc
from lsc_core.report import changes

SCRIPT = "</script><script>window.ran=1</script>&#x\x01/..%"
IMAGE = "<img/src=x/onerror=window.ran=1>"
FORMULA = '=SUM(A1),"x"'
HEBREW = ["אלף", "בית", "גימל", "דלת"]


class Topics:
    """Stands in for a language model. A word's first syllable is its topic."""

    def encode(self, uses):
        near = [f"{left} {right}".lower().split() for left, _, right in uses.lines()]
        counts = np.array([[sum(w.startswith(s) for w in words) for s in SYLLABLES[:10]] for words in near])
        return counts + np.random.default_rng(0).normal(0, 0.3, counts.shape)


@pytest.fixture(scope="module")
def analysis(tmp_path_factory):
    """Its words, titles and genres look like markup or formulas. A name changes, and a line is Hebrew."""
    rows = []
    for i, (year, text) in enumerate(topic_documents()):
        text = text.replace(". ", "\n").replace(".", "").replace("mover", "Smith" if i % 2 else SCRIPT)
        text = text.replace("stayer", FORMULA).replace("bibi", "null")
        text += f"\nLatin {' '.join(HEBREW)} ?" * (i == 7)
        rows.append((year + i % 10, text, f"{IMAGE} {i}", IMAGE * (year < 1970)))
    source = tmp_path_factory.mktemp("analysis") / "<i>ספר.csv"
    write_csv(source, rows, ["date", "text", "title", "genre"])
    return lsc.Analysis(source, tokenised=True, periods=10, min_count=5, out=source.parent)


@pytest.fixture(scope="module")
def report(analysis):
    lsc.report.save(analysis)
    return analysis.settings.out / "report.html"


def listed(page, column="word"):
    return page.locator(f"#words tbody .{column}").all_inner_texts()


def open_word(page, word):
    page.get_by_label("Go to a word").fill(word)
    page.keyboard.press("Enter")
    expect(page.locator("#view-word h1")).to_have_text(word, ignore_case=True)


def downloaded(page, button):
    with page.expect_download() as started:
        page.get_by_role("button", name=button).first.click()
    assert re.fullmatch(r"\w[\w-]*\.(csv|svg|png)", started.value.suggested_filename)
    return started.value.path().read_bytes()


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def go_there_and_back(page):
    """Search, sort, show all, open a word from far down, and return."""
    page.get_by_label("Find a word").fill("b")
    page.get_by_role("button", name="Uses", exact=True).click()
    page.get_by_role("button", name="Show all").click()
    before, address = listed(page), page.evaluate("location.hash")
    uses = [int(n.replace(",", "")) for n in listed(page, "occurrences")]
    assert len(before) > 100 and uses == sorted(uses, reverse=True)
    link = page.locator("#words tbody a").nth(90)
    link.scroll_into_view_if_needed()
    top = page.evaluate("scrollY")
    link.click()
    expect(page.locator("#view-word h1")).to_have_text(before[90])
    expect(page.locator("#view-word h1")).to_be_focused()
    page.locator("#neighbours a").first.click()
    expect(page.locator("#view-word h1")).not_to_have_text(before[90])
    page.evaluate("history.back()")
    expect(page.locator("#neighbours a").first).to_be_focused()
    page.evaluate("history.back()")
    expect(link).to_be_focused()
    assert top > 1000 and page.evaluate("scrollY") == pytest.approx(top, abs=2)
    assert (listed(page), page.evaluate("location.hash")) == (before, address)
    expect(page.get_by_label("Find a word")).to_have_value("b")
    return before, address


def test_back_returns_to_the_place_and_each_view_has_an_address(visit, report):
    before, address = go_there_and_back(page := visit(report))
    assert listed(visit(report, address)) == before
    page.get_by_role("link", name="Methods and citing").click()
    page.reload()
    expect(page.locator("#view-methods")).to_contain_text("The corpus: <i>ספר.csv, content hash")
    expect(page.locator("#view-methods")).to_be_visible()
    expect(page.locator("#view-words")).to_be_hidden()
    expect(visit(report, "#word=nowhere").locator("#view-word")).to_contain_text("It is not in the corpus")
    assert len(listed(visit(report, "#sort=__proto__&show=x&rows=-3&view=%"))) == 25


def test_the_first_screen_shows_what_changed(visit, report):
    page = visit(report)
    expect(page.locator("#view-words h1")).to_have_text("Which words changed in <i>ספר.csv?")
    expect(page.locator("#picture svg a")).to_be_in_viewport()
    assert re.fullmatch(r"lost ba\w+, ba\w+; gained be\w+, be\w+", listed(page, "gist")[0])
    page.locator("#picture svg a").click()
    expect(page.locator("#view-word .finding")).to_contain_text("Changed ")
    expect(page.locator("#neighbours tbody th").first).to_have_text("1950–1959")
    assert page.locator("#sides blockquote").count() == 8


def test_a_search_says_what_the_filter_hides(visit, report):
    page = visit(report)
    page.get_by_label("Only changed").check()
    page.get_by_label("Find a word").fill("NULL")
    expect(page.get_by_role("status")).to_contain_text(
        "The filters hide 1 matching word: null (not changed)."
    )
    page.get_by_role("button", name="Clear the filters").click()
    assert listed(page) == ["null"]
    page.get_by_label("Find a word").fill("nullx")
    expect(page.get_by_role("status")).to_have_text("No word matches. It is not in the corpus.")


def test_the_table_and_the_word_show_the_same_score(visit, report, analysis):
    page = visit(report, "#rows=all")
    scores = dict(zip(listed(page), listed(page, "score"), strict=True))
    assert (analysis.changes["score"].between(-0.005, 0)).any() and "-0.00" not in str(scores)
    row = analysis.row("null")
    assert scores["null"] == "{:z.2f} ({:z.2f} to {:z.2f})".format(*row[["score", "score_low", "score_high"]])
    open_word(page, "null")
    expect(page.locator("#view-word .finding")).to_contain_text(scores["null"].replace("(", "(95% interval "))


def test_text_stays_text_on_the_page_and_in_downloads(visit, report):
    page = visit(report)
    assert listed(page)[0] == SCRIPT
    ElementTree.fromstring(downloaded(page, "leading words as SVG"))
    page.locator("#words a").first.click()
    page.reload()  # so that only the address knows the word
    assert page.locator("#view-word h1").text_content() == SCRIPT
    expect(page.locator("cite").first).to_contain_text(IMAGE)
    svg = ElementTree.fromstring(downloaded(page, "frequency as SVG"))
    assert {part.tag.partition("}")[2] for part in svg.iter()} == {"svg", "rect", "text", "line"}
    assert "</script><script>" in "".join(svg.itertext())
    picture = Image.open(io.BytesIO(downloaded(page, "trajectory as PNG")))
    assert picture.width > 1500 and (0, 114, 178) in {colour[:3] for _, colour in picture.getcolors(10**6)}

    open_word(page, FORMULA)
    lines = rows_of(downloaded(page, "lines as CSV"))
    assert {row["word"] for row in lines} == {f"'{FORMULA}"} and lines[0]["source"].startswith(IMAGE)
    page.get_by_role("link", name="Words", exact=True).click()
    words = {row["word"]: row for row in rows_of(downloaded(page, "Download as CSV"))}
    assert (
        words[f"'{FORMULA}"]["status"] == "not changed" and min(float(r["score"]) for r in words.values()) < 0
    )
    page.get_by_role("link", name="Corpus").click()
    assert IMAGE in rows_of(downloaded(page, "by genre as CSV"))[0]
    assert page.evaluate("window.ran") is None


def test_a_rare_word_has_its_line_and_hebrew_runs_from_the_right(visit, report):
    open_word(page := visit(report), HEBREW[1])
    expect(page.locator("#view-word .finding")).to_contain_text("With 1 use")
    expect(page.locator("#lines blockquote")).to_have_text(f"Latin {' '.join(HEBREW)} ?")
    expect(page.locator("#lines blockquote")).to_have_css("direction", "rtl")
    page.get_by_role("link", name="Words", exact=True).click()
    expect(page.locator("#summary bdi")).to_have_text("ספר")


@pytest.mark.parametrize("address", ["", "#word=Smith", "#view=corpus", "#view=methods"])
def test_nothing_is_off_a_phone_or_cut_in_print(visit, report, address):
    page = visit(report, address, width=360)
    expect(page.locator("h1:visible")).to_have_count(1)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    if not address:
        flag = page.locator("#words tr", has_text="Smith").get_by_text("flag: name")
        flag.scroll_into_view_if_needed()
        expect(flag).to_be_in_viewport(ratio=1)
    page.set_viewport_size({"width": 680, "height": 960})
    page.emulate_media(media="print")
    assert page.evaluate(CUT_OFF) == []
    assert page.locator("input:visible, select:visible, nav:visible, :not(th) > button:visible").count() == 0
    if "word" in address:
        expect(page.locator("mark").first).to_have_css("print-color-adjust", "exact")
        expect(page.locator("mark").first).to_have_css("font-weight", "700")


def test_asked_words_come_first_with_their_senses_and_the_rest_remain(visit, analysis, tmp_path):
    asked = lsc.Analysis(analysis.corpus, words="Smith,nowhere", senses=True, encoder=Topics())
    (tmp_path / "report.html").write_text(changes.report(asked), "utf-8")
    page = visit(tmp_path / "report.html")
    assert listed(page) == ["Smith", "nowhere"]
    page.get_by_label("Which words").select_option("All words")
    assert len(listed(page)) == 25
    open_word(page, "Smith")
    assert page.locator("#senses h3").all_inner_texts() == [
        f"{n}. {label}" for n, label in enumerate(asked.read_senses["Smith"].labels, 1)
    ]
    assert page.locator("#senses mark").all_inner_texts() == ["Smith"] * 6
    page.locator("#senses summary").click()
    shares = [float(row["share"]) for row in rows_of(downloaded(page, "senses as CSV"))]
    assert shares == pytest.approx(asked.sense_table["share"].tolist(), abs=0.001)
    open_word(page, "nowhere")
    expect(page.locator("#view-word .finding")).to_contain_text("not in the corpus")


def test_firefox(firefox, report, tmp_path):
    def until(condition):
        end = time.monotonic() + 30
        while not (condition() if callable(condition) else firefox.run(f"return {condition}")):
            assert time.monotonic() < end, condition
            time.sleep(0.05)

    firefox.open(report.as_uri() + "#q=b&sort=-occurrences", width=1280)
    word, top = firefox.run(
        "$('#all').click(); const link = document.querySelectorAll('#words tbody a')[90];"
        "link.scrollIntoView(); link.click(); return [link.textContent, scrollY]"
    )
    until(f"$('#view-word h1')?.textContent === '{word}' && $('#view-words').hidden")
    assert firefox.run("return document.querySelectorAll('#view-word :is(svg, blockquote)').length") == 10
    firefox.run("$('#view-word [aria-label$=PNG]').click()")
    until(lambda: any(path.stat().st_size > 10_000 for path in tmp_path.glob("downloads/*trajectory.png")))
    firefox.run("history.back()")
    until(f"document.activeElement.textContent === '{word}' && $('#view-word').hidden")
    assert top > 1000 and firefox.run("return [scrollY, $('#search').value]") == [
        pytest.approx(top, abs=2),
        "b",
    ]

    firefox.open(report.as_uri(), width=360)
    assert firefox.run("return [$('#words tbody a').textContent, window.ran]") == [SCRIPT, None]
    assert firefox.run("return document.documentElement.scrollWidth") <= 360
    assert firefox.run("return $('#words .flag').getBoundingClientRect().right") <= 360
    printed = pypdfium2.PdfDocument(
        base64.b64decode(firefox.send("browsingContext.print", context=firefox.tab)["data"])
    )
    text = " ".join(sheet.get_textpage().get_text_range() for sheet in printed)
    assert "Verdict" in text and "Uses" in text and "Show all" not in text
