"""The four markers that the second paper names, tested directly, with no search in between."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.stats import ttest_ind

from mirlib.biology.chance import peers
from mirlib.biology.enrichment import p_values
from mirlib.biology.gene_sets import GeneSets
from mirlib.cohort import Cohort
from mirlib.features.differential import FOLD_CHANGE, mirna_table
from mirlib.names.matching import counterparts
from mirlib.papers.ledger.verdicts import NOISE, ORDERS, REAL, Claim, within

# What each name meant on the paper's platform of 2005. From miRBase 10 on, miR-340 is the 5p arm.
NAMED = {
    "miR-338": "hsa-miR-338-3p",
    "miR-30b": "hsa-miR-30b-5p",
    "miR-340": "hsa-miR-340-3p",
    "miR-195": "hsa-miR-195-5p",
}
ARMS = [*NAMED.values(), "hsa-miR-340-5p"]
TERM = "KEGG_PATHWAYS_IN_CANCER"

DIRECTION_CLAIMS = [
    Claim(name, f"{name} is lower in tumours: Welch's t", "lower", within(high=-2))
    for name in NAMED
]
PATHWAY_CLAIMS = [
    Claim(arm, f"Rank of Pathways in cancer for {arm}", "top five", within(high=5)) for arm in ARMS
]
REPORT_CLAIMS = [
    Claim(arm, f"Cancers reported for {name}", "at least 1", within(1))
    for name, arm in NAMED.items()
]
OUT_OF_REACH = [
    Claim("targets", "TargetMiner's targets of miR-195", "3175", None),
    Claim("fifth", "Direction and pathways of the fifth marker", "as the others", None),
]


def directions(cohort: Cohort) -> pd.DataFrame:
    """Each named marker that the cohort measures: its change in tumours, and Welch's t-test."""
    columns = counterparts(NAMED.values(), cohort.expression)
    measured = {name: columns[arm] for name, arm in NAMED.items() if arm in columns}
    levels, y = cohort.expression[list(measured.values())], cohort.outcome.y
    test = ttest_ind(levels[y], levels[~y], equal_var=False, nan_policy="omit")
    table = mirna_table(cohort).loc[levels.columns, FOLD_CHANGE].reset_index(names="measured_as")
    table = table.assign(t=test.statistic, p_value=test.pvalue)
    return table.set_axis(pd.Index(measured, name="marker"))


def direction_figures(cohort: Cohort) -> pd.DataFrame:
    return _in_both_orders(pd.DataFrame([directions(cohort)["t"].to_dict() | {"data": REAL}]))


def pathway_figures(targets: GeneSets, kegg: GeneSets) -> pd.DataFrame:
    """Each arm's rank of `TERM`. For noise: the 100 miRNAs nearest in their number of targets."""
    p = p_values(targets, kegg).astype(np.float32)  # so that rounding cannot decide a rank
    rank = 1 + p.lt(p[TERM], axis=0).sum(axis=1).to_numpy()
    return _against_others({a: rank[np.r_[targets.rows[a], peers(targets, a)]] for a in ARMS})


def report_figures(reports: pd.DataFrame, known: Sequence[str]) -> pd.DataFrame:
    """Each marker's number of reported cancers. For noise: the other miRNAs that were `known`."""
    counts = reports["mirna"].value_counts()
    others = [name for name in known if name not in ARMS]
    figures = {a: counts.reindex([a, *others], fill_value=0).to_numpy() for a in NAMED.values()}
    return _against_others(figures)


def _against_others(figures: dict[str, np.ndarray]) -> pd.DataFrame:
    """Figures whose first entry is the marker's own, and whose others are any miRNA's."""
    table = pd.DataFrame(figures)
    return _in_both_orders(table.assign(data=np.where(table.index == 0, REAL, NOISE)))


def _in_both_orders(figures: pd.DataFrame) -> pd.DataFrame:
    """Nothing here is learned from samples, so the order of steps makes no difference."""
    return pd.concat([figures.assign(order=order) for order in ORDERS], ignore_index=True)
