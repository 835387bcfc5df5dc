"""Words in any script, in matplotlib's figures."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import regex
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

_RIGHT_TO_LEFT = regex.compile(r"[\p{bc=R}\p{bc=AL}][\p{bc=R}\p{bc=AL}\p{M}\u200c _-]*(?<![ _-])")
_MARK = "\u200e"  # has no width, and counts as a Latin letter for the direction of what is round it
_UNSEEN = regex.compile(r"[\p{Cc}\p{Cf}\p{Variation_Selector}]")


@contextmanager
def legible(figure: Figure) -> Iterator[None]:
    """Give each text the installed fonts that it needs, and warn once of letters that none has."""
    for axes in figure.axes:  # ticks get their labels only when asked
        axes.get_xticklabels(), axes.get_yticklabels()
    missing = set()
    for text in figure.findobj(Text):
        if (words := text.get_text()).isascii():
            continue
        own = font_manager.get_font(font_manager.findfont(text.get_fontproperties()))
        needed = {
            c: _family(c) for c in sorted(set(_UNSEEN.sub("", words))) if not own.get_char_index(ord(c))
        }
        text.set_fontfamily(list(dict.fromkeys([*text.get_fontfamily(), *filter(None, needed.values())])))
        missing |= {letter for letter, family in needed.items() if not family}
        # Or a title that opens with an Arabic word would be laid out backwards.
        if _MARK not in words and regex.search("[a-z]", words):
            text.set_text(_RIGHT_TO_LEFT.sub(rf"{_MARK}\g<0>{_MARK}", words))
    if missing:
        _warn(" ".join(f"U+{ord(letter):04X}" for letter in sorted(missing)[:5]))
    with warnings.catch_warnings():
        if missing:
            warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


@cache
def _warn(letters: str) -> None:
    # Matplotlib's own warning, one for each letter and drawing, would put a local path into a saved notebook.
    message = f"A figure shows boxes, as no installed font has {letters}. Install a font such as Noto."
    warnings.warn_explicit(message, UserWarning, "lsc_core", 0)


@cache
def _family(letter: str) -> str | None:
    """An installed family that has the letter."""
    for path in _installed():
        with suppress(OSError, RuntimeError):  # a damaged font, or one of bitmaps
            if (font := FT2Font(path)).get_char_index(ord(letter)):
                _add(path)
                return font.family_name
    return None


@cache
def _installed() -> list[str]:
    """The system's fonts, plain ones first."""

    def oddness(path: str) -> tuple[bool, bool, int, str]:
        name = Path(path).stem.lower()
        return bool(regex.search("bold|italic|oblique|light|thin", name)), "sans" not in name, len(name), path

    return sorted(font_manager.findSystemFonts(), key=oddness)


@cache
def _add(path: str) -> None:
    font_manager.fontManager.addfont(path)  # matplotlib's list may be older than the font
