"""Sentences and tables in a notebook. Whatever comes from a corpus is shown as text, never as markup."""

import html
from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd
from IPython.display import display


@dataclass(frozen=True, repr=False)
class _Shown:
    text: str
    html: str

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return self.html


def say(*sentences: str) -> None:
    """Show a paragraph that was computed from results."""
    text = " ".join(filter(None, sentences))
    # The class keeps Jupyter from reading $...$ as a formula.
    markup = f'<blockquote class="finding tex2jax_ignore mathjax_ignore">{html.escape(text)}</blockquote>'
    display(_Shown(text, markup))


def show(table: pd.DataFrame, index: bool = True) -> object:
    """A whole table, with three decimals and a dash for what is missing."""
    cells = table.astype(object).map(_cell)
    if "p_value" in table:
        cells["p_value"] = ["< 0.001" if p < 0.001 else _cell(p) for p in table["p_value"]]
    with pd.option_context("display.max_colwidth", None):
        return _Shown(cells.to_string(index=index), cells.to_html(index=index, border=0))


def listing(words: Iterable[object]) -> str:
    """Such as "a, b and c", or "none"."""
    *others, last = [str(word) for word in words] or ["none"]
    return f"{', '.join(others)} and {last}" if others else last


def _cell(value: object) -> str:
    if pd.isna(value):
        return "–"
    if isinstance(value, float):
        return f"{value:.3f}" if abs(value) < 10 else f"{value:,.1f}"
    return f"{value:,}" if isinstance(value, int) and abs(value) > 9999 else str(value)
