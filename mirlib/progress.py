"""Show how far long work has come, without a trace in a notebook's outputs."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from tqdm import tqdm

T = TypeVar("T")
STATUS_FILE = "MIRLIB_STATUS_FILE"  # the variable through which `mirlib run` asks for progress
QUIET_SECONDS = 1.0  # quicker work shows nothing
_LINE = "{desc}: {n}/{total}, {remaining} left"
_steps: list[tuple[str, Any]] = []  # those in hand and their screen, the outermost first


@contextmanager
def doing(label: str) -> Iterator[None]:
    """Say what is being done, where the work has no parts to count."""
    step = label, _steps[-1][1] if _steps else _screen()
    _steps.append(step)
    _show(step[1], label)
    try:
        yield
    finally:
        _steps.remove(step)
        _show(step[1], _steps[-1][0] if _steps else "", covering=label)


def _show(screen: Any, label: str, covering: str = "") -> None:
    if screen:
        width = max(len(line) for line in [covering, *(line for line, _ in _steps)])
        screen.write(f"\r{label:<{width}}\r")
        screen.flush()


def tracked(items: Iterable[T], total: int, label: str | None) -> Iterable[T]:
    """`items`, while a line shows their count and the time left. No `label`, no line."""
    screen = _screen() if label else None
    if screen is None:
        return items
    style = {"bar_format": _LINE, "mininterval": 0.25, "smoothing": 0.1, "leave": False}
    return tqdm(items, label, total, file=screen, delay=QUIET_SECONDS, **style)


def _screen() -> Any:
    if path := os.environ.get(STATUS_FILE):
        return _StatusFile(Path(path))
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if kernel := getattr(shell, "kernel", None):
        # JupyterLab lets a cell ask for input. papermill and nbval, which keep outputs, do not.
        return _CellLine() if kernel.get_parent()["content"].get("allow_stdin") else None
    return sys.stderr if sys.stderr and sys.stderr.isatty() else None


class _StatusFile:
    def __init__(self, path: Path) -> None:
        self.path = path

    def write(self, line: str) -> None:
        with suppress(OSError):  # progress is not worth a failure
            self.path.write_text(line.strip() or (_steps[-1][0] if _steps else ""), "utf-8")

    def flush(self) -> None:
        pass


class _CellLine:
    """A line below a running cell. tqdm's last write is blank, which empties it."""

    handle: Any = None

    def write(self, line: str) -> None:
        from IPython.display import display

        content = {"text/plain": line.strip()} if line.strip() else {}
        if self.handle:
            self.handle.update(content, raw=True)
        elif content:
            self.handle = display(content, raw=True, display_id=True)

    def flush(self) -> None:
        pass
