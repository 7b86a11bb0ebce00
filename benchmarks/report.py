"""The report on `lung` beside that of commit e006e76: wall time on all cores, taking turns.

Each starts with its compiled code and no cached result. Both use the installed libraries.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.timing import comparison, duration

ROOT = Path(__file__).parent.parent
EARLIER = "e006e76"
REPEATS = 2
WORK = {"`mirlib run`": [], "`mirlib run --only 00`": ["--only", "00"]}


def measure():
    with tempfile.TemporaryDirectory() as scratch:
        folders = {Path(scratch, "earlier"): checkout(Path(scratch)), Path(scratch, "now"): ROOT}
        for folder, tree in folders.items():
            folder.mkdir()
            run(tree, folder, [])  # compiles
        yield [row(work, words, folders) for work, words in WORK.items()]


def checkout(scratch):
    archive = scratch / "earlier.zip"
    subprocess.run(["git", "archive", "--output", archive, EARLIER], cwd=ROOT, check=True)
    shutil.unpack_archive(archive, scratch / EARLIER)
    return scratch / EARLIER


def row(work, words, folders):
    turns = [[run(tree, folder, words) for folder, tree in folders.items()] for _ in range(REPEATS)]
    (earlier, earlier_busy), (now, busy) = map(min, zip(*turns, strict=True))
    note = f"processor time {duration(earlier_busy)} and {duration(busy)}; best of {REPEATS}"
    return comparison(work, EARLIER, earlier, now, note)


def run(tree, folder, words):
    """Wall and processor seconds. The latter miss workers that outlive their kernel."""
    for made in ("cache/results", "results"):
        shutil.rmtree(folder / made, ignore_errors=True)
    env = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    env |= {"PYTHONPATH": str(tree), "MIRLIB_CACHE": str(folder / "cache")}
    start, before = time.monotonic(), os.times()
    words = [sys.executable, "-m", "mirlib", "run", *words]
    done = subprocess.run(words, cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return time.monotonic() - start, sum(os.times()[2:4]) - sum(before[2:4])
