"""Sources or a YAML file of cohorts and grids -> the named runs of a batch."""

import itertools
import math
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from mirlib.errors import InputError
from mirlib.report.origin import folder_names

RESULTS = Path("results")
MOST_RUNS = 1000
Typed = dict[str, Any]  # parameters as the user wrote them
_FILE_KEYS = ("cohorts", "parameters", "grid")
_NEVER_FILES = (
    "normal",
    "cancer",
    "classes",
    "labels",
    "patients",
    "scale",
    "worksheet",
    "sheet_id",
)


def is_batch_file(source: str) -> bool:
    return source.lower().endswith((".yaml", ".yml"))


def plan(
    sources: Sequence[str], overrides: Mapping[str, Any], out: Path = RESULTS / "batch"
) -> dict[str, Typed]:
    """Each run's parameters, by the name of its folder in `out`. `overrides` apply to every run."""
    runs: list[tuple[str, Typed]] = []
    for source in sources:
        entries = _entries(Path(source)) if is_batch_file(source) else [{"source": source}]
        for entry in entries:
            runs += _expanded(entry, overrides, MOST_RUNS - len(runs))
    names = folder_names(out, [(name, str(typed["source"])) for name, typed in runs])
    return {name: typed for name, (_, typed) in zip(names, runs, strict=True)}


def folder_name(source: str) -> str:
    """`lung` for lung, and `counts` for data/counts.csv.gz."""
    name = Path(os.path.abspath(source)).name  # noqa: PTH100 - a link keeps its own name
    return _slug(re.sub(r"(\.[A-Za-z]\w{0,4})+$", "", name)) or "cohort"


def _entries(path: Path) -> list[Typed]:
    """The file's cohorts, each with the parameters and grid that apply to all."""
    try:
        # Every value stays text until its parameter's type is known: a label `no` is not false.
        content = yaml.load(path.read_bytes(), yaml.BaseLoader)
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"Cannot read the batch file {path}: {error}") from None
    content = _mapping(content, path, "the file")
    for key in sorted(content.keys() - _FILE_KEYS):
        raise InputError(f"{path}: {key!r} is not one of {', '.join(_FILE_KEYS)}.")
    if not isinstance(content.get("cohorts"), list) or not content["cohorts"]:
        raise InputError(f"{path} needs a list under `cohorts:`, such as [lung, simulated].")
    shared, grid = (_mapping(content.get(key), path, key) for key in ("parameters", "grid"))
    return [_entry(cohort, shared, grid, path) for cohort in content["cohorts"]]


def _entry(cohort: Any, shared: Typed, grid: Typed, path: Path) -> Typed:
    own = dict(
        _mapping({"source": cohort} if isinstance(cohort, str) else cohort, path, "a cohort")
    )
    own |= _mapping(own.pop("parameters", None), path, "parameters")
    if not isinstance(own.get("source"), str) or not own["source"]:
        raise InputError(f"{path}: each cohort needs a `source`.")
    own_grid = _mapping(own.pop("grid", None), path, "grid")
    axes = {name: values for name, values in grid.items() if name not in own} | own_grid
    for name, values in axes.items():
        if not isinstance(values, list) or not values:
            raise InputError(f"{path}: the grid needs a list of values for {name}, such as [1, 2].")
    axes = {name: [_beside(path, name, v) for v in values] for name, values in axes.items()}
    return {name: _beside(path, name, v) for name, v in (shared | own).items()} | {"grid": axes}


def _mapping(value: Any, path: Path, what: str) -> Typed:
    if value and not isinstance(value, dict):
        raise InputError(f"{path}: {what} must consist of lines like `name: value`.")
    return value or {}


def _beside(path: Path, name: str, value: Any) -> Any:
    """A file that a batch file names is looked for beside it first."""
    if isinstance(value, str) and value and name not in ("name", *_NEVER_FILES):
        found = path.parent / os.path.expanduser(value)  # noqa: PTH111 - never raises
        return str(found) if os.access(found, os.F_OK) else value
    return value


def _expanded(entry: Typed, overrides: Mapping[str, Any], room: int) -> Iterator[tuple[str, Typed]]:
    fixed = {name: value for name, value in entry.items() if name not in ("name", "grid")}
    axes = {name: values for name, values in entry.get("grid", {}).items() if name not in overrides}
    if math.prod(map(len, axes.values())) > room:
        raise InputError(f"A batch holds at most {MOST_RUNS:,} runs. Split it into several.")
    base = _slug(entry.get("name", "")) or folder_name(entry["source"])
    for values in itertools.product(*axes.values()):
        point = dict(zip(axes, values, strict=True))
        labels = [_slug(f"{name}-{Path(str(value)).name}") for name, value in point.items()]
        yield "_".join([base, *labels])[:120], {**fixed, **point, **overrides}


def _slug(text: Any) -> str:
    return re.sub(r"(?:(?!\.\d)\W)+", "-", str(text)).strip("-.")[:60]
