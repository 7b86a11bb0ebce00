"""What the first page says about the cohort and its figures, in the words of the run's outcome."""

import pandas as pd

from mirlib.cohort import Cohort
from mirlib.reading.named import COHORTS
from mirlib.report.methods import SCALES
from mirlib.report.text import Prose, fill
from mirlib.validation.assessment import Assessment
from mirlib.wording import in_words, with_interval

RATIO_PANEL = """
A **ratio panel** needs its own few assays and nothing else: its weights sum to zero, so the amount
of sample cancels out. Enter counts or levels; for qPCR, minus the Ct takes the place of each log2.
On another platform the cut-off must first be set by a bridge, as
[notebook 13](13_from_panel_to_assay.ipynb) shows. The run saves the formula as
[assay.json](../assay.json).
"""
ODDS = """
The odds ratio is for one SD more of that assay, with the others unchanged. The 95% intervals take
the assays as given, so they leave out the luck of the choice.
"""
_MEASURES = {
    "two classes": "**Sensitivity** is the share of {names[1]} samples that are called rightly, "
    "and **specificity** that of {names[0]} samples. **Balanced accuracy** is their mean. The "
    "**AUC** is the chance that a sample of {names[1]} scores above one of {names[0]}.",
    "several classes": "A class's **recall** is the share of its samples that are called rightly. "
    "**Balanced accuracy** is the mean recall. The **AUC** is the chance that a class's sample "
    "scores higher for that class than another sample does.",
    "survival": "",  # explained beside its curves
}
_CAPTIONS = {
    "classes": "Each class on its own, with 95% intervals.",
    "confusion": "What each class was called. A row is a true class, and its shares sum to 1.",
    "auc_by_time": "The AUC at each time, with its 95% interval.",
    "risk_groups": "The held-out risk groups.",
    "hazard_ratios": "Hazard ratios, with 95% intervals. A small p means a change with time.",
    "added_value": "The covariates alone, and with the panel.",
    "batches": "Each batch, scored by a panel that never met it.",
}


def about(cohort: Cohort, source: str) -> Prose:
    """What the cohort is, beyond its counts."""
    levels = SCALES[cohort.scale] + (f" in {cohort.specimen}" if cohort.specimen else "")
    if source in COHORTS:
        return fill("{about}; {levels}.", about=COHORTS[source].about, levels=levels)
    columns = [column for column in cohort.outcome.columns if column]
    outcome = ", and the outcome is from {columns}" if columns else ""
    return fill(f"The source holds {{levels}}{outcome}.", levels=levels, columns=columns)


def markers(assessment: Assessment) -> Prose:
    """What the columns of this run's table of markers mean."""
    sentences = {
        "log2_fold_change": "A **log2 fold change** of 1 is twice as much in {names[1]} as in "
        "{names[0]}, and −1 is half.",
        "hazard_ratio": "The **hazard ratio** is that of the marker on its own.",
        "frequency": "The **share of runs** is how often the search picked the marker.",
        "share_of_folds": "The **share of folds** is how often it was chosen again when some of "
        "the patients were left out.",
    }
    columns = assessment.markers.columns
    template = " ".join(text for column, text in sentences.items() if column in columns)
    return fill(template, names=list(assessment.cohort.outcome.strata.categories))


def measures(cohort: Cohort) -> Prose:
    """What the headline measures of this outcome mean."""
    return fill(_MEASURES[cohort.outcome.kind], names=list(cohort.outcome.strata.categories))


def caption(name: str) -> str:
    """Of one of `Evidence.tables`."""
    return _CAPTIONS.get(name, f"{in_words(name).capitalize()}.")


def readable(estimates: pd.DataFrame) -> pd.DataFrame:
    return estimates.apply(with_interval, axis=1).to_frame("on unseen patients (95% interval)")
