"""The panel benchmark: each selector's balanced error on unseen patients, over twelve cohorts."""

from functools import partial

import numpy as np
import pandas as pd

from mirlib import MOGASelector, load_cohort
from mirlib.features.ranking import standardised
from mirlib.metrics import call_metrics
from mirlib.parallel import parallel_map
from mirlib.procedure import fit_cohort
from mirlib.selection import robust
from mirlib.selection.base import PanelClassifier
from mirlib.selection.merging import best_together
from mirlib.selection.rivals import AllCandidates, LassoPathSelector, SNRSelector, class_weights
from mirlib.splits import patient_codes

# The default's settings were chosen on the first six, on other splits, and never on the last six.
TUNING = ["lung-all", "tcga-brca", "tcga-prad", "tcga-stad", "blood-lung", "cervix"]
CONFIRMING = [
    "tcga-kirc", "tcga-lihc", "tcga-ucec", "six-tissues-all", "blood-melanoma", "liver-array",
]  # fmt: skip
SMALL = {"blood-melanoma", "cervix", "liver-array"}
SPLITS = 20


class WithoutSearch(PanelClassifier):
    """The default's shortlist and merging with no NSGA-II between them: what the search adds."""

    def _choose(self, X, y, patients):
        allowed = np.flatnonzero(self.detection_.detected)
        trust = robust.trust(X, y, self.detection_.detected)
        columns = allowed[robust.shortlist(X[:, allowed], y, trust[allowed], 5)]
        scaled = standardised(X[:, columns]) * trust[columns] / trust[columns].mean()
        return columns[best_together(scaled, y, class_weights(y), min(5, len(columns)))]


def selectors(seed):
    return {
        "paper": MOGASelector("paper", random_state=seed),
        "top 5 by SNR": SNRSelector(5),
        "lasso, 5": LassoPathSelector(5),
        "default": MOGASelector(random_state=seed),
        "default, no search": WithoutSearch(),
        "all 100": AllCandidates(),
    }


def split(cohort, seed):
    """Train on the first samples of each class, by shuffled patients; test on all others."""
    y, patients = cohort.is_cancer.to_numpy(), patient_codes(cohort.patients, len(cohort))
    normals, cancers = (12, 12) if cohort.name in SMALL else (14, 26)
    places = np.random.default_rng(seed).permutation(patients.max() + 1)
    order = np.argsort(places[patients], kind="stable")
    train = np.sort(np.r_[order[~y[order]][:normals], order[y[order]][:cancers]])
    return cohort.take(train), cohort.take(~np.isin(patients, patients[train]))


def balanced_error(fitted, test):
    return 1 - call_metrics(test.is_cancer, fitted.predict(test.expression))["balanced_accuracy"]


def one_split(cohort, seed):
    train, test = split(cohort, seed)
    fits = {name: fit_cohort(selector, train) for name, selector in selectors(seed).items()}
    errors = {name: balanced_error(fitted, test) for name, fitted in fits.items()}
    return errors | {"paper: no marker": not fits["paper"].markers_}


def errors():
    """A row for each cohort and split, and a column for each selector."""
    tables = {
        name: pd.DataFrame(parallel_map(partial(one_split, load_cohort(name)), range(SPLITS)))
        for name in TUNING + CONFIRMING
    }
    return pd.concat(tables, names=["cohort", "split"]).astype(float)


def measure():
    table = errors()
    means = table.groupby("cohort", sort=False).mean()
    groups = {"tuning": TUNING, "confirming": CONFIRMING, "all": TUNING + CONFIRMING}
    lead = means["lasso, 5"] - means["default"]
    for name, cohorts in groups.items():
        means.loc[f"mean, {name}"] = means.loc[cohorts].mean()
    yield means.reset_index()
    yield [
        {
            "cohorts": name,
            "lead over the lasso": lead[cohorts].mean(),
            "standard error over cohorts": lead[cohorts].sem(),
            "ahead on": f"{(lead[cohorts] > 0).sum()} of {len(cohorts)}",
        }
        for name, cohorts in groups.items()
    ]
