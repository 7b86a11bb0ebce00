"""How often the nested estimate's 95% intervals hold the truth, over simulated studies.

A study draws its patients from a large simulated population. The truth is what the panel fitted on
the whole study scores on everybody else.
"""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from mirlib.metrics import call_metrics
from mirlib.outcomes.measures import HEADLINE
from mirlib.parallel import parallel_map
from mirlib.procedure import fit_cohort
from mirlib.reading.simulated import simulate
from mirlib.selection.rivals import SNRSelector
from mirlib.splits import patient_classes
from mirlib.validation.leaks import with_repeats
from mirlib.validation.nested import nested_validation

POPULATION, MIRNAS, MARKERS, STUDIES = 2000, 100, 5, 200
# The markers' effect in SDs, samples a patient, and patients: normal only, cancer only, paired.
DESIGNS = {
    "noise, 20 + 20": (0.0, 1, (20, 20, 0)),
    "noise, 20 + 20, 3 samples each": (0.0, 3, (20, 20, 0)),
    "noise, 20 pairs": (0.0, 1, (0, 0, 20)),
    "weak markers, 30 + 30": (0.7, 1, (30, 30, 0)),
    "fair markers, 20 + 20, 3 samples each": (1.2, 3, (20, 20, 0)),
    "fair markers, 8 + 60": (1.2, 1, (8, 60, 0)),
    "fair markers, 6 + 6": (1.2, 1, (6, 6, 0)),
    "strong markers, 20 pairs": (2.0, 1, (0, 0, 20)),
}


def study(population, counts, seed):
    """Whether each interval held the truth, and the balanced accuracy's error and width."""
    rng, patients = np.random.default_rng(seed), pd.factorize(population.patients)[0]
    kinds = patient_classes(population.outcome.y, patients) @ [1, 2]
    drawn = [rng.permutation(np.flatnonzero(kinds == k + 1))[:n] for k, n in enumerate(counts)]
    inside = np.isin(patients, np.concatenate(drawn))
    cohort, rest = population.take(inside), population.take(~inside)
    scores = fit_cohort(SNRSelector(), cohort).decision_function(rest.expression)
    truth = call_metrics(rest.is_cancer, scores > 0) | {
        "auc": roc_auc_score(rest.is_cancer, scores)
    }
    found = nested_validation(SNRSelector(), cohort, seed=seed).estimate
    held = {m: found.at[m, "low"] <= truth[m] <= found.at[m, "high"] for m in HEADLINE}
    point, low, high = found.loc["balanced_accuracy"]
    return held | {"bias": point - truth["balanced_accuracy"], "width": high - low}


def coverage(design):
    effect, times, counts = DESIGNS[design]
    n_pairs = POPULATION if counts[2] else 0
    population = simulate(POPULATION, POPULATION, MIRNAS, MARKERS, effect=effect, n_pairs=n_pairs)
    population = with_repeats(population, times)
    rows = parallel_map(partial(study, population, counts), range(STUDIES), label=design)
    return pd.DataFrame(rows).mean()


def measure():
    yield [{"design": design, **coverage(design)} for design in DESIGNS]
