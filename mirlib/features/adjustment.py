"""Take batches and covariates out of levels. Matrices are samples x miRNAs, and may have gaps.

Only detected miRNAs move, and none below the floor: otherwise undetected ones would seem measured.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import fdtrc
from sklearn.compose import ColumnTransformer, make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from mirlib.features.detection import Detection

PROTECTED_FDR = 0.05


@dataclass(frozen=True)
class BatchOffsets:
    """What each training batch adds to each miRNA. A batch that training lacks is left alone."""

    offsets: pd.DataFrame  # batches x miRNAs
    floor: float

    @classmethod
    def learn(cls, X: pd.DataFrame, strata: np.ndarray, batch: pd.Series) -> "BatchOffsets":
        """Each batch's mean less the whole mean, once clear class differences are set aside.

        Setting aside every difference would write each batch's mix of classes into its levels,
        and noise would then predict the class (Nygaard, Rødland and Hovig 2016).
        """
        values = X.to_numpy()
        detection, (codes, names) = Detection.learn(values, strata), pd.factorize(batch)
        batches, classes = np.eye(len(names))[codes], pd.get_dummies(strata).to_numpy(float)[:, 1:]
        levels = values[:, detection.detected]
        levels = levels - classes @ _clear_effects(levels, classes, batches)
        means, counts = _batch_means(levels, batches)
        offsets = np.zeros((len(names), X.shape[1]))
        offsets[:, detection.detected] = np.where(counts > 1, means - np.nanmean(levels, axis=0), 0)
        return cls(pd.DataFrame(offsets, names, X.columns), float(np.nanmin(values)))

    def removed(self, X: pd.DataFrame, batch: pd.Series) -> pd.DataFrame:
        offsets = self.offsets.reindex(batch, fill_value=0.0).to_numpy()
        return shifted(X, offsets, self.floor)


def shifted(X: pd.DataFrame, offsets: np.ndarray, floor: float) -> pd.DataFrame:
    values = X.to_numpy()
    return pd.DataFrame(np.maximum(values - offsets, np.minimum(values, floor)), *X.axes)


def mixes_classes(strata: np.ndarray, batch: pd.Series) -> bool:
    """Whether any batch holds two classes. If none does, adjusting would remove the class."""
    return bool(pd.Series(strata).groupby(batch.to_numpy()).nunique().max() > 1)


def covariate_encoder() -> ColumnTransformer:
    """Numbers standardised and categories as indicators, with gaps filled from training.

    A gap gets no indicator of its own, since who was not asked may follow from the outcome.
    """
    numbers = SimpleImputer(strategy="median", keep_empty_features=True), StandardScaler()
    categories = (
        SimpleImputer(strategy="most_frequent", keep_empty_features=True),
        OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    return make_column_transformer(
        (make_pipeline(*numbers), make_column_selector(dtype_include="number")),
        (make_pipeline(*categories), make_column_selector(dtype_exclude="number")),
    )


def unexplained(X: pd.DataFrame, strata: np.ndarray, covariates: pd.DataFrame) -> pd.DataFrame:
    """`X` less its least-squares fit on the covariates; each miRNA keeps its mean."""
    values, design = X.to_numpy(), covariate_encoder().fit_transform(covariates)
    detection, design = Detection.learn(values, strata), design - design.mean(axis=0)
    fit = design @ np.linalg.lstsq(design, detection.filled(values), rcond=1e-8)[0]
    return shifted(X, fit * detection.detected, np.nanmin(values))


def _batch_means(X: np.ndarray, batches: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    counts = batches.T @ ~np.isnan(X)
    return batches.T @ np.nan_to_num(X) / np.maximum(counts, 1), counts


def _clear_effects(X: np.ndarray, classes: np.ndarray, batches: np.ndarray) -> np.ndarray:
    """Each class's difference from the first within batches, or 0 unless an F-test is sure."""
    from scipy.stats import false_discovery_control

    within, design = (
        np.nan_to_num(part - batches @ _batch_means(part, batches)[0]) for part in (X, classes)
    )
    effects, _, rank, _ = np.linalg.lstsq(design, within, rcond=1e-8)
    fit, freedom = design @ effects, (~np.isnan(X)).sum(axis=0) - batches.shape[1] - rank
    with np.errstate(divide="ignore", invalid="ignore"):
        F = (fit**2).sum(axis=0) / rank / (((within - fit) ** 2).sum(axis=0) / freedom)
    p = np.nan_to_num(fdtrc(rank, freedom, F), nan=1.0)
    return effects * (false_discovery_control(p) < PROTECTED_FDR)
