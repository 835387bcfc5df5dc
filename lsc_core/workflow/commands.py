"""`lsc reproduce` and `lsc analyze`: run notebooks and gather their results."""

import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import nbformat

from lsc_core.errors import NotebookFailed
from lsc_core.files import SHIPPED
from lsc_core.workflow import notebooks
from lsc_core.workflow.output import Output

ANALYZE = SHIPPED / "notebooks" / "research" / "analyze.ipynb"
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


def analyze(parameters: Mapping[str, Any], out: Path) -> str:
    """Write changes.csv, the report and the notebook. Returns the notebook's summary."""
    with _staged(out, ["changes.csv", "report.html", ANALYZE.name]) as staging:
        notebook = _run(ANALYZE, parameters, staging, ANALYZE.name, out)
    (summary,) = [cell for cell in notebook.cells if "summary" in cell.metadata.get("tags", [])]
    return summary.outputs[-1].data["text/plain"]


def reproduce(parameters: Mapping[str, Any], out: Path, tell: Callable[[str], None] = print) -> None:
    """Write every table and figure, the notebooks and the report."""
    from lsc_core.workflow.report import report

    with _staged(out, _PAPER_FILES) as staging:
        name, executed = _check_study(parameters), {}
        for i, (file, label) in enumerate(NOTEBOOKS.items(), 1):
            tell(f"[{i}/{len(NOTEBOOKS)}] {label}")
            declared = notebooks.parameters_of(PAPER / file)
            given = {key: value for key, value in parameters.items() if key in declared}
            executed[label] = _run(PAPER / file, given, staging, f"notebooks/{file}", out)
        summary_first = {"Summary": executed["Summary"]} | executed
        staging.write("report.html", report(f"Time-Out reproduced on {name}", summary_first))


def _check_study(parameters: Mapping[str, Any]) -> str:
    """Meet now, before any training, the mistakes that a later notebook would. Returns the corpus's name."""
    from lsc_core.experiments.noise import sample_words
    from lsc_core.pairing import choose_pairs
    from lsc_core.workflow.study import Study

    study = Study(**parameters)
    sample_words(study.corpus)
    choose_pairs(study.injection_corpus, study.seed)
    return study.corpus.name


@contextmanager
def _staged(out: Path, expected: Sequence[str]) -> Iterator[Output]:
    """A scratch folder whose files go to `out` at the end, so that a run that fails replaces nothing."""
    output = Output(out)
    output.check(expected)
    is_new = not output.folder.exists()
    # Beside the results, so that a folder that cannot be written to shows early.
    output.folder.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(prefix=".lsc-", dir=output.folder) as folder:
            yield (staging := Output(folder))
            output.check(staging.written())
            for name in staging.written():
                output.write(name, (staging.folder / name).read_bytes())
    finally:
        if is_new and not any(output.folder.iterdir()):
            output.folder.rmdir()


def _run(
    path: Path, parameters: Mapping[str, Any], staging: Output, name: str, out: Path
) -> nbformat.NotebookNode:
    raw = staging.folder / "raw.ipynb"
    try:
        notebook = notebooks.tidy(notebooks.run(path, {**parameters, "out": str(staging.folder)}, raw))
    except NotebookFailed:
        Output(out).write("failed.ipynb", raw.read_bytes())
        raise
    for cell in notebook.cells:
        if "injected-parameters" in cell.metadata.get("tags", []):  # the scratch folder will be gone
            cell.source = "\n".join(
                line for line in cell.source.splitlines() if not line.startswith("out = ")
            )
    staging.write(name, nbformat.writes(notebook).encode())
    return notebook
