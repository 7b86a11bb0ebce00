"""Where a run answers each item of TRIPOD+AI (Collins et al., BMJ 2024;385:e078378).

The items' topics, in our words, and what only the authors can add are in templates/tripod.tsv.
"""

import pandas as pd

from mirlib.report import links
from mirlib.report.layout import TEMPLATES
from mirlib.report.methods import SCALES
from mirlib.report.text import Prose, fill
from mirlib.selection.target import Target
from mirlib.validation.assessment import Assessment
from mirlib.wording import counted, in_words, joined, with_interval

METHODS, FLOW = "index.html#Methods", "manuscript.html#The-flow-of-samples"
Answers = dict[str, tuple[str, ...]]  # item -> a sentence, and the files behind it
_NO_UPDATE = ("The saved panel was not updated for any other cohort.",)


def checklist(assessment: Assessment, has_new_samples: bool = False) -> Prose:
    """A row for each item, in Markdown."""
    items = pd.read_csv(TEMPLATES / "tripod.tsv", sep="\t", dtype=str, keep_default_na=False)
    answers = _data(assessment) | _model(assessment) | _testing(assessment)
    answers |= dict.fromkeys(("16", "20c"), _other_cohort(has_new_samples))
    theirs_alone = items["item"][~items["item"].isin(answers)]
    rows: list[str] = [fill("Only the authors can answer items {items}.\n", items=theirs_alone)]
    rows += ["| item | topic | this report | left to the authors |", "|---|---|---|---|"]
    for item, topic, theirs in items.itertuples(index=False):
        text, *files = answers.get(item, ("",))
        if has_new_samples and item in ("16", "20c"):
            theirs = "Compare the two cohorts."
        template = "| {item} | {topic} | {text} {files} | {theirs} |"
        cells = {"text": text, "files": links.behind(*files), "theirs": theirs}
        rows.append(fill(template, item=item, topic=topic, **cells))
    return Prose("\n".join(rows))


def _data(assessment: Assessment) -> Answers:
    cohort, outcome = assessment.cohort, assessment.cohort.outcome
    size = f"{outcome} of {counted(cohort.patients.nunique(), 'patient')}"
    if outcome.kind == "survival":
        defined = "The column {} gives the time, and {} the event.".format(*outcome.columns)
    else:
        source = f", from {cohort.classes.column}" if cohort.classes.column else ""
        defined = f"The classes are {joined(cohort.classes.names)}{source}."
    gaps = int(cohort.expression.isna().to_numpy().sum())
    missing = "No miRNA level is missing."
    if gaps:
        missing = f"{gaps:,} of {cohort.expression.size:,} levels are missing. Each model fills "
        missing += "them with the medians of its training samples."
    if cohort.covariates is not None and cohort.covariates.isna().to_numpy().any():
        missing += " Gaps in the covariates are filled from the training samples."
    if cohort.left_out:
        missing += f" Left out, with reasons: {counted(len(cohort.left_out), 'sample')}."
    levels = f"{counted(cohort.expression.shape[1], 'miRNA')}, as {SCALES[cohort.scale]}"
    others = "" if cohort.covariates is None else f"; as covariates, {joined(cohort.covariates)}"
    return {
        "5a": (f"One cohort, {cohort.name}. The run's record says how it was read.", "run.json"),
        "7": ("Every sample was read and scaled in the same way.", METHODS, links.DATA),
        "8a": (defined,),
        "9a": ("Every miRNA of the source is listed with its own test.", "mirnas.html"),
        "9b": (f"{levels}{others}.",),
        "10": (f"{size}. No sample size was calculated.",),
        "11": (missing, FLOW),
        "14": ("Not examined: performance is not split by sex, age or ancestry.",),
        "18f": ("The notebooks, parameters and versions are in this folder.", "run.json"),
        "20a": ("From the samples read to those analysed.", FLOW, "00_sample_flow.csv"),
        "20b": ("Counts, and the sample sheet's columns.", "manuscript.html#The-patients"),
        "21": (f"{size}.", FLOW),
        "26": ("Those that the data show.", "index.html#What-to-be-wary-of"),
    }


def _model(assessment: Assessment) -> Answers:
    fitted, kind = assessment.fitted, assessment.cohort.outcome.kind
    if fitted is None:
        items = ("4", "12b", "12c", "12f", "12g", "13", "15", "22", "24", "27a")
        return dict.fromkeys(items, ("No model: the cohort is too small to choose a panel.",))
    tested = "and evaluates it internally" if assessment.evidence else "but cannot evaluate it"
    scale = "as given" if assessment.cohort.standardised else "on a log2 scale"
    balance = "Each class has the same total weight, whatever its size. No sample is synthetic."
    return {
        "4": (f"This run develops a model, {tested}.",),
        "9a": (
            f"Of {counted(assessment.cohort.expression.shape[1], 'miRNA')}, the method had "
            f"{counted(len(fitted.candidates_), 'candidate')} to choose from.",
            "mirnas.html",
        ),
        "12b": (f"The levels enter {scale}.", METHODS),
        "12c": (f"The method is “{assessment.method}”.", METHODS, links.SEARCH),
        "12f": _NO_UPDATE,
        "12g": ("The saved panel scores new samples.", "panel.json", links.APPLYING),
        "13": ("Does not apply to survival." if kind == "survival" else balance,),
        "15": (_output(assessment), "panel.json"),
        "22": (f"{counted(len(fitted.markers_), 'marker')} and the fitted model.", "panel.json"),
        "24": _NO_UPDATE,
        "27a": ("A sample that the panel cannot judge gets no call, and a reason.", links.APPLYING),
    }


def _output(assessment: Assessment) -> str:
    outcome = assessment.cohort.outcome
    if outcome.kind == "survival":
        return "A risk score, cut into low and high risk at the training patients' median."
    if outcome.kind != "two classes":
        return "A probability for each class, as if all were equally common; the highest is called."
    call = f"A score, which above zero calls {outcome.strata.categories[1]}."
    if assessment.evidence:
        call += " Its probability comes from held-out scores."
    if target := Target.of(assessment.fitted):
        return f"{call} The cut-off was set within training for {target}."
    return f"{call} The cut-off is the classifier's own: no target moved it."


def _testing(assessment: Assessment) -> Answers:
    if (evidence := assessment.evidence) is None:
        untested = (f"Not evaluated. {assessment.reason}",)
        return dict.fromkeys(("12a", "12d", "12e", "23a", "23b"), untested)
    nested, batch = evidence.nested, assessment.cohort.batch
    estimates = nested.estimate.loc[nested.outcome.headline]
    figures = joined(f"{in_words(name)} {with_interval(row)}" for name, row in estimates.iterrows())
    calibration = "Calibration is not assessed."
    if nested.outcome.kind == "two classes":
        calibration = "Notebook 13, where it is run, adds calibration and a decision curve."
    by_batch: tuple[str, ...] = ("Performance was not split, as no column was named with --batch.",)
    if batch is not None:
        by_batch = (f"Not examined: no batch of {batch.name} could be left out and scored.",)
        if evidence.batches is not None and evidence.batches[estimates.index[0]].notna().any():
            by_batch = (f"Batches of {batch.name} were left out in turn.", "00_batches.csv")
    return {
        "12a": (
            f"Cross-validation by patient, in {nested.folds} folds and "
            f"{counted(nested.repeats, 'repeat')}. The markers were chosen anew in each fold, and "
            "the saved panel on all samples.",
            METHODS,
            links.VALIDATION,
        ),
        "12d": by_batch,
        "12e": (
            f"The measures are {joined(map(in_words, estimates.index))}, with a permutation test. "
            + calibration,
            "index.html#How-well-it-does",
            links.VALIDATION,
            "13_calibration.csv",
        ),
        "23a": (f"On unseen patients: {figures}.", "00_estimates.csv", "00_held_out_scores.csv"),
        "23b": by_batch,
    }


def _other_cohort(has_new_samples: bool) -> tuple[str, ...]:
    if has_new_samples:
        return ("New samples were named. The first page's figures do not use them.", links.APPLYING)
    return ("There is no second cohort: any evaluation is within this one.",)
