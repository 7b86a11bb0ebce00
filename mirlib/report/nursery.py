"""A process that imports the libraries once, and forks a fresh kernel for each notebook.

It runs no notebook's code, so no kernel sees anything of another. Only Linux forks safely after
these imports; elsewhere each kernel starts from nothing.
"""

import gc
import json
import os
import pkgutil
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any

from mirlib.paths import PACKAGE

CAN_FORK = sys.platform == "linux"
# Notebooks and their workers already fill the cores.
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
_INLINE = {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}  # as ipykernel would set it
_START = (
    "import sys; sys.path[0] = sys.argv[1]; import mirlib; del sys.path[0]; "
    "from mirlib.report.nursery import serve; serve(sys.argv[2:])"
)
_SHARED = ("features", "selection", "validation", "papers.single", "panel", "biology", "figures")
_open: list[Any] = []
_turn = threading.Lock()


def fork_kernel(arguments: list[str], env: dict[str, str]) -> int | None:
    """The process id of a new ipykernel with these command-line `arguments`; None if no nursery."""
    for process in _open[-1:]:
        with _turn, suppress(OSError, ValueError):
            process.stdin.write(json.dumps([arguments, env]).encode() + b"\n")
            return int(process.stdout.readline())
    return None


@contextmanager
def nursery(warm: bool) -> Iterator[None]:
    """Returns at once, and gets ready meanwhile. If `warm`, it imports what lessons need."""
    if not CAN_FORK:
        yield
        return
    process = subprocess.Popen(
        [sys.executable, "-c", _START, str(PACKAGE.parent), *(_SHARED if warm else ())],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=ONE_THREAD | _INLINE | dict(os.environ),
        bufsize=0,
        start_new_session=True,  # Ctrl-C is for the run, which then ends this process
    )
    _open.append(process)
    try:
        yield
    finally:
        _open.remove(process)
        process.kill()
        process.communicate()


def serve(packages: list[str]) -> None:
    """Fork a kernel for each line of the standard input, until that closes."""
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    gc.disable()
    import_module("ipykernel.kernelapp")
    with suppress(Exception):  # a kernel will meet the same fault, and report it
        import_module("ipykernel.debugger")
        if packages:
            _warm_up(packages)
    gc.freeze()  # else each kernel's collector would copy every page that it inherits
    gc.enable()
    signal.signal(signal.SIGCHLD, _reap)
    for line in sys.stdin:
        if pid := os.fork():
            print(pid, file=answers, flush=True)
        else:
            answers.close()
            _be_kernel(*json.loads(line))
            return


def _reap(*_: object) -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _warm_up(packages: list[str]) -> None:
    for name in ("mirlib.lesson", "mirlib.report.overview", "matplotlib.backends.backend_agg"):
        import_module(name)
    for package in (import_module(f"mirlib.{name}") for name in packages):
        for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            import_module(module.name)
    import_module("mirlib.cache").installation()
    import_module("mirlib.compiled").warm_up()


def _be_kernel(arguments: list[str], env: dict[str, Any]) -> None:
    from ipykernel.kernelapp import IPKernelApp

    os.setsid()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.environ.update(env)
    if random := sys.modules.get("numpy.random"):
        random.seed()  # else all kernels would draw the same unseeded numbers
    if parallel := sys.modules.get("mirlib.parallel"):  # OpenMP's threads would not survive a fork
        parallel.may_fork = all(os.environ[name] == "1" for name in ONE_THREAD)  # type: ignore[attr-defined]
    sys.argv = ["ipykernel_launcher", *arguments]
    IPKernelApp.launch_instance(arguments, parent_handle=os.getppid())
