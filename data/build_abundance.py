"""Build abundance.tsv from lung.tsv.xz and mirbase22.tsv.xz.

Usage: python data/build_abundance.py
"""

import numpy as np
import pandas as pd

from mirlib.names.mirbase import mirbase
from mirlib.paths import DATA
from mirlib.reading.scale.abundance import stem_and_arm

LATER = 2000  # accessions by which an arm followed the other, if it was found later


def minor_arms() -> pd.Series:
    """An arm that miRBase added long after the other was the harder one to find."""
    mature = mirbase().drop_duplicates("mature")
    arms = pd.DataFrame(map(stem_and_arm, mature["mature"]), mature.index, ["stem", "arm"])
    number = mature["mature_accession"].str.removeprefix("MIMAT").astype(int)
    first = number.groupby([arms["stem"], arms["arm"]]).min().unstack()
    lag = first["5p"] - first["3p"]
    return pd.Series(np.select([lag > LATER, lag < -LATER], ["5p", "3p"], "-"), lag.index)


if __name__ == "__main__":
    lung = pd.read_csv(DATA / "lung.tsv.xz", sep="\t", index_col=0)
    levels = np.log2(lung + 1).mean(axis=1).groupby(lambda name: stem_and_arm(name)[0]).max()
    table = levels.round(1).to_frame("log2_rpm").assign(minor_arm=minor_arms()).fillna("-")
    table.rename_axis("stem").to_csv(DATA / "abundance.tsv", sep="\t", lineterminator="\n")
