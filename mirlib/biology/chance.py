"""What chance would give: the same figure for a miRNA's peers, which have about as many targets."""

import numpy as np
import pandas as pd

from mirlib.biology.gene_sets import GeneSets

PEERS = 100


def peers(targets: GeneSets, mirna: str, among: np.ndarray | None = None) -> np.ndarray:
    """Rows of the other target sets that are nearest in size, as a ratio. `among` limits them."""
    own = targets.rows[mirna]
    others = np.setdiff1d(np.arange(len(targets.names)) if among is None else among, own)
    sizes, size = targets.sizes[others], targets.sizes[own]
    ratio = np.maximum(sizes, size) / np.minimum(sizes, size)
    return others[np.argsort(ratio, kind="stable")[:PEERS]]


def empirical_p(as_good: np.ndarray) -> np.ndarray:
    """(1 + peers that do as well) / (1 + peers). `as_good` has one row a peer."""
    return (1 + as_good.sum(axis=0)) / (1 + len(as_good))


def count_p(count: int, mirna: str, counts: pd.Series, targets: GeneSets) -> float:
    """The empirical p-value of `mirna`'s `count`, among the peers that `counts` holds, by name."""
    if mirna not in targets.rows:
        return np.nan
    by_row = {targets.rows[name]: n for name, n in counts.items() if name in targets.rows}
    rows = peers(targets, mirna, np.array(list(by_row)))
    return float(empirical_p(np.array([by_row[row] >= count for row in rows])))
