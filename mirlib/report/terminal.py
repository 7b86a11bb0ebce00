"""What `mirlib run` shows on standard error while it works."""

import math
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.live import Live
from rich.text import Text
from tqdm import tqdm

from mirlib.report.kernels import Watcher

LOG_SECONDS = 15.0  # between two reports of work in hand, where the output is not a terminal
LONG_SECONDS = 3.0  # there, a step is also reported as soon as it has taken this long


def tell(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


@contextmanager
def watching(total: int) -> Iterator[Watcher]:
    """A line for each of `total` notebooks as it ends, above a live view of those at work."""
    console = Console(stderr=True)
    reported: set[str] = set()
    began: dict[str, float] = {}  # each step; infinity once it has been reported
    start = logged = time.monotonic()

    def watch(done: list[str], at_work: list[str]) -> None:
        nonlocal logged
        clock = tqdm.format_interval(time.monotonic() - start)
        for name in sorted(set(done) - reported):
            reported.add(name)
            console.out(f"  {clock}  {name} done ({len(reported)}/{total})", highlight=False)
        view = "\n".join(f"  {clock}  {line}" for line in at_work)
        if console.is_interactive:
            live.update(Text(view, style="dim"), refresh=True)
            return
        now = time.monotonic()
        is_due = now - logged > LOG_SECONDS
        for line in at_work:
            step = line.partition(": ")[0]  # without its count
            if now - began.setdefault(step, now) > LONG_SECONDS or is_due:
                began[step], logged = math.inf, now
                tell(f"  {clock}  {line}")

    with Live(console=console, auto_refresh=False, transient=console.is_interactive) as live:
        yield watch
