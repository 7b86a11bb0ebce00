"""Quality control and the table of miRNAs, against SciPy and scikit-learn."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.decomposition import PCA
from sklearn.metrics import roc_auc_score

from mirlib import MOGASelector, quality
from mirlib.features.differential import auc, is_paired, mirna_table
from mirlib.reading.simulated import simulate
from mirlib.selection.screening import snr_table


@pytest.mark.parametrize("n_pairs", [0, 3, 12])
def test_the_table_agrees_with_scipy(n_pairs):
    cohort = simulate(12, 15, 30, 3, n_pairs=n_pairs, missing=0.05)
    normal, cancer = cohort.expression[:12].to_numpy(), cohort.expression[12:].to_numpy()
    if n_pairs == 12:
        expected = stats.ttest_rel(cancer[:12], normal, nan_policy="omit")
    else:
        expected = stats.ttest_ind(cancer[n_pairs:], normal, equal_var=False, nan_policy="omit")
    table = mirna_table(cohort).loc[cohort.expression.columns]
    assert is_paired(cohort) == (n_pairs == 12)
    np.testing.assert_allclose(table["p_value"], expected.pvalue)
    np.testing.assert_allclose(table["fdr"], stats.false_discovery_control(expected.pvalue))
    bounds = table[["log2_fold_change_low", "log2_fold_change_high"]].T
    np.testing.assert_allclose(bounds, expected.confidence_interval())
    np.testing.assert_allclose(
        table["log2_fold_change"], np.mean(expected.confidence_interval(), 0)
    )


def test_repeated_samples_add_no_significance_and_a_constant_has_none():
    cohort = simulate(8, 8, 10, 2)
    cohort = cohort.with_levels(cohort.expression.assign(flat=0.1))
    once, twice = mirna_table(cohort), mirna_table(cohort.take(np.repeat(np.arange(16), 2)))
    pd.testing.assert_frame_equal(once, twice)
    assert once.index[once["p_value"].isna()].tolist() == ["flat"]


@given(st.lists(st.integers(0, 5), min_size=8, max_size=8))
def test_auc_with_ties(levels):
    y = np.arange(8) > 2
    assert auc(np.array([levels], dtype=float).T, y)[0] == pytest.approx(roc_auc_score(y, levels))


def test_components_agree_with_scikit_learn():
    cohort = simulate(20, 20, 60)
    places, shares = quality.principal_components(cohort)
    reference = PCA(2, svd_solver="full").fit(cohort.expression)
    np.testing.assert_allclose(shares, reference.explained_variance_ratio_)
    np.testing.assert_allclose(abs(places), abs(reference.transform(cohort.expression)))


def test_planted_faults_are_found_and_a_sound_cohort_passes():
    cohort = simulate(30, 30, 100)
    assert not quality.sample_table(cohort)["outlier"].any()
    assert quality.cautions(cohort) == list(cohort.cautions)
    X, rng = cohort.expression.copy(), np.random.default_rng(0)
    X.iloc[:7] += rng.normal(0, 2, 100)
    X.iloc[20] = X.iloc[40] + rng.normal(0, 0.1, 100)
    sheet = cohort.samples.assign(
        batch=[*"A" * 27, *"B" * 33], sex=[*"MF" * 30], age=[str(20 + i) for i in range(60)]
    )
    faulty = replace(cohort, expression=X, samples=sheet)
    samples = quality.sample_table(faulty)
    assert np.flatnonzero(samples["outlier"]).tolist() == list(range(7))
    twins = quality.near_duplicates(faulty, samples)
    assert twins[["sample", "nearest", "same_class"]].values.tolist() == [
        ["sim-21", "sim-41", False]
    ]
    flags = quality.confounders(faulty)["follows_class"].to_dict()
    assert flags == {"age": True, "batch": True, "sex": False}
    assert len(quality.cautions(faulty)) == len(cohort.cautions) + 2  # columns, outliers


def test_the_filter_shown_is_the_filter_used():
    cohort = simulate(missing=0.05)
    fitted = MOGASelector(protocol="paper", n_runs=1, population=2, generations=0, random_state=0)
    fitted.fit(cohort.expression, cohort.is_cancer)
    kept = snr_table(cohort).query("kept").index
    assert set(kept) == set(cohort.expression.columns[fitted.candidates_])
