"""Every miRNA of a cohort, as a table and as mirnas.html."""

import html

import numpy as np
import pandas as pd

from mirlib.features.anova import anova_table
from mirlib.features.differential import adjusted_for, is_paired, mirna_table
from mirlib.report.layout import page
from mirlib.report.markup import with_whole_names
from mirlib.report.results import number
from mirlib.validation.assessment import Assessment
from mirlib.validation.stability import selection_frequency
from mirlib.wording import in_words

_FLAGS = ("detected", "candidate", "marker")
_SHARES = {"frequency": "runs", "share_of_runs": "runs", "share_of_folds": "folds"}
_EFFECTS = {"log2_fold_change": "log2 fold change", "hazard_ratio": "hazard ratio per SD"}


def table(assessment: Assessment) -> pd.DataFrame:
    """Each miRNA's own test, smallest p first, and how far it came in the choice of the panel."""
    cohort, fitted = assessment.cohort, assessment.fitted
    if cohort.outcome.kind == "survival":
        from mirlib.features.prognosis import hazard_table

        found = hazard_table(cohort)
    else:
        found = (mirna_table if cohort.outcome.kind == "two classes" else anova_table)(cohort)
    if fitted is not None:
        found["candidate"] = found.index.isin(cohort.expression.columns[fitted.candidates_])
        found["marker"] = found.index.isin(fitted.markers_)
    if hasattr(fitted, "frequency_"):
        found["share_of_runs"] = fitted.frequency_
    if assessment.evidence:
        shares = selection_frequency(assessment.evidence.nested.panels)
        found["share_of_folds"] = shares.reindex(found.index, fill_value=0.0)
    return found.rename_axis("mirna")


def readable(found: pd.DataFrame) -> pd.DataFrame:
    """A table of miRNAs as text: an effect with its interval in one cell, and words as headings."""
    cells, known = {}, found.dropna(axis=1, how="all")
    for name, column in sorted(known.items(), key=lambda item: item[0] in _SHARES):
        if name in _EFFECTS:
            bounds = found.filter(regex=f"^({name}_)?(low|high)$").to_numpy()
            cells[f"{_EFFECTS[name]} (95% interval)"] = list(map(_effect, column, *bounds.T))
        elif name in _FLAGS:
            cells[name] = np.where(column, "yes", "").tolist()
        elif name in _SHARES:
            cells[f"share of {_SHARES[name]}"] = [f"{share:.0%}" for share in column]
        elif name.startswith("mean in "):
            cells[name] = ["" if np.isnan(mean) else f"{mean:z.2f}" for mean in column]
        elif name == "direction":
            cells[name] = column.tolist()
        elif not name.endswith(("low", "high")):
            cells[in_words(name)] = ["" if np.isnan(x) else number(x) for x in column]
    return pd.DataFrame(cells, found.index)


def as_page(assessment: Assessment, found: pd.DataFrame) -> bytes:
    """mirnas.html, from `table`."""
    cohort, cells = assessment.cohort, readable(found)
    candidates, markers = (found.get(flag, np.zeros(len(found), bool)) for flag in _FLAGS[1:])
    # Joined here, since a template takes several times as long over thousands of rows.
    rows = ["</td><td>".join(row) for row in cells.to_numpy().tolist()]
    return page(
        "mirnas.html",
        cohort=cohort,
        assessment=assessment,
        kind=cohort.outcome.kind,
        is_paired=cohort.outcome.kind == "two classes" and is_paired(cohort),
        is_adjusted=adjusted_for(cohort) is not None,
        columns=found.columns,
        headings=_marked(cells.columns),
        rows=list(zip(_marked(found.index), rows, candidates, markers, strict=True)),
        significant=int((found["detected"] & (found["fdr"] < 0.05)).sum()),
        detected=int(found["detected"].sum()),
    )


def _marked(names: pd.Index) -> list[str]:
    return [with_whole_names(html.escape(str(name))) for name in names]


def _effect(point: float, low: float, high: float) -> str:
    if np.isnan(point):
        return ""
    shown = [f"{x:z.2f}" if abs(x) < 1e4 else f"{x:.0e}" for x in (point, low, high)]
    return shown[0] if np.isnan(low) else "{} ({} to {})".format(*shown)
