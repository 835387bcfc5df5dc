"""An analysis in plain words, for its notebook and its report alike."""

import shlex
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from lsc_core.change import audit
from lsc_core.change import verdict as rules
from lsc_core.change.analysis import Analysis
from lsc_core.notebook.display import listing
from lsc_core.notebook.record import versions
from lsc_core.senses.change import LOST, NEW, SAME, SHIFT
from lsc_core.senses.reader import SAMPLE
from lsc_core.uses import static

SOFTWARE = (
    "The lsc_core developers. lsc_core: lexical semantic change with Temporal Referencing. "
    f"Software, version {version('lsc_core')}."
)
REFERENCES = [
    "Arora, S., Liang, Y. and Ma, T. (2017). A simple but tough-to-beat baseline for sentence embeddings. "
    "Proceedings of ICLR.",
    "Dubossarsky, H., Hengchen, S., Tahmasebi, N. and Schlechtweg, D. (2019). Time-Out: Temporal Referencing "
    "for robust modeling of lexical semantic change. Proceedings of ACL, 457–470.",
    "Levy, O., Goldberg, Y. and Dagan, I. (2015). Improving distributional similarity with lessons learned "
    "from word embeddings. Transactions of the ACL 3, 211–225.",
    "Storey, J. D. (2002). A direct approach to false discovery rates. Journal of the Royal Statistical "
    "Society B 64(3), 479–498.",
]
"""The works that `methods` names."""
_LEADING = 20
_LARGE_SHIFT = 25  # percent of the text
_KINDS = {
    NEW: "a new sense",
    LOST: "a lost sense",
    SHIFT: "a shift among its senses",
    SAME: "no change of sense",
}
_UNASKED_LOSSES = ("without a date", "without text", "repeated within a period")


def undoubted(rows: pd.DataFrame) -> pd.Series:
    """The words that have no flag but a phrase."""
    return rows.loc[rows["flag"].str.fullmatch("|phrase: [^;]*"), "word"]


def easily_missed(trials: pd.DataFrame) -> bool:
    """Whether a power table found no more than a third of what was planted."""
    return bool(3 * (trials["found"] @ trials["words"]) <= trials["words"].sum())


def summary(analysis: Analysis) -> str:
    """What was found."""
    scored = analysis.changes.dropna(subset="score")
    changed = scored[scored["changed"]]
    clean = undoubted(changed)
    among = f"the {len(analysis.changes):,} words asked about" if analysis.words else "its words"
    text = (
        f"{analysis.corpus.name} has {analysis.size()}. Of {among}, {len(scored):,} can be scored, and "
        f"{f'{len(changed):,}' if len(changed) else 'none'} changed clearly more than words ordinarily drift "
        "in this corpus."
    )
    if flagged := len(changed) - len(clean):
        text += f" Flagged as a likely artefact, such as a name or one voice: {flagged:,} of these."
    if len(clean):
        text += f" The largest changes{' among the rest' if flagged else ''}: {listing(clean[:10])}."
    if len(counts := analysis.new_and_lost["status"].value_counts()):
        text += f" New words: {counts.get('new word', 0):,}. Lost words: {counts.get('lost word', 0):,}."
    if read := analysis.read_senses:
        moved = analysis.changes["kind"].isin([NEW, LOST, SHIFT]).sum()
        text += f" The senses of {_counted(len(read), 'word')} were read, and changed in {moved or 'none'}."
    if easily_missed(analysis.power_table):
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
    row = analysis.row(word)
    listed = analysis.changes[analysis.changes["word"] == row.name]  # with its senses, if they were read
    return in_words(analysis, (listed.iloc[0] if len(listed) else row).to_dict())


def example(analysis: Analysis) -> str:
    """A word whose evidence is worth showing: the leading one whose score's interval starts highest."""
    used = analysis.changes.query("occurrences > 0")
    leading = (used if len(used) else analysis.test.table()).head(_LEADING)
    return leading.sort_values("score_low", ascending=False, kind="stable")["word"].iloc[0]


def in_words(analysis: Analysis, row: Mapping[Any, Any]) -> str:
    """A row of `changes`, as a sentence."""
    when = _between(row["change_from"], row["change_to"])
    text = {
        "changed": f"{'Began to change gradually' if row['shape'] == 'gradual' else 'Changed'} {when}",
        "not changed": f"Not called changed. Its likeliest turn is {when}",
        "new word": f"A new word: it came into use {when}",
        "lost word": f"A lost word: it went out of use {when}",
        "too rare": "Too rare to test",
    }[row["status"]]
    if row["shape"] == "temporary":
        text += f", and changed back {_between(row['return_from'], row['return_to'])}"
    if pd.notna(row["score"]):
        text += (
            f". Score {row['score']:z.2f} (95% interval {row['score_low']:z.2f} to {row['score_high']:z.2f}),"
            f" where a typical word has {analysis.test.drift:.2f}"
        )
    text += f". {_counted(row['occurrences'], 'use')} in {_counted(row['documents'], analysis.corpus.unit)}."
    if row.get("kind") in _KINDS:
        text += f" A language model, reading a sample of them, finds {_KINDS[row['kind']]}."
    for flag in filter(None, row["flag"].split("; ")):
        kind, _, rest = flag.partition(": ")
        told = {
            "phrase": f"The phrase “{rest}” carries much of the difference",
            "no score": f"No score: {rest}",
        }
        text += " " + told.get(kind, f"Flag: {flag}") + "." * (not flag.endswith(("?", ".")))
    return text


def methods(analysis: Analysis) -> str:
    """A paragraph that could go into a paper."""
    corpus, test = analysis.corpus, analysis.test
    levelled = f", and less what each value of “{test.stratify}” explains" if test.stratify else ""
    senses = ""
    if read := analysis.read_senses:
        model = ", ".join(f"{name} {value}" for name, value in analysis.settings.encoder.items())
        senses = (
            f"For {_counted(len(read), 'word')}, up to {SAMPLE} uses each were then encoded by a language "
            f"model ({model}) and clustered into senses, whose shares were tested against shuffled dates. "
        )
    blocks = f"“{test.unit}” and period" if test.unit else test.timeline.unit
    return (
        f"The corpus, {corpus.name} ({analysis.size()}; content hash {corpus.fingerprint[:12]}), was cut "
        f"into periods starting in {listing(corpus.periods)}. Its vocabulary is the words with "
        f"{corpus.min_count} or more uses. {static.describe(test.means.shape[1])}, less the shift that "
        f"similar words share at that time{levelled}. Uses were pooled into {len(test.timeline)} blocks, by "
        f"{blocks}. A word's score is a cosine-like distance between its mean use before and after its "
        "best-supported change, leaving out pairs of uses from one block. The hypothesis tested is that its "
        f"true score is at most the median word's, {test.drift:.3f}. The p-value allows for the search over "
        f"dates, and was calibrated on words whose blocks were shuffled, after Dubossarsky et al. (2019). "
        f"A word is called changed if its score is over {rules.MIN_SCORE} and its q-value (after Storey "
        "2002, over all "
        f"{test.changes['score'].count():,} scored words) is at most {rules.FALSE_DISCOVERIES}. {senses}"
        f"Software: {', '.join(f'{name} {version}' for name, version in versions().items())}."
    )


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _between(first: object, last: object) -> str:
    return f"in {first}" if str(first) == str(last) else f"between {first} and {last}"


def _block(analysis: Analysis, period: int) -> str:
    lone = np.diff(analysis.corpus.period_documents)[period] == 1
    return "document" if lone else "voice" if analysis.test.unit else analysis.test.timeline.unit
