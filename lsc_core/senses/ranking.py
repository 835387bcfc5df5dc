"""The table of changes, once the leading words' senses are read."""

from collections.abc import Iterable, Mapping

import pandas as pd

from lsc_core.senses.change import LOST, NEW, SHIFT
from lsc_core.senses.word import Senses

READ = 200
"""The leading words of the static test whose senses are read."""
COLUMNS = ["word", "sense", "label", "period", "uses", "share", "share_low", "share_high"]


def to_read(changes: pd.DataFrame, asked: bool) -> list[str]:
    """The leading words that have a score; or if they were `asked` for, all that are used at all."""
    if asked:
        return changes.loc[changes["occurrences"].fillna(0) > 0, "word"].tolist()
    return changes.dropna(subset="score")["word"].head(READ).tolist()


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
