"""Build the lung cohort's tables and mirbase22.tsv.xz from the sources that README.md names.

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


def lung_patients(sources: Path) -> pd.DataFrame:
    """Age, sex, stage and follow-up of the patients in `lung`."""
    path = sources / "nationwidechildrens.org_clinical_patient_luad.txt"
    table = pd.read_csv(path, sep="\t", skiprows=[1, 2]).replace(r"^\[.*\]$", None, regex=True)
    columns = {
        "patient": table["bcr_patient_barcode"],
        "age": table["age_at_initial_pathologic_diagnosis"],
        "sex": table["gender"].str.lower(),
        "stage": table["ajcc_pathologic_tumor_stage"].str.extract(r"Stage ([IV]+)")[0],
        "os_days": table["death_days_to"].where(
            table["vital_status"] == "Dead", table["last_contact_days_to"]
        ),
        "vital_status": table["vital_status"],
    }
    return pd.DataFrame(columns)[columns["patient"].isin(lung(sources).columns.str[:12])]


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
    for name, build in {"lung": lung, "lung_patients": lung_patients, "mirbase22": mirbase}.items():
        text = build(Path(sys.argv[1])).to_csv(sep="\t", index=False, lineterminator="\n")
        (HERE / f"{name}.tsv.xz").write_bytes(lzma.compress(text.encode()))
