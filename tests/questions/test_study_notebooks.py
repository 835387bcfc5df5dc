import re

import pandas as pd
import pytest
from helpers import parameters_of, run
from toys import TOPICS, parties

import lsc_core as lsc
from lsc_core._support.files import SHIPPED
from lsc_core.report import differences
from lsc_core.runner import cli, kernels

RESEARCH = SHIPPED / "notebooks" / "research"


def test_the_worked_study_runs_on_sotu(tmp_path):
    notebook = kernels.run(
        RESEARCH / "study.ipynb", {"out": "out"}, tmp_path / "run.ipynb", folder=str(tmp_path)
    )
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    said = " ".join(output.data.get("text/plain", "") for output in outputs)
    assert not re.search(r"\bnan\b", said)
    assert "The first to take up the new sense was Harry S. Truman" in said
    assert sum("image/png" in output.data for output in outputs) == 6
    assert set(pd.read_excel(tmp_path / "out/sample.xlsx")["id"]) < set(
        pd.read_csv(tmp_path / "out/uses.csv")["id"]
    )
    assert not re.search(
        r"\._\w", "".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    )


def test_the_command_runs_the_notebook_on_undated_texts(tmp_path):
    table = parties().drop(columns=["year", "author"]).replace({"party": {"a": "=1+1", "b": "<b>x"}})
    table.to_csv(tmp_path / "texts.csv", index=False)
    code, said = run("compare", tmp_path / "texts.csv", "--by", "party", "--out", tmp_path / "out")
    assert code == 0
    assert re.search("The largest differences[a-z ]*: marker", said)
    assert "No unit is known" in said
    assert "No dates were used" in said
    saved = pd.read_csv(tmp_path / "out/differences.csv")
    assert saved["score"].tolist() == pytest.approx(lsc.compare(table, "party")["score"].tolist(), abs=1e-5)
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert "<b>x" not in page
    assert "&lt;b&gt;x" in page
    assert run("compare", tmp_path / "texts.csv", "--by", "side", "--out", tmp_path / "out")[0] == 1


def test_command_notebook_and_library_take_the_same_settings():
    options = {parameter.name for parameter in cli.compare.params}
    assert options == set(parameters_of(RESEARCH / "compare.ipynb")) == set(lsc.Comparison.DEFAULTS)


@pytest.mark.parametrize(
    ("lag", "caution"), [(0, ""), (25, "compares them at like dates"), (60, "hardly overlap")]
)
def test_groups_that_differ_in_date_get_a_caution(lag, caution):
    notes = differences.cautions(lsc.Comparison(parties(lag=lag), by="party", unit="author"))
    assert [caution in note for note in notes] == [True] * bool(caution)


def test_each_group_has_its_own_contexts_and_lines():
    comparison = lsc.Comparison(parties(), by="party")
    contexts, lines = comparison.contexts("marker"), comparison.concordance("marker", 3)
    for group, topic in zip("ab", TOPICS, strict=False):
        assert len(own := contexts.loc[contexts["group"] == group, "context"])
        assert own.isin(topic).all()
    assert lines["group"].tolist() == list("aaabbb")
    assert lines["source"].is_unique
    assert lsc.plots.differences(comparison.differences).axes[0].get_yticklabels()[0].get_text() == "marker"
