"""run.json: all that is needed to repeat a run, and to tell whether it has to be repeated."""

import json
import os
import shlex
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mirlib import __version__
from mirlib.cache import installation
from mirlib.cohort import Cohort
from mirlib.errors import RunError
from mirlib.inputs import input_checksum
from mirlib.parameters import CohortOptions, Parameters
from mirlib.paths import checksum

if TYPE_CHECKING:  # notebook 00 imports this module, and has no use for nbformat
    from mirlib.report.settings import Settings

FORMAT = 1
_TOOLS = ("matplotlib", "seaborn", "papermill", "nbconvert", "ipykernel")
_DECIDING = ("format", "parameters", "inputs", "versions")


def describe(settings: "Settings", cohort: Cohort) -> dict[str, Any]:
    """The record of a run, but for its command, notebooks and files."""
    record = {
        "format": FORMAT,
        "mirlib": __version__,
        "seed": settings.parameters.seed,
        "cohort": _cohort(cohort),
        "parameters": settings.deciding,
        "inputs": cohort.checksums | _other_inputs(settings.deciding),
        "versions": installation() | {name: version(name) for name in _TOOLS},
    }
    return json.loads(json.dumps(record))  # as it will be read back


def same_analysis(one: Mapping[str, Any], other: Mapping[str, Any]) -> bool:
    return all(one.get(part) == other.get(part) for part in _DECIDING)


def class_counts(cohort: Cohort) -> dict[str, Any]:
    """The classes and their samples. Of two, `normal` counts the first and `cancer` the second."""
    if cohort.outcome.kind == "survival":
        none, events = dict.fromkeys(["normal", "cancer"]), cohort.outcome.values["event"].sum()
        return {"classes": [], "samples": len(cohort), **none, "events": int(events)}
    counts = cohort.classes.counts
    normal, cancer = counts.values() if len(counts) == 2 else (None, None)
    return {"classes": list(counts), "samples": len(cohort), "normal": normal, "cancer": cancer}


def _cohort(cohort: Cohort) -> dict[str, Any]:
    return {
        "name": cohort.name,
        **class_counts(cohort),
        "patients": cohort.patients.nunique(),
        "mirnas": cohort.expression.shape[1],
        "scale": cohort.scale,
        "notes": cohort.notes,
        "left_out": cohort.left_out,
    }


def refuse_changed_inputs(settings: "Settings", record: Mapping[str, Any]) -> None:
    """Only mirlib's readers get the run's copies: a notebook's own code opens the file itself."""
    for name in sorted(settings.deciding.keys() - Parameters.model_fields.keys()):
        for label, path in _named_files(settings.deciding[name], "*"):
            if label in record["inputs"] and record["inputs"][label] != checksum(path):
                raise RunError(
                    f"{label}, which parameter {name} names, changed while the notebooks ran, so "
                    "they may have read two versions of it. Nothing was replaced: run again."
                )


def _other_inputs(parameters: Mapping[str, Any]) -> dict[str, str]:
    """The checksums of the files and folders that parameters name, such as a saved panel."""
    found: dict[str, str] = {}
    for name in sorted(parameters.keys() - {"source", *CohortOptions.model_fields}):
        field = Parameters.model_fields.get(name)
        if field and parameters[name] == field.default:
            continue  # `breast` is then the cohort, and not a folder that has its name
        measure = input_checksum if field else checksum
        within = "**/*" if name == "new_samples" else "*"  # GDC gives each sample a folder
        found |= {label: measure(path) for label, path in _named_files(parameters[name], within)}
    return found


def _named_files(value: Any, within: str) -> Iterator[tuple[str, Path]]:
    """The files that `value` names, or that match `within` in a folder that it names."""
    if isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _named_files(item, within)
    elif isinstance(value, str) and value and os.access(os.path.expanduser(value), os.R_OK):  # noqa: PTH111
        path = Path(value).expanduser()
        for file in filter(Path.is_file, sorted(path.glob(within)) if path.is_dir() else [path]):
            yield Path(value, file.relative_to(path)).as_posix(), file


def command(settings: "Settings", selection: list[str]) -> str:
    """The shell command that repeats a run. `selection` holds the words that choose notebooks."""
    words = ["mirlib", "run", settings.parameters.source]
    for name, value in settings.deciding.items():
        field = Parameters.model_fields.get(name)
        if name == "source" or (field and value == field.default and name not in settings.given):
            continue
        if name not in CohortOptions.model_fields:
            words += ["-p", name, value if isinstance(value, str) else json.dumps(value)]
        elif value is not None:
            for item in value if isinstance(value, list) else [value]:
                words += [f"--{name.replace('_', '-')}", str(item)]
    return shlex.join([*words, *selection])
