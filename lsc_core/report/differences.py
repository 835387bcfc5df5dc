"""A comparison of groups in plain words, and what it writes: its table and its report."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from lsc_core.change import evidence
from lsc_core.change.verdict import FALSE_DISCOVERIES, MIN_SCORE
from lsc_core.corpus.terms import Found
from lsc_core.notebook.display import listing
from lsc_core.notebook.output import to_csv
from lsc_core.notebook.record import versions
from lsc_core.notebook.results import keep
from lsc_core.questions.comparison import Comparison
from lsc_core.report import findings
from lsc_core.report.entries import Subject
from lsc_core.report.page import Page, Section, render
from lsc_core.uses import static

_FEW_VOICES = 5
_DATED = 0.25  # of the groups, foretold by their dates
_PLANTED = {
    "found": "unrelated sense, half the uses",
    "related": "related sense, half the uses",
    "weak": "unrelated sense, a fifth",
}
_LIANG = (
    "Liang, K.-Y. and Zeger, S. L. (1986). Longitudinal data analysis using generalized linear models. "
    "Biometrika 73(1), 13–22."
)


def summary(comparison: Comparison) -> str:
    """What was found."""
    corpus, line, scored = (
        comparison.corpus,
        comparison.test.timeline,
        comparison.differences.dropna(subset="score"),
    )
    found = scored[scored["differs"]]
    clean = findings.undoubted(found)
    names = listing(corpus.periods) if len(corpus.periods) <= 6 else f"{len(corpus.periods)} groups"
    among = f"the {len(comparison.differences):,} words asked about" if comparison.words else "the words"
    text = (
        f"We compared {names}, by “{corpus.grouped_by}”, in {len(corpus.tokens):,} tokens of {corpus.name}, "
        f"shuffling whole {line.plural}{' and allowing for dates' * line.dated}. Of {among}, "
        f"{len(scored):,} can be scored, and {len(found) or 'none'} differ{'s' * (len(found) < 2)} clearly "
        "between the groups."
    )
    if flagged := len(found) - len(clean):
        text += f" Flagged as a likely artefact, such as a name or the groups' dates: {flagged:,} of these."
    if len(clean):
        text += f" The largest differences{' among the rest' if flagged else ''}: {listing(clean[:10])}."
    if findings.easily_missed(comparison.power_table):
        text += " Real differences are easily missed here, so that a word is not listed says little."
    return text


def cautions(comparison: Comparison) -> list[str]:
    """What about these groups could mislead."""
    corpus, test, line, notes = comparison.corpus, comparison.test, comparison.test.timeline, []
    if not test.unit:
        notes.append(
            f"No unit is known, so {line.plural} were shuffled. If several are by one author or from one "
            "source, that one's habits can pass for the group's, and the p-values are too confident. Name "
            "the column of authors with --unit."
        )
    elif comparison.settings.unit is None:
        notes.append(
            f"No unit was given, so each value of “{test.unit}” counts as one voice. If the texts hang "
            "together in some other way, name that column with --unit."
        )
    if comparison.lone:
        notes.append(f"Left out, for having only one value of “{test.unit}”: {listing(comparison.lone)}.")
    if line.heard.min() < _FEW_VOICES:
        notes.append(
            f"{corpus.periods[line.heard.argmin()]} has only {line.heard.min()} {line.plural}, so little "
            "can be said of it."
        )
    if line.apart or line.dated_share > _DATED:
        years = comparison.groups()["median year"]
        when = "; ".join(f"{name}: {years[name]}" for name in years.sort_values().index[[0, -1]])
        notes.append(
            f"The groups differ in date (median years, {when}). "
            + (
                "They hardly overlap, so a change over time cannot be told from a difference between them. "
                "Every word that differs is flagged “dates”."
                if line.apart
                else "The test compares them at like dates, which costs power. A sudden change just when one "
                "group takes over from another can still pass for a difference."
            )
        )
    elif comparison.settings.ignore_dates or not corpus.dated:
        notes.append(
            "No dates were used. If one group's texts are later, a change can pass for a difference."
        )
    if undated := corpus.dropped.get("documents without a date"):
        notes.append(f"Documents left out for having no date: {undated:,}. --ignore-dates keeps them.")
    return notes


def power(comparison: Comparison) -> str:
    """How many uses it takes to find a difference."""
    if (table := comparison.power_table).empty:
        return "There are too few words to plant differences in, so we cannot say what would be missed."
    found, words = table["found"], table["words"]
    reliable = found.index[(found > 0.5)[::-1].cummin()[::-1]]
    return (
        f"We gave {words.sum():,} ordinary words a second, unrelated sense in half of their uses in one or "
        f"more groups, and {found @ words / words.sum():.0%} were then found to differ. "
    ) + (
        f"From about {reliable[0]:,} uses up, most were."
        if len(reliable)
        else "Half or more were missed even among frequent words."
    )


def verdict(comparison: Comparison, row: Mapping[Hashable, Any] | pd.Series) -> str:
    """A row of `differences`, as a sentence."""
    text = "Too rare to test"
    if pd.notna(row["score"]):
        odd = f", most of all in {row['group']}" * bool(row["group"])
        text = (
            f"{f'Differs{odd}' if row['differs'] else 'Not shown to differ'}. Score {row['score']:z.2f} (95% "
            f"interval {row['score_low']:z.2f} to {row['score_high']:z.2f}), where a typical word has "
            f"{comparison.test.drift:z.2f}"
        )
    text += f". {row['occurrences']:,} uses in {row['documents']:,} {comparison.corpus.unit}s."
    return text + f" Flag: {row['flag']}." * bool(row["flag"])


def methods(comparison: Comparison) -> str:
    """A paragraph that could go into a paper."""
    corpus, test, line = comparison.corpus, comparison.test, comparison.test.timeline
    waves = f" and on smooth functions of the date (cosines; at most {line.waves.shape[1]})" * line.dated
    levelled = f", and less what each value of “{test.stratify}” explains" * bool(test.stratify)
    return (
        f"The corpus {corpus.name} ({comparison.size()}; content hash {corpus.fingerprint[:12]}) was "
        f"divided by “{corpus.grouped_by}” into {listing(corpus.periods)}. Its vocabulary is the words with "
        f"{corpus.min_count} or more uses. {static.describe(test.means.shape[1])}, less the "
        f"shift that similar words share in the same texts{levelled}. Uses were pooled "
        f"into {len(line)} blocks, and each word's blocks were regressed on their groups{waves}. Its score "
        "is a cosine-like distance between the groups, less noise that was clustered by whole "
        f"{line.plural} (Liang and Zeger 1986). The hypothesis tested is that its true score is at most a "
        f"typical word's, {test.drift:.3f}. P-values were calibrated by dealing whole {line.plural} to the "
        f"groups at random. A word differs if its score is over {MIN_SCORE} and its q-value (after Storey "
        f"2002, over all {test.changes['score'].count():,} scored words) is at most {FALSE_DISCOVERIES}. "
        f"Software: {', '.join(f'{name} {v}' for name, v in versions().items())}."
    )


def save(comparison: Comparison) -> None:
    """Write differences.csv, report.html and the record of the run to the comparison's `out` folder."""
    keep("differences", comparison.differences)
    if comparison.settings.out is not None:
        comparison.write("differences.csv", to_csv(comparison.differences, index=False))
        comparison.write("report.html", report(comparison).encode(errors="replace"))
        comparison.save_record("compare")


def report(comparison: Comparison) -> str:
    """The page. It has every word, and those that were asked about come first."""
    planted = comparison.power_table.rename(columns=_PLANTED)
    missed = Section(
        "What would be missed", power(comparison), planted if len(planted) else None, [*_PLANTED.values()]
    )
    said = summary(comparison), methods(comparison), cautions(comparison)
    question = "Which words do the groups use differently in"
    named = sorted(work for work in [*findings.REFERENCES, _LIANG] if work.partition(",")[0] in said[1])
    return render(Page(comparison, _subject(comparison), question, *said, [missed], named))


def _subject(comparison: Comparison) -> Subject:
    test = comparison.test
    table = pd.concat([comparison.differences, test.table()]).drop_duplicates("word")
    status = np.select(
        [table["differs"], table["score"].notna()], ["differs", "not shown to differ"], "too rare"
    )
    verdicts = [verdict(comparison, row) for row in table.to_dict("records")]
    groups = dict(table.dropna(subset="score")[["word", "group"]].to_numpy())

    def sides(term: Found) -> dict[str, np.ndarray]:
        return test.sides(term, groups[term.term]) if term.term in groups else {}

    shown = table.drop(columns=["differs", "p_value", "shrunk_score"])
    return Subject(
        test.index,
        test.sampler.encoder,
        shown.assign(status=status, found=table["differs"], verdict=verdicts),
        sides,
        lambda words: (evidence.period_means(test, words)[0], None),
        test.means,
        test.drift,
        test.unit,
        test.timeline.bounds,
    )
