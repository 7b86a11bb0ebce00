"""The cohorts that mirlib knows by name."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mirlib.downloads import fetch, local_copy, registry
from mirlib.parameters import CohortOptions
from mirlib.paths import DATA, checksum
from mirlib.reading.formats.rtcga import read_rtcga
from mirlib.reading.reading import Reading
from mirlib.reading.sheet import tcga
from mirlib.reading.simulated import SIMULATED, simulate
from mirlib.reading.sources import read_path
from mirlib.reading.text.files import open_file

PROJECTS = {"BRCA": "breast", "KIRC": "kidney", "LUAD": "lung", "PRAD": "prostate"}
PROJECTS |= {"UCEC": "uterus", "STAD": "stomach"}
TUMOURS = {name: t for name, t in (PROJECTS | {"LIHC": "liver"}).items() if name != "LUAD"}
BLOOD = ("GSE61741_series_matrix.txt.gz",)
BATCH = (
    "In GSE61741 the batch follows the class, so markers may tell batches apart and not diseases. "
    "No cross-validation can detect that."
)
CAUTIONS = {
    **dict.fromkeys(("simulated", "noise"), SIMULATED),
    **dict.fromkeys(("melanoma", "blood-melanoma", "blood-lung"), BATCH),
    "colon-adenoma": "This cohort's tumours are adenomas, which are not yet cancer.",
    "cervix": "The libraries differ in depth almost a thousandfold, and the smallest miss much.",
}


@dataclass(frozen=True)
class Named:
    about: str
    read: Callable[..., Reading]  # takes the paths of `files`
    files: tuple[str, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)


def catalogue() -> pd.DataFrame:
    """Every named cohort: what it is, and how much is still to be downloaded."""
    sizes = {name: int(entry["bytes"]) for name, entry in registry().items()}
    rows = {}
    for name, cohort in COHORTS.items():
        due = sum(sizes[file] for file in cohort.files if not local_copy(file))
        state = f"{due / 1e6:.1f} MB" if due else "done" if cohort.files else "none"
        rows[name] = {"download": state, "about": cohort.about}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("cohort")


def read_named(name: str) -> Reading:
    cohort = COHORTS[name]
    reading = cohort.read(*map(fetch, cohort.files))
    shown = "noise (simulated)" if name == "noise" else name
    notes, cautions = (f"{cohort.about}.", *reading.notes), CAUTIONS.get(name)
    return replace(reading, name=shown, notes=notes, cautions=(cautions,) if cautions else ())


def _read(path: Path, sheet: Path | None = None) -> Reading:
    return read_path(path, CohortOptions(), open_file(sheet) if sheet else None)


def _lung(paired: bool) -> Reading:
    reading = _read(DATA / "lung.tsv.xz")
    codes = reading.values.index.to_series()
    kinds, patients = tcga.sample_type(codes), tcga.patient(codes)
    wanted = kinds.isin([tcga.PRIMARY_TUMOUR, tcga.SOLID_NORMAL])
    if paired:
        wanted &= patients.isin(patients[kinds == tcga.SOLID_NORMAL])
    clinical = pd.read_csv(DATA / "lung_patients.tsv.xz", sep="\t", dtype=str, index_col=0)
    sheet = tcga.batches(codes).join(clinical.reindex(patients).set_axis(codes.index).fillna(""))
    return replace(reading, samples=sheet, scale="linear").take(wanted)


def _simulated(n_markers: int) -> Reading:
    cohort = simulate(n_markers=n_markers)
    return Reading(cohort.name, cohort.expression, cohort.samples, cohort.notes, scale="log")


def _blood(disease: str, normals: int, path: Path) -> Reading:
    reading = _read(path)
    normal = reading.samples["disease"] == "normal"
    wanted = (reading.samples["disease"] == disease) | (normal & (normal.cumsum() <= normals))
    return replace(reading.take(wanted), scale="linear")


def _lung_array(path: Path) -> Reading:
    reading = _read(path)
    title = reading.samples["title"].str.rpartition("_")
    reading = replace(reading, samples=reading.samples.assign(group=title[0], patient=title[2]))
    return reading.take(title[0].isin(["normal", "adenocarcinoma"]))


def _oesophagus(path: Path, probes: Path) -> Reading:
    reading = read_path(path, CohortOptions(platform=str(probes)), None)
    sheet = reading.samples.rename(columns={"cohort": "country"})
    dates = pd.to_datetime(sheet["hybridization date"].str.zfill(6), format="%m%d%y")
    sheet["hybridization date"] = dates.dt.strftime("%Y-%m-%d")
    sheet["group"] = np.where(sheet.pop("tissue type") == "Cancerous", "tumour", "normal")
    sheet["patient"] = sheet["title"].str.extract(r"(\d+)")[0]
    return replace(reading, samples=sheet, scale="log")


def _cervix(path: Path) -> Reading:
    reading = _read(path)
    names = reading.values.index
    groups = np.where(names.str[0] == "T", "tumour", "normal")
    return replace(
        reading, samples=pd.DataFrame({"group": groups, "patient": names.str[1:]}, names)
    )


def _six_tumours(*paths: Path) -> Reading:
    parts = [_tumours(path) for path in paths]
    return _stacked(
        [
            replace(p, samples=p.samples.assign(origin=t))
            for p, t in zip(parts, TUMOURS.values(), strict=True)
        ]
    )


def _breast_subtypes(counts: Path, subtypes: Path) -> Reading:
    from mirlib.cache import cached

    reading, pam50 = _tumours(counts), cached(_pam50, subtypes.read_bytes())
    subtype = tcga.patient(reading.values.index.to_series()).map(pam50).fillna("")
    checksums = reading.checksums | {subtypes.name: checksum(subtypes)}
    return replace(reading, samples=reading.samples.assign(subtype=subtype), checksums=checksums)


def _pam50(rda: bytes) -> dict[str, str]:
    import rdata

    with warnings.catch_warnings(action="ignore"):  # about R classes that we do not use
        table = rdata.read_rda(BytesIO(rda))["brca.subtype"]
    return dict(zip(table["patient"], table["BRCA_Subtype_PAM50"].fillna(""), strict=True))


def _tumours(path: Path) -> Reading:
    reading = read_rtcga(path)
    return reading.take(tcga.sample_type(reading.values.index.to_series()) == tcga.PRIMARY_TUMOUR)


def _six_tissues(normals: list[int], tumours: list[int], *paths: Path) -> Reading:
    """A fixed draw of at most so many normals and tumours of each tissue."""
    rng, parts = np.random.default_rng(0), list(map(read_rtcga, paths))
    for i, (part, tissue) in enumerate(zip(parts, PROJECTS.values(), strict=True)):
        kinds = tcga.sample_type(part.values.index.to_series())
        drawn = np.zeros(len(kinds), dtype=bool)
        for kind, most in ((tcga.SOLID_NORMAL, normals[i]), (tcga.PRIMARY_TUMOUR, tumours[i])):
            drawn[rng.permutation(np.flatnonzero(kinds == kind))[:most]] = True
        parts[i] = replace(part, samples=part.samples.assign(tissue=tissue)).take(drawn)
    return _stacked(parts)


def _stacked(parts: list[Reading]) -> Reading:
    return replace(
        parts[0],
        values=pd.concat(part.values for part in parts),
        samples=pd.concat(part.samples for part in parts),
        checksums={name: sha for part in parts for name, sha in part.checksums.items()},
    )


def _rda(*projects: str) -> tuple[str, ...]:
    return tuple(f"{project}.miRNASeq.rda" for project in projects)


COHORTS = {
    "lung": Named(
        "TCGA lung adenocarcinoma: normal tissue, and the same patients' tumours",
        partial(_lung, True),
    ),
    "lung-all": Named("TCGA lung adenocarcinoma, with every tumour", partial(_lung, False)),
    "simulated": Named("Simulated, with five planted markers", partial(_simulated, 5)),
    "noise": Named("Simulated, with no marker at all", partial(_simulated, 0)),
    "melanoma": Named(
        "GSE61741, blood: melanoma and the first 22 controls; batch follows class",
        partial(_blood, "melanoma", 22),
        BLOOD,
    ),
    "blood-melanoma": Named(
        "GSE61741, blood: melanoma and all controls; batch follows class",
        partial(_blood, "melanoma", 94),
        BLOOD,
    ),
    "blood-lung": Named(
        "GSE61741, blood: lung cancer and all controls; batch follows class",
        partial(_blood, "lung cancer", 94),
        BLOOD,
    ),
    "breast": Named("Breast tissue on arrays, probably GSE58606", _read, ("GSE58606.csv",)),
    "colon-adenoma": Named(
        "GSE41655, colon tissue on arrays; its tumours are adenomas, not yet cancer",
        _read,
        ("GSE41655_expression.csv", "GSE41655_samples.csv"),
        {"labels": "group"},
    ),
    "lung-array": Named(
        "GSE74190, lung adenocarcinoma on arrays",
        _lung_array,
        ("GSE74190_family.soft.gz",),
        {"labels": "group"},
    ),
    "liver-array": Named(
        "GSE36915, liver tissue on arrays", _read, ("GSE36915.gct", "GSE36915.cls")
    ),
    "oesophagus": Named(
        "GSE13937, pairs of oesophageal tissue from Japan and the US, on arrays with many gaps",
        _oesophagus,
        ("GSE13937_series_matrix.txt", "GSE13937_A-GEOD-8835.adf.txt"),
        {"labels": "group", "patients": "patient"},
    ),
    "cervix": Named(
        "Witten et al. 2010, sequenced pairs of cervical tissue", _cervix, ("witten_cervical.txt",)
    ),
    **{
        f"tcga-{project.lower()}": Named(f"TCGA {tissue} cancer", read_rtcga, _rda(project))
        for project, tissue in sorted(TUMOURS.items())
    },
    "six-tumours": Named(
        "TCGA tumours of six organs, by tissue of origin",
        _six_tumours,
        _rda(*TUMOURS),
        {"labels": "origin", "classes": sorted(TUMOURS.values())},
    ),
    "breast-subtypes": Named(
        "TCGA breast tumours, by PAM50 subtype",
        _breast_subtypes,
        (*_rda("BRCA"), "TCGAbiolinks_sysdata.rda"),
        {"labels": "subtype", "classes": ["LumA", "LumB", "Her2", "Basal"]},
    ),
    "six-tissues-all": Named(
        "Six TCGA tissues, up to 40 normals and 70 tumours of each",
        partial(_six_tissues, [40] * 6, [70] * 6),
        _rda(*PROJECTS),
    ),
    "six-tissues": Named(
        "Six TCGA tissues, drawn to the second paper's 32 normals and 57 tumours",
        partial(_six_tissues, [6, 6, 5, 5, 5, 5], [10, 10, 10, 9, 9, 9]),
        _rda(*PROJECTS),
    ),
}
