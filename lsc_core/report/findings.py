"""An analysis in plain words, for its notebook and its report alike."""

import shlex

import numpy as np
import pandas as pd

from lsc_core.change import audit
from lsc_core.change import verdict as rules
from lsc_core.change.analysis import Analysis
from lsc_core.notebook.display import listing
from lsc_core.notebook.record import versions
from lsc_core.uses import static
from lsc_core.uses.index import REACH

_LARGE_SHIFT = 25  # percent of the text
_UNASKED_LOSSES = ("without a date", "without text", "repeated within a period")


def summary(analysis: Analysis) -> str:
    """What was found."""
    scored = analysis.changes.dropna(subset="score")
    changed = scored[scored["changed"]]
    clean = changed.loc[changed["flag"].str.fullmatch("|phrase: [^;]*"), "word"]
    among = f"the {len(analysis.changes):,} words asked about" if analysis.words else "its words"
    text = (
        f"{analysis.corpus.name} has {analysis.size()}. Of {among}, {len(scored):,} can be scored, and "
        f"{len(changed) or 'none'} changed clearly more than words ordinarily drift in this corpus."
    )
    if flagged := len(changed) - len(clean):
        text += f" Flagged as a likely artefact, such as a name or one voice: {flagged:,} of these."
    if len(clean):
        text += f" The largest changes{' among the rest' if flagged else ''}: {listing(clean[:10])}."
    if len(counts := analysis.new_and_lost["status"].value_counts()):
        text += f" New words: {counts.get('new word', 0):,}. Lost words: {counts.get('lost word', 0):,}."
    trials = analysis.power_table
    if 3 * (trials["found"] @ trials["words"]) <= trials["words"].sum():
        text += " Real changes are easily missed in this corpus, so “not changed” says little."
    return text


def cautions(analysis: Analysis) -> list[str]:
    """What about this corpus could mislead."""
    corpus, unit, notes = analysis.corpus, analysis.test.timeline.text, []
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
    line = analysis.test.timeline
    for end, period in [("first", 0), ("last", len(corpus.periods) - 1)]:
        if len(set(line.voices[line.periods == period])) < 2:
            notes.append(
                f"The {end} period, {corpus.periods[period]}, is a single {_block(analysis, period)}. A use "
                "that only it has cannot be told from a habit or a moment's news, and is not called a change."
            )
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
        f"and {found @ words / words.sum():.0%} were then called changed. "
        f"With a related sense it was {table['related'] @ words / words.sum():.0%}, and with an unrelated "
        f"one in a fifth of the later uses {table['weak'] @ words / words.sum():.0%}."
    )
    if not len(reliable):
        return f"{planted} Half or more of the strong ones were missed even among frequent words."
    return f"{planted} From about {reliable[0]:,} uses up, most were found if the sense was strong."


def verdict(analysis: Analysis, word: str) -> str:
    """One word's row, as a sentence."""
    row, unit = analysis.row(word), f"{analysis.corpus.unit}s"
    when = _between(row["change_from"], row["change_to"])
    text = {
        "changed": f"Changed {'gradually ' * (row['shape'] == 'gradual')}{when}",
        "not changed": f"Not called changed. Its likeliest turn is {when}",
        "new word": f"A new word: it came into use {when}",
        "lost word": f"A lost word: it went out of use {when}",
        "too rare": "Too rare to test",
    }[row["status"]]
    if row["shape"] == "temporary":
        text += f", and changed back {_between(row['return_from'], row['return_to'])}"
    if pd.notna(row["score"]):
        text += (
            f". Score {row['score']:.2f} (95% interval {row['score_low']:.2f} to {row['score_high']:.2f}), "
            f"where a typical word has {analysis.test.drift:.2f}"
        )
    text += f". {row['occurrences']:,} uses in {row['documents']:,} {unit}."
    return text + (f" Flag: {row['flag']}." if row["flag"] else "")


def methods(analysis: Analysis) -> str:
    """A paragraph that could go into a paper."""
    corpus, test = analysis.corpus, analysis.test
    levelled = f", and less what each value of “{test.stratify}” explains" if test.stratify else ""
    blocks = f"“{test.unit}” and period" if test.unit else test.timeline.unit
    return (
        f"The corpus ({analysis.size()}; content hash {corpus.fingerprint[:12]}) was cut into periods "
        f"starting in {listing(corpus.periods)}. Its vocabulary is the words with {corpus.min_count} or more "
        f"uses. Context vectors were made without dates, by PPMI (window {static.WINDOW}) and SVD "
        f"({test.means.shape[1]} dimensions). Each use of a word was represented by the vectors of up to "
        f"{REACH} words on either side, weighted after Arora, Liang and Ma (2017), less the shift that "
        f"similar words share at that time{levelled}. Uses were pooled into {len(test.timeline)} blocks, by "
        f"{blocks}. A word's score is a cosine-like distance between its mean use before and after its "
        "best-supported change, leaving out pairs of uses from one block. The hypothesis tested is that its "
        f"true score is at most the median word's, {test.drift:.3f}. The p-value allows for the search over "
        f"dates, and was calibrated on words whose blocks were shuffled. A word is "
        f"called changed if its score is over {rules.MIN_SCORE} and its q-value (after Storey 2002, over all "
        f"{test.changes['score'].count():,} scored words) is at most {rules.FALSE_DISCOVERIES}. "
        f"Software: {', '.join(f'{name} {version}' for name, version in versions().items())}."
    )


def _between(first: object, last: object) -> str:
    return f"in {first}" if str(first) == str(last) else f"between {first} and {last}"


def _block(analysis: Analysis, period: int) -> str:
    lone = np.diff(analysis.corpus.period_documents)[period] == 1
    return "document" if lone else "voice" if analysis.test.unit else analysis.test.timeline.unit
