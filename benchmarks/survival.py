"""Prognostic panels: C and time beside scikit-survival, false findings, coverage, the report."""

import tempfile
import warnings
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from statsmodels.duration.survfunc import survdiff

from benchmarks import report
from benchmarks.timing import comparison, duration, timed
from mirlib import SurvivalSelector, fit_cohort, load_cohort, scored, validation, workers
from mirlib.features.adjustment import covariate_encoder
from mirlib.outcomes.survival import CONTRAST
from mirlib.selection.rivals import first_with
from mirlib.selection.survival import CoxScreen
from mirlib.validation.verdict import passed

COHORTS = ["lung-all", "tcga-brca", "tcga-kirc", "tcga-lihc", "tcga-stad", "tcga-ucec"]
FOLLOW_UP = {"time": "os_days", "event": "vital_status"}
REPEATS, SHUFFLES, STUDIES = 5, 100, 100


@cache
def cohort(name, covariates=None):
    return load_cohort(name, **FOLLOW_UP, covariates=covariates)


def lasso_path(Z, y):
    from sksurv.linear_model import CoxnetSurvivalAnalysis

    # Down to a tenth of the largest penalty: further, the peer only overfits and takes longer.
    return CoxnetSurvivalAnalysis(l1_ratio=1.0, alpha_min_ratio=0.1, n_alphas=50).fit(Z, y)


def cross_validated_lasso(Z, y):
    """The path on all, the path again in five folds, and the penalty with the best mean C."""
    from sksurv.linear_model import CoxnetSurvivalAnalysis
    from sksurv.metrics import concordance_index_censored

    whole, total = lasso_path(Z, y), 0
    for train, test in KFold(5, shuffle=True, random_state=0).split(Z):
        part = CoxnetSurvivalAnalysis(l1_ratio=1.0, alphas=whole.alphas_).fit(Z[train], y[train])
        risks = [part.predict(Z[test], alpha) for alpha in whole.alphas_]
        truth = y["event"][test], y["time"][test]
        total += np.array([concordance_index_censored(*truth, risk)[0] for risk in risks])
    return whole.coef_[:, total.argmax()]


def fold(name, train, test, is_timed):
    known, new = cohort(name).take(train), cohort(name).take(test)
    ours, seconds = timed(fit_cohort, SurvivalSelector(random_state=0), known)
    X, X_new = (part.expression.loc[:, ours.detection_.detected] for part in (known, new))
    Z, Z_new = (((part - X.mean()) / X.std()).to_numpy() for part in (X, X_new))
    y, clinic = known.outcome.y, cohort(name, "age,stage").covariates
    model = make_pipeline(covariate_encoder(), known.outcome.regression())
    risks = {
        "mirlib": ours.predict(new.expression),
        "Cox lasso, first 5": Z_new @ first_with(lasso_path(Z, y).coef_, 5),
        "Cox screen": fit_cohort(CoxScreen(), known).predict(new.expression),
        "age and stage": model.fit(clinic.iloc[train], y).predict(clinic.iloc[test]),
    }
    row = {k: validation.c_index(new.outcome.time, new.outcome.event, r) for k, r in risks.items()}
    theirs = {"theirs": timed(cross_validated_lasso, Z, y)[1], "ours": seconds} if is_timed else {}
    return row | theirs


def accuracy():
    rows = {}
    for name in COHORTS:
        deals = validation.outer_folds(cohort(name).outcome.strata, None, 5, REPEATS, seed=0)
        splits = [split for deal in deals for split in deal]
        rows[name] = pd.DataFrame(fold(name, *s, at == 0) for at, s in enumerate(splits)).mean()
    table = pd.DataFrame(rows).T
    table.loc["mean"] = table.mean()
    theirs, ours = table.pop("theirs"), table.pop("ours")
    times = {"mirlib's time": ours.map(duration), "cross-validated lasso's": theirs.map(duration)}
    return table.assign(**times).reset_index(names="cohort")


def shuffled(name):
    """The shares of shuffled cohorts in which something seems to be found."""
    real, selector, rows = cohort(name), SurvivalSelector(random_state=0), []
    real = real.with_levels(real.expression.loc[:, real.expression.median() > 0])  # for speed
    for seed in range(SHUFFLES):
        rng = np.random.default_rng(seed)
        noise = replace(real, outcome=real.outcome.shuffled(np.arange(len(real)), rng))
        own = scored(fit_cohort(CoxScreen(), noise), noise)
        nested = validation.nested_validation(selector, noise, seed=seed)
        point, low, high = nested.estimate.loc["c_index"]
        ratio = noise.outcome.hazard_ratios(nested.scores).loc[CONTRAST]
        test = low > 0.5 and validation.permutation_test(selector, noise, seed=seed)
        rows.append(
            {
                "the usual recipe's p < 0.05": survdiff(own.time, own.event, own.score > 0)[1]
                < 0.05,
                "mirlib finds a panel": low > 0.5 and all(passed(nested, test)),
                "mean C": point,
                "C's interval holds 0.5": low <= 0.5 <= high,
                "hazard ratio's holds 1": ratio["low"] <= 1 <= ratio["high"],
            }
        )
    return {"cohort": name, **pd.DataFrame(rows).mean()}


def simulated(size, effect, rng, **options):
    """100 miRNAs in ten correlated families. Five of them and the age raise the hazard."""
    X = 8 + rng.normal(size=(size, 100)) + np.tile(rng.normal(0, 0.7, (size, 10)), 10)
    age = rng.normal(size=size)
    death = rng.exponential(np.exp(-effect * (X[:, :5] - 8).sum(axis=1) - 0.5 * age))
    last = rng.uniform(0, 1.5, size)
    table = pd.DataFrame(X).add_prefix("miR-").assign(age=age, event=death <= last)
    table["time"] = np.ceil(100 * np.minimum(death, last))  # with ties
    return load_cohort(table, time="time", event="event", scale="log", horizons=40, **options)


def coverage(size, effect):
    """How often an interval holds what the study's own panel achieves in 2,000 new patients."""
    rng, rows = np.random.default_rng([size, int(100 * effect)]), []
    world, selector = simulated(2000, effect, rng), SurvivalSelector(n_runs=2, random_state=0)
    for _ in range(STUDIES):
        study = simulated(size, effect, rng)
        scores = validation.nested_validation(selector, study).scores
        later = scored(fit_cohort(selector, study), world)
        later["fold"] = np.arange(len(later)) % 4  # fewer pairs
        found, truth = (
            {
                "C": outcome.estimate(table).iloc[0],
                "AUC": outcome.auc_by_time(table).iloc[0],
                "hazard ratio": outcome.hazard_ratios(table).loc[CONTRAST],
            }
            for outcome, table in ((study.outcome, scores), (world.outcome, later))
        )
        held = {k: v["low"] <= truth[k].iloc[0] <= v["high"] for k, v in found.items()}
        rows.append({"true C": truth["C"].iloc[0], "estimated C": found["C"].iloc[0], **held})
    return {"patients": size, **pd.DataFrame(rows).mean()}


def nothing_added(size):
    """Only the age tells of survival, so a panel adds nothing."""
    rng, selector = np.random.default_rng(size), SurvivalSelector(n_runs=1, random_state=0)
    studies = (simulated(size, 0.0, rng, covariates="age") for _ in range(STUDIES))
    gains = pd.DataFrame(validation.added_value(selector, s, repeats=1).gain for s in studies)
    shown = {"mean added value": gains["estimate"].mean(), "said to add": (gains["low"] > 0).mean()}
    return {"patients": size, **shown}


def whole_report():
    survival = ["lung-all", "--time", "os_days", "--event", "vital_status"]
    with tempfile.TemporaryDirectory() as folder:
        report.run(report.ROOT, Path(folder), ["simulated", "--only", "00"])  # compiles
        classes, own, adjusted = (
            report.run(report.ROOT, Path(folder), words)
            for words in (["lung-all"], survival, [*survival, "--covariates", "age,stage"])
        )
    for work, (wall, busy) in {"survival": own, "with age and stage": adjusted}.items():
        note = f"processor time {duration(classes[1])} and {duration(busy)}"
        yield comparison(f"the report on `lung-all`, {work}", "two classes", classes[0], wall, note)


def measure():
    with workers(1), warnings.catch_warnings(action="ignore", category=UserWarning):
        yield accuracy()
        yield [shuffled(name) for name in ("lung-all", "tcga-kirc")]
        yield [coverage(size, effect) for size in (80, 300) for effect in (0.2, 0.5)]
        yield [nothing_added(80)]
    yield list(whole_report())
