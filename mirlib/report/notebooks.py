"""Find the shipped notebooks or a user's edited copies, and read their parameters."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import nbformat

from mirlib.errors import InputError
from mirlib.parameters import Parameters
from mirlib.paths import NOTEBOOKS, checksum
from mirlib.report.declarations import KINDS, assignments, declared_kinds, misfit, refuse_misspelt

OVERVIEW = "00"  # sums up the others, so it runs last and becomes index.html
SLOWEST = ("08", "10")  # start first, so that no core idles at the end
ON_REQUEST = "12"  # needs downloads


@dataclass(frozen=True)
class Notebook:
    name: str  # of the file, without .ipynb
    content: nbformat.NotebookNode
    defaults: dict[str, Any]  # of the parameters cell; `...` where that is not a literal
    checksum: str
    fits: tuple[str, ...] = KINDS  # the kinds of outcome that it declares

    @property
    def number(self) -> str:
        return number(self.name)

    def taken(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Those of a run's `values` that it gets: the shipped parameters, and its own."""
        return {n: v for n, v in values.items() if n in self.defaults | Parameters.model_fields}


@dataclass(frozen=True)
class NotebookSet:
    """The notebooks that a run is asked for, and how they were chosen."""

    notebooks: list[Notebook]
    is_partial: bool = False
    folder: Path | None = None
    left_out: dict[str, str] = field(default_factory=dict)  # notebook's name -> why

    @classmethod
    def of(cls, folder: Path | None = None, only: Sequence[str] = ()) -> "NotebookSet":
        return cls(select(find(folder), only), bool(only), folder)

    def fitting(self, kind: str) -> "NotebookSet":
        """Those that declare this `kind` of outcome. One that was asked for by name has to."""
        asked = [notebook.name for notebook in self.notebooks]
        left_out = {n.name: why for n in find(self.folder) if (why := misfit(n.fits, kind))}
        fit = [notebook for notebook in self.notebooks if notebook.name not in left_out]
        if unfit := [name for name in asked if name in left_out and (self.is_partial or not fit)]:
            raise InputError(f"Notebook {unfit[0]} does not fit the cohort. {left_out[unfit[0]]}")
        return replace(self, notebooks=fit, left_out=left_out)

    def arguments(self, names: list[str]) -> list[str]:
        """The words of `mirlib run` that choose the notebooks with these `names`."""
        words = ["--notebooks", str(self.folder)] if self.folder else []
        usual = [n.name for n in select(find(self.folder)) if n.name not in self.left_out]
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
        defaults = assignments(cells[0].source) if cells else {}
        code = [cell.source for cell in content.cells if cell.cell_type == "code"]
        words = re.findall(r"\w+", re.sub(r"(^|  )# .*", "", "\n".join(code), flags=re.MULTILINE))
        refuse_misspelt(name for name in defaults if words.count(name) == 1)
        fits = declared_kinds(code)
    except (ValueError, SyntaxError, AttributeError, nbformat.ValidationError) as error:
        raise InputError(f"Cannot read the notebook {path}: {error}") from None
    return Notebook(path.stem, content, defaults, checksum(path), fits)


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
