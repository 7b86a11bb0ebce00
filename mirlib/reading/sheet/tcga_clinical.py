"""Clinical columns for the TCGA cohorts, from TCGA-CDR (Liu et al. 2018), on request."""

from dataclasses import replace

import pandas as pd

from mirlib.cohort import DEPTH
from mirlib.downloads import fetch
from mirlib.parameters import CohortOptions
from mirlib.paths import checksum
from mirlib.reading.headings import plain
from mirlib.reading.reading import Reading
from mirlib.reading.sheet import tcga
from mirlib.reading.sheet.covariates import known_cells
from mirlib.reading.sheet.joining import find_column
from mirlib.wording import listed

FILE = "TCGA-CDR-SupplementalTableS1.xlsx"
_ENDPOINTS = [name + end for name in ("OS", "DSS", "DFI", "PFI") for end in ("", ".time")]
# Our name -> theirs. The first five are those of the embedded lung cohort.
COLUMNS = {
    "age": "age_at_initial_pathologic_diagnosis",
    "sex": "gender",
    "stage": "stage",
    "os_days": "OS.time",
    "vital_status": "vital_status",
    "grade": "histological_grade",
    "histology": "histological_type",
    **{name: name for name in _ENDPOINTS},
}


def with_clinical(reading: Reading, options: CohortOptions) -> Reading:
    """`reading` with those of the `COLUMNS` that the options name, and that it lacks."""
    asked = {"--time": options.time, "--event": options.event, "--labels": options.labels}
    pairs = [*asked.items(), *(("--covariates", name) for name in options.covariates or ())]
    own = {plain(name) for name in (*reading.samples, "sample", DEPTH)}
    offer = pd.DataFrame(columns=list(dict.fromkeys([*reading.samples, *COLUMNS])))
    lacking = [(name, option) for option, name in pairs if name and plain(name) not in own]
    if not (wanted := [find_column(reading.name, offer, *pair) for pair in lacking]):
        return reading
    path = fetch(FILE)
    table = pd.read_excel(path, "TCGA-CDR", index_col=1, dtype=str, engine="calamine")
    table = table.reindex(tcga.patient(reading.values.index.to_series())).fillna("")
    stages = table["ajcc_pathologic_tumor_stage"] + " " + table["clinical_stage"]  # the uterus's
    table = table.assign(stage=stages.str.extract(r"Stage (IV|I+)")[0].fillna(""))
    added = {name: known_cells(table[COLUMNS[name]]).fillna("").to_numpy() for name in wanted}
    return replace(
        reading,
        samples=reading.samples.assign(**added),
        checksums=reading.checksums | {FILE: checksum(path)},
    ).noting(f"From TCGA-CDR (Liu et al. 2018): {listed(wanted, 20)}.")
