"""Ratio panels on the panel benchmark's splits, beside the default and c-lasso's zero-sum lasso."""

from functools import partial

import numpy as np
import pandas as pd

from benchmarks.panels import CONFIRMING, SPLITS, TUNING, split
from benchmarks.timing import timed
from mirlib import MOGASelector, load_cohort
from mirlib.features.detection import detected
from mirlib.features.loading import abundant
from mirlib.metrics import call_metrics
from mirlib.parallel import parallel_map
from mirlib.procedure import fit_cohort
from mirlib.selection.ratio import Candidates, best_ratio
from mirlib.selection.ratio_model import Moments, ZeroSum

LOADING = 1.5  # SD, in cycles


def selector(train, seed, *settings):
    fitted = fit_cohort(MOGASelector(*settings, random_state=seed, n_jobs=1), train)
    return fitted.decision_function


def without_search(train, seed):
    """The same candidates, criterion and weights; forward selection and swaps alone choose."""
    X, y = train.expression.to_numpy(), train.outcome.y
    assays = Candidates.of(X, y, np.array([], dtype=int), np.flatnonzero(detected(X, y)), 5)
    moments = Moments.of(assays.levels, y, assays.trust, assays.noise)
    own = best_ratio(moments, np.arange(len(assays.columns)), 5)
    fitted = ZeroSum(np.ones(5), assays.trust[own], assays.noise[own]).fit(assays.levels[:, own], y)
    return lambda new: fitted.decision_function(new.to_numpy()[:, assays.columns[own]])


def c_lasso(train, seed, usable):
    """The last point of its path with five assays at most, cut midway between the class means."""
    np.infty = np.inf  # noqa: NPY201 - c-lasso 1.0.11 still uses this name
    from classo.compact_func import pathlasso

    X, y = train.expression.to_numpy(), train.outcome.y
    columns = usable(X, y)
    weight = np.where(y, 0.5 / y.sum(), 0.5 / (~y).sum())  # so that the classes count alike
    middle, root = weight @ X[:, columns], np.sqrt(weight * len(y))
    problem = (
        root[:, None] * (X[:, columns] - middle),
        np.ones((1, columns.sum())),
        root * (2 * y - 1),
    )
    path = np.array(pathlasso(problem, lambdas=np.geomspace(1, 0.02, 80), n_active=12)[0])
    weights = path[np.count_nonzero(np.abs(path) > 1e-9, axis=1) <= 5][-1]
    return lambda new: (new.to_numpy()[:, columns] - middle) @ weights


METHODS = {
    "default": selector,
    "ratio, 5": lambda train, seed: selector(train, seed, "ratio"),
    "no search": without_search,
    "c-lasso": partial(c_lasso, usable=detected),
    "c-lasso, abundant": partial(c_lasso, usable=abundant),
    "ratio, 8": lambda train, seed: selector(train, seed, "ratio", 8),
}


def one_split(cohort, seed):
    train, test = split(cohort, seed)
    loading = np.random.default_rng(seed).normal(0, LOADING, (len(test), 1))
    row = {}
    for name, method in METHODS.items():
        score, row["time", name] = timed(method, train, seed, repeats=1)
        for case, levels in (("error", test.expression), ("loaded", test.expression + loading)):
            right = call_metrics(test.outcome.y, score(levels) > 0)["balanced_accuracy"]
            row[case, name] = 1 - right
    return pd.Series(row)


def measure():
    means = pd.DataFrame(
        {
            name: pd.DataFrame(
                parallel_map(partial(one_split, load_cohort(name)), range(SPLITS))
            ).mean()
            for name in TUNING + CONFIRMING
        }
    ).T
    groups = {"tuning": TUNING, "confirming": CONFIRMING, "all": TUNING + CONFIRMING}
    errors = means["error"].copy()
    for name, cohorts in groups.items():
        errors.loc[f"mean, {name}"] = errors.loc[cohorts].mean()
    errors.loc["mean, with loading"] = means["loaded"].mean()
    errors.loc["seconds a fit"] = means["time"].median()
    yield errors.rename_axis("cohort").reset_index()
    leads = means["error"].sub(means["error", "ratio, 5"], axis=0).drop(columns="ratio, 5")
    yield [
        {
            "five assays against": rival,
            "cohorts": name,
            "lead": lead[cohorts].mean(),
            "standard error": lead[cohorts].sem(),
            "ahead on": f"{(lead[cohorts] > 0).sum()} of {len(cohorts)}",
        }
        for rival, lead in leads.items()
        for name, cohorts in groups.items()
    ]
