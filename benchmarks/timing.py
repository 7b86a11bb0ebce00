"""What the benchmarks share: a stopwatch, and one form for a comparison."""

import time

import pandas as pd


def timed(work, *arguments, repeats=1):
    """The result, and the least processor time of `repeats` calls."""
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        result = work(*arguments)
        seconds.append(time.process_time() - start)
    return result, min(seconds)


def comparison(work, peer, peer_seconds, seconds, note=""):
    """A row of a table of speeds."""
    ratio = peer_seconds / seconds
    return {
        "work": work,
        "peer": peer,
        "peer's time": duration(peer_seconds),
        "mirlib's": duration(seconds),
        "times faster": f"{ratio:,.0f}" if ratio >= 10 else f"{ratio:.2g}",
        "note": note,
    }


def duration(seconds):
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def markdown(rows):
    """A list of dictionaries, or a DataFrame, as a Markdown table."""
    table = pd.DataFrame(rows).map(lambda x: f"{x:.3f}" if isinstance(x, float) else str(x))
    lines = [table.columns, ["---"] * table.shape[1], *table.to_numpy()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
