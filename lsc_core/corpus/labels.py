"""The labels of the documents, kept compactly."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow

from lsc_core._support.saving import Arrays, pack, unpack

_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\0\u00ad\u200b\ufeff]|_x000D_")


class Labels:
    """Gathers labels as Arrow columns, so that millions of documents need no dict each."""

    def __init__(self) -> None:
        self._chunks: dict[str, list[pyarrow.Array]] = {}
        self._size = 0

    def extend(self, batch: Sequence[Mapping[str, str] | None]) -> None:
        """Add the labels of some more documents."""
        rows = [row or {} for row in batch]
        for name in dict.fromkeys(name for names in dict.fromkeys(map(tuple, rows)) for name in names):
            self._chunks.setdefault(name, [pyarrow.nulls(self._size, pyarrow.large_string())])
        for name, chunks in self._chunks.items():
            chunks.append(pyarrow.array([row.get(name) for row in rows], pyarrow.large_string()))
        self._size += len(rows)

    def select(self, documents: np.ndarray) -> dict[str, list[str]]:
        """Each column for these documents, with one string for all uses of a value."""
        columns = {}
        for name, chunks in self._chunks.items():
            coded = pyarrow.concat_arrays(chunks).take(documents).fill_null("").dictionary_encode()
            columns[name] = _decoded(list(map(tidy, coded.dictionary.to_pylist())), coded.indices.to_numpy())
        return columns


def tidy(label: str) -> str:
    """One spelling for labels that look the same."""
    if label.isascii() and label.isprintable() and "  " not in label and "_x0" not in label:
        return label
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", label)).split())


def columns_to_arrays(columns: Mapping[str, list[str]]) -> Arrays:
    """Columns for the cache, with each value stored once."""
    arrays = {"labels": pack(list(columns))}
    for i, labels in enumerate(columns.values()):
        coded = pyarrow.array(labels, pyarrow.large_string()).dictionary_encode()
        arrays[f"labels.{i}.values"] = pack(coded.dictionary.to_pylist())
        arrays[f"labels.{i}.codes"] = coded.indices.to_numpy()
    return arrays


def pop_columns(arrays: Arrays) -> dict[str, list[str]]:
    """The inverse of `columns_to_arrays`. It takes its arrays out of `arrays`."""
    return {
        name: _decoded(unpack(arrays.pop(f"labels.{i}.values")), arrays.pop(f"labels.{i}.codes"))
        for i, name in enumerate(unpack(arrays.pop("labels")))
    }


def _decoded(values: list[str], codes: np.ndarray) -> list[str]:
    return np.array(values, object)[codes].tolist()
