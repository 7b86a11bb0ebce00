"""The paper's rules. Each says where the left-out values `u` are called cancer.

For one miRNA and one class of the training samples:

    distance  d = |u - mean| / SD
    spread    t = mean(|x - mean|) / SD

With SD 0, t is 0, and d is 0 at the mean and infinite elsewhere.
"""

from collections.abc import Callable

import numpy as np

from mirlib.papers.single.summary import ClassSummary

Rule = Callable[[np.ndarray, ClassSummary, ClassSummary], np.ndarray]

TIE = 1e-10  # closer than this many SDs is equal, so that rounding never breaks a tie
WEIGHT_STEP = 0.1


def method1(u: np.ndarray, normal: ClassSummary, cancer: ClassSummary) -> np.ndarray:
    """d_n > d_c (equations 1 to 8)."""
    return _distance(u, normal) > _distance(u, cancer) + TIE


def method2(u: np.ndarray, normal: ClassSummary, cancer: ClassSummary) -> np.ndarray:
    """d_n - t_n > d_c - t_c (equations 13 to 20)."""
    return _distance(u, normal) - _spread(normal) > _distance(u, cancer) - _spread(cancer) + TIE


def method3(u: np.ndarray, normal: ClassSummary, cancer: ClassSummary) -> np.ndarray:
    """d_c <= w t_c, with the first w of 1, 1.1, ... that admits all training cancers (21 to 24)."""
    steps = np.ceil((_ratio(cancer.reach, cancer.deviation) - 1 - TIE) / WEIGHT_STEP)
    weight = 1 + WEIGHT_STEP * np.maximum(steps, 0)
    return np.abs(u - cancer.mean) <= (weight + TIE) * cancer.deviation  # the SD cancels


def fold_change(u: np.ndarray, normal: ClassSummary, cancer: ClassSummary) -> np.ndarray:
    """u at or past the cancer mean: above if F = (mean_c/SD_c) / (mean_n/SD_n) > 1, below if < 1.

    F has no meaning unless both means are positive, and the call is then normal.
    """
    log_f = np.log(fold_ratio(normal, cancer))
    return _past_cancer_mean(u, np.where(np.abs(log_f) > TIE, log_f, 0), cancer)


def plain_direction(u: np.ndarray, normal: ClassSummary, cancer: ClassSummary) -> np.ndarray:
    """The fold-change rule with the direction of mean_c - mean_n in place of F's."""
    return _past_cancer_mean(u, _shift(normal, cancer), cancer)


def midpoint(u: np.ndarray, normal: ClassSummary, cancer: ClassSummary) -> np.ndarray:
    """u is nearer to the cancer mean than to the normal mean."""
    margin = np.abs(u - normal.mean) - np.abs(u - cancer.mean)
    return margin > TIE * (normal.sd + cancer.sd)


RULES: dict[str, Rule] = {
    rule.__name__: rule
    for rule in (method1, method2, method3, fold_change, plain_direction, midpoint)
}


def apply_rule(rule: Rule, u: np.ndarray, normal: ClassSummary, cancer: ClassSummary) -> np.ndarray:
    """The rule's calls. A gap, or a class with under 2 values, compares as NaN: not cancer."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return rule(u, normal, cancer)


def fold_ratio(normal: ClassSummary, cancer: ClassSummary) -> np.ndarray:
    """The paper's fold change F; NaN unless both means are positive."""
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = (cancer.mean / cancer.sd) / (normal.mean / normal.sd)
    return np.where((normal.mean > 0) & (cancer.mean > 0), ratio, np.nan)


def _distance(u: np.ndarray, summary: ClassSummary) -> np.ndarray:
    return _ratio(np.abs(u - summary.mean), summary.sd)


def _spread(summary: ClassSummary) -> np.ndarray:
    return _ratio(summary.deviation, summary.sd)


def _ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """part / whole, where 0 / 0 is 0."""
    ratio = part / whole
    return ratio if whole.all() else np.where((part == 0) & (whole == 0), 0.0, ratio)


def _shift(normal: ClassSummary, cancer: ClassSummary) -> np.ndarray:
    shift = cancer.mean - normal.mean
    return np.where(np.abs(shift) > TIE * (normal.sd + cancer.sd), shift, 0)


def _past_cancer_mean(u: np.ndarray, way: np.ndarray, cancer: ClassSummary) -> np.ndarray:
    return (way != 0) & (np.sign(way) * (u - cancer.mean) >= -TIE * cancer.sd)
