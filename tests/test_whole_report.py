"""The shipped notebooks, from a user's file to the pages, on cohorts unlike the default."""

import csv

import pytest
from browsing import assert_self_contained, chromium
from tiny import read_json

from mirlib.reading.simulated import simulate
from mirlib.validation.leaks import with_repeats

LIGHT = {"n_runs": 2, "population": 8, "generations": 2, "permutations": 19, "n_subsets": 50}
MARKUP = ['=1+"{}"', "<script>x</script>{}", "$a_1$ *{}* [a](b.html)", "a long name, " * 9 + "{}"]


def marked_up(names):
    return [MARKUP[i % len(MARKUP)].format(name) for i, name in enumerate(names)]


@pytest.fixture
def report(command, tmp_path):
    def run(cohort):
        table = cohort.expression.set_axis(marked_up(f"miR-{i}" for i in range(60)), axis=1)
        table = table.assign(is_cancer=cohort.is_cancer, patient=cohort.patients)
        table.set_axis(marked_up(table.index)).rename_axis("sample").to_csv(tmp_path / "log2.csv")
        light = [word for name, value in LIGHT.items() for word in ("-p", name, value)]
        status, _, errors = command("run", tmp_path / "log2.csv", "--out", tmp_path / "out", *light)
        assert status == 0, errors
        return tmp_path / "out"

    return run


def test_repeated_noise_with_gaps_and_names_full_of_markup(report):
    out = report(with_repeats(simulate(12, 12, 60, 0, missing=0.1), 2))
    summary = read_json(out / "summary.json")
    assert summary["patients"] == 24 and not summary["found"]
    assert "Nothing was found" in (out / "index.html").read_text("utf-8")
    for path in out.glob("tables/*.csv"):
        rows = csv.reader(path.read_text("utf-8").splitlines())
        assert not [cell for row in rows for cell in row if cell.startswith("=")], path
    with chromium() as page:
        assert_self_contained(page, out)
        page.goto((out / "index.html").as_uri())
        verdict = page.locator("blockquote").first
        assert "notebook 10" in verdict.inner_text() and "notebook 14" not in verdict.inner_text()
        assert not [text for text in page.locator("thead th").all_inner_texts() if "_" in text]
        page.get_by_role("link", name="Every miRNA").click()
        assert page.locator("tbody tr").count() == 60
    pngs, svgs = ({path.stem for path in out.glob(f"figures/*.{end}")} for end in ("png", "svg"))
    assert pngs == svgs


def test_a_cohort_too_small_for_an_estimate_still_gets_a_report(report):
    summary = read_json(report(simulate(2, 3, 60)) / "summary.json")
    assert summary["balanced_accuracy"] is None and "at least 5 patients" in summary["reason"]
