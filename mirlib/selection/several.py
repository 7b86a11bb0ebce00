"""The search for three or more classes. docs/methods/several-classes.md says how it was set up."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from mirlib.features.ranking import class_residuals, strongest
from mirlib.selection import robust
from mirlib.selection.analytic import AnalyticSearch
from mirlib.selection.overlap import Overlap

N_CANDIDATES = 60
DOUBT = 2.5


def pair_ratios(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Pairs of classes x miRNAs: |SNR|, with each class's variance drawn halfway to the pooled."""
    sides, residuals = [y == code for code in np.unique(y)], class_residuals(X, y)
    means = np.array([X[side].mean(axis=0) for side in sides])
    variances = np.array([(residuals[side] ** 2).mean(axis=0) for side in sides])
    sds = np.sqrt((variances + variances.mean(axis=0)) / 2) + 1e-6
    one, other = np.array(list(combinations(range(len(sides)), 2))).T
    return np.abs(means[one] - means[other]) / (sds[one] + sds[other])


def shortlist(
    X: np.ndarray, y: np.ndarray, detected: np.ndarray, pool: np.ndarray, largest: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each pair of classes' best miRNAs of `pool` in turn, and every miRNA's `robust.trust`.

    One ranking for all would be filled by the miRNAs that tell the easiest class from the rest.
    """
    ratios, level = (
        pair_ratios(X, y),
        np.max([X[y == c].mean(axis=0) for c in np.unique(y)], axis=0),
    )
    # More samples do not make a faint miRNA easier to measure, so the doubt stops falling.
    error = np.sqrt(2 * np.mean(1 / np.bincount(y).clip(max=20))) / 2
    trust = robust.believed(ratios.max(axis=0), DOUBT / robust.DOUBT * error, level, detected)
    ratios, wanted = (ratios * trust)[:, pool], max(N_CANDIDATES, 4 * largest)
    hardest_first = np.argsort(ratios.max(axis=1).astype(np.float32), kind="stable")
    in_turn = np.column_stack([strongest(row, wanted) for row in ratios[hardest_first]]).ravel()
    return pool[list(dict.fromkeys(in_turn))[:wanted]], trust


@dataclass(frozen=True)
class SeveralSearch(AnalyticSearch):
    """The objectives are the classes' mean error, the worst class's error, and the size."""

    around = "the overlap of each pair of classes under a regularised discriminant"

    def criterion(self, rows: np.ndarray) -> Overlap:
        return Overlap.of(self.X[rows], self.y[rows], self.trust)

    def claim(self, objectives: np.ndarray) -> float:
        return float(1 / (1 + objectives[0]))
