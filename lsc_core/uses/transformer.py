"""An encoder that reads each use with a pretrained model, and keeps what tells senses apart."""

import unicodedata
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import regex

from lsc_core._support.cache import cached
from lsc_core._support.errors import LscError
from lsc_core._support.files import SHIPPED
from lsc_core._support.saving import Arrays
from lsc_core._support.sources import digest
from lsc_core.uses.fitting import Fitting
from lsc_core.uses.maps import SenseMap
from lsc_core.uses.network import Network, Passage
from lsc_core.uses.pretrained import Pretrained, find

ENGLISH, MULTILINGUAL = "google-bert/bert-base-uncased", "FacebookAI/xlm-roberta-base"
# Those of its training text (Conneau et al. 2020), with all three codes for Norwegian.
_HUNDRED = """af am ar as az be bg bn br bs ca cs cy da de el en eo es et eu fa fi fr fy ga gd gl gu ha he hi
    hr hu hy id is it ja jv ka kk km kn ko ku ky la lo lt lv mg mk ml mn mr ms my nb ne nl nn no om or pa
    pl ps pt ro ru sa sd si sk sl so sq sr su sv sw ta te th tl tr ug uk ur uz vi xh yi zh"""
LANGUAGES = {ENGLISH: ["en"], MULTILINGUAL: _HUNDRED.split()}

_CHUNK = 500  # uses in one entry of the cache
_OLD = str.maketrans({"\u0364": "\u0308", "ꝛ": "r", "\u00ad": ""})  # an e above a vowel is an umlaut
_MOST_UNKNOWN = 0.3
_PUNCTUATION = regex.compile(r"^([\W_]*)(.+?)([\W_]*)$", regex.DOTALL)


class Unreadable(LscError):
    """The encoder can make nothing of a word's uses."""


class Transformer:
    """`model` is a name on Hugging Face or a folder. By default it is chosen by `language`.

    A model for which no map is shipped or given has one fitted on SemCor, once.
    """

    def __init__(
        self,
        model: str | Path | None = None,
        language: str | None = None,
        sense_map: SenseMap | str | Path | None = None,
        device: str = "cpu",
        threads: int | None = None,
    ) -> None:
        language = regex.split("[-_]", language.lower())[0] if language else None
        name = str(model or (ENGLISH if language in (None, "en") else MULTILINGUAL))
        _check_language(name, language)  # before any download
        self.model = find(name)
        given = SenseMap.load(sense_map) if isinstance(sense_map, str | Path) else sense_map
        self.map = given or _map(self.model, name, device, threads)
        if self.map.sha256 != self.model.sha256:
            raise LscError(f"That sense map was fitted for {self.map.model}, not for {self.model.name}.")
        _check_language(self.map.model, language)
        self._network = Network(self.model, self.map.layers, device, threads)

    def __repr__(self) -> str:
        return f"Transformer({self.model.name!r})"

    @property
    def record(self) -> dict[str, Any]:
        """What the vectors depend on."""
        return {
            "model": self.model.name,
            "revision": self.model.revision,
            "sha256": self.model.sha256,
            "layers": self.map.layers,
            "map": digest(*self.map.to_arrays().values()),
            "device": self._network.device,
            "ctranslate2": version("ctranslate2"),
        }

    def encode(self, uses: Any) -> np.ndarray:
        """A vector for each of `uses.lines()`. They are cached, so an interrupted run loses little."""
        passages = [self._passage(*map(_modern, line)) for line in uses.lines(self.map.reach)]
        pieces = [piece for passage in passages for piece in passage.pieces]
        if pieces.count(self._network.unknown) > _MOST_UNKNOWN * len(pieces):  # type: ignore[arg-type]
            raise Unreadable(
                f"The model {self.model.name} cannot read this script: give the text's --language, or an "
                "--encoder that knows it."
            )
        parts = [self._vectors(passages[start : start + _CHUNK]) for start in range(0, len(passages), _CHUNK)]
        return np.concatenate([np.empty((0, len(self.map.bias)), np.float32), *parts])

    def _passage(self, left: str, word: str, right: str) -> Passage:
        # A line's word is all that stands between two spaces.
        before, word, after = match.groups() if (match := _PUNCTUATION.match(word)) else ("", word, "")
        return self._network.window(f"{left} {before}".lstrip(), word, f"{after} {right}", self.map.reach)

    def _vectors(self, passages: list[Passage]) -> np.ndarray:
        def compute() -> Arrays:
            return {"vectors": self.map(self._network.vectors(passages))}

        return cached((self.record, self._network.config, passages), compute)["vectors"]


def _modern(text: str) -> str:
    """Without the letter forms of old print, which no model has seen."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text.translate(_OLD))


def _check_language(model: str, language: str | None) -> None:
    if language and language not in LANGUAGES.get(model, [language]):
        ours = language in LANGUAGES[MULTILINGUAL]
        remedy = "leave out --encoder to get one that does" if ours else "give an --encoder that does"
        raise LscError(f"The model {model} does not know the language {language!r}: {remedy}.")


def _map(model: Pretrained, name: str, device: str, threads: int | None) -> SenseMap:
    """Maps go by the weights' hash, so a model's copy in a folder finds its map too."""
    for path in sorted((SHIPPED / "data" / "maps").glob("*.npz")):
        if (shipped := SenseMap.load(path)).sha256 == model.sha256:
            return shipped

    def fit() -> Arrays:
        return Fitting(name, device=device, threads=threads).map.to_arrays()

    return SenseMap.from_arrays(cached(("sense map", model.sha256), fit))
