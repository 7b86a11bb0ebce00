"""Execute the notebooks with their defaults and store the outputs: `make notebooks`.

Arguments choose notebooks by number. 12 and 14 need downloads, and 12 runs only if named.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat

from mirlib.paths import NOTEBOOKS, write_whole
from mirlib.report.kernels import execute
from mirlib.report.notebooks import NotebookSet
from mirlib.report.terminal import watching

if __name__ == "__main__":
    notebooks = NotebookSet.of(only=sys.argv[1:]).notebooks
    with watching(len(notebooks)) as watch, TemporaryDirectory() as inputs:
        for name, executed in execute(notebooks, {}, 2, watch, Path(inputs)):
            write_whole(NOTEBOOKS / f"{name}.ipynb", f"{nbformat.writes(executed)}\n".encode())
