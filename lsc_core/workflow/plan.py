"""From a notebook and a grid to jobs, meeting every mistake that can be met before any of them runs."""

import functools
import importlib
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import nbformat

from lsc_core.corpus.datasets import DATASETS
from lsc_core.errors import LscError, located, suggestion
from lsc_core.files import SHIPPED
from lsc_core.workflow import inputs, notebooks
from lsc_core.workflow.grid import read_grid
from lsc_core.workflow.jobs import Job
from lsc_core.workflow.parameters import check_names, literals
from lsc_core.workflow.results import COLUMNS

_SHIPPED = (SHIPPED / "notebooks").resolve()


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
    check_names(fixed or {}, declared)
    with located(grid.name):
        check_names(combinations[0], declared)
        for name in combinations[0].keys() & set(COLUMNS):
            raise LscError(f"results.csv has a column {name!r} of its own. Rename that parameter.")

    text, defaults, library = nbformat.writes(notebook), _defaults(notebook), inputs.library()
    fingerprint, jobs = functools.cache(inputs.fingerprint), []
    for parameters in combinations:
        named = inputs.named_by(defaults | parameters, fingerprint)
        key = inputs.key(notebook, parameters, named, library)
        jobs.append(Job(key, text, parameters, named, library, os.getcwd()))
    return jobs


def check_settings(path: Path, jobs: Sequence[Job]) -> None:
    """For a shipped notebook, check each value, then read each corpus. The runs find it in the cache."""
    if not jobs or not path.resolve().is_relative_to(_SHIPPED):
        return
    from lsc_core.workflow.study import PaperSettings

    notebook, readings = _read(path), {}
    kind, defaults = _run_class(notebook), _defaults(notebook)
    # A lesson has no settings class, but its parameters mean what the paper's do.
    settings = kind.SETTINGS if kind else PaperSettings
    known = {field.name for field in fields(settings)}
    for job in jobs:
        values = {name: value for name, value in (defaults | job.parameters).items() if name in known}
        if settings(**values).out is not None:
            raise LscError("Leave out `out`: the runs would overwrite each other. results.csv gets it all.")
        for source in (str(values[name]) for name in inputs.CORPORA if values.get(name) is not None):
            if source not in DATASETS and not os.path.exists(os.path.expanduser(source)):
                raise LscError(f"There is no corpus {source!r}.{suggestion(source, DATASETS)}")
        readings[describe({k: v for k, v in job.parameters.items() if k not in settings.TRAINING})] = values
    for reading, values in readings.items() if kind else ():
        with located(f"With {reading or 'the defaults'}"):
            kind(**values)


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


def _defaults(notebook: nbformat.NotebookNode) -> dict[str, Any]:
    return literals("\n".join(c.source for c in notebook.cells if "parameters" in c.metadata.get("tags", [])))


def _run_class(notebook: nbformat.NotebookNode) -> Any:
    """The subclass of `Run` whose `from_notebook` a shipped notebook calls, if any."""
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    if not (call := re.search(r"(\w+)\.from_notebook\(", code)):
        return None
    module = re.search(rf"from (\S+) import .*\b{call[1]}\b", code)
    return getattr(importlib.import_module(module[1] if module else "lsc_core"), call[1], None)
