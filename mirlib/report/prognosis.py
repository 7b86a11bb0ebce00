"""What the first page says of survival, beyond the C index."""

import pandas as pd

from mirlib.outcomes.survival import CONTRAST, SCORE, Survival
from mirlib.report.results import Results, say
from mirlib.report.text import Prose, fill
from mirlib.validation.assessment import Evidence
from mirlib.validation.permutation import ALPHA
from mirlib.wording import joined, with_interval

METHODS = (
    "Harrell's C and the time-dependent AUC (weighted for censoring) count pairs of patients "
    "within a fold. Kaplan-Meier curves and hazard ratios (statsmodels, Efron's ties) use the "
    "held-out scores of the first repeat, and proportional hazards were tested on Schoenfeld "
    "residuals."
)
_GUIDE = """
The **C index** is the chance that, of two patients, the one with the earlier event has the higher
score; guessing gets 0.5. The **AUC** at a time asks the same of a patient with an event by then
and one without. A **hazard ratio** of 2 means twice the rate of events. Below, each patient's risk
group comes from a panel that never saw them. Look for curves that part, and go by the numbers at
risk: the right end rests on few patients. [Notebook 15](15_survival.ipynb) explains each step.
"""


def lines(evidence: Evidence) -> list[Prose]:
    """The AUCs, the hazard ratios and their check, for the answer's list."""
    outcome, found = evidence.nested.outcome, []
    assert isinstance(outcome, Survival)
    aucs = outcome.auc_by_time(evidence.nested.scores)
    if len(aucs):
        cells = joined(f"{with_interval(row)} at {time:,g}" for time, row in aucs.iterrows())
        template = "**On unseen patients:** by {column}, the AUC is {cells}."
        found.append(fill(template, column=outcome.time_column, cells=cells))
    ratios = outcome.hazard_ratios(evidence.nested.scores)
    if CONTRAST in ratios.dropna().index:
        found.append(fill("**Risk groups:** {text}", text=hazards_verdict(ratios)))
    return found


def hazards_verdict(ratios: pd.DataFrame) -> str:
    """The first two rows of `Survival.hazard_ratios`, in words."""
    group, score = (ratios.loc[[term]].iloc[0] for term in (CONTRAST, SCORE))
    p = min(2 * group["proportional_p"], 2 * score["proportional_p"], 1)  # two tests
    check = (
        f"The hazards are not proportional (p = {p:.2g}), so these ratios average over a change."
        if p <= ALPHA
        else f"Nothing speaks against proportional hazards (p = {p:.2g})."
    )
    return (
        f"Held out, the high-risk group has a hazard ratio of {with_interval(group.iloc[:3])}, and "
        f"one SD of the score has {with_interval(score.iloc[:3])}. {check}"
    )


def show_curves(evidence: Evidence | None, results: Results) -> None:
    """The held-out Kaplan-Meier curves, if the outcome is survival."""
    if evidence and isinstance(outcome := evidence.nested.outcome, Survival):
        from mirlib.figures.survival import risk_curves

        say(_GUIDE)
        results.figure(
            "00_kaplan_meier",
            risk_curves(evidence.nested.scores, outcome.time_column),
            "Kaplan-Meier curves of the held-out risk groups, with the numbers at risk.",
        )
