"""The report of an analysis: one HTML file that needs no network."""

import base64

import jinja2
import pandas as pd
from markupsafe import Markup

from lsc_core._support.files import PACKAGE
from lsc_core.change.analysis import Analysis
from lsc_core.notebook.display import table_html
from lsc_core.notebook.output import to_csv
from lsc_core.notebook.results import keep
from lsc_core.plots.style import Plot
from lsc_core.report import findings


def save(analysis: Analysis) -> None:
    """Write the tables, report.html and the record of the run to the analysis's `out` folder."""
    keep("changes", analysis.changes.reset_index(drop=True))
    if analysis.settings.out is not None:
        analysis.write("changes.csv", to_csv(analysis.changes, index=False))
        analysis.write("new_and_lost.csv", to_csv(analysis.new_and_lost, index=False))
        if analysis.settings.senses:
            analysis.write("senses.csv", to_csv(analysis.sense_table, index=False))
        analysis.write("report.html", report(analysis).encode())
        analysis.save_record("analyze")


def report(analysis: Analysis) -> str:
    """The page. Everything from the corpus is escaped."""
    pages = jinja2.Environment(loader=jinja2.FileSystemLoader(PACKAGE / "report" / "pages"), autoescape=True)
    pages.filters |= {"image": _image, "table": lambda table: Markup(table_html(table))}
    changes = analysis.changes.round({"score": 3, "score_low": 3, "score_high": 3, "shrunk_score": 3}).astype(
        object
    )
    return pages.get_template("changes.html").render(
        analysis=analysis,
        findings=findings,
        columns=list(changes),
        rows=changes.where(pd.notna(changes), None).to_numpy().tolist(),
    )


def _image(figure: Plot) -> str:
    return f"data:image/png;base64,{base64.b64encode(figure.render('png')).decode()}"
