"""The pathways in which a miRNA's targets gather: the second paper's Table V.

The background is every gene that is in some pathway of the collection.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.stats import false_discovery_control

from mirlib.biology.chance import PEERS, empirical_p, peers
from mirlib.biology.gene_sets import GeneSets
from mirlib.biology.hypergeometric import overlap_test
from mirlib.errors import InputError

PANEL = "panel"  # stands in the `mirna` column for the union of all the markers' targets
FDR = 0.05
COLUMNS = [
    *("mirna", "rank", "pathway", "overlap", "expected", "p_value", "fdr"),
    *("empirical_p", "empirical_p_best", "pathway_genes", "targets_in_background", "background"),
    *("overlap_genes", "enriched_pathways", "enriched_pathways_p", "source"),
]


def p_values(targets: GeneSets, pathways: GeneSets) -> pd.DataFrame:
    """The hypergeometric p-value of every target set (rows) in every pathway (columns)."""
    _, p = overlap_test(_in_background(targets, pathways), pathways.members)
    return pd.DataFrame(p, targets.names, pathways.names, copy=False)


def enrichment(
    mirnas: Iterable[str], targets: GeneSets, pathways: GeneSets, seed: int = 0
) -> pd.DataFrame:
    """Every pathway, best first, for each mature miRNA with targets, and for them all together.

    `empirical_p` ranks the p-value among the peers' in the same pathway. `empirical_p_best` ranks
    it among each peer's best in any pathway, which allows for our having picked the best.
    """
    members = _in_background(targets, pathways)
    known = [mirna for mirna in dict.fromkeys(mirnas) if mirna in targets.rows]
    rows = {mirna: np.r_[targets.rows[mirna], peers(targets, mirna)] for mirna in known}
    tables = [_tested(mirna, members[rows[mirna]], pathways) for mirna in known]
    if len(known) > 1:
        tables.append(_tested(PANEL, _panels(list(rows.values()), members, seed), pathways))
    table = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=COLUMNS)
    return table.assign(source=f"{targets.source}; {pathways.source}")[COLUMNS]


def top_pathways(table: pd.DataFrame, most: int = 5) -> pd.DataFrame:
    """The best rows of `enrichment` for each miRNA, without pathways that hold no target."""
    return table[(table["rank"] <= most) & (table["overlap"] > 0)].reset_index(drop=True)


def peer_p_values(mirna: str, targets: GeneSets, pathways: GeneSets) -> pd.DataFrame:
    """`p_values` for the peers of one miRNA."""
    rows = peers(targets, mirna)
    _, p = overlap_test(_in_background(targets, pathways)[rows], pathways.members)
    return pd.DataFrame(p, targets.names[rows], pathways.names)


def usual_suspects(targets: GeneSets, pathways: GeneSets, fewest: int = 100) -> pd.Series:
    """For each pathway, the share of all sets of `fewest` targets or more that rank it top five."""
    members = _in_background(targets, pathways)[targets.sizes >= fewest]
    times = np.zeros(len(pathways.names))
    for start in range(0, members.shape[0], 256):  # in blocks, since a collection may be huge
        overlaps, p = overlap_test(members[start : start + 256], pathways.members)
        top = np.argsort(p.astype(np.float32), kind="stable")[:, :5]
        np.add.at(times, top, np.take_along_axis(overlaps, top, axis=1) > 0)
    share = pd.Series(times / max(members.shape[0], 1), pathways.names, name="share_in_top_five")
    return share.rename_axis("pathway").sort_values(ascending=False, kind="stable")


def _in_background(targets: GeneSets, pathways: GeneSets) -> csr_array:
    members = targets.within(pathways.genes)
    if not members.nnz:
        raise InputError(
            f"No gene of {pathways.source} is a target of any miRNA. Its genes must be human "
            f"symbols such as TP53, and they look like {pathways.genes[0]!r}."
        )
    return members


def _panels(choices: list[np.ndarray], members: csr_array, seed: int) -> csr_array:
    """The union of the panel's targets, then of random panels: a peer in each miRNA's place."""
    rng = np.random.default_rng(seed)
    distinct = {rows[0]: rows[1:] for rows in choices}  # miRNAs that share a set count once
    drawn = np.array([[own, *rng.choice(distinct[own], PEERS)] for own in sorted(distinct)])
    chosen = np.zeros((1 + PEERS, members.shape[0]), dtype=np.int32)
    chosen[np.arange(1 + PEERS), drawn] = 1
    return (csr_array(chosen) @ members).sign()


def _tested(mirna: str, members: csr_array, pathways: GeneSets) -> pd.DataFrame:
    """The table of the first row of `members`, whose other rows are its peers."""
    overlaps, p = overlap_test(members, pathways.members)
    fdr = false_discovery_control(p, axis=1)
    enriched = (fdr < FDR).sum(axis=1)
    own = np.sort(members[[0]].indices)
    columns = {
        "mirna": mirna,
        "pathway": pathways.names,
        "overlap": overlaps[0],
        "expected": len(own) * pathways.sizes / len(pathways.genes),
        "p_value": p[0],
        "fdr": fdr[0],
        "empirical_p": empirical_p(p[1:] <= p[0]),
        "empirical_p_best": empirical_p(p[1:].min(axis=1, keepdims=True) <= p[0]),
        "pathway_genes": pathways.sizes,
        "targets_in_background": len(own),
        "background": len(pathways.genes),
        "overlap_genes": _listed(pathways.members[:, own], pathways.genes[own].to_numpy()),
        "enriched_pathways": enriched[0],
        "enriched_pathways_p": empirical_p(enriched[1:] >= enriched[0]),
    }
    table = pd.DataFrame(columns).sort_values(["p_value", "pathway"])
    return table.assign(rank=np.arange(1, len(table) + 1))


def _listed(members: csr_array, genes: np.ndarray) -> list[str]:
    return [" ".join(row) for row in np.split(genes[members.indices], members.indptr[1:-1])]
