import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score
from statsmodels.duration.hazard_regression import PHReg

from mirlib import InputError, Panel, SurvivalSelector, fit_cohort, load_cohort, validation, workers
from mirlib.artefacts.columns import sheet_signals
from mirlib.features import hazard_table
from mirlib.outcomes.survival import CONTRAST, Survival, risk_shares
from mirlib.panel.external import validate
from mirlib.panel.predict import predict
from mirlib.report import overview
from mirlib.selection import cox
from mirlib.selection.methods import methods

OPTIONS = {"time": "months", "event": "status", "scale": "log"}
PLANTED = {"miR-1", "miR-2"}


def study(size=120, effect=0.9, seed=0, plates=0.0):
    """miR-1 raises the hazard and miR-2 lowers it. Whole months make many times tie."""
    rng = np.random.default_rng(seed)
    X, plate = rng.normal(size=(size, 30)), np.arange(size) % 4
    death = rng.exponential(24 * np.exp(effect * (X[:, 1] - X[:, 0]) - plates * (plate % 2)))
    last = rng.uniform(1, 60, size)
    X[:, 2:6] += 2 * plates * (plate % 2)[:, None]
    table = pd.DataFrame(8 + X, [f"S{i}" for i in range(size)], [f"miR-{i + 1}" for i in range(30)])
    return table.assign(
        months=np.ceil(np.minimum(death, last)),
        status=np.where(death <= last, "Dead", "Alive"),
        age=rng.integers(40, 80, size),
        plate=[f"P{n}" for n in plate],
    )


def quick(**settings):
    return SurvivalSelector(2, n_runs=1, generations=2, random_state=0, **settings)


@pytest.fixture(scope="module")
def cohort():
    return load_cohort(study(), **OPTIONS)


def test_the_searchs_formula_is_coxs_score_and_information_with_ties(cohort):
    Z, y = cohort.expression.to_numpy()[:, :4], cohort.outcome
    assert len(set(y.time[y.event])) < y.events / 2
    model, zero = PHReg(y.time, Z, y.event, ties="breslow"), np.zeros(4)
    U, information = model.score(zero), -model.hessian(zero)
    ours = cox.slopes(Z, y.event, risk_shares(y.time, y.event))
    assert np.allclose(ours[0], U) and np.allclose(ours[1], information)
    assert np.allclose(cox.z_scores(Z, y.time, y.event), U / np.sqrt(np.diag(information)))
    assert np.allclose(y.targets[:, 0] @ Z, U)

    panels, trust = np.array([[1, 0, 0, 0], [0, 1, 1, 1]], dtype=bool), np.array([1, 0.5, 1, 0.8])
    found = cox.Likelihood.of(Z, y.time, y.event, trust).objectives(panels)
    for own, (early, late, size) in zip(panels, found, strict=True):
        penalised = (information + np.diag(cox.RIDGE / trust**2))[own][:, own]
        gain = U[own] @ np.linalg.solve(penalised, U[own]) / 2
        assert (-early - late, size) == pytest.approx((gain, own.sum()), rel=1e-4)


def test_hazard_ratios_are_those_of_statsmodels(cohort):
    X, y = cohort.expression[["miR-1", "miR-7"]], cohort.outcome
    together = PHReg(y.time, X.to_numpy(), y.event, ties="efron").fit()
    table = validation.hazard_ratios(X, y.y)
    assert np.allclose(np.log(table[["low", "high"]]), together.conf_int(), atol=1e-3)
    for name, levels in (X / X.std()).items():
        alone, row = PHReg(y.time, levels, y.event).fit(), hazard_table(cohort).loc[name]
        assert np.allclose(np.log(row[["low", "high"]].astype(float)), alone.conf_int())
        assert row["p_value"] == pytest.approx(alone.pvalues[0], rel=1e-3)


def test_a_level_without_events_has_no_hazard_ratio(cohort):
    y = cohort.outcome
    terms = pd.DataFrame({"spared": ~y.event & (y.time > 30), "level": cohort.expression["miR-1"]})
    table = validation.hazard_ratios(terms.astype(float), y.y)
    assert table.loc["spared"].isna().all() and table.at["level", "low"] > 1


def test_the_check_tells_crossing_hazards_from_proportional_ones():
    group, rng = np.arange(80) % 2, np.random.default_rng(0)

    def p(time):
        y = {"time": np.ceil(10 * time), "event": rng.random(80) < 0.8}
        return validation.hazard_ratios(pd.DataFrame({"g": group}), y).at["g", "proportional_p"]

    assert p(rng.weibull(np.where(group, 0.5, 3))) < 0.01
    assert 0.3 < np.mean([p(rng.exponential(1 + group)) for _ in range(25)]) < 0.7  # uniform


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 4), st.booleans(), st.integers(0, 3)), min_size=2))
def test_c_and_the_curve_are_their_literal_loops(rows):
    right = [
        (s > z) + (s == z) / 2
        for t, d, s in rows
        for u, e, z in rows
        if d and (t < u or (t == u and not e))
    ]
    time, event, score = map(np.array, zip(*rows, strict=True))
    assert validation.c_index(time, event, score) == pytest.approx(np.mean(right or 0.5))
    steps = [1 - (event & (time == t)).sum() / (time >= t).sum() for t in np.unique(time[event])]
    assert np.allclose(validation.kaplan_meier(time, event)["survival"].iloc[1:], np.cumprod(steps))


def test_the_auc_at_a_time_weights_events_for_censoring(cohort):
    y, score = replace(cohort.outcome, asked_horizons=(12,)), cohort.expression["miR-1"].to_numpy()
    scores = y.values.assign(repeat=0, fold=0, patient=range(len(score)), score=score)
    stays = {t: 1 - (~y.event & (y.time == t)).sum() / (y.time >= t).sum() for t in set(y.time)}
    case = y.event & (y.time <= 12)
    weight = [1 / np.prod([s for t, s in stays.items() if t < own]) for own in y.time]
    expected = roc_auc_score(case, score, sample_weight=np.where(case, weight, y.time > 12))
    assert y.auc_by_time(scores).at[12, "auc"] == pytest.approx(expected)


def test_a_shuffle_moves_time_and_event_together_within_blocks():
    patients, blocks = np.array([0, 1, 0, 2, 3, 3, 4, 5]), np.array([0, 0, 0, 0, 0, 0, 1, 1])
    y = Survival.of(pd.Series(patients + 1.0), pd.Series(patients % 2))
    rng = np.random.default_rng(0)
    shuffles = [y.shuffled(patients, rng, blocks) for _ in range(20)]
    for new in shuffles:
        assert (new.event == (new.time % 2 == 0)).all() and sorted(new.time) == sorted(y.time)
        assert new.time[0] == new.time[2] and set(new.time[6:]) == {5, 6}
    assert len({tuple(new.time) for new in shuffles}) > 4


def test_the_selector_takes_any_form_of_y_and_scikit_learns_tools(cohort):
    X, table = cohort.expression, cohort.outcome.values
    forms = (table, table[["event", "time"]], table.to_numpy(), cohort.outcome.y)
    first, *others = (quick().fit(X, y) for y in forms)
    assert set(first.markers_) == PLANTED and first.weights_["miR-1"] > 0 > first.weights_["miR-2"]
    assert all(np.array_equal(first.predict(X), other.predict(X)) for other in others)
    assert (first.predict(X) > 0).mean() == 0.5
    assert cross_val_score(quick(), X, table, cv=2).min() > 0.7
    assert "miR-9" in quick(force_in=["miR-9"]).fit(X, table).markers_
    for wrong in (-table, table.assign(event=0), table.assign(event=2), table["time"]):
        with pytest.raises(InputError):
            quick().fit(X, wrong)


def assessed(table, **options):
    cohort = load_cohort(table, **OPTIONS, **options)
    every = methods({"max_markers": 2, "n_runs": 1, "generations": 0}, 0, cohort.outcome)
    with workers(1):
        return validation.assess(every, cohort, folds=3, repeats=1, permutations=19)


def test_a_planted_panel_is_found_and_adds_to_the_age():
    assessment = assessed(study(), covariates="age")
    summary = json.loads(overview.as_json(overview.summary(assessment)))
    assert summary["found"] and set(summary["markers"]) == PLANTED
    assert 0.6 < summary["intervals"]["c_index"][0] < summary["c_index"]
    assert summary["added_value"]["low"] > 0 and summary["directions"]["miR-2"] == "down"
    assert assessment.evidence.tables()["hazard_ratios"].at[CONTRAST, "low"] > 1
    assert "proportional" in overview.answer(assessment)


def test_noise_gives_no_finding():
    assert not assessed(study(effect=0)).found


def test_a_plate_that_goes_with_survival_accounts_for_a_result():
    assessment = assessed(study(160, effect=0, plates=1.5))
    assert "plate" in assessment.explained_by and not assessment.found


def test_the_dates_of_follow_up_are_no_artefact():
    table = study()
    end = (pd.Timestamp("2010-01-01") + pd.to_timedelta(30 * table["months"], "D")).astype(str)
    dated = table.assign(date_of_death=end, stop=end, efs_time=table["months"], run_date=end)
    signals, _ = sheet_signals(load_cohort(dated, **OPTIONS))
    assert {signal.name for signal in signals} == {"plate", "run_date"}


def test_a_saved_panel_gives_new_patients_a_score_and_a_group(cohort, tmp_path):
    fitted, new = fit_cohort(quick(), cohort), study(seed=1)
    Panel.from_fit(fitted, cohort).save(tmp_path / "panel.json")
    panel, expected = Panel.load(tmp_path), fitted.predict(new.filter(like="miR"))
    prediction = predict(panel, new, **OPTIONS)
    called = (prediction.calls["call"] != "").to_numpy()
    assert called.mean() > 0.9 and np.allclose(prediction.calls["score"][called], expected[called])
    assert ((prediction.calls["call"] == "high risk") == (expected > 0))[called].all()
    c = validation.c_index(new["months"][called], new["status"][called] == "Dead", expected[called])
    assert validate(panel, prediction).measures.at["c_index", "estimate"] == pytest.approx(c)
    mixed = new.filter(like="miR").assign(tissue=["normal", "tumour"] * 60)
    assert predict(panel, mixed).calls["reason"][::2].str.contains("normal tissue").all()
