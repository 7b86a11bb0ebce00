"""The multiobjective genetic algorithm as a scikit-learn estimator."""

from collections.abc import Callable, Sequence
from functools import partial
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.svm import SVC

from mirlib.errors import InputError
from mirlib.features.loading import unloaded
from mirlib.features.ranking import snr_filter
from mirlib.names.matching import find_columns, measured_by
from mirlib.parallel import parallel_map
from mirlib.selection import paper, ratio, robust, several
from mirlib.selection.base import PanelClassifier, default_size
from mirlib.selection.ratio_model import ZeroSum
from mirlib.selection.search import Search


class MOGASelector(PanelClassifier):
    """Choose a few miRNAs by NSGA-II around an SVM, and classify with them.

    `X` is samples x miRNAs on a log scale, and may have gaps. Filtering and scaling are learned in
    `fit`. One `random_state` gives one result, whatever `n_jobs` is. With three or more classes,
    the default protocol searches around a discriminant, and has `predict_proba`.

    Parameters
    ----------
    protocol : "robust"; "ratio" for a linear score whose weights sum to zero, which needs no
        normalising; or "paper" for the published recipe, which may find no marker at all.
    max_markers : the largest panel, denominators included; None is 5 for two classes, and one more
        for each further class. The paper's protocol has no limit.
    n_runs : independent runs, whose panels are merged into one.
    population, generations, crossover, mutation : of NSGA-II; None is the protocol's own value.
        `mutation` is the probability that a bit flips.
    force_in, force_out : names or column numbers that the panel must, or must not, hold.
    classifier : any scikit-learn classifier in place of the SVM. It is refitted for each left-out
        sample, which is about a thousand times slower.
    subsample : the most samples that one run sees; None is 100, or all for the paper's protocol.
    prefiltered : for the paper's protocol, `X` is already filtered and normalised.
    measurable : what the intended platform measures. Only those miRNAs, or their precursors or
        arms, may be chosen.
    specificity, sensitivity : one of them moves the cut-off to where new patients get that much on
        average, by cross-validation inside `fit`. `y` must then be True for the positive class.

    Attributes
    ----------
    markers_ : the panel's names, best first.
    frequency_ : for each miRNA, the share of runs that chose it.
    candidates_ : the columns that passed the filter.
    runs_ : each run's last front, pick and history.
    C_ : the mean of the runs' C.
    search_score_ : the balanced accuracy that the runs claim for their picks. It is optimistic.
    weights_, intercept_ : the ratio protocol's score is `intercept_ + X[markers_] @ weights_`.
    """

    def __init__(
        self,
        protocol: str = "robust",
        max_markers: int | None = None,
        n_runs: int = 10,
        population: int | None = None,
        generations: int | None = None,
        crossover: float = 0.9,
        mutation: float | None = None,
        force_in: Sequence[str | int] | None = None,
        force_out: Sequence[str | int] | None = None,
        classifier: Any = None,
        subsample: int | None = None,
        prefiltered: bool = False,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        measurable: Sequence[str] | None = None,
        specificity: float | None = None,
        sensitivity: float | None = None,
    ) -> None:
        self.protocol = protocol
        self.max_markers = max_markers
        self.n_runs = n_runs
        self.population = population
        self.generations = generations
        self.crossover = crossover
        self.mutation = mutation
        self.force_in = force_in
        self.force_out = force_out
        self.classifier = classifier
        self.subsample = subsample
        self.prefiltered = prefiltered
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.measurable = measurable
        self.specificity = specificity
        self.sensitivity = sensitivity

    @property
    def weights_(self) -> pd.Series:
        return pd.Series(self.classifier_.weights / self.scale_, self.markers_, name="weight")

    @property
    def intercept_(self) -> float:
        return float(self.classifier_.bias - self.weights_.to_numpy() @ self.mean_) - self.cut_off_

    def _takes_several(self) -> bool:
        return self.protocol == "robust" and self.classifier is None

    def _choose(self, X: np.ndarray, y: np.ndarray, patients: np.ndarray) -> np.ndarray:
        self._check_settings()
        self.max_markers_ = self.max_markers or default_size(len(self.classes_))
        self.search_ = self._search(X, y, patients)
        self.candidates_ = self.search_.candidates
        seeds = np.random.default_rng(self.random_state).integers(2**63, size=self.n_runs)
        self.runs_ = parallel_map(self.search_.run, seeds, self.n_jobs, label="Search runs")
        frequency = np.zeros(X.shape[1])
        frequency[self.candidates_] = self.search_.frequency(self.runs_)
        self.frequency_ = pd.Series(frequency, index=self._names(), name="frequency")
        self.C_ = float(np.mean([run.C for run in self.runs_]))
        self.search_score_ = float(np.mean([run.score for run in self.runs_]))
        return self.candidates_[self.search_.consensus(self.runs_)]

    def _search(self, X: np.ndarray, y: np.ndarray, patients: np.ndarray) -> Search:
        """Filter the miRNAs, and set the protocol up on those that pass."""
        forced, pool = self._forced_and_free()
        build: Callable[..., Search]
        settings: dict[str, Any]
        if self.protocol == "paper":
            passed = np.arange(len(pool)) if self.prefiltered else snr_filter(X[:, pool], y)
            columns = np.r_[forced, pool[passed]]
            build = partial(paper.PaperSearch, largest=len(columns))
            settings = {"population": 50, "generations": 100, "mutation": 0.1, "subsample": len(y)}
        elif self.protocol == "ratio":
            assays = ratio.Candidates.of(X, y, forced, pool, self.max_markers_)
            columns, largest = assays.columns, min(self.max_markers_, len(assays.columns))
            build = partial(
                ratio.RatioSearch, largest=largest, trust=assays.trust, noise=assays.noise
            )
            mutation = 1 / (len(columns) + 1)
            settings = {"population": 24, "generations": 12, "mutation": mutation}
            settings["subsample"] = len(y)
        elif len(self.classes_) > 2:
            size = self.max_markers_
            passed, trust = several.shortlist(X, y, self.detection_.detected, pool, size)
            columns = np.r_[forced, passed]
            largest, mutation = min(size, len(columns)), 1 / (len(columns) + 1)
            build = partial(several.SeveralSearch, largest=largest, trust=trust[columns])
            settings = {"population": 30, "generations": 20, "mutation": mutation}
            settings["subsample"] = len(y)
        else:
            trust = robust.trust(X, y, self.detection_.detected)
            passed = robust.shortlist(X[:, pool], y, trust[pool], self.max_markers_)
            columns = np.r_[forced, pool[passed]]
            largest = min(self.max_markers_, len(columns))
            build = partial(robust.RobustSearch, largest=largest, trust=trust[columns])
            mutation = 1 / (len(columns) + 1)
            settings = {"population": 30, "generations": 20, "mutation": mutation, "subsample": 100}
        settings |= {name: value for name in settings if (value := getattr(self, name)) is not None}
        settings |= {"crossover": self.crossover, "classifier": self.classifier}
        levels = assays.levels if self.protocol == "ratio" else X[:, columns]
        return build(levels, y, patients, columns, len(forced), **settings)

    def _forced_and_free(self) -> tuple[np.ndarray, np.ndarray]:
        """The columns that every panel holds, and those that the search may add."""
        forced = find_columns(self._names(), self.force_in, "force_in")
        barred = find_columns(self._names(), self.force_out, "force_out")
        if len(both := np.intersect1d(forced, barred)):
            raise InputError(f"{self._names()[both[0]]} is in both force_in and force_out.")
        if self.protocol != "paper" and len(forced) > self.max_markers_:
            raise InputError(f"force_in has {len(forced)} miRNAs: raise max_markers to hold them.")
        allowed = np.flatnonzero(self.detection_.detected | self.prefiltered)
        if self.measurable is not None:
            allowed = allowed[measured_by(self._names()[allowed], self.measurable)]
        free = np.setdiff1d(allowed, np.r_[forced, barred])
        if not len(free):
            raise InputError("force_in and force_out leave no detected miRNA to choose from.")
        return forced, free

    def prepared(self, X: np.ndarray) -> np.ndarray:
        return self.detection_.filled(X, self.protocol == "paper" and not self.prefiltered)

    def _to_choose_from(self, X: np.ndarray) -> np.ndarray:
        return X if self.protocol == "ratio" else self.prepared(X)  # gaps tell what is faint

    def _marker_levels(self, X: np.ndarray) -> np.ndarray:
        if self.protocol == "ratio":
            return unloaded(X[:, self.panel_], self.detection_.medians[self.panel_])
        return super()._marker_levels(X)

    def _classifier(self) -> Any:
        if isinstance(self.search_, ratio.RatioSearch):
            own = pd.Index(self.candidates_).get_indexer(self.panel_)
            return ZeroSum(self.scale_, self.search_.trust[own], self.search_.noise[own])
        if not len(self.panel_):
            return DummyClassifier(strategy="uniform")  # scores 0, so that every call is normal
        if self.classifier is not None:
            return clone(self.classifier)
        if self.protocol == "paper":
            return SVC(C=self.C_, gamma=paper.GAMMA / len(self.panel_))
        return super()._classifier()

    def _check_settings(self) -> None:
        if self.protocol not in ("robust", "ratio", "paper"):
            raise InputError(
                f'protocol must be "robust", "ratio" or "paper", not {self.protocol!r}.'
            )
        if self.protocol == "ratio" and self.classifier is not None:
            raise InputError(
                "The ratio protocol has its own linear score, and takes no classifier."
            )
        counts = {"max_markers": 1, "n_runs": 1, "population": 1, "generations": 0, "subsample": 4}
        counts["max_markers"] += self.protocol == "ratio"
        for name, least in counts.items():
            value = getattr(self, name)
            if value is not None and not (isinstance(value, Integral) and int(value) >= least):
                raise InputError(f"{name} must be a whole number from {least} up, not {value!r}.")
        for name in ("crossover", "mutation"):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, Real) and 0 <= float(value) <= 1):
                raise InputError(f"{name} must be a probability, not {value!r}.")
