"""A methods paragraph, written from the settings that a run really used."""

from typing import Any

from mirlib import __version__
from mirlib.cohort import Cohort
from mirlib.report import prognosis
from mirlib.selection.methods import RATIO
from mirlib.validation.assessment import Assessment, Evidence
from mirlib.validation.permutation import LIGHT_FOLDS
from mirlib.wording import counted, joined, listed, method_name

SCALES = {
    "counts": "read counts",
    "linear": "linear levels",
    "log": "logged levels",
    "log10": "log10 levels",
    "zscore": "z-scores",
    "ct": "qPCR Ct values",
    "delta_ct": "qPCR delta Ct values",
}


def methods_paragraph(assessment: Assessment) -> str:
    """Plain text, to be adapted for a manuscript."""
    parts = [_data(assessment.cohort), *_adjustments(assessment)]
    if assessment.fitted and assessment.method != RATIO:
        searched = hasattr(assessment.fitted, "search_")
        parts.append(_search(assessment.fitted) if searched else _rival(assessment))
    if assessment.assay and assessment.assay.fitted:
        parts.append(_ratio(assessment.assay.fitted))
    if inner := getattr(assessment.fitted, "inner_", None):
        parts.append(
            f"Each cut-off was set for {inner.target} within training, on scores held out by "
            f"patient in {len(inner.splits)} inner folds of the whole procedure."
        )
    if assessment.evidence:
        parts += [_estimate(assessment.evidence), _permutations(assessment.evidence)]
        parts += _artefacts(assessment.evidence)
    else:
        parts.append(f"The panel's error was not estimated. {assessment.reason}")
    return " ".join(
        [*parts, f"The analysis used mirlib {__version__} with seed {assessment.seed}."]
    )


def _data(cohort: Cohort) -> str:
    references = cohort.references
    how = "as given" if cohort.standardised else "on a log2 scale"
    against = f", normalised against {listed(references)}," if references else ""
    left_out = f", after leaving out {counted(len(cohort.left_out), 'sample')}"
    return (
        f"We analysed {counted(cohort.expression.shape[1], 'miRNA')} in "
        f"{cohort.outcome} from "
        f"{cohort.patients.nunique():,} patients in the cohort “{cohort.name}”"
        f"{left_out if cohort.left_out else ''}. "
        f"The {SCALES[cohort.scale]}{against} were analysed {how}."
    )


def _adjustments(assessment: Assessment) -> list[str]:
    cohort, sentences = assessment.cohort, []
    if cohort.batch is not None and hasattr(assessment.fitted, "batch_offsets_"):
        sentences.append(
            f"The mean of each batch ({cohort.batch.name}) was estimated on training samples and "
            "removed, allowing for class differences at an FDR of 0.05; outcomes were permuted "
            "within batches."
        )
    if cohort.covariates is not None:
        sentences.append(
            f"Markers were chosen on the residuals from {joined(cohort.covariates)}, whose gaps "
            "were filled from training. A penalised regression on these covariates was compared "
            "with one that also held the panel's score, cross-validated within each training part."
        )
    return sentences


def _search(fitted: Any) -> str:
    search, detected = fitted.search_, fitted.detection_.detected.sum()
    return (
        f"Any gaps were filled with training medians. A filter based on {search.screen} "
        f"kept {len(fitted.candidates_)} of {counted(detected, 'detected miRNA')} as candidates."
        f"{_limits(fitted)} Panels of at most {counted(search.largest, 'miRNA')} were "
        f"sought by NSGA-II around {search.around}, after Mukhopadhyay and Maulik (2013) with "
        f"mirlib's {fitted.protocol} protocol: "
        f"{counted(fitted.n_runs, 'run')} of {counted(search.generations, 'generation')}, "
        f"population {search.population}, crossover probability {search.crossover:.2g}, mutation "
        f"probability {search.mutation:.2g} a bit, each on at most {search.subsample} samples. "
        f"The runs' consensus, {counted(len(fitted.markers_), 'marker')}, was standardised and "
        f"scored by {_model(fitted.classifier_)}."
    )


def _ratio(fitted: Any) -> str:
    search = fitted.search_
    return (
        f"For a ratio panel, NSGA-II ({counted(fitted.n_runs, 'run')} of "
        f"{counted(search.generations, 'generation')}, population {search.population}) chose "
        f"{len(fitted.markers_)} of {len(fitted.candidates_)} candidate assays that were abundant "
        "in both classes, for a regularised linear discriminant of log2 levels whose weights sum "
        f"to zero.{_limits(fitted)}"
    )


def _limits(fitted: Any) -> str:
    limits = {
        "Included in advance": fitted.force_in,
        "Excluded in advance": fitted.force_out,
        "The choice was limited to": fitted.measurable,
    }
    return "".join(f" {words}: {listed(names)}." for words, names in limits.items() if names)


def _model(model: Any) -> str:
    if hasattr(model, "estimators_"):
        return f"a random forest of {len(model.estimators_)} trees"
    if not hasattr(model, "gamma"):
        return getattr(model, "name", "a linear model")
    weights = ", balanced class weights" if model.class_weight else ""
    return f"an RBF support vector machine (C = {model.C:.3g}, gamma = {model.gamma:.3g}{weights})"


def _rival(assessment: Assessment) -> str:
    fitted = assessment.fitted
    return (
        f"Any gaps were filled with training medians. Of {len(fitted.candidates_)} miRNAs "
        f"that passed a filter, the method “{assessment.method}” chose {len(fitted.markers_)}, "
        f"which were standardised and scored by {_model(fitted.classifier_)}."
    )


def _estimate(evidence: Evidence) -> str:
    nested, rivals = evidence.nested, ", ".join(map(method_name, evidence.league.index[1:]))
    strata, measures = "class", "The AUC is the mean over the folds."
    if nested.outcome.kind == "survival":
        strata, measures = "outcome", prognosis.METHODS
    return (
        f"The whole procedure, filter included, was repeated inside {nested.folds}-fold "
        f"cross-validation ({counted(nested.repeats, 'repeat')}), stratified by {strata} and "
        f"grouped by patient. {measures} The 95% intervals come from a Bayesian "
        "bootstrap over patients, widened for the overlap between training sets. "
        f"The rivals ({rivals}) met the same folds, with filters of their own."
    )


def _artefacts(evidence: Evidence) -> list[str]:
    signals = [check.signal for check in evidence.artefacts.checks]
    sentence = (
        f"Technical signals ({listed(signals, 20)}) were tested against the outcome, and where one "
        "followed it, the held-out scores were tested given that signal."
    )
    return [sentence] if signals else []


def _permutations(evidence: Evidence) -> str:
    test, outcome = evidence.permutation, evidence.nested.outcome
    moved = "follow-up between patients"
    if outcome.kind != "survival":
        moved = "labels between patients and within pairs"
    stopped = "" if test.significant else ", stopping once it could not reach p = 0.05"
    return (
        f"A permutation test compared the {LIGHT_FOLDS}-fold {outcome.statistic_name} of one run "
        f"of the procedure on {test.n_samples:,} samples with that on "
        f"{counted(len(test.shuffled), 'shuffle')} of the {moved}{stopped}."
    )
