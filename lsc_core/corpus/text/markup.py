"""Markup, entities, links and control codes, which are not words."""

import html
import re
from html.entities import html5

import regex

from lsc_core.corpus.text.scripts import GLUE

_NAME = r"[a-zA-Z][\w:-]*+"
_VALUE = r"""(?:"[^"<]*+"|'[^'<]*+'|[^\s<>]*+)"""
# A tag with attributes gives one of them a value, so that "a<b and c>d" stays text.
_TAG = rf"</?(?P<tag>{_NAME})(?:(?=(?:\s++{_NAME})++\s*+=)(?:[^<>=]++|=\s*+{_VALUE})*+)?\s*+/?>"
# Each stops at the next opening, so that many without a closing are not read again and again.
_HIDDEN = r"<(?P<code>script|style)\b(?:[^<]++|<(?!/?(?P=code)))*+</(?P=code)\s*>|<!--(?:(?!<!--).)*?-->"
_HTML = re.compile(rf"{_HIDDEN}|{_TAG}|<!\[CDATA\[|<[!?][a-z][^<>]*+>", re.IGNORECASE | re.DOTALL)
_LINE_BREAK = re.compile(r"<br\s*/?>[^\S\n]*\n", re.IGNORECASE)
_INLINE = "a abbr b big code del em font hi i ins mark s small span strong sub sup tt u wbr"
_BLOCK = "article blockquote dd div dt footer h1 h2 h3 h4 h5 h6 header hr li nav p pre section td th title tr"
_READ_AS = dict.fromkeys(_INLINE.split(), "") | dict.fromkeys(_BLOCK.split(), "\n\n") | {"br": "\n"}
_ENTITY = re.compile(r"&(?:#\d{1,7};|#[xX][\da-fA-F]{1,6};|\w{2,31};|(?:amp|nbsp|quot|lt|gt)\b)")
_HALF_DECODED = re.compile(r";(?<=\w['’];)(?=\w)")  # as in "don';t"
_TERMINAL = re.compile(r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\][^\x07\x1b]*+\x07?|[ -/]*+[0-~])")
_BBCODE = re.compile(r"\[/?(?:[bius]|url|img|quote|code|colou?r|size|font|list)(?:=[^\[\]]*+)?\]", re.I)
_WIKI = re.compile(r"\{\{[^{}]*+\}\}|\[\[[^\[\]|]*+\|")
_NESTING = 3

_REST = rf"""(?:[^\s\x00-\x1f{GLUE}<>"“”]*[\w/=#])?"""
_HOST = r"(?:[a-zA-Z\d-]++\.){1,6}"
_LINK = regex.compile(
    rf"(?i:(?:https?|ftp)://|\bwww\.(?=\w)|\bmailto:|\bdoi:(?=\d)){_REST}|(?<=\]\()[/#]{_REST}"
    rf"|(?<![\w.+-])[\w.+-]++@{_HOST}[a-zA-Z]{{2,}}"
    rf"|(?<![\w.-]){_HOST}(?:(?:com|org|net|gov|edu|(?<=\.(?:co|ac|com|org|net|gov|edu)\.)[a-z]{{2}})\b"
    rf"(?:/{_REST})?|[a-z]{{2,4}}/(?=\w){_REST})"
)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1b\x7f]")


def without_markup(text: str) -> tuple[str, int]:
    """The text as a browser or terminal would show it, and the number of tags and codes that were in it."""
    removed = 0
    for _ in range(_NESTING):  # markup is often escaped, and then escaped again
        before = text
        if "<" in text:
            text, tags = _HTML.subn(_shown, _LINE_BREAK.sub("<br>", text))
            removed += tags
        if "&" in text:
            text = _ENTITY.sub(_character, text)
        if text == before:
            break
    if ";" in text:
        text = _HALF_DECODED.sub("", text)
    for sign, codes in [("\x1b", _TERMINAL), ("[/", _BBCODE), ("{{", _WIKI), ("[[", _WIKI)]:
        if sign[0] in text and sign in text:  # one character is found much faster
            text, found = codes.subn("", text)
            removed += found
    return text, removed


def remove_links(pieces: list[str]) -> list[int]:
    """Take addresses and stray control codes out of the pieces. Returns the places of those with links."""
    linked = []
    for i, piece in enumerate(pieces):
        if piece.isalpha():
            continue
        if "." in piece[:-1] or "/" in piece:
            pieces[i], links = _LINK.subn("", piece)
            linked += [i] * links
        if len(piece) > 1 and not piece.isprintable():
            pieces[i] = _CONTROL.sub(" ", pieces[i])
    return linked


def _shown(tag: re.Match[str]) -> str:
    return _READ_AS.get((tag["tag"] or "").lower(), " ")


def _character(entity: re.Match[str]) -> str:
    # Left to itself, `unescape` finds "&not" in "this&nothing;".
    return html.unescape(entity[0]) if entity[0][1] == "#" else html5.get(entity[0][1:], entity[0])
