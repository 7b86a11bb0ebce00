"""The models that a panel can hold, tagged by `kind`. Most score standardised markers z."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, PositiveFloat
from scipy.spatial.distance import cdist

from mirlib.errors import InputError
from mirlib.panel.discriminant import Discriminant
from mirlib.panel.parts import Part, Rows, is_ratio


class Svm(Part):
    """score = intercept + sum_i coefficient_i exp(-gamma |z - support vector_i|^2)"""

    kind: Literal["svm"] = "svm"
    kernel: Literal["rbf"] = "rbf"
    C: PositiveFloat
    gamma: PositiveFloat
    intercept: float
    coefficients: list[float]
    support_vectors: Rows

    def score(self, z: np.ndarray) -> np.ndarray:
        kernel = np.exp(-self.gamma * cdist(z, self.support_vectors, "sqeuclidean"))
        # No matrix product: its rounding would depend on the number of samples.
        return (kernel * self.coefficients).sum(axis=1) + self.intercept

    def marker_rows(self) -> list[list[float]]:
        """The lists that need one value for each marker."""
        if len(self.coefficients) != len(self.support_vectors):
            raise ValueError("the SVM needs one coefficient for each support vector")
        return self.support_vectors


class Linear(Part):
    """score = intercept + sum_j coefficient_j z_j"""

    kind: Literal["linear"] = "linear"
    intercept: float
    coefficients: list[float]

    def score(self, z: np.ndarray) -> np.ndarray:
        return (z * self.coefficients).sum(axis=1) + self.intercept

    def marker_rows(self) -> list[list[float]]:
        return [self.coefficients]


class Risk(Part):
    """score = intercept + sum_j coefficient_j clip(z_j, -limit, limit); higher is more risk"""

    kind: Literal["risk"] = "risk"
    intercept: float
    coefficients: list[float]
    limit: PositiveFloat

    def score(self, z: np.ndarray) -> np.ndarray:
        return (z.clip(-self.limit, self.limit) * self.coefficients).sum(axis=1) + self.intercept

    def marker_rows(self) -> list[list[float]]:
        return [self.coefficients]


class Ratio(Part):
    """score = intercept + sum_j weight_j x_j, of log2 levels x. The weights sum to zero."""

    kind: Literal["ratio"] = "ratio"
    intercept: float
    weights: Annotated[list[float], Field(min_length=2)]

    def score(self, x: np.ndarray) -> np.ndarray:
        return (x * self.weights).sum(axis=1) + self.intercept

    def marker_rows(self) -> list[list[float]]:
        if abs(sum(self.weights)) > 1e-9 * max(1, *map(abs, self.weights)):
            raise ValueError("a ratio panel's weights must sum to zero")
        return [self.weights]


class Forest(Part):
    """score = 2 * the mean of the trees' shares of the positive class - 1 + intercept"""

    kind: Literal["forest"] = "forest"
    size: int
    intercept: float = 0.0
    # Each node: a marker, its cut, the nodes for z <= cut and above it (-1 in a leaf), the share.
    trees: Annotated[list[list[tuple[int, float, int, int, float]]], Field(min_length=1)]

    def score(self, z: np.ndarray) -> np.ndarray:
        z, total = z.clip(-1e6, 1e6).astype(np.float32), np.zeros(len(z))  # as scikit-learn does
        for marker, cut, low, high, share in (
            map(np.array, zip(*t, strict=True)) for t in self.trees
        ):
            node = np.zeros(len(z), dtype=int)
            while len(rows := np.flatnonzero(low[node] >= 0)):
                at = node[rows]
                node[rows] = np.where(z[rows, marker[at]] <= cut[at], low[at], high[at])
            total += share[node]
        return 2 * total / len(self.trees) - 1 + self.intercept

    def marker_rows(self) -> list[list[float]]:
        for tree in self.trees:
            forks = [(i, m, ends) for i, (m, _, *ends, _) in enumerate(tree) if ends[0] >= 0]
            sound = (0 <= m < self.size and i < min(e) <= max(e) < len(tree) for i, m, e in forks)
            if not tree or not all(sound):
                raise ValueError("a tree's nodes must name markers, and lead to later nodes")
        return [[0.0] * min(self.size, 10**6)]


Model = Annotated[Svm | Linear | Forest | Ratio | Risk | Discriminant, Field(discriminator="kind")]


def model_of(selector: Any, sign: float) -> Svm | Linear | Forest | Ratio | Risk:
    """A fitted selector's classifier, with its scores multiplied by `sign`."""
    from mirlib.selection.unfiltered import BestSingle, Hyperplane, RandomForest  # slow to import

    fitted: Any = getattr(selector, "classifier_", None)
    cut_off = selector.cut_off_
    if is_ratio(selector) and fitted is not None:
        weights = (sign * selector.weights_).tolist()
        return Ratio(intercept=sign * selector.intercept_, weights=weights)
    if getattr(selector, "protocol", None) == "paper":
        fitted = None  # it standardises each sample on miRNAs outside the panel
    if isinstance(selector, RandomForest):
        trees = [tree.tree_ for tree in fitted.estimators_]
        nodes = [
            zip(
                t.feature,
                t.threshold,
                t.children_left,
                t.children_right,
                t.value[:, 0, int(sign > 0)],
                strict=True,
            )
            for t in trees
        ]
        return Forest(
            size=fitted.n_features_in_, intercept=0 - sign * cut_off, trees=list(map(list, nodes))
        )
    if isinstance(selector, BestSingle):
        fitted = Hyperplane(fitted.coef_[0], fitted.intercept_[0])
    if hasattr(fitted, "limit"):
        return Risk(intercept=fitted.bias, coefficients=fitted.weights.tolist(), limit=fitted.limit)
    if hasattr(fitted, "bias"):
        weights = (sign * fitted.weights).tolist()
        return Linear(intercept=sign * (fitted.bias - cut_off), coefficients=weights)
    if getattr(fitted, "kernel", None) != "rbf" or not hasattr(fitted, "support_vectors_"):
        raise InputError(
            "Only a fitted rival, a ratio panel, or the default protocol and SVM, can be saved."
        )
    # scikit-learn's two named values; z has a variance of (n - 1) / n.
    n, size = fitted.shape_fit_
    gamma = {"auto": 1 / size, "scale": n / (n - 1) / size}.get(fitted.gamma, fitted.gamma)
    order = np.lexsort(fitted.support_vectors_.T)  # the cohort's order would identify the samples
    return Svm(
        C=fitted.C,
        gamma=gamma,
        intercept=sign * (fitted.intercept_[0] - cut_off),
        coefficients=(sign * fitted.dual_coef_[0, order]).tolist(),
        support_vectors=fitted.support_vectors_[order].tolist(),
    )
