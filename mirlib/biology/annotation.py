"""The second paper's Tables IV and V for any list of names, in one call."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from mirlib.biology import cancers, reports
from mirlib.biology.chance import count_p, empirical_p
from mirlib.biology.enrichment import enrichment, top_pathways
from mirlib.biology.gene_sets import GeneSets, load_pathways, load_targets
from mirlib.cohort import Cohort
from mirlib.features.differential import differences
from mirlib.names.matching import counterparts
from mirlib.names.resolve import resolve_names

COUNTS = ["targets", "enriched_pathways", "cancers", "agree", "disagree", "reported_cancers"]
TABLE_IV = [
    *("name", "mirna", "match", "direction", "targets", "targets_p"),
    *("enriched_pathways", "enriched_pathways_p"),
    *("cancers", "cancers_p", "up_in", "down_in", "agree", "disagree"),
]
NOT_VERSUS_NORMAL = (
    "The evidence from cancers compares tumours with healthy tissue, which this study does not. "
    "It cannot confirm or contradict these markers, so no directions are compared."
)


@dataclass(frozen=True, eq=False)
class Annotation:
    """Tables that each name their source. docs/methods/biology.md explains the columns."""

    markers: pd.DataFrame  # Table IV: a row for each candidate arm of each name
    top_pathways: pd.DataFrame  # Table V
    pathways: pd.DataFrame  # every pathway tested
    targets: pd.DataFrame  # a row for each miRNA and target gene
    cancers: pd.DataFrame  # a row for each name and TCGA project
    reports: pd.DataFrame | None  # miRCancer's, if asked for
    notices: list[str]  # terms of the sources used, and what does not apply

    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: item for name, item in vars(self).items() if isinstance(item, pd.DataFrame)}


def annotate(
    names: Iterable[str],
    *,
    pathways: str | Path = "wikipathways",
    targets: str = "mirdb",
    mircancer: bool = False,
    release: str | None = None,
    fold_changes: pd.Series | None = None,
    own_projects: Collection[str] = (),
    versus_normal: bool = True,
    seed: int = 0,
) -> Annotation:
    """Targets, cancers and pathways of `names`, which come from the miRBase `release` if given.

    `fold_changes` holds the names' log2 fold changes in the user's cohort, and `own_projects` the
    TCGA projects that share patients with it, which are then left out of every count. Unless
    the changes are of cancer `versus_normal`, they are not compared with those in cancers.
    """
    collection, database = load_pathways(pathways), load_targets(targets)
    resolved = resolve_names([names] if isinstance(names, str) else names, release)
    directions = {} if fold_changes is None else cancers.directions(fold_changes).to_dict()
    tested = enrichment(resolved["mirna"], database, collection, seed)
    comparable = directions if versus_normal else {}
    by_project = cancers.cancer_table(resolved, comparable, own_projects)
    published = reports.report_table(resolved, comparable) if mircancer else None
    markers = _table_iv(resolved, comparable, database, tested, by_project, own_projects)
    markers["direction"] = markers["name"].map(directions)
    notices = [sets.notice for sets in (database, collection) if sets.notice]
    sources = ["miRBase 22", database.source, collection.source, cancers.SOURCE]
    if published is not None:
        markers = markers.join(_published(resolved, published, database))
        sources.append(reports.SOURCE)
    markers = markers.astype({name: "Int64" for name in COUNTS if name in markers})
    return Annotation(
        markers=markers.assign(note=_notes(markers), source="; ".join(sources)),
        top_pathways=top_pathways(tested),
        pathways=tested,
        targets=_target_genes(resolved, database),
        cancers=by_project,
        reports=published,
        notices=notices if versus_normal else [*notices, NOT_VERSUS_NORMAL],
    )


def context_in(cohort: Cohort, names: Iterable[str]) -> dict[str, Any]:
    """What `cohort` says of `names`, as keywords of `annotate`."""
    has_two = cohort.outcome.kind == "two classes"
    return {
        "fold_changes": fold_changes_of(names, cohort) if has_two else None,
        "own_projects": cancers.tcga_projects(cohort.expression.index),
        "versus_normal": has_two and cohort.classes.versus_normal,
    }


def fold_changes_of(names: Iterable[str], cohort: Cohort) -> pd.Series:
    """The log2 fold change in `cohort` of each name that has a counterpart there."""
    columns = counterparts(names, cohort.expression)
    return differences(cohort, list(columns.values())).set_axis(list(columns))


def _table_iv(
    resolved: pd.DataFrame,
    directions: Mapping[str, str],
    targets: GeneSets,
    tested: pd.DataFrame,
    by_project: pd.DataFrame,
    own: Collection[str],
) -> pd.DataFrame:
    """What a source does not hold stays empty, and is never a count of zero."""
    everyone = cancers.cancer_counts(own)
    measured = by_project[by_project["evidence"] != cancers.OWN_PROJECT]
    groups = dict(iter(measured.groupby(["name", "precursor"])))
    rows = []
    for name, mirna, match, precursors in resolved.itertuples(index=False):
        row = {"name": name, "mirna": mirna, "match": match, "direction": directions.get(name)}
        if mirna in targets.rows:
            size = targets.sizes[targets.rows[mirna]]
            others = targets.sizes[targets.names != targets.names[targets.rows[mirna]]]
            row |= {"targets": size, "targets_p": empirical_p(others >= size)}
        if (projects := groups.get((name, cancers.measured_precursor(precursors)))) is not None:
            row |= _cancers(projects, directed=row["direction"] is not None)
            row["cancers_p"] = count_p(row["cancers"], mirna, everyone, targets)
        rows.append(row)
    enriched = tested.groupby("mirna")[["enriched_pathways", "enriched_pathways_p"]].first()
    table = pd.DataFrame(rows, columns=TABLE_IV)
    return table.assign(**{name: table["mirna"].map(enriched[name]) for name in enriched})


def _cancers(projects: pd.DataFrame, directed: bool) -> dict[str, Any]:
    up, down = (projects["project"][projects["direction"] == way] for way in ("up", "down"))
    row = {"cancers": len(up) + len(down), "up_in": " ".join(up), "down_in": " ".join(down)}
    if directed:
        row["agree"], row["disagree"] = ((projects["agrees"] == it).sum() for it in ("yes", "no"))
    return row


def _published(resolved: pd.DataFrame, published: pd.DataFrame, targets: GeneSets) -> pd.DataFrame:
    """Peers are miRNAs that TCGA detects: one that no tissue expresses has no reports either."""
    counts = reports.published_reports()["mirna"].value_counts()
    everyone = counts.reindex(cancers.cancer_counts().index, fill_value=0)
    agreeing = published["agrees"].map({"yes": 1.0, "no": 0.0})
    shares = agreeing.groupby([published["name"], published["mirna"]]).mean().to_dict()
    rows = {
        row: (
            n := counts.get(mirna, 0),
            count_p(n, mirna, everyone, targets),
            shares.get((name, mirna)),
        )
        for row, name, mirna in resolved[["name", "mirna"]].dropna().itertuples()
    }
    columns = ["reported_cancers", "reported_cancers_p", "reported_share_agreeing"]
    return pd.DataFrame(list(rows.values()), list(rows), columns, dtype=float)


def _notes(markers: pd.DataFrame) -> list[str]:
    """Why a known miRNA has an empty count."""
    gaps = {"targets": "not in the target database", "cancers": "not detected in TCGA"}
    return [
        "; ".join(note for column, note in gaps.items() if row["mirna"] and pd.isna(row[column]))
        for _, row in markers.fillna({"mirna": ""}).iterrows()
    ]


def _target_genes(resolved: pd.DataFrame, targets: GeneSets) -> pd.DataFrame:
    known = [mirna for mirna in dict.fromkeys(resolved["mirna"]) if mirna in targets.rows]
    pairs = [(mirna, gene) for mirna in known for gene in targets[mirna]]
    return pd.DataFrame(pairs, columns=["mirna", "gene"]).assign(source=targets.source)
