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


Model = Annotated[Svm | Linear | Ratio | Discriminant, Field(discriminator="kind")]


def model_of(selector: Any, sign: float) -> Svm | Linear | Ratio:
    """A fitted selector's classifier, with its scores multiplied by `sign`."""
    fitted: Any = getattr(selector, "classifier_", None)
    if is_ratio(selector) and fitted is not None:
        weights = (sign * selector.weights_).tolist()
        return Ratio(intercept=sign * selector.intercept_, weights=weights)
    if getattr(selector, "protocol", None) == "paper":
        fitted = None  # it standardises each sample on miRNAs outside the panel
    if hasattr(fitted, "bias"):
        return Linear(intercept=sign * fitted.bias, coefficients=(sign * fitted.weights).tolist())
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
        intercept=sign * fitted.intercept_[0],
        coefficients=(sign * fitted.dual_coef_[0, order]).tolist(),
        support_vectors=fitted.support_vectors_[order].tolist(),
    )
