"""Notebooks of a few lines, which drive `mirlib run` as edited copies do."""

import json
import subprocess
import sys
import time

import nbformat
import psutil
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

MIRLIB = [sys.executable, "-m", "mirlib"]
SAVE = """
from pathlib import Path

def save(name, text):
    (Path(out) / name).parent.mkdir(parents=True, exist_ok=True)
    (Path(out) / name).write_text(str(text))
"""


def write_notebook(path, *code, prose="# Tiny", **defaults):
    """The cells can call `save(name, text)` to write into the run's folder."""
    defaults = {"source": "simulated", "seed": 0, "out": None} | defaults
    lines = "\n".join(f"{name} = {value!r}" for name, value in defaults.items())
    parameters = new_code_cell(lines, metadata={"tags": ["parameters"]})
    cells = [new_markdown_cell(prose), parameters, *map(new_code_cell, [SAVE, *code])]
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=cells), path)


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def start(*arguments, **options):
    """`mirlib ARGUMENTS` as a process of its own."""
    words = [*MIRLIB, *map(str, arguments)]
    return subprocess.Popen(words, stderr=subprocess.PIPE, text=True, **options)


def wait_until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
