"""Whether a whole profile is that of the training tissue, by the miRNAs that tell organs apart.

There are two distances, each a root mean square. The first suits any tissue: what is left of a
sample beyond the training samples' main components, in each miRNA's residual SDs. The second is
sharper for the organs that we know: how far it lies from the nearest class along their contrasts.
"""

from typing import Self

import numpy as np
import pandas as pd
from pydantic import PositiveFloat, model_validator

from mirlib.cohort import Cohort
from mirlib.features.detection import fill_gaps, medians
from mirlib.names.matching import counterparts
from mirlib.panel.parts import Part, Rows
from mirlib.paths import DATA
from mirlib.splits import patient_codes

FEWEST_MIRNAS, COMPONENTS, FOLDS = 40, 8, 10
WHOLE_PROFILE, FEWEST_PATIENTS = 100, 10
LEAST_MEASURED = 0.7
ROOM = np.array([1.15, 1.4])  # times the distances that nine in ten held-out patients keep within


class Tissue(Part):
    mirnas: list[str]
    means: list[float]
    components: Rows
    sds: list[PositiveFloat]
    centres: Rows  # of the classes, less the means
    contrasts: Rows
    limits: tuple[PositiveFloat, PositiveFloat] = (1.0, 1.0)
    unusual: list[list[float]] = []  # training profiles beyond the limits, less the means

    @classmethod
    def of(cls, cohort: Cohort) -> Self | None:
        """None without a whole profile. The limits come from held-out patients' distances."""
        levels = cohort.expression.loc[:, cohort.expression.notna().mean() >= 0.9]
        n_patients = cohort.patients.nunique()
        if levels.shape[1] < WHOLE_PROFILE or n_patients < FEWEST_PATIENTS or cohort.standardised:
            return None
        weights = _contrasts(levels)
        X, y = levels[weights.index].to_numpy(), cohort.outcome.strata.codes
        X, fold = fill_gaps(X, medians(X)), patient_codes(cohort.patients, len(X)) % FOLDS
        held_out = [
            cls._fitted(weights, X[fold != f], y[fold != f])._distances(X[fold == f])
            for f in range(FOLDS)
        ]
        usual = np.maximum(np.quantile(np.vstack(held_out), 0.9, axis=0), [1.0, 0.5])
        limits = usual * (ROOM + 20 / len(X))  # few samples show less variety
        fitted = cls._fitted(weights, X, y)
        beyond = _centred(X, X.mean(axis=0))[(fitted._distances(X) > limits).any(axis=1)]
        found = {"limits": tuple(limits.tolist()), "unusual": sorted(beyond.round(2).tolist())}
        return fitted.model_copy(update=found)

    def is_foreign(self, levels: pd.DataFrame) -> np.ndarray:
        """For each sample of `levels`; False where too few of the miRNAs were measured."""
        X = levels.reindex(columns=self.mirnas).to_numpy(dtype=float)
        enough, foreign = np.isfinite(X).mean(axis=1) >= LEAST_MEASURED, np.zeros(len(X), bool)
        foreign[enough] = (self._distances(X[enough]) > self.limits).any(axis=1)
        for profile in self.unusual:  # the panel has learned from one like it
            apart = (_centred(X[foreign], np.array(self.means)) - profile) / self.sds
            foreign[foreign] = np.nanmean(apart**2, axis=1) > 1
        return foreign

    @classmethod
    def _fitted(cls, weights: pd.DataFrame, X: np.ndarray, y: np.ndarray) -> Self:
        Z = _centred(X, X.mean(axis=0))
        axes = np.linalg.svd(Z, full_matrices=False)[2][: min(COMPONENTS, len(X) // 4)]
        sds = (Z - Z @ axes.T @ axes).std(axis=0)
        sds += 0.3 * np.median(sds) + 1e-6  # a miRNA that never varied may yet vary a little
        return cls(
            mirnas=weights.index.tolist(),
            means=X.mean(axis=0).tolist(),
            components=axes.tolist(),
            sds=sds.tolist(),
            centres=[Z[y == code].mean(axis=0).tolist() for code in np.unique(y)],
            contrasts=weights.T.to_numpy().tolist(),
        )

    def _distances(self, X: np.ndarray) -> np.ndarray:
        """Samples x the two distances."""
        Z, axes = _centred(X, np.array(self.means)), np.array(self.components)
        left = (Z - np.nan_to_num(Z) @ axes.T @ axes) / self.sds
        along = np.nan_to_num(Z - np.array(self.centres)[:, None]) @ np.array(self.contrasts).T
        return np.sqrt(np.c_[np.nanmean(left**2, axis=1), (along**2).mean(axis=2).min(axis=0)])

    @model_validator(mode="after")
    def _sizes_agree(self) -> Self:
        rows = self.means, self.sds, *self.components, *self.centres, *self.contrasts, *self.unusual
        if {len(row) for row in rows} != {len(self.mirnas)}:
            raise ValueError("each row needs one value for each miRNA")
        return self


def _contrasts(levels: pd.DataFrame) -> pd.DataFrame:
    """The miRNAs to watch x their weights. Where few are known, abundant ones fill in."""
    known = pd.read_csv(DATA / "annotation/organ_contrasts.tsv", sep="\t", index_col=0)
    weights = known.groupby(counterparts(known.index, levels), sort=False).sum()
    others = levels.mean().drop(weights.index).nlargest(max(FEWEST_MIRNAS - len(weights), 0))
    return weights.reindex([*weights.index, *others.index], fill_value=0.0)


def _centred(X: np.ndarray, means: np.ndarray) -> np.ndarray:
    """Without each miRNA's mean, and without each sample's loading."""
    return X - means - medians((X - means).T)[:, None]
