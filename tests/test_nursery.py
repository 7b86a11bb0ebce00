"""A forked kernel must behave as one that started from nothing."""

import os
import sys

import nbformat
import pytest
from tiny import read_json, write_notebook

FIRST = """
import json, os, sys
import numpy as np
from mirlib import lesson, splits
seen = {"kernel": os.getpid(), "draw": np.random.rand(), "marked": hasattr(splits, "mark")}
splits.mark = os.environ["MARK"] = "set"
unclosed = open(f"{out}/{NAME}.json", "w")
import mine
seen["mine"] = mine.imported_in
unclosed.write(json.dumps(seen));
"""
PLOT = "import matplotlib.pyplot as plt\nplt.plot([1, 2]);"
WORKERS = """
from mirlib.parallel import parallel_map
class Mine: pass
results = parallel_map(lambda n: (os.getpid(), Mine() if n else lambda: n), range(4), n_jobs=2)
assert os.getpid() not in dict(results) and results[0][1]() == 0 and type(results[1][1]) is Mine
try:
    parallel_map(lambda n: 1 / n, [1, 0], n_jobs=2)
except ZeroDivisionError:
    print("raised")
"""


@pytest.mark.parametrize("platform", ["linux", "another"])
def test_kernels_share_nothing_and_do_what_users_expect(command, tmp_path, monkeypatch, platform):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("mirlib.report.nursery.CAN_FORK", platform == sys.platform)
    (tmp_path / "mine.py").write_text("import os\nimported_in = os.getpid()")
    start = "save('a', ''); NAME = {!r}".format
    write_notebook(tmp_path / "copies/00_last.ipynb", start("last"), FIRST, PLOT)
    more = [WORKERS] if platform == "linux" else []
    write_notebook(tmp_path / "copies/01_first.ipynb", start("first"), FIRST, *more)

    status, _, errors = command("run", "--notebooks", "copies", "--out", "out")

    assert status == 0, errors
    first, last = (read_json(tmp_path / "out" / f"{name}.json") for name in ("first", "last"))
    assert first["kernel"] != last["kernel"] == last["mine"] and first["draw"] != last["draw"]
    assert not last["marked"] and "MARK" not in os.environ
    cells = {
        n: nbformat.read(p, 4).cells for n, p in enumerate(sorted(tmp_path.glob("out/*/*.ipynb")))
    }
    assert "image/png" in cells[0][-1].outputs[0].data
    assert not more or cells[1][-1].outputs[0].text == "raised\n"
