"""What every notebook does first: check its parameters and load its cohort."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

from mirlib.cache import cached
from mirlib.cohort import Cohort
from mirlib.figures.theme import use_theme
from mirlib.parallel import workers
from mirlib.parameters import CohortOptions, Parameters, SearchOptions, checked
from mirlib.report.results import Results, say, show

__all__ = ["cached", "default_selector", "prepare", "say", "show", "start"]
_workers = ExitStack()  # held open for the life of the kernel


def prepare(namespace: dict[str, Any]) -> Results:
    """Give the parameters in `namespace` their proper types, and set up figures and workers."""
    given = _given(namespace)
    parameters = checked(given)
    namespace.update({name: getattr(parameters, name) for name in given})
    use_theme()
    _workers.close()
    _workers.enter_context(workers(parameters.n_jobs, parameters.scheduler))
    return Results(Path(parameters.out) if parameters.out else None)


def start(namespace: dict[str, Any]) -> tuple[Cohort, Results]:
    """`prepare`, then load the cohort that the parameters name."""
    from mirlib.reading.load import load_cohort

    results = prepare(namespace)
    parameters = checked(_given(namespace))
    options = parameters.model_dump(include=set(CohortOptions.model_fields))
    cohort = load_cohort(parameters.source, **options)
    say(
        "Cohort **{name}**: {outcome} of {patients} patients, {mirnas:,} miRNAs.",
        name=cohort.name,
        outcome=str(cohort.outcome),
        patients=cohort.patients.nunique(),
        mirnas=cohort.expression.shape[1],
    )
    return cohort, results


def run_methods(namespace: dict[str, Any]) -> dict[str, Any]:
    """The unfitted selectors that the parameters describe, with the run's own first."""
    from mirlib.selection.methods import methods

    parameters = checked(_given(namespace))
    return methods(parameters.model_dump(include=set(SearchOptions.model_fields)), parameters.seed)


def default_selector(namespace: dict[str, Any]) -> Any:
    """The run's own unfitted selector, the same in every notebook."""
    return next(iter(run_methods(namespace).values()))


def _given(namespace: dict[str, Any]) -> dict[str, Any]:
    return {name: namespace[name] for name in Parameters.model_fields if name in namespace}
