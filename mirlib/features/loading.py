"""A sample's loading adds one number to all of its log2 levels. Matrices are samples x miRNAs."""

import numpy as np

from mirlib.features.detection import medians

WHOLE_PROFILE = 100  # miRNAs; the faintest of so many marks the detection limit
HEADROOM = 4.0  # log2 units above that limit: 16 reads, or four cycles
MAY_FALL = 2.5  # log2 units of that headroom, which all classes but one may lack
BRIGHT = 7.0  # log2 units below the brightest miRNA, within which none is faint
SEEN = 0.75  # share of each class in which an assay must be detected; less, if no two are
NO_RATIO_OF_Z = "The values are z-scores, which do not keep the ratios between miRNAs."


def unloaded(X: np.ndarray, typical: np.ndarray) -> np.ndarray:
    """Each sample shifted so that its mean departure from `typical` is 0. A gap gets `typical`."""
    return np.where(np.isnan(X), typical, X - _loading(X, typical))


def filled_at_loading(X: np.ndarray, typical: np.ndarray) -> np.ndarray:
    """`X`, with each gap at its `typical` level for a sample of that loading."""
    return np.where(np.isnan(X), typical + _loading(X, typical), X)


def _loading(X: np.ndarray, typical: np.ndarray) -> np.ndarray:
    seen = np.maximum((~np.isnan(X)).sum(axis=1, keepdims=True), 1)
    return np.nansum(X - typical, axis=1, keepdims=True) / seen


def offsets(X: np.ndarray) -> np.ndarray:
    """How far each sample lies above the usual levels: a median, which no few markers can move."""
    return medians((X - medians(X)).T) if X.size else np.zeros(len(X))


def level_with_most(X: np.ndarray) -> np.ndarray:
    """`unloaded` by the median, so that a few markers do not pass for a change of loading."""
    rough = X - medians(X.T)[:, None]
    centred = X - medians((X - medians(rough)).T)[:, None]
    return np.where(np.isnan(X), medians(centred), centred)


def abundant(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Mask of the miRNAs that a laboratory can measure in *every* class, as a ratio needs.

    Undetected values are gaps, or lie together at the bottom of the table or of their sample. In a
    whole profile, each class's median must also stand clear of the samples' faintest signals.
    """
    lowest = np.fmin.reduce(X, axis=1)[:, None]
    at_bottom, at_floor = lowest == X, np.fmin.reduce(lowest) == X
    piled = at_bottom & (at_bottom.sum(axis=1, keepdims=True) > 1)
    seen = ~(np.isnan(X) | piled | (at_floor & (at_floor.sum() > 1)))
    classes = [y == code for code in np.unique(y)]
    share = np.min([seen[rows].mean(axis=0) for rows in classes], axis=0)
    usable = share >= np.clip(np.sort(share)[-2:][0], 0.3, SEEN)
    if X.shape[1] < WHOLE_PROFILE or not usable.any():
        return usable
    limit = np.fmin.reduce(np.where(seen, X, np.nan), axis=1)[:, None]
    above = X[:, usable] - limit
    headroom = np.array([medians(above[rows]) for rows in classes])
    low, high = headroom.min(axis=0), headroom.max(axis=0)
    bar = min(HEADROOM, low.max() - BRIGHT)
    usable[usable] = (high >= bar) & (low >= bar - MAY_FALL)
    return usable
