"""`mirlib run`."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from mirlib.commands.options import SOURCE_HELP, with_cohort_options
from mirlib.errors import InputError


def _option(*names: str, metavar: str, about: str) -> Any:
    return Option(*names, metavar=metavar, help=about, show_default=False)


Sources = Annotated[
    list[str] | None,
    Argument(metavar="SOURCE", help=f"{SOURCE_HELP} Several, or a YAML file, make a batch."),
]
Out = Annotated[Path | None, _option(metavar="DIR", about="Default: results/NAME.")]
Only = Annotated[
    list[str] | None, _option(metavar="NOTEBOOK", about="Its number or name (repeatable).")
]
Pairs = Annotated[
    list[str] | None,
    _option("-p", "--parameter", metavar="NAME VALUE", about="Set a parameter (repeatable)."),
]
Copies = Annotated[Path | None, _option(metavar="DIR", about="Run the edited copies in DIR.")]
Cores = Annotated[int | None, _option(metavar="N", about="Cores to use. Default: all.")]
Scheduler = Annotated[str | None, _option(metavar="ADDRESS", about="Use this Dask scheduler.")]
Again = Annotated[bool, Option("--again", help="Repeat runs that are finished and unchanged.")]


@with_cohort_options
def run(
    sources: Sources = None,
    out: Out = None,
    only: Only = None,
    pairs: Pairs = None,
    notebooks: Copies = None,
    n_jobs: Cores = None,
    scheduler: Scheduler = None,
    again: Again = False,
    *,
    options: dict[str, Any],
) -> None:
    """Run the notebooks on a cohort (default: lung), and write a report."""
    from mirlib.report.nursery import nursery

    cores = {"n_jobs": n_jobs, "scheduler": scheduler}
    typed = _typed(pairs or [], options | {name: v for name, v in cores.items() if v is not None})
    sources = [*(sources or []), *([typed.pop("source")] if "source" in typed else [])]
    has_lessons = not notebooks or any(
        b"lesson" in path.read_bytes() for path in notebooks.glob("*.ipynb") if path.is_file()
    )
    with _terminated_like_interrupted(), nursery(warm=has_lessons):
        # jsonschema would spend most of a second on this optional grammar, which no notebook uses.
        sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
        from mirlib.report.notebooks import NotebookSet

        course = NotebookSet.of(notebooks, only or [])
        print(_run(course, sources, typed, out, again) / "index.html")


def _run(
    course: Any, sources: list[str], typed: dict[str, Any], out: Path | None, again: bool
) -> Path:
    from mirlib.report.folder import BATCH_RECORD
    from mirlib.report.origin import folder_names
    from mirlib.report.plan import RESULTS, folder_name, is_batch_file, plan
    from mirlib.report.settings import settle

    if len(sources) > 1 or any(map(is_batch_file, sources)):
        file = sources[0] if len(sources) == 1 else ""
        wanted = folder_name(file) if file else "batch", file
        out = out or RESULTS / folder_names(RESULTS, [wanted], BATCH_RECORD)[0]
        planned = plan(sources, typed, out)
        runs = {name: settle(run, course.notebooks) for name, run in planned.items()}
        from mirlib.report.batch import run_batch

        run_batch(course, runs, out, again, file)
    else:
        settings = settle(typed | ({"source": sources[0]} if sources else {}), course.notebooks)
        source = settings.parameters.source
        out = out or RESULTS / folder_names(RESULTS, [(folder_name(source), source)])[0]
        from mirlib.report.run import run_report

        run_report(course, settings, out, again)
    return out


def _typed(pairs: list[str], options: dict[str, Any]) -> dict[str, Any]:
    typed = dict(options)
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f"-p {name} needs a value: -p NAME VALUE.")
        if name in typed:
            raise InputError(f"Parameter {name} is given twice. Write a list as a,b,c.")
        typed[name] = value
    return typed


@contextmanager
def _terminated_like_interrupted() -> Iterator[None]:
    """`kill`, or a cluster's time limit, cleans up as Ctrl-C does."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
