import shlex
import sys

import nbformat
import pytest
from tiny import contents, read_json, write_notebook

from mirlib import InputError
from mirlib.paths import NOTEBOOKS, checksum
from mirlib.report import notebooks, run
from mirlib.report.settings import settle

HOSTILE = 'x"; import os #\n\\ {out} é'


@pytest.fixture(autouse=True)
def copies(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / "copies"
    write_notebook(folder / "01_first.ipynb", "save('tables/01_seed.csv', seed)")
    return folder


@pytest.fixture
def no_kernels(monkeypatch):
    monkeypatch.setattr(run, "execute", lambda *_: pytest.fail("a notebook was started"))


def test_a_run_of_edited_copies(command, copies, tmp_path, monkeypatch):
    decoy = tmp_path / "jupyter" / "kernels" / "python3" / "kernel.json"
    decoy.parent.mkdir(parents=True)
    decoy.write_text('{"argv": ["false"], "display_name": "other", "language": "python"}')
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "jupyter"))
    (tmp_path / "list.txt").write_text("relative")
    seen = "[sys.executable, flag, text, open(extra).read(), os.listdir(f'{out}/tables')]"
    code = f"import json, os, sys; save('summary.json', json.dumps({seen}))"
    write_notebook(copies / "00_overview.ipynb", code, flag=True, text="", extra=None)
    write_notebook(copies / "12_on_request.ipynb", "1 / 0")
    pairs = ["-p", "seed", 3, "-p", "flag", "false", "-p", "text", HOSTILE, "-p", "extra=list.txt"]

    status, printed, progress = command("run", "--notebooks", "copies", "--out", "o {a}", *pairs)

    out = tmp_path / "o {a}"
    assert (status, printed) == (0, "o {a}/index.html\n")
    assert "01_first done (1/2)" in progress
    expected = [sys.executable, False, HOSTILE, "relative", ["01_seed.csv"]]
    assert read_json(out / "summary.json") == expected
    record = read_json(out / "run.json")
    assert (record["format"], record["seed"], record["parameters"]["flag"]) == (1, 3, False)
    assert record["inputs"]["list.txt"] == checksum(tmp_path / "list.txt")
    assert {*record["files"], "run.json"} == contents(out).keys()
    assert not any(str(tmp_path).encode() in content for content in contents(out).values())
    nbformat.validate(nbformat.read(out / "notebooks" / "01_first.ipynb", as_version=4))

    before = contents(out)
    assert command(*shlex.split(record["command"])[1:], "--out", "repeated")[0] == 0
    assert contents(tmp_path / "repeated") == before


def test_a_run_is_repeated_only_after_a_change(command, copies, tmp_path):
    def runs(*arguments):
        status, _, progress = command("run", "--notebooks", copies, *arguments)
        assert status == 0
        return "skipped" not in progress

    out = tmp_path / "results" / "simulated"
    assert runs()
    assert not runs()
    assert not runs("-p", "seed", 0, "--n-jobs", 1)
    (out / "tables" / "01_seed.csv").unlink()
    assert runs()
    write_notebook(copies / "01_first.ipynb", "save('tables/01_other.csv', seed)")
    assert runs()
    assert runs("-p", "seed", 1)
    assert contents(out / "tables") == {"01_other.csv": b"1"}


def test_only_adds_to_a_report_and_never_mixes_two(command, copies, tmp_path):
    write_notebook(copies / "12_extra.ipynb", "save('tables/12_seed.csv', seed)")
    arguments = ["run", "--notebooks", copies, "--out", "out"]
    assert command(*arguments)[0] == command(*arguments, "--only", "12")[0] == 0
    before = contents(tmp_path / "out")
    assert {"tables/01_seed.csv", "tables/12_seed.csv", "notebooks/01_first.html"} < before.keys()
    assert "skipped" in command(*arguments)[2]

    status, _, message = command(*arguments, "--only", "1", "-p", "seed", 1)
    assert status == 2 and "--only would lose them" in message
    assert contents(tmp_path / "out") == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-p", "n_run", "3"], "no parameter 'n_run'. Did you mean n_runs?"),
        (["-p", "n_runs", "many"], "n_runs cannot be 'many'"),
        (["-p", "n_runs", "2.5"], "n_runs cannot be '2.5'"),
        (["-p", "seed", "-1"], "seed cannot be '-1'"),
        (["-p", "seed"], "needs a value"),
        (["-p", "seed", "1", "-p", "seed", "2"], "given twice"),
        (["-p", "out", "x"], "--out"),
        (["--scale", "cubic"], "scale cannot be 'cubic'"),
        (["--only", "99"], "no notebook '99'. Choose from 01_first"),
        (["--out", "copies/01_first.ipynb"], "is a file"),
        (["--out", "copies"], "01_first.ipynb in it is not part of this result"),
        (["--notebooks", "nowhere"], "holds no notebooks"),
        (["missing.csv"], "missing.csv"),
    ],
)
def test_bad_input_is_refused_before_any_notebook(
    command, no_kernels, tmp_path, arguments, message
):
    before = sorted(tmp_path.rglob("*"))
    status, printed, errors = command("run", "--notebooks", "copies", *arguments)
    assert (status, printed) == (2, "")
    assert message in errors and errors.count("\n") == 1
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize(
    ("name", "default", "typed", "expected"),
    [
        ("n_runs", 10, "3", 3),
        ("population", None, "None", None),
        ("force_in", None, "a, b", ["a", "b"]),
        ("force_in", None, "[a, b]", ["a", "b"]),
        ("normal", None, "None", ["None"]),
        ("labels", None, "007", "007"),
        ("new", True, "no", False),
        ("new", 0.5, "1e-3", 0.001),
        ("new", "", "12", "12"),
        ("new", [1], "2,3", [2, 3]),
        ("new", None, "4", 4),
    ],
)
def test_typed_values_get_their_parameters_type(copies, name, default, typed, expected):
    write_notebook(copies / "01_first.ipynb", **{name: default})
    assert repr(settle({name: typed}, notebooks.find(copies)).given[name]) == repr(expected)


def test_a_new_parameter_is_checked_too(copies):
    write_notebook(copies / "02_second.ipynb", threshold=0.5)
    with pytest.raises(InputError, match="threshold cannot be 'high'"):
        settle({"threshold": "high"}, notebooks.find(copies))
    with pytest.raises(InputError, match="Did you mean threshold"):
        settle({"treshold": "1"}, notebooks.find(copies))


def test_copies_may_change_a_default_but_not_disagree(copies):
    write_notebook(copies / "01_first.ipynb", seed=4)
    assert settle({}, notebooks.find(copies)).parameters.seed == 4
    write_notebook(copies / "02_second.ipynb", seed=5)
    with pytest.raises(InputError, match="4 in 01_first and 5 in 02_second"):
        settle({}, notebooks.find(copies))
    assert settle({"seed": "6"}, notebooks.find(copies)).parameters.seed == 6


@pytest.mark.parametrize("name", ["1", "01", "first", "01_first", "copies/01_first.ipynb"])
def test_only_takes_a_number_or_a_name(copies, name):
    write_notebook(copies / "10_second.ipynb")
    assert [found.name for found in notebooks.NotebookSet.of(copies, [name]).notebooks] == [
        "01_first"
    ]


@pytest.mark.parametrize("text", ["", "not JSON", "[]", "{}"])
def test_a_damaged_notebook_is_named(copies, text):
    (copies / "02_damaged.ipynb").write_text(text)
    with pytest.raises(InputError, match="02_damaged"):
        notebooks.find(copies)


def test_copying_the_notebooks_out_never_overwrites_an_edit(command, tmp_path):
    assert command("notebooks", "mine")[0] == 0
    shipped = {path.name: path.read_bytes() for path in NOTEBOOKS.glob("*.ipynb")}
    assert contents(tmp_path / "mine") == shipped
    edited = tmp_path / "mine" / max(shipped)
    edited.write_text("edited")
    assert command("notebooks", "mine")[0] == 2
    assert edited.read_text() == "edited"
