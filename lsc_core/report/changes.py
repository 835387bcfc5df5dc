"""What an analysis writes: its tables, and its report."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from lsc_core.change import evidence
from lsc_core.change.analysis import Analysis
from lsc_core.corpus.terms import Found
from lsc_core.notebook.output import to_csv
from lsc_core.notebook.results import keep
from lsc_core.report import findings
from lsc_core.report.entries import Subject
from lsc_core.report.page import Page, Section, render

_PLANTED = {
    "found": "unrelated sense, half the uses",
    "dated": "the same, in the right period",
    "related": "related sense, half the uses",
    "weak": "unrelated sense, a fifth",
}


def save(analysis: Analysis) -> None:
    """Write the tables, report.html and the record of the run to the analysis's `out` folder."""
    keep("changes", analysis.changes.reset_index(drop=True))
    if analysis.settings.out is not None:
        analysis.write("changes.csv", to_csv(analysis.changes, index=False))
        analysis.write("new_and_lost.csv", to_csv(analysis.new_and_lost, index=False))
        if analysis.settings.senses:
            analysis.write("senses.csv", to_csv(analysis.sense_table, index=False))
        analysis.write("report.html", report(analysis).encode(errors="replace"))
        analysis.save_record("analyze")


def report(analysis: Analysis) -> str:
    """The page. It has every word, and those that were asked about come first."""
    power = analysis.power_table.rename(columns=_PLANTED)
    curves = [name for name in _PLANTED.values() if name in power]
    return render(
        Page(
            analysis,
            _subject(analysis),
            "Which words changed in",
            findings.summary(analysis),
            findings.methods(analysis),
            findings.cautions(analysis),
            [
                Section(
                    "What would be missed", findings.power(analysis), power if len(power) else None, curves
                )
            ],
            findings.REFERENCES,
        )
    )


def _subject(analysis: Analysis) -> Subject:
    test, table = analysis.test, analysis.changes
    if analysis.words:
        table = pd.concat([table, test.table()]).drop_duplicates("word")
    rows = test.details(table["word"].tolist()).dropna(subset="score")
    spans = dict(zip(rows.index, rows[["start", "end"]].to_numpy(), strict=True))

    def sides(term: Found) -> dict[str, np.ndarray]:
        if term.term not in spans:
            return {}
        lasting = spans[term.term][1] >= len(test.timeline)
        names = ("Before", "After") if lasting else ("At other times", "During")
        return dict(zip(names, evidence.split(test, term, *spans[term.term]), strict=True))

    def profiles(words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        paths, means = evidence.profiles(test, words)
        return means, paths[["distance", "low", "high"]].to_numpy().reshape(len(words), -1, 3)

    verdicts = [findings.in_words(analysis, row) for row in table.to_dict("records")]
    table = table.assign(found=table["changed"], verdict=verdicts)
    return Subject(
        test.index,
        test.sampler.encoder,
        table.drop(columns=["changed", "p_value", "change_period", "shrunk_score"]),
        sides,
        profiles,
        test.means,
        test.drift,
        test.unit,
        test.timeline.bounds,
        analysis.read_senses,
    )
