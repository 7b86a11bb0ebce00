"""A cut-off for a target, the probability, and what the report says of a panel as a test."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix, roc_curve

from mirlib import MOGASelector, Panel, fit_cohort, lesson, simulate, validation
from mirlib.errors import InputError
from mirlib.outcomes.calibration import log_likelihood_ratio
from mirlib.outcomes.classes import Classes
from mirlib.outcomes.measures import held_out
from mirlib.panel import validate
from mirlib.panel.predict import predict
from mirlib.parameters import checked
from mirlib.procedure import levels_for
from mirlib.report import assay, overview, screening
from mirlib.selection import BestSingle, LassoSVM, RandomForest, SNRSelector
from mirlib.selection.target import Target, refuse_unmet, untargeted
from mirlib.validation import operating
from mirlib.validation.leaks import with_repeats

QUICK = {"n_runs": 1, "generations": 2, "random_state": 0, "n_jobs": 1}
EVERYONE = simulate(400, 400, 20, 4, effect=1.2)
STUDY = EVERYONE.take(np.r_[:30, 400:430])
NEW = EVERYONE.take(np.r_[30:400, 430:800])


def three_classes():
    codes = pd.Series(np.arange(len(STUDY)) // 20, STUDY.expression.index)
    return replace(STUDY, outcome=Classes.of(codes, ["a", "b", "c"]))


@pytest.mark.parametrize("measure", ["specificity", "sensitivity"])
def test_the_cut_off_is_numpys_weibull_quantile_and_counts_a_patient_once(measure):
    scores, target = np.random.default_rng(0).normal(size=29), Target(measure, 0.9)
    expected = np.quantile(scores, 0.9 if measure == "specificity" else 0.1, method="weibull")
    assert target.cut_off(scores, np.arange(29)) == pytest.approx(expected)
    times = np.r_[np.ones(28, dtype=int), 50][np.argsort(np.argsort(-np.abs(scores)))]
    repeated = target.cut_off(scores.repeat(times), np.arange(29).repeat(times))
    assert repeated == pytest.approx(expected)


@pytest.mark.parametrize(("measure", "side"), [("specificity", False), ("sensitivity", True)])
def test_new_patients_get_the_target_on_average(measure, side):
    rng, got = np.random.default_rng(0), []
    for _ in range(25):
        study = np.r_[rng.permutation(400)[:30], 400 + rng.permutation(400)[:30]]
        fitted = fit_cohort(SNRSelector(**{measure: 0.95}), EVERYONE, study)
        rest = EVERYONE.take(np.setdiff1d(np.arange(800), study))
        got.append((fitted.predict(rest.expression)[rest.outcome.y == side] == side).mean())
    assert np.mean(got) == pytest.approx(0.95, abs=0.025)  # three standard errors


@pytest.mark.parametrize(
    "selector",
    [
        MOGASelector(**QUICK),
        MOGASelector("ratio", **QUICK),
        BestSingle(),
        LassoSVM(),
        RandomForest(),
    ],
    ids=["svm", "ratio", "single", "linear", "forest"],
)
def test_a_saved_panel_has_the_selectors_shifted_scores(selector, tmp_path, monkeypatch):
    monkeypatch.setattr("mirlib.selection.unfiltered.TREES", 5)
    aimed = fit_cohort(untargeted(selector).set_params(specificity=0.95), STUDY)
    scores, usual = (
        f.decision_function(NEW.expression) for f in (aimed, fit_cohort(selector, STUDY))
    )
    assert aimed.cut_off_ != 0 and np.allclose(scores, usual - aimed.cut_off_)
    Panel.from_fit(aimed, STUDY).save(tmp_path / "panel.json")
    panel = Panel.load(tmp_path / "panel.json")
    assert np.allclose(panel.score(panel.standardise(NEW.expression[panel.markers])), scores)
    assert (panel.threshold.target, panel.threshold.patients) == (0.95, 30)
    assert "specificity of 0.95" in panel.description()


def test_fit_and_fit_cohort_agree_and_no_patient_sets_their_own_score():
    twice = with_repeats(STUDY, 2)
    direct = SNRSelector(sensitivity=0.9).fit(twice.expression, twice.outcome.y, twice.patients)
    assert direct.cut_off_ == fit_cohort(SNRSelector(sensitivity=0.9), twice).cut_off_
    for train, test in direct.inner_.splits:
        assert not set(twice.patients.iloc[train]) & set(twice.patients.iloc[test])
    smaller = direct.first_markers(2, twice.expression, twice.outcome.y)
    assert smaller.cut_off_ == pytest.approx(fit_cohort(SNRSelector(2, None, 0.9), twice).cut_off_)


def test_inner_folds_redo_the_batches_and_covariates():
    index, rng = STUDY.expression.index, np.random.default_rng(0)
    batch = pd.Series(np.tile(["x", "y"], 30), index, name="site")
    levels = STUDY.expression.add(2.0 * (batch == "y"), axis=0)
    age = pd.DataFrame({"age": rng.normal(size=60)}, index)
    cohort = replace(STUDY.with_levels(levels), batch=batch, covariates=age)
    fitted, scores = fit_cohort(SNRSelector(specificity=0.9), cohort), []
    for train, test in fitted.inner_.splits:
        inner = fit_cohort(SNRSelector(), cohort, train)
        scores += list(inner.decision_function(levels_for(inner, cohort, test[test < 30])))
    assert fitted.cut_off_ == pytest.approx(np.quantile(scores, 0.9, method="weibull"))
    assert validation.by_batch(SNRSelector(specificity=0.95), cohort)["auc"].isna().all()


def test_what_cannot_be_aimed_at_is_refused():
    X, y = STUDY.expression, STUDY.outcome.y
    with pytest.raises(InputError, match="not both"):
        checked({"specificity": 0.9, "sensitivity": 0.9})
    with pytest.raises(InputError, match="not both"):
        SNRSelector(5, 0.9, 0.9).fit(X, y)
    with pytest.raises(InputError, match="between 0 and 1"):
        SNRSelector(specificity=95).fit(X, y)
    with pytest.raises(InputError, match=r"needs 99 normal patients, and it has 30.*at most 0\.96"):
        fit_cohort(SNRSelector(specificity=0.99), STUDY)
    with pytest.raises(InputError, match=r"too small.*needs 24 cancer patients"):
        refuse_unmet(checked({"sensitivity": 0.95}), STUDY.take(np.r_[:53]))
    refuse_unmet(checked({"sensitivity": 0.95}), STUDY.take(np.r_[:54]))
    for name in ("specificity", "prevalence"):
        with pytest.raises(InputError, match="two classes only"):
            refuse_unmet(checked({name: 0.9}), three_classes())
    with pytest.raises(InputError, match="two classes only"):
        fit_cohort(MOGASelector(specificity=0.9), three_classes())
    with pytest.raises(InputError, match="which of 'cancer' and 'normal' is positive"):
        SNRSelector(specificity=0.9).fit(X, np.where(y, "cancer", "normal"))
    with pytest.raises(InputError, match="other way round"):
        Panel.from_fit(SNRSelector(specificity=0.9).fit(X, ~y), STUDY)


def test_the_probability_is_calibrated_and_ignores_the_target_and_the_labels_order():
    X, y = STUDY.expression, STUDY.outcome.y
    fits = SNRSelector().fit(X, y), SNRSelector().fit(X, ~y), SNRSelector(5, 0.95).fit(X, y)
    panels = [Panel.from_fit(fitted, STUDY) for fitted in fits]
    usual, *others = (predict(panel, NEW).calls["probability"] for panel in panels)
    for other in others:
        assert np.allclose(usual, other, atol=0.005, equal_nan=True)
    for rows in (usual < 0.5, usual >= 0.5):
        assert usual[rows].mean() == pytest.approx(NEW.outcome.y[rows].mean(), abs=0.07)
    rare = predict(panels[0].at_prevalence(0.01), NEW).calls["probability"]
    assert np.allclose(rare / (1 - rare), usual / (1 - usual) / 99, equal_nan=True)
    assert "prevalence of 50%" in panels[0].description()


def test_the_curve_is_a_balanced_logistic_regression_and_never_certain():
    rng = np.random.default_rng(0)
    y = np.arange(6000) < 2000
    x = rng.normal(1.5 * y)
    plain = LogisticRegression(C=1e6).fit(x[:, None], y)
    expected = plain.coef_.item(), plain.intercept_.item() + np.log(2)
    assert log_likelihood_ratio(held_out(y, x)) == pytest.approx(expected, abs=0.02)
    assert log_likelihood_ratio(held_out(y, -x)) == (0, 0)
    apart = held_out([0] * 8 + [1] * 8, [-1] * 8 + [1] * 8)
    assert log_likelihood_ratio(apart) == pytest.approx((np.log(9), 0), abs=1e-5)


def test_the_figures_of_a_test_match_their_definitions():
    y = np.arange(200) >= 120
    scores = held_out(y, x := np.random.default_rng(0).normal(1.5 * y) - 0.5)
    false, true, _ = roc_curve(y, x, drop_intermediate=False)
    point, low, high = operating.sensitivity_at(scores).values()
    assert low < point == pytest.approx(true[false <= 0.05].max()) and point < high
    (tn, fp), (fn, tp) = counts = confusion_matrix(y, x > 0)
    assert np.allclose(operating.two_by_two(scores, ["a", "b"]), counts)
    values = operating.predictive_values(scores, [0.4]).iloc[0]
    assert [values["ppv"], values["npv"]] == pytest.approx([tp / (tp + fp), tn / (tn + fn)])
    scores["probability"] = p = 1 / (1 + np.exp(-x))
    for risk, benefit in operating.decision_curve(scores)["panel"].items():
        acts = p >= risk
        assert benefit == pytest.approx(np.mean(acts * np.where(y, 1, -risk / (1 - risk))))
    top = operating.calibration_table(scores).iloc[-1]
    assert top.iloc[:3].tolist() == pytest.approx(
        [sum(p >= 0.8), p[p >= 0.8].mean(), y[p >= 0.8].mean()]
    )


def test_a_target_moves_the_estimates_and_not_the_finding():
    weak, found = simulate(60, 60, 12, 3, effect=0.7), []
    for asked in ({}, {"specificity": 0.97}):
        every = lesson.run_methods({"n_runs": 1, "generations": 1, **asked})
        methods = {name: every[name] for name in ("SNR", "robust search")}
        found.append(validation.assess(methods, weak, 5, 1, 19, prevalence=0.01))
    usual, aimed = map(overview.summary, found)
    assert usual["found"] and aimed["found"] and usual["p_value"] == aimed["p_value"]
    where = ", before the cut-off is moved for a specificity of 0.97,"
    assert aimed["verdict"].replace(where, "") == usual["verdict"] != aimed["verdict"]
    assert usual[screening.KEY] == aimed[screening.KEY]
    assert min(aimed["specificity"], aimed["assay"]["specificity"]) > 0.9 > usual["specificity"]
    assert aimed["target"] == {"specificity": 0.97} and aimed["ppv"]["estimate"] < 0.5
    assert "of no use for screening" in overview.answer(found[0])
    for panel in (overview.saved(found[1], weak, aimed), assay.saved(found[1])):
        assert (panel.threshold.target, panel.calibration.prevalence) == (0.97, 0.01)


def test_a_bridge_says_that_target_and_probability_are_gone():
    panel = Panel.from_fit(
        fit_cohort(MOGASelector("ratio", specificity=0.9, **QUICK), STUDY), STUDY
    )
    bridged = panel.bridged(NEW.take(np.r_[:5, 370:375]))
    assert "no longer aims for a specificity of 0.9" in bridged.description()
    assert "no probability" in bridged.description() and bridged.threshold is None
    assert "probability" not in predict(bridged, NEW).calls
    with pytest.raises(InputError, match="prevalence cannot apply"):
        bridged.at_prevalence(0.1)


@pytest.mark.parametrize("cohort", [STUDY, three_classes()], ids=["two", "three"])
def test_validation_counts_missing_calls_by_class_and_as_errors(cohort):
    panel = Panel.from_fit(fit_cohort(MOGASelector(**QUICK), cohort), cohort)
    levels = cohort.expression + 0.01
    levels.iloc[-7:] += 50
    prediction = predict(panel, cohort.with_levels(levels))
    result, calls = validate(panel, prediction), prediction.calls["call"]
    truth = cohort.outcome.values.astype(str)
    assert result.no_calls["no_call"].to_dict() == (calls == "").groupby(truth).sum().to_dict()
    assert result.no_calls["no_call"].iloc[-1] >= 7
    strict = result.strict.at["balanced_accuracy", "estimate"]
    assert strict == pytest.approx((calls == truth).groupby(truth).mean().mean())
    assert strict < result.measures.at["balanced_accuracy", "estimate"]
    assert "counted as an error" in " ".join(result.notes)
