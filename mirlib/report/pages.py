"""Executed notebooks -> pages that can be moved, mailed and read offline."""

import json
import re
from collections.abc import Collection, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import jinja2
import nbformat
from nbconvert import HTMLExporter
from pygments.formatters import HtmlFormatter
from traitlets.config import Config

from mirlib.paths import write_whole
from mirlib.report.folder import INDEX
from mirlib.report.markdown import to_html
from mirlib.report.notebooks import OVERVIEW, number

TEMPLATES = Path(__file__).with_name("templates")
_pages = jinja2.Environment(
    loader=jinja2.FileSystemLoader(TEMPLATES),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)
_pages.globals["code_style"] = HtmlFormatter(style="friendly").get_token_style_defs(".highlight")


def write_page(path: Path, template: str, **values: Any) -> None:
    write_whole(path, _pages.get_template(template).render(**values).encode())


def write_report(folder: Path, record: Mapping[str, Any]) -> None:
    """A page beside each notebook of the run, and index.html."""
    paths = {name: folder / "notebooks" / f"{name}.ipynb" for name in record["notebooks"]}
    texts = {name: path.read_text(encoding="utf-8") for name, path in paths.items()}
    chapters = [_chapter(folder, name, json.loads(text)) for name, text in texts.items()]
    for place, (name, text) in enumerate(texts.items()):
        neighbours = {"before": chapters[:place][-1:], "after": chapters[place + 1 :][:1]}
        values = {"body": body(text, tuple(texts)), "chapter": chapters[place], **neighbours}
        write_page(paths[name].with_suffix(".html"), "notebook.html", record=record, **values)
    overviews = [text for name, text in texts.items() if number(name) == OVERVIEW]
    answer = body(overviews[0], tuple(texts), for_index=True) if overviews else ""
    listed = {file for chapter in chapters for file in chapter["files"]}
    others = [file for file in _files(folder) if file not in listed]
    write_page(folder / INDEX, INDEX, record=record, body=answer, chapters=chapters, others=others)


@lru_cache(maxsize=32)
def body(text: str, pages: tuple[str, ...], for_index: bool = False) -> str:
    """The cells of the notebook file `text` as HTML. Links lead to the notebooks in `pages`."""
    return _exporter(pages, for_index).from_notebook_node(nbformat.reads(text, as_version=4))[0]


def _chapter(folder: Path, name: str, notebook: dict[str, Any]) -> dict[str, Any]:
    cells = (cell for cell in notebook["cells"] if cell["cell_type"] == "markdown")
    prose = "\n".join("".join(cell["source"]) for cell in cells)
    heading = re.search(r"^# +(?:\d+\W+)?(.+)", prose, re.MULTILINE)
    files = [file for file in _files(folder) if number(file.name) == number(name)]
    return {
        "name": name,
        "number": number(name),
        "title": heading[1] if heading else name,
        "files": files,
    }


def _files(folder: Path) -> list[Path]:
    """All that the notebooks wrote."""
    found = (path.relative_to(folder) for path in sorted(folder.rglob("[!.]*")) if path.is_file())
    return [path for path in found if path.parts[0] not in ("notebooks", INDEX)]


class _Cells(HTMLExporter):
    """A notebook's cells as HTML. For index.html, without code and cells tagged `no-index`."""

    def __init__(self, pages: Collection[str], for_index: bool = False) -> None:
        hidden = {"remove_cell_tags": {"no-index"} if for_index else set()}
        super().__init__(
            config=Config(TagRemovePreprocessor=hidden),
            raw_template=(TEMPLATES / "cells.html.j2").read_text(encoding="utf-8"),
            exclude_input=for_index,
            optimistic_validation=True,
        )
        self.pages, self.prefix = pages, "notebooks/" if for_index else ""

    @jinja2.pass_context
    def markdown2html(self, context: Any, source: str) -> str:
        return to_html(source, self.pages, self.prefix, context.get("cell", {}).get("attachments"))


_exporter = lru_cache(maxsize=2)(_Cells)  # each compiles its templates
