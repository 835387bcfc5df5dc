"""WordNet 3.0 (Princeton University), read by NLTK, and how much of a corpus it covers."""

import warnings
import zipfile
import zlib

import nltk
import pandas as pd
from nltk.corpus.reader.wordnet import Synset, WordNetCorpusReader

from lsc_core._support.download import discard, fetch
from lsc_core._support.errors import LscError
from lsc_core.corpus.corpus import Corpus

WORDNET_FILE = "wordnet.zip"
WORDNET_URL = "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora/wordnet.zip"

_CLASSES = {"n": "noun", "v": "verb", "a": "adjective", "s": "adjective", "r": "adverb"}


class _English(WordNetCorpusReader):
    def map_wn(self, version: str = "wordnet") -> None:
        """Skip the mapping for other languages, which would look for a second copy in NLTK's own folder."""


def load() -> WordNetCorpusReader:
    """NLTK's reader, with `synsets` and the rest. The 11 MB are downloaded on first use."""
    path = fetch(WORDNET_URL, WORDNET_FILE).resolve()
    if str(path.parent) not in nltk.data.path:
        nltk.data.path.append(str(path.parent))  # NLTK reads only from the folders on this list
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The multilingual functions")
            return _English(nltk.data.ZipFilePathPointer(str(path), "wordnet/"), None)
    except PermissionError as error:
        raise LscError(f"Cannot read {WORDNET_FILE}: {error}") from None
    except OSError, zipfile.BadZipFile, zlib.error:
        raise discard(WORDNET_URL, WORDNET_FILE) from None


def senses(wordnet: WordNetCorpusReader, word: str) -> pd.DataFrame:
    """Each sense of a word, with its word class, its first few synonyms and the sense above it."""
    synsets = wordnet.synsets(word)
    rows = [(_CLASSES[s.pos()], _words(s, 4), ", ".join(map(_words, sorted(s.hypernyms())))) for s in synsets]
    names = pd.Index([sense.name() for sense in synsets], name="sense")
    return pd.DataFrame(rows, names, ["class", "synonyms", "is a kind of"])


def ancestors(wordnet: WordNetCorpusReader, word: str) -> list[str]:
    """A shortest path from a word's first sense to the top of the hierarchy; empty if it has no sense."""
    paths = [path for sense in wordnet.synsets(word)[:1] for path in sorted(sense.hypernym_paths())]
    return [_words(sense) for sense in min(paths, key=len, default=[])[::-1]]


def coverage(wordnet: WordNetCorpusReader, corpus: Corpus) -> pd.DataFrame:
    """Each word's `uses`, and whether it is `listed`, once a possessive or an inflection is taken off."""
    listed = [
        any(wordnet.morphy(form) for form in {stem, stem.replace("-", "_"), stem.replace("-", "")})
        for stem in (word.removesuffix("'s") for word in corpus.vocabulary)
    ]
    return pd.DataFrame({"uses": corpus.counts.sum(axis=1), "listed": listed})


def _words(sense: Synset, n: int = 1) -> str:
    return ", ".join(sense.lemma_names()[:n]).replace("_", " ")
