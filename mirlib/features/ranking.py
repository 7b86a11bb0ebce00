"""Scale and rank miRNAs. Matrices are samples x miRNAs, and `y` masks the positive class."""

import numpy as np


def snr(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Signal-to-noise ratio, (mean_c - mean_n) / (SD_c + SD_n); 0 for a constant miRNA."""
    signal = X[y].mean(axis=0) - X[~y].mean(axis=0)
    noise = X[y].std(axis=0, ddof=1) + X[~y].std(axis=0, ddof=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(np.ptp(X, axis=0) == 0, 0.0, signal / noise)


def strongest(scores: np.ndarray, k: int) -> np.ndarray:
    """Positions of the `k` largest absolute scores, best first; a tie goes to the earlier one."""
    # Single precision, so that the last bits of a sum cannot decide the order.
    return np.argsort(-np.abs(scores).astype(np.float32), kind="stable")[:k]


def snr_filter(X: np.ndarray, y: np.ndarray, most: int = 100) -> np.ndarray:
    """The second paper's filter: positions whose |SNR| is at least the mean |SNR|, best first."""
    ratio = np.abs(snr(X, y))
    above_mean = np.count_nonzero(ratio >= ratio[np.isfinite(ratio)].sum() / len(ratio))
    return strongest(ratio, min(most, max(int(above_mean), 1)))


def standardise_samples(X: np.ndarray) -> np.ndarray:
    """Each sample at mean 0 and SD 1 across its miRNAs."""
    spread = X.std(axis=1, ddof=1, keepdims=True)
    return (X - X.mean(axis=1, keepdims=True)) / np.where(spread > 0, spread, 1.0)


def spread(X: np.ndarray) -> np.ndarray:
    """Each column's SD, or 1 where it is constant."""
    return np.where(np.ptp(X, axis=0) > 0, X.std(axis=0, ddof=1), 1.0)


def standardised(X: np.ndarray) -> np.ndarray:
    """Each column at mean 0 and SD 1; a constant one is all 0."""
    return (X - X.mean(axis=0)) / spread(X)


def class_residuals(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each value less the mean of its class."""
    classes, position = np.unique(y, return_inverse=True)
    return X - np.array([X[y == code].mean(axis=0) for code in classes])[position]


def between_classes(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The share of each miRNA's variance that lies between classes; it ranks as ANOVA's F does."""
    return (
        1
        - class_residuals(X, y).var(axis=0) / np.maximum(X.var(axis=0), 1e-24)
        - (np.ptp(X, axis=0) == 0)
    )
