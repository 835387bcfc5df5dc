"""Refresh the notebooks' saved outputs, and figures/, from the code as it is now."""

import shutil
import tempfile
from pathlib import Path

import click
import nbformat

import lsc_core as lsc
from lsc_core._support.errors import LscError
from lsc_core._support.files import replacing
from lsc_core.runner.kernels import run, tidy
from lsc_core.runner.lab import WIDGET

NOTEBOOKS = Path(__file__).resolve().parent
FIGURES = NOTEBOOKS.parent / "figures"
PM = {"corpus": "pm"}
SETTINGS = {
    "leaderboard": PM | {"gold": "latin"},
    "semeval": {},
    "small_corpora": PM | {"sizes": "250000,1000000,4000000,16000000"},
    "ablations": PM,
    **dict.fromkeys(["1_corpus", "2_noise", "3_injection", "4_known_words"], PM),
    "5_summary": PM | {"seeds": 3},
}
"""These supply figures/. The others keep their defaults, as only sotu may be quoted."""


def refresh(path):
    """Replace a notebook's outputs."""
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "out")
        parameters = SETTINGS[path.stem] | {"out": str(out)} if path.stem in SETTINGS else {}
        notebook = tidy(run(path, parameters, Path(folder, path.name)))
        if (out / "figures").exists():
            shutil.copytree(out / "figures", FIGURES, dirs_exist_ok=True)
    # Without papermill's cell, the notebook's own defaults hold again.
    notebook.cells = [c for c in notebook.cells if "injected-parameters" not in c.metadata.get("tags", [])]
    # Widgets are dead without their kernel, so only the sentences in their place stay.
    notebook.metadata.pop("widgets", None)
    for data in (output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])):
        data.pop(WIDGET, None)
        if "are skipped" in data.get("text/plain", ""):
            raise LscError(f"{path.name} was left as it was. {data['text/plain']}")
    with replacing(path) as scratch:
        nbformat.write(notebook, scratch)


def picture():
    """The README's figure, which no notebook makes."""
    (FIGURES / "senses.png").write_bytes(lsc.plots.senses(lsc.Analysis("pm").senses("tape")).render("png"))


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(paths):
    """Refresh these notebooks, or all of them."""
    for path in paths or sorted([*NOTEBOOKS.glob("[!.]*/*.ipynb"), *NOTEBOOKS.glob("*/solutions/*.ipynb")]):
        click.echo(f"{path.parent.name}/{path.name}")
        refresh(path)
    if not paths:
        picture()


if __name__ == "__main__":
    main()
