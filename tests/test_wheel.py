"""mirlib as an analyst installs it: `make wheel-test`. Only the installing uses a network."""

import os
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from browsing import assert_self_contained, chromium
from tiny import read_json

pytestmark = pytest.mark.wheel
ROOT = Path(__file__).parent.parent
# Loaded by every process of the installation, kernels and workers included.
OFFLINE = """
import sys

def refuse(event, arguments):
    if event in ("socket.getaddrinfo", "socket.connect"):
        host = arguments[0] if event == "socket.getaddrinfo" else arguments[1][0]
        if host not in ("127.0.0.1", "localhost", "/", None):
            raise RuntimeError(f"mirlib must work offline, but asked for {host}")

sys.addaudithook(refuse)
"""


def call(*words, **options):
    subprocess.run(list(map(str, words)), check=True, **options)


def stamps(folder):
    return {path: path.lstat().st_mtime_ns for path in folder.rglob("*")}


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    call(sys.executable, "-m", "venv", folder / "venv")
    pip = [folder / "venv/bin/pip", "--quiet"]
    call(*pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    call(*pip, "install", "--constraint", ROOT / "requirements.lock", *folder.glob("*.whl"))
    return folder / "venv"


@pytest.fixture
def mirlib(venv, tmp_path):
    """Calls the installed command offline, in an empty folder, with a new home and no settings."""
    for name in ("home", "work"):
        (tmp_path / name).mkdir()
    env = {"HOME": str(tmp_path / "home"), "PATH": os.defpath, "PYTHONDONTWRITEBYTECODE": "1"}
    [packages] = venv.glob("lib/*/site-packages")
    (packages / "offline.py").write_text(OFFLINE)
    (packages / "offline.pth").write_text("import offline\n")
    call("chmod", "-R", "a-w", venv)
    before = stamps(venv)  # root ignores permissions
    yield lambda *words: call(venv / "bin/mirlib", *words, cwd=tmp_path / "work", env=env)
    call("chmod", "-R", "u+w", venv)
    assert stamps(venv) == before
    (packages / "offline.pth").unlink()  # the next test's pip needs its index


def test_the_wheel_makes_the_whole_report(mirlib, tmp_path):
    mirlib("run")
    out = tmp_path / "work" / "results" / "lung"
    assert len(read_json(out / "run.json")["notebooks"]) == 13
    assert 0.5 < read_json(out / "summary.json")["balanced_accuracy"] <= 1
    with chromium() as page:
        assert_self_contained(page, out.rename(tmp_path / "moved"))
    mirlib("predict", tmp_path / "moved" / "panel.json", "lung")


def test_a_git_url_installs_notebooks_that_can_be_edited(venv, request, tmp_path):
    install = [venv / "bin/pip", "install", "--quiet", "--no-deps", "--force-reinstall"]
    call(*install, f"git+{ROOT.as_uri()}")
    mirlib = request.getfixturevalue("mirlib")
    mirlib("notebooks", "copies")
    [path] = tmp_path.glob("work/copies/02_*.ipynb")
    notebook = nbformat.read(path, as_version=4)
    next(cell for cell in notebook.cells if cell.cell_type == "code").source += '\nnote = ""'
    notebook.cells.append(nbformat.v4.new_code_cell('results.write("note.txt", note.encode())'))
    nbformat.write(notebook, path)
    mirlib("run", "--notebooks", "copies", "--only", "02", "--out", "out", "-p", "note", "edited")
    assert (tmp_path / "work" / "out" / "note.txt").read_text() == "edited"
