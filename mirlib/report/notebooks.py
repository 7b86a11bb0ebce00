"""Find the shipped notebooks or a user's edited copies, and read their parameters."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat

from mirlib.errors import InputError
from mirlib.paths import NOTEBOOKS, checksum

OVERVIEW = "00"  # sums up the others, so it runs last and becomes index.html
SLOWEST = "10"  # starts first, so that no core idles at the end
ON_REQUEST = "12"  # needs downloads


@dataclass(frozen=True)
class Notebook:
    name: str  # of the file, without .ipynb
    content: nbformat.NotebookNode
    defaults: dict[str, Any]  # of the parameters cell; `...` where that is not a literal
    checksum: str

    @property
    def number(self) -> str:
        return number(self.name)


@dataclass(frozen=True)
class NotebookSet:
    """The notebooks that a run is asked for, and how they were chosen."""

    notebooks: list[Notebook]
    is_partial: bool = False
    folder: Path | None = None

    @classmethod
    def of(cls, folder: Path | None = None, only: Sequence[str] = ()) -> "NotebookSet":
        return cls(select(find(folder), only), bool(only), folder)

    def arguments(self, names: list[str]) -> list[str]:
        """The words of `mirlib run` that choose the notebooks with these `names`."""
        words = ["--notebooks", str(self.folder)] if self.folder else []
        usual = [notebook.name for notebook in select(find(self.folder))]
        return words if names == usual else [*words, "--only", ",".join(names)]


def number(name: str) -> str:
    """The 07 of the notebook `07_moga_feature_selection`, and of its table `07_fronts.csv`."""
    return name.partition("_")[0]


def find(folder: Path | None = None) -> list[Notebook]:
    """The notebooks in `folder` (default: the shipped ones), in order."""
    paths = sorted((folder or NOTEBOOKS).glob("[!.]*.ipynb"))
    if not paths:
        raise InputError(f"{folder} holds no notebooks. `mirlib notebooks FOLDER` makes copies.")
    return [read(path) for path in paths]


def read(path: Path) -> Notebook:
    try:
        content = nbformat.read(path, as_version=4)
        cells = [cell for cell in content.cells if "parameters" in cell.metadata.get("tags", [])]
        defaults = _assignments(cells[0].source) if cells else {}
    except (ValueError, SyntaxError, AttributeError, nbformat.ValidationError) as error:
        raise InputError(f"Cannot read the notebook {path}: {error}") from None
    return Notebook(path.stem, content, defaults, checksum(path))


def select(notebooks: list[Notebook], only: Sequence[str] = ()) -> list[Notebook]:
    """Those named in `only`, by number or name. By default, all that need no download."""
    if not only:
        return [notebook for notebook in notebooks if notebook.number != ON_REQUEST]
    wanted = {Path(name.strip()).stem.zfill(2) for names in only for name in names.split(",")}
    for name in sorted(wanted.difference(*map(_spellings, notebooks))):
        choices = ", ".join(notebook.name for notebook in notebooks)
        raise InputError(f"There is no notebook {name!r}. Choose from {choices}.")
    return [notebook for notebook in notebooks if wanted & _spellings(notebook)]


def _spellings(notebook: Notebook) -> set[str]:
    return {notebook.name, notebook.number, notebook.name.partition("_")[2]}


def _assignments(source: str) -> dict[str, Any]:
    """Parsed as Python, since papermill's own inspection misses a line with a second `=`."""
    found = {}
    for statement in ast.parse(source).body:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                try:
                    found[name] = ast.literal_eval(value or "None")
                except ValueError:
                    found[name] = ...
    return found
