"""The cancers in which a miRNA is raised or lowered, as measured in seven TCGA projects."""

from collections.abc import Collection, Iterable, Mapping
from functools import cache

import numpy as np
import pandas as pd

from mirlib.biology.gene_sets import ANNOTATION
from mirlib.names.mirbase import mirbase

SOURCE = "TCGA miRNA-seq, tumour against normal tissue (computed by mirlib)"
FDR, LEAST_FOLD = 0.05, 1.5  # in hundreds of samples, a trivial change passes the FDR alone
OWN_PROJECT = "own project: not independent"


@cache
def projects() -> pd.DataFrame:
    """By project: its `cancer`, its `normal` and `tumour` counts, and its barcodes' `sites`."""
    return pd.read_csv(ANNOTATION / "tcga_projects.tsv", sep="\t", index_col="project")


@cache
def effects() -> pd.DataFrame:
    """A row for each project and detected precursor, with the `direction`: up, down or none."""
    table = pd.read_csv(ANNOTATION / "tcga_effects.tsv.xz", sep="\t")
    change = table["log2_fold_change"]
    changed = (table["fdr"] < FDR) & (change.abs() >= np.log2(LEAST_FOLD))
    return table.assign(direction=directions(change).where(changed, "none"))


def directions(log2_fold_changes: pd.Series) -> pd.Series:
    return np.sign(log2_fold_changes).map({1: "up", -1: "down"})


def tcga_projects(samples: Iterable[object]) -> list[str]:
    """The projects that these samples belong to. A barcode's second field, the site, tells."""
    barcodes = pd.Series([str(sample).upper() for sample in samples], dtype=str)
    sites = set(barcodes.str.extract(r"TCGA[-._](\w\w)[-._]", expand=False).dropna())
    return [project for project, own in projects()["sites"].items() if sites & set(own.split())]


def measured_precursor(precursors: Iterable[str]) -> str | None:
    """The most abundant of these in TCGA, which counts both arms of a precursor together."""
    level = _abundance()
    return max((name for name in precursors if name in level), key=level.__getitem__, default=None)


def cancer_table(
    names: pd.DataFrame, cohort_directions: Mapping[str, str], own: Collection[str] = ()
) -> pd.DataFrame:
    """A row for each marker and project. `names` comes from `resolve_names`."""
    markers = names.assign(precursor=names["precursors"].map(measured_precursor))
    markers = markers[["name", "precursor"]].dropna().drop_duplicates().astype(str)
    table = markers.merge(effects().drop(columns="level")).join(projects()["cancer"], on="project")
    return table.assign(
        agrees=agreement(table["direction"], table["name"].map(cohort_directions)),
        evidence=np.where(table["project"].isin(own), OWN_PROJECT, "independent"),
        source=SOURCE,
    )


def agreement(found: pd.Series, in_cohort: pd.Series) -> pd.Series:
    """`yes` or `no` where both have a direction."""
    known = found.isin(["up", "down"]) & in_cohort.notna()
    return (found == in_cohort).map({True: "yes", False: "no"}).where(known)


def cancer_counts(own: Collection[str] = ()) -> pd.Series:
    """For each mature miRNA that TCGA detects: the projects, `own` aside, in which it changes."""
    table = effects()
    changed = (table["direction"] != "none") & ~table["project"].isin(own)
    counts = changed.groupby(table["precursor"]).sum()
    precursors = mirbase().groupby("mature")["precursor"].agg(measured_precursor).dropna()
    return precursors.map(counts)


@cache
def _abundance() -> dict[str, float]:
    return effects().groupby("precursor")["level"].sum().to_dict()
