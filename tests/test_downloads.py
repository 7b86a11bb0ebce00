import gzip
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from mirlib import InputError, downloads, load_cohort
from mirlib.reading import limits
from mirlib.reading.formats import geo


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Gives its `answers`, (status, body, stated length), in turn, and then repeats the last."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body, length = http.answers[min(http.asked, len(http.answers) - 1)]
            http.asked += 1
            self.send_response(status)
            if length is not None:
                self.send_header("Content-Length", str(length))
            self.end_headers()
            self.wfile.write(body)

    monkeypatch.setenv("MIRLIB_CACHE", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("MIRLIB_DATA", raising=False)
    monkeypatch.setattr(downloads, "PAUSE_SECONDS", 0)
    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        http.url, http.asked = f"http://127.0.0.1:{http.server_port}", 0
        monkeypatch.setattr(geo, "SERIES_URL", http.url)
        yield http
        http.shutdown()


def test_a_busy_server_is_asked_again(server):
    server.answers = [(503, b"", 0), (503, b"", 0), (200, b"whole", 5)]
    assert downloads.download("a.txt", server.url).read_bytes() == b"whole"


@pytest.mark.parametrize(
    ("answer", "message", "asked"),
    [
        ((503, b"", 0), "answers 503", downloads.RETRIES + 1),
        ((404, b"", 0), r"no such file \(404", 1),
        ((403, b"", 0), "answers 403", 1),
        ((200, b"", 101), "too large", 1),
        ((200, b"x" * 101, None), "too large", 1),
        ((200, b"cut", 50), "damaged", 1),
    ],
)
def test_a_failure_is_named_for_what_it_is(server, tmp_path, monkeypatch, answer, message, asked):
    monkeypatch.setattr(downloads, "LARGEST", 100)
    server.answers = [answer]
    with pytest.raises(InputError, match=message):
        downloads.download("a.txt", server.url)
    assert server.asked == asked and not list(tmp_path.glob("downloads/*"))


def test_a_series_that_unpacks_beyond_the_limit_is_not_called_damaged(server, monkeypatch):
    monkeypatch.setitem(limits.LIMITS, "bytes unpacked", 10)
    server.answers = [(200, gzip.compress(b"^SERIES = GSE12345\n" * 9), None)]
    with pytest.raises(InputError, match="too large") as refusal:
        load_cohort("GSE12345")
    assert "damaged" not in str(refusal.value)


@pytest.mark.parametrize("is_registered", [True, False])
def test_a_download_damaged_in_the_cache_is_fetched_again(server, monkeypatch, is_registered):
    entry = {"sha256": hashlib.sha256(b"whole").hexdigest()}
    monkeypatch.setattr(downloads, "registry", lambda: {"a.txt": entry} if is_registered else {})
    server.answers = [(200, b"whole", 5)]
    path = downloads.download("a.txt", server.url)
    assert downloads.download("a.txt", server.url) == path and server.asked == 1
    path.write_bytes(b"whale")
    assert downloads.local_copy("a.txt") is None
    assert downloads.download("a.txt", server.url).read_bytes() == b"whole"
