"""Whether new patients get the target that a cut-off was set for, and a calibrated probability.

Each simulated study is a new cohort, and is judged on 1,000 + 1,000 further patients like its own.
"""

from functools import partial

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression

from mirlib import MOGASelector, Panel, fit_cohort, simulate
from mirlib.parallel import parallel_map
from mirlib.selection import SNRSelector
from mirlib.validation.leaks import with_repeats
from mirlib.validation.nested import nested_validation
from mirlib.validation.operating import sensitivity_at

NEW, MIRNAS, MARKERS, STUDIES = 1000, 100, 5, 40
METHODS = {
    "search": MOGASelector(random_state=0, n_jobs=1),
    "ratio": MOGASelector("ratio", random_state=0, n_jobs=1),
    "SNR": SNRSelector(),
}
# The markers' effect in SDs, patients a class, samples a patient, and the target.
DESIGNS = {
    "weak, 40 + 40": (0.7, 40, 1, "specificity", 0.95),
    "fair, 20 + 20": (1.2, 20, 1, "specificity", 0.95),
    "fair, 30 + 30, 2 samples each": (1.2, 30, 2, "sensitivity", 0.9),
    "noise, 30 + 30": (0.0, 30, 1, "sensitivity", 0.9),
}


def study(design, seed):
    effect, n, times, *_ = DESIGNS[design]
    everyone = with_repeats(simulate(n + NEW, n + NEW, MIRNAS, MARKERS, seed, effect=effect), times)
    inside = np.arange(len(everyone)) // times % (n + NEW) < n
    return everyone.take(inside), everyone.take(~inside)


def new_patients(design, method, seed):
    """Their share of right calls in the target's class, and their probabilities and classes."""
    (cohort, new), (measure, target) = study(design, seed), DESIGNS[design][3:]
    fitted = fit_cohort(clone(METHODS[method]).set_params(**{measure: target}), cohort)
    return judged(fitted, cohort, new, measure == "sensitivity")


def judged(fitted, cohort, new, side):
    scores, y = pd.Series(fitted.decision_function(new.expression)), new.outcome.y
    probability = Panel.from_fit(fitted, cohort).probability(scores).to_numpy()
    return ((scores > 0) == side)[y == side].mean(), probability, y


def calibration_error(probability, y):
    """The mean gap between probability and outcome, over ten equal ranges."""
    return np.abs(np.bincount((probability * 10).astype(int), probability - y)).sum() / len(y)


def summarised(results):
    got, probabilities, truths = zip(*results, strict=True)
    probability, y = np.concatenate(probabilities), np.concatenate(truths)
    slope = LogisticRegression(C=1e6).fit(logit(probability.clip(1e-9, 1 - 1e-9))[:, None], y)
    return {
        "got": np.mean(got),
        "standard error": np.std(got, ddof=1) / np.sqrt(len(got)),
        "worst tenth": np.quantile(got, 0.1),
        "calibration error": calibration_error(probability, y),
        "in one study": np.mean(list(map(calibration_error, probabilities, truths))),
        "slope": slope.coef_.item(),
    }


def simulated(design, method):
    results = parallel_map(partial(new_patients, design, method), range(STUDIES), label=design)
    asked = "{} {}".format(*DESIGNS[design][3:])
    return {"design": design, "method": method, "asked": asked} | summarised(results)


def interval_holds(design, seed):
    cohort, new = study(design, seed)
    scores, y = fit_cohort(SNRSelector(), cohort).decision_function(new.expression), new.outcome.y
    truth = np.mean(scores[y] > np.quantile(scores[~y], 0.95))
    point, low, high = sensitivity_at(nested_validation(SNRSelector(), cohort).scores).values()
    return {"truth": truth, "estimate": point, "covered": low <= truth <= high, "width": high - low}


def coverage(design):
    rows = parallel_map(partial(interval_holds, design), range(STUDIES), label=design)
    return {"design": design, **pd.DataFrame(rows).mean()}


def measure():
    yield [simulated(design, method) for design in DESIGNS for method in METHODS]
    yield [coverage(design) for design in DESIGNS]
