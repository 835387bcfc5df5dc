"""Which kinds of cleaning a corpus gets, and those that work on its strings."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from lsc_core._support.errors import LscError, suggestion
from lsc_core._support.ragged import count_tokens
from lsc_core.corpus.text.breaks import mark_breaks, mend_breaks
from lsc_core.corpus.text.markup import remove_links, without_markup
from lsc_core.corpus.text.pieces import encode, split_pieces
from lsc_core.corpus.text.tokens import ANNOTATED, DOTLESS, Tokeniser, lower, lower_dotless
from lsc_core.corpus.text.written import Text

STEPS = ("markup", "breaks", "copies", "passages")
EXACT = "exact copies"
"""The part of "copies" that even a tokenised corpus gets."""


def choose_steps(clean: str | Sequence[str], tokeniser: Tokeniser, by_date: bool) -> set[str]:
    """The steps that were named, or for "all", those that suit the text."""
    items = clean if isinstance(clean, Sequence) and not isinstance(clean, str) else [clean]
    names = {name for item in items for name in str(item).lower().replace(",", " ").split()}
    if names == {"all"}:
        repeats = {EXACT, *STEPS[2:]} if tokeniser.raw or tokeniser is ANNOTATED else {EXACT}
        return {*STEPS[:2] * tokeniser.raw, *(repeats if by_date else ())}
    if names == {"none"}:
        return set()
    for name in sorted(names - set(STEPS)):
        raise LscError(
            f"clean must be all, none, or some of {', '.join(STEPS)}, not {name!r}.{suggestion(name, STEPS)}"
        )
    if tokeniser is ANNOTATED:
        names -= {"markup", "breaks"}
    return names | ({EXACT} if "copies" in names else set())


def read_text(
    texts: Iterable[str],
    tokeniser: Tokeniser,
    steps: set[str],
    language: str,
    name: str,
    dropped: Counter[str],
) -> tuple[Text, list[str], np.ndarray, Tokeniser]:
    """As `split_pieces`, from the documents' strings; and the tokeniser with the casing of their language."""

    def cleaned() -> Iterator[str]:
        for text in texts:
            if "markup" in steps:
                text, tags = without_markup(text)
                dropped["tags and control codes"] += tags
            yield mark_breaks(text) if "breaks" in steps else text

    pieces, stream, bounds = encode(cleaned(), tokeniser, name)
    counts = count_tokens(stream, len(pieces))
    if "breaks" in steps:
        mend_breaks(pieces, counts)
    if "markup" in steps:
        dropped["links"] = int(counts[remove_links(pieces)].sum())
    if tokeniser.spell is lower and (language in DOTLESS if language else _looks_turkish(pieces, counts)):
        tokeniser = tokeniser._replace(spell=lower_dotless)
    return *split_pieces(pieces, stream, bounds, tokeniser), tokeniser


def _looks_turkish(pieces: list[str], counts: np.ndarray) -> bool:
    """About a quarter of Turkish words have an i without a dot. Elsewhere it is a name or a slip."""
    return bool(counts[[i for i, piece in enumerate(pieces) if "\u0131" in piece]].sum() > counts.sum() / 20)
