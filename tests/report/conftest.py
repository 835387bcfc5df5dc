import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="module")
def chromium(playwright):
    if not (path := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("neither chromium nor google-chrome is on PATH")
    browser = playwright.chromium.launch(executable_path=path)
    yield browser
    browser.close()


@pytest.fixture
def visit(chromium):
    """Opens a file, at a laptop's width or another. No page may fail, or ask for anything."""
    pages, problems = [], []

    def visit(path, address="", width=1280):
        page = chromium.new_page(offline=True, viewport={"width": width, "height": 720})
        pages.append(page)
        page.on("pageerror", problems.append)
        own = ("data:", "blob:", path.as_uri())
        page.on("request", lambda request: request.url.startswith(own) or problems.append(request.url))
        page.goto(path.as_uri() + address)
        return page

    yield visit
    for page in pages:
        page.close()
    assert not problems
