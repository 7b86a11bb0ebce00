"""How good a set of calls is. Cancer is the positive class."""

import numpy as np
from numpy.typing import ArrayLike


def call_metrics(y: ArrayLike, calls: ArrayLike) -> dict[str, float]:
    """The papers' measures of `calls`, pooled over miRNAs if they are samples x miRNAs.

    `f_score` is the first paper's F, the harmonic mean of sensitivity and specificity. `f1` is the
    second paper's F-measure, that of precision and recall. A ratio of 0 to 0 is 0.
    """
    cancer, called = np.asarray(y, dtype=bool), np.asarray(calls, dtype=bool)
    tp, fp = int(called[cancer].sum()), int(called[~cancer].sum())
    fn, tn = called[cancer].size - tp, called[~cancer].size - fp
    sensitivity, specificity = _ratio(tp, tp + fn), _ratio(tn, tn + fp)
    return {
        "sensitivity": sensitivity,
        "specificity": specificity,
        "accuracy": _ratio(tp + tn, called.size),
        "balanced_accuracy": (sensitivity + specificity) / 2,
        "f_score": _ratio(2 * sensitivity * specificity, sensitivity + specificity),
        "f1": _ratio(2 * tp, 2 * tp + fp + fn),
        "mcc": _ratio(tp * tn - fp * fn, ((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)) ** 0.5),
    }


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0
