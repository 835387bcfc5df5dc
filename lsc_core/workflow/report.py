"""One HTML page from executed notebooks: prose and results, no code, and nothing to fetch."""

import html
from collections.abc import Mapping

from nbconvert import HTMLExporter
from nbformat import NotebookNode
from traitlets.config import Config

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
_STYLE = """
body { font: 17px/1.55 system-ui, sans-serif; color: #1c1c1c; max-width: 60rem; margin: auto; padding: 1rem }
p, li, blockquote { max-width: 46rem; overflow-wrap: anywhere }
nav { display: flex; flex-wrap: wrap; gap: .3rem 1.4rem }
a { color: #0072B2 }
section { border-top: 1px solid #ccc; margin-top: 2rem }
h1, h2 { line-height: 1.2; margin-top: 1.6em }
img { max-width: 100%; height: auto }
.output, pre { overflow-x: auto; margin: 1rem 0 }
table { border-collapse: collapse; font-size: .85rem; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .6rem; border-bottom: 1px solid #ddd; text-align: left; vertical-align: top }
.finding { margin: 0; padding: .6rem 1rem; background: #eef6fb; border-left: 4px solid #0072B2 }
.anchor-link { display: none }
"""


def report(title: str, notebooks: Mapping[str, NotebookNode]) -> bytes:
    """The page, with a section for each notebook under its label. Cells tagged "setup" are left out."""
    exporter = HTMLExporter(
        raw_template=_TEMPLATE, config=Config({"TagRemovePreprocessor": {"remove_cell_tags": {"setup"}}})
    )
    links = "".join(f'<a href="#part{i}">{html.escape(label)}</a>' for i, label in enumerate(notebooks))
    sections = "".join(
        f'<section id="part{i}">{exporter.from_notebook_node(notebook)[0]}</section>'
        for i, notebook in enumerate(notebooks.values())
    )
    return (
        '<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{html.escape(title)}</title><style>{_STYLE}</style></head>"
        f"<body><nav>{links}</nav><main>{sections}</main></body></html>\n"
    ).encode()
