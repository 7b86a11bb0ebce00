"""An artefact is no finding, and a real difference beside one still is."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.naive_bayes import GaussianNB

from benchmarks import planted
from mirlib import Panel, SurvivalSelector, load_cohort, quality, workers
from mirlib.artefacts import batches
from mirlib.artefacts.checks import check_artefacts
from mirlib.artefacts.columns import sheet_signals
from mirlib.artefacts.conditional import Comparison
from mirlib.artefacts.haemolysis import haemolysis, is_serum_or_plasma
from mirlib.artefacts.signals import Signal
from mirlib.outcomes.classes import Classes
from mirlib.reading.simulated import simulate
from mirlib.report import overview
from mirlib.selection.rivals import SNRSelector, TTestSelector
from mirlib.validation.assessment import assess
from mirlib.validation.nested import nested_validation
from mirlib.validation.permutation import PermutationTest

CASES = Path(__file__).parent / "cases"
PASSED = PermutationTest(1.0, np.zeros(1), 0.01, 0)


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(batches, "SHUFFLES", 19)
    with workers(1):
        yield


def checked(cohort, selector=None):
    """The checks of a panel that nested validation alone would report."""
    selector = selector or SNRSelector()
    nested = nested_validation(selector, cohort, repeats=1)
    assert nested.estimate.iloc[0]["low"] > cohort.outcome.chance
    return check_artefacts(selector, cohort, nested, PASSED)


def assessed(cohort):
    return assess({"SNR": SNRSelector(), "t": TTestSelector()}, cohort, 5, 1, 19)


def tumours(n=60):
    return planted.study("lung-all", n, 0)


def with_sheet(cohort, /, **columns):
    return replace(cohort, samples=cohort.samples.assign(**columns))


def deeper_as_log_rpm():
    rng = np.random.default_rng(0)
    shares = rng.lognormal(rng.normal(0, 3, 400), 0.5, (60, 400))
    reads = rng.poisson(shares / shares.sum(axis=1)[:, None] * np.repeat([[1e5], [1e6]], 30, 0))
    table = pd.DataFrame(np.log2(1e6 * reads / reads.sum(axis=1)[:, None] + 1))
    table = table.add_prefix("hsa-miR-1").assign(group=["normal"] * 30 + ["tumour"] * 30)
    return table.rename(index="S{}".format)


@pytest.mark.parametrize(
    ("case", "signal"),
    [
        ("undeclared-triplicates/reps3.csv", None),
        ("gaps-follow-class/gaps.csv", "gaps"),
        ("unflagged-confounders/odd_loading.csv", "overall level"),
        ("unflagged-confounders/odd_batch_date.csv", "run_date"),
        (None, "depth"),
    ],
)
def test_a_false_discovery_is_none_in_the_summary_or_the_saved_panel(case, signal):
    cohort = load_cohort(CASES / case) if case else load_cohort(deeper_as_log_rpm(), scale="log")
    assessment = assessed(cohort)
    summary = overview.summary(assessment)
    assert not summary["found"] and summary["verdict"].startswith("Nothing was found")
    if signal:
        panel = Panel.from_fit(assessment.fitted, cohort, summary)
        assert signal in summary["explained_by"] and signal in summary["verdict"]
        assert signal in Panel.model_validate_json(panel.to_json()).description()
    else:
        assert summary["patients"] == 16 and "repeats" in " ".join(summary["cautions"])


@pytest.mark.parametrize(
    ("plant", "strength", "signal"),
    [
        (planted.loading, 1.6, "overall level"),
        (planted.compression, 0.85, "spread of the levels"),
        (planted.depth, 10, "depth"),
        (planted.hidden_depth, 10, "miRNAs detected"),
        (planted.plates, 0.9, "plate"),
        (planted.plates, 1, "plate"),
        (planted.dates, 0.9, "run_date"),
        (planted.haemolysis, 3, "haemolysis"),
    ],
)
def test_an_artefact_in_real_tumours_is_named(plant, strength, signal):
    assert signal in checked(plant(tumours(), strength)).explained_by


def test_real_tumours_shift_the_signals_and_are_still_found():
    artefacts = checked(load_cohort("lung"))
    assert not artefacts.explained_by
    assert set(artefacts.table().loc[["plate", "depth"], "result"]) == {"panel holds"}


def test_a_hundred_hospitals_can_show_an_effect_and_four_plates_cannot():
    study = tumours(200).with_markers()
    many, few = (checked(planted.hospitals(study, count)) for count in (100, 4))
    assert not many.explained_by and "100 batches of site held out" in many.cleared
    assert "site" in few.explained_by and "too few" in few.advice


def test_ten_sites_that_only_differ_from_one_another_show_nothing():
    assert "site" in checked(planted.hospitals(tumours(80), 10)).explained_by


def test_a_patient_in_two_batches_stays_in_one():
    cohort = simulate(20, 20, 10, n_pairs=20)
    units = batches.batches_as_patients(cohort, np.arange(40) // 4)
    assert len(units) == 20 and cohort.patients[units.expression.index].is_unique


def test_several_classes_are_found_where_each_hospital_gave_one_tissue():
    cohort, codes = simulate(45, 45, 12, 0), np.arange(90) // 30
    cohort = cohort.with_levels(cohort.expression + 4 * np.eye(12)[codes])
    outcome = Classes.of(pd.Series(codes, cohort.expression.index), ["a", "b", "c"], "class")
    for size, expected in ((3, []), (15, ["site"])):
        sites = with_sheet(replace(cohort, outcome=outcome), site=np.arange(90) // size)
        assert checked(sites, GaussianNB()).explained_by == expected


def test_the_named_batch_counts_whatever_its_heading():
    cohort = simulate(20, 20, 30)
    shelf = pd.Series([*"A" * 20, *"B" * 20], cohort.expression.index, name="shelf")
    assert checked(replace(cohort, batch=shelf)).explained_by == ["shelf"]


def test_batches_that_are_adjusted_for_may_differ_in_their_amount_of_rna():
    cohort, plate = simulate(30, 30, 80, 1, effect=3), np.arange(60) % 4
    cohort = cohort.with_levels(cohort.expression.add(5.0 * plate, axis=0))
    cohort = replace(cohort, batch=pd.Series(plate, cohort.expression.index, name="plate"))
    assert not checked(cohort, SNRSelector(1)).explained_by


@pytest.mark.parametrize("n_sites", [2, 60])
def test_two_sites_that_differ_in_survival_show_no_prognosis(n_sites):
    rng, site = np.random.default_rng(0), np.arange(120) % n_sites
    levels = simulate(60, 60, 20, 0).expression
    levels = levels + 3 * np.outer(site % 2, rng.normal(size=20))
    time = rng.uniform(1, 1.2, 120) * np.where(site % 2, 100, 1000) * (1 + site / 10)
    sheet = pd.DataFrame({"days": time, "dead": 1, "site": site}, levels.index)
    cohort = load_cohort(levels, sheet, scale="log", time="days", event="dead")
    # Sixty sites that all show the same link are evidence for it.
    assert checked(cohort, SurvivalSelector(2)).explained_by == (["site"] if n_sites == 2 else [])


DAYS = pd.date_range("2020-01-01", periods=40)
HALVES = ["x"] * 20 + ["y"] * 20


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        *((name, HALVES) for name in ("Batch", "PlateID", "seq_run", "tissue source site", "Lane")),
        ("extracted", DAYS.strftime("%d.%m.%Y")),
        ("scan date", DAYS.strftime("%b %d %Y")),
        ("day", [1] * 20 + [2] * 20),
        ("study", ["GSE1"] * 20 + ["GSE2"] * 20),
        ("run order", range(40)),
        ("RIN", np.linspace(4, 9, 40)),
        ("site", ["Royal Cancer Hospital"] * 20 + ["Leeds"] * 20),
    ],
)
def test_a_column_of_handling_that_is_the_class_cannot_be_told_from_it(name, cells):
    cohort = with_sheet(simulate(20, 20, 30), **{name: list(map(str, cells))})
    assert checked(cohort).explained_by == [name]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        *((name, HALVES) for name in ("organ", "stage", "primary_site", "tumor site", "subtype")),
        *((name, DAYS.astype(str)) for name in ("date_of_death", "Diagnosis date", "DOB")),
        *((name, range(40)) for name in ("time", "survival days", "days_to_last_followup")),
        ("site", ["left lung"] * 20 + ["liver"] * 20),
        ("cohort", ["healthy controls"] * 20 + ["cases"] * 20),
        ("time", ["before"] * 20 + ["after"] * 20),
        ("batch", [""] * 20 + [*"AB"] * 10),
    ],
)
def test_a_column_that_follows_from_the_outcome_is_no_signal(name, cells):
    assert not sheet_signals(with_sheet(simulate(20, 20, 5), **{name: list(map(str, cells))}))[0]


def test_a_run_that_names_each_sample_and_a_sorted_sheet_of_mixed_days_are_harmless():
    cohort = with_sheet(
        simulate(20, 20, 30), Run=[f"SRR{i}" for i in range(40)], date=[*DAYS[:2].astype(str)] * 20
    )
    assert not checked(cohort).explained_by


def test_a_small_panel_that_all_rises_is_a_finding_unless_its_controls_rise_too():
    cohort, rng = simulate(20, 20, 8, 0), np.random.default_rng(0)
    rise = 2.0 * cohort.outcome.y
    cohort = cohort.with_levels(cohort.expression.add(rise, axis=0))
    summary = overview.summary(assessed(cohort))
    assert summary["found"] and "could not be tested: among only 8" in " ".join(summary["cautions"])
    steady = pd.DataFrame({"RNU48": rng.normal(10, 1, 40)}, cohort.expression.index)
    assert not checked(replace(cohort, controls=steady)).explained_by
    risen = replace(cohort, controls=steady.add(rise, axis=0))
    assert checked(risen).explained_by == ["level of the controls"]


def test_the_conditional_correlation_and_the_link_agree_with_least_squares():
    cohort, rng = simulate(20, 20, 5), np.random.default_rng(0)
    y, plate, scores = cohort.outcome.y * 1.0, rng.integers(4, size=40), rng.normal(size=(40, 1))
    design, both = np.eye(4)[plate], np.column_stack([y, scores])
    rest = both - design @ np.linalg.lstsq(design, both)[0]
    compare, signal = Comparison(cohort), Signal("plate", plate, "batch")
    assert compare.given(scores, [signal]).correlation == pytest.approx(np.corrcoef(rest.T)[0, 1])
    anova = stats.f_oneway(*(y[plate == code] for code in range(4)))
    assert compare.link(signal) == pytest.approx(anova.pvalue)


@pytest.mark.parametrize(
    ("cell", "specimen", "expected"),
    [
        ("EDTA plasma", None, True),
        ("Serum_exosomes", None, True),
        ("whole blood", None, False),
        ("plasma cells", None, False),
        ("10% fetal bovine serum", None, False),
        ("blood", "Serum", True),
        ("plasma", "whole blood", False),
    ],
)
def test_haemolysis_is_for_serum_and_plasma(cell, specimen, expected):
    table = {"miR-451": [9, 10, 11, 12], "miR-23a": [5, 5, 6, 6], "group": ["normal", "cancer"] * 2}
    sheet = pd.DataFrame({"source": cell, "group": table.pop("group")}, [*"abcd"])
    cohort = load_cohort(pd.DataFrame(table, sheet.index), sheet, scale="log", specimen=specimen)
    assert is_serum_or_plasma(cohort) == expected
    assert haemolysis(cohort).tolist() == [4, 5, 5, 6]


def test_the_first_page_tells_of_gaps_outliers_and_doubtful_markers():
    cohort = simulate(20, 20, 100)
    levels = cohort.expression.copy()
    levels.iloc[5] += np.random.default_rng(0).normal(0, 3, 100)
    levels.iloc[7, :40] = np.nan
    text = " ".join(quality.cautions(cohort.with_levels(levels)))
    assert "1.0% of the values are missing, and most in sim-8 (40.0%)" in text and "(sim-6)" in text
    lung = load_cohort("lung")
    assert not quality.marker_cautions(lung, ["hsa-mir-21", "hsa-mir-486", "hsa-mir-210"])
    lung = lung.with_levels(lung.expression.rename(columns={"hsa-mir-21": "hsa-miR-720"}))
    gone, faint = quality.marker_cautions(lung, ["hsa-miR-720", "hsa-mir-147b"])
    assert "miRBase" in gone and "miR-720" in gone and "faint" in faint and "147b" in faint
