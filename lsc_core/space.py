"""A space: one vector for each word."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd
from scipy import sparse

from lsc_core._support import saving
from lsc_core._support.errors import LscError, check_whole, suggestion
from lsc_core._support.files import replacing
from lsc_core._support.saving import Arrays, pack, unpack
from lsc_core.measures import Matrix, row_dots

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

_CSR = ("data", "indices", "indptr")
_MAX_DENSE = 2**29  # 2 GB of float32


@dataclass(frozen=True, eq=False, repr=False)
class Space:
    """Words, their vectors, and the number of uses that each vector was learnt from."""

    words: tuple[str, ...]
    vectors: Matrix
    uses: np.ndarray
    columns: tuple[str, ...] = ()
    """The context that each column counts. Empty where the dimensions have no names."""

    def __repr__(self) -> str:
        return f"<Space: {len(self.words):,} words in {self.vectors.shape[1]:,} dimensions>"

    def __contains__(self, word: str) -> bool:
        return word in self.index

    def __getitem__(self, word: str) -> np.ndarray:
        vector = self.vectors[self.rows([word])]
        return (vector if isinstance(vector, np.ndarray) else vector.toarray())[0]

    @cached_property
    def index(self) -> dict[str, int]:
        """Each word's row."""
        return {word: i for i, word in enumerate(self.words)}

    @cached_property
    def lengths(self) -> np.ndarray:
        """The length of each vector."""
        return np.sqrt(row_dots(self.vectors, self.vectors))

    def rows(self, words: Iterable[str]) -> np.ndarray:
        """The rows of these words."""
        try:
            return np.array([self.index[word] for word in words], int)
        except KeyError as error:
            word = error.args[0]
            raise LscError(f"{word!r} has no vector.{suggestion(str(word), self.words)}") from None

    def neighbours(self, word: str, n: int = 10, among: np.ndarray | None = None) -> pd.Series:
        """The `n` nearest words and their cosine similarities. `among` masks the rows to consider."""
        check_whole("n", n)
        (row,) = self.rows([word])
        if self.lengths[row] == 0:
            raise LscError(f"{word!r} has no neighbours: no context is typical of it, so its vector is zero.")
        allowed = (self.lengths > 0) & (True if among is None else among)
        allowed[row] = False
        rows = np.flatnonzero(allowed)
        cosines = (self.vectors @ self[word])[rows] / (self.lengths[rows] * self.lengths[row])
        best = np.argsort(-cosines, kind="stable")[:n]
        return pd.Series(cosines[best], pd.Index([self.words[i] for i in rows[best]], name="word"), name=word)

    def to_gensim(self) -> "KeyedVectors":
        """The same vectors as gensim's `KeyedVectors`. gensim is installed separately."""
        try:
            from gensim.models import KeyedVectors
        except ModuleNotFoundError as error:
            raise LscError("This needs gensim; docs/install.md says how to add it.") from error

        keyed = KeyedVectors(self.vectors.shape[1])
        keyed.add_vectors(list(self.words), self._dense())
        for word, uses in zip(self.words, self.uses, strict=True):
            keyed.set_vecattr(word, "count", uses)
        return keyed

    def save_word2vec(self, path: str | Path) -> None:
        """Write word2vec's binary format.

        A space ends a key in that format, so *human rights* is written as `human_rights`.
        """
        vectors, keys, taken = self._dense().astype("<f4"), list(self.words), set(self.words)
        for i, word in enumerate(self.words):
            if (key := re.sub(r"\s", "_", word)) != word:
                while key in taken:
                    key += "_"
                keys[i] = key
                taken.add(key)
        with replacing(Path(path)) as scratch, scratch.open("wb") as file:
            file.write(b"%d %d\n" % vectors.shape)
            file.writelines(b"%s %s\n" % (w.encode(), vectors[i].tobytes()) for i, w in enumerate(keys))

    def save(self, path: str | Path) -> None:
        """Write the space to one file, for `Space.load`."""
        saving.save(path, "Space", self.to_arrays())

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read what `save` wrote."""
        return saving.load(path, "Space", cls.from_arrays)

    def to_arrays(self) -> Arrays:
        """The space as plain arrays. Saved files hold these, so a change needs a new `saving.FORMAT`."""
        arrays = {"names": pack([self.words, self.columns, self.vectors.shape]), "uses": self.uses}
        if isinstance(self.vectors, np.ndarray):
            return arrays | {"vectors": self.vectors}
        return arrays | {part: getattr(self.vectors, part) for part in _CSR}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        """The inverse of `to_arrays`."""
        words, columns, shape = unpack(arrays["names"])
        if (vectors := arrays.get("vectors")) is None:
            vectors = sparse.csr_array(tuple(arrays[part] for part in _CSR), tuple(shape))
        return cls(tuple(words), vectors, arrays["uses"], tuple(columns))

    def _dense(self) -> np.ndarray:
        if not sparse.issparse(self.vectors):
            return self.vectors
        if np.prod(self.vectors.shape) > _MAX_DENSE:
            raise LscError(f"{self!r} is sparse, and would take over 2 GB when written out in full.")
        return sparse.csr_array(self.vectors).toarray()


def join_spaces(spaces: Iterable[Space]) -> Arrays:
    """Several spaces as one set of arrays."""
    return {f"{i}.{name}": a for i, space in enumerate(spaces) for name, a in space.to_arrays().items()}


def split_spaces(arrays: Arrays) -> list[Space]:
    """The inverse of `join_spaces`. Other arrays are passed over."""
    prefixes = (f"{i}." for i in range(sum(name.endswith(".names") for name in arrays)))
    return [
        Space.from_arrays({name.removeprefix(p): a for name, a in arrays.items() if name.startswith(p)})
        for p in prefixes
    ]
