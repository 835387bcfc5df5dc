"""Mistakes that the user can put right, each told in one plain message."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from numbers import Integral


class LscError(ValueError):
    """Bad input. The message names the cause and, where there is one, the remedy."""

    def _render_traceback_(self) -> list[str]:
        # IPython shows this in place of a traceback.
        return [f"Error: {self}"]


class NotebookFailed(Exception):
    """A notebook stopped for a reason other than bad input."""


@contextmanager
def located(where: str) -> Iterator[None]:
    """Begin any error's message with the place in a file."""
    try:
        yield
    except LscError as error:
        raise LscError(f"{where}: {error}") from None


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or nothing if none is near."""
    close = get_close_matches(name, list(known), n=1)
    return f" Did you mean {close[0]!r}?" if close else ""


def check_whole(name: str, value: object, least: int = 1, most: int | None = None) -> None:
    """Refuse a setting that is not a whole number in its range."""
    if isinstance(value, Integral) and not isinstance(value, bool):
        number = int(value)
        if least <= number and (most is None or number <= most):
            return
    span = f"of at least {least}" if most is None else f"from {least} to {most}"
    raise LscError(f"{name} must be a whole number {span}, not {value!r}.")
