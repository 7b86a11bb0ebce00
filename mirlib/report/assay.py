"""The ratio panel on the report's first page, and as assay.json."""

from typing import Any

import pandas as pd

from mirlib.outcomes.measures import HEADLINE
from mirlib.panel.model import Panel
from mirlib.report import screening
from mirlib.report.text import Prose, fill
from mirlib.selection.methods import RATIO
from mirlib.validation.assay import RatioPanel
from mirlib.validation.assessment import Assessment
from mirlib.wording import with_interval


def why_none(assessment: Assessment) -> str | None:
    """Why this report has no ratio panel; None if it has one."""
    if assessment.assay is None:
        return "A ratio panel is made for two classes only."
    if assessment.assay.fitted is not None:
        return None
    return f"No ratio panel is possible, so there is no assay.json. {assessment.assay.reason}"


def saved(assessment: Assessment) -> Panel:
    """The contents of assay.json."""
    assay, cohort, estimate = _assay(assessment), assessment.cohort, figures(assessment)
    return Panel.from_fit(
        assay.fitted, cohort, estimate, nested=assay.nested, prevalence=assessment.prevalence
    )


def figures(assessment: Assessment) -> dict[str, Any] | None:
    """The ratio panel's nested estimates. It has a p-value only as the run's own method."""
    nested, evidence = _assay(assessment).nested, assessment.evidence
    if nested is None or evidence is None:
        return None
    table = nested.estimate.loc[HEADLINE].round(6)
    return table["estimate"].to_dict() | {
        "intervals": table[["low", "high"]].T.to_dict("list"),
        "p_value": evidence.permutation.p_value if assessment.method == RATIO else None,
        "found": assessment.found and _assay(assessment).beats_guessing,
        "explained_by": assessment.explained_by,
        "folds": nested.folds,
        "repeats": nested.repeats,
    }


def answer(assessment: Assessment) -> Prose:
    """The formula, and how far to trust it."""
    assay, panel = _assay(assessment), saved(assessment)
    if assay.nested is None:
        warning = fill("**This formula is untested.** {reason}", reason=assay.reason)
    elif not assessment.found:
        warning = fill("**Do not take this formula to a laboratory:** nothing was found.")
    elif not assay.beats_guessing:
        warning = fill("**Do not take this formula to a laboratory:** it did not beat guessing.")
    else:
        warning = Prose()
    text = fill(
        "{warning}\n\n> {formula}\n\nA score above zero is the call **{call}**.",
        warning=warning,
        formula=panel.formula().replace(" -", " −"),
        call=panel.calls[1],
    )
    if assay.nested is not None:
        template = (
            " On unseen patients, in the same folds: balanced accuracy {balanced_accuracy}, "
            "sensitivity {sensitivity}, specificity {specificity}, AUC {auc}."
        )
        cells = {name: with_interval(row) for name, row in assay.nested.estimate.iterrows()}
        more = screening.sentences(assay.nested, assessment.prevalence)
        return Prose(" ".join([text + fill(template, **cells), *more]))
    return text


def summary(assessment: Assessment) -> dict[str, Any] | None:
    """`assay` in summary.json; None if there is no ratio panel."""
    if (fitted := _assay(assessment).fitted) is None:
        return None
    formula = {"intercept": fitted.intercept_, "weights": fitted.weights_.to_dict()}
    formula |= screening.figures(_assay(assessment).nested, assessment.prevalence)
    return formula | (figures(assessment) or {"found": False})


def _assay(assessment: Assessment) -> RatioPanel:
    return assessment.assay or RatioPanel()


def readable(weights: pd.DataFrame) -> pd.DataFrame:
    """A `weight_table` for the eye, with each figure and its interval in one cell."""
    parts = {"weight": weights.iloc[:, :3], "odds ratio per SD": weights.iloc[:, 3:6]}
    cell = "{:.3g} ({:.3g} to {:.3g})".format
    return pd.DataFrame(
        {n: part.apply(lambda row: cell(*row), axis=1) for n, part in parts.items()}
    )
