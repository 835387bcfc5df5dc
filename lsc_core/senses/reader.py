"""Reading the senses of a corpus's words."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import regex

from lsc_core._support.errors import LscError, check_whole, suggestion
from lsc_core._support.progress import progress
from lsc_core._support.streams import stream
from lsc_core.corpus.corpus import Corpus
from lsc_core.senses import change, clusters
from lsc_core.senses.garble import Garble
from lsc_core.senses.labels import labels
from lsc_core.senses.word import Senses
from lsc_core.uses import maps
from lsc_core.uses.encoder import Encoder, Quotes, encoded
from lsc_core.uses.index import Index, Uses
from lsc_core.uses.transformer import MULTILINGUAL, Transformer, Unreadable

SAMPLE = 240
"""Uses of a word that are read, evenly from the periods."""
MAX_SAMPLE = 3000
"""Time and memory grow with the square of the sample. `Senses.every` has no limit."""

_FEWEST_DOCUMENTS = 5  # in the median period; with fewer, passages stand for documents
_PASSAGES = 500
_ENGLISH_WORDS, _ENGLISH_SHARE = ("the", "and", "that", "with", "it", "you", "this", "have"), 0.02

Examples = Mapping[str, str | Sequence[str]]


def choose_encoder(
    encoder: Any, language: str | None, device: str = "cpu", threads: int | None = None
) -> Any:
    """The encoder itself, if it is one; or else the pretrained model of that name, or for that language."""
    if encoder is None or isinstance(encoder, str | Path):
        return Transformer(encoder, language, device=device, threads=threads)
    if isinstance(encoder, type) or not callable(getattr(encoder, "encode", None)):
        raise LscError("The encoder must be a model's name, a folder, or an object with encode(uses).")
    return encoder


def is_english(counts: Mapping[str, int], tokens: int) -> bool:
    """For text whose language was not given, from the counts of its words."""
    return sum(counts.get(word, 0) for word in _ENGLISH_WORDS) >= _ENGLISH_SHARE * tokens


class SenseReader:
    """`encoder` is an `Encoder`, or a model as for `Transformer`.

    The test shuffles dates within each value of the column `stratify`. What each value of the column `unit`
    wrote in a period counts as one document.
    """

    def __init__(
        self,
        corpus: Corpus,
        encoder: Encoder | str | Path | None = None,
        seed: int = 0,
        stratify: str | None = None,
        unit: str | None = None,
        device: str = "cpu",
        threads: int | None = None,
    ) -> None:
        self.corpus, self.seed = corpus, seed
        if not (encoder or corpus.language or is_english(corpus.counts.sum(axis=1), len(corpus.tokens))):
            encoder = MULTILINGUAL
        self.encoder: Encoder = choose_encoder(encoder, corpus.language, device, threads)
        strata = corpus.columns[corpus.column(stratify)] if stratify else np.zeros(len(corpus.dates))
        self._strata = np.unique(strata, return_inverse=True)[1]
        few = np.median(np.diff(corpus.period_documents)) < _FEWEST_DOCUMENTS
        self._passage = max(len(corpus.tokens) // _PASSAGES, 100) if few else 0
        self._units = None
        if unit:
            named = enumerate(corpus.columns[corpus.column(unit)])
            self._units = pd.factorize(np.array([label or i for i, label in named], object))[0]
        self._known: dict[str, Senses] = {}

    @cached_property
    def index(self) -> Index:
        """Finds any word's uses."""
        return Index(self.corpus)

    def senses(
        self,
        word: str,
        *,
        grain: float = 1,
        examples: Examples | None = None,
        sample: int = SAMPLE,
        by: str | None = None,
    ) -> Senses:
        """The senses in a `sample` of a word's uses, taken evenly from the periods or the labels in `by`.

        A `grain` above 1 gives finer senses, and one below 1 coarser. Or `examples` gives each sense's
        label and one or more lines that have the word in that sense.
        """
        usual = (grain, examples, sample, by) == (1, None, SAMPLE, None)
        if usual and word in self._known:
            return self._known[word]
        if not (isinstance(grain, Real) and 0 < float(grain) < np.inf):
            raise LscError(f"grain must be a number above 0, such as 1.3 for finer senses, not {grain!r}.")
        term, every = self._find(word)
        uses, read = self._read(term, every, sample)
        if examples is None:
            centres = clusters.centres(read.vectors, read.documents, grain)
        else:
            centres = self._defined(term, examples)
        senses = clusters.nearest(read.vectors, centres)
        names, sound = list(map(str, examples or ())), np.ones(len(uses), bool)
        if examples is None:
            names, garbled = (
                labels(term, uses, senses, len(centres)),
                self._garble.of(uses, senses, len(centres)),
            )
            if not garbled.all():
                names = [f"garbled text: {n}" if bad else n for n, bad in zip(names, garbled, strict=True)]
                sound = ~garbled[senses]
        verdict = change.judge(
            change.Read(*(part[sound] for part in read)), senses[sound], self._stream(term, 1)
        )
        if by is not None:  # the senses stay those of the usual sample, so that their numbers do
            uses, read = self._read(term, every, sample, by)
        found = Senses(term, names, centres, verdict, uses, read.vectors, every, self.encoder, self._voices)
        if usual:
            self._known[word] = found
        return found

    def vectors(self, word: str, sample: int = SAMPLE) -> change.Read:
        """The vectors of a sample of its uses, with no senses found."""
        return self._read(*self._find(word), sample)[1]

    def _read(self, word: str, every: Uses, sample: int, by: str | None = None) -> tuple[Uses, change.Read]:
        """A random sample of these uses, with their vectors."""
        check_whole("sample", sample, most=MAX_SAMPLE)
        groups = every.periods
        if by is not None:
            groups = np.unique(self.corpus.columns[self.corpus.column(by)], return_inverse=True)[1]
            groups = groups[every.documents]
        # Each group gives a use in turn, so what a small one lacks is made up by the others.
        order = self._stream(word, 0).permutation(len(every))
        turns = pd.Series(groups[order]).groupby(groups[order]).cumcount().to_numpy()
        uses = every[np.sort(order[np.argsort(turns, kind="stable")[:sample]])]
        vectors = encoded(self.encoder, uses)
        if not len(known := np.flatnonzero(vectors.any(axis=1))):
            raise Unreadable(f"The encoder could say nothing of any use of {word!r}.")
        uses = uses[known]
        documents, strata = self._voices(uses), self._strata[uses.documents]
        return uses, change.Read(vectors[known], uses.periods, documents, strata)

    def each(self, words: Iterable[str]) -> dict[str, Senses]:
        """`senses` for each of these words that the encoder can read. It must be able to read most."""
        words, found, unread = list(words), {}, 0
        with progress("Reading senses", len(words)) as bar:
            for word in words:
                try:
                    found[word] = self.senses(word)
                except Unreadable:  # a few quotations in another script must not stop the run
                    if (unread := unread + 1) > len(words) / 2:
                        raise
                bar.update()
        return found

    @cached_property
    def _garble(self) -> Garble:
        return Garble(self.corpus)

    def _voices(self, uses: Uses) -> np.ndarray:
        if self._units is not None:
            return self._units[uses.documents] * len(self.corpus.periods) + uses.periods
        return uses.documents + uses.places // self._passage if self._passage else uses.documents

    def _find(self, word: str) -> tuple[str, Uses]:
        term, places, length = self.index.find(str(word))
        if not len(places):
            hint = suggestion(term, self.corpus.vocabulary)
            raise LscError(f"{word!r} is not used in {self.corpus.name}.{hint}")
        return term, self.index.at(places, length)

    def _stream(self, word: str, purpose: int) -> np.random.Generator:
        return stream(self.seed, "senses", zlib.crc32(word.encode()), purpose)

    def _defined(self, word: str, examples: Examples) -> np.ndarray:
        if not isinstance(examples, Mapping) or len(examples) < 2 or not all(examples.values()):
            raise LscError("examples must give two or more senses, as {'label': ['a line with the word']}.")
        # The word itself, or else a longer form of it.
        patterns = [rf"(?i)\b{regex.escape(word)}\b", rf"(?i)\b{regex.escape(word)}\w*", regex.escape(word)]
        centres = []
        for lines in examples.values():
            quotes = []
            for line in [lines] if isinstance(lines, str) else map(str, lines):
                if not (match := next(filter(None, (regex.search(p, line) for p in patterns)), None)):
                    raise LscError(f"The example {line!r} does not have the word {word!r}.")
                quotes.append((line, match.start(), match.end()))
            centres.append(encoded(self.encoder, Quotes(quotes)).mean(axis=0))
        return maps.unit(np.array(centres))
