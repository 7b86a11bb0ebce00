"""A panel of five, against other wrappers around the same SVM: time on one core, and error.

The cohorts and splits are those of the panel benchmark. The peers choose among the top 100 by SNR,
by five-fold balanced accuracy.
"""

import random
import warnings

import numpy as np
import pandas as pd
from mlxtend.feature_selection import SequentialFeatureSelector
from sklearn_genetic import GAFeatureSelectionCV

from benchmarks.panels import CONFIRMING, TUNING, balanced_error, split
from benchmarks.timing import comparison, timed
from mirlib import MOGASelector, load_cohort
from mirlib.parallel import parallel_map
from mirlib.procedure import fit_cohort
from mirlib.selection.base import smooth_svm
from mirlib.selection.rivals import Rival

SPLITS, SIZE = 2, 5
SCORING = {"cv": 5, "scoring": "balanced_accuracy", "n_jobs": 1}


class Forward(Rival):
    def _pick(self, Z, y, patients):
        search = SequentialFeatureSelector(smooth_svm(SIZE), k_features=SIZE, **SCORING)
        return np.array(search.fit(Z, y).k_feature_idx_)


class Genetic(Rival):
    """With the population and generations of one of mirlib's ten runs."""

    def _pick(self, Z, y, patients):
        random.seed(0)
        np.random.seed(0)  # noqa: NPY002 - the peer draws from the global generators
        search = GAFeatureSelectionCV(
            smooth_svm(SIZE),
            population_size=30,
            generations=20,
            max_features=SIZE,
            verbose=False,
            **SCORING,
        )
        with warnings.catch_warnings(action="ignore"):
            return np.flatnonzero(search.fit(Z, y.astype(int)).support_)


def one_split(task):
    name, seed = task
    train, test = split(load_cohort(name), seed)
    ours = MOGASelector(max_markers=SIZE, n_jobs=1, random_state=seed)
    fit_cohort(ours, train)  # loads the compiled code
    selectors = {"mirlib": ours, "mlxtend, forward": Forward(), "sklearn-genetic-opt": Genetic()}
    rows = []
    for peer, selector in selectors.items():
        fitted, seconds = timed(fit_cohort, selector, train)
        rows.append((peer, seconds, balanced_error(fitted, test), len(fitted.markers_)))
    return pd.DataFrame(rows, columns=["peer", "seconds", "error", "size"])


def measure():
    tasks = [(name, seed) for name in TUNING + CONFIRMING for seed in range(SPLITS)]
    means = pd.concat(parallel_map(one_split, tasks)).groupby("peer", sort=False).mean()
    ours = means.loc["mirlib"]
    yield [
        comparison(
            f"a default panel, mean of {len(tasks)} splits",
            peer,
            theirs["seconds"],
            ours["seconds"],
            f"error {theirs['error']:.3f} with {theirs['size']:.1f} markers; "
            f"mirlib's {ours['error']:.3f} with {ours['size']:.1f}",
        )
        for peer, theirs in means.drop("mirlib").iterrows()
    ]
