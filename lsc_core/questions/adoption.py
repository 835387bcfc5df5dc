"""Who took up a sense first?"""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import xlogy

from lsc_core._support.errors import LscError
from lsc_core.corpus import calendar
from lsc_core.corpus.corpus import word_list
from lsc_core.questions import listing
from lsc_core.questions.listing import Sorting, Words
from lsc_core.senses.word import Senses
from lsc_core.uses.quotes import Quoter

if TYPE_CHECKING:
    from lsc_core.change.analysis import Analysis

_STRAYS = (0.005, 0.1)  # the least and the most of the uses that are taken to be in the sense by accident
_INTERVAL = 3  # of log-likelihood, for about 95%
_DATES = ("taken_up", "taken_up_from", "taken_up_to", "first_in_sense", "heard_from")
_COLUMNS = (*_DATES, "uses", "in_sense", "share_since", "source", "line")


def adopters(
    analysis: "Analysis", word: str, by: str, sense: int | Words | None = None, senses: Sorting | None = None
) -> pd.DataFrame:
    """When each value of the column `by`, such as each author or country, took up a sense. The first leads.

    `sense` is some context words; or a number from `Analysis.senses`; or None for the use that the word
    gained. Given `senses`, as for `uses`, it is one of their labels or numbers.
    """
    corpus = analysis.corpus
    if not corpus.dated:
        raise LscError(f"{corpus.name} has no dates, so nobody can be first.")
    term, found = listing.every(analysis, word)
    groups = np.array(corpus.columns[by := corpus.column(by)], object)[found.documents]
    senses, label = _chosen(analysis, term, sense, senses)
    labels = listing.sorted_into(analysis, term, found, senses)
    if not (labels == label).any():
        known = ", ".join(map(repr, sorted(set(labels) - {""})))
        raise LscError(f"No use of {term!r} has the sense {label!r}. Its senses are {known}.")
    uses = pd.DataFrame({"group": groups, "date": corpus.dates[found.documents], "has": labels == label})
    # One document's uses repeat each other, so they count as their root.
    uses["weight"] = np.bincount(found.documents)[found.documents] ** -0.5
    uses = uses[labels != ""].sort_values("date", kind="stable")
    stray, named = _stray(uses), uses[uses["group"] != ""].groupby("group")
    rows, quoter = [], Quoter(corpus)
    for name, own in named:
        inside = own[own["has"]]
        row = {"group": name, "uses": len(own), "in_sense": len(inside), "heard_from": own["date"].min()}
        row["first_in_sense"] = inside["date"].min()
        # The more are asked, the more surely one of them has a few strays in a row.
        if len(inside) > 1 and (onset := _onset(own, stray, least=max(3, 2 + np.log(len(named))))):
            first = inside.index[inside["date"] == onset["taken_up"]][:1]
            ((*line, source),) = quoter.lines(found.places[first], found.length)
            row |= onset | {"source": source, "line": "".join(line)}
        rows.append(row)
    table = pd.DataFrame(rows, columns=["group", *_COLUMNS]).fillna({"source": "", "line": ""})
    table = table.sort_values(["taken_up", "taken_up_to", "first_in_sense", "heard_from"], ignore_index=True)
    for name in _DATES:
        dates = [None if pd.isna(date) else calendar.label(int(date)) for date in table[name]]
        table[name] = pd.Series(dates, dtype=object)
    return table.rename(columns={"group": listing.column_name(by, _COLUMNS)})


def _chosen(
    analysis: "Analysis", term: str, sense: int | Words | None, senses: Sorting | None
) -> tuple[Sorting, str]:
    if isinstance(sense, int | np.integer):
        senses = analysis.word_senses(term) if senses is None else senses
        labels = senses.labels if isinstance(senses, Senses) else []
        if not 1 <= sense <= len(labels):
            raise LscError(f"{term!r} has no sense number {sense}: {len(labels)} were read.")
        return senses, labels[sense - 1]
    if sense is None:
        return senses or listing.NEW, listing.NEW
    if senses is None:
        return {"given": word_list(sense)}, "given"
    return senses, str(sense)


def _counts(uses: pd.DataFrame) -> pd.DataFrame:
    """For each date, the weights of the uses that have the sense and that lack it, from then on."""
    weights = {"has": uses["weight"] * uses["has"], "lacks": uses["weight"] * ~uses["has"]}
    return pd.DataFrame(weights).groupby(uses["date"]).sum()[::-1].cumsum()[::-1]


def _likelihood(counts: pd.DataFrame, share: pd.Series | float) -> pd.Series:
    return xlogy(counts["has"], share) + xlogy(counts["lacks"], 1 - share)


def _stray(uses: pd.DataFrame) -> float:
    """The sense's share before its clearest rise among all the groups together."""
    later = _counts(uses)
    earlier = (later.iloc[0] - later).clip(lower=0)
    before, after = (side["has"] / side.sum(axis=1) for side in (earlier, later))
    fits = (_likelihood(earlier, before) + _likelihood(later, after))[before < after]
    return float(np.clip(before[fits.idxmax()] if len(fits) else 0, *_STRAYS))


def _onset(uses: pd.DataFrame, stray: float, least: float) -> dict[str, float]:
    """The date from which a share of its own fits best, if that fits by `least` better than strays alone."""
    later = _counts(uses)
    share = (later["has"] / later.sum(axis=1)).clip(lower=stray)
    gain = (_likelihood(later, share) - _likelihood(later, stray)).loc[uses.loc[uses["has"], "date"].unique()]
    if gain.max() < least:
        return {}
    best, likely = gain.idxmax(), gain.index[gain >= gain.max() - _INTERVAL]
    # It may have had the sense for some time, and no occasion to show it.
    previous = later.index[max(later.index.get_loc(likely[0]) - 1, 0)]
    since = uses.loc[uses["date"] >= best, "has"].mean()
    return {"taken_up": best, "taken_up_from": previous, "taken_up_to": likely[-1], "share_since": since}
