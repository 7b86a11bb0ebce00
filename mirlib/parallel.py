"""Spread runs, folds and permutations over local cores or a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import TypeVar

from joblib import Parallel, delayed, parallel_config

S = TypeVar("S")
T = TypeVar("T")
_n_jobs: ContextVar[int] = ContextVar("n_jobs", default=-1)
_in_task: ContextVar[bool] = ContextVar("in_task", default=False)


@contextmanager
def workers(n_jobs: int | None = None, scheduler: str | None = None) -> Iterator[None]:
    """Inside this block, use `n_jobs` local cores (default: all) or the Dask `scheduler`."""
    with ExitStack() as stack:
        stack.callback(_n_jobs.reset, _n_jobs.set(n_jobs or -1))
        if scheduler:
            from distributed import Client

            stack.enter_context(Client(scheduler))
            stack.enter_context(parallel_config(backend="dask"))
        yield


def parallel_map(
    function: Callable[[S], T],
    items: Iterable[S],
    n_jobs: int | None = None,
    label: str | None = None,
) -> list[T]:
    """`[function(item) for item in items]`. Only the outermost call is spread over workers.

    Each item carries its own seed, so the workers never affect a result. `label` names the work
    in the progress display.
    """
    n_jobs = n_jobs or _n_jobs.get()
    if _in_task.get() or n_jobs == 1:  # nested pools hang under Dask
        return [_task(function, item) for item in items]
    return Parallel(n_jobs)(delayed(_task)(function, item) for item in items)


def _task(function: Callable[[S], T], item: S) -> T:
    token = _in_task.set(True)
    try:
        return function(item)
    finally:
        _in_task.reset(token)
