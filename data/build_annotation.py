"""Build data/annotation/ from the GMT files that README.md names, and from the TCGA cohorts.

Usage: python data/build_annotation.py FOLDER_OF_THE_GMT_FILES
"""

import lzma
import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.linalg import eigh

from mirlib import Cohort, load_cohort
from mirlib.features.differential import mirna_table
from mirlib.names.resolve import matures, resolve

OUT = Path(__file__).parent / "annotation"
# Project -> its cancer, its cohort, and the miRBase release of that cohort's names.
PROJECTS = {
    "BRCA": ("breast", "tcga-brca", "16"),
    "KIRC": ("kidney", "tcga-kirc", "16"),
    "LIHC": ("liver", "tcga-lihc", "16"),
    "LUAD": ("lung", "lung-all", "20"),
    "PRAD": ("prostate", "tcga-prad", "16"),
    "STAD": ("stomach", "tcga-stad", "16"),
    "UCEC": ("uterus", "tcga-ucec", "16"),
}


def with_mirbase_names(gmt: str) -> str:
    """MSigDB's MIR30B_5P_MIR30C_5P as hsa-miR-30b-5p/hsa-miR-30c-5p, and so on for each line."""

    def renamed(label: re.Match[str]) -> str:
        arms = [matures(name) for name in re.split("_(?=MIR|LET)", label[0])]
        return "/".join(only for (only,) in arms)

    return re.sub(r"^\w+", renamed, gmt, flags=re.MULTILINE)


def todays_precursor(name: str, release: str) -> str | None:
    """The precursor's name in miRBase 22, or None if it was withdrawn."""
    return next(iter(set.intersection(*(set(m.precursors) for m in resolve(name, release)))), None)


def effects(project: str, cohort: Cohort, release: str) -> pd.DataFrame:
    table = mirna_table(cohort).query("detected").sort_index()
    return pd.DataFrame(
        {
            "precursor": [todays_precursor(name, release) for name in table.index],
            "project": project,
            "level": cohort.expression[table.index].mean(),
            "log2_fold_change": table["log2_fold_change"],
            "auc": table["auc"],
            "fdr": table["fdr"],
        }
    ).dropna(subset="precursor")


def description(project: str, cancer: str, cohort: Cohort) -> dict[str, object]:
    return {
        "project": project,
        "cancer": cancer,
        "normal": (~cohort.is_cancer).sum(),
        "tumour": cohort.is_cancer.sum(),
        "sites": " ".join(sorted(set(cohort.expression.index.str[5:7]))),
    }


def organ_contrasts(cohorts: list[Cohort], n: int = 80) -> pd.DataFrame:
    """The precursors that best tell the organs apart, with their weights in Fisher's discriminants.

    Normals and tumours count as one organ. Every second patient is left for the benchmarks.
    """
    halves = [c.take(pd.factorize(c.patients)[0] % 2 == 0) for c in cohorts]
    levels = pd.concat([c.expression for c in halves], keys=range(len(halves)), join="inner")
    organs = levels.groupby(level=0)
    names = (organs.mean().var() / (organs.var().mean() + 0.2)).nlargest(n).index
    means, spreads = [], []
    for cohort in halves:
        X, y = cohort.expression[names].to_numpy(), cohort.is_cancer.to_numpy()
        X = X - X.mean(axis=1, keepdims=True)
        means.append((X[y].mean(axis=0) + X[~y].mean(axis=0)) / 2)
        weights = np.where(y, 0.7 / y.sum(), 0.3 / (~y).sum())
        spreads.append((weights * (X - means[-1]).T) @ (X - means[-1]))
    within = np.mean(spreads, axis=0)
    within = 0.9 * within + 0.1 * np.diag(np.diag(within))
    axes = eigh(np.cov(means, rowvar=False), within)[1][:, : -len(cohorts) : -1]
    columns = [f"contrast_{k}" for k in range(1, len(cohorts))]
    return pd.DataFrame(axes * np.sign(axes[0]), names.rename("precursor"), columns).reset_index()


def write(name: str, text: str) -> None:
    content = text.encode()
    (OUT / name).write_bytes(lzma.compress(content) if name.endswith(".xz") else content)


def tsv(table: pd.DataFrame) -> str:
    return table.to_csv(sep="\t", index=False, float_format="%.3g", lineterminator="\n")


if __name__ == "__main__":
    for collection in ("mirdb", "wikipathways", "reactome", "hallmark"):
        gmt = (Path(sys.argv[1]) / f"{collection}.v7.5.1.gmt").read_text()
        write(f"{collection}.gmt.xz", with_mirbase_names(gmt) if collection == "mirdb" else gmt)
    descriptions, tables, cohorts = [], [], []
    for project, (cancer, source, release) in PROJECTS.items():
        cohort = load_cohort(source)
        cohorts.append(cohort)
        descriptions.append(description(project, cancer, cohort))
        tables.append(effects(project, cohort, release))
    write("tcga_projects.tsv", tsv(pd.DataFrame(descriptions)))
    write("tcga_effects.tsv.xz", tsv(pd.concat(tables)))
    write("organ_contrasts.tsv", tsv(organ_contrasts(cohorts)))
