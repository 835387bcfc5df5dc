"""Sentences and tables in a notebook. Whatever comes from a corpus is shown as text, never as markup."""

import html
import re
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import islice

import pandas as pd

from lsc_core.corpus.corpus import Corpus

Tell = Callable[[str], None]
"""Takes a line on how a command is getting on."""
_ORIGINS = 8


@dataclass(frozen=True, repr=False)
class _Shown:
    text: str
    html: str

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return self.html


def to_stderr(line: str) -> None:
    """The usual `Tell`."""
    print(line, file=sys.stderr)


def tell_reading(corpus: Corpus, tell: Tell = to_stderr) -> None:
    """Say what the reader chose and what it left out, for a person who may never open the report."""
    lines = [f"Read {corpus.name}: {len(corpus.tokens):,} tokens in {len(corpus.dates):,} {corpus.unit}s."]
    lines += [f"  {number:,} with {origin}" for origin, number in islice(corpus.origins.items(), _ORIGINS)]
    if len(corpus.origins) > _ORIGINS:
        lines.append(f"  and {len(corpus.origins) - _ORIGINS:,} other kinds")
    lines += [f"  left out: {number:,} {reason}" for reason, number in corpus.dropped.items()]
    for line in lines:
        # A column's name must not be able to drive the terminal.
        tell("".join(letter if letter.isprintable() else " " for letter in line))


def say(*sentences: str) -> None:
    """Show a paragraph that was computed from results."""
    from IPython.display import display  # slow to import, and `lsc train` has no use for it

    text = " ".join(filter(None, sentences))
    # The class keeps Jupyter from reading $...$ as a formula.
    markup = f'<blockquote class="finding tex2jax_ignore mathjax_ignore">{html.escape(text)}</blockquote>'
    display(_Shown(text, markup))


def show(table: pd.DataFrame, index: bool = True) -> object:
    """A whole table, with three decimals and a dash for what is missing."""
    with pd.option_context("display.max_colwidth", None):
        return _Shown(_cells(table).to_string(index=index), table_html(table, index))


def table_html(table: pd.DataFrame, index: bool = True) -> str:
    """The HTML of `show`."""
    # pandas would give the index's name a header row of its own.
    cells = _cells(table.reset_index(allow_duplicates=True) if index else table).rename_axis(columns=None)
    with pd.option_context("display.max_colwidth", None):
        return cells.to_html(index=False, border=0, classes="tex2jax_ignore mathjax_ignore")


def listing(words: Iterable[object]) -> str:
    """Such as "a, b and c", or "none"."""
    *others, last = [str(word) for word in words] or ["none"]
    return f"{', '.join(others)} and {last}" if others else last


def _cells(table: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {name: column.astype(object).map(partial(_cell, str(name))) for name, column in table.items()}
    )


def _cell(column: str, value: object) -> str:
    if pd.isna(value):
        return "–"
    if isinstance(value, float):
        if column in ("p_value", "q_value") and value < 0.001:
            return "< 0.001"
        return f"{value:z,.1f}" if column in ("t", "diff_percent", "before", "after") else f"{value:z.3f}"
    is_year = re.search("year|period|change_", column)
    return f"{value:,}" if type(value) is int and not is_year else str(value)
