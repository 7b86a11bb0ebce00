import json
from dataclasses import replace

import pandas as pd
import pytest

from mirlib import workers
from mirlib.reading.simulated import planted_markers, simulate
from mirlib.report import overview
from mirlib.selection.methods import methods
from mirlib.validation.assessment import assess
from mirlib.validation.leaks import with_repeats
from mirlib.validation.verdict import rivals_verdict


def assessed(cohort, **settings):
    search = {"n_runs": 2, "population": 12, "generations": 3} | settings
    with workers(1):
        return assess(methods(search), cohort, folds=3, repeats=1, permutations=19)


def saved(assessment):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return json.loads(overview.as_json(overview.summary(assessment)), parse_constant=refuse)


@pytest.fixture(scope="module")
def finding():
    return assessed(simulate(16, 24, 40, 2, effect=3, n_pairs=6), max_markers=2)


def test_a_finding_is_summarised_with_the_nested_estimate(finding):
    summary, nested = saved(finding), finding.evidence.nested.estimate
    assert summary["found"] and summary["verdict"].startswith("The panel beats chance")
    assert sorted(summary["markers"]) == planted_markers(finding.cohort)
    assert summary["directions"] == {"sim-marker-1": "down", "sim-marker-2": "up"}
    for measure, (low, high) in summary["intervals"].items():
        assert [summary[measure], low, high] == pytest.approx(list(nested.loc[measure]), abs=1e-6)
    assert "sim-marker-2 (higher in cancer); sim-marker-1 (lower" in overview.answer(finding)


def test_the_methods_quote_the_real_settings(finding):
    text = saved(finding)["methods"]
    for words in ("at most 2 miRNAs", "2 runs of 3 generations", "3-fold", "19 shuffles", "seed 0"):
        assert words in text


def test_cautions_name_what_applies(finding):
    sheet = finding.cohort.samples.assign(batch=finding.cohort.is_cancer.map(str))
    cohort = replace(finding.cohort, cautions=(), samples=sheet, left_out={"S9": "too few reads"})
    text = " ".join(overview.cautions(replace(finding, cohort=cohort), "lung"))
    for words in ("stand-in", "batch", "S9", "only 16 patients", "research use only"):
        assert words in text
    assert "stand-in" not in " ".join(overview.cautions(finding, "my-file.csv"))


@pytest.mark.parametrize("times", [1, 3])
def test_on_noise_nothing_is_found(times):
    assessment = assessed(with_repeats(simulate(15, 15, 60, 0), times))
    summary = saved(assessment)
    low, high = summary["intervals"]["balanced_accuracy"]
    assert low < 0.5 < high and summary["p_value"] > 0.05 and not summary["found"]
    assert summary["verdict"].startswith("Nothing was found")
    assert "Do not rely on these markers" in overview.answer(assessment)


@pytest.mark.parametrize("normals", [1, 4])
def test_a_small_cohort_gets_nulls_and_the_numbers_needed(finding, normals):
    assessment = assessed(simulate(normals, 9, 40))
    summary = saved(assessment)
    assert summary.keys() == saved(finding).keys()
    assert summary["balanced_accuracy"] is summary["p_value"] is summary["intervals"] is None
    assert "at least 5 patients" in summary["reason"] and f"has {normals} " in summary["reason"]
    assert bool(summary["markers"]) == (normals > 1) and "too small" in overview.answer(assessment)


def test_a_markers_name_stays_text():
    cohort = simulate(4, 4, 1, 1)
    named = cohort.with_levels(cohort.expression.set_axis(["<b>*x*{0}"], axis=1))
    assert "<b>" not in overview.answer(assessed(named))


@pytest.mark.parametrize(
    ("gain", "low", "words"),
    [(0.0, -0.1, "No rival"), (0.05, -0.1, "Chance could"), (0.05, 0.01, "beyond chance for: SNR")],
)
def test_a_rival_that_wins_is_named(gain, low, words):
    columns = ["markers", "balanced_accuracy", "advantage", "advantage_low"]
    league = pd.DataFrame(
        [[5, 0.9, None, None], [5, 0.9 + gain, gain, low]], ["search", "SNR"], columns
    )
    assert words in rivals_verdict(league) and "SNR" in rivals_verdict(league)
