import re

import pytest

from lsc_core.files import SHIPPED

PAGES = [SHIPPED / "README.md", *sorted((SHIPPED / "docs").glob("*.md"))]


@pytest.mark.parametrize("name", ["library.md", "analysis.md"])
def test_examples_run(name):
    blocks = re.findall(r"```python\n(.*?)```", (SHIPPED / "docs" / name).read_text("utf-8"), re.DOTALL)
    exec("\n".join(blocks), names := {})
    assert "lsc" in names


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / link).exists(), link
