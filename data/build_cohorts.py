"""Build lung.tsv.xz and mirbase22.tsv.xz from their sources, which README.md names.

Usage: python data/build_cohorts.py FOLDER_OF_THE_SOURCES
"""

import lzma
import sys
from pathlib import Path

import pandas as pd

HERE = Path(__file__).parent


def lung(sources: Path) -> pd.DataFrame:
    """Reads per million, miRNAs x samples, digit for digit as in the source."""
    table = pd.read_csv(sources / "LUAD__miRNAExp__RPM.txt", sep="\t", dtype=str)
    return table.rename(columns={"GeneSymbol": "miRNA"})


def mirbase(sources: Path) -> pd.DataFrame:
    """One row for each mature miRNA of each precursor."""
    gff = pd.read_csv(sources / "hsa_miRBase_v22.gff3", sep="\t", comment="#", header=None)
    entries = pd.DataFrame([dict(pair.split("=") for pair in row.split(";")) for row in gff[8]])
    mature = entries.dropna(subset="Derives_from")
    precursor = entries.set_index("ID").loc[mature["Derives_from"]]
    columns = {
        "precursor": precursor["Name"],
        "precursor_accession": precursor["Alias"],
        "mature": mature["Name"],
        "mature_accession": mature["Alias"],
    }
    return pd.DataFrame({name: list(cells) for name, cells in columns.items()}).drop_duplicates()


if __name__ == "__main__":
    for name, build in {"lung": lung, "mirbase22": mirbase}.items():
        text = build(Path(sys.argv[1])).to_csv(sep="\t", index=False, lineterminator="\n")
        (HERE / f"{name}.tsv.xz").write_bytes(lzma.compress(text.encode()))
