"""Whether a whole profile is that of the training tissue, by the miRNAs that tell organs apart.

A sample may vary as the training samples do, along their main components. What is left over is
measured in each miRNA's own residual SDs, as a root mean square.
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

SIZE, COMPONENTS, FOLDS = 40, 8, 10
WHOLE_PROFILE, FEWEST_PATIENTS = 100, 10
LEAST_MEASURED = 0.8


class Tissue(Part):
    mirnas: list[str]
    means: list[float]
    components: Rows
    sds: list[PositiveFloat]
    limit: PositiveFloat

    @classmethod
    def of(cls, cohort: Cohort) -> Self | None:
        """None without a whole profile. The limit comes from held-out patients' distances."""
        levels = cohort.expression.loc[:, cohort.expression.notna().mean() >= 0.9]
        n_patients = cohort.patients.nunique()
        if levels.shape[1] < WHOLE_PROFILE or n_patients < FEWEST_PATIENTS or cohort.standardised:
            return None
        organs = counterparts((DATA / "annotation/organ_mirnas.txt").read_text().split(), levels)
        names = list(dict.fromkeys([*organs.values(), *levels.mean().nlargest(SIZE).index]))[:SIZE]
        X = fill_gaps(levels[names].to_numpy(), medians(levels[names].to_numpy()))
        fold = patient_codes(cohort.patients, len(X)) % FOLDS
        held_out = [cls._fitted(names, X[fold != f])._distances(X[fold == f]) for f in range(FOLDS)]
        usual = max(np.quantile(np.concatenate(held_out), 0.9), 1.0)
        return cls._fitted(names, X, usual * (1.15 + 20 / len(X)))  # few samples show less variety

    def is_foreign(self, levels: pd.DataFrame) -> np.ndarray:
        """For each sample of `levels`; False where too few of the miRNAs were measured."""
        X = levels.reindex(columns=self.mirnas).to_numpy(dtype=float)
        enough, foreign = np.isfinite(X).mean(axis=1) >= LEAST_MEASURED, np.zeros(len(X), bool)
        foreign[enough] = self._distances(X[enough]) > self.limit
        return foreign

    @classmethod
    def _fitted(cls, names: list[str], X: np.ndarray, limit: float = 1.0) -> Self:
        Z = _centred(X, X.mean(axis=0))
        axes = np.linalg.svd(Z, full_matrices=False)[2][: min(COMPONENTS, len(X) // 4)]
        sds = (Z - Z @ axes.T @ axes).std(axis=0)
        sds += 0.3 * np.median(sds) + 1e-6  # a miRNA that never varied may yet vary a little
        means, components = X.mean(axis=0).tolist(), axes.tolist()
        return cls(mirnas=names, means=means, components=components, sds=sds.tolist(), limit=limit)

    def _distances(self, X: np.ndarray) -> np.ndarray:
        Z, axes = _centred(X, np.array(self.means)), np.array(self.components)
        left = (Z - np.nan_to_num(Z) @ axes.T @ axes) / self.sds
        return np.sqrt(np.nanmean(left**2, axis=1))

    @model_validator(mode="after")
    def _sizes_agree(self) -> Self:
        if {len(row) for row in (self.means, self.sds, *self.components)} != {len(self.mirnas)}:
            raise ValueError("each row needs one value for each miRNA")
        return self


def _centred(X: np.ndarray, means: np.ndarray) -> np.ndarray:
    """Without each miRNA's mean, and without each sample's loading."""
    return X - means - medians((X - means).T)[:, None]
