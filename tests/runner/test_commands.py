import json
import re
import shutil
import subprocess
import sys
import tempfile
from unittest.mock import Mock

import nbformat
import numpy as np
import pandas as pd
import pytest
from gensim.models import KeyedVectors
from helpers import run, topic_documents, write_csv
from jobs import measure

import lsc_core as lsc
from lsc_core._support.errors import NotebookFailed
from lsc_core._support.files import MANIFEST
from lsc_core.notebook.output import Output, scratch, to_csv
from lsc_core.runner import commands, kernels
from lsc_core.runner.commands import NOTEBOOKS, PAPER

MODELS = ["SGNS-AL", "SGNS-TR", "PPMI-AL", "PPMI-TR"]


def check_results(out):
    """Everything is there, and nothing tells of the machine that made it."""
    for n in range(1, 7):
        assert len(pd.read_csv(out / f"tables/table{n}.csv")) >= 2
    for n in range(1, 10):
        assert (out / f"figures/figure{n}.png").read_bytes().startswith(b"\x89PNG")
        assert (out / f"figures/figure{n}.pdf").read_bytes().startswith(b"%PDF")
    table2 = pd.read_csv(out / "tables/table2.csv")
    assert list(table2) == ["model", "stable", "unrelated", "related", "accuracy", "f1"]
    assert table2["model"].tolist()[:4] == MODELS
    claims = pd.read_csv(out / "claims.csv")
    assert ((claims["verdict"] == "replicates") == (claims["low"] > 0)).all()
    assert list(claims)[:9] == [
        "experiment",
        "claim",
        "measure",
        "paper",
        "ours",
        "low",
        "high",
        "words",
        "verdict",
    ]
    assert claims["source"].value_counts().to_dict() == {"paper": 16, "ours": 2}
    report = (out / "report.html").read_text("utf-8")
    assert "The paper's 16 claims" in report and "Our own 2 checks" in report
    assert report.count("<img") >= 12
    assert report.count("not COHA or COCA") == report.count("Run with seed") == 1
    assert "seed" not in json.loads((out / "records/corpus.json").read_text())["settings"]
    prose = re.sub(r'src="data:[^"]*"', "", report)
    assert not re.search(r"<script|https?://|import lsc_core|\bnan\b|Traceback", prose)
    assert str(out.parent) not in prose
    for name in NOTEBOOKS:
        outputs = [
            o for cell in nbformat.read(out / "notebooks" / name, 4).cells for o in cell.get("outputs", [])
        ]
        assert [o for o in outputs if o.output_type in ("stream", "error")] == []
    return table2.set_index("model"), claims


def test_reproduce_sotu(tmp_path):
    assert run("reproduce", "--out", tmp_path / "my results", "--words", "war", "--epochs", 1)[0] == 0
    _, claims = check_results(tmp_path / "my results")
    # Its injected senses have a handful of uses, it has one changed word, and neighbours are 0% against 3%.
    assert ((claims["verdict"] == "too small to tell") == (claims["experiment"] > 1)).all()
    assert claims["why"].iloc[-1].startswith("neither model keeps")
    assert claims["as_written_ours"].equals(claims["ours"])
    assert (pd.read_csv(tmp_path / "my results/tables/table1.csv")[["align", "tr"]] > 0).all(axis=None)
    assert (tmp_path / "my results/figures/word1.png").exists()
    record = json.loads((tmp_path / "my results/records/summary.json").read_text())
    assert record["corpus"]["sha256"] == lsc.read_corpus("sotu").fingerprint


def test_reproduce_a_csv_in_another_language_with_two_periods(tmp_path):
    source = write_csv(tmp_path / "<b>$x$.csv", topic_documents(documents=150))
    assert run("reproduce", source, "--out", tmp_path / "out", "--periods", "1950,1970", "--dim", 32)[0] == 0
    table2, claims = check_results(tmp_path / "out")
    assert table2["related"].isna().all()
    assert set(claims["epochs"]) == {10}
    same = (claims["ours"] == claims["as_written_ours"]).set_axis(claims["claim"])
    assert same.filter(regex=r"\((PPMI|SGNS)\)").tolist() == [False, True]  # epochs do not touch PPMI
    assert (tmp_path / "out/figures/training.png").exists()
    assert "&lt;b&gt;$x$.csv" in (report := (tmp_path / "out/report.html").read_text("utf-8"))
    assert "<b>" not in report


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's measure of memory")
def test_reproduce_pm_within_4_gb(data, tmp_path):
    # The peak is that of the largest process. The command's own waits beside the kernel, in under 1 GB.
    # One epoch keeps the test short, and more take no more memory.
    assert measure("-m", "lsc_core", "reproduce", "pm", "--epochs", "1", "--out", tmp_path / "out")["GB"] < 3
    table2, _ = check_results(tmp_path / "out")
    assert (table2.loc[MODELS, "accuracy"] > 0.5).all()
    assert table2.at["detect_changes (not in the paper)", "f1"] > 0.85


def test_a_misspelt_parameter_stops_bare_papermill(tmp_path):
    command = [sys.executable, "-m", "papermill", PAPER / "2_noise.ipynb", "out.ipynb", "-p", "windwo", "2"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode != 0
    assert "There is no parameter 'windwo'. Did you mean 'window'?" in result.stderr


def test_an_unknown_word_stops_a_notebook(tmp_path):
    with pytest.raises(lsc.LscError, match=r"^'1990' is not in the vocabulary of sotu"):
        kernels.run(PAPER / "4_known_words.ipynb", {"words": 1990}, tmp_path / "out.ipynb")


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_saved_notebooks_have_the_librarys_defaults_and_outputs(name):
    notebook = nbformat.read(PAPER / name, 4)
    (cell,) = [c for c in notebook.cells if "parameters" in str(c.metadata.get("tags"))]
    exec(cell.source, {}, defaults := {})
    assert defaults.items() <= lsc.Study.DEFAULTS.items()
    text = nbformat.writes(notebook)
    assert "These results are for pm" in text
    assert not re.search(r"/(home|tmp|work|root|Users)/", re.sub(r'"image/png": ".*"', "", text))


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--words", "waar"], "'waar' is not in the vocabulary of sotu.*Did you mean 'war'"),
        (["--periods", "soon"], "periods must be"),
        (["few.csv"], "few.csv is too small"),
        (["--min-count", 10**6], "too small"),
        (["--dim", 0], "dim must be"),
        (["--window", 0], "window must be"),
        (["--seed", -1], "seed must be"),
        (["nothing.csv"], "no file or folder"),
    ],
)
def test_a_mistake_is_one_line_before_training(tmp_path, monkeypatch, args, message):
    monkeypatch.chdir(tmp_path)
    write_csv(tmp_path / "few.csv", topic_documents(documents=2))
    code, output = run("reproduce", *args, "--out", tmp_path / "out")
    assert code == 1
    assert re.fullmatch(f"Error: .*{message}.*\n", output)
    assert not (tmp_path / "out").exists()


def test_other_peoples_files_are_not_overwritten(tmp_path):
    (tmp_path / "report.html").write_text("mine")
    code, output = run("reproduce", "--out", tmp_path)
    assert (code, (tmp_path / "report.html").read_text()) == (1, "mine")
    assert "report.html was written or changed by something else" in output

    for content in (b"first", b"second"):
        Output(tmp_path).write("tables/a.csv", content)
    (tmp_path / "tables/a.csv").write_text("edited")
    with pytest.raises(lsc.LscError, match="changed by something else"):
        Output(tmp_path).write("tables/a.csv", b"third")


@pytest.fixture
def produce(tmp_path):
    """Takes a command's path into tmp_path with these files as its results, and returns what it says."""

    def produce(files, parameters=None, meanwhile=lambda: None):
        def make(staging):
            meanwhile()
            for name, text in files.items():
                staging.write(name, text.encode())

        commands._produce(
            Output(tmp_path), f"{tmp_path} {files}", [], parameters or {}, make, (said := []).append
        )
        return " ".join(said)

    return produce


def contents(folder):
    files = (path for path in folder.rglob("[!.]*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def test_two_runs_do_not_mix_unnoticed(tmp_path, produce):
    first = dict.fromkeys(["claims.csv", "figures/word1.png", "figures/word2.png", "report.html"], "first")
    assert produce(first) == ""
    Output(tmp_path).write("failed.ipynb", b"")
    said = produce({"changes.csv": "other", "report.html": "other"})
    assert "earlier run's report" in said and "another run: claims.csv, figures/word1.png" in said
    assert contents(tmp_path) == first | {"changes.csv": "other", "report.html": "other"}

    (tmp_path / "figures/word2.png").write_text("edited")
    assert "another run: figures/word2.png, changes.csv." in produce(
        {"claims.csv": "new", "report.html": "new"}
    )
    assert sorted(contents(tmp_path).values()) == ["edited", "new", "new", "other"]


def test_a_stop_while_copying_leaves_nothing_of_the_earlier_run(tmp_path, produce, monkeypatch):
    produce({"a": "old", "b": "old"})
    write = Output.write

    def stopping(self, name, content):
        if (self.folder, name) == (tmp_path, "b"):
            raise KeyboardInterrupt
        write(self, name, content)

    monkeypatch.setattr(Output, "write", stopping)
    with pytest.raises(KeyboardInterrupt):
        produce({"a": "new", "b": "new"})
    assert contents(tmp_path) == {"a": "new"}


def test_an_edit_or_another_run_meanwhile_stops_a_run(tmp_path, produce):
    (source := tmp_path / "texts.csv").write_text("before")
    with pytest.raises(lsc.LscError, match="edited during the run"):
        produce({"a": "a"}, {"corpus": str(source)}, lambda: source.write_text("after"))
    with pytest.raises(lsc.LscError, match="Another run is writing"):
        produce({"a": "a"}, meanwhile=lambda: produce({"b": "b"}))
    assert contents(tmp_path) == {"texts.csv": "after"}


def test_a_failure_is_saved_but_not_over_an_edited_notebook(tmp_path, monkeypatch):
    def failing(path, parameters, executed):
        executed.write_bytes(path.read_bytes())
        raise NotebookFailed("It failed with MemoryError")

    monkeypatch.setattr(kernels, "run", failing)
    source = write_csv(tmp_path / "texts.csv", topic_documents(documents=3))
    assert "MemoryError. See failed.ipynb" in run("analyze", source, "--out", tmp_path)[1]
    assert nbformat.read(tmp_path / "failed.ipynb", 4).cells
    (tmp_path / "failed.ipynb").write_text("edited")
    assert "MemoryError, and could not be saved" in run("analyze", source, "--out", tmp_path)[1]
    assert (tmp_path / "failed.ipynb").read_text() == "edited"


@pytest.mark.parametrize("text", ["", '{"format": 1, "fi', "[]", '{"format": 2, "files": {}}'])
def test_a_damaged_manifest_is_left_alone(tmp_path, text):
    (tmp_path / MANIFEST).write_text(text)
    code, output = run("reproduce", "--out", tmp_path)
    assert (code, (tmp_path / MANIFEST).read_text()) == (1, text)
    assert "is damaged or from a later version" in output


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
def test_links_and_files_in_the_way_are_refused(tmp_path):
    (tmp_path / "report.html").symlink_to("nowhere")
    assert "report.html was written or changed" in run("reproduce", "--out", tmp_path)[1]
    assert "by something else" in run("train", "sotu", "--out", tmp_path / "report.html")[1]
    assert (tmp_path / "report.html").is_symlink()
    (tmp_path / "tables").touch()
    assert "tables is not a folder" in run("reproduce", "--out", tmp_path)[1]


def test_only_a_dead_runs_scratch_folder_is_removed(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (other := tmp_path / "lsc-notebooks").mkdir()
    with scratch() as living:
        shutil.copytree(living, tmp_path / "lsc-dead")
        with scratch() as second:
            assert set(tmp_path.iterdir()) == {other, living, second}
    assert list(tmp_path.iterdir()) == [other]


def test_csv_holds_no_formulas():
    table = pd.DataFrame({"text": ["=SUM(A1)", "-ish", "null"], "n": [-1.5, 2, 3]}, ["@a", "+b", "c"])
    assert to_csv(table).decode().split() == ["index,text,n", "'@a,'=SUM(A1),-1.5", "'+b,'-ish,2", "c,null,3"]


def test_train(tmp_path):
    source, out = tmp_path / "lines.txt", tmp_path / "new" / "vectors.bin"
    source.write_text("\n".join(text.replace(". ", "\n") for _, text in topic_documents()))
    options = ["--dim", 20, "--window", 3, "--negative", 4, "--epochs", 2, "--sample", 0.01, "--seed", 7]
    for threads in (1, 2):
        assert run("train", source, "--out", out, "--threads", threads, *options)[0] == 0
        keyed = KeyedVectors.load_word2vec_format(out, binary=True)
        expected = lsc.SGNS(20, 4, 2, 0.01).train(lsc.Pairs(lsc.read_corpus(source, dated=False), 3), 7)
        np.testing.assert_array_equal(keyed.vectors, expected.vectors)
    assert keyed.most_similar("stayer")[0][0].startswith("bi")
    assert json.loads(out.with_name("vectors.bin.json").read_text())["settings"]["seed"] == 7

    before = source.read_bytes()
    assert "by something else" in run("train", source, "--out", source)[1]
    assert source.read_bytes() == before

    out.write_text("retrofitted")
    assert "by something else" in run("train", source, "--out", out)[1]
    assert out.read_text() == "retrofitted"
    record = json.loads((beside := out.with_name("vectors.bin.json")).read_text())
    del record["sha256"]  # which format 1 does not require
    beside.write_text(json.dumps(record))
    assert run("train", source, "--out", out, *options)[0] == 0


def test_help_imports_nothing_heavy():
    code = "import sys, lsc_core.runner.cli; print({'numpy', 'pandas', 'numba'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


def test_progress_bars_leave_nothing_in_a_notebook(tmp_path):
    source = (
        "from lsc_core._support.progress import progress\n"
        "with progress('Outer', 2) as outer, progress('Inner', 2) as inner:\n"
        "    for bar in (outer, inner):\n"
        "        bar.delay = 0\n"
        "        bar.refresh()"
    )
    language = {"language_info": {"name": "python"}}
    nbformat.write(
        nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)], metadata=language),
        tmp_path / "bars.ipynb",
    )
    executed = kernels.run(tmp_path / "bars.ipynb", {}, tmp_path / "out.ipynb")
    assert len(executed.cells[-1].outputs) == 2
    assert kernels.tidy(executed).cells[-1].outputs == []


def test_the_terminal_says_what_was_chosen_and_left_out(tmp_path, monkeypatch):
    monkeypatch.setattr(kernels, "run", Mock(side_effect=lsc.LscError("Stopped here.")))
    rows = [*topic_documents(documents=3), *[("", f"No date {i}") for i in range(24)]]
    source = write_csv(tmp_path / "texts.csv", rows, header=("date", "\x1b[2J text"))
    said = run("analyze", source, "--out", tmp_path / "out", "--text-column", "\x1b[2J text")[1]
    assert "left out: 24 documents without a date" in said
    assert "“date”" in said and "\x1b" not in said
