"""Many runs, a folder each, and a page that compares them."""

import json
import time
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean
from typing import Any

import pandas as pd
from tqdm import tqdm

from mirlib import __version__
from mirlib.errors import InputError, RunError
from mirlib.paths import write_whole
from mirlib.report.folder import BATCH_RECORD, INDEX, RECORD, Folder, claim
from mirlib.report.notebooks import NotebookSet
from mirlib.report.origin import origin, refuse_another_source
from mirlib.report.pages import write_page
from mirlib.report.record import FORMAT
from mirlib.report.run import run_report
from mirlib.report.settings import Settings
from mirlib.report.terminal import tell
from mirlib.report.text import csv_text

_MEASURES = ("balanced_accuracy", "sensitivity", "specificity", "auc", "c_index", "p_value")
_COLUMNS = ("run", "source", "status", "normal", "cancer", *_MEASURES, "low", "high")
Row = dict[str, Any]


def run_batch(
    course: NotebookSet,
    runs: Mapping[str, Settings],
    out: Path,
    again: bool = False,
    file: str = "",
) -> None:
    """Make each run in `out`/NAME. A failure does not stop the rest; it is raised at the end.

    `file` is the batch file, if all the runs come from one.
    """
    rows = {name: _blank_row(name, settings) for name, settings in runs.items()}
    seconds: list[float] = []  # of the runs that were neither skipped nor failed
    with claim(out, BATCH_RECORD, pattern="*") as folder:
        refuse_another_source(folder, file)
        folder.refuse_others_files()
        for place, (name, settings) in enumerate(runs.items(), 1):
            tell(f"[{place}/{len(runs)}] {name}{_time_left(seconds, len(runs) - place + 1)}")
            rows[name] |= _attempt(course, settings, out / name, again, seconds)
            _publish(folder, list(rows.values()), file)
    if failed := [name for name, row in rows.items() if row["status"] == "failed"]:
        raise RunError(
            f"{len(failed)} of {len(runs)} runs failed: {', '.join(failed)}. See {out / INDEX}"
        )


def _blank_row(name: str, settings: Settings) -> Row:
    known = {"run": name, "source": settings.parameters.source, "status": "not run"}
    return dict.fromkeys(_COLUMNS) | known | {"markers": "", "note": ""}


def _time_left(seconds: list[float], runs: int) -> str:
    return f", about {tqdm.format_interval(runs * fmean(seconds))} left" if seconds else ""


def _attempt(
    course: NotebookSet, settings: Settings, out: Path, again: bool, seconds: list[float]
) -> Row:
    start = time.monotonic()
    try:
        if run_report(course, settings, out, again):
            seconds.append(time.monotonic() - start)
        return _results(out)
    except Exception as error:  # whatever it is, the other runs go on
        is_ours = isinstance(error, InputError | RunError)
        message = str(error) if is_ours else f"{type(error).__name__}: {error}"
        tell(f"  failed: {message}")
        return {"status": "failed", "note": message}


def _results(out: Path) -> Row:
    cohort = json.loads((out / RECORD).read_bytes())["cohort"]
    path = out / "summary.json"
    summary = json.loads(path.read_bytes()) if path.exists() else {}
    intervals = summary.get("intervals") or {}
    low, high = intervals.get("balanced_accuracy") or intervals.get("c_index") or (None, None)
    return {
        "status": "finished",
        "normal": cohort["normal"],
        "cancer": cohort["cancer"],
        **{name: summary.get(name) for name in _MEASURES},
        "low": low,
        "high": high,
        "markers": ", ".join(summary.get("markers", [])),
        "note": summary.get("verdict", "No estimate: the overview was not run."),
    }


def _publish(folder: Folder, rows: list[Row], file: str) -> None:
    record = {
        "format": FORMAT,
        "mirlib": __version__,
        "origin": origin(file, folder.path),
        "runs": rows,
    }
    table = pd.DataFrame(rows).astype({"normal": "Int64", "cancer": "Int64"})
    write_whole(folder.draft / "comparison.csv", csv_text(table, index=False).encode())
    write_page(folder.draft / INDEX, "batch.html", record=record, runs=rows)
    folder.publish(record)
