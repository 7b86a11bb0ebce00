"""Ways to divide and to shuffle a cohort that keep each patient whole.

`y` holds the strata: an outcome's own, or a mask of the positive class.
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mirlib.errors import InputError
from mirlib.wording import joined

Split = tuple[np.ndarray, np.ndarray]  # positions of the training and of the test samples
FEWEST_FOR_HALVES, FEWEST_FOR_FOLDS = 4, 5  # patients of each class
NORMAL_AND_CANCER = ("normal", "cancer")


def positive_mask(y: ArrayLike) -> np.ndarray:
    labels = np.asarray(y)
    if labels.ndim != 1 or not np.isin(labels, (0, 1)).all():
        raise InputError("y must hold one label a sample: 1 or True is cancer, 0 or False normal.")
    return labels.astype(bool)


def patient_codes(groups: ArrayLike | None, n_samples: int) -> np.ndarray:
    """Patients as 0, 1, 2, ... in order of appearance; without `groups`, one to each sample."""
    if groups is None:
        return np.arange(n_samples)
    codes, _ = pd.factorize(np.asarray(groups))
    if len(codes) != n_samples or (codes < 0).any():
        raise InputError(f"groups must name a patient for each of the {n_samples} samples.")
    return codes


def patient_counts(y: Any, groups: ArrayLike | None = None) -> dict[str, int]:
    """How many patients have a sample of each class."""
    strata = _named(y)
    patients = patient_codes(groups, len(strata))
    return {name: len(set(patients[strata.codes == i])) for i, name in enumerate(strata.categories)}


def shortage(purpose: str, fewest: int, y: Any, groups: ArrayLike | None) -> str | None:
    """A sentence with the numbers needed, if a class has fewer than `fewest` patients."""
    counts = patient_counts(y, groups)
    if min(counts.values()) >= fewest:
        return None
    has = joined(f"{count} ({name})" for name, count in counts.items())
    return f"{purpose} needs at least {fewest} patients of each class; this cohort has {has}."


def too_few_for_halves(y: Any, groups: ArrayLike | None = None) -> str | None:
    """Why `half_split` would refuse these samples, or None."""
    return shortage("A split into a training and a test half", FEWEST_FOR_HALVES, y, groups)


def too_few_for_folds(y: Any, groups: ArrayLike | None = None) -> str | None:
    """Why `outer_folds` would refuse these samples, or None."""
    return shortage("An estimate for unseen patients", FEWEST_FOR_FOLDS, y, groups)


def patient_classes(y: np.ndarray, patients: np.ndarray) -> np.ndarray:
    """Patients x classes: whether the patient has a sample of that class."""
    has = np.zeros((patients.max() + 1, max(int(y.max()) + 1, 2)), dtype=bool)
    has[patients, y.astype(int)] = True
    return has


def deal(
    y: np.ndarray,
    patients: np.ndarray,
    n_parts: int,
    rng: np.random.Generator,
    strata: ArrayLike | None = None,
) -> np.ndarray:
    """Each sample's part, after dealing shuffled patients like cards, one class after another.

    Paired patients are dealt between their two classes. The patients of either class then follow
    one another, so every part gets its share of both.
    """
    has = patient_classes(y, patients)
    order = has @ np.arange(has.shape[1]) / np.maximum(has.sum(axis=1), 1)
    stratum = np.zeros(len(order), dtype=int)
    if strata is not None:
        stratum[patients] = patient_codes(strata, len(y))
    part = np.empty(len(order), dtype=int)
    part[np.lexsort((rng.random(len(order)), stratum, order))] = np.arange(len(order)) % n_parts
    return part[patients]


def half_split(
    y: Any, groups: ArrayLike | None = None, seed: int = 0, strata: ArrayLike | None = None
) -> Split:
    """The second paper's split: about half each, with every class and stratum on both sides."""
    if reason := too_few_for_halves(y, groups):
        raise InputError(reason)
    codes = _named(y).codes
    part = deal(codes, patient_codes(groups, len(codes)), 2, np.random.default_rng(seed), strata)
    return np.flatnonzero(part == 0), np.flatnonzero(part == 1)


def outer_folds(
    y: Any, groups: ArrayLike | None = None, folds: int = 5, repeats: int = 2, seed: int = 0
) -> list[list[Split]]:
    """For each repeat, splits that test every patient once and have every class on both sides.

    There are no more folds than patients in the smallest class.
    """
    if folds < 2 or repeats < 1:
        raise InputError(f"Use at least 2 folds and 1 repeat, not {folds} and {repeats}.")
    if reason := too_few_for_folds(y, groups):
        raise InputError(reason)
    codes, rng = _named(y).codes, np.random.default_rng(seed)
    patients = patient_codes(groups, len(codes))
    folds = min(folds, *patient_counts(y, patients).values())
    return [
        [(np.flatnonzero(part != fold), np.flatnonzero(part == fold)) for fold in range(folds)]
        for part in (deal(codes, patients, folds, rng) for _ in range(repeats))
    ]


def own_folds(splits: Any, patients: pd.Series) -> list[list[Split]]:
    """A user's (train, test) pairs, by repeat. A repeat ends where a sample is tested again."""
    repeats: list[list[Split]] = []
    rows, tested = np.arange(len(patients)), np.ones(len(patients), dtype=bool)
    for train, test in ((rows[one], rows[other]) for one, other in splits):
        if both := sorted(set(patients.iloc[train]) & set(patients.iloc[test])):
            raise InputError(
                f"The folds put patient {both[0]} on both sides of a split, which flatters any "
                "test. Use a splitter that takes groups, such as StratifiedGroupKFold, on the "
                "patients of mirlib.validation.with_replicates_joined(cohort)."
            )
        if tested[test].any():
            repeats.append([])
            tested[:] = False
        repeats[-1].append((train, test))
        tested[test] = True
    if not repeats:
        raise InputError("folds holds no split. An iterator can be used only once: give a list.")
    return repeats


def exchanged(blocks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A permutation of positions that keeps each within its block."""
    order = np.arange(len(blocks))
    for block in np.unique(blocks):
        order[blocks == block] = rng.permutation(order[blocks == block])
    return order


def shuffle_labels(
    y: np.ndarray, patients: np.ndarray, rng: np.random.Generator, blocks: np.ndarray | None = None
) -> np.ndarray:
    """Labels that move with whole patients, who are coded 0, 1, 2, ...

    A patient with several classes turns them round at random: a pair swaps on the toss of a coin.
    The others exchange their classes, within `blocks` of samples if those are given.
    """
    has, codes = patient_classes(y, patients), y.astype(int)
    n_classes, own = has.sum(axis=1), np.argsort(~has, axis=1, kind="stable")
    turn = n_classes - 1 - (rng.random(len(has)) * n_classes).astype(int)
    block, single = np.zeros(len(has), dtype=int), np.flatnonzero(n_classes == 1)
    block[patients] = patient_codes(blocks, len(y)) if blocks is not None else 0
    own[single] = own[single[exchanged(block[single], rng)]]
    place = has.cumsum(axis=1)[patients, codes] - 1
    return own[patients, (place + turn[patients]) % n_classes[patients]].astype(y.dtype)


def subsample(y: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    """Sorted positions of at most `most` samples, with the classes as even as the cohort allows."""
    classes = sorted((np.flatnonzero(y == code) for code in np.unique(y)), key=len)
    drawn: list[int] = []
    for done, rows in enumerate(classes):
        drawn += rng.permutation(rows)[: (most - len(drawn)) // (len(classes) - done)].tolist()
    return np.sort(drawn)


def patient_subsample(
    y: np.ndarray, patients: np.ndarray, most: int, rng: np.random.Generator
) -> np.ndarray:
    """As `subsample`, but it takes every patient's first sample of a class before any second one.

    Patients with several classes come first, so that pairs stay together.
    """
    turn = pd.Series(y).groupby([patients, y]).cumcount().to_numpy()
    single = patient_classes(y, patients).sum(axis=1)[patients] == 1
    order = np.lexsort((rng.permutation(patients.max() + 1)[patients], single, turn))
    place_in_class = pd.Series(order).groupby(y[order]).cumcount().to_numpy()
    return np.sort(order[np.argsort(place_in_class, kind="stable")[:most]])


def _named(y: Any) -> pd.Categorical:
    if isinstance(y, pd.Categorical):
        return y
    return pd.Categorical.from_codes(positive_mask(y).astype(int), NORMAL_AND_CANCER)
