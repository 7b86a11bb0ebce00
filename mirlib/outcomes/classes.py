"""Named classes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from mirlib.errors import InputError
from mirlib.outcomes import measures
from mirlib.outcomes.base import Outcome
from mirlib.splits import NORMAL_AND_CANCER, shuffle_labels
from mirlib.wording import joined


@dataclass(frozen=True, eq=False)
class Classes(Outcome):
    """`values` is a categorical Series of the classes' names, with NaN where there is none."""

    column: str = ""  # of the sheet
    calls: tuple[str, ...] = ()  # a panel's words for the classes, in their order
    versus_normal: bool = False  # whether these are normal tissue and cancer, in that order

    @staticmethod
    def of(
        codes: pd.Series,
        names: Sequence[str] = NORMAL_AND_CANCER,
        column: str = "",
        calls: Sequence[str] = (),
        versus_normal: bool = False,
    ) -> "Classes":
        """From each sample's position in `names`. With two, a mask will do; a gap is no class."""
        from mirlib.outcomes.several import MOST_CLASSES, SeveralClasses

        positions = codes.astype(float).fillna(-1).to_numpy(dtype=int)
        labels = pd.Categorical.from_codes(positions, pd.Index(names, dtype=object))
        versus_normal |= tuple(names) == NORMAL_AND_CANCER
        values = pd.Series(labels, codes.index, name="class")
        if len(names) > MOST_CLASSES:
            raise InputError(f"mirlib compares at most {MOST_CLASSES} classes, not {len(names)}.")
        kind = SeveralClasses if len(names) > 2 else TwoClasses
        return kind(values, column, tuple(calls or names), versus_normal)

    @property
    def names(self) -> list[str]:
        return self.strata.categories.tolist()

    @property
    def counts(self) -> dict[str, int]:
        """Each class's number of samples."""
        return {name: int(n) for name, n in self.values.value_counts(sort=False).items()}

    @property
    def chance(self) -> float:
        return 1 / len(self.names)

    @property
    def columns(self) -> list[str]:
        return [self.column]

    @property
    def strata(self) -> pd.Categorical:
        return self.values.array

    def shuffled(
        self, patients: np.ndarray, rng: np.random.Generator, blocks: np.ndarray | None = None
    ) -> Self:
        codes = shuffle_labels(self.strata.codes, patients, rng, blocks)
        labels = pd.Categorical.from_codes(codes, dtype=self.strata.dtype)
        return replace(self, values=pd.Series(labels, self.values.index, name="class"))

    def regression(self) -> Any:
        from sklearn.linear_model import LogisticRegression

        return LogisticRegression(class_weight="balanced", max_iter=1000)

    def __str__(self) -> str:
        if not self.known.any():
            return f"{len(self.values):,} samples"
        return joined(f"{count:,} {name}" for name, count in self.counts.items()) + " samples"


class TwoClasses(Classes):
    """The second class is the positive one: a score above zero calls it."""

    kind: ClassVar[str] = "two classes"
    headline: ClassVar[list[str]] = measures.HEADLINE

    @property
    def y(self) -> np.ndarray:
        return self.strata.codes == 1

    def scored(self, fitted: Any, X: Any) -> dict[str, np.ndarray]:
        return {"positive": self.y, "score": positive_score(fitted, X)}

    estimate = staticmethod(measures.estimate)
    advantage = staticmethod(measures.advantage)
    statistic = staticmethod(measures.mean_auc)
    gain = staticmethod(measures.auc_gain)
    point_estimates = staticmethod(measures.point_estimates)


def positive_score(classifier: Any, X: Any) -> np.ndarray:
    """Any fitted classifier's score, above zero for the second of its two classes."""
    if hasattr(classifier, "decision_function"):
        return classifier.decision_function(X)
    if hasattr(classifier, "predict_proba"):
        return 2 * classifier.predict_proba(X)[:, 1] - 1
    return 2.0 * classifier.predict(X) - 1
