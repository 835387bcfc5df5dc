"""One HTML page from executed notebooks: prose and results, no code, and nothing to fetch."""

import html
import re
from collections.abc import Mapping

from bs4 import BeautifulSoup, Tag
from nbconvert import HTMLExporter
from nbformat import NotebookNode
from traitlets.config import Config

from lsc_core._support.files import PACKAGE
from lsc_core.experiments.paper.claims import OURS, VERDICTS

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
_CAPTION = re.compile(r"(Table|Figure) (\w+)\.")
_VERDICTS = dict(zip(VERDICTS, ["yes", "no", "open", "small"], strict=True))


def report(title: str, notebooks: Mapping[str, NotebookNode]) -> bytes:
    """The page, with a section for each notebook under its label. Cells tagged "setup" are left out."""
    exporter = HTMLExporter(
        raw_template=_TEMPLATE, config=Config({"TagRemovePreprocessor": {"remove_cell_tags": {"setup"}}})
    )
    pages = PACKAGE / "report" / "pages"
    style = "".join((pages / name).read_text("utf-8") for name in ("style.css", "paper.css"))
    sections = "".join(
        f'<section id="part{i}">{exporter.from_notebook_node(notebook)[0]}</section>'
        for i, notebook in enumerate(notebooks.values())
    )
    main = BeautifulSoup(f"<main>{sections}</main>", "html.parser")
    contents, glance = _contents(main), _verdicts(main)
    for cell in main.select("td"):
        if re.search(r"\S{20}", cell.text):
            cell["class"] = "long"
    for cell in main.select("thead th"):  # so that a narrow page can break a column's name
        cell.replace_with(BeautifulSoup(str(cell).replace("_", "_<wbr>"), "html.parser"))
    # What the results are for and the count of verdicts come first, and the verdicts follow them.
    main.select("#part0 h2, #part1")[0].insert_before(BeautifulSoup(glance, "html.parser"))
    main.select("#part0")[0].insert_after(BeautifulSoup(contents, "html.parser"))
    links = [f'<a href="#part{i}">{html.escape(label)}</a>' for i, label in enumerate(notebooks)]
    links.insert(1, '<a href="#contents">Tables and figures</a>')
    return (
        '<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{html.escape(title)}</title><style>{style}</style></head>"
        f"<body><nav>{''.join(links)}</nav>{main}</body></html>\n"
    ).encode()


def _contents(main: Tag) -> str:
    """Give each table and figure an address, and list them by their bold captions or their headings."""
    lists: dict[str, list[tuple[tuple[bool, str, int], str]]] = {"Table": [], "Figure": []}
    heading, caption = "", None
    for n, part in enumerate(main.select("h1, h2, h3, p > strong:first-child, table, img")):
        if part.name == "strong":
            caption = part if _CAPTION.fullmatch(part.text) else caption
        elif part.name not in ("table", "img"):
            heading, caption = part.text.rstrip("¶"), None
        else:
            kind, name, text, target = "Table" if part.name == "table" else "Figure", "", heading, part
            if caption and caption.parent and caption.text.startswith(kind):
                name, target, caption = caption.text.rstrip("."), caption.parent, None
                text = re.split(r"(?<=\.)\s", target.text.removeprefix(f"{name}.").strip())[0]
            part["data-at"] = target["id"] = name.lower().replace(" ", "-") or f"{kind.lower()}-at-{n}"
            if part.name == "img":
                part["alt"] = f"{name or kind}: {text}"
            shown = f"<strong>{name}.</strong> " * bool(name) + html.escape(text)
            order = not name, name.removeprefix(kind).strip().rjust(3), n
            lists[kind].append((order, f'<li><a href="#{target["id"]}">{shown}</a></li>'))
    columns = "".join(
        f"<div><h2>{kind}s</h2><ul>{''.join(item for _, item in sorted(items))}</ul></div>"
        for kind, items in lists.items()
    )
    return f'<section id="contents" aria-label="Tables and figures">{columns}</section>'


def _verdicts(main: Tag) -> str:
    """Mark the verdicts in every table. Returns those of the first, beside its first column."""
    glance = ""
    for table in main.select("table"):
        names = [cell.text for cell in table.select("thead th")]
        rows = [row.select("td") for row in table.select("tbody tr")]
        columns = [
            i for i, cells in enumerate(zip(*rows, strict=True)) if any(c.text in _VERDICTS for c in cells)
        ]
        for cell in (row[i] for row in rows for i in columns if row[i].text in _VERDICTS):
            mark = f'<span class="badge {_VERDICTS[cell.text]}">{cell.text}</span>'
            cell.contents[0].replace_with(BeautifulSoup(mark, "html.parser"))
        if columns and not glance:
            shown = [names.index("claim") if "claim" in names else 0, *columns]
            head = "".join(f"<th>{html.escape(names[i])}</th>" for i in shown)
            body = _by_source([[row[i] for i in shown] for row in rows])
            glance = (
                f'<div id="glance"><h2>The verdicts at a glance</h2><table><thead><tr>{head}</tr></thead>'
                f'{body}</table><p><a href="#{table["data-at"]}">The numbers behind '
                "them</a></p></div>"
            )
    return glance


def _by_source(rows: list[list[Tag]]) -> str:
    """The paper's claims and our own checks, each under a heading that counts them."""
    body = ""
    for heading, ours in [("The paper's {} claims", False), ("Our own {} checks", True)]:
        own = [
            "".join(map(str, row)).replace(OURS, "") for row in rows if row[0].text.startswith(OURS) == ours
        ]
        if own:
            title = f'<th scope="rowgroup" colspan="{len(rows[0])}">{heading.format(len(own))}</th>'
            body += f"<tbody>{''.join(f'<tr>{cells}</tr>' for cells in [title, *own])}</tbody>"
    return body
