"""Every use of a word as a table, with its document's labels and, if asked, its sense."""

from collections.abc import Iterable, Mapping
from hashlib import blake2b
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from lsc_core._support.errors import LscError
from lsc_core.corpus.corpus import word_list
from lsc_core.senses.clusters import nearest
from lsc_core.senses.word import Senses
from lsc_core.uses.index import REACH, Uses
from lsc_core.uses.maps import unit
from lsc_core.uses.quotes import Quoter

if TYPE_CHECKING:
    from lsc_core.change.analysis import Analysis
    from lsc_core.questions.comparison import Comparison

Words = str | Iterable[str]
Sorting = str | Mapping[str, Words] | Senses
"""How uses get their senses: "new", labels with their context words, or what `word_senses` gives."""

NEW, OLD, OTHER = "new", "old", "other"
_STRAY = 0.05  # about this share of the old uses pass for new
_OURS = ("id", "date", "period", "document", "source", "left", "word", "right", "sense")


def uses(analysis: "Analysis | Comparison", word: str, senses: Sorting | None = None) -> pd.DataFrame:
    """Every use of any word or term: its `id`, date, labels and source, and its sentence in three parts.

    `senses` adds each use's `sense`. "new" tells the use that the word gained from its "old" one. A dict such
    as {"fuel": "oil, gas", "vigour": "zeal, courage"} goes by context words. The result of `word_senses`
    goes by a pretrained encoder.
    """
    term, found = every(analysis, word)
    table = described(term, found)
    return table if senses is None else table.assign(sense=sorted_into(analysis, term, found, senses))


def every(analysis: "Analysis | Comparison", word: str) -> tuple[str, Uses]:
    """The corpus's spelling of a word or term, and all its uses."""
    term, places, length = analysis.test.find(word)
    return term, analysis.test.index.at(places, length)


def described(term: str, found: Uses, chosen: np.ndarray | None = None) -> pd.DataFrame:
    """The table of `uses`, without senses, for all the uses that were `found` or the `chosen` ones."""
    chosen = np.arange(len(found)) if chosen is None else chosen
    corpus, ids, found = found.corpus, _ids(term, found, chosen), found[chosen]
    documents = found.documents.tolist()
    table: dict[str, object] = {"id": ids, "date": pd.Series(list(map(corpus.date, documents)), dtype=object)}
    if not corpus.grouped_by:
        table["period"] = [corpus.periods[period] for period in found.periods]
    table |= {column_name(name, _OURS): [v[i] for i in documents] for name, v in corpus.columns.items()}
    lines = pd.DataFrame(
        Quoter(corpus).lines(found.places, found.length), columns=["left", "word", "right", "source"]
    )
    return pd.DataFrame(table).assign(document=documents).join(lines[["source", "left", "word", "right"]])


def column_name(name: str, taken: Iterable[str]) -> str:
    """A column of the corpus may have the name of one of ours."""
    return f"{name} (column)" if name in taken else name


def sorted_into(analysis: "Analysis | Comparison", term: str, found: Uses, senses: Sorting) -> np.ndarray:
    """The label of each use's sense, or "" where its contexts say nothing."""
    if isinstance(senses, Senses):
        if senses.word != term or senses.all.corpus.fingerprint != found.corpus.fingerprint:
            raise LscError(
                f"These senses were read for {senses.word!r}, and not for {term!r} in this corpus."
            )
        read = senses.every()
        labels = np.array(read.labels, object)[nearest(read.vectors, read.centres)]
        return pd.Series(labels, read.read.places).reindex(found.places, fill_value="").to_numpy(object)
    if isinstance(senses, Mapping) and senses:
        return _by_contexts(analysis, term, found, senses)
    if isinstance(senses, str) and senses == NEW:
        return _by_change(analysis, term, found)
    raise LscError(
        'senses must be "new", or labels with context words such as {"fuel": "oil, gas"}, or what '
        f"word_senses gives, not {senses!r}."
    )


def _by_contexts(
    analysis: "Analysis | Comparison", term: str, found: Uses, senses: Mapping[str, Words]
) -> np.ndarray:
    """By the context words within reach. Of several senses, a use with no such word takes the most like."""
    sentences, hits = found.corpus.sentences, np.zeros((len(found), len(senses)))
    sentence = np.searchsorted(sentences, found.places, "right")
    start = np.maximum(found.places - REACH, sentences[sentence - 1])
    end = np.minimum(found.places + found.length + REACH, sentences[sentence])
    for i, (label, words) in enumerate(senses.items()):
        for word in word_list(words):
            places = np.setdiff1d(analysis.test.find(word).places, found.places)
            hits[:, i] += np.searchsorted(places, end) - np.searchsorted(places, start)
        if not (hits[:, i] > 0).any():
            raise LscError(f"No use of {term!r} has a context word of {label!r} within {REACH} words of it.")
    labels = np.array([*map(str, senses), ""], object)
    if len(senses) == 1:
        return np.where(hits[:, 0] > 0, labels[0], OTHER).astype(object)
    vectors, most = analysis.test.sampler.encoder.encode(found), hits == hits.max(axis=1, keepdims=True)
    centres = unit(np.array([vectors[marked > 0].mean(axis=0) for marked in hits.T]))
    best = np.where(most, np.einsum("id,sd->is", vectors, centres), -np.inf).argmax(axis=1)
    return labels[np.where(vectors.any(axis=1) | hits.any(axis=1), best, -1)]


def _by_change(analysis: "Analysis | Comparison", term: str, found: Uses) -> np.ndarray:
    """New uses lie further along the word's change than nearly all the old ones."""
    test = analysis.test
    if test.corpus.grouped_by or pd.isna((row := test.details([term]).iloc[0])["score"]):
        raise LscError(f"{term!r} has no before and after here, so give its sense by context words.")
    vectors, after = test.sampler.encoder.encode(found), test.inside(found.places, row["start"], row["end"])
    known, along = vectors.any(axis=1), np.zeros(len(found))
    documents = np.unique(found.documents, return_inverse=True)[1]
    for sign, side in ((1, after & known), (-1, ~after & known)):
        # A use's own document has no say, or its date would decide its sense.
        sums, counts = np.zeros((documents.max() + 1, vectors.shape[1])), np.bincount(documents, side)
        np.add.at(sums, documents[side], vectors[side])
        others = (sums.sum(axis=0) - sums) / np.maximum(counts.sum() - counts, 1)[:, None]
        along += sign * (vectors * others[documents]).sum(axis=1)
    old, new = along[~after & known], along[after & known]
    # Some had the sense early, so the old sense's reach is taken from its far side.
    cut = max(2 * np.median(old) - np.quantile(old, _STRAY), (old.mean() + new.mean()) / 2)
    return np.select([~known, along > cut], ["", NEW], OLD).astype(object)


def _ids(term: str, found: Uses, chosen: np.ndarray) -> list[str]:
    """Names that show nothing of a use, and that stay the same with other periods or groups."""
    corpus, documents = found.corpus, found.documents
    starts, ends = corpus.document_tokens[documents], corpus.document_tokens[documents + 1]
    sources = [corpus.sources[i] if corpus.sources else "" for i in documents.tolist()]
    keys = pd.DataFrame(
        {"a": sources, "b": corpus.dates[documents], "c": found.places - starts, "d": ends - starts}
    )
    keys["twin"] = keys.groupby(list(keys)).cumcount()
    rows = keys.iloc[chosen].astype(str).to_numpy()
    # The letter keeps a spreadsheet from taking one for a number.
    return ["u" + blake2b("\0".join([term, *row]).encode(), digest_size=6).hexdigest() for row in rows]
