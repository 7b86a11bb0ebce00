"""Executed notebooks -> pages that can be moved, mailed and read offline."""

import json
import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import jinja2
import nbformat
from nbconvert import HTMLExporter

from mirlib.paths import write_whole
from mirlib.report.folder import INDEX, RECORD
from mirlib.report.layout import TEMPLATES, page
from mirlib.report.markdown import to_html
from mirlib.report.markup import with_links, with_whole_names
from mirlib.report.notebooks import OVERVIEW, number

# A cell of the overview with one of these tags goes to the page of that name, not to index.html.
SIDE_PAGES = {"manuscript": "For the manuscript", "tripod": "TRIPOD+AI"}
_LINKED = {"mirnas": "Every miRNA"} | SIDE_PAGES


def write_page(path: Path, template: str, **values: Any) -> None:
    write_whole(path, page(template, **values))


def write_report(folder: Path, record: Mapping[str, Any]) -> None:
    """A page beside each notebook of the run, index.html, and the overview's side pages."""
    paths = {name: folder / "notebooks" / f"{name}.ipynb" for name in record["notebooks"]}
    texts = {name: path.read_text(encoding="utf-8") for name, path in paths.items()}
    overviews = [text for name, text in texts.items() if number(name) == OVERVIEW]
    parts = _parts(overviews[0]) if overviews else {INDEX: ""}
    files = [file for file in _files(folder) if file.as_posix() not in parts]
    present = {*map(Path.as_posix, files), *parts, RECORD, *(f"notebooks/{n}.html" for n in texts)}
    chapters = [_chapter(name, json.loads(text), files) for name, text in texts.items()]
    for place, (name, text) in enumerate(texts.items()):
        neighbours = {"before": chapters[:place][-1:], "after": chapters[place + 1 :][:1]}
        values = {"body": with_links(body(text), present, "notebooks"), "chapter": chapters[place]}
        path = paths[name].with_suffix(".html")
        write_page(path, "notebook.html", record=record, **values, **neighbours)
    beside = {f"{n}.html": title for n, title in _LINKED.items() if f"{n}.html" in present}
    listed = {file for chapter in chapters for file in chapter["files"]}
    others = [file for file in files if file not in listed and file.as_posix() not in beside]
    shared = {"record": record, "chapters": chapters, "others": others, "beside": beside}
    for name, cells in parts.items():
        template = INDEX if name == INDEX else "side.html"
        write_page(folder / name, template, name=name, body=with_links(cells, present), **shared)


@lru_cache(maxsize=32)
def body(text: str) -> str:
    """The cells of the notebook file `text` as HTML."""
    return _html(nbformat.reads(text, as_version=4), with_code=True)


def _parts(text: str) -> dict[str, str]:
    """The overview's cells as HTML without their code, by the name of their page."""
    notebook = nbformat.reads(text, as_version=4)
    cells: dict[str, list[Any]] = {INDEX: []}
    for cell in notebook.cells:
        if "no-index" not in (tags := cell.metadata.get("tags", [])):
            name = next((f"{tag}.html" for tag in tags if tag in SIDE_PAGES), INDEX)
            cells.setdefault(name, []).append(cell)
    return {
        name: _html(nbformat.NotebookNode(notebook, cells=own), with_code=False)
        for name, own in cells.items()
    }


def _html(notebook: nbformat.NotebookNode, with_code: bool) -> str:
    cells, _ = _exporter().from_notebook_node(notebook, {"with_code": with_code})
    return with_whole_names(cells)


def _chapter(name: str, notebook: dict[str, Any], files: list[Path]) -> dict[str, Any]:
    cells = (cell for cell in notebook["cells"] if cell["cell_type"] == "markdown")
    prose = "\n".join("".join(cell["source"]) for cell in cells)
    heading = re.search(r"^# +(?:\d+\W+)?(.+)", prose, re.MULTILINE)
    return {
        "name": name,
        "number": number(name),
        "title": heading[1] if heading else name,
        "files": [file for file in files if number(file.name) == number(name)],
    }


def _files(folder: Path) -> list[Path]:
    """All that the notebooks wrote."""
    found = (path.relative_to(folder) for path in sorted(folder.rglob("[!.]*")) if path.is_file())
    return [path for path in found if path.parts[0] not in ("notebooks", INDEX)]


class _Cells(HTMLExporter):
    @jinja2.pass_context
    def markdown2html(self, context: Any, source: str) -> str:
        return to_html(source, context.get("cell", {}).get("attachments"))


@lru_cache  # it compiles its templates
def _exporter() -> _Cells:
    template = (TEMPLATES / "cells.html.j2").read_text(encoding="utf-8")
    return _Cells(raw_template=template, optimistic_validation=True)
