"""What every notebook does first: check its parameters and load its cohort."""

import os
from collections.abc import Collection
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

import pandas as pd

from mirlib.cache import cached
from mirlib.cohort import Cohort
from mirlib.errors import InputError
from mirlib.figures.theme import use_theme
from mirlib.inputs import run_cohort
from mirlib.parallel import workers
from mirlib.parameters import CohortOptions, Parameters, SearchOptions, checked
from mirlib.progress import STATUS_FILE
from mirlib.report.declarations import assignments, misfit, refuse_misspelt
from mirlib.report.results import Results, say, show
from mirlib.report.skipping import allow_skipping, skip_if
from mirlib.selection.target import Target, refuse_unmet
from mirlib.splits import half_split
from mirlib.wording import in_words, with_interval

__all__ = [
    "cached",
    "cohort_of",
    "cohort_options",
    "default_selector",
    "halves",
    "in_words",
    "labelled",
    "paper_selector",
    "parameters",
    "prepare",
    "run_methods",
    "say",
    "show",
    "skip_if",
    "start",
    "with_interval",
]
_workers = ExitStack()  # held open for the life of the kernel
_fits: list[str] = []  # as the notebook last declared


def parameters(namespace: dict[str, Any]) -> Parameters:
    """Every shipped parameter: its value in `namespace`, or else its default."""
    return checked({name: namespace[name] for name in Parameters.model_fields if name in namespace})


def prepare(
    namespace: dict[str, Any], fits: str | Collection[str] = (), own: Collection[str] = ()
) -> Results:
    """Give the parameters in `namespace` their proper types, and set up figures and workers.

    `fits` names the kinds of outcome that the notebook takes; by default, all. `mirlib run` reads
    it from the notebook's text, so write it out.

    A name close to a shipped parameter's is refused, unless it is one of the notebook's `own`.
    """
    if STATUS_FILE not in os.environ:  # `mirlib run` has seen which names the notebook uses
        remedy = " If the name is your own, say so: lesson.start(globals(), own=[{name!r}])."
        refuse_misspelt(_typed_names(namespace) - set(own), remedy)
    values = parameters(namespace)
    namespace.update({name: getattr(values, name) for name in values.model_fields_set})
    _fits[:] = [fits] if isinstance(fits, str) else fits
    use_theme()
    allow_skipping()
    _workers.close()
    _workers.enter_context(workers(values.n_jobs, values.scheduler))
    return Results(Path(values.out) if values.out else None)


def start(
    namespace: dict[str, Any], fits: str | Collection[str] = (), own: Collection[str] = ()
) -> tuple[Cohort, Results]:
    """`prepare`, then load the cohort and say what it holds."""
    results, cohort = prepare(namespace, fits, own), cohort_of(namespace)
    if cohort.outcome.kind == "two classes":
        results = replace(results, classes=cohort.classes.names)
    say(
        "Cohort **{name}**: {outcome} of {patients} patients, {mirnas:,} miRNAs.",
        name=cohort.name,
        outcome=str(cohort.outcome),
        patients=cohort.patients.nunique(),
        mirnas=cohort.expression.shape[1],
    )
    return cohort, results


def cohort_options(namespace: dict[str, Any]) -> dict[str, Any]:
    return parameters(namespace).model_dump(include={*CohortOptions.model_fields})


def cohort_of(namespace: dict[str, Any]) -> Cohort:
    """The cohort that the parameters name, if the notebook fits its outcome."""
    cohort = run_cohort(parameters(namespace).source, **cohort_options(namespace))
    if reason := misfit(_fits, cohort.outcome.kind):
        raise InputError(f"This notebook does not fit {cohort.name}. {reason}")
    refuse_unmet(parameters(namespace), cohort)
    return cohort


def run_methods(namespace: dict[str, Any], aimed: bool = True) -> dict[str, Any]:
    """The unfitted selectors that the parameters describe, with the run's own first.

    Unless `aimed` they ignore a specificity or sensitivity, for which half a cohort may be too few.
    """
    from mirlib.selection.methods import methods

    values = parameters(namespace)
    search = values.model_dump(include={*SearchOptions.model_fields})
    if values.measurable:
        from mirlib.reading.measurable import measurable_names

        search["measurable"] = measurable_names(values.measurable)
    found = methods(search, values.seed, getattr(namespace.get("cohort"), "outcome", None))
    if aimed and (target := Target.of(values)):
        return {name: method.set_params(**target.setting) for name, method in found.items()}
    return found


def default_selector(namespace: dict[str, Any], aimed: bool = True) -> Any:
    """The run's own unfitted selector, the same in every notebook."""
    return next(iter(run_methods(namespace, aimed).values()))


def paper_selector(namespace: dict[str, Any]) -> Any:
    """The second paper's protocol, unfitted. A run sees at most 100 samples, to keep it quick."""
    from mirlib.selection.moga import MOGASelector

    values = parameters(namespace)
    settings = values.model_dump(include={"n_runs", "population", "generations"})
    return MOGASelector(protocol="paper", **settings, subsample=100, random_state=values.seed)


def halves(cohort: Cohort, seed: int) -> tuple[Cohort, Cohort]:
    """The training and the test half, the same in every notebook."""
    strata = cohort.outcome.strata
    train, test = half_split(strata, cohort.patients, seed, cohort.samples.get("tissue"))
    return cohort.take(train), cohort.take(test)


def labelled(cohort: Cohort) -> pd.DataFrame:
    """Each sample's class and patient: how a table of samples begins."""
    two = {"is_cancer": cohort.outcome.y} if cohort.outcome.kind == "two classes" else {}
    columns = {**two, "class": cohort.outcome.strata, "patient": cohort.patients}
    return pd.DataFrame(columns, cohort.expression.index)


def _typed_names(namespace: dict[str, Any]) -> set[str]:
    """The names of the parameters cell as it last ran, and of papermill's cell after it."""
    injected: set[str] = set()
    for cell in reversed(namespace.get("In", [])):  # IPython's history
        with suppress(SyntaxError):
            names = set(assignments(cell))
            if cell.startswith("# Parameters\n"):
                injected |= names
            elif names & Parameters.model_fields.keys():
                return names | injected
    return {n for n, v in namespace.items() if not callable(v) and not isinstance(v, ModuleType)}
