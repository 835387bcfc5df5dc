"""From a notebook and a grid to jobs, meeting every mistake that can be met before any of them runs."""

import functools
import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import nbformat

from lsc_core.cache import digest
from lsc_core.errors import LscError, check_whole, located, suggestion
from lsc_core.files import SHIPPED
from lsc_core.workflow import jobs, notebooks
from lsc_core.workflow.grid import read_grid
from lsc_core.workflow.jobs import Job
from lsc_core.workflow.parameters import check_names, literals
from lsc_core.workflow.results import COLUMNS

_SHIPPED = (SHIPPED / "notebooks").resolve()
_SGNS = ("dim", "negative", "epochs", "sample")
_AFTER_READING = (*_SGNS, "window", "seed", "threads")


def find_notebook(name: str) -> Path:
    """A path, or a shipped notebook such as analyze, noise, 2_noise or paper/2_noise."""
    if os.path.isfile(path := os.path.expanduser(name)):
        return Path(path)
    shipped: dict[str, Path] = {}
    # The shallowest wins, so that a lesson comes before its solutions.
    for file in sorted(_SHIPPED.rglob("*.ipynb"), key=lambda file: (len(file.parts), file)):
        if ".ipynb_checkpoints" not in file.parts:
            full = file.relative_to(_SHIPPED).with_suffix("").as_posix()
            for alias in (full, file.stem, file.stem.lstrip("0123456789_")):
                shipped.setdefault(alias, file)
    if (stem := name.removesuffix(".ipynb")) in shipped:
        return shipped[stem]
    names = ", ".join(alias for alias in shipped if "/" not in alias and not alias[0].isdigit())
    raise LscError(f"There is no notebook {name!r}.{suggestion(stem, shipped)} The shipped ones are {names}.")


def plan(path: Path, grid: Path, fixed: Mapping[str, Any] | None = None) -> list[Job]:
    """A job for each combination of the grid."""
    combinations, notebook = read_grid(grid, fixed), _read(path)
    try:
        declared = notebooks.parameters_of(path)
    except SyntaxError as error:
        raise LscError(f"The parameters cell of {path.name} is not plain Python: {error.msg}.") from None
    if not declared:
        raise LscError(f'{path.name} has no parameters. Set them in one cell, and tag it "parameters".')
    with located(grid.name):
        check_names(combinations[0], declared)
        for name in combinations[0].keys() & set(COLUMNS):
            raise LscError(f"results.csv has a column {name!r} of its own. Rename that parameter.")

    cells = [(cell.cell_type, cell.source, cell.metadata.get("tags", [])) for cell in notebook.cells]
    defaults = literals("\n".join(source for _, source, tags in cells if "parameters" in tags))
    text, library, content = nbformat.writes(notebook), jobs.library(), digest(cells)
    fingerprint, planned = functools.cache(jobs.fingerprint), []
    for parameters in combinations:
        texts = {
            name if name in jobs.CORPORA and i == 0 else f"{name}.{i}": (text_value, sha)
            for name, value in sorted((defaults | parameters).items())
            for i, text_value in enumerate(map(str, value if isinstance(value, list) else [value]))
            if name != "out" and (sha := fingerprint(name, text_value))
        }
        key = digest(content, library, sorted(parameters.items()), texts)
        planned.append(Job(key, text, parameters, texts, library, os.getcwd()))
    return planned


def check_settings(path: Path, planned: Sequence[Job]) -> None:
    """For a shipped notebook, check each value, then read each corpus. The runs find it in the cache."""
    if not planned or not path.resolve().is_relative_to(_SHIPPED):
        return
    from lsc_core.workflow.analysis import Analysis
    from lsc_core.workflow.study import Study

    readings = {}
    for job in planned:
        _check_values(job.parameters)
        reading = {name: value for name, value in job.parameters.items() if name not in _AFTER_READING}
        readings[json.dumps(reading)] = reading
    for kind in (Analysis, Study):
        if f"{kind.__name__}.from_notebook(" in planned[0].notebook:
            known = kind.SETTINGS.__dataclass_fields__
            for reading in readings.values():
                with located(f"With {describe(reading) or 'the defaults'}"):
                    run = kind(**{name: value for name, value in reading.items() if name in known})
                    getattr(run, "injection_corpus", None)  # read on first use


def describe(parameters: Mapping[str, Any]) -> str:
    """Such as "dim=100, seed=0"."""
    return ", ".join(f"{name}={value!r}" for name, value in parameters.items())


def _read(path: Path) -> nbformat.NotebookNode:
    """The notebook without its outputs, which need not travel to the workers."""
    try:
        notebook = nbformat.read(path, 4)
        for cell in notebook.cells:
            if cell.cell_type == "code":
                cell.outputs, cell.execution_count = [], None
    except (ValueError, AttributeError, TypeError, nbformat.ValidationError):
        raise LscError(f"{path.name} is not a Jupyter notebook.") from None
    return notebook


def _check_values(values: Mapping[str, Any]) -> None:
    from lsc_core.corpus.datasets import DATASETS
    from lsc_core.corpus.periods import parse_periods, parse_years
    from lsc_core.extraction import MAX_WINDOW
    from lsc_core.training.sgns import SGNS

    if values.get("out") is not None:
        raise LscError(
            "Leave out `out`: the runs would overwrite each other. Their tables go to results.csv."
        )
    SGNS(**{name: values[name] for name in (*_SGNS, "threads") if name in values})
    check_whole("window", values.get("window", 1), most=MAX_WINDOW)
    check_whole("seed", values.get("seed", 0), least=0)
    if values.get("min_count") is not None:
        check_whole("min_count", values["min_count"])
    parse_periods(values.get("periods"))
    parse_years(values.get("years"))
    for source in (str(values[name]) for name in jobs.CORPORA if values.get(name) is not None):
        if source not in DATASETS and not os.path.exists(os.path.expanduser(source)):
            raise LscError(f"There is no corpus {source!r}.{suggestion(source, DATASETS)}")
