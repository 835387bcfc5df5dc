import re
import shlex

import click
import nbformat
import pytest
from helpers import parameters_of

from lsc_core._support.files import SHIPPED
from lsc_core.runner import cli

PAGES = [SHIPPED / "README.md", *sorted((SHIPPED / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def commands(program):
    lines = [line for page in PAGES for block in blocks(page, "sh") for line in block.splitlines()]
    found = [shlex.split(line, comments=True) for line in lines]
    return [words[1:] for words in found if words and words[0].removeprefix(".venv/bin/") == program]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_examples_run(page, tmp_path, monkeypatch):
    """Only a script that needs a cluster is exempt, by being marked `py`."""
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks(page, "python")), names := {})
    assert "lsc" in names


@pytest.mark.parametrize("words", commands("lsc"), ids=" ".join)
def test_commands_are_understood(words):
    name, *arguments = words
    assert cli.main.commands[name].make_context(name, arguments, click.Context(cli.main)).params


@pytest.mark.parametrize("words", commands("papermill"), ids=" ".join)
def test_papermill_commands_name_real_parameters(words):
    given = {words[i + 1] for i, word in enumerate(words) if word == "-p"}
    assert given <= set(parameters_of(SHIPPED / words[0]))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", page.read_text("utf-8")):
        target = page.parent / link if link else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


@pytest.mark.parametrize("path", sorted((SHIPPED / "notebooks").glob("[!.]*/*.ipynb")), ids=lambda p: p.stem)
def test_notebooks_import_only_documented_names(path):
    manual = "".join(page.read_text("utf-8") for page in PAGES if page.name != "code.md")
    code = "\n".join(cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code")
    used = re.findall(r"\blsc\.(\w+)", code)
    for module, names in re.findall(r"from lsc_core(\S*) import (.*)", code):
        used += [f"{module}.{name.split()[0]}".lstrip(".") for name in names.split(",")]
    assert [name for name in used if not re.search(rf"`(lsc\.)?{name}\b", manual)] == []
