"""Published reports of a miRNA being up or down in a cancer, as collected by miRCancer."""

import csv
from collections.abc import Mapping
from functools import cache

import numpy as np
import pandas as pd

from mirlib.biology.cancers import agreement, directions
from mirlib.downloads import fetch
from mirlib.names.resolve import matures

SOURCE = "miRCancer, June 2020"


@cache
def published_reports() -> pd.DataFrame:
    """Reports `up` and `down`, by `mirna` and `cancer`. One without an arm counts for both arms."""
    file = fetch("miRCancerJune2020.txt")
    table = pd.read_csv(file, sep="\t", encoding="latin-1", quoting=csv.QUOTE_NONE)
    arms = {name: sorted(matures(name)) for name in set(table["mirId"])}
    found = pd.DataFrame(
        {
            "mirna": [arms[name] for name in table["mirId"]],
            "cancer": table["Cancer"].str.strip(),
            "direction": table["Profile"].str.extract("^(up|down)", expand=False),
            "article": table["PubMed Article"],
        }
    )
    distinct = found.explode("mirna").drop_duplicates()
    counts = distinct.groupby(["mirna", "cancer", "direction"]).size().unstack(fill_value=0)
    return counts[["up", "down"]].rename_axis(columns=None).reset_index()


def report_table(names: pd.DataFrame, cohort_directions: Mapping[str, str]) -> pd.DataFrame:
    """A row for each candidate arm and cancer, with the direction that most reports give."""
    table = names[["name", "mirna"]].dropna().astype(str).merge(published_reports())
    order = np.lexsort((-table["up"] - table["down"], pd.factorize(table["mirna"])[0]))
    table = table.iloc[order].reset_index(drop=True)
    direction = directions(table["up"] - table["down"]).fillna("split")
    agrees = agreement(direction, table["name"].map(cohort_directions))
    return table.assign(direction=direction, agrees=agrees, source=SOURCE)
