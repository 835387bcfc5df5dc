"""Single uses of words, for lesson 8: drawing them, showing them, and its test for many words at once."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice

import numpy as np
import pandas as pd
from numpy.random import Generator

from lsc_core._support.errors import LscError
from lsc_core.corpus.corpus import DROPPED, Corpus
from lsc_core.fit import MIN_USES
from lsc_core.measures import unit_rows
from lsc_core.notebook.display import say
from lsc_core.space import Space
from lsc_core.uses.lines import lines

_MOST_USES, _FEWEST_BLOCKS, _PASSAGE = 200, 5, 200


class Halves:
    """A corpus cut in two at the period's start that is nearest its middle, and its uses of any word."""

    def __init__(self, corpus: Corpus, seed: int = 0) -> None:
        corpus.check_periods()
        self.corpus, self.seed = corpus, seed
        starts = corpus.sentences[corpus.period_sentences[1:-1]]
        self._first_late = 1 + int(np.abs(starts - len(corpus.tokens) / 2).argmin())
        self.cut = corpus.periods[self._first_late]
        """The first period of the late half."""
        early, late = np.split(corpus.years, [corpus.period_documents[self._first_late]])
        enough = 2 * _FEWEST_BLOCKS  # as few words are in every block
        self.block = "document" if min(len(early), len(late)) >= enough else "passage"
        """What is taken as one witness: a year if there are enough, or else a document or a passage."""
        if min(len(set(early)), len(set(late))) >= enough and early.max() < late.min():
            self.block = "year"

    def uses(self, word: str) -> pd.DataFrame:
        """Up to 200 random uses from each half, by their places among the tokens."""
        corpus = self.corpus
        places = corpus.places(corpus.index[corpus.spelling(word)]).astype(np.int64)
        documents = np.searchsorted(corpus.document_tokens, places, side="right") - 1
        periods = corpus.document_periods[documents]
        blocks = {"year": corpus.years[documents], "document": documents}
        columns = {
            "period": np.array(corpus.periods)[periods],
            "block": blocks.get(self.block, documents + places // _PASSAGE),
            "late": periods >= self._first_late,
        }
        mixed = pd.DataFrame(columns, pd.Index(places, name="place")).sample(frac=1, random_state=self.seed)
        return mixed.groupby("late").head(_MOST_USES).sort_index()

    def testable(self, words: Iterable[str], n: int) -> list[str]:
        """The first `n` different words that have ten uses, in five blocks, in each half."""
        found = list(islice(filter(self._enough, dict.fromkeys(words)), n))
        if not found:
            raise LscError(
                f"No word has {MIN_USES} uses in {_FEWEST_BLOCKS} {self.block}s both before and after the "
                f"start of period {self.cut}. Add text or choose other periods."
            )
        return found

    def choose(self, words: Sequence[str], spare: Iterable[str]) -> str:
        """The first of the words that can be tested, or else a spare one. Says which of them cannot."""
        for word in words:
            if not self._enough(word):
                say(
                    f"“{word}” is too rare for this lesson's test, which needs {MIN_USES} uses",
                    f"in {_FEWEST_BLOCKS} {self.block}s in each half.",
                )
        return self.testable([*words, *spare], 1)[0]

    def lines(self, uses: pd.DataFrame, width: int = 8) -> list[str]:
        """Each use as it was written, with the word in square brackets."""
        found = lines(self.corpus, uses.index.to_numpy(), width)
        return [" ".join(f"{left} [{word}] {right}".split()) for left, word, right in found]

    def marks(self, uses: pd.DataFrame, groups: np.ndarray, without: Sequence[str]) -> dict[int, str]:
        """For each group of the uses, the four words within five places that most set it apart."""
        around = self.corpus.around(uses.index.to_numpy(), np.r_[-5:0, 1:6])
        ignored = [DROPPED, *(self.corpus.index[word] for word in without)]
        words = np.setdiff1d(around, ignored)
        present = (around[..., None] == words).any(axis=1)
        # The excess over what chance expects, in its standard deviations, is shy of words seen once.
        marks = {}
        for group in np.unique(groups).tolist():
            seen, expected = (
                present[groups == group].sum(axis=0),
                present.sum(axis=0) * np.mean(groups == group),
            )
            best = np.argsort((expected - seen) / np.sqrt(seen + 1), kind="stable")[:4]
            marks[group] = ", ".join(self.corpus.vocabulary[word] for word in words[best])
        return marks

    def _enough(self, word: str) -> bool:
        blocks = self.uses(word).groupby("late")["block"]
        return len(blocks) == 2 and min(blocks.size()) >= MIN_USES and min(blocks.nunique()) >= _FEWEST_BLOCKS


def context_rows(corpus: Corpus, space: Space, without: Sequence[str]) -> np.ndarray:
    """A row for each token number: its word's vector at length 1, less that of the average token.

    The words in `without` get zeros. So does the last row, which `Corpus.around` gives where it has no word.
    """
    kept = ~np.isin(space.words, without)
    vectors = unit_rows(space.vectors)[kept]
    rows = np.zeros((len(corpus.vocabulary) + 1, vectors.shape[1]))
    numbers = [corpus.index[word] for word in np.compress(kept, space.words)]
    rows[numbers] = vectors - np.average(vectors, axis=0, weights=space.uses[kept])
    return rows


def redrawn(uses: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    """The uses of as many blocks as each half has, drawn from them with replacement."""
    blocks = uses.groupby("block")["late"]
    times = _redraws(blocks.first().to_numpy(), rng, 1)[0]
    return uses.iloc[np.repeat(np.arange(len(uses)), times[blocks.ngroup()])]


def survey(
    halves: Halves, words: Sequence[str], encode: Callable[[pd.DataFrame], np.ndarray], draws: int = 999
) -> pd.DataFrame:
    """The lesson's test for each word. It works on each block's sum of uses, which is quicker than pairs.

    `distance` leaves out the pairs from one block, and `p chance` and `p drift` test it against shuffles and
    against the median word. The other columns are for one more shuffle, as a control.
    """
    rng, rows, again = np.random.default_rng(halves.seed), {}, []
    for word in words:
        uses = halves.uses(word)
        blocks = uses.groupby("block")["late"]
        late, counts = blocks.first().to_numpy(), blocks.size().to_numpy()
        sums = np.equal.outer(np.arange(len(late)), blocks.ngroup().to_numpy()) @ encode(uses)
        sides = np.vstack([late, rng.permuted(np.tile(late, (draws + 1, 1)), axis=1)])
        real, control, *shuffled = _distances(sums, counts, ~sides, sides)
        before, after = (side @ sums / (side @ counts) for side in (~sides[1], sides[1]))
        times = _redraws(late, rng, draws)
        again.append(_distances(sums, counts, times * ~late, times * late))
        rows[word] = {
            "uses": len(uses),
            "distance": real,
            "p chance": _p(np.greater_equal(shuffled, real)),
            "control": control,
            "plain control": np.sum((before - after) ** 2),
            "p control": _p(np.greater_equal(shuffled, control)),
        }
    table = pd.DataFrame(rows.values(), pd.Index(rows, name="word"))
    return table.assign(**{"p drift": [_p(drawn <= table["distance"].median()) for drawn in again]})


def _p(as_extreme: np.ndarray) -> float:
    return (1 + as_extreme.sum()) / (1 + len(as_extreme))


def _redraws(late: np.ndarray, rng: Generator, draws: int) -> np.ndarray:
    """How often each block (columns) comes up in each draw. A half never has just one, as it needs pairs."""
    times = np.zeros((draws, len(late)), int)
    for half in map(np.flatnonzero, (~late, late)):
        wanted = np.arange(draws)
        while len(wanted):
            drawn = rng.multinomial(len(half), np.full(len(half), 1 / len(half)), len(wanted))
            times[np.ix_(wanted, half)] = drawn
            wanted = wanted[drawn.max(axis=1) == max(len(half), 2)]
    return times


def _distances(sums: np.ndarray, counts: np.ndarray, early: np.ndarray, late: np.ndarray) -> np.ndarray:
    """A distance for each row of `early` and `late`, which say how often each block is in that half."""
    halves = [(times, times @ sums, times @ counts) for times in (early.astype(float), late.astype(float))]
    within = [
        ((total**2).sum(axis=1) - times**2 @ (sums**2).sum(axis=1)) / (n**2 - times**2 @ counts**2)
        for times, total, n in halves
    ]
    (_, a, n), (_, b, m) = halves
    return within[0] + within[1] - 2 * (a * b).sum(axis=1) / (n * m)
