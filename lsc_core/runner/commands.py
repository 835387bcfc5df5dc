"""`lsc reproduce`, `lsc analyze` and `lsc compare`: run notebooks and gather their results."""

from collections.abc import Callable, Mapping
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import nbformat
import numpy as np
from nbformat import NotebookNode

from lsc_core._support.cache import cached
from lsc_core._support.errors import NotebookFailed, located
from lsc_core._support.files import SHIPPED
from lsc_core._support.saving import Arrays
from lsc_core.change.analysis import Analysis
from lsc_core.experiments.donors import choose_pairs
from lsc_core.experiments.paper.noise import sample_words
from lsc_core.experiments.paper.study import Study
from lsc_core.notebook.display import Tell, tell_reading, to_stderr
from lsc_core.notebook.output import Output, scratch
from lsc_core.notebook.parameters import parameters_of
from lsc_core.notebook.record import versions
from lsc_core.notebook.run import Run
from lsc_core.questions.comparison import Comparison
from lsc_core.runner import inputs, kernels

Parameters = Mapping[str, Any]
Make = Callable[[Output], object]

ANALYZE = SHIPPED / "notebooks" / "research" / "analyze.ipynb"
COMPARE = ANALYZE.with_name("compare.ipynb")
PAPER = SHIPPED / "notebooks" / "paper"
NOTEBOOKS = {
    "1_corpus.ipynb": "The corpus",
    "2_noise.ipynb": "Experiment 1: noise",
    "3_injection.ipynb": "Experiment 2: sense injection",
    "4_known_words.ipynb": "Experiment 3: known words",
    "5_summary.ipynb": "Summary",
}
_PAPER_FILES = [
    *(f"tables/table{n}.csv" for n in range(1, 7)),
    *(f"figures/figure{n}.{format}" for n in range(1, 10) for format in ("png", "pdf")),
    *(f"notebooks/{name}" for name in NOTEBOOKS),
    "claims.csv",
    "report.html",
]


def analyze(parameters: Parameters, out: Path, tell: Tell = to_stderr) -> str:
    """Write changes.csv, the report and the notebook. Returns the notebook's summary."""
    if parameters.get("encoder"):  # it has no other use
        parameters = {**parameters, "senses": True}
    tables = ["changes.csv", "new_and_lost.csv", *(["senses.csv"] if parameters.get("senses") else [])]
    return _research(ANALYZE, Analysis, tables, parameters, out, tell)


def compare(parameters: Parameters, out: Path, tell: Tell = to_stderr) -> str:
    """Write differences.csv, the report and the notebook. Returns the notebook's summary and cautions."""
    return _research(COMPARE, Comparison, ["differences.csv"], parameters, out, tell)


def _research(
    path: Path, kind: type[Run], tables: list[str], parameters: Parameters, out: Path, tell: Tell
) -> str:
    (output := Output(out)).check([*tables, "report.html", path.name])
    make = partial(_run, path, parameters, path.name, output)
    tell_reading(corpus := kind(**parameters).corpus, tell)
    name = corpus.name
    del corpus  # the kernel needs the memory
    _produce(output, name, [path], parameters, make, tell)
    cells = nbformat.read(output.folder / path.name, 4).cells
    said = [
        cell.outputs[-1].data["text/plain"] for cell in cells if "summary" in cell.metadata.get("tags", [])
    ]
    return "\n".join(said)


def reproduce(parameters: Parameters, out: Path, tell: Tell = print) -> None:
    """Write every table and figure, the notebooks and the report."""
    (output := Output(out)).check(_PAPER_FILES)
    # Meet now, before any training, the mistakes that a later notebook would.
    study = Study(**parameters)
    sample_words(study.corpus)
    choose_pairs(study.injection_corpus, study.seed)
    tell_reading(study.corpus, tell)
    tell(f"Epochs of SGNS: {study.epochs}, and {study.injection_epochs} for sense injection.")
    name = study.corpus.name
    del study  # the kernels need the memory

    def make(staging: Output) -> None:
        from lsc_core.report.paper import report

        executed = {}
        for i, (file, label) in enumerate(NOTEBOOKS.items(), 1):
            tell(f"[{i}/{len(NOTEBOOKS)}] {label}")
            declared = parameters_of(nbformat.read(PAPER / file, 4))
            given = {key: value for key, value in parameters.items() if key in declared}
            executed[label] = _run(PAPER / file, given, f"notebooks/{file}", output, staging)
        sections = {"Summary": executed["Summary"]} | executed
        staging.write("report.html", report(f"Time-Out reproduced on {name}", sections))

    _produce(output, name, [PAPER / file for file in NOTEBOOKS], parameters, make, tell)


def _produce(
    output: Output, corpus: str, paths: list[Path], parameters: Parameters, make: Make, tell: Tell
) -> None:
    """Have `make` fill a scratch folder, unless its files are cached. A failed run replaces nothing."""
    named, library = inputs.named_by(parameters), inputs.library()
    keys = [inputs.key(nbformat.read(path, 4), parameters, named, library) for path in paths]

    def compute() -> Arrays:
        with scratch() as folder:
            make(staging := Output(folder))
            inputs.check_unchanged(named)
            return {name: np.fromfile(folder / name, np.uint8) for name in staging.written()}

    with output.alone():
        if "report.html" in output.written():
            tell(f"{output.folder} has an earlier run's report, which this run replaces when it is done.")
        # The files also show the corpus's name and these versions.
        files = cached((*keys, corpus, versions(), version("matplotlib")), compute)
        output.check(files)
        # All the old go before any new one comes, so that a kill cannot leave some of each.
        figures = [name for name in output.written() if name.startswith("figures/word")]
        output.remove([*files, "failed.ipynb", *(figures if "claims.csv" in files else [])])
        for name, content in files.items():
            output.write(name, content.tobytes())
    if left := [name for name in output.written() if name not in files and (output.folder / name).exists()]:
        more = f" and {len(left) - 3} more" * (len(left) > 3)
        tell(f"Left in {output.folder} from another run: {', '.join(left[:3])}{more}.")


def _run(path: Path, parameters: Parameters, name: str, output: Output, staging: Output) -> NotebookNode:
    raw = staging.folder / "raw.ipynb"
    try:
        notebook = kernels.run(path, {**parameters, "out": str(staging.folder)}, raw)
    except NotebookFailed as failure:
        with located(f"{failure}, and could not be saved"):
            output.write("failed.ipynb", _tidied(nbformat.read(raw, 4)))
        raise
    staging.write(name, _tidied(notebook))
    return notebook


def _tidied(notebook: NotebookNode) -> bytes:
    for cell in kernels.tidy(notebook).cells:
        if "injected-parameters" in cell.metadata.get("tags", []):  # the scratch folder will be gone
            cell.source = "\n".join(
                line for line in cell.source.splitlines() if not line.startswith("out = ")
            )
    return nbformat.writes(notebook).encode()
