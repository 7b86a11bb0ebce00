"""Choosing a prognostic panel: the search, and its rivals."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import lars_path_gram
from sklearn.utils import Tags

from mirlib.errors import InputError
from mirlib.features.ranking import standardised, strongest
from mirlib.outcomes.concordance import c_index
from mirlib.outcomes.survival import risk_shares
from mirlib.selection import cox, rivals, robust
from mirlib.selection.analytic import AnalyticSearch
from mirlib.selection.base import PanelClassifier
from mirlib.selection.moga import MOGASelector

DOUBT = 1.5  # standard errors taken off the z of the faintest miRNA


class Prognostic(PanelClassifier):
    """A selector whose `y` has the columns `time` and `event`. Its steps get the events as `y`."""

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The risk score. Above zero is the high-risk group, as half of the training part was."""
        return self.decision_function(X)

    def score(self, X: ArrayLike, y: Any) -> float:
        """Harrell's C."""
        return c_index(*times_and_events(y), self.predict(X))

    def _training_data(self, X: ArrayLike, y: Any) -> tuple[np.ndarray, np.ndarray]:
        self.time_, event = times_and_events(y)
        if event.sum() < 2:
            raise InputError(f"Choosing markers needs at least 2 events, and y has {event.sum()}.")
        return super()._training_data(X, event)

    def _learn_classes(self, labels: np.ndarray) -> np.ndarray:
        self.classes_ = np.array([False, True])
        return labels

    def _classifier(self) -> Any:
        return cox.RiskScore(self.time_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.estimator_type = tags.classifier_tags = None
        return tags


@dataclass(frozen=True)
class SurvivalSearch(AnalyticSearch):
    """`X` is standardised and clipped, and `y` is one stratum."""

    screen = "Cox's score test"
    around = "a second-order, ridge-penalised Cox likelihood of the early and the late events"
    time: np.ndarray
    event: np.ndarray

    def criterion(self, rows: np.ndarray) -> cox.Likelihood:
        return cox.Likelihood.of(self.X[rows], self.time[rows], self.event[rows], self.trust)

    def cost(self, objectives: np.ndarray) -> np.ndarray:
        return objectives[:, 0] + objectives[:, 1]

    def claim(self, objectives: np.ndarray) -> float:
        return np.nan  # a likelihood promises no C index


class SurvivalSelector(Prognostic, MOGASelector):
    """Choose a few miRNAs by NSGA-II around Cox's likelihood, and score patients' risk with them.

    `X` is samples x miRNAs on a log scale, and may have gaps. `y` has the columns `time` and
    `event` (1 or True for an event). The parameters, `markers_` and `frequency_` are those of
    `MOGASelector`. `weights_` is the risk that a log2 unit of each marker adds, within two SDs of
    its training mean.
    """

    protocol, classifier, subsample, prefiltered = "robust", None, None, False

    def __init__(
        self,
        max_markers: int | None = 5,
        n_runs: int = 10,
        population: int | None = None,
        generations: int | None = None,
        crossover: float = 0.9,
        mutation: float | None = None,
        force_in: Sequence[str | int] | None = None,
        force_out: Sequence[str | int] | None = None,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        measurable: Sequence[str] | None = None,
    ) -> None:
        self.max_markers = max_markers
        self.n_runs = n_runs
        self.population = population
        self.generations = generations
        self.crossover = crossover
        self.mutation = mutation
        self.force_in = force_in
        self.force_out = force_out
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.measurable = measurable

    def _search(self, X: np.ndarray, y: np.ndarray, patients: np.ndarray) -> SurvivalSearch:
        forced, pool = self._forced_and_free()
        columns = np.r_[forced, pool]
        levels = X[:, columns]
        Z = cox.clipped(standardised(levels))
        z = np.abs(cox.z_scores(Z, self.time_, y))
        trust = robust.believed(z, DOUBT / robust.DOUBT, levels.mean(axis=0), np.isfinite(z))
        wanted = max(robust.N_CANDIDATES, 2 * self.max_markers_)
        kept = np.r_[: len(forced), len(forced) + strongest((z * trust)[len(forced) :], wanted)]
        settings: dict[str, Any] = {"population": 30, "generations": 20}
        settings["mutation"] = 1 / (len(kept) + 1)
        settings |= {name: value for name in settings if (value := getattr(self, name)) is not None}
        return SurvivalSearch(
            Z[:, kept], np.zeros(len(y), dtype=int), patients, columns[kept], len(forced),
            largest=min(self.max_markers_, len(kept)), crossover=self.crossover, subsample=len(y),
            classifier=None, trust=trust[kept], time=self.time_, event=y, **settings,
        )  # fmt: skip

    def _classifier(self) -> Any:
        own = pd.Index(self.candidates_).get_indexer(self.panel_)
        return cox.RiskScore(self.time_, self.search_.trust[own])  # type: ignore[attr-defined]


class CoxScreen(Prognostic):
    """The usual recipe: the `n_markers` with the best Cox tests on their own; None keeps 100."""

    def __init__(self, n_markers: int | None = 5) -> None:
        self.n_markers = n_markers

    def _choose(self, X: np.ndarray, y: np.ndarray, patients: np.ndarray) -> np.ndarray:
        allowed = np.flatnonzero(self.detection_.detected)
        Z = cox.clipped(standardised(X[:, allowed]))
        best = strongest(cox.z_scores(Z, self.time_, y), rivals.N_CANDIDATES)
        self.candidates_ = allowed[best]
        return self.candidates_[self._pick(Z[:, best], y)]

    def _pick(self, Z: np.ndarray, event: np.ndarray) -> np.ndarray:
        return np.arange(Z.shape[1])[: self.n_markers]


class CoxLassoPath(CoxScreen):
    """The first `n_markers` to share the lasso's model, on the search's form of the likelihood."""

    n_markers: int

    def _pick(self, Z: np.ndarray, event: np.ndarray) -> np.ndarray:
        score, information = cox.slopes(Z, event, risk_shares(self.time_, event))
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            path = lars_path_gram(
                score, information, n_samples=1, method="lasso", max_iter=4 * self.n_markers + 8
            )[2]
        return strongest(rivals.first_with(path, self.n_markers), self.n_markers)


def times_and_events(y: Any) -> tuple[np.ndarray, np.ndarray]:
    """From a table or a structured array with `time` and `event`, or two columns in that order."""
    try:
        table = pd.DataFrame(y).rename(columns={0: "time", 1: "event"})
        time, event = table[["time", "event"]].to_numpy(dtype=float, na_value=np.nan).T
    except (KeyError, TypeError, ValueError):
        raise InputError("y must have two columns of numbers, time and event.") from None
    if not np.isin(event, (0, 1)).all():
        raise InputError("Each event in y must be 1 or True, or 0 or False for a censored patient.")
    if not (np.isfinite(time) & (time >= 0)).all():
        raise InputError("No time in y may be negative or missing.")
    return time, event == 1
