"""Load a named cohort."""

import gzip
import pickle
import re
from dataclasses import replace
from io import StringIO
from typing import Any

import numpy as np
import pandas as pd

from mirlib.cohort import Cohort
from mirlib.errors import InputError
from mirlib.paths import DATA, cache_folder
from mirlib.reading.downloads import fetch
from mirlib.reading.rtcga import hiseq_counts
from mirlib.reading.simulated import simulate

TISSUES = {
    "BRCA": "breast",
    "KIRC": "kidney",
    "LUAD": "lung",
    "PRAD": "prostate",
    "UCEC": "uterus",
    "STAD": "stomach",
}


def load_cohort(source: Any = "lung", require_labels: bool = True, **options: Any) -> Cohort:
    entry = cache_folder() / "cohorts" / f"first-{source}.pickle"
    if not entry.exists():
        cohort = _named(source)
        entry.parent.mkdir(parents=True, exist_ok=True)
        entry.write_bytes(pickle.dumps(cohort))
    return pickle.loads(entry.read_bytes())


def _make(name: str, x: Any, y: Any, scale: str, patients: Any = None) -> Cohort:
    x = x.astype(float).T.groupby(level=0, sort=False).mean().T
    x = x.rename_axis(index="sample", columns="mirna")
    if scale == "counts":
        x = x.div(x.sum(axis=1), axis=0) * 1e6
    log, linear = (x, 2**x) if scale == "log" else (np.log2(x.clip(lower=0) + 1), x)
    who = pd.Series(list(x.index if patients is None else patients), x.index, name="patient")
    cancer = pd.Series(np.asarray(y), x.index, name="is_cancer")
    return Cohort(name, log, linear, cancer, who, pd.DataFrame(index=x.index), scale)


def _tcga(name: str, x: Any, scale: str) -> Cohort:
    x = x[x.index.str[13:15].isin(["01", "11"])]
    return _make(name, x, x.index.str[13:15] == "01", scale, x.index.str[:12])


def _named(name: str) -> Cohort:
    if name in ("simulated", "noise"):
        return (
            simulate()
            if name == "simulated"
            else replace(simulate(n_markers=0), name="noise (simulated)")
        )
    if name in ("lung", "lung-all"):
        c = _tcga(name, pd.read_csv(DATA / "lung.tsv.xz", sep="\t", index_col=0).T, "linear")
        return (
            c
            if name == "lung-all"
            else c.take(c.patients.isin(c.patients[~c.is_cancer]).to_numpy())
        )
    if name.startswith("tcga-"):
        return _tcga(name, hiseq_counts(fetch(f"{name[5:].upper()}.miRNASeq.rda")), "counts")
    if name.startswith("six-tissues"):
        parts, rng = [], np.random.default_rng(0)
        for i, project in enumerate(TISSUES):
            c = load_cohort(f"tcga-{project.lower()}")
            rows = []
            for label, most, few in ((False, 40, 5 + (i < 2)), (True, 70, 9 + (i < 3))):
                drawn = rng.permutation(np.flatnonzero(c.is_cancer == label))
                rows += list(drawn[: most if name.endswith("all") else few])
            parts.append(c.linear.iloc[sorted(rows)])
        c = _tcga(name, pd.concat(parts), "counts")
        c.samples["tissue"] = np.repeat(list(TISSUES.values()), [len(p) for p in parts])
        return c
    if name in ("melanoma", "blood-melanoma", "blood-lung"):
        text = gzip.decompress(fetch("GSE61741_series_matrix.txt.gz").read_bytes()).decode()
        disease = np.array(re.findall('"disease: (.*?)"', text))
        x = pd.read_csv(StringIO(text), sep="\t", comment="!", index_col=0).T
        normal, y = (
            disease == "normal",
            disease == ("lung cancer" if "lung" in name else "melanoma"),
        )
        keep = y | normal & (normal.cumsum() <= (22 if name == "melanoma" else 94))
        return _make(name, x[keep], y[keep], "linear")
    if name == "breast":
        x = pd.read_csv(fetch("GSE58606.csv")).rename(index=lambda i: str(i + 1))
        return _make(
            name,
            x.filter(regex="hsa-").rename(columns=lambda s: s.split(" : ")[1]),
            x["target"] == 1,
            "log",
        )
    if name == "colon-adenoma":
        x = pd.read_csv(fetch("GSE41655_expression.csv"), index_col=0).T
        sheet = pd.read_csv(fetch("GSE41655_samples.csv"), index_col=0)
        return _make(name, x, sheet["group"][x.index] == "Tumor", "log")
    if name == "lung-array":
        text = gzip.decompress(fetch("GSE74190_family.soft.gz").read_bytes()).decode()
        pattern = r"\^SAMPLE = (\w+)\s+!Sample_title = ([^\n]*)_(\w+).*?table_begin\n(.*?)!sample"
        found = [m for m in re.findall(pattern, text, re.S) if m[1] in ("normal", "adenocarcinoma")]
        x = pd.DataFrame(
            {m[0]: pd.read_csv(StringIO(m[3]), sep="\t", index_col=0)["VALUE"] for m in found}
        ).T
        return _make(
            name,
            x.filter(regex="-(miR|let)-"),
            [m[1] != "normal" for m in found],
            "log",
            [m[2] for m in found],
        )
    if name == "liver-array":
        x = pd.read_csv(fetch("GSE36915.gct"), sep="\t", skiprows=2, index_col=0).iloc[:, 1:].T
        return _make(
            name, x, np.array(fetch("GSE36915.cls").read_text().split()[-89:]) == "tumor", "linear"
        )
    if name == "cervix":
        x = pd.read_csv(fetch("witten_cervical.txt"), sep="\t", index_col=0).T
        return _make(name, x, x.index.str[0] == "T", "counts", x.index.str[1:])
    raise InputError(f"There is no cohort {name!r}.")
