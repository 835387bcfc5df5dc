"""The paper's claims under other seeds and settings: a sweep of the summary notebook for each grid."""

from pathlib import Path

import pandas as pd

from lsc_core._support.errors import LscError
from lsc_core._support.files import SHIPPED
from lsc_core._support.progress import progress
from lsc_core.experiments.paper.study import Study
from lsc_core.notebook.output import scratch
from lsc_core.runner.grid import read_grid
from lsc_core.runner.sweep import sweep

GRIDS = SHIPPED / "notebooks" / "research" / "grids"


def ablate(study: Study, grids: str | Path | None = None, workers: int | None = None) -> pd.DataFrame:
    """The table of claims for each run, after the `setting` that its grid varies and that one's `value`.

    `grids` is a folder of YAML files, each of which varies one setting. The study gives the corpus and
    every other setting. With an output folder, the sweeps are kept in it and can be resumed.
    """
    folder = GRIDS if grids is None else Path(str(grids)).expanduser()
    varied = {file: _varied(file) for file in sorted(folder.glob("*.y*ml"))}
    if not varied:
        raise LscError(f"There are no .yaml grids in {str(grids)!r}.")
    usual, tables = study.DEFAULTS, []
    given = {name: value for name, value in vars(study.settings).items() if repr(value) != repr(usual[name])}
    given = {"corpus": usual["corpus"], "epochs": usual["epochs"]} | given
    with scratch() as temporary, progress("Sweeps", len(varied)) as bar:
        out = Path(str(given.pop("out", temporary)), "sweeps")
        for file, setting in varied.items():
            fixed = {name: value for name, value in given.items() if name != setting}
            if fixed.get("epochs") == 1 and "epochs" in read_grid(file)[0]:
                del fixed["epochs"]  # one epoch is the ablations' default, which a grid may override
            runs = sweep("summary", file, out / file.stem, workers, tell=lambda line: None, fixed=fixed)
            for value, error in runs.loc[runs["status"] != "ok", [setting, "error"]].to_numpy():
                raise LscError(f"With {setting} {value}: {error}")
            claims = runs.loc[:, "experiment":]
            tables.append(claims.assign(setting=setting, value=runs[setting].astype(object)))
            bar.update()
    table = pd.concat(tables, ignore_index=True)
    return table[["setting", "value", *table.columns.drop(["setting", "value"])]]


def _varied(file: Path) -> str:
    first, *others = read_grid(file)
    names = [name for name in first if any(other[name] != first[name] for other in others)]
    if len(names) != 1:
        raise LscError(f"{file.name} must give several values to just one setting, as in `dim: [50, 100]`.")
    return names[0]
