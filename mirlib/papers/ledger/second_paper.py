"""The claims of Mukhopadhyay and Maulik (2013) about their search, and their measurement."""

from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.metrics import roc_auc_score

from mirlib.cohort import Cohort
from mirlib.features.detection import Detection
from mirlib.features.differential import differences
from mirlib.metrics import call_metrics
from mirlib.names.matching import counterparts
from mirlib.papers.ledger.named_markers import NAMED
from mirlib.papers.ledger.sources import noise_like
from mirlib.papers.ledger.verdicts import NOISE, ORDERS, PAPERS_ORDER, REAL, Claim, above, within
from mirlib.parallel import parallel_map
from mirlib.procedure import fit_cohort
from mirlib.selection.methods import rivals
from mirlib.selection.moga import MOGASelector
from mirlib.splits import half_split
from mirlib.validation.comparison import TABLE_II
from mirlib.validation.randomisation import randomisation_test

SEARCH, RIVALS = "MOGA", ["SNR", "t-test", "rank-sum", "LASSO SVM", "SCAD SVM"]
OTHER_RATES = [{"crossover": 0.85, "mutation": 0.05}, {"crossover": 0.95, "mutation": 0.15}]
FURTHER_RUNS = 2
AUC = 0.9583
LEADS = "The panel leads every rival in"

CLAIMS = [
    Claim("filtered", "Share of miRNAs that pass the SNR filter", "0.46", within(0.41, 0.51)),
    Claim("markers", "Markers found", "5", within(2.5, 10)),
    Claim("least_frequency", "Share of runs that chose each marker", "0.6 to 1", within(0.6)),
    Claim("share_down", "Share of markers that are lower in tumours", "1", within(1)),
    Claim("named", "Named markers that are found again", "4", within(2)),
    Claim(f"auc {SEARCH}", "Test AUC", f"{AUC}", within(AUC - 0.05)),
    Claim("lead_auc", f"{LEADS} AUC", "best", within(0)),
    Claim("lead_accuracy", f"{LEADS} accuracy", "best", within(0)),
    Claim("lead_sensitivity", f"{LEADS} sensitivity", "best", within(0)),
    Claim("lead_specificity", f"{LEADS} specificity", "best", within(0)),
    Claim("lead_f1", f"{LEADS} F-measure", "best", within(0)),
    Claim("p", "Randomisation test's p", "significant", within(high=0.05)),
    Claim("lead_p", "That p is below SNR's, by", "lower", above(0)),
    Claim("auc_range", "Change in AUC with crossover and mutation", "robust", within(high=0.05)),
    Claim("new_in_union", "New miRNAs in runs after the tenth", "0", within(high=0)),
    Claim("size LASSO SVM", "miRNAs that LASSO keeps", "95", within(47.5, 190)),
    Claim("size SCAD SVM", "miRNAs that SCAD keeps", "11", within(5.5, 22)),
    Claim("lead_size", "The panel is smaller than LASSO's and SCAD's, by", "smaller", above(0)),
    Claim("C", "Mean C (the stated range ends at 100)", "846.92", None),
]


def measure(cohort: Cohort, search: MOGASelector, seeds: Sequence[int]) -> pd.DataFrame:
    """The figures of one split for each seed and order, on the cohort and on noise of its shape.

    `search` is the paper's protocol, `prefiltered`. A split that finds no marker has NaN for all
    that needs one, and so counts against the claim.
    """
    trials = list(product((REAL, NOISE), ORDERS, seeds))
    table = pd.DataFrame(parallel_map(partial(_trial, cohort, search), trials, label="Splits"))
    return table.assign(**{claim.measure: np.nan for claim in CLAIMS if claim.measure not in table})


def filtered(cohort: Cohort, seen: np.ndarray) -> tuple[Cohort, float]:
    """The cohort standardised, and filtered by its rows `seen`; and the share above mean |SNR|."""
    X, y = cohort.expression.to_numpy(), cohort.outcome.y[seen]
    detection = Detection.learn(X[seen], y)
    Z = detection.filled(X, standardise=True)
    above_mean = detection.filtered(Z[seen], y, most=X.shape[1])
    levels = pd.DataFrame(Z, *cohort.expression.axes).iloc[:, above_mean[:100]]
    return cohort.with_levels(levels), len(above_mean) / detection.detected.sum()


def by_selector(figures: pd.DataFrame) -> pd.DataFrame:
    """The test AUCs on the real cohort: a row for each order and split, a column a selector."""
    real = figures[figures["data"] == REAL].set_index(["order", "seed"])
    names = [SEARCH, *RIVALS]
    return real[[f"auc {name}" for name in names]].set_axis(names, axis=1)


def _trial(cohort: Cohort, search: MOGASelector, trial: tuple[str, str, int]) -> dict[str, Any]:
    data, order, seed = trial
    cohort = noise_like(cohort, seed) if data == NOISE else cohort
    halves = half_split(cohort.outcome.y, cohort.patients, seed, cohort.samples.get("tissue"))
    ready, share = filtered(cohort, np.arange(len(cohort)) if order == PAPERS_ORDER else halves[0])
    train, test = map(ready.take, halves)
    found = fit_cohort(clone(search).set_params(random_state=seed), train)
    row = {"data": data, "order": order, "seed": seed, "filtered": share}
    row |= _panel(found, cohort.take(halves[0])) | _against_rivals(found, train, test, seed)
    return row | _stability(found, train, test, seed) if data == REAL else row


def _panel(found: MOGASelector, train: Cohort) -> dict[str, Any]:
    down = differences(train, found.markers_) < 0
    named = counterparts(NAMED.values(), train.expression).values()
    return {
        "markers": len(found.markers_),
        "panel": " ".join(found.markers_),
        "least_frequency": found.frequency_[found.markers_].min(),
        "share_down": down.mean(),
        "named": len(set(named) & set(found.markers_)),
        "C": found.C_,
    }


def _against_rivals(
    found: MOGASelector, train: Cohort, test: Cohort, seed: int
) -> dict[str, float]:
    """Table II. With no marker the rankers take five, and the search has no lead to measure."""
    unfitted = rivals(len(found.markers_) or 5, seed)
    fitted = {SEARCH: found} | {name: fit_cohort(unfitted[name], train) for name in RIVALS}
    table = pd.DataFrame({name: _scores(model, test) for name, model in fitted.items()})
    figures = {f"{measure} {name}": value for (measure, name), value in table.stack().items()}
    if not found.markers_:
        return figures
    lead = table.loc[TABLE_II, SEARCH] - table.loc[TABLE_II, RIVALS].max(axis=1)
    lead["size"] = table.loc["size", RIVALS[-2:]].min() - table.at["size", SEARCH]
    p, snr = (_strict_p(fitted[name], train, test, seed) for name in (SEARCH, "SNR"))
    return figures | {**lead.add_prefix("lead_"), "p": p, "lead_p": snr - p}


def _stability(found: MOGASelector, train: Cohort, test: Cohort, seed: int) -> dict[str, float]:
    """The test AUC's range over the ends of the paper's rates, and what further runs add."""
    others = [fit_cohort(clone(found).set_params(**rates), train) for rates in OTHER_RATES]
    aucs = [_scores(model, test)["auc"] for model in (found, *others)]
    again = {"n_runs": FURTHER_RUNS, "random_state": seed + 2**32}  # a seed that no split has
    further = fit_cohort(clone(found).set_params(**again), train)
    new = (further.frequency_ > 0) & (found.frequency_ == 0)
    anything = any(model.markers_ for model in (found, *others))
    return {"auc_range": np.ptp(aucs) if anything else np.nan, "new_in_union": new.sum()}


def _strict_p(model: Any, train: Cohort, test: Cohort, seed: int) -> float:
    """The paper's own p, which counts only the random panels that do strictly better."""
    return randomisation_test(model, train, test, seed=seed).share_better


def _scores(model: Any, test: Cohort) -> dict[str, float]:
    scores = model.decision_function(test.expression)
    auc = roc_auc_score(test.outcome.y, scores)
    return call_metrics(test.outcome.y, scores > 0) | {"auc": auc, "size": len(model.markers_)}
