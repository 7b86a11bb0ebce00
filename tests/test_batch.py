import pandas as pd
import pytest
from tiny import contents, write_notebook

from mirlib import InputError
from mirlib.report.plan import plan

OVERVIEW = """
import json
assert seed != 2, "<b>unlucky</b>"
summary = {"balanced_accuracy": 0.5 + seed / 10, "markers": ["=a", "<i>b</i>"], "verdict": "Fine."}
save("summary.json", json.dumps(summary | {"intervals": {"balanced_accuracy": [0.4, 0.9]}}))
"""


@pytest.fixture(autouse=True)
def copies(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_notebook(tmp_path / "copies" / "00_overview.ipynb", OVERVIEW)


def planned(tmp_path, text, encoding="utf-8", **overrides):
    (tmp_path / "study").mkdir(exist_ok=True)
    (tmp_path / "study" / "plan.yaml").write_text(text, encoding=encoding)
    return plan(["study/plan.yaml"], overrides)


def test_a_failure_does_not_stop_the_rest_and_finished_runs_are_skipped(command, tmp_path):
    text = "cohorts: [missing.csv, {source: simulated, grid: {seed: [2, 1]}}]"
    (tmp_path / "study.yaml").write_text(text)
    status, _, errors = command("run", "study.yaml", "--notebooks", "copies")
    out = tmp_path / "results" / "study"

    assert status == 1 and "2 of 3 runs failed: missing, simulated_seed-2" in errors
    table = pd.read_csv(out / "comparison.csv", index_col="run")
    assert table.status.tolist() == ["failed", "failed", "finished"]
    finished = table.loc["simulated_seed-1", ["balanced_accuracy", "low", "high", "markers"]]
    assert finished.tolist() == [0.6, 0.4, 0.9, "'=a, <i>b</i>"]
    page = (out / "index.html").read_text()
    assert "2 failed" in page and 'href="simulated_seed-1/index.html"' in page and "0.600" in page
    assert "<b>" not in page and "<i>" not in page and "&lt;b&gt;unlucky" in page
    assert [path.name for path in out.iterdir() if path.is_dir()] == ["simulated_seed-1"]

    before = contents(out / "simulated_seed-1")
    (tmp_path / "study.yaml").write_text("cohorts: [simulated]\ngrid: {seed: [1, 3]}")
    status, _, errors = command("run", "study.yaml", "--notebooks", "copies")
    assert status == 0 and errors.count("skipped") == 1
    assert contents(out / "simulated_seed-1") == before
    assert pd.read_csv(out / "comparison.csv").balanced_accuracy.tolist() == [0.6, 0.8]


def test_a_mistyped_parameter_stops_the_batch_before_it_starts(command, tmp_path):
    (tmp_path / "study.yaml").write_text("cohorts: [simulated, {source: lung, n_run: 3}]")
    status, _, errors = command("run", "study.yaml", "--notebooks", "copies")
    assert status == 2 and "Did you mean n_runs?" in errors
    assert not (tmp_path / "results").exists()


def test_a_batch_leaves_a_folder_of_other_files_alone(command, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    before = contents(tmp_path)
    assert command("run", "lung", "simulated", "--notebooks", "copies", "--out", ".")[0] == 2
    assert contents(tmp_path) == before


def test_each_source_gets_a_folder_of_its_own():
    sources = ["lung", "a/Counts.csv.gz", "b/counts.tsv", "../x y/", "index.html", "v1.2.csv", "/"]
    assert list(plan(sources, {})) == [
        "lung",
        "Counts",
        "counts-2",
        "x-y",
        "index",
        "v1.2",
        "cohort",
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_more_particular_setting_wins(tmp_path, encoding):
    text = """
    parameters: {n_runs: 5, folds: 3}
    grid: {seed: [0, 1], repeats: [1, 2]}
    cohorts:
      - lung
      - {name: ../mine, source: a.csv, normal: no, seed: 7, n_runs: 2, grid: {folds: [4]}}
    """
    runs = planned(tmp_path, text, encoding, repeats="9")
    assert list(runs) == ["lung_seed-0", "lung_seed-1", "mine_folds-4"]
    assert runs["lung_seed-1"] == {
        "source": "lung",
        "n_runs": "5",
        "folds": "3",
        "seed": "1",
        "repeats": "9",
    }
    mine = runs["mine_folds-4"]
    assert [mine[name] for name in ("normal", "seed", "n_runs", "folds")] == ["no", "7", "2", "4"]


def test_files_are_found_beside_the_batch_file(tmp_path):
    (tmp_path / "study" / "tumour").mkdir(parents=True)
    (tmp_path / "study" / "a.csv").touch()
    [run] = planned(tmp_path, "cohorts: [{source: a.csv, sheet: a.csv, cancer: tumour}]").values()
    assert run == {"source": "study/a.csv", "sheet": "study/a.csv", "cancer": "tumour"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "needs a list under `cohorts:`"),
        ("cohorts: lung", "needs a list under `cohorts:`"),
        ("cohorts: [lung", "Cannot read the batch file"),
        ("- lung", "lines like `name: value`"),
        ("cohort: [lung]", "'cohort' is not one of"),
        ("cohorts: [{seed: 1}]", "needs a `source`"),
        ("cohorts: [lung]\ngrid: {seed: 1}", "a list of values for seed"),
        (f"cohorts: [lung]\ngrid: {{a: &n {list(range(99))}, b: *n, c: *n, d: *n}}", "1,000 runs"),
    ],
    ids=lambda value: value[:30],
)
def test_a_faulty_batch_file_is_explained(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        planned(tmp_path, text)
