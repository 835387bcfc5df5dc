"""`lsc analyze`, and its report in a real browser."""

import csv
import json
import shutil

import nbformat
import pandas as pd
import pytest
from helpers import run, topic_documents, write_csv
from playwright.sync_api import expect, sync_playwright

from lsc_core.runner import kernels

SCRIPT = "</script><script>window.ran=1</script>"
IMAGE = "<img/src=x/onerror=window.ran=1>"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    """An analysis whose changed word, titles and genres all look like markup or formulas."""
    folder = tmp_path_factory.mktemp("analysis")
    rows = []
    for i, (year, text) in enumerate(topic_documents()):
        text = (
            text.replace(". ", "\n").replace(".", "").replace("mover", SCRIPT).replace("stayer", "=SUM(A1)")
        )
        rows.append((year, text.replace("bibi", "null"), f"{IMAGE} {i}", IMAGE * (year < 1970)))
    source = write_csv(folder / "<i>texts.csv", rows, ["date", "text", "title", "genre"])
    code, output = run("analyze", source, "--out", folder / "out", "--tokenised")
    assert code == 0, output
    assert "1 changed clearly more" in output
    return folder / "out"


@pytest.fixture
def page(out):
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("neither chromium nor google-chrome is on PATH")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(offline=True)
        problems = []
        page.on("pageerror", problems.append)
        page.on("request", lambda r: r.url.startswith("data:") or r.url == page.url or problems.append(r.url))
        page.goto((out / "report.html").as_uri())
        yield page
        assert set(problems) <= {(out / "report.html").as_uri()}


def column(page, number):
    return page.locator(f"#words td:nth-child({number})").all_inner_texts()


def test_files(out):
    with (out / "changes.csv").open(encoding="utf-8") as file:
        rows = {row["word"]: row for row in csv.DictReader(file)}
    assert (rows[SCRIPT]["changed"], rows[SCRIPT]["change_period"]) == ("True", "1970")
    assert rows["'=SUM(A1)"]["changed"] == rows["null"]["changed"] == "False"
    assert json.loads((out / "records/analyze.json").read_text())["settings"]["tokenised"] is True
    notebook = nbformat.read(out / "analyze.ipynb", 4)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert not [o for o in outputs if o.output_type == "stream" or "<script" in o.data.get("text/html", "")]
    assert str(out.parent) not in (out / "report.html").read_text("utf-8")


def test_text_stays_text(page):
    assert page.evaluate("window.ran") is None
    expect(page.locator("h1")).to_have_text("Which words changed in <i>texts.csv?")
    expect(page.locator("#word0 h3")).to_have_text(SCRIPT)
    expect(page.locator("#word0 cite").first).to_contain_text(IMAGE)
    expect(page.locator("#trust")).to_contain_text(IMAGE)
    assert column(page, 1)[0] == SCRIPT
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert "lsc_core import" not in page.content()


def test_the_table_searches_sorts_and_links(page, out):
    changes = pd.read_csv(out / "changes.csv", keep_default_na=False)
    assert column(page, 1)[1:] == changes["word"].str.lstrip("'").tolist()[1:25]
    page.get_by_role("button", name="Show more").click()
    assert len(column(page, 1)) == 50

    page.get_by_role("button", name="Uses").click()
    assert column(page, 7) == [str(n) for n in changes["occurrences"].nlargest(50)]
    page.get_by_role("button", name="Uses").click()
    assert column(page, 7)[0] == str(changes["occurrences"].min())

    page.get_by_label("Find a word").fill("NULL")
    assert column(page, 1) == ["null"]
    page.get_by_label("Only changed").check()
    expect(page.get_by_role("status")).to_contain_text("No word matches")
    page.get_by_label("Find a word").clear()
    page.locator("#words a").click()
    expect(page.locator("#word0 h3")).to_be_in_viewport()


def test_it_says_which_columns_were_read(page):
    expect(page.locator("#trust")).to_contain_text("120 documents: date from column “date”, text from column")
    expect(page.locator(".finding").first).not_to_contain_text("easily missed")


def test_it_fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_sotu_with_a_file_of_words(tmp_path):
    (tmp_path / "words.txt").write_text("\ufeffWar\r\nliberty\r\n\r\nxylophone\r\n", "utf-8")
    assert run("analyze", "--words", tmp_path / "words.txt", "--out", tmp_path)[0] == 0
    changes = pd.read_csv(tmp_path / "changes.csv").set_index("word")
    assert changes["score"].notna().to_dict() == {"war": True, "liberty": True, "xylophone": False}
    assert (tmp_path / "report.html").read_text("utf-8").count("<article") == 2


def test_semeval_latin_as_it_is(data, tmp_path):
    folder = data / "latin" / "semeval2020_ulscd_lat"
    assert run("analyze", folder, "--words", folder / "targets.txt", "--out", tmp_path)[0] == 0
    assert pd.read_csv(tmp_path / "changes.csv")["score"].count() == 40
    assert "sentences stand in for them" in (tmp_path / "report.html").read_text("utf-8")


def test_a_mistake_is_one_line(tmp_path):
    source = write_csv(tmp_path / "one.csv", [(1950, "a b"), (1950, "b a")])
    code, output = run("analyze", source, "--out", tmp_path / "out")
    assert (code, output.count("\n")) == (1, 1)
    assert output.startswith("Error: There is only one period")
    assert not (tmp_path / "out").exists()


def test_a_second_run_is_cached_until_even_a_title_changes(tmp_path, monkeypatch):
    runs, execute = [], kernels.run
    monkeypatch.setattr(kernels, "run", lambda *args: runs.append(1) or execute(*args))
    for title, expected in [("First", 1), ("First", 1), ("Second", 2)]:
        rows = [(*document, title) for document in topic_documents()]
        source = write_csv(tmp_path / "texts.csv", rows, ["date", "text", "title"])
        assert run("analyze", source, "--words", "mover", "--out", tmp_path / "out")[0] == 0
        assert f"<cite>{title}" in (tmp_path / "out/report.html").read_text("utf-8")
        assert len(runs) == expected
