"""SemCor (Miller, Leacock, Tengi and Bunker 1993): English text whose words people tagged with senses."""

import re
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import pandas as pd

from lsc_core._support.download import discard, fetch, given
from lsc_core._support.errors import LscError

URL = "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora/semcor.zip"

_TAGGED = re.compile(r"brown[12]/tagfiles/br-\w+(\.xml)?$")  # the third part tags only its verbs
_TOKEN = re.compile(r"<(wf|punc)([^>]*)>([^<]*)<")
_ATTRIBUTE = re.compile(r'(\w+)="?([^\s"]*)')
_CLINGS = re.compile(r"[.,;:!?)%]|'\w*$|n't$")


def read() -> pd.DataFrame:
    """A row for each single word that has one sense: its `sentence`, and its `start` and `end` there.

    `sense` is WordNet's. Its first field is the `pos`, and its first two are its `coarse` class.
    """
    rows = []
    for document, text in sorted(_files()):
        for tagged in text.split("<s snum")[1:]:
            sentence, words = "", []
            for _, attributes, token in _TOKEN.findall(tagged):
                token = '"' if token in ("``", "''") else token
                sentence += " " * bool(sentence and not _CLINGS.match(token))
                tags = dict(_ATTRIBUTE.findall(attributes))
                sense = re.sub("^5", "3", tags.get("lexsn", ";"))  # both are adjectives
                if token.isalpha() and ";" not in sense and "pn" not in tags and "lemma" in tags:
                    words.append((len(sentence), len(sentence) + len(token), tags["lemma"], sense))
                sentence += token.replace("_", " ")
            rows += [(document, sentence, *word) for word in words]
    table = pd.DataFrame(rows, columns=["document", "sentence", "start", "end", "lemma", "sense"])
    return table.assign(pos=table["sense"].str[0], coarse=table["sense"].str[:4])


def _files() -> list[tuple[str, str]]:
    path = given("semcor3.0.tar.gz") or fetch(URL, "semcor.zip")
    try:
        files = [(PurePosixPath(name).stem, data.decode("latin-1")) for name, data in _members(path)]
    except tarfile.TarError, zipfile.BadZipFile, EOFError:
        files = []
    if not files:
        raise discard(URL, path.name) if path.suffix == ".zip" else LscError(f"{path.name} is damaged.")
    return files


def _members(path: Path) -> Iterator[tuple[str, bytes]]:
    """Princeton's archive and NLTK's differ only in their packing and their quotation marks."""
    if path.suffix == ".zip":
        with zipfile.ZipFile(path) as zipped:
            yield from ((name, zipped.read(name)) for name in zipped.namelist() if _TAGGED.search(name))
    else:
        with tarfile.open(path) as tar:
            for member in tar:
                if _TAGGED.search(member.name) and (file := tar.extractfile(member)):
                    yield member.name, file.read()
