"""The time to an event, such as death, which some patients had not had when last seen."""

import re
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from mirlib.outcomes import concordance, hazards
from mirlib.outcomes.base import Outcome
from mirlib.outcomes.bootstrap import interval, worth_of
from mirlib.splits import FEWEST_FOR_FOLDS, exchanged, patient_codes
from mirlib.wording import counted

GROUPS = ("low risk", "high risk")  # a score above zero calls the second
CONTRAST, SCORE = "high risk against low risk", "score, per SD"
FEWEST_AT_HORIZON = 5  # events up to it, and patients followed beyond it
_A_YEAR = {"day": 365, "week": 52, "month": 12, "year": 1}


@dataclass(frozen=True, eq=False)
class Survival(Outcome):
    """`values` has the columns `time` and `event`, 1 or 0. A higher score means more risk."""

    time_column: str = "time"
    event_column: str = "event"
    asked_horizons: tuple[float, ...] = ()
    middle: float | None = None  # the time that parts the strata, if hardly anybody is censored

    kind: ClassVar[str] = "survival"
    headline: ClassVar[list[str]] = ["c_index"]
    ranking: ClassVar[str] = "c_index"
    statistic_name: ClassVar[str] = "C index"
    most_shuffled: ClassVar[int] = 600  # prognosis is weak, and needs the patients

    @classmethod
    def of(cls, time: pd.Series, event: pd.Series, horizons: tuple[float, ...] = ()) -> Self:
        values = pd.DataFrame({"time": time, "event": event}, dtype=float)
        few = (values["event"] == 0).sum() < FEWEST_FOR_FOLDS
        middle = float(values["time"].median()) if few else None
        return cls(values, str(time.name), str(event.name), horizons, middle)

    @property
    def time(self) -> np.ndarray:
        return self.values["time"].to_numpy()

    @property
    def event(self) -> np.ndarray:
        return self.values["event"].to_numpy() == 1

    @property
    def events(self) -> int:
        return int(self.event.sum())

    @property
    def columns(self) -> list[str]:
        return [self.time_column, self.event_column]

    @property
    def y(self) -> np.ndarray:
        """In the form that scikit-survival's estimators take too."""
        table = pd.DataFrame({"event": self.event, "time": self.time})
        return np.asarray(table.to_records(index=False))

    @property
    def strata(self) -> pd.Categorical:
        second, names = self.event, ["censored", "event"]
        if self.middle is not None:
            second, names = self.time <= self.middle, ["longer time", "shorter time"]
        return pd.Categorical.from_codes(np.where(self.known, second, -1), names)

    @property
    def targets(self) -> np.ndarray:
        """Martingale residuals: each patient's event, less what their follow-up would lead to."""
        return (self.event - risk_shares(self.time, self.event).sum(axis=0))[:, None]

    @property
    def horizons(self) -> list[float]:
        """When the AUC is given: as asked, else after 1, 3 and 5 years, else at the quartiles."""
        unit = re.search("|".join(_A_YEAR), self.time_column.lower())
        years: list[float] = [n * _A_YEAR[unit[0]] for n in (1, 3, 5)] if unit else []
        quartiles = np.quantile(self.time[self.event], [0.25, 0.5, 0.75])
        rounded = sorted({float(f"{time:.2g}") for time in quartiles})
        usual = list(filter(self.reaches, years)) or list(filter(self.reaches, rounded))
        return sorted(set(self.asked_horizons)) or usual

    def reaches(self, time: float) -> bool:
        """Whether the follow-up allows an AUC at this time."""
        beyond = self.time > time
        return min((self.event & ~beyond).sum(), beyond.sum()) >= FEWEST_AT_HORIZON

    def shuffled(
        self, patients: np.ndarray, rng: np.random.Generator, blocks: np.ndarray | None = None
    ) -> Self:
        """Time and event move together, between patients with equally many samples."""
        sizes, rows = np.bincount(patients), np.argsort(patients, kind="stable")
        starts = np.cumsum(sizes) - sizes
        block = 0 if blocks is None else patient_codes(blocks, len(rows))[rows[starts]]
        moves = starts[exchanged(block * (sizes.max() + 1) + sizes, rng)] - starts
        donors = np.empty_like(rows)
        donors[rows] = rows[np.arange(len(rows)) + np.repeat(moves, sizes)]
        return replace(self, values=self.values.iloc[donors].set_axis(self.values.index))

    def scored(self, fitted: Any, X: Any) -> dict[str, np.ndarray]:
        return {"time": self.time, "event": self.event, "score": fitted.predict(X)}

    def estimate(self, scores: pd.DataFrame) -> pd.DataFrame:
        row = interval(*concordance.share_draws(scores))
        return pd.DataFrame(row, pd.Index(self.headline, name="measure"))

    def gain(self, scores: pd.DataFrame, other: pd.DataFrame) -> dict[str, float]:
        return interval(*concordance.share_draws(scores, other))

    advantage = gain
    statistic = staticmethod(concordance.share_right)

    def point_estimates(self, scores: pd.DataFrame) -> dict[str, float]:
        pairs = concordance.harrell_pairs(scores["time"].to_numpy(), scores["event"].to_numpy())
        return {"c_index": self.statistic(scores)} if pairs.any() else {}

    def regression(self) -> Any:
        return hazards.CoxRegression()

    def tables(
        self, scores: pd.DataFrame, covariates: pd.DataFrame | None = None
    ) -> dict[str, pd.DataFrame]:
        return {
            "auc_by_time": self.auc_by_time(scores),
            "risk_groups": self.risk_groups(scores),
            "hazard_ratios": self.hazard_ratios(scores, covariates),
        }

    def auc_by_time(self, scores: pd.DataFrame) -> pd.DataFrame:
        """The chance that an event by then scores above a patient who is still without one.

        An event also stands for those that censoring hid before it (Uno et al. 2007).
        """
        followed, rows = hazards.kaplan_meier(self.time, ~self.event), {}
        for horizon in self.horizons:

            def pairs(time: np.ndarray, event: np.ndarray, end: float = horizon) -> np.ndarray:
                seen = hazards.curve_at(followed, time, before=True)["survival"].to_numpy()
                return np.outer((event & (time <= end)) / seen, time > end)

            folds = scores.groupby(["repeat", "fold"])
            if any(pairs(f["time"].to_numpy(), f["event"].to_numpy(bool)).any() for _, f in folds):
                rows[horizon] = interval(*concordance.share_draws(scores, pairs=pairs)).values()
        index = pd.Index(list(rows), name=self.time_column)
        return pd.DataFrame(map(list, rows.values()), index, ["auc", "low", "high"])

    def risk_groups(self, scores: pd.DataFrame) -> pd.DataFrame:
        """Each held-out group's patients, events, and share without an event at each horizon."""
        rows = {}
        for name, group in with_groups(scores).groupby("group", observed=True):
            curve = hazards.kaplan_meier(group["time"], group["event"])
            times = [time for time in self.horizons if time <= group["time"].max()]
            shares = hazards.curve_at(curve, times)["survival"].rename("event-free at {:g}".format)
            rows[name] = {"patients": len(group), "events": group["event"].sum(), **shares}
        return pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="group"))

    def hazard_ratios(
        self, scores: pd.DataFrame, covariates: pd.DataFrame | None = None
    ) -> pd.DataFrame:
        """Of the held-out group and score, each alone; and of the score beside the covariates."""
        held, worth = with_groups(scores), worth_of(scores)
        score = (held["score"] / (held["score"].std() or 1)).rename(SCORE)
        group = (held["group"] == GROUPS[1]).rename(CONTRAST)
        models = [("alone", term.to_frame()) for term in (group, score) if term.nunique() > 1]
        if covariates is not None:
            terms = hazards.as_terms(covariates.loc[held.index])
            models.append(("together", pd.concat([score, terms], axis=1)))
        tables = [
            hazards.hazard_ratios(terms, held, np.r_[worth, np.ones(terms.shape[1] - 1)])
            .rename_axis("term")
            .assign(model=name)
            for name, terms in models
        ]
        return pd.concat(tables) if tables else pd.DataFrame()

    def __str__(self) -> str:
        return f"{counted(len(self.values), 'tumour')} ({counted(self.events, 'event')})"


def with_groups(scores: pd.DataFrame) -> pd.DataFrame:
    """The first repeat's held-out scores, one a patient, with the `group` that each one calls."""
    held = scores[scores["repeat"] == 0].drop_duplicates("patient")
    return held.assign(group=pd.Categorical.from_codes((held["score"] > 0).astype(int), GROUPS))


def risk_shares(time: np.ndarray, event: np.ndarray) -> np.ndarray:
    """Events x patients: each one's chance to be that event, were all at equal risk (Breslow)."""
    at_risk = time[event, None] <= time
    return at_risk / at_risk.sum(axis=1, keepdims=True)
