"""From a notebook and a grid to jobs, meeting every mistake that can be met before any of them runs."""

import functools
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import nbformat

from lsc_core._support.errors import LscError, located, suggestion
from lsc_core._support.files import SHIPPED
from lsc_core.corpus.datasets import DATASETS
from lsc_core.corpus.read import read_corpus
from lsc_core.experiments.paper.study import Study
from lsc_core.notebook import settings
from lsc_core.notebook.parameters import check_names, parameters_of
from lsc_core.notebook.results import COLUMNS
from lsc_core.runner import inputs
from lsc_core.runner.grid import read_grid
from lsc_core.runner.jobs import Job

_READING = (*inputs.CORPORA, "injection_genres", *settings.READING)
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
        declared = parameters_of(notebook)
    except SyntaxError as error:
        raise LscError(f"The parameters cell of {path.name} is not plain Python: {error.msg}.") from None
    if not declared:
        raise LscError(f'{path.name} has no parameters. Set them in one cell, and tag it "parameters".')
    check_names(fixed or {}, declared)
    with located(grid.name):
        check_names(combinations[0], declared)
        for name in combinations[0].keys() & set(COLUMNS):
            raise LscError(f"results.csv has a column {name!r} of its own. Rename that parameter.")

    text, library = nbformat.writes(notebook), inputs.library()
    fingerprint, jobs = functools.cache(inputs.fingerprint), []
    for parameters in combinations:
        named = inputs.named_by(declared | parameters, fingerprint)
        key = inputs.key(notebook, parameters, named, library)
        jobs.append(Job(key, text, parameters, named, library, os.getcwd()))
    return jobs


def check_settings(path: Path, jobs: Sequence[Job]) -> None:
    """For a shipped notebook, check each value, then read each corpus. The runs find it in the cache."""
    if not jobs or not path.resolve().is_relative_to(_SHIPPED):
        return
    defaults, readings = parameters_of(_read(path)), {}
    for job in jobs:
        settings.check(values := defaults | job.parameters)
        if values.get("out") is not None:
            raise LscError("Leave out `out`: the runs would overwrite each other. results.csv gets it all.")
        given = {name: value for name, value in job.parameters.items() if name in _READING}
        readings[describe(given)] = values
        for source in (str(values[name]) for name in inputs.CORPORA if values.get(name) is not None):
            if source not in DATASETS and not os.path.exists(os.path.expanduser(source)):
                raise LscError(f"There is no corpus {source!r}.{suggestion(source, DATASETS)}")
    for reading, values in readings.items() if "corpus" in defaults else ():
        with located(f"With {reading or 'the defaults'}"):
            options = {name: value for name, value in values.items() if name in _READING}
            if "injection_corpus" in options:
                Study(**options)
            else:
                read_corpus(str(options.pop("corpus")), dated="periods" in options, **options)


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
    except ValueError, AttributeError, TypeError, nbformat.ValidationError:
        raise LscError(f"{path.name} is not a Jupyter notebook.") from None
    return notebook
