"""Run the course's notebooks and save them with their outputs: `python -m lsc_core.course.refresh`."""

import tempfile
from pathlib import Path

import click
import nbformat

from lsc_core.errors import LscError, NotebookFailed
from lsc_core.files import SHIPPED, replacing
from lsc_core.workflow.notebooks import run, tidy

COURSE = SHIPPED / "notebooks" / "course"
WIDGET = "application/vnd.jupyter.widget-view+json"


def notebooks() -> list[Path]:
    """The lessons, then their solutions."""
    return [*sorted(COURSE.glob("*.ipynb")), *sorted(COURSE.glob("solutions/*.ipynb"))]


def refresh(path: Path) -> None:
    """Replace a notebook's outputs. Widgets are dead without their kernel, so only their pictures stay."""
    with tempfile.TemporaryDirectory() as folder:
        notebook = tidy(run(path, {}, Path(folder) / path.name))
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(WIDGET, None)
            if "are skipped" in output.get("data", {}).get("text/plain", ""):
                raise LscError(f"{path.name} was left as it was. {output['data']['text/plain']}")
    with replacing(path) as scratch:
        nbformat.write(notebook, scratch)


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(paths: tuple[Path, ...]) -> None:
    """Refresh the saved outputs of these notebooks, or of the whole course."""
    for path in paths or notebooks():
        click.echo(f"{path.parent.name}/{path.name}")
        try:
            refresh(path)
        except (LscError, NotebookFailed) as error:
            raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()
