import asyncio
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import psutil
import pytest
from click.testing import CliRunner
from helpers import topic_documents

import lsc_core as lsc
from lsc_core._support.threads import thread_count
from lsc_core.notebook import results
from lsc_core.notebook.output import to_csv
from lsc_core.runner import inputs, jobs, plan
from lsc_core.runner.cli import main
from lsc_core.runner.grid import read_grid

SWEEP = ["sweep", "n.ipynb", "--grid", "grid.yaml", "--out", "out"]
LOG = """
import os, pathlib, time
with open("log", "a") as log:
    print(x, os.getpid(), os.getppid(), file=log)
while x == 2 and os.path.exists("hold"):
    time.sleep(0.05)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def shown(monkeypatch):
    """The outputs that `keep` adds to a notebook."""
    outputs = []
    monkeypatch.setattr(results, "display", lambda data, raw: outputs.append({"data": data}))
    return outputs


def prepare(grid, *cells, parameters="x = 0\nword = ''"):
    first = nbformat.v4.new_code_cell(parameters, metadata={"tags": ["parameters"]})
    nbformat.write(nbformat.v4.new_notebook(cells=[first, *map(nbformat.v4.new_code_cell, cells)]), "n.ipynb")
    Path("grid.yaml").write_text(grid)


def sweep(*more, notebook="n.ipynb"):
    result = CliRunner().invoke(main, ["sweep", notebook, *SWEEP[2:], *more], catch_exceptions=False)
    return result.exit_code, result.output


def table():
    return pd.read_csv("out/results.csv")


def started():
    """Each run's x, its kernel's process and that one's parent."""
    lines = Path("log").read_text().splitlines() if Path("log").exists() else []
    return [tuple(map(int, line.split())) for line in lines]


def until(condition):
    for _ in range(2400):
        if found := condition():
            return found
        time.sleep(0.05)
    pytest.fail("It never happened.")


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@contextmanager
def process(module, *args, **options):
    with subprocess.Popen([sys.executable, "-m", module, *args], **options) as child:
        try:
            yield child
        finally:
            child.kill()


def test_results_are_gathered_and_a_failure_stops_nothing_else():
    report = """
import lsc_core as lsc, threadpoolctl
from lsc_core._support.threads import thread_count
lsc.keep("inverse", 1 / x)
blas = max(pool["num_threads"] for pool in threadpoolctl.threadpool_info())
lsc.keep("threads", {"ours": thread_count(None), "blas": blas})
"""
    prepare("x: [0, 4]\nword: ['=SUM(A1) {x} \"../']", report)
    code, said = sweep("--workers", "2")
    rows = table()
    assert code == 1 and "1 of 2 runs failed" in said and "[2/2]" in said
    assert rows[["x", "status"]].to_numpy().tolist() == [[0, "failed"], [4, "ok"], [4, "ok"]]
    assert set(rows["word"]) == {"'=SUM(A1) {x} \"../"}
    assert rows.at[0, "error"].startswith("ZeroDivisionError") and rows.at[0, "notebook"] in said
    assert '"ename": "ZeroDivisionError"' in Path("out", rows.at[0, "notebook"]).read_text()
    assert rows.loc[1, ["result", "value"]].tolist() == ["inverse", 0.25]
    assert rows.at[2, "ours"] == max(thread_count(None) // 2, 1) >= rows.at[2, "blas"]


def test_a_dead_kernel_is_a_failed_run_and_is_tried_again():
    prepare("x: 1", "import os\nif not os.path.exists('memory'): os._exit(1)")
    assert sweep()[0] == 1 and "killed" in table().at[0, "error"]
    Path("memory").touch()
    assert sweep()[0] == 0 and table()["status"].tolist() == ["ok"]


@pytest.mark.skipif(os.name == "nt", reason="needs signals")
@pytest.mark.parametrize("name, status", [("SIGINT", 130), ("SIGKILL", -9)])
def test_after_a_stop_only_the_missing_runs_are_done(name, status, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    prepare("x: [1, 2]", LOG)
    Path("hold").touch()
    # A shell's background jobs inherit an ignored SIGINT; a handler here gives the child the default.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with process("lsc_core", *SWEEP, "--workers", "1") as command:
        signal.signal(signal.SIGINT, before)
        until(lambda: len(started()) == 2 and list(Path("out").glob("runs/*.ipynb")))
        assert "Another run" in sweep()[1]
        command.send_signal(getattr(signal, name))
        assert command.wait() == status
    until(lambda: has_ended(started()[1][1]))
    assert table().at[1, "status"] == "pending"
    assert len(list(tmp_path.glob("lsc-*"))) == (name == "SIGKILL")
    Path("hold").unlink()
    assert sweep()[0] == sweep()[0] == 0
    assert [x for x, *_ in started()] == [1, 2, 2]
    assert table()[["x", "status"]].to_numpy().tolist() == [[1, "ok"], [2, "ok"]]
    assert not list(tmp_path.glob("lsc-*"))


def test_dask_finishes_although_a_worker_is_killed():
    prepare("x: [1, 2, 3]", LOG, "import lsc_core as lsc\nlsc.keep('square', x * x)")
    Path("hold").touch()
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:
        stack.enter_context(process("dask", "scheduler", *local, "--port", "0", "--scheduler-file", "s.json"))
        until(lambda: Path("s.json").exists() and Path("s.json").read_text().endswith("}"))
        address = json.loads(Path("s.json").read_text())["address"]
        worker = ["worker", address, *local, "--no-nanny", "--nthreads", "1", "--local-directory", "."]
        workers = [stack.enter_context(process("dask", *worker)) for _ in range(2)]
        command = stack.enter_context(process("lsc_core", *SWEEP, "--scheduler", address))
        ((_, kernel, parent),) = until(lambda: [run for run in started() if run[0] == 2])
        (victim,) = [worker for worker in workers if worker.pid == parent]
        victim.kill()
        until(lambda: has_ended(kernel))
        Path("hold").unlink()
        assert command.wait() == 0
    assert table()[["x", "value"]].to_numpy().tolist() == [[1, 1], [2, 4], [3, 9]]
    assert [run[2] == parent for run in started() if run[0] == 2] == [True, False]


def test_a_shipped_notebook_reports_its_tables_with_fixed_parameters(capsys):
    pd.DataFrame(topic_documents(documents=3), columns=["date", "text"]).to_csv("texts.csv", index=False)
    Path("grid.yaml").write_text("corpus: [sotu, absent.csv]")

    async def as_in_a_kernel(**fixed):
        return lsc.sweep("corpus", "grid.yaml", "out", tell=lambda line: None, fixed=fixed)

    rows = asyncio.run(as_in_a_kernel(corpus=Path("texts.csv"), periods=[1950, 1970]))
    periods = rows.query("result == 'periods'")[["corpus", "periods", "period", "documents"]]
    assert periods.to_numpy().tolist() == [["texts.csv", "[1950, 1970]", year, 6] for year in (1950, 1970)]
    assert capsys.readouterr() == ("", "")
    with pytest.raises(lsc.LscError, match=r"^There is no parameter 'period'"):
        asyncio.run(as_in_a_kernel(period=10))


def test_whatever_decides_a_result_decides_its_file(monkeypatch):
    models = "models = 'SGNS-TR, mine:Model,my models/b.py:B'\nother = ['package.c:C']"

    def files(grid="x: [1, 2]", cell="pass"):
        prepare(
            grid,
            cell,
            parameters="x = 0\ncorpus = 'texts'\nwords = Path('words.txt')\nmore = ['data']\n" + models,
        )
        return {job.file for job in plan.plan(Path("n.ipynb"), Path("grid.yaml"))}

    named = [Path("texts/1950.txt"), Path("words.txt"), Path("data/a")]
    named += [Path("mine.py"), Path("my models/b.py"), Path("package/c.py")]
    for path in named:
        path.parent.mkdir(exist_ok=True)
        path.write_text("aa")
    seen = files()
    Path("texts/nohup.out").write_text("a log")
    assert seen < files("x: [3, 2, 1]")
    assert not seen & (files(cell="x += 1") | files("x: ['1', 1.0, true]"))
    for path in named:
        path.write_text("bbb")
        now = files()
        assert not seen & now
        seen |= now
    monkeypatch.setattr(inputs, "code", lambda *_: "a later version")
    assert not seen & files()


def test_a_model_that_is_edited_during_a_sweep_gives_no_result():
    Path("mine.py").write_text("a = 1")
    named = inputs.named_by({"models": "mine:Model"})
    inputs.check_unchanged(named)
    Path("mine.py").write_text("a = 2")
    with pytest.raises(lsc.LscError, match="mine:Model was edited"):
        inputs.check_unchanged(named)


def test_a_worker_with_another_corpus_or_library_gives_no_result(monkeypatch):
    prepare("corpus: texts.csv", parameters="corpus = ''")
    Path("texts.csv").write_text("aa")
    (job,) = plan.plan(Path("n.ipynb"), Path("grid.yaml"))
    Path("texts.csv").write_text("bb")
    assert "texts.csv was edited" in json.loads(jobs.execute(job))["metadata"]["lsc"]["error"]
    monkeypatch.setattr(inputs, "code", lambda *_: "a later version")
    assert "another version" in json.loads(jobs.execute(job))["metadata"]["lsc"]["error"]


@pytest.mark.parametrize(
    "notebook, grid, message",
    [
        ("n.ipynb", "wrod: [1]", "Did you mean 'word'"),
        ("n.ipynb", "- 1", "a list of values"),
        ("n.ipynb", "", "a list of values"),
        ("n.ipynb", "x: []", "x needs a list"),
        ("n.ipynb", "x: [1\nword: 2", "not valid YAML in line 2"),
        ("n.ipynb", "x: [1]\nx: [2]", "x is given twice"),
        ("n.ipynb", "x: !!python/name:os.getcwd", "not valid YAML"),
        ("n.ipynb", "x: &a [*a]", "Write it out"),
        pytest.param("n.ipynb", "x: " + "a" * 2**20, "at most 1 MB", id="large"),
        ("n.ipynb", f"x: {[*range(101)]}\nword: {[*range(100)]}", "10,100 runs; the limit is 10,000"),
        ("grid.yaml", "x: [1]", "not a Jupyter notebook"),
        ("analyse", "seed: [1]", "Did you mean 'analyze'"),
        ("analyze", "corpus: [sotu, absent.csv]", "no corpus 'absent.csv'"),
        ("analyze", "corpus: texts.csv\ntext_column: [body]", "text_column='body'"),
        ("analyze", "out: [here]", "overwrite each other"),
        ("noise", "dim: [10, 0]", "dim must be"),
        ("noise", "tokenised: no", "tokenised must be true or false"),
        ("injection", "corpus: texts.csv\nmin_count: 1\ninjection_genres: fic", "genres selects from COHA"),
        ("collocations", "min_count: [0]", "min_count must be"),
        ("2_noise", "seed: [0, one]", "seed must be"),
        ("paper/2_noise", "corpus: texts.csv\nmin_count: 1\nperiods: [10, 5]", "A period is empty"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_shows_before_anything_runs(notebook, grid, message):
    prepare(grid)
    Path("texts.csv").write_text("date,text\n1950,aa bb\n1960,aa cc\n")
    code, said = sweep(notebook=notebook)
    assert code == 1 and message in said and not Path("out").exists()


def test_somebody_elses_results_are_not_overwritten():
    prepare("x: [1]", LOG)
    Path("out").mkdir()
    Path("out/results.csv").write_text("mine")
    assert "would be overwritten" in sweep()[1]
    assert Path("out/results.csv").read_text() == "mine" and not started()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_values_are_read_as_people_mean_them(encoding):
    text = "x: [1e-4, 0.5, no, null, None, true, 1920-1979, 2020-01-01, 010, 1_000, é, é]\r\ny: 1950,1990\r\n"
    Path("grid.yaml").write_bytes(text.encode(encoding))
    values = [1e-4, 0.5, "no", None, True, "1920-1979", "2020-01-01", "010", 1000, "é"]
    assert read_grid(Path("grid.yaml")) == [{"x": x, "y": "1950,1990"} for x in values]


def test_an_analysis_reports_its_changes(shown, monkeypatch):
    monkeypatch.setenv(results.IN_SWEEP, "1")
    lsc.report.save(lsc.Analysis(list(topic_documents()), words="stayer,mover"))
    rows = results.stacked({}, results.kept_in({"cells": [{"outputs": shown}]}))
    assert rows[["result", "word"]].to_numpy().tolist() == [["changes", "mover"], ["changes", "stayer"]]


def test_kept_values_reach_the_csv_unharmed(shown, monkeypatch):
    lsc.keep("outside a sweep", 1)
    monkeypatch.setenv(results.IN_SWEEP, "1")
    lsc.keep("a", pd.DataFrame({"seed": [123456789], "=p": [1e-30]}, pd.Index(["null"], name="word")))
    lsc.keep("b", np.int64(3))
    lsc.keep("c", pd.Series({"x": np.nan}))
    rows = results.stacked({"seed": 0}, results.kept_in({"cells": [{"outputs": shown}]}))
    assert to_csv(rows, index=False).decode().splitlines() == [
        "seed,result,word,a.seed,'=p,value,index",
        "0,a,null,123456789,1e-30,,",
        "0,b,,,,3,",
        "0,c,,,,,x",
    ]
    with pytest.raises(lsc.LscError, match="'d' is a list"):
        lsc.keep("d", [1, 2])
