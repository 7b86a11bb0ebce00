"""Numba, set up once for all compiled code."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import numba
from filelock import FileLock
from numba.core import event
from numba.core.compiler_lock import global_compiler_lock

from mirlib.paths import PACKAGE, cache_folder, checksum, source_digest, write_whole
from mirlib.progress import doing

COMPILING = "Compiling (on first use only)"


def jit(function: Callable[..., Any], **options: Any) -> Any:
    """Compile `function`, and keep the machine code outside the installation.

    There is no fastmath: arithmetic in a fixed order gives the same bits on every processor.
    """
    chosen = numba.config.CACHE_DIR  # type: ignore[attr-defined]
    base = Path(chosen) if chosen else cache_folder() / "compiled"
    # Numba notices edits to a function's own file only, not to the solver that it calls.
    numba.config.CACHE_DIR = str(base / source_digest(PACKAGE / "svm"))  # type: ignore[attr-defined]
    try:
        compiled = numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function)
    finally:
        numba.config.CACHE_DIR = chosen  # type: ignore[attr-defined]
    if not numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        compiled.compile = _guarded(compiled)(compiled.compile)
    return compiled


def inner(function: Callable[..., Any]) -> Any:
    """`jit` for inner loops that allocate nothing: inlined, and with no reference counting.

    `_nrt` is private. With Numba's public ways of inlining, the search takes twice as long.
    """
    return jit(function, _nrt=False, forceinline=True)


def warm_up() -> None:
    """Let Numba set itself up, which the first call of any compiled function waits for."""
    jit(_nothing)()


def _nothing() -> None:
    pass


def _guarded(compiled: Any) -> Any:
    """A decorator under which one process at a time loads or compiles, from undamaged files.

    Numba would run whatever machine code it finds.
    """
    folder = Path(compiled.stats.cache_path)
    name = f"{Path(compiled.py_func.__code__.co_filename).stem}.{compiled.py_func.__name__}"
    seal = folder / f"{name}.sha256"

    def files() -> list[Path]:
        return sorted(folder.glob(f"{name}-*.nb[ic]"))

    def checksums() -> bytes:
        return "".join(f"{checksum(path)}  {path.name}\n" for path in files()).encode()

    @contextmanager
    def guard() -> Iterator[None]:
        # Numba's lock comes first, as in a call from other compiled code: else threads deadlock.
        with global_compiler_lock, FileLock(folder / f"{name}.lock"), ExitStack() as stack:
            sealed = seal.read_bytes() if seal.exists() else b""
            if sealed != checksums():
                for path in files():
                    path.unlink()
            stack.enter_context(event.install_listener("numba:compile", _Announcer(stack)))
            yield
            if sealed != (now := checksums()):
                with suppress(OSError):  # it will only be compiled again
                    write_whole(seal, now)

    return guard()


class _Announcer(event.Listener):
    """Says that Numba compiles, from its first sign until `stack` closes."""

    def __init__(self, stack: ExitStack) -> None:
        self.stack, self.has_spoken = stack, False

    def on_start(self, _: event.Event) -> None:
        if not self.has_spoken:
            self.has_spoken = True
            self.stack.enter_context(doing(COMPILING))

    def on_end(self, _: event.Event) -> None:
        pass
