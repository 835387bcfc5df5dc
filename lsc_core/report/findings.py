"""An analysis in plain words, for its notebook and its report alike."""

import shlex

import numpy as np
import pandas as pd

from lsc_core.change import audit, detector, statistic
from lsc_core.change.analysis import Analysis
from lsc_core.notebook.display import listing
from lsc_core.notebook.record import versions
from lsc_core.uses.index import REACH

_LARGE_SHIFT = 25  # percent of the text
_UNASKED_LOSSES = ("without a date", "without text", "repeated within a period")


def summary(analysis: Analysis) -> str:
    """What was found."""
    scored = analysis.changes.dropna(subset="score")
    changed = scored[scored["changed"]]
    clean = changed.loc[changed["flag"] == "", "word"]
    among = f"the {len(analysis.changes):,} words asked about" if analysis.words else "its words"
    text = (
        f"{analysis.corpus.name} has {analysis.size()}. Of {among}, {len(scored):,} can be scored, and "
        f"{len(changed) or 'none'} changed clearly more than words ordinarily drift in this corpus."
    )
    if flagged := len(changed) - len(clean):
        text += f" Flagged as a likely artefact, such as a name or a fixed phrase: {flagged:,} of these."
    if len(clean):
        text += f" The largest changes{' among the rest' if flagged else ''}: {listing(clean[:10])}."
    trials = analysis.power_table
    if 3 * (trials["found"] @ trials["words"]) <= trials["words"].sum():
        text += " Real changes are easily missed in this corpus, so “not changed” says little."
    return text


def cautions(analysis: Analysis) -> list[str]:
    """What about this corpus could mislead."""
    corpus, unit, notes = analysis.corpus, analysis.test.sampler.unit, []
    if unit != "document":
        notes.append(
            f"This corpus has {'no' if unit == 'sentence' else 'too few'} documents to shuffle, so {unit}s "
            "stand in for them. One author's habits can then pass for change, and the p-values and "
            "intervals are too confident."
        )
    elif np.median(np.diff(corpus.documents)) <= 1:
        notes.append(
            "Most documents are a single sentence. If they were cut from longer texts, join them again: "
            "otherwise one author's habits can pass for change, and the p-values are too confident."
        )
    lost = {reason: corpus.dropped.get(f"documents {reason}", 0) for reason in _UNASKED_LOSSES}
    if sum(lost.values()) > len(corpus.years) / 10:
        reasons = listing(f"{number:,} {reason}" for reason, number in lost.items() if number)
        notes.append(f"Many documents were left out: {reasons}.")
    sizes = corpus.summary()["tokens"]
    if sizes.max() > 10 * sizes.min():
        notes.append(
            f"Period {sizes.idxmin()} has under a tenth of the text of period {sizes.idxmax()}, so a change "
            "next to it is easily missed."
        )
    for name, mix in audit.mixes(corpus).items():
        shift, a, b = audit.largest_shift(mix)
        advice = (
            f"A word may differ for that alone. --stratify {shlex.quote(name)} allows for it, but hides any "
            "change that goes with the shift."
        )
        if breaks := audit.clean_breaks(mix):
            notes.append(
                f"No value of “{name}” occurs both before and after {listing(breaks)}. A change there cannot "
                "be told from that shift, and stratifying by it hides any such change."
            )
        elif shift >= _LARGE_SHIFT:
            notes.append(
                f"The mix of “{name}” shifts: periods {a} and {b} have {100 - shift:z.0f}% of it in common. "
                + ("The test allows for that." if name == analysis.test.stratify else advice)
            )
    return notes


def power(analysis: Analysis) -> str:
    """How many uses it takes to find a change."""
    table = analysis.power_table
    if table.empty:
        return "There are too few ordinary words to plant changes in, so we cannot say what would be missed."
    found, words = table["found"], table["words"]
    reliable = found.index[(found > 0.5)[::-1].cummin()[::-1]]
    planted = (
        f"We gave {words.sum():,} unchanged words a second, unrelated sense in half of their later uses, "
        f"and {found @ words / words.sum():.0%} were then called changed."
    )
    if not len(reliable):
        return f"{planted} Half or more were missed even among frequent words."
    return f"{planted} From about {reliable[0]:,} uses up, most were found. A subtler change takes more."


def verdict(analysis: Analysis, word: str) -> str:
    """One word's row, as a sentence."""
    row, unit = analysis.row(word), f"{analysis.corpus.unit}s"
    if pd.isna(row["score"]):
        return f"{row['flag'].capitalize()}."
    return (
        f"{'Changed' if row['changed'] else 'Not called changed. It differs most'} from period "
        f"{row['change_period']} on. Score {row['score']:.2f} (95% interval {row['score_low']:.2f} to "
        f"{row['score_high']:.2f}), where a typical word has {analysis.test.drift:.2f}. "
        f"{row['occurrences']:,} uses in {row['documents']:,} {unit}."
        + (f" Flag: {row['flag']}." if row["flag"] else "")
    )


def methods(analysis: Analysis) -> str:
    """A paragraph that could go into a paper."""
    corpus, test = analysis.corpus, analysis.test
    sgns, unit = test.sgns, test.sampler.unit
    tenfold = f" or {detector.TIMES_DRIFT} times over" if test.drift < detector.MIN_SCORE else ""
    within = f", within each value of “{test.stratify}”" if test.stratify else ""
    return (
        f"The corpus ({analysis.size()}; content hash {corpus.fingerprint[:12]}) was cut into periods "
        f"starting in {listing(corpus.periods)}. Words with fewer than {corpus.min_count} uses were left "
        f"out{' unless asked for' if analysis.words else ''}. One SGNS space was trained without dates "
        f"({sgns.dim} dimensions, window {detector.WINDOW}, {sgns.negative} negatives, subsampling "
        f"{sgns.sample:g}, {sgns.epochs} epochs, seed {analysis.seed}). Each use of a word was represented "
        f"by the vectors of up to {REACH} words on either side, weighted after Arora, Liang and Ma (2017), "
        "less the shift that similar words share in that period. A word's score is a cosine-like distance "
        "between its mean use before and after the best-supported boundary between periods, leaving out "
        f"pairs of uses from one {'year' if test.sampler.by_year else unit}, with a jackknife interval. Its "
        f"p-value comes from {statistic.SHUFFLES} permutations of dates among its {unit}s{within} (after "
        "Liu, Medlar and Glowacka 2021), with an exponential tail beyond them, and its q-value from "
        f"Benjamini and Hochberg's procedure over the {analysis.changes['score'].count():,} words tested. "
        f"A word is called changed if q ≤ {detector.FALSE_DISCOVERIES} and its score, being over "
        f"{detector.MIN_SCORE}, exceeds the median word's, {test.drift:.3f}, by {detector.MARGIN} standard "
        f"errors{tenfold}. "
        f"Software: {', '.join(f'{name} {version}' for name, version in versions().items())}."
    )
