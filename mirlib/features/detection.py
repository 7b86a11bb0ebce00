"""Detect and fill: the first step of every model. Matrices are samples x miRNAs."""

from dataclasses import dataclass

import numpy as np

from mirlib.features.ranking import snr_filter, standardise_samples


@dataclass(frozen=True)
class Detection:
    """What a training part says of each miRNA."""

    medians: np.ndarray
    detected: np.ndarray  # mask

    @classmethod
    def learn(cls, X: np.ndarray, y: np.ndarray) -> "Detection":
        return cls(medians(X), detected(X, y))

    def filled(self, X: np.ndarray, standardise: bool = False) -> np.ndarray:
        """`X` without gaps. The second paper also puts each sample at mean 0 and SD 1."""
        levels = fill_gaps(X, self.medians)
        # Only detected miRNAs: an all-zero column would come to carry each sample's mean and SD.
        if standardise and self.detected.sum() >= 3:
            levels[:, self.detected] = standardise_samples(levels[:, self.detected])
        return levels

    def filtered(self, levels: np.ndarray, y: np.ndarray, most: int = 100) -> np.ndarray:
        """The columns of `filled` levels that are detected and pass the SNR filter, best first."""
        columns = np.flatnonzero(self.detected)
        return columns[snr_filter(levels[:, columns], y, most)]


def medians(X: np.ndarray) -> np.ndarray:
    """Each miRNA's median over the samples that have a value (0 if none has)."""
    ordered = np.sort(X, axis=0)  # NaN sorts last
    last = np.maximum(np.count_nonzero(~np.isnan(X), axis=0) - 1, 0)
    columns = np.arange(X.shape[1])
    return np.nan_to_num((ordered[last // 2, columns] + ordered[(last + 1) // 2, columns]) / 2)


def fill_gaps(X: np.ndarray, values: np.ndarray) -> np.ndarray:
    """`X` with each NaN replaced by its miRNA's entry in `values`, the training medians."""
    return np.where(np.isnan(X), values, X)


def detected(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Mask of the miRNAs that stand clear of the floor in half of one class's samples.

    Clear means above the miRNA's own lowest value, where undetected values pile up, and twofold
    above the lowest value of all (a tenth of the whole range, if that is less). For sequencing that
    is one read per million. A gap counts as not detected. One class is enough, since a miRNA that
    only tumours express is a fine marker.
    """
    lowest = np.fmin.reduce(X, axis=0)
    floor, top = np.fmin.reduce(lowest), np.fmax.reduce(X, axis=None)
    above = np.maximum(lowest, floor + min(1.0, (top - floor) / 10)) < X
    return np.any([above[y == code].mean(axis=0) >= 0.5 for code in np.unique(y)], axis=0)
