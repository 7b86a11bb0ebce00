"""Each kind of study through the library, the command and its notebook, at two sizes.

The library fits the selector and validates it. The command is `mirlib run --only 00`. All run on
one core with no cached result, and the figures are processor time.
"""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import duration, timed
from mirlib import MOGASelector, SurvivalSelector, fit_cohort, load_cohort, workers
from mirlib.reading.simulated import simulate
from mirlib.validation import nested_validation

TWO = {"labels": "class"}
STUDIES = {  # cohort options, parameters, the selector, and the notebook
    "two classes": (TWO, {}, MOGASelector(), "10"),
    "`--batch`": (TWO | {"batch": "plate"}, {}, MOGASelector(), "10"),
    "`--covariates`": (TWO | {"covariates": "age"}, {}, MOGASelector(), "10"),
    "ratio panel": (TWO, {"method": "ratio"}, MOGASelector("ratio"), "13"),
    "`specificity`": (TWO, {"specificity": 0.9}, MOGASelector(specificity=0.9), "13"),
    "four classes": ({"labels": "kind", "classes": [*"ABCD"]}, {}, MOGASelector(), "14"),
    "survival": ({"time": "days", "event": "dead"}, {}, SurvivalSelector(), "15"),
}


def write_study(folder, n):
    cohort, rng = simulate(n // 2, n // 2, 600, 5), np.random.default_rng(0)
    kind, levels = np.arange(n) % 4, cohort.expression
    levels.iloc[:, :4] += 2 * np.eye(4)[kind]
    risk = np.exp(levels.iloc[:, 9] - levels.iloc[:, 9].mean())
    columns = {
        "kind": np.array([*"ABCD"])[kind],
        "plate": rng.choice([*"PQRS"], n),
        "age": rng.integers(40, 80, n),
        "days": (1 + rng.exponential(900 / risk)).round(),
        "dead": (rng.random(n) < 0.6).astype(int),
    }
    levels.to_csv(folder / "levels.csv", float_format="%.3f")
    cohort.samples.assign(**columns).to_csv(folder / "sheet.csv")
    pd.DataFrame(columns, levels.index).to_csv(folder / "follow-up.csv")


def command(folder, options, parameters, notebook):
    for made in ("cache/results", "results"):
        shutil.rmtree(folder / made, ignore_errors=True)
    words = [sys.executable, "-m", "mirlib", "run", "levels.csv", "--only", notebook, "--n-jobs=1"]
    for name, value in options.items():
        words += [f"--{name}={item}" for item in (value if isinstance(value, list) else [value])]
    for name, value in parameters.items():
        words += ["-p", name, str(value)]
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    env = os.environ | {"MIRLIB_CACHE": str(folder / "cache")}
    done = subprocess.run(words, cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def library(folder, options, selector):
    cohort = load_cohort(folder / "levels.csv", **options)
    return fit_cohort(selector, cohort), nested_validation(selector, cohort).estimate


def measure():
    rows = {name: {"study": name} for name in STUDIES}
    with tempfile.TemporaryDirectory() as scratch, workers(1):
        folder = Path(scratch)
        for n in (100, 1000):
            write_study(folder, n)
            for name, (options, parameters, selector, notebook) in STUDIES.items():
                sheet = folder / ("follow-up.csv" if "time" in options else "sheet.csv")
                options = options | {"sheet": sheet, "scale": "log"}
                seconds = {
                    "library": timed(library, folder, options, selector, repeats=2)[1],
                    "command": command(folder, options, parameters, "00"),
                    "notebook": command(folder, options, parameters, notebook),
                }
                rows[name] |= {f"{way}, {n:,}": duration(s) for way, s in seconds.items()}
                print(rows[name], file=sys.stderr)
    yield list(rows.values())
