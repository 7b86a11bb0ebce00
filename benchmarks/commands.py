"""Wall time and peak memory of the commands as users call them, on all cores.

Each report starts with no cached result, but with the compiled code of the first, small one.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.timing import duration
from mirlib import load_cohort
from mirlib.downloads import fetch
from mirlib.reading.simulated import simulate

COMPILE = """
import time
from mirlib import MOGASelector, load_cohort
lung = load_cohort("lung")
for _ in range(2):
    start = time.perf_counter()
    MOGASelector(n_runs=1).fit(lung.expression, lung.is_cancer)
    print(time.perf_counter() - start)
"""


def measure():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        env = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
        env["MIRLIB_CACHE"] = str(folder / "cache")
        yield [compiling("compiling the search, once", env), compiling("loading it later", env)]
        yield list(reports(folder, env))


def compiling(work, env):
    printed = subprocess.check_output([sys.executable, "-c", COMPILE], env=env)
    first, second = map(float, printed.split())
    return {"work": work, "time": duration(first - second)}


def reports(folder, env):
    large = simulate(2500, 2500, 2500, 5)
    large.expression.assign(cancer=large.is_cancer).to_csv(
        folder / "large.csv", float_format="%.4f"
    )
    blood = [fetch("GSE61741_series_matrix.txt.gz"), "--labels", "disease", "--normal", "normal"]
    sources = {
        "lung": ["lung"],
        "lung-all": ["lung-all"],
        "all of GSE61741": [*blood, *(f"--cancer={value}" for value in _illnesses(blood[0]))],
        "simulated, 5,000 x 2,500": [folder / "large.csv", "--scale", "log"],
    }
    yield row("--help", "", ["--help"], env)
    yield row("run, with all compiling", "lung", ["run", "--out", folder / "first"], env)
    yield row(
        "annotate",
        "its panel",
        ["annotate", folder / "first/panel.json", "--out", folder / "a"],
        env,
    )
    for number, (name, source) in enumerate(sources.items()):
        shutil.rmtree(folder / "cache/results")
        out = folder / f"run{number}"
        yield row("run", name, ["run", *source, "--out", out], env)
        yield row("inspect", name, ["inspect", *source], env)
        yield row("predict", name, ["predict", out / "panel.json", *source], env)


def _illnesses(path):
    return sorted(set(load_cohort(path, require_labels=False).samples["disease"]) - {"normal"})


def row(command, source, words, env):
    """Memory is the proportional set size of the command and all of its processes together."""
    start, peak = time.monotonic(), 0
    with tempfile.TemporaryFile("w+") as log:
        words = [sys.executable, "-m", "mirlib", *map(str, words)]
        process = psutil.Popen(words, env=env, stdout=subprocess.DEVNULL, stderr=log)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_full_info().pss for member in family))
                process.wait(1)
        seconds = time.monotonic() - start
        log.seek(0)
        printed = log.read()
    assert process.returncode == 0, printed
    ends = re.findall(r"([\d:]+)  (\d\d)_\w+ done", printed)
    return {
        "command": command,
        "source": source,
        "time": duration(seconds),
        "GiB": f"{peak / 2**30:.1f}" if command.startswith("run") else "",
        "notebooks done at": ", ".join(f"{number} {clock}" for clock, number in ends),
    }
