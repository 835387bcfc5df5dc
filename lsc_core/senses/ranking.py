"""The table of changes, once the leading words' senses are read."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from lsc_core.senses.change import LOST, NEW, SHIFT
from lsc_core.senses.word import Senses

READ = 300
"""The leading words of the static test whose senses are read."""
COLUMNS = ["word", "sense", "label", "period", "uses", "share", "share_low", "share_high"]


def to_read(changes: pd.DataFrame, clean: pd.Series, asked: bool = False) -> list[str]:
    """READ of the scored words; or if they were `asked` for, all that are used at all.

    They come in turn from the head of the table, and from the `clean` changed words with the highest scores.
    The table puts what is surest first, which holds back the rarer words that changed most.
    """
    if asked:
        return changes.loc[changes["occurrences"].fillna(0) > 0, "word"].tolist()
    scored = changes.dropna(subset="score").reset_index(drop=True)
    largest = scored["score"].where(scored["changed"] & scored["word"].map(clean)).rank(ascending=False)
    turns = np.fmin(scored.index + 1, largest)
    return scored.loc[turns.sort_values(kind="stable").index[:READ], "word"].tolist()


def ranked(changes: pd.DataFrame, read: Mapping[str, Senses], clean: pd.Series) -> pd.DataFrame:
    """With `sense_score` and `kind`. Words whose senses changed lead, and the others keep their order.

    Those that are not `clean` of signs of an artefact come last among the leaders.
    """
    verdicts = {word: senses.verdict for word, senses in read.items()}
    table = changes.assign(
        sense_score=changes["word"].map({word: one.score for word, one in verdicts.items()}).astype(float),
        kind=[verdicts[word].kind if word in verdicts else "" for word in changes["word"]],
    )
    leads = table["kind"].isin([NEW, LOST, SHIFT])
    keys = pd.DataFrame({"leads": leads, "clean": leads & table["word"].map(clean).astype(bool)})
    keys["score"] = table["sense_score"].where(leads, 0)
    return table.loc[keys.sort_values(list(keys), ascending=False, kind="stable").index].reset_index(
        drop=True
    )


def sense_table(read: Iterable[Senses]) -> pd.DataFrame:
    """The rows of senses.csv."""
    tables = [senses.shares() for senses in read]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=COLUMNS)
