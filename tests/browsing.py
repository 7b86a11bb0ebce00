"""Open a result folder in headless Chromium, as a reviewer would."""

import os
import re
import shutil
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from playwright.sync_api import sync_playwright

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PROSE = """() => {
    const copy = document.body.cloneNode(true);
    copy.querySelectorAll("pre, code:not(.tex)").forEach(element => element.remove());
    return copy.textContent;
}"""


@contextmanager
def chromium():
    """A page that is offline. It ignores the pages' own policy, which would hide their faults."""
    program = os.environ.get("CHROMIUM") or shutil.which("chromium")
    if not program:
        pytest.skip("needs `chromium` on the PATH, or a browser's path in CHROMIUM")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)
        yield browser.new_page(
            offline=True, bypass_csp=True, viewport={"width": 1280, "height": 800}
        )
        browser.close()


def assert_self_contained(page, folder):
    """No request beyond the page, no script, no raw TeX, no broken link and no unlinked file."""
    requests, linked = [], set()
    page.on("request", lambda request: requests.append(request.url))
    pages = sorted(folder.rglob("*.html"))
    for path in pages:
        page.goto(path.as_uri())
        assert page.locator("script, iframe, [onerror]").count() == 0, path
        assert page.evaluate("[...document.images].every(image => image.naturalWidth)"), path
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), path
        assert not re.search(r"\\[a-zA-Z]{2}|\$\$", page.evaluate(PROSE)), path
        for link in map(urlsplit, page.evaluate("[...document.links].map(link => link.href)")):
            if link.scheme == "file":
                target = Path(unquote(link.path))
                assert target.is_file() and target.is_relative_to(folder), (path, link)
                assert not link.fragment or f'id="{link.fragment}"' in target.read_text("utf-8")
                linked.add(target)
    assert [url for url in requests if not url.startswith("data:")] == [p.as_uri() for p in pages]
    assert linked == {path for path in folder.rglob("*") if path.is_file()}
