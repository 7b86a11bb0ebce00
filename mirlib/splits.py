"""Ways to divide a cohort that keep each patient on one side."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mirlib.errors import InputError
from mirlib.preprocessing import cancer_mask, patient_codes

Split = tuple[np.ndarray, np.ndarray]  # positions of the training and of the test samples
FEWEST_FOR_HALVES, FEWEST_FOR_FOLDS = 4, 5  # patients of each class


def patient_counts(y: ArrayLike, groups: ArrayLike | None = None) -> tuple[int, int]:
    """How many patients have a normal sample, and how many a cancer sample."""
    cancer = cancer_mask(y)
    patients = patient_codes(groups, len(cancer))
    return len(set(patients[~cancer])), len(set(patients[cancer]))


def shortage(purpose: str, fewest: int, y: ArrayLike, groups: ArrayLike | None) -> str | None:
    """A sentence with the numbers needed, if a class has fewer than `fewest` patients."""
    normals, cancers = patient_counts(y, groups)
    if min(normals, cancers) >= fewest:
        return None
    return (
        f"{purpose} needs at least {fewest} patients of each class; "
        f"this cohort has {normals} with a normal sample and {cancers} with a cancer sample."
    )


def too_few_for_halves(y: ArrayLike, groups: ArrayLike | None = None) -> str | None:
    """Why `half_split` would refuse these samples, or None."""
    return shortage("A split into a training and a test half", FEWEST_FOR_HALVES, y, groups)


def too_few_for_folds(y: ArrayLike, groups: ArrayLike | None = None) -> str | None:
    """Why `outer_folds` would refuse these samples, or None."""
    return shortage("An estimate for unseen patients", FEWEST_FOR_FOLDS, y, groups)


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
    if reason := too_few_for_halves(y, groups):
        raise InputError(reason)
    cancer = cancer_mask(y)
    part = deal(cancer, patient_codes(groups, len(cancer)), 2, np.random.default_rng(seed), strata)
    return np.flatnonzero(part == 0), np.flatnonzero(part == 1)


def outer_folds(
    y: ArrayLike, groups: ArrayLike | None = None, folds: int = 5, repeats: int = 2, seed: int = 0
) -> list[list[Split]]:
    """For each repeat, splits that test every patient once and have both classes on both sides.

    There are no more folds than patients in the smaller class.
    """
    if folds < 2 or repeats < 1:
        raise InputError(f"Use at least 2 folds and 1 repeat, not {folds} and {repeats}.")
    if reason := too_few_for_folds(y, groups):
        raise InputError(reason)
    cancer, rng = cancer_mask(y), np.random.default_rng(seed)
    patients = patient_codes(groups, len(cancer))
    folds = min(folds, *patient_counts(cancer, patients))
    return [
        [(np.flatnonzero(part != fold), np.flatnonzero(part == fold)) for fold in range(folds)]
        for part in (deal(cancer, patients, folds, rng) for _ in range(repeats))
    ]


def subsample(y: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    """Sorted positions of at most `most` samples, with the classes as even as the cohort allows."""
    small, large = sorted((np.flatnonzero(~y), np.flatnonzero(y)), key=len)
    small = rng.permutation(small)[: most // 2]
    return np.sort(np.r_[small, rng.permutation(large)[: most - len(small)]])


def patient_subsample(
    y: np.ndarray, patients: np.ndarray, most: int, rng: np.random.Generator
) -> np.ndarray:
    """As `subsample`, but it takes every patient's first sample of a class before any second one.

    Patients with both classes come first, so that pairs stay together.
    """
    turn = pd.Series(y).groupby([patients, y]).cumcount().to_numpy()
    single = patient_kinds(y, patients)[patients] != 3
    order = np.lexsort((rng.permutation(patients.max() + 1)[patients], single, turn))
    place_in_class = pd.Series(order).groupby(y[order]).cumcount().to_numpy()
    return np.sort(order[np.argsort(place_in_class, kind="stable")[:most]])
