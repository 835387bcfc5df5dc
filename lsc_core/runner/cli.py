"""The `lsc` command. Each subcommand imports what it needs, so that `--help` answers at once."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from lsc_core._support.errors import LscError, NotebookFailed

Command = Callable[..., None]
_COPY = "lsc-notebooks"


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (LscError, OSError) as error:
            raise click.ClickException(str(error)) from error
        except NotebookFailed as error:
            raise click.ClickException(f"{error}. See failed.ipynb in the output folder.") from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="lsc_core")
def main() -> None:
    """Lexical semantic change: find which words changed, reproduce the paper, train word vectors."""
    # A word that the terminal or pipe cannot encode must not fail a finished run.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]


def start() -> None:
    """What the installed `lsc` script calls."""
    # Where file names are taken to be ASCII, Python 3.13 and threadpoolctl cannot load a library from a
    # folder with an accent in its path. Only a new process can change that, and the kernels inherit it.
    if sys.getfilesystemencoding() == "ascii":
        os.environ["PYTHONUTF8"] = "1"
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.argv])
    main()


def _options(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def add(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add


def _or_none(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> list[str] | None:
    return list(values) or None


_reading = _options(
    click.option(
        "--min-count", type=int, help="Fewest uses of a word.  [default: 100; less under 10M tokens]"
    ),
    click.option("--years", metavar="FIRST-LAST", help="Keep only these years."),
    click.option(
        "--genres", metavar="LIST", help="Keep only these genres of COHA or COCA, such as fic,mag,news."
    ),
    click.option("--date-column", metavar="NAME", help="The table's date column, if that is not obvious."),
    click.option("--text-column", metavar="NAME", help="The table's text column, if that is not obvious."),
    click.option("--date-order", metavar="dmy|mdy", help="How to read 03/02/1984, if no date shows it."),
    click.option("--metadata", metavar="FILE", help="A table that dates and labels a folder's files."),
    click.option(
        "--where",
        metavar="COLUMN=VALUE[,VALUE]",
        multiple=True,
        callback=_or_none,
        help="Only these documents. May be repeated.",
    ),
    click.option(
        "--language", metavar="CODE", help="Such as fr, tr or zh: for casing, word breaks and senses."
    ),
    click.option(
        "--clean",
        metavar="LIST",
        default="all",
        help="Cleaning steps: all, none, or some of markup,breaks,copies,passages.",
    ),
    click.option(
        "--terms", metavar="LIST", help="Terms of several words to count as one: a comma list, or a file."
    ),
    click.option("--find-terms", is_flag=True, help="Also find such terms from the text."),
    click.option("--encoding", default="utf-8", help="The file's encoding."),
    click.option("--tokenised", is_flag=True, help="A sentence to a line; keep its tokens as they are."),
    click.option("--lemmas", is_flag=True, help="Read CoNLL-U's lemmas in place of its forms."),
)
_training = _options(
    click.option("--dim", default=300, help="Dimensions of SGNS."),
    click.option("--window", default=5, help="Context words on each side."),
    click.option("--negative", default=5, help="Negative samples for each pair."),
    click.option("--sample", default=0.0, help="Subsampling threshold, such as 1e-4; 0 for none."),
)
_running = _options(
    click.option("--seed", default=0, help="The same seed gives the same result on any number of threads."),
    click.option("--threads", type=int, help="Threads to use.  [default: all cores]"),
)
_corpus = _options(
    click.argument("corpus", default="sotu"),
    click.option(
        "--out", default="results", type=click.Path(file_okay=False, path_type=Path), help="Output folder."
    ),
)
_in_periods = _options(
    _corpus,
    click.option(
        "--periods",
        metavar="WHEN",
        help="A width (10 years, quarter, month, week), or starts (1950,1990; 2020-01,2020-03).",
    ),
)


@main.command()
@_in_periods
@click.option("--words", metavar="LIST", help="Only these words or terms: a comma list, or a file.")
@click.option("--stratify", metavar="COLUMN", help="Allow for shifts in this column, such as genre.")
@click.option(
    "--unit", metavar="COLUMN", help="Count each value of this column, such as author, as one voice."
)
@click.option("--senses", is_flag=True, help="Read the leading words' senses with a pretrained encoder.")
@click.option(
    "--encoder", metavar="NAME", help="Its name on Hugging Face, or its folder.  [default: by language]"
)
@click.option("--device", metavar="cpu|cuda", default="cpu", help="Where the encoder runs.")
@_reading
@_running
def analyze(out: Path, **parameters: Any) -> None:
    """Find which words changed, when, and how surely.

    CORPUS is sotu (the default, offline), pm (downloaded once), a table with a date and a text column, or a
    folder or zip of text, TEI or CoNLL-U files.
    """
    from lsc_core.runner.commands import analyze

    click.echo(analyze(parameters, out))
    click.echo(f"Open {out / 'report.html'}")


@main.command()
@_corpus
@click.option("--by", metavar="COLUMN", required=True, help="The column that has the groups, such as party.")
@click.option("--groups", metavar="LIST", help="Only these of its values.  [default: all]")
@click.option(
    "--unit",
    metavar="COLUMN",
    help="Shuffle whole values of this column, or each 'document'.  [default: the authors, if known]",
)
@click.option("--words", metavar="LIST", help="Only these words or terms: a comma list, or a file.")
@click.option("--stratify", metavar="COLUMN", help="Allow for this column, such as genre.")
@click.option("--ignore-dates", is_flag=True, help="Read no dates, and do not allow for them.")
@_reading
@_running
def compare(out: Path, **parameters: Any) -> None:
    """Find which words two or more groups use differently.

    CORPUS is anything that `analyze` takes, and needs no dates.
    """
    from lsc_core.runner.commands import compare

    click.echo(compare(parameters, out))
    click.echo(f"Open {out / 'report.html'}")


@main.command()
@_in_periods
@_reading
@_training
@click.option(
    "--epochs", type=int, help="Passes over the corpus.  [default: enough to train as much as the paper did]"
)
@_running
@click.option("--seeds", default=1, help="Test the claims with this many seeds, from --seed on.")
@click.option("--words", metavar="LIST", help="Also show these words' neighbours.")
@click.option(
    "--injection-corpus", metavar="CORPUS", help="Another corpus for Experiment 2, as COCA in the paper."
)
@click.option("--injection-genres", metavar="LIST", help="Its genres.")
def reproduce(out: Path, **parameters: Any) -> None:
    """Regenerate the paper's tables and figures.

    CORPUS is sotu (the default, offline), pm (downloaded once), a folder of COHA or COCA, or anything else
    that `analyze` takes.
    """
    from lsc_core.runner.commands import reproduce

    reproduce(parameters, out, lambda line: click.echo(line, err=True))
    click.echo(f"Done. Open {out / 'report.html'}")


@main.command()
@click.argument("corpus")
@click.option(
    "--out", default="vectors.bin", type=click.Path(dir_okay=False, path_type=Path), help="Output file."
)
@_reading
@_training
@click.option("--epochs", default=1, help="Passes over the corpus.")
@_running
def train(corpus: str, out: Path, window: int, seed: int, **options: Any) -> None:
    """Train one SGNS space, ignoring dates.

    CORPUS is anything that `analyze` takes, or a text file with a sentence to a line. The vectors are
    written in word2vec's binary format.
    """
    from lsc_core.runner.train import train
    from lsc_core.training.sgns import SGNS

    sgns = SGNS(**{name: options.pop(name) for name in ("dim", "negative", "epochs", "sample", "threads")})
    space = train(corpus, out, sgns, window, seed, **options)
    click.echo(f"Wrote {len(space.words):,} words in {sgns.dim} dimensions to {out}")


@main.command()
@click.argument("notebook")
@click.option(
    "--grid", required=True, type=click.Path(path_type=Path), help="YAML: each parameter's list of values."
)
@click.option(
    "--out", default="sweep", type=click.Path(file_okay=False, path_type=Path), help="Output folder."
)
@click.option("--workers", type=int, help="Runs at a time on this machine.  [default: one for each core]")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers instead.")
def sweep(notebook: str, grid: Path, out: Path, workers: int | None, scheduler: str | None) -> None:
    """Run a notebook for each combination in a grid.

    NOTEBOOK is a path, or a shipped notebook's name such as analyze or noise. The results are gathered in
    results.csv. Run the same command again to do only what is missing or failed.
    """
    from lsc_core.runner.sweep import RESULTS, sweep

    try:
        runs = sweep(notebook, grid, out, workers, scheduler).drop_duplicates("notebook")
    except KeyboardInterrupt:
        click.echo("\nStopped. Run the same command again to do what is missing.", err=True)
        raise SystemExit(130) from None
    if failed := (runs["status"] == "failed").sum():
        raise LscError(f"{failed:,} of {len(runs):,} runs failed. {out / RESULTS} has all that did not.")
    click.echo(f"Wrote {out / RESULTS}")


@main.command()
@click.argument("folder", metavar="[DIR]", default=_COPY, type=click.Path(path_type=Path))
def notebooks(folder: Path) -> None:
    """Copy the notebooks and the manual out for editing.

    DIR is lsc-notebooks unless you name another. Files that are already there are never replaced.
    """
    from lsc_core.runner.lab import copy_notebooks

    copied, kept = copy_notebooks(folder)
    click.echo(f"Copied {len(copied):,} files to {folder}.")
    for name in kept:
        click.echo(f"Kept your {name}. To get the installed version, move it and run this again.")
    click.echo(f'To open the notebooks: lsc lab "{folder}"')


@main.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", metavar="[DIR] [JUPYTERLAB OPTIONS]", nargs=-1, type=click.UNPROCESSED)
def lab(arguments: tuple[str, ...]) -> None:
    """Open the notebooks in JupyterLab.

    What DIR lacks is first copied there, as by `lsc notebooks`. Options such as --no-browser or --port=8890
    go to JupyterLab.
    """
    from lsc_core.runner.lab import open_lab

    if not arguments or arguments[0].startswith("-"):
        arguments = (_COPY, *arguments)
    open_lab(Path(arguments[0]), arguments[1:])


@main.command()
@click.option("--clear", is_flag=True, help="Remove the cached corpora and models. Downloads stay.")
def cache(clear: bool) -> None:
    """Show where the cache is and its size, or clear it."""
    from lsc_core._support import cache

    click.echo(f"Folder: {cache.folder()}")
    if clear:
        size = cache.size()
        cache.clear()
        click.echo(f"Removed: {size / 2**20:,.1f} MB")
    click.echo(f"Corpora and models: {cache.size() / 2**20:,.1f} MB of {cache.MAX_BYTES // 2**30} GB")
    if downloads := [path.stat().st_size for path in cache.folder().glob("downloads/*") if path.is_file()]:
        click.echo(f"In downloads/: {sum(downloads) / 2**20:,.1f} MB")
