"""What every kind of outcome knows: its strata, its shuffle, its measures and its words."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike


@dataclass(frozen=True, eq=False)
class Outcome(ABC):
    """`values` has a row for each sample.

    The measures take a table of held-out scores, with a row for each sample and repeat. It has
    the columns `repeat`, `fold` and `patient`, and those of `scored`.
    """

    values: Any  # a Series or a DataFrame

    kind: ClassVar[str]  # as notebooks declare it
    headline: ClassVar[list[str]]  # the first is the measure that the verdict rests on
    ranking: ClassVar[str] = "auc"  # the measure that `statistic` gives
    statistic_name: ClassVar[str] = "AUC"
    most_shuffled: ClassVar[int] = 200  # samples that the permutation test takes

    def take(self, rows: ArrayLike) -> Self:
        return replace(self, values=self.values.iloc[rows])

    def set_axis(self, samples: ArrayLike) -> Self:
        return replace(self, values=self.values.set_axis(samples))

    @property
    def known(self) -> np.ndarray:
        """Mask of the samples that have an outcome."""
        return pd.DataFrame(self.values).notna().all(axis=1).to_numpy()

    @property
    def targets(self) -> np.ndarray:
        """Samples x numbers that the `score...` columns of `scored` should rise with, in order."""
        indicators = np.eye(len(self.strata.categories))[self.strata.codes]
        return indicators[:, 1:] if indicators.shape[1] == 2 else indicators

    @property
    def chance(self) -> float:
        """What guessing scores on the first of the `headline` measures."""
        return 0.5

    def tables(
        self, scores: pd.DataFrame, covariates: pd.DataFrame | None = None
    ) -> dict[str, pd.DataFrame]:
        """What a first page shows beside the `estimate`, by name."""
        return {}

    @property
    @abstractmethod
    def columns(self) -> list[str]:
        """The sheet's columns that it was read from."""

    @property
    @abstractmethod
    def y(self) -> Any:
        """What an estimator is fitted on."""

    @property
    @abstractmethod
    def strata(self) -> pd.Categorical:
        """The named groups of which every part of a split gets its share."""

    @abstractmethod
    def shuffled(
        self, patients: np.ndarray, rng: np.random.Generator, blocks: np.ndarray | None = None
    ) -> Self:
        """The outcome after whole patients exchange theirs, within `blocks` of samples."""

    @abstractmethod
    def scored(self, fitted: Any, X: Any) -> dict[str, np.ndarray]:
        """Columns of these samples' truth, and of `fitted`'s scores for their levels `X`."""

    @abstractmethod
    def estimate(self, scores: pd.DataFrame) -> pd.DataFrame:
        """A row for each measure, with its `estimate` and the `low` and `high` of its interval."""

    @abstractmethod
    def advantage(self, scores: pd.DataFrame, other: pd.DataFrame) -> dict[str, float]:
        """The first measure of `scores` less that of `other`, which scored the same folds."""

    @abstractmethod
    def statistic(self, scores: pd.DataFrame) -> float:
        """What the permutation test compares; higher is better."""

    @abstractmethod
    def gain(self, scores: pd.DataFrame, other: pd.DataFrame) -> dict[str, float]:
        """As `advantage`, for the `statistic`."""

    @abstractmethod
    def point_estimates(self, scores: pd.DataFrame) -> dict[str, float]:
        """Those of the `headline` measures that these scores allow, though they lack a stratum."""

    @abstractmethod
    def regression(self) -> Any:
        """An unfitted linear model of the outcome, for a few standardised columns."""

    @abstractmethod
    def __str__(self) -> str:
        """Such as "42 normal and 42 cancer samples"."""
