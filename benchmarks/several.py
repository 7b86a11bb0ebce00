"""Panels for three or more classes: balanced error on unseen patients, time, and strangers."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from mlxtend.feature_selection import SequentialFeatureSelector
from sklearn.feature_selection import f_classif
from sklearn.metrics import balanced_accuracy_score

from benchmarks.timing import timed
from mirlib import MOGASelector, Panel, fit_cohort, load_cohort, workers
from mirlib.downloads import fetch
from mirlib.features.ranking import standardised
from mirlib.outcomes.classes import Classes
from mirlib.panel.predict import predict
from mirlib.selection.base import smooth_svm
from mirlib.selection.rivals import AnovaSelector, GroupLassoSelector

CANCERS = ["normal", "Wilms Tumor", "melanoma", "lung cancer", "prostate cancer"]
DISEASES = ["myocardial_infarction", "sarcoidosis", "psoriasis", "pancreatitis"]
HISTOLOGY = ["normal", "adenocarcinoma", "squamous cell carcinoma", "small cell lung carcinoma"]


def blood(*classes):
    path = fetch("GSE61741_series_matrix.txt.gz")
    return load_cohort(path, labels="disease", classes=classes, scale="linear")


def organs(label):
    """Of `six-tissues-all`, the samples to which `label(tissue, is_cancer)` gives a class."""
    cohort = load_cohort("six-tissues-all")
    labels = pd.Series(map(label, cohort.samples["tissue"], cohort.is_cancer), cohort.samples.index)
    codes, names = pd.factorize(labels)
    outcome = Classes.of(pd.Series(codes, labels.index), list(names))
    return replace(cohort, outcome=outcome).take(codes >= 0)


def histology():
    path = fetch("GSE74190_family.soft.gz")
    cohort = load_cohort(path, labels="title", classes=HISTOLOGY)
    return replace(cohort, patients=cohort.samples["title"].str.rpartition("_")[2])


TASKS = {  # the cohort and the panel's size; the settings were chosen on the first three
    "six-tumours": (lambda: load_cohort("six-tumours"), 5),
    "breast-subtypes": (lambda: load_cohort("breast-subtypes"), 5),
    "blood, five cancers and controls": (lambda: blood(*CANCERS, "ductal adenocarcinoma"), 8),
    "tumours, with lung for liver": (lambda: organs(lambda t, cancer: t if cancer else None), 5),
    "six normal tissues": (lambda: organs(lambda t, cancer: None if cancer else t), 4),
    "six organs, normal or tumour": (lambda: organs(lambda t, cancer: f"{t} {cancer}"), 8),
    "lung histology, arrays": (histology, 5),
    "blood, four other diseases": (lambda: blood(*DISEASES), 5),
}


@cache
def task(name):
    return TASKS[name][0]()


def split(cohort, each, seed):
    """Up to `each` training samples a class, and 70% at most. Their patients are not tested."""
    rng, y = np.random.default_rng(seed), cohort.outcome.y
    rank = pd.Series(rng.random(cohort.patients.nunique()), cohort.patients.unique())
    order = np.argsort(rank[cohort.patients].to_numpy(), kind="stable")
    classes = [order[y[order] == code] for code in np.unique(y)]
    train = np.concatenate([rows[: min(each, int(0.7 * len(rows)))] for rows in classes])
    unseen = ~cohort.patients.isin(cohort.patients.iloc[train])
    return cohort.take(np.sort(train)), cohort.take(unseen)


def mrmr(Z, y, size):
    """Ding and Peng's quotient of F and the mean correlation with the miRNAs already chosen."""
    F, alike = f_classif(Z, y)[0], np.abs(np.corrcoef(Z.T))
    panel = [F.argmax()]
    while len(panel) < size:
        merit = F / alike[panel].mean(axis=0).clip(1e-3)
        merit[panel] = -1
        panel.append(merit.argmax())
    return panel


def forward(Z, y, size):
    search = SequentialFeatureSelector(smooth_svm(size), size, scoring="balanced_accuracy", cv=3)
    return list(search.fit(Z, y).k_feature_idx_)


def trial(name, each, seed):
    (train, test), size = split(task(name), each, seed), TASKS[name][1]
    y, error = train.outcome.y, lambda calls: 1 - balanced_accuracy_score(test.outcome.y, calls)
    ours, seconds = timed(fit_cohort, MOGASelector(max_markers=size, random_state=seed), train)
    X, new = (ours.prepared(part.expression.to_numpy()) for part in (train, test))
    lasso = fit_cohort(GroupLassoSelector(size), train)
    Z = standardised(X[:, lasso.candidates_])
    wrapped, theirs = timed(forward, Z, y, size)
    panels = {
        "ANOVA": fit_cohort(AnovaSelector(size), train).panel_,
        "group lasso": lasso.panel_,
        "mRMR": lasso.candidates_[mrmr(Z, y, size)],
        "mlxtend": lasso.candidates_[wrapped],
        "all miRNAs": np.flatnonzero(ours.detection_.detected),
    }
    row = {"mirlib": error(ours.predict(test.expression))}
    swapped = ours.candidates_[ours.search_.best_among(np.arange(len(ours.candidates_)))]
    ours.panel_ = swapped
    row["no NSGA-II"] = error(
        ours.first_markers(size, train.expression, y).predict(test.expression)
    )
    for peer, columns in panels.items():
        mean, sd = X[:, columns].mean(axis=0), X[:, columns].std(axis=0, ddof=1)
        svm = smooth_svm(len(columns)).fit((X[:, columns] - mean) / sd, y)
        row[peer] = error(svm.predict((new[:, columns] - mean) / sd))
    row["group lasso, our classifier"] = error(lasso.predict(test.expression))
    return row | {"seconds": seconds, "mlxtend's": theirs}


def errors(names, each, splits):
    rows = {n: pd.DataFrame(trial(n, each, 100 + s) for s in range(splits)).mean() for n in names}
    table = pd.DataFrame(rows).T
    faster = (table.pop("mlxtend's") / table.pop("seconds")).map("{:.0f}".format)
    table.insert(0, "markers", [str(TASKS[name][1]) for name in names])
    return table.assign(**{"times faster than mlxtend": faster}).reset_index(names="task")


def strangers(each):
    """Each tissue of `six-tumours` is left out of training in turn."""
    cohort, rows = task("six-tumours"), []
    for absent in cohort.classes.names:
        labels = cohort.outcome.values.cat.remove_categories(absent)
        known = replace(cohort, outcome=Classes.of(labels.cat.codes, list(labels.cat.categories)))
        train, test = split(known.take(labels.notna()), each, 0)
        panel = Panel.from_fit(fit_cohort(MOGASelector(random_state=0), train), train)
        row = {"left out": absent}
        for kind, columns in (("profile", slice(None)), ("markers", panel.markers)):
            own, other = (
                predict(panel, part.with_levels(part.expression.loc[:, columns])).calls
                for part in (test, cohort.take(labels.isna()))
            )
            row[f"its no-calls, {kind}"] = (other["call"] == "").mean()
            row[f"the others', {kind}"] = (own["call"] == "").mean()
        called = own["call"] != ""
        row["right"] = (own["call"] == test.outcome.values.astype(str))[called].mean()
        rows.append(row | {"mean probability": own["probability"].mean()})
    table = pd.DataFrame(rows)
    return pd.concat([table, table.iloc[:, 1:].mean().to_frame().T]).fillna("mean")


def measure():
    with workers(1):
        fit_cohort(MOGASelector(n_runs=1), split(task("six-tumours"), 5, 0)[0])  # compiles
        yield strangers(100)
        yield errors(TASKS, 20, 10)
        yield errors(list(TASKS)[:3], 150, 8)
