"""A run reads its inputs once, and a result folder belongs to one source."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from tiny import contents, read_json, write_notebook

from mirlib.report import run

READ = """
from mirlib import load_cohort
from mirlib.inputs import run_cohort
from mirlib.reading.text.files import read_text
cohorts = run_cohort(source, sheet=sheet), load_cohort(source, sheet)
save("seen.txt", [[int(c.is_cancer.iloc[0]) for c in cohorts], read_text(pathways)])
"""


def write_counts(name, seed=0, samples=None):
    counts = np.random.default_rng(seed).poisson(np.geomspace(5, 50_000, 300)[:, None], (300, 8))
    samples = samples or [f"{kind}_{i}" for i, kind in enumerate(["normal", "tumor"] * 4)]
    Path(name).parent.mkdir(exist_ok=True)
    pd.DataFrame(counts, [f"hsa-mir-{i + 1}" for i in range(300)], samples).to_csv(name)


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    write_notebook(tmp_path / "copies" / "01_first.ipynb")
    for seed, name in enumerate(["lung/counts.csv", "colon/counts.csv"]):
        write_counts(name, seed)


@pytest.fixture
def report(command, tmp_path, monkeypatch):
    """`mirlib run` without its notebooks: the folder that it wrote, or its refusal."""
    monkeypatch.setattr(run, "_execute", lambda *_: None)
    monkeypatch.setattr(run, "write_report", lambda draft, _: draft.mkdir())

    def call(*arguments):
        status, printed, errors = command("run", "--notebooks", tmp_path / "copies", *arguments)
        return printed.removesuffix("/index.html\n") if status == 0 else (status, errors)

    return call


def test_files_saved_in_mid_run_reach_only_the_next_run(command, tmp_path):
    swap = """
Path(sheet).write_text(Path(sheet).read_text().replace("a,normal", "a,tumor"))
Path(pathways).write_text("later")
"""
    write_counts("lung/counts.csv", samples=[*"abcdefgh"])
    sheet = pd.DataFrame({"sample": [*"abcdefgh"], "group": ["normal", "tumor"] * 4})
    sheet.to_csv("lung/sheet.csv", index=False)
    Path("sets.gmt").write_text("first")
    write_notebook(tmp_path / "copies" / "01_first.ipynb", swap, READ, sheet=None, pathways="")
    arguments = ["run", "lung/counts.csv", "--sheet", "lung/sheet.csv", "-p", "pathways=sets.gmt"]
    for expected in ("[[0, 0], 'first']", "[[1, 1], 'later']"):
        assert command(*arguments, "--notebooks", tmp_path / "copies")[0] == 0
        assert Path("results/counts/seen.txt").read_text() == expected


def test_a_changed_file_that_a_notebook_opens_itself_stops_the_run(report, tmp_path, monkeypatch):
    write_notebook(tmp_path / "copies" / "01_first.ipynb", extra="")
    Path("list.txt").write_text("first")
    monkeypatch.setattr(run, "_execute", lambda *_: Path("list.txt").write_text("later"))
    status, message = report("-p", "extra", "list.txt")
    assert status == 1 and "list.txt, which parameter extra names, changed" in message
    assert not contents(Path("results"))


def test_a_folder_named_like_a_default_is_no_input(report):
    write_counts("breast/counts.csv")
    assert list(read_json(Path(report("lung/counts.csv"), "run.json"))["inputs"]) == ["counts.csv"]


@pytest.mark.parametrize(
    ("first", "second", "name"),
    [
        ("lung/counts.csv", "colon/counts.csv", "counts"),
        ("serum.lung.csv", "serum.colon.csv", "serum"),
        ("simulated.csv", "simulated", "simulated"),
    ],
)
def test_another_source_gets_another_folder_or_a_refusal(report, first, second, name):
    for file in {first, second} - {"simulated"}:
        write_counts(file)
    assert report(first) == f"results/{name}"
    before = contents(Path("results", name))
    assert report(second) == report(second) == f"results/{name}-2"
    status, message = report(second, "--out", f"results/{name}")
    assert status == 2 and f"another source (given as {first})" in message
    assert contents(Path("results", name)) == before
    shutil.rmtree(f"results/{name}")
    assert report(second) == f"results/{name}-2"


def test_the_path_counts_and_not_how_it_is_typed(report, tmp_path, monkeypatch):
    monkeypatch.chdir("lung")
    assert report("counts.csv", "--out", "../out") == "../out"
    monkeypatch.chdir("../colon")
    assert report("counts.csv", "--out", "../out")[0] == 2
    monkeypatch.chdir(tmp_path)
    monkeypatch.chdir(shutil.move("project", "moved"))
    earlier = read_json(Path("out/run.json"))["inputs"]
    write_counts("lung/counts.csv", seed=9)
    assert report(Path("colon/../lung/counts.csv").absolute(), "--out", "out") == "out"
    assert read_json(Path("out/run.json"))["inputs"] != earlier


def test_a_folder_of_format_1_is_replaced_by_its_own_source_alone(report, monkeypatch):
    def as_format_1(path):
        record = read_json(path)
        del record["origin"]
        path.write_text(json.dumps(record | {"format": 1}))

    report("lung/counts.csv")
    as_format_1(Path("results/counts/run.json"))
    assert report("colon/counts.csv") == "results/counts-2"
    write_counts("lung/counts.csv", seed=9)
    assert report("lung/counts.csv") == "results/counts"
    as_format_1(Path("results/counts/run.json"))
    monkeypatch.chdir("colon")
    assert report("counts.csv", "--out", "../results/counts")[0] == 2
    monkeypatch.chdir("../lung")
    assert report("counts.csv", "--out", "../results/counts") == "../results/counts"


def test_in_a_batch_each_source_keeps_its_folder(report):
    def folders(*sources):
        runs = read_json(Path(report(*sources), "batch.json"))["runs"]
        return [row["run"] for row in runs]

    assert folders("lung/counts.csv", "simulated") == ["counts", "simulated"]
    assert folders("colon/counts.csv", "simulated") == ["counts-2", "simulated"]
    assert folders("colon/counts.csv", "lung/counts.csv") == ["counts-2", "counts"]
    for tissue in ("lung", "colon"):
        Path(tissue, "study.yaml").write_text("cohorts: [counts.csv]")
    assert report("lung/study.yaml") == "results/study"
    assert report("colon/study.yaml") == "results/study-2"
    assert report("colon/study.yaml", "--out", "results/study")[0] == 2
