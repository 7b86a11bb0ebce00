"""One cohort -> a folder of executed notebooks, tables, figures and pages."""

import shutil
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import joblib
import nbformat

from mirlib.errors import InputError
from mirlib.inputs import keeping, run_cohort
from mirlib.parallel import workers
from mirlib.paths import write_whole
from mirlib.progress import doing
from mirlib.report.folder import RECORD, Folder, claim
from mirlib.report.kernels import execute
from mirlib.report.notebooks import ON_REQUEST, OVERVIEW, SLOWEST, NotebookSet, number
from mirlib.report.origin import origin, refuse_another_source
from mirlib.report.pages import body, write_report
from mirlib.report.record import command, describe, refuse_changed_inputs, same_analysis
from mirlib.report.settings import Settings
from mirlib.report.terminal import tell, watching
from mirlib.selection.target import refuse_unmet

MOST_LANES = 4  # notebooks side by side: one more than cores, since some wait for another's result
LARGE_COHORT = 4_000_000  # values; beyond it one notebook at a time, to bound the memory


def run_report(course: NotebookSet, settings: Settings, out: Path, again: bool = False) -> bool:
    """Bring the report in `out` up to date; False if it was. A failure leaves the old one whole."""
    source = settings.parameters.source
    with TemporaryDirectory(prefix="mirlib-") as scratch:
        with keeping(Path(scratch)):
            cohort = run_cohort(source, **settings.cohort_options)
            refuse_unmet(settings.parameters, cohort)
            course = course.fitting(cohort.outcome.kind)
            record = describe(settings, cohort) | {"notebooks_left_out": course.left_out}
        record["origin"] = origin(source, out)
        return _update(course, settings, out, again, record, Path(scratch))


def _update(
    course: NotebookSet,
    settings: Settings,
    out: Path,
    again: bool,
    record: dict[str, Any],
    inputs: Path,
) -> bool:
    wanted = {notebook.name: notebook.checksum for notebook in course.notebooks}
    with claim(out, RECORD) as folder:
        refuse_another_source(folder, settings.parameters.source)
        is_current = same_analysis(folder.record(), record) and folder.is_whole()
        kept = _kept(folder, course, is_current)
        record["notebooks"] = dict(sorted((kept | wanted).items()))
        if is_current and not again and record["notebooks"] == folder.record()["notebooks"]:
            tell(f"{out} is finished and unchanged: skipped.")
            return False
        folder.refuse_others_files()
        tell(f"Running {record['cohort']['name']} into {out}")
        _carry_over(folder, kept, course)
        _execute(course, settings, folder.draft, record, inputs)
        refuse_changed_inputs(settings, record)
        record["command"] = command(settings, course.arguments(list(record["notebooks"])))
        with doing("Writing the pages"):
            write_report(folder.draft, record)
        folder.publish(record)
    return True


def _kept(folder: Folder, course: NotebookSet, is_current: bool) -> dict[str, str]:
    """The earlier run's notebooks that stay. A report never mixes two analyses."""
    wanted = {notebook.name for notebook in course.notebooks}
    others = {n: sha for n, sha in folder.record().get("notebooks", {}).items() if n not in wanted}
    if not course.is_partial:
        return {n: sha for n, sha in others.items() if is_current and number(n) == ON_REQUEST}
    if others and not is_current:
        raise InputError(
            f"{folder.path} holds notebooks that were run with other data, parameters or software, "
            "and --only would lose them. Name another folder with --out, or leave out --only."
        )
    return others


def _carry_over(folder: Folder, kept: dict[str, str], course: NotebookSet) -> None:
    """Copy the kept notebooks and their files into the draft. A file's number tells its owner."""
    numbers = {number(name) for name in kept}
    redone = {notebook.number for notebook in course.notebooks} - numbers
    for name in folder.record()["files"] if kept else ():
        owner = number(Path(name).name)
        if owner in numbers or (course.is_partial and owner not in redone):
            (folder.draft / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(folder.path / name, folder.draft / name)


def _execute(
    course: NotebookSet, settings: Settings, draft: Path, record: dict[str, Any], inputs: Path
) -> None:
    with workers(scheduler=settings.parameters.scheduler):
        pass  # an unusable cluster is refused before any notebook starts
    values = settings.given | {"out": str(draft.resolve())}
    queue = sorted(course.notebooks, key=lambda n: (n.number == OVERVIEW, n.number not in SLOWEST))
    # An edited overview may read the others' files. The shipped one shares only their cache.
    waiting = [n for n in queue if course.folder and n.number == OVERVIEW]
    lanes = _lanes(settings, record["cohort"])
    with watching(len(queue)) as watch:
        for notebooks in (queue[: len(queue) - len(waiting)], waiting):
            with closing(execute(notebooks, values, lanes, watch, inputs)) as executed:
                for name, notebook in executed:
                    text = nbformat.writes(notebook) + "\n"
                    write_whole(draft / "notebooks" / f"{name}.ipynb", text.encode())
                    body(text)  # now, while other kernels work


def _lanes(settings: Settings, cohort: dict[str, Any]) -> int:
    is_large = cohort["samples"] * cohort["mirnas"] > LARGE_COHORT
    is_limited = (settings.parameters.n_jobs or -1) > 0
    return 1 if is_large or is_limited else min(joblib.cpu_count() + 1, MOST_LANES)
