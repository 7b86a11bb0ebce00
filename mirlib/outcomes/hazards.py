"""Cox models and Kaplan-Meier curves, from statsmodels. `y` has the columns `time` and `event`."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import optimize, stats
from sklearn.base import BaseEstimator

from mirlib.features.ranking import spread

FAINT_RIDGE = 1e-3  # only keeps a level without events from an infinite hazard ratio
UNBOUNDED = 4.0  # the variance, per SD, of a coefficient that the data hardly limit


class CoxRegression(BaseEstimator):
    """Cox's model with Efron's ties, and a penalty of `ridge` / 2 on each squared coefficient."""

    def __init__(self, ridge: float = 1.0) -> None:
        self.ridge = ridge

    def fit(self, X: Any, y: Any) -> Self:
        from statsmodels.duration.hazard_regression import PHReg

        X, time, event = (np.asarray(part, dtype=float) for part in (X, y["time"], y["event"]))
        self.model_ = model = PHReg(time, X, event, ties="efron")
        penalty = self.ridge * np.eye(X.shape[1])
        found = optimize.minimize(
            lambda b: b @ penalty @ b / 2 - model.loglike(b),
            np.zeros(X.shape[1]),
            jac=lambda b: penalty @ b - model.score(b),
            hess=lambda b: penalty - model.hessian(b),
            method="trust-exact",
        )
        self.coef_, self.covariance_ = found.x, np.linalg.inv(found.hess)
        return self

    def predict(self, X: Any) -> np.ndarray:
        return np.asarray(X, dtype=float) @ self.coef_


def hazard_ratios(terms: pd.DataFrame, y: Any, worth: Any = 1.0) -> pd.DataFrame:
    """One model of all `terms`: each one's hazard ratio per unit, with its 95% interval.

    `worth` is what a patient counts for in a term's interval. `proportional_p` is small if the
    ratio changes with time: Grambsch and Therneau's (1994) test on the ranks of the event times.
    A row is empty where there is no finite ratio, as for a stage without events.
    """
    from statsmodels.duration.hazard_regression import PHRegResults

    scale = spread(terms.to_numpy(dtype=float))
    cox = CoxRegression(FAINT_RIDGE).fit((terms - terms.mean()) / scale, y)
    variance, event = np.diag(cox.covariance_), np.asarray(y["event"], dtype=bool)
    residuals = PHRegResults(cox.model_, cox.coef_, cox.covariance_).schoenfeld_residuals[event]
    ranks = stats.rankdata(np.asarray(y["time"])[event])
    ranks -= ranks.mean()
    trend = (ranks @ residuals @ cox.covariance_) ** 2 * event.sum()
    reach = stats.norm.ppf(0.975) * np.sqrt(variance / worth)
    bounds = {"hazard_ratio": 0, "low": -reach, "high": reach}
    table = {name: np.exp(np.minimum((cox.coef_ + by) / scale, 700)) for name, by in bounds.items()}
    table["proportional_p"] = stats.chi2.sf(trend / (variance * (ranks @ ranks or 1)), 1)
    return pd.DataFrame(table, terms.columns)[variance < UNBOUNDED].reindex(terms.columns)


def kaplan_meier(time: Any, event: Any) -> pd.DataFrame:
    """The share without an event, `survival`, from each time on, and its 95% log-log interval."""
    from statsmodels.duration.survfunc import SurvfuncRight

    curve = SurvfuncRight(np.asarray(time, dtype=float), np.asarray(event, dtype=int))
    share, error = np.r_[1.0, curve.surv_prob], np.r_[0.0, curve.surv_prob_se]
    with np.errstate(divide="ignore", invalid="ignore"):
        power = np.exp(np.nan_to_num(stats.norm.ppf(0.975) * error / (share * -np.log(share))))
    columns = {"survival": share, "low": share**power, "high": share ** (1 / power)}
    return pd.DataFrame(columns, pd.Index(np.r_[0.0, curve.surv_times], name="time"))


def curve_at(curve: pd.DataFrame, times: Any, before: bool = False) -> pd.DataFrame:
    """A `kaplan_meier` curve's rows at these times, or just `before` them."""
    rows = np.searchsorted(curve.index[1:], times, "left" if before else "right")
    return curve.iloc[rows].set_axis(pd.Index(times, name="time"))


def as_terms(covariates: pd.DataFrame) -> pd.DataFrame:
    """Numbers as they are, and each category against the commonest. Gaps get the usual value."""
    terms = {}
    for name, cells in covariates.loc[:, covariates.nunique() > 1].items():
        if cells.dtype.kind in "iuf":
            terms[f"{name}, per unit"] = cells.fillna(cells.median())
            continue
        usual = cells.mode()[0]
        for level in sorted(set(cells.dropna()) - {usual}):
            terms[f"{name} {level} against {usual}"] = cells == level
    return pd.DataFrame(terms, covariates.index, dtype=float)
