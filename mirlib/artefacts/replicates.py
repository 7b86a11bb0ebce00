"""Find the samples that repeat one another, and count each such group as one patient."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from mirlib.cohort import Cohort
from mirlib.features.detection import medians
from mirlib.wording import counted, joined, listed

MOST_MIRNAS, MOST_SAMPLES = 300, 2500  # compared at once
FEWEST_MIRNAS, FEWEST_SAMPLES = 4, 8
SURE_MIRNAS = 20  # with fewer, two samples come close by chance
# A group's width over its distance from the rest. A tumour can be near its own normal.
LOOSE, NEAR, COPY, COPY_ACROSS_CLASSES = 0.9, 0.6, 1 / 3, 1 / 5
# By how many SDs a group's likeness exceeds that to its neighbours.
FAINT, CLEAR, CERTAIN = 0.5, 2.5, 13.0
# Unrelated samples form clear groups too, but they hold about a third of a cohort at most.
REPEATED_COHORT, REPEATED_CLASS = 0.4, 0.6
REPEATED_PANEL = 0.15  # of a small panel's samples must be copies, before any counts as one
RIDGE = 0.3

Groups = list[list[int]]


def replicates(cohort: Cohort) -> Groups:
    """Positions of samples that repeat one another, whatever their names. Groups may overlap."""
    if len(cohort) < FEWEST_SAMPLES:
        return []
    Z, strata = _profiles(cohort.expression.to_numpy(dtype=float)), cohort.outcome.strata.codes
    if Z.shape[1] < FEWEST_MIRNAS:
        return []
    order, groups = np.argsort(Z[:, ::2].sum(axis=1), kind="stable"), []
    for rows in np.array_split(order, -(-len(Z) // MOST_SAMPLES)):  # copies fall in one part
        found = _copies(Z[rows], strata[rows])
        if Z.shape[1] >= SURE_MIRNAS:
            found += _repeats(Z[rows], strata[rows])
        groups += [sorted(rows[group].tolist()) for group in found]
    return groups


def with_replicates_joined(cohort: Cohort) -> Cohort:
    """`cohort`, where patients whose samples repeat one another have become the first of them."""
    codes, names = pd.factorize(cohort.patients)
    links = [(a, b) for group in replicates(cohort) for a, b in pairwise(codes[group]) if a != b]
    if not links:
        return cohort
    from scipy.sparse import coo_array, csgraph

    graph = coo_array((np.ones(len(links)), tuple(np.transpose(links))), (len(names),) * 2)
    unit = csgraph.connected_components(graph, directed=False)[1][codes]
    patients = cohort.patients.groupby(unit).transform("first")
    is_joined = patients.isin(patients[patients != cohort.patients])
    groups = [joined(rows) for rows in patients[is_joined].groupby(patients).groups.values()]
    caution = (
        f"{is_joined.sum():,} samples look like repeats of one another, in "
        f"{counted(len(groups), 'group')} ({listed((f'[{group}]' for group in groups), 2)}). Each "
        "group counts as one patient, and stays on one side of every split."
    )
    return replace(cohort, patients=patients, cautions=(*cohort.cautions, caution))


def _profiles(X: np.ndarray) -> np.ndarray:
    """The best measured miRNAs as z-scores, without each sample's overall level."""
    seen = (np.fmin.reduce(X, axis=0) < X).mean(axis=0)
    order = np.lexsort((-np.nansum(X, axis=0), -np.minimum(seen, 0.8)))[:MOST_MIRNAS]
    order = order[(seen[order] > 0) & (seen[order] >= min(0.5, np.median(seen[order])))]
    Z = X[:, order] - np.nanmean(X[:, order], axis=0)
    if len(order) >= SURE_MIRNAS:
        Z -= medians(Z.T)[:, None]
        Z -= np.nanmean(Z, axis=0)
    return np.nan_to_num(Z / np.maximum(np.nanstd(Z, axis=0), 1e-9))


def _copies(Z: np.ndarray, strata: np.ndarray) -> Groups:
    """Groups that are several times narrower than their distance from any other sample."""
    squares = (Z**2).sum(axis=1)
    distances = np.sqrt(np.maximum(squares[:, None] + squares - 2 * Z @ Z.T, 0))
    branches = _branches(distances.round(5), strata)
    copies, near = (
        [
            group
            for group, width, reach in branches
            if width < reach * (limit if len(set(strata[group])) == 1 else COPY_ACROSS_CLASSES)
        ]
        for limit in (COPY, NEAR)
    )
    is_sure = Z.shape[1] >= SURE_MIRNAS
    if _holds(near, REPEATED_COHORT if is_sure else REPEATED_CLASS, len(Z)):
        return near + _like_those(near, [b[0] for b in branches if b[1] < b[2] * LOOSE], strata)
    return copies if is_sure or _holds(copies, REPEATED_PANEL, len(Z)) else []


def _repeats(Z: np.ndarray, strata: np.ndarray) -> Groups:
    """Groups of one class that share what is peculiar to them, as real repeats do.

    A tumour sequenced twice is hardly nearer to itself than to a similar tumour. Whitening damps
    what many samples share, such as subtype and handling, and leaves what only the twins do.
    """
    Z = Z.clip(-4, 4)
    U, singular, _ = np.linalg.svd(_unit(Z - Z.mean(axis=1)[:, None]), full_matrices=False)
    W = _unit(U * singular / np.sqrt(singular**2 + RIDGE * np.mean(singular**2) + 1e-12))
    unlike = np.maximum(1 - W @ W.T, 0)
    pairs = _pairs(unlike)
    sd = max(1.4826 * np.median(abs(pairs - np.median(pairs))), 0.5 / np.sqrt(Z.shape[1]))
    branches = [b for b in _branches(unlike, strata) if len(set(strata[b[0]])) == 1]
    faint, clear, certain = (
        [group for group, width, reach in branches if reach - width > margin * sd]
        for margin in (FAINT, CLEAR, CERTAIN)
    )
    if _holds(clear, REPEATED_COHORT, len(Z)):
        return clear + _like_those(clear, faint, strata)
    few = [group for group in clear if len(group) <= 3]  # larger ones may be organs or subtypes
    found = [group for group in few if group in certain]
    for code, size in zip(*np.unique(strata, return_counts=True), strict=True):
        own = [group for group in few if strata[group[0]] == code]
        found += own if _holds(own, REPEATED_CLASS, size) else []
    return found


def _branches(distances: np.ndarray, strata: np.ndarray) -> list[tuple[list[int], float, float]]:
    """Each cluster of an average-linkage tree, with the heights at which it forms and ends.

    A class is no repeat of itself: no cluster holds over half of one.
    """
    from scipy.cluster.hierarchy import linkage

    n, sizes = len(distances), np.bincount(strata + 1)
    members, widths, branches = [[row] for row in range(n)], [0.0] * n, []
    for one, other, height, _ in linkage(_pairs(distances), "average"):
        for child in (int(one), int(other)):
            group = members[child]
            if child >= n and 2 * len(group) <= sizes[strata[group] + 1].max():
                branches.append((group, widths[child], height))
        members.append(members[int(one)] + members[int(other)])
        widths.append(height)
    return branches


def _like_those(sure: Groups, doubtful: Groups, strata: np.ndarray) -> Groups:
    """Once a study is known to hold repeats, doubtful groups of their size are taken for more."""
    size = np.median([len(group) for group in sure])
    return [group for group in doubtful if len(group) <= size and len(set(strata[group])) == 1]


def _holds(groups: Groups, share: float, n: int) -> bool:
    """Whether `groups` hold more than this share of `n` samples, by a standard error."""
    return len({row for group in groups for row in group}) >= share * n + n**0.5 / 2


def _pairs(square: np.ndarray) -> np.ndarray:
    return square[np.triu(np.ones(square.shape, dtype=bool), 1)]


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1), 1e-12)[:, None]
