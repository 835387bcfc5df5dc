"""An interrupted download leaves nothing that a later run trusts."""

import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from helpers import zipped

import lsc_core as lsc
from lsc_core._support.download import fetch

WHOLE = zipped({f"{i}.txt": "text" for i in range(500)})


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        fault, half = self.server.fault, WHOLE[: len(WHOLE) // 2]
        self.send_response(200)
        if fault == "chunks":
            self.send_header("Transfer-Encoding", "chunked")
            half = b"%x\r\n%b\r\n" % (len(half), half)
        elif fault != "no length":
            self.send_header("Content-Length", len(WHOLE))
        self.end_headers()
        self.wfile.write(half if fault else WHOLE)
        if fault == "stall":
            self.server.stalled.set()
            self.rfile.read()  # until the client is gone


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("LSC_CACHE", str(tmp_path))
    monkeypatch.delenv("LSC_DATA", raising=False)
    monkeypatch.delenv("LSC_MIRROR", raising=False)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.stalled = f"http://127.0.0.1:{server.server_port}/a", threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("fault", "name"), [("length", "a.txt"), ("chunks", "a.txt"), ("no length", "a.zip")]
)
def test_a_connection_that_is_cut(server, tmp_path, fault, name):
    server.fault = fault
    with pytest.raises(lsc.LscError, match="again"):
        fetch(server.url, name)
    assert not list((tmp_path / "downloads").iterdir())
    server.fault = None
    assert fetch(server.url, name).read_bytes() == WHOLE


def test_a_killed_process(server):
    server.fault = "stall"
    code = f"from lsc_core._support.download import fetch; fetch({server.url!r}, 'a.txt')"
    with subprocess.Popen([sys.executable, "-c", code]) as process:
        started = server.stalled.wait(60)
        process.kill()
    assert started
    server.fault = None
    assert fetch(server.url, "a.txt").read_bytes() == WHOLE
