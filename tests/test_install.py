"""The wheel, the copy of the notebooks, and which kernel runs them."""

import importlib
import inspect
import json
import os
import pkgutil
import re
import socket
import subprocess
import sys
import time
import zipfile
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import nbformat
import numpy as np
import pytest
from hatchling.builders.wheel import WheelBuilder
from helpers import run

import lsc_core as lsc
from lsc_core._support.errors import NotebookFailed
from lsc_core._support.files import SHIPPED
from lsc_core.notebook.record import versions
from lsc_core.runner import cli, kernels
from lsc_core.runner.lab import WIDGET, copy_meant, copy_notebooks

LSC = [sys.executable, "-c", "from lsc_core.runner.cli import main; main()"]
accents = pytest.mark.skipif(sys.getfilesystemencoding() != "utf-8", reason="makes files with accents")


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def notebook_of(path, *sources):
    nbformat.write(nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, sources)]), path)
    return path


@pytest.fixture
def decoy(tmp_path, monkeypatch):
    """A python3 kernel of the user's that comes first in Jupyter's search, and cannot start."""
    folder = tmp_path / "jupyter" / "kernels" / "python3"
    folder.mkdir(parents=True)
    spec = {"argv": ["no-such-python"], "display_name": "Decoy", "language": "python"}
    (folder / "kernel.json").write_text(json.dumps(spec), "utf-8")
    for name in ("PATH", "DATA_DIR", "CONFIG_DIR", "RUNTIME_DIR"):
        monkeypatch.setenv(f"JUPYTER_{name}", str(tmp_path / "jupyter"))


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    """The wheel's files, in a folder with an awkward name."""
    folder = tmp_path_factory.mktemp("wheel")
    (wheel,) = WheelBuilder(str(SHIPPED)).build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / "Zoë's {site} packages")
    return folder / "Zoë's {site} packages"


@accents
def test_the_wheel_holds_what_is_copied_out_and_the_data(unpacked, tmp_path):
    copied, _ = copy_notebooks(tmp_path)
    data = {path.relative_to(SHIPPED) for path in SHIPPED.glob("data/**/[!.]*") if path.is_file()}
    assert files_in(unpacked / "lsc_core" / "shipped") == {*copied, *data}
    assert {path.name for path in unpacked.iterdir() if path.suffix != ".dist-info"} == {"lsc_core"}
    assert {p.relative_to(SHIPPED) for p in SHIPPED.glob("notebooks/*/*.ipynb")} <= set(copied)


@accents
def test_the_wheel_runs_outside_the_checkout_in_an_ascii_locale(unpacked, tmp_path):
    script = tmp_path / "lsc"
    script.write_text("from lsc_core.runner.cli import start\nstart()", "utf-8")
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    env |= {"PYTHONPATH": str(unpacked), "PYTHONDONTWRITEBYTECODE": "1"}
    (unpacked / "lsc_core" / "shipped" / "LICENSE").write_text("the wheel's", "utf-8")
    subprocess.run([sys.executable, script, "notebooks", "my cópy"], cwd=tmp_path, env=env, check=True)
    assert (tmp_path / "my cópy" / "LICENSE").read_text("utf-8") == "the wheel's"
    command = [sys.executable, script, "analyze", "absent λ.csv"]
    result = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, encoding="utf-8")
    assert result.stderr.startswith("Error: There is no file or folder 'absent λ.csv'")


@accents
def test_a_name_that_the_terminal_cannot_show_is_escaped(tmp_path):
    env = os.environ | {"PYTHONIOENCODING": "cp1252"}
    result = subprocess.run([*LSC, "notebooks", "λ"], cwd=tmp_path, env=env, capture_output=True, check=True)
    assert rb"files to \u03bb." in result.stdout


def test_copying_again_keeps_edits_and_restores_what_is_missing(tmp_path):
    assert run("notebooks", tmp_path)[0] == 0
    edited, removed = tmp_path / "notebooks/index.ipynb", tmp_path / "notebooks/paper/2_noise.ipynb"
    edited.write_bytes(b"mine")
    removed.unlink()
    status, output = run("notebooks", tmp_path)
    assert status == 0 and edited.read_bytes() == b"mine" and removed.exists()
    assert re.findall(r"Kept your (\S+)\. ", output) == [str(edited.relative_to(tmp_path))]
    assert run("notebooks", edited) == (1, f"Error: {edited} is a file, and the notebooks need a folder.\n")


def test_lab_inside_a_copy_opens_that_copy(tmp_path, monkeypatch):
    copy_notebooks(copy := tmp_path / "work")
    for inside in (copy, copy / "docs", copy / "notebooks" / "course"):
        monkeypatch.chdir(inside)
        assert copy_meant(Path(cli._COPY)) == copy
    assert copy_meant(Path(".")) == copy
    for elsewhere in (copy / "second", tmp_path / cli._COPY):
        assert copy_meant(elsewhere) == elsewhere


def test_the_notebooks_links_lead_somewhere_in_the_copy(tmp_path):
    copy_notebooks(tmp_path)
    targets = [
        path.parent / link
        for path in tmp_path.rglob("*.ipynb")
        for cell in nbformat.read(path, 4).cells
        if cell.cell_type == "markdown"
        for link in re.findall(r"\]\((?!http)([^)#]+)", cell.source)
    ]
    assert targets and [target for target in targets if not target.exists()] == []


@accents
def test_a_run_has_our_kernel_and_takes_any_path(decoy, tmp_path):
    (folder := tmp_path / "my {braces} é").mkdir()
    path = notebook_of(folder / "in.ipynb", "import sys; print(sys.prefix, ascii(file), years, end='')")
    file = Path("new\\table \udce9.csv")  # a backslash, and a byte that is not UTF-8
    kernels.run(path, {"file": file, "years": (1, 2)}, folder / "out.ipynb")
    (output,) = nbformat.read(folder / "out.ipynb", 4).cells[-1].outputs
    assert output.text == f"{sys.prefix} {str(file)!a} [1, 2]"


def test_a_kernel_that_dies_as_it_starts_is_started_again(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import os\nif not os.path.exists('died'):\n    os.mkdir('died')\n    os._exit(1)", "utf-8"
    )
    path = notebook_of(tmp_path / "in.ipynb", "print('ran')")
    notebook = kernels.run(path, {}, path, environment={"PYTHONPATH": str(tmp_path)}, folder=str(tmp_path))
    assert ((tmp_path / "died").exists(), notebook.cells[-1].outputs[0].text) == (True, "ran\n")


def test_a_killed_run_is_saved_as_far_as_it_got(tmp_path):
    executed = notebook_of(tmp_path / "out.ipynb", "'an earlier notebook'")
    with pytest.raises(NotebookFailed, match="was killed"):
        kernels.run(notebook_of(tmp_path / "in.ipynb", "6 * 7", "import os; os._exit(1)"), {}, executed)
    assert nbformat.read(executed, 4).cells[0].outputs[0].data["text/plain"] == "42"


def test_jupyterlab_serves_the_copy_with_our_kernel(decoy, tmp_path):
    def get(path, put=None):
        headers = {"Authorization": f"token {info['token']}"}
        request = Request(f"{info['url']}api/{path}", put, headers, method="PUT" if put else "GET")
        with build_opener(ProxyHandler({})).open(request) as response:
            return json.load(response)

    data = {WIDGET: {"model_id": "a"}, "text/plain": "Run this cell."}
    marks = [{"lsc_controls": True}, {}]
    outputs = [nbformat.v4.new_output("display_data", data, metadata=mark) for mark in marks]
    mine = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(outputs=outputs)])
    command = [*LSC, "lab", "--no-browser", "--allow-root", "--port=0"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as server:
        try:
            # Jupyter writes this page after the file that gives its address.
            while not list(tmp_path.glob("jupyter/jpserver-*-open.html")):
                assert server.poll() is None
                time.sleep(0.1)
            info = json.loads(next(tmp_path.glob("jupyter/jpserver-*.json")).read_bytes())
            # It listens only after writing both.
            while not listening(info["port"]):
                assert server.poll() is None
                time.sleep(0.1)
            assert get("kernelspecs")["kernelspecs"]["python3"]["spec"]["argv"][0] == sys.executable
            assert get("contents/notebooks/index.ipynb")["type"] == "notebook"
            get("contents/mine.ipynb", json.dumps({"type": "notebook", "content": mine}).encode())
        finally:
            server.terminate()
        addresses = re.findall(r"http://\S+token=", server.stderr.read())
    assert addresses and all("/lab/tree/notebooks/index.ipynb?" in address for address in addresses)
    saved = nbformat.read(tmp_path / "lsc-notebooks" / "mine.ipynb", 4).cells[0].outputs
    assert [WIDGET in output.data for output in saved] == [False, True]
    assert (tmp_path / "lsc-notebooks" / "docs").is_dir()


def test_every_signature_can_be_shown_as_help():
    package = [
        importlib.import_module(m.name)
        for m in pkgutil.walk_packages(lsc.__path__, "lsc_core.")
        if not m.name.endswith("__main__")
    ]
    things = [
        thing
        for module in package
        for thing in vars(module).values()
        if getattr(thing, "__module__", "") == module.__name__
    ]
    things += [member for thing in things if inspect.isclass(thing) for member in vars(thing).values()]
    shown = [str(inspect.signature(thing)) for thing in things if inspect.isfunction(thing)]
    assert any("KeyedVectors" in signature for signature in shown)


def test_only_the_export_to_gensim_needs_it(monkeypatch):
    for name in ["gensim", *(name for name in sys.modules if name.startswith("gensim."))]:
        monkeypatch.setitem(sys.modules, name, None)
    assert len(lsc.evaluation.judgments("SimLex-999")) == 999
    assert "gensim" not in versions()
    with pytest.raises(lsc.LscError, match="needs gensim"):
        lsc.Space(("a",), np.ones((1, 2), np.float32), np.ones(1)).to_gensim()
