"""`lsc reproduce`: run the paper's notebooks and gather their results."""

import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import nbformat

from lsc_core.errors import NotebookFailed
from lsc_core.experiments.noise import sample_words
from lsc_core.files import SHIPPED
from lsc_core.pairing import choose_pairs
from lsc_core.workflow import notebooks
from lsc_core.workflow.output import Output
from lsc_core.workflow.parameters import check_names
from lsc_core.workflow.report import report
from lsc_core.workflow.study import Study

PAPER = SHIPPED / "notebooks" / "paper"
NOTEBOOKS = {
    "1_corpus.ipynb": "The corpus",
    "2_noise.ipynb": "Experiment 1: noise",
    "3_injection.ipynb": "Experiment 2: sense injection",
    "4_known_words.ipynb": "Experiment 3: known words",
    "5_summary.ipynb": "Summary",
}
RESULTS = [
    *(f"tables/table{n}.csv" for n in range(1, 7)),
    *(f"figures/figure{n}.{format}" for n in range(1, 10) for format in ("png", "pdf")),
    "claims.csv",
    "report.html",
]


def reproduce(parameters: Mapping[str, Any], out: Path, tell: Callable[[str], None] = print) -> None:
    """Write every table and figure, the notebooks and the report. A run that fails replaces nothing."""
    declared = {name: notebooks.parameters_of(PAPER / name) for name in NOTEBOOKS}
    check_names(parameters, sorted(set().union(*declared.values()) - {"out"}))
    output = Output(out)
    output.check([*RESULTS, *(f"notebooks/{name}" for name in NOTEBOOKS), *output.written()])
    # Meet now, before any training, the mistakes that a later notebook would meet.
    study = Study(**parameters)
    sample_words(study.corpus)
    choose_pairs(study.injection_corpus, study.seed)
    tell(f"Read {len(study.corpus.tokens):,} tokens in {len(study.corpus.periods)} periods")

    # Staged beside the results, so that a folder that cannot be written to shows early.
    output.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".lsc-", dir=output.folder) as folder:
        staging, executed = Output(folder), {}
        for i, (name, label) in enumerate(NOTEBOOKS.items(), 1):
            tell(f"[{i}/{len(NOTEBOOKS)}] {label}")
            given = {key: value for key, value in parameters.items() if key in declared[name]}
            try:
                notebook = notebooks.run(PAPER / name, given | {"out": folder}, Path(folder) / name)
            except NotebookFailed:
                output.write("failed.ipynb", (Path(folder) / name).read_bytes())
                raise
            executed[label] = _rerunnable(notebooks.tidy(notebook))
            staging.write(f"notebooks/{name}", nbformat.writes(notebook).encode())
        summary_first = {"Summary": executed["Summary"]} | executed
        staging.write("report.html", report(f"Time-Out reproduced on {study.corpus.name}", summary_first))
        output.check(staging.written())
        for name in staging.written():
            output.write(name, (staging.folder / name).read_bytes())


def _rerunnable(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """Take the staging folder, which will be gone, out of papermill's cell."""
    for cell in notebook.cells:
        if "injected-parameters" in cell.metadata.get("tags", []):
            cell.source = "\n".join(
                line for line in cell.source.splitlines() if not line.startswith("out = ")
            )
    return notebook
