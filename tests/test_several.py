"""Three or more classes."""

from dataclasses import replace
from io import StringIO

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import mahalanobis
from sklearn import metrics
from sklearn.feature_selection import f_classif
from sklearn.linear_model import LogisticRegression

from mirlib import InputError, MOGASelector, load_cohort, workers
from mirlib.features.anova import anova_table, separation
from mirlib.outcomes.classes import Classes
from mirlib.panel.external import validate
from mirlib.panel.model import Panel
from mirlib.panel.predict import predict
from mirlib.procedure import fit_cohort
from mirlib.reading.simulated import simulate
from mirlib.report import overview
from mirlib.selection import discriminant, overlap
from mirlib.selection.methods import methods
from mirlib.selection.rivals import AnovaSelector, GroupLassoSelector
from mirlib.splits import outer_folds, shuffle_labels
from mirlib.validation.assessment import assess
from mirlib.validation.nested import nested_validation
from mirlib.validation.permutation import permutation_test

NAMES = ["liver", "colon", "lung", "breast"]  # not in alphabetical order
QUICK = {"n_runs": 2, "population": 12, "generations": 4}


@pytest.fixture(autouse=True)
def one_core():
    with workers(1):
        yield


def study(effect=3.0, seed=0, n=20):
    """Six miRNAs all mark the liver, and one each the colon and the lung."""
    cohort, codes = simulate(2 * n, 2 * n, 40, 0), np.arange(4 * n) % 4
    levels = cohort.expression * 0 + np.random.default_rng(seed).normal(9, 1, (4 * n, 40))
    for column, code in enumerate([0] * 6 + [1, 2]):
        levels.iloc[codes == code, column] += effect * (2 if code == 0 else 1)
    outcome = Classes.of(pd.Series(codes, levels.index), NAMES, "class")
    sheet = cohort.samples.assign(**{"class": outcome.values.astype(str)})
    return replace(cohort.with_levels(levels), outcome=outcome, samples=sheet)


def test_the_search_finds_what_the_top_of_a_ranking_misses():
    cohort = study()
    X, labels = cohort.expression, cohort.samples["class"]
    fitted = MOGASelector(max_markers=3, random_state=0).fit(X, labels)
    assert {6, 7} < set(fitted.panel_) and set(AnovaSelector(3).fit(X, labels).panel_) < {*range(6)}
    assert fitted.score(study(seed=1).expression, labels) > 0.8
    assert fitted.classes_.tolist() == sorted(NAMES)
    np.testing.assert_allclose(fitted.predict_proba(X).sum(axis=1), 1)
    assert len(MOGASelector(random_state=0).fit(X, labels).markers_) == 7


def test_the_overlap_agrees_with_a_literal_loop():
    cohort = study(1.0)
    found = overlap.Overlap.of(cohort.expression.to_numpy(), cohort.outcome.y, np.ones(40))
    panels = np.random.default_rng(0).random((5, 40)) < 0.15
    for panel, objectives in zip(panels, found.objectives(panels), strict=True):
        means, covariances = found.means[:, panel], found.covariances[:, panel][:, :, panel]
        errors = np.zeros(4)
        for a, b in ((a, b) for a in range(4) for b in range(4) if a != b):
            inverse = np.linalg.inv((covariances[a] + covariances[b]) / 2)
            errors[a] += stats.norm.cdf(-overlap.CAUTION * mahalanobis(means[a], means[b], inverse))
        assert objectives == pytest.approx([errors.mean(), errors.max(), panel.sum()], rel=1e-5)


def test_the_densities_are_scipys_up_to_a_constant():
    cohort = study()
    X = cohort.expression.to_numpy()[:, 4:9]
    clouds = discriminant.class_moments(X, cohort.outcome.y)
    theirs = [
        stats.multivariate_t(*c, discriminant.TAILS).logpdf(X) for c in zip(*clouds, strict=True)
    ]
    assert np.ptp(discriminant.log_densities(X, *clouds) - np.transpose(theirs)) < 1e-9


def test_the_measures_agree_with_scikit_learn():
    cohort = study(1.0)
    scores = nested_validation(LogisticRegression(max_iter=999), cohort, 4, 1).scores
    truth, chances = scores["truth"], scores.filter(like="score_")
    calls = chances.to_numpy().argmax(axis=1)
    found, by_class = cohort.outcome.estimate(scores)["estimate"], cohort.outcome.by_class(scores)
    aucs = [
        metrics.roc_auc_score(truth.iloc[rows], chances.iloc[rows], multi_class="ovr")
        for rows in scores.groupby("fold").indices.values()
    ]
    recall = metrics.recall_score(truth, calls, average=None)
    assert found.tolist() == pytest.approx([recall.mean(), recall.min(), np.mean(aucs)])
    np.testing.assert_allclose(by_class["recall"], recall)
    confusion = metrics.confusion_matrix(truth, calls, normalize="true")
    np.testing.assert_allclose(cohort.outcome.confusion(scores), confusion)


def test_the_tables_of_mirnas_agree_with_scikit_learn():
    cohort = study(1.0)
    X, y = cohort.expression, cohort.outcome.y
    np.testing.assert_allclose(
        anova_table(cohort).loc[X.columns, ["F", "p_value"]].T, f_classif(X, y)
    )
    auc = metrics.roc_auc_score(y[y < 2], X.iloc[y < 2, 6])
    assert separation(cohort, [X.columns[6]]).loc["liver", "colon"].item() == pytest.approx(auc)


def test_a_patient_in_several_classes_stays_whole():
    y, patients = np.tile([0, 1, 2, 0, 1, 2, 2], 6), np.repeat(range(24), [3, 2, 1, 1] * 6)
    for train, test in outer_folds(pd.Categorical(y), patients)[0]:
        assert not set(patients[train]) & set(patients[test]) and len(set(y[test])) == 3
    shuffled = shuffle_labels(y, patients, np.random.default_rng(0))
    assert (shuffled != y).any() and np.bincount(shuffled).tolist() == np.bincount(y).tolist()
    assert all(set(shuffled[patients == p]) == set(y[patients == p]) for p in (0, 1, 4, 5))


@pytest.mark.parametrize("effect", [0, 3])
def test_the_report_finds_markers_and_none_in_noise(effect):
    cohort = study(effect, n=12)
    assessment = assess(methods(QUICK, 0, cohort.outcome), cohort, 3, 1, 19)
    summary = overview.summary(assessment)
    assert (summary["found"], summary["classes"], summary["max_markers"]) == (effect > 0, NAMES, 7)
    assert "guessing scores 0.25" in overview.answer(assessment) and overview.as_json(summary)
    assert list(summary["rivals"]) == ["ANOVA", "group lasso", "all candidates"]


def test_a_class_that_is_too_small_is_named():
    cohort = study().take(np.flatnonzero((np.arange(80) % 4 != 2) | (np.arange(80) < 12)))
    with pytest.raises(InputError, match=r"3 \(lung\)"):
        permutation_test(AnovaSelector(), cohort)


@pytest.mark.parametrize("selector", [MOGASelector(**QUICK, random_state=0), GroupLassoSelector(7)])
def test_a_saved_panel_names_the_class_and_declines_a_stranger(selector, command, tmp_path):
    cohort, new = study(), study(seed=1)
    selector.fit(cohort.expression, cohort.samples["class"])
    Panel.from_fit(selector, cohort).save(tmp_path / "panel.json")
    stranger = (
        new.expression[:1].set_axis(["both"]).assign(**{"sim-noise-7": 15, "sim-noise-8": 15})
    )
    pd.concat([new.expression, stranger]).to_csv(tmp_path / "new.csv", index_label="sample")
    _, out, _ = command("predict", tmp_path / "panel.json", tmp_path / "new.csv", "--scale", "log")
    table = pd.read_csv(StringIO(out))
    called = table.dropna()
    assert list(table) == ["sample", "score", "call", "probability"]
    assert len(called) > 70 and pd.isna(table["call"].iloc[-1])
    assert (called["call"] == selector.predict(new.expression)[called.index]).all()
    right = called["call"] == new.samples["class"].to_numpy()[called.index]
    assert called["probability"].mean() == pytest.approx(right.mean(), abs=0.1)
    panel = Panel.load(tmp_path)
    measures = validate(panel, predict(panel, new)).measures
    assert measures.iloc[0, 0] == pytest.approx(right.mean(), abs=0.03)


def test_three_classes_are_read_from_a_sheet():
    cohort = study(n=6)
    loaded = load_cohort(cohort.expression, cohort.samples, scale="log", classes=NAMES[:3])
    assert loaded.classes.counts == dict.fromkeys(NAMES[:3], 6) and len(loaded.left_out) == 6
    with pytest.raises(InputError, match="needs two classes"):
        loaded.is_cancer  # noqa: B018


@pytest.mark.parametrize(("organ", "most"), [("kirc", 0), ("brca", 0.05), ("stad", 0.05)])
def test_the_lung_panel_declines_other_organs(mirror, organ, most):
    lung, other = load_cohort("lung"), load_cohort(f"tcga-{organ}")
    panel = Panel.from_fit(fit_cohort(MOGASelector(random_state=0), lung), lung)
    unseen = other.take(pd.factorize(other.patients)[0] % 2 == 1)  # by the organ contrasts
    assert (predict(panel, unseen).calls["call"] != "").mean() <= most
    assert (predict(panel, "lung-all").calls["call"] != "").mean() > 0.95
