"""One HTML page from executed notebooks: prose and results, no code, and nothing to fetch."""

import html
from collections.abc import Mapping

from nbconvert import HTMLExporter
from nbformat import NotebookNode
from traitlets.config import Config

from lsc_core._support.files import PACKAGE

_TEMPLATE = """
{% extends "base/display_priority.j2" %}
{% block input_group %}{% endblock %}
{% block markdowncell %}{{ cell.source | markdown2html }}{% endblock %}
{% block execute_result %}{% block data_priority scoped %}{{ super() }}{% endblock %}{% endblock %}
{% block data_html %}<div class="output">{{ output.data["text/html"] }}</div>{% endblock %}
{% block data_text %}<pre>{{ output.data["text/plain"] | e }}</pre>{% endblock %}
{% block data_png %}<img alt="A figure, described in the text above it"
  width="{{ output.metadata['image/png'].width }}" src="data:image/png;base64,{{ output.data['image/png'] }}">
{% endblock %}
"""


def report(title: str, notebooks: Mapping[str, NotebookNode]) -> bytes:
    """The page, with a section for each notebook under its label. Cells tagged "setup" are left out."""
    exporter = HTMLExporter(
        raw_template=_TEMPLATE, config=Config({"TagRemovePreprocessor": {"remove_cell_tags": {"setup"}}})
    )
    style = (PACKAGE / "report" / "pages" / "style.css").read_text("utf-8")
    links = "".join(f'<a href="#part{i}">{html.escape(label)}</a>' for i, label in enumerate(notebooks))
    sections = "".join(
        f'<section id="part{i}">{exporter.from_notebook_node(notebook)[0]}</section>'
        for i, notebook in enumerate(notebooks.values())
    )
    return (
        '<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{html.escape(title)}</title><style>{style}</style></head>"
        f"<body><nav>{links}</nav><main>{sections}</main></body></html>\n"
    ).encode()
