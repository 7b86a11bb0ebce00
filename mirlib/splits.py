"""Ways to divide a cohort that keep each patient on one side."""

import numpy as np
from numpy.typing import ArrayLike

from mirlib.errors import InputError
from mirlib.preprocessing import cancer_mask, patient_codes

Split = tuple[np.ndarray, np.ndarray]  # positions of the training and of the test samples


def patient_kinds(y: np.ndarray, patients: np.ndarray) -> np.ndarray:
    """For each patient code: 1 with normal samples only, 2 with cancer only, 3 with both."""
    return (np.bincount(patients, ~y) > 0) + 2 * (np.bincount(patients, y) > 0)


def deal(
    y: np.ndarray,
    patients: np.ndarray,
    n_parts: int,
    rng: np.random.Generator,
    strata: ArrayLike | None = None,
) -> np.ndarray:
    """Each sample's part, after dealing shuffled patients like cards, one kind after another.

    Paired patients are dealt between the other two kinds. The patients of either class then follow
    one another, so every part gets its share of both.
    """
    order = np.array([0, 0, 2, 1])[patient_kinds(y, patients)]
    stratum = np.zeros(len(order), dtype=int)
    if strata is not None:
        stratum[patients] = patient_codes(strata, len(y))
    part = np.empty(len(order), dtype=int)
    part[np.lexsort((rng.random(len(order)), stratum, order))] = np.arange(len(order)) % n_parts
    return part[patients]


def half_split(
    y: ArrayLike, groups: ArrayLike | None = None, seed: int = 0, strata: ArrayLike | None = None
) -> Split:
    """The second paper's split: about half each, with every class and stratum on both sides."""
    cancer = cancer_mask(y)
    patients = patient_codes(groups, len(cancer))
    normals, cancers = (len(set(patients[cancer == label])) for label in (False, True))
    if min(normals, cancers) < 4:
        raise InputError(
            "A training and a test half need at least 4 patients of each class; "
            f"this cohort has {normals} with a normal sample and {cancers} with a cancer sample."
        )
    part = deal(cancer, patients, 2, np.random.default_rng(seed), strata)
    return np.flatnonzero(part == 0), np.flatnonzero(part == 1)


def subsample(y: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    """Sorted positions of at most `most` samples, with the classes as even as the cohort allows."""
    small, large = sorted((np.flatnonzero(~y), np.flatnonzero(y)), key=len)
    small = rng.permutation(small)[: most // 2]
    return np.sort(np.r_[small, rng.permutation(large)[: most - len(small)]])
