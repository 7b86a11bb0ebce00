"""Batches and covariates."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from mirlib import InputError, load_cohort, workers
from mirlib.features.detection import detected
from mirlib.features.differential import FOLD_CHANGE, mirna_table
from mirlib.outcomes.classes import Classes
from mirlib.panel.model import Panel
from mirlib.panel.predict import predict
from mirlib.procedure import fit_cohort, levels_for
from mirlib.reading.simulated import simulate
from mirlib.selection.rivals import SNRSelector
from mirlib.validation.batches import by_batch
from mirlib.validation.clinical import added_value
from mirlib.validation.nested import nested_validation
from mirlib.validation.permutation import permutation_test


@pytest.fixture(autouse=True)
def one_core():
    with workers(1):
        yield


def batched(n_markers, seed=0, share=0.8, size=2.0):
    """Two batches that shift every miRNA, and hold `share` of one class each."""
    cohort, rng = simulate(30, 30, 60, n_markers, seed), np.random.default_rng(seed)
    second = cohort.outcome.y ^ (np.arange(60) % 30 >= 30 * share)
    levels = cohort.expression + np.outer(second, rng.normal(0, size, 60))
    batch = pd.Series(np.where(second, "B", "A"), levels.index, dtype=object, name="plate")
    return replace(cohort.with_levels(levels), batch=batch)


def accuracy(cohort):
    return nested_validation(SNRSelector(), cohort, 5, 1).estimate.iloc[0, 0]


def test_a_batch_that_follows_the_class_is_not_learned_and_real_markers_are():
    noise = [batched(0, seed) for seed in range(6)]
    assert accuracy(replace(noise[0], batch=None)) > 0.7
    assert np.mean([accuracy(cohort) for cohort in noise]) == pytest.approx(0.5, abs=0.07)
    assert accuracy(batched(5)) > 0.9


def test_the_test_samples_labels_play_no_part():
    cohort = batched(5)
    splits = [(np.arange(60) % 3 > 0, np.arange(60) % 3 == 0)]
    turned = replace(cohort, outcome=Classes.of(cohort.is_cancer ^ splits[0][1]))
    one, other = (nested_validation(SNRSelector(), c, splits).scores for c in (cohort, turned))
    np.testing.assert_array_equal(one["score"], other["score"])


def test_labels_are_shuffled_within_batches():
    cohort = batched(5)
    shuffled = cohort.outcome.shuffled(np.arange(60), np.random.default_rng(0), cohort.batch)
    assert (shuffled.y != cohort.outcome.y).any()
    assert shuffled.y[cohort.batch == "A"].sum() == 6
    assert permutation_test(SNRSelector(), cohort, 19).significant


def test_adjusting_detects_no_more_mirnas():
    lung = load_cohort("lung", batch="plate")
    adjusted = levels_for(fit_cohort(SNRSelector(), lung), lung)
    before, after = (detected(X.to_numpy(), lung.outcome.y) for X in (lung.expression, adjusted))
    assert not (after & ~before).any() and not adjusted.equals(lung.expression)


def test_each_batch_is_left_out_in_turn():
    cohort = batched(5, share=0.5, size=0.2)
    cohort.batch.iloc[:4] = "C"
    table, rest = by_batch(SNRSelector(), cohort), (cohort.batch != "C").to_numpy()
    called = fit_cohort(SNRSelector(), cohort, rest).predict(cohort.expression[:4])
    assert table.loc["C"].dropna().tolist() == [4, 0, 1 - called.mean()]
    assert (table.loc[["A", "B"], "auc"] > 0.9).all()


def with_age(cohort, seed=0):
    """Age tells the classes apart, and the miRNA `clock` only repeats it."""
    rng, y = np.random.default_rng(seed), cohort.outcome.y
    age = pd.Series(60 + 8 * rng.normal(size=len(y)) + 14 * y, cohort.expression.index)
    sex = pd.Series(rng.choice(["f", "m"], len(y)), age.index, dtype=object)
    levels = cohort.expression.assign(clock=age / 8 + rng.normal(0, 0.1, len(y)))
    covariates = pd.DataFrame({"age": age, "sex": sex}).mask(rng.random((len(y), 2)) < 0.03)
    return replace(cohort.with_levels(levels), covariates=covariates)


def test_the_search_looks_beyond_the_covariates_and_its_panel_stands_alone():
    cohort = with_age(simulate(60, 60, 30, 1, effect=1.2))
    assert fit_cohort(SNRSelector(1), replace(cohort, covariates=None)).markers_ == ["clock"]
    fitted = fit_cohort(SNRSelector(1), cohort)
    alone = SNRSelector(1).fit(cohort.expression[["sim-marker-1"]], cohort.outcome.y)
    assert fitted.markers_ == ["sim-marker-1"]
    np.testing.assert_allclose(
        fitted.decision_function(cohort.expression),
        alone.decision_function(cohort.expression[["sim-marker-1"]]),
    )


@pytest.mark.parametrize("n_markers", [0, 4])
def test_only_real_markers_add_value(n_markers):
    cohort, selector = with_age(simulate(80, 80, 30, n_markers)), SNRSelector(4)
    added = added_value(selector, cohort, 3, 1)
    clinical, _, both = added.models["estimate"]
    assert added.gain["estimate"] == pytest.approx(both - clinical) and clinical > 0.8
    assert (added.gain["low"] > 0) == bool(n_markers) and added.gain["high"] > 0


def test_the_adjusted_table_agrees_with_statsmodels():
    cohort = with_age(batched(3))
    gaps = np.random.default_rng(1).random(cohort.expression.shape) < 0.02
    cohort = cohort.with_levels(cohort.expression.mask(gaps).iloc[:, -8:])
    table, sheet = mirna_table(cohort), cohort.covariates.assign(plate=cohort.batch)
    for name, level in cohort.expression.items():
        data = sheet.assign(level=level, y=cohort.outcome.y.astype(int))
        fit = smf.ols("level ~ y + age + sex + plate", data).fit()
        expected = [fit.params["y"], *fit.conf_int().loc["y"], fit.pvalues["y"]]
        assert table.loc[name, [*FOLD_CHANGE, "p_value"]].tolist() == pytest.approx(expected)


def test_pairs_already_allow_for_what_a_patient_shares():
    plain, adjusted = (
        mirna_table(load_cohort("lung", covariates=names)).head(20) for names in (None, "sex")
    )
    pd.testing.assert_frame_equal(plain, adjusted)


def study(**columns):
    cohort = simulate(8, 8, 12)
    return cohort.expression, cohort.samples.assign(**columns)


def test_covariates_are_read_as_users_type_them():
    age = ["61,5", "[Not Available]", *map(str, range(50, 64))]
    files = study(Age=age, sex=["F", "m", "f", "unknown"] * 4)
    table = load_cohort(*files, scale="log", covariates="age, SEX").covariates
    assert table["Age"].iloc[0] == 61.5 and table.isna().sum().tolist() == [1, 4]
    assert set(table["sex"].dropna()) == {"F", "m"}


@pytest.mark.parametrize(
    ("cells", "option", "cause"),
    [
        ([">89", *map(str, range(50, 65))], "covariates", "'>89' for sample sim-1"),
        (["-999", *map(str, range(50, 65))], "covariates", "'-999' for sample sim-1"),
        ([""] * 8 + ["I", "II"] * 4, "covariates", "no sample of the class normal"),
        (list("abcdefghijklmnop"), "covariates", "too many"),
        (["", *"ABA" * 5], "batch", "no batch for sim-1"),
    ],
)
def test_an_unusable_column_is_named(cells, option, cause):
    with pytest.raises(InputError, match=cause):
        load_cohort(*study(x=cells), scale="log", **{option: "x"})


def test_a_saved_panel_knows_its_batches_and_doubts_a_new_one():
    cohort = batched(3, size=1.0)
    fitted = fit_cohort(SNRSelector(3), cohort)
    panel, sheet = Panel.from_fit(fitted, cohort), cohort.batch.to_frame("Plate")
    known = predict(panel, cohort.expression, sheet=sheet, scale="log").calls
    np.testing.assert_allclose(known["score"], fitted.decision_function(levels_for(fitted, cohort)))
    new = predict(panel, cohort.expression, sheet=sheet.assign(Plate="C"), scale="log").calls
    sure = new["call"] != ""
    assert 0 < sure.mean() < 1 and new["call"][sure].equals(known["call"][sure])
    assert "none of the training batches" in " ".join(new["reason"])
    assert "new batch" in panel.description()
