"""Spread runs, folds and permutations over local cores or a Dask cluster."""

import gc
import io
import multiprocessing
import os
import pickle
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from typing import Any, TypeVar

import psutil
from joblib import Parallel, delayed, effective_n_jobs, parallel_config, wrap_non_picklable_objects
from joblib.parallel import LokyBackend, get_active_backend

from mirlib.errors import InputError
from mirlib.paths import source_digest
from mirlib.progress import tracked

S = TypeVar("S")
T = TypeVar("T")
POOL_SECONDS = 4.0  # about what it costs to start local workers
FORK_SECONDS = 0.3  # less work than this is not worth forking for
CLUSTER_SECONDS = 15  # to reach the scheduler, and again for its first worker


class _State(threading.local):
    n_jobs = -1
    client: Any = None
    in_task = False
    seconds_alone = 0.0


_state = _State()
_inherited: list[partial[Any]] = []  # a forked worker's tasks
may_fork = False  # true in the kernels of `mirlib run`, where it is known to be safe


@contextmanager
def workers(n_jobs: int | None = None, scheduler: str | None = None) -> Iterator[None]:
    """Inside this block, use `n_jobs` local cores (default: all) or the Dask `scheduler`."""
    with ExitStack() as stack:
        client = stack.enter_context(_cluster(scheduler)) if scheduler else None
        stack.enter_context(_state_with(n_jobs=-1 if client else n_jobs or -1, client=client))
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
    if _state.in_task:  # nested pools hang under Dask
        return [function(item) for item in items]
    # The data travels inside each task. Passed as an argument, joblib would park it on one Dask
    # worker, and it would be lost with that worker.
    tasks = deque(partial(_task, function, item) for item in items)
    with closing(_results(tasks, n_jobs)) as results:
        return list(tracked(results, len(tasks), label))


def _results(tasks: deque[partial[T]], n_jobs: int | None) -> Generator[T, None, None]:
    """Unless `n_jobs` asks for them, local workers start only once the work has proved long."""
    local = not _state.client and isinstance(get_active_backend()[0], LokyBackend)
    if local and may_fork and threading.current_thread() is threading.main_thread():
        yield from _forked_results(tasks, n_jobs)
        return
    while tasks and local and not n_jobs and _state.seconds_alone < POOL_SECONDS:
        start = time.monotonic()
        yield tasks.popleft()()
        _state.seconds_alone += time.monotonic() - start
    n_jobs = n_jobs or _state.n_jobs
    if n_jobs == 1 or (local and len(tasks) < 2):
        yield from (task() for task in tasks)
        return
    with _backend(local):
        # Copy-on-write, since Numba would compile everything again for read-only arrays.
        pool = Parallel(n_jobs, return_as="generator", mmap_mode="c")
        yield from pool(delayed(task)() for task in tasks)


def _forked_results(tasks: deque[partial[T]], n_jobs: int | None) -> Generator[T, None, None]:
    """Forks inherit the data and the compiled code, so they pay off after a moment's work."""
    cores, start, done = effective_n_jobs(n_jobs or _state.n_jobs), time.monotonic(), 0
    while tasks:
        seconds_left = len(tasks) * (time.monotonic() - start) / done if done else 0
        if min(cores, len(tasks)) > 1 and (n_jobs or seconds_left > FORK_SECONDS):
            break
        yield tasks.popleft()()
        done += 1
    if not tasks:
        return
    fork = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(min(cores, len(tasks)), fork, _inherit, (os.getpid(), list(tasks)))
    try:
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            results = pool.map(_inherited_task, range(len(tasks)))  # the kernel's threads only talk
        yield from map(pickle.loads, results)
    finally:
        pool.shutdown(cancel_futures=True)


def _inherit(parent: int, tasks: list[partial[Any]]) -> None:
    os.nice(2)  # notebooks that cannot spread their work go first
    gc.freeze()  # collecting would copy every inherited page
    sys.stdout = sys.stderr = io.StringIO()  # the kernel's streams need its threads
    _inherited[:] = tasks
    _follow(parent)


def _inherited_task(number: int) -> bytes:
    result = _inherited[number]()
    try:
        return pickle.dumps(result)
    except (pickle.PicklingError, AttributeError):  # it holds a lambda or a local class
        return pickle.dumps(wrap_non_picklable_objects(result, keep_wrapper=False))


def _task(function: Callable[[S], T], item: S) -> T:
    with _state_with(in_task=True):
        return function(item)


@contextmanager
def _state_with(**values: Any) -> Iterator[None]:
    before = {name: getattr(_state, name) for name in values}
    vars(_state).update(values)
    try:
        yield
    finally:
        vars(_state).update(before)


@contextmanager
def _backend(local: bool) -> Iterator[None]:
    """Our pool or cluster; failing both, whichever backend the caller gave joblib."""
    with ExitStack() as stack:
        if local:
            stack.enter_context(
                parallel_config("loky", initializer=_follow, initargs=[os.getpid()])
            )
        elif _state.client:
            stack.enter_context(parallel_config("dask", client=_state.client))
            stack.enter_context(warnings.catch_warnings())
            warnings.filterwarnings("ignore", "Sending large graph")
        yield


def is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def _follow(parent: int) -> None:
    """End this worker when its parent ends, even if that was killed."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):  # on Windows, os.getppid() outlives the parent
            process = psutil.Process(parent)
            while is_alive(process):
                time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[Any]:
    """A client of a Dask cluster whose workers run the same mirlib as this process."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError("A scheduler needs Dask: install mirlib with its extra [dask].") from None
    with ExitStack() as stack:
        try:
            client = Client(address, timeout=CLUSTER_SECONDS, set_as_default=False)
            stack.enter_context(client).wait_for_workers(1, timeout=CLUSTER_SECONDS)
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot use the Dask scheduler at {address}: {error}") from None
        digests = client.run(lambda: source_digest(), on_error="return")
        for worker, digest in digests.items():
            if digest != source_digest() and not isinstance(digest, OSError):  # OSError: it left
                raise InputError(f"The Dask worker {worker} needs the same mirlib as this machine.")
        yield client
