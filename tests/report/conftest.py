import json
import os
import shutil
import subprocess

import pytest
import websocket
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def chromium():
    if not (path := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("neither chromium nor google-chrome is on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--host-resolver-rules=MAP * ~NOTFOUND"])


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


class Firefox:
    """Just enough WebDriver BiDi. Playwright drives only its own build of Firefox."""

    def __init__(self, address):
        self.socket = websocket.create_connection(
            f"{address}/session", 60, suppress_origin=True, http_no_proxy=["*"]
        )
        self.send("session.new", capabilities={})

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        answer = json.loads(self.socket.recv())
        assert answer["type"] == "success", answer
        return answer["result"]

    def open(self, url, width):
        """In a new tab, where no timer of the last page can disturb the navigation."""
        self.tab = self.send("browsingContext.create", type="tab")["context"]
        self.send("browsingContext.setViewport", context=self.tab, viewport={"width": width, "height": 720})
        self.send("browsingContext.navigate", context=self.tab, url=url, wait="complete")

    def run(self, script):
        """The script may use `await`, `return`, and `$` for `querySelector`."""
        call = f"(async $ => {{{script}}})(s => document.querySelector(s)).then(JSON.stringify)"
        options = {"target": {"context": self.tab}, "awaitPromise": True, "userActivation": True}
        answer = self.send("script.evaluate", expression=call, **options)
        assert answer["type"] == "success", answer
        return json.loads(answer["result"].get("value", "null"))


@pytest.fixture
def firefox(tmp_path):
    """It looks up no name, uses no proxy, and would stop before it reached beyond this machine."""
    if not (path := shutil.which("firefox-esr")):
        pytest.skip("firefox-esr is not on PATH")
    (tmp_path / "downloads").mkdir()
    preferences = {
        "network.dns.disabled": True,
        "network.trr.mode": 5,
        "network.proxy.type": 0,
        "network.captive-portal-service.enabled": False,
        "network.connectivity-service.enabled": False,
        "services.settings.server": "data:,#remote-settings-dummy/v1",
        "browser.download.folderList": 2,
        "browser.download.dir": str(tmp_path / "downloads"),
    }
    lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items()]
    (tmp_path / "user.js").write_text("".join(lines))
    command = [path, "--headless", "--no-remote", "--profile", tmp_path, "--remote-debugging-port", "0"]
    environment = os.environ | {"HOME": str(tmp_path), "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            browser = Firefox(next(line.split()[-1] for line in process.stderr if "BiDi listening" in line))
            yield browser
            browser.socket.shutdown()
        finally:
            process.terminate()
