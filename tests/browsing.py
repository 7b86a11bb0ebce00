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

# What is wider than the page; with `boxes`, also what has to be scrolled within it; broken names.
FAULTS = """boxes => {
    document.querySelectorAll("details").forEach(element => element.open = true);
    const all = selector => [...document.querySelectorAll(selector)];
    const wide = all(boxes ? "html, .table, table, math[display=block]" : "html")
        .filter(element => element.scrollWidth > element.clientWidth + 1)
        .map(element => `${element.tagName} overflows: ${element.textContent.trim().slice(0, 80)}`);
    const texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
    const range = document.createRange(), broken = [], names = /\\b(hsa|sim|miR)-[\\w-]{1,20}/g;
    while (texts.nextNode()) {
        if (texts.currentNode.parentElement.closest("pre")) continue;
        for (const name of texts.currentNode.data.matchAll(names)) {
            range.setStart(texts.currentNode, name.index);
            range.setEnd(texts.currentNode, name.index + name[0].length);
            if (range.getClientRects().length > 1) broken.push(`${name[0]} is broken`);
        }
    }
    return [...wide, ...broken];
}"""
VIEWS = [("screen", 1366, True), ("screen", 390, False), ("print", 680, True)]  # A4, less margins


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


def layout_faults(page):
    """On a laptop and on paper all is in view. On a telephone only a table may scroll sideways."""
    faults = []
    for media, width, boxes in VIEWS:
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        faults += [f"{media}, {width} px: {fault}" for fault in page.evaluate(FAULTS, boxes)]
    page.emulate_media(media="screen")
    return faults


def assert_self_contained(page, folder):
    """No request beyond the page, no script, no raw TeX, no broken link and no unlinked file."""
    requests, linked = [], set()
    page.on("request", lambda request: requests.append(request.url))
    pages = sorted(folder.rglob("*.html"))
    for path in pages:
        page.goto(path.as_uri())
        assert page.locator("script, iframe, [onerror]").count() == 0, path
        assert page.evaluate("[...document.images].every(image => image.naturalWidth)"), path
        assert layout_faults(page) == [], path
        for alt in page.evaluate("[...document.images].map(image => image.alt)"):
            assert len(alt.split()) > 3 and not re.search(r"\d\d_\w", alt), (path, alt)
        assert not re.search(r"\\[a-zA-Z]{2}|\$\$", page.evaluate(PROSE)), path
        for link in map(urlsplit, page.evaluate("[...document.links].map(link => link.href)")):
            if link.scheme == "file":
                target = Path(unquote(link.path))
                assert target.is_file() and target.is_relative_to(folder), (path, link)
                assert not link.fragment or f'id="{link.fragment}"' in target.read_text("utf-8")
                linked.add(target)
    assert [url for url in requests if not url.startswith("data:")] == [p.as_uri() for p in pages]
    assert linked == {path for path in folder.rglob("*") if path.is_file()}
