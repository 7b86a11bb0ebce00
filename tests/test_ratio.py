"""The ratio protocol, against SciPy's constrained optimum and planted truths."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize

from mirlib import InputError, MOGASelector, load_cohort
from mirlib.features.loading import abundant
from mirlib.features.stability import reference_table
from mirlib.panel.model import Panel
from mirlib.reading.measurable import measurable_names
from mirlib.report import assay, overview
from mirlib.selection.methods import DEFAULT, RATIO, methods
from mirlib.selection.ratio_model import Moments
from mirlib.validation.assay import weight_table
from mirlib.validation.assessment import assess


def ratio(**settings):
    return MOGASelector("ratio", **{"random_state": 0, "n_jobs": 1} | settings)


def planted(seed=0, n=60, mirnas=40):
    rng, y = np.random.default_rng(seed), np.arange(n) % 2 == 1
    X = rng.normal(10, 1, (n, mirnas))
    X[y, :2] += 2.5, -2.5
    return pd.DataFrame(X, columns=[f"m{i}" for i in range(mirnas)]), y


@pytest.mark.parametrize("size", [2, 3, 6])
def test_weights_and_losses_are_the_constrained_optimum(size):
    X, y = planted(size, mirnas=size)
    moments = Moments.of(X.to_numpy(), y, np.ones(size), np.linspace(0.1, 1, size))
    A, d, weights = moments.pooled(), moments.difference, moments.weights()
    zero_sum = {"type": "eq", "fun": np.sum}
    best = minimize(
        lambda w: w @ A @ w / 2 - w @ d, np.zeros(size), constraints=zero_sum, tol=1e-12
    )
    assert weights == pytest.approx(best.x, abs=1e-5)
    noise = weights**2 @ moments.noise
    losses = [((X[rows] @ weights).var() + noise) / (weights @ d) ** 2 for rows in (y, ~y)]
    assert moments.objectives(np.ones((1, size), bool))[0] == pytest.approx([*losses, size], 1e-5)


def test_the_score_is_linear_in_its_own_assays_and_ignores_loading():
    (X, y), (new, _) = planted(), planted(1)
    fitted = ratio().fit(X, y)
    scores = fitted.decision_function(new)
    assert set(fitted.markers_[:2]) == {"m0", "m1"} and len(fitted.markers_) == 5
    assert fitted.weights_.sum() == pytest.approx(0, abs=1e-12)
    assert scores == pytest.approx(fitted.intercept_ + new[fitted.markers_] @ fitted.weights_)
    loading = np.random.default_rng(0).normal(0, 3, (len(new), 1))
    alone = new[fitted.markers_].reindex(columns=new.columns) + loading
    assert fitted.decision_function(alone) == pytest.approx(scores)
    gappy = new.assign(m0=np.nan)
    assert fitted.decision_function(gappy + loading) == pytest.approx(
        fitted.decision_function(gappy)
    )
    assert ratio().fit(X + loading, y).markers_ == fitted.markers_


def test_it_finds_a_denominator_that_says_nothing_alone():
    def hidden(seed):
        rng, (X, y) = np.random.default_rng(seed), planted(seed, 80, 300)
        shared = rng.normal(10, 1.5, 80)
        X["m0"], X["m1"] = shared + y + rng.normal(0, 0.2, 80), shared + rng.normal(0, 0.2, 80)
        return X, y

    fitted = ratio(max_markers=2).fit(*hidden(0))
    assert set(fitted.markers_) == {"m0", "m1"}
    assert fitted.score(*hidden(1)) > 0.9


def test_one_seed_gives_one_result_and_forcing_holds():
    X, y = planted()
    X = X.mask(np.random.default_rng(0).random(X.shape) < 0.05)
    first, second = (ratio(force_in=["m7"], force_out=["m0"]).fit(X, y) for _ in range(2))
    pd.testing.assert_series_equal(first.weights_, second.weights_, check_exact=True)
    assert first.markers_[:2] == ["m7", "m1"] and "m0" not in first.markers_


def test_assays_are_abundant_in_both_classes_and_on_the_platform():
    lung = load_cohort("lung")
    X, y = lung.expression, lung.outcome.y
    usable = X.loc[:, abundant(X.to_numpy(), y)]
    assert usable.shape[1] > 100 and usable.groupby(y).median().min(axis=None) > 1.5
    assert usable.groupby(y).median().max().min() > 4
    assert set(ratio().fit(X, y).markers_) <= set(usable)
    platform = ["hsa-miR-21-5p", "HSA-MIR-143", "miR-10b", "hsa-miR-9999"]
    chosen = ratio(measurable=platform).fit(X, y).markers_
    assert set(chosen) == {"hsa-mir-21", "hsa-mir-143", "hsa-mir-10b"}
    with pytest.raises(InputError, match="measurable names none"):
        ratio(measurable=["TP53"]).fit(X, y)


def test_one_assay_is_no_ratio():
    X, y = planted()
    with pytest.raises(InputError, match="max_markers must be a whole number from 2"):
        ratio(max_markers=1).fit(X, y)
    with pytest.raises(InputError, match="A ratio needs two miRNAs"):
        ratio().fit(X[["m0"]], y)


def cohort_of(X, y):
    X = X.set_axis([f"hsa-miR-{i + 1}-5p" for i in range(X.shape[1])], axis=1)
    X.index = [f"s{i}" for i in range(len(X))]
    return load_cohort(X.assign(label=np.where(y, "cancer", "normal")), scale="log")


def assessed(cohort, **search):
    every = methods({"n_runs": 2, "generations": 3, "n_jobs": 1} | search)
    return assess({n: every[n] for n in every if n in (DEFAULT, RATIO, "SNR")}, cohort, 3, 1, 19)


def test_a_report_validates_it_in_the_same_folds_and_can_adopt_it():
    cohort = cohort_of(*planted())
    report = assessed(cohort)
    ours, theirs = report.assay.nested.splits, report.evidence.nested.splits
    assert all((a[1] == b[1]).all() for a, b in zip(ours, theirs, strict=True))
    summary, saved = overview.summary(report), assay.saved(report)
    assert saved.estimate.balanced_accuracy == summary["rivals"][RATIO] > 0.85
    assert saved.estimate.found and list(summary["assay"]["weights"]) == saved.markers
    assert "log2(hsa-miR-1-5p)" in assay.answer(report) and "Do not" not in assay.answer(report)
    table = weight_table(report.assay.fitted, cohort)
    assert table["weight"].between(table["weight_low"], table["weight_high"]).all()
    assert np.log(table["odds_ratio_per_sd"]).to_numpy() == pytest.approx(
        table["weight"] * table["sd"]
    )
    adopted = assessed(cohort, method="ratio")
    assert adopted.found and Panel.from_fit(adopted.fitted, cohort).model == saved.model
    assert "weights sum to zero" in overview.summary(adopted)["methods"]


def test_a_report_says_where_there_is_no_ratio_panel_or_no_finding():
    X, y = planted()
    noise = assessed(cohort_of(X.iloc[:, 2:], y))
    assert "Do not take this formula" in assay.answer(noise)
    assert assay.saved(noise).estimate.found is False
    z_scores = replace(cohort_of(X, y), standardised=True)
    assert "z-scores" in assay.why_none(assessed(z_scores))
    assert "two miRNAs" in assay.why_none(assessed(cohort_of(X[["m0"]], y)))
    with pytest.raises(InputError, match="cannot be a ratio panel"):
        assessed(z_scores, method="ratio")


def test_the_steadiest_reference_is_tight_and_alike_in_both_classes():
    (X, y), rng = planted(), np.random.default_rng(1)
    X["m5"], X["m6"] = rng.normal(10, 0.1, (2, len(y)))
    X["m6"] += y
    table = reference_table(cohort_of(X + rng.normal(0, 2, (len(y), 1)), y))
    assert table.index[0] == "hsa-miR-6-5p" and table["sd"].iloc[0] < 0.3
    assert table.at["hsa-miR-7-5p", "class_difference"] == pytest.approx(1, abs=0.2)


def test_measurable_takes_names_a_list_or_a_platforms_samples(tmp_path):
    card = tmp_path / "card.csv"
    card.write_text("Our card\nwell;assay\nA1;hsa-miR-21-5p\nA2;U6\nA3;hsa-let-7a-000377\n")
    assert measurable_names([str(card), "miR-16"]) == ["hsa-miR-21-5p", "hsa-let-7a", "miR-16"]
    assert "hsa-mir-21" in (names := measurable_names(["lung"])) and len(names) < 300
    for typo in ("mir21_card.csv", "lugn"):
        with pytest.raises(InputError, match="no miRNA, file or cohort"):
            measurable_names([typo])
