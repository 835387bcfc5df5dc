import csv
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
from helpers import corpus_of
from scipy import stats
from toys import countries

import lsc_core as lsc

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def analysis():
    return lsc.Analysis(countries(), periods=10)


def sheet(judgments):
    return pd.DataFrame({"id": [f"u{i}" for i in range(len(judgments))], "judgment": list(judgments)})


def test_a_sample_is_even_over_periods_and_its_order_tells_nothing(analysis):
    drawn, uses = analysis.sample("tape", 200), analysis.uses("tape", "new").set_index("id")
    assert list(drawn) == ["id", "left", "word", "right", "judgment", "note"]
    assert drawn.index.tolist() == list(range(200))
    known = uses.loc[drawn["id"]]
    assert known["period"].value_counts().tolist() == [50] * 4
    for secret in (known["date"], known["sense"] == "new"):
        assert stats.spearmanr(range(200), secret.astype(int)).pvalue > 0.01
    pd.testing.assert_frame_equal(drawn, analysis.sample("tape", 200))
    assert set(drawn["id"]) != set(lsc.Analysis(analysis.corpus, seed=1).sample("tape", 200)["id"])
    assert analysis.sample("tape,stayer", 7)["word"].value_counts().tolist() == [7, 7]


@pytest.mark.parametrize("suffix", [".xlsx", ".csv"])
def test_a_sheet_hides_years_and_keeps_text_as_text(tmp_path, suffix):
    texts = [
        (1950, "=SUM(A1) tape in 1950, the 1940s and 1,950 café\x07."),
        (1960, "@home tape -5 +3 of 21999."),
    ]
    analysis, path = lsc.Analysis(corpus_of(*texts, clean="none")), tmp_path / f"sheet{suffix}"
    analysis.sample("tape", 5, path, choices=["=yes", "no"])
    if suffix == ".xlsx":
        cells = [cell for page in openpyxl.load_workbook(path) for row in page for cell in row if cell.value]
        assert {cell.data_type for cell in cells} == {"s"}
        values = [cell.value for cell in cells]
        assert {"=SUM(A1) ", "=yes"} <= set(values)
    else:
        values = [cell for row in csv.reader(path.read_text("utf-8-sig").splitlines()) for cell in row]
        assert not any(value.startswith(tuple("=+-@")) for value in values)
    assert "in [year], the [year]s and 1,950 café" in "".join(values)
    assert "of 21999." in "".join(values)


@pytest.mark.parametrize("suffix", [".xlsx", ".csv"])
def test_a_judged_sheet_is_never_overwritten(analysis, tmp_path, suffix):
    path = tmp_path / f"sheet{suffix}"
    drawn = analysis.sample("tape", 5, path)
    analysis.sample("tape", 5, path)  # as when a notebook is run again
    (drawn.assign(judgment="new").to_excel if suffix == ".xlsx" else drawn.assign(judgment="new").to_csv)(
        path, index=False
    )
    before = path.read_bytes()
    with pytest.raises(lsc.LscError, match="is there already"):
        analysis.sample("tape", 5, path)
    assert path.read_bytes() == before


@pytest.mark.parametrize(("scale", "alpha"), [("nominal", 0.743), ("ordinal", 0.815), ("interval", 0.849)])
def test_alpha_is_that_of_krippendorffs_worked_example(scale, alpha):
    """Four observers and twelve units, from "Computing Krippendorff's Alpha-Reliability" (2011)."""
    rows = ["123321412???", "1233224125?3", "?3332342251?", "12332441251?"]
    table = lsc.agreement(list(map(sheet, rows)), scale=scale)
    assert table.loc[0, ["first", "uses"]].tolist() == ["all judges", 11]
    assert table.loc[0, "alpha"] == pytest.approx(alpha, abs=5e-4)
    assert table.loc[0, "alpha_low"] < alpha < table.loc[0, "alpha_high"]
    assert len(table) == 7


def test_kappa_by_hand():
    """20 yes and 15 no in common, of 50. Chance is .5 x .6 + .5 x .4."""
    row = lsc.agreement(
        {"Ann": sheet("y" * 25 + "n" * 25), "Bo": sheet("y" * 20 + "n" * 5 + "y" * 10 + "n" * 15)}
    ).iloc[1]
    assert row[["first", "second", "uses"]].tolist() == ["Ann", "Bo", 50]
    assert row[["same", "kappa"]].tolist() == pytest.approx([0.7, 0.4])


def test_agreement_with_us_by_our_names_or_the_judges_own():
    ours = sheet("aaabbb").rename(columns={"judgment": "sense"})
    table = lsc.agreement({"same": sheet("AAABBB"), "own": sheet("222111"), "off": sheet("aabbbb")}, ours)
    rows = table[table["second"] == "ours"].set_index("first")
    assert rows["kappa"].tolist() == pytest.approx([1, np.nan, 2 / 3, 1], nan_ok=True)
    assert rows["rand"].tolist()[:2] == [1, 1]
    assert rows.loc["majority", "uses"] == 5
    assert len(lsc.plots.agreement(table).axes[0].get_yticklabels()) == len(table)


SAVED = {
    "semicolons.csv": lambda t, p: t.to_csv(
        p, sep=";", index=False, lineterminator="\r\n", encoding="utf-8-sig"
    ),
    "windows.csv": lambda t, p: t.to_csv(p, index=False, encoding="cp1252"),
    "unicode.tsv": lambda t, p: t.to_csv(p, sep="\t", index=False, encoding="utf-16"),
    "index.csv": lambda t, p: t.to_csv(p),
    "title.csv": lambda t, p: p.write_text("Judged by Ann\n\n" + t.to_csv(index=False) + ",,,,,\n", "utf-8"),
    "sorted.xlsx": lambda t, p: t.sort_values("left").iloc[:, ::-1].to_excel(p, index=False, startrow=2),
    "headings.xlsx": lambda t, p: t.rename(columns={"id": "ID ", "judgment": "Judgement"}).to_excel(p),
    "typed.xlsx": lambda t, p: t.assign(judgment=[" 1", 2.0, "1,0", 2, "?", None]).to_excel(p),
}


@pytest.mark.parametrize("name", SAVED)
def test_sheets_as_people_save_them(analysis, tmp_path, name):
    clean = analysis.sample("tape", 6).assign(
        judgment=["1", "2", "1", "2", "", ""], note='“café”, "so";\nsay'
    )
    SAVED[name](clean, tmp_path / name)
    assert lsc.judgments(tmp_path / name).iloc[:, 0].to_dict() == dict(zip(clean["id"], "1212", strict=False))


def test_our_own_workbook_comes_back_from_a_folder_or_with_a_column_for_each_judge(analysis, tmp_path):
    analysis.sample("tape", 30, tmp_path / "blank.xlsx", choices="new,old")
    uses, book = analysis.uses("tape", "new"), openpyxl.load_workbook(tmp_path / "blank.xlsx")
    for row in book["uses"].iter_rows(min_row=2):
        row[4].value = uses.set_index("id").at[row[0].value, "sense"].title()
    book.save(tmp_path / "ann.xlsx")
    (tmp_path / "~$ann.xlsx").write_bytes(b"Excel's lock")
    assert lsc.agreement(tmp_path, uses).iloc[0, :5].tolist() == ["ann", "ours", 30, 1, 1]
    both = sheet("ab").rename(columns={"judgment": "judgment (Ann)"}).assign(judgment_Bo=["a", "a"])
    assert lsc.judgments({"team": both}).to_dict("list") == {"team: Ann": ["a", "b"], "team: Bo": ["a", "a"]}
    for folder, judged in [("x", "ab"), ("y", "aa")]:
        (tmp_path / folder).mkdir()
        sheet(judged).to_csv(tmp_path / folder / "sheet.csv")
    assert lsc.judgments([tmp_path / "x/sheet.csv", tmp_path / "y/sheet.csv"]).shape == (2, 2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([["nowhere.csv"]], "There is no sheet"),
        ([sheet("ab")], "Only one sheet"),
        ([[sheet("??"), sheet("??")]], "empty in every sheet"),
        ([[sheet("a?"), sheet("?a")]], "No use was judged twice"),
        ([sheet("ab").drop(columns="id")], "no columns named id and judgment"),
        ([sheet("ab").assign(id="u1")], "judged both 'a' and 'b'"),
        ([sheet("ab"), sheet("a").assign(sense="a")], "such as 'u1', are not among ours"),
        ([sheet("ab"), sheet("ab")], "must have the columns id and sense"),
        ([[sheet("12"), sheet("1x")], None, "ordinal"], "judge 2 has 'x'"),
    ],
)
def test_mistakes_in_sheets_are_named(arguments, message):
    with pytest.raises(lsc.LscError, match=re.escape(message)):
        lsc.agreement(*arguments)


def test_a_judgment_that_cannot_be_read_is_not_guessed(tmp_path):
    sheet(["café", "thé"]).to_csv(tmp_path / "ann.csv", encoding="cp1252")
    with pytest.raises(lsc.LscError, match="line 2: the judgment is not UTF-8"):
        lsc.judgments(tmp_path / "ann.csv")
