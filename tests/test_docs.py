import re
import socket
from pathlib import Path

import pytest

from mirlib.parameters import Parameters

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def examples(page):
    """Each runnable block, pushed down to its own line so that a traceback points at it."""
    text = page.read_text(encoding="utf-8")
    blocks = re.finditer(r"^```python\n(?!# not run)(.*?)^```", text, re.DOTALL | re.MULTILINE)
    return ["\n" * text.count("\n", 0, block.start(1)) + block[1] for block in blocks]


def page_name(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=page_name)
def test_the_examples_run_offline_in_an_empty_folder(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MIRLIB_DATA", raising=False)
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *_: pytest.fail(f"asked for {host}"))
    namespace = {"__name__": "__main__"}
    for example in examples(page):
        exec(compile(example, str(page), "exec"), namespace)


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_parameters_page_agrees_with_the_code():
    text = (ROOT / "docs" / "parameters.md").read_text(encoding="utf-8")
    rows = set(re.findall(r"^\| `\w+` \| `.*", text, re.MULTILINE))
    expected = {
        f"| `{name}` | `{field.default}` | {field.description} |"
        for name, field in Parameters.model_fields.items()
    }
    assert rows == expected
