"""`lsc reproduce` and `lsc analyze`: run notebooks and gather their results."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import nbformat
import numpy as np

from lsc_core.cache import Arrays, cached, code, digest
from lsc_core.corpus.corpus import Corpus
from lsc_core.errors import NotebookFailed
from lsc_core.experiments.noise import sample_words
from lsc_core.files import SHIPPED
from lsc_core.pairing import choose_pairs
from lsc_core.workflow import notebooks
from lsc_core.workflow.analysis import Analysis
from lsc_core.workflow.output import Output
from lsc_core.workflow.record import versions
from lsc_core.workflow.run import Run
from lsc_core.workflow.study import Study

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
    Output(out).check(["changes.csv", "report.html", ANALYZE.name])
    key = _key(Analysis(**parameters), [ANALYZE])
    _produce(out, key, lambda staging: _run(ANALYZE, parameters, staging, ANALYZE.name, out))
    cells = nbformat.read(Output(out).folder / ANALYZE.name, 4).cells
    (summary,) = [cell for cell in cells if "summary" in cell.metadata.get("tags", [])]
    return summary.outputs[-1].data["text/plain"]


def reproduce(parameters: Mapping[str, Any], out: Path, tell: Callable[[str], None] = print) -> None:
    """Write every table and figure, the notebooks and the report."""
    Output(out).check(_PAPER_FILES)
    # Meet now, before any training, the mistakes that a later notebook would.
    study = Study(**parameters)
    sample_words(study.corpus)
    choose_pairs(study.injection_corpus, study.seed)
    title = f"Time-Out reproduced on {study.corpus.name}"
    key = (*_key(study, [PAPER / file for file in NOTEBOOKS]), _contents(study.injection_corpus))
    del study  # the kernels need the memory

    def make(staging: Output) -> None:
        from lsc_core.workflow.report import report

        executed = {}
        for i, (file, label) in enumerate(NOTEBOOKS.items(), 1):
            tell(f"[{i}/{len(NOTEBOOKS)}] {label}")
            declared = notebooks.parameters_of(PAPER / file)
            given = {name: value for name, value in parameters.items() if name in declared}
            executed[label] = _run(PAPER / file, given, staging, f"notebooks/{file}", out)
        staging.write("report.html", report(title, {"Summary": executed["Summary"]} | executed))

    _produce(out, key, make)


def _key(run: Run, paths: Sequence[Path]) -> tuple[object, ...]:
    """All that a command's files depend on."""
    sources = [
        *(path.read_bytes() for path in paths),
        *map(Path.read_bytes, sorted(SHIPPED.glob("data/*.*"))),
    ]
    libraries = versions(), version("matplotlib"), code("**/*.py", "workflow/pages/*.*")
    return digest(*sources), libraries, run.settings, run.words, _contents(run.corpus)


def _contents(corpus: Corpus) -> str:
    """A hash that also covers what a report quotes: spelling, sources and genres."""
    text = [corpus.text.pieces, corpus.text.stream] if corpus.text else []
    return digest(corpus.fingerprint, corpus.dropped, corpus.sources, corpus.columns, corpus.layout, *text)


def _produce(out: Path, key: tuple[object, ...], make: Callable[[Output], object]) -> None:
    """Have `make` fill a scratch folder, unless its files are cached. A failed run replaces nothing."""
    output = Output(out)
    output.folder.mkdir(parents=True, exist_ok=True)

    def compute() -> Arrays:
        # Beside the results, so that a folder that cannot be written to shows early.
        with tempfile.TemporaryDirectory(prefix=".lsc-", dir=output.folder) as folder:
            make(staging := Output(folder))
            return {name: np.fromfile(staging.folder / name, np.uint8) for name in staging.written()}

    files = cached(key, compute)
    output.check(files)
    for name, content in files.items():
        output.write(name, content.tobytes())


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
