"""An `Assessment` -> the report's first screen, and summary.json."""

import json
from typing import Any

import numpy as np
import pandas as pd

from mirlib import quality
from mirlib.cohort import DEPTH, Cohort
from mirlib.outcomes.measures import HEADLINE
from mirlib.outcomes.survival import GROUPS, Survival
from mirlib.panel.model import Panel
from mirlib.reading.named import COHORTS
from mirlib.reading.simulated import SIMULATED
from mirlib.report import assay, links, prognosis, screening
from mirlib.report.methods import methods_paragraph
from mirlib.report.record import class_counts
from mirlib.report.text import Prose, fill
from mirlib.splits import patient_counts
from mirlib.validation.assessment import Assessment, Evidence
from mirlib.validation.batches import batches_verdict
from mirlib.validation.nested import Nested
from mirlib.validation.stability import POOR
from mirlib.validation.verdict import better_rivals, rivals_verdict, size_verdict
from mirlib.wording import in_words, listed, method_name, with_interval

FORMAT = 1
SMALL_CLASS = 20  # patients
FEW_EVENTS = 50
MOST_NAMED = 12  # markers on the first screen
STAND_IN = "This public cohort is a stand-in: it is not the data of the papers that mirlib follows."
RESEARCH_ONLY = "For research use only. This is no diagnostic test, and needs a second cohort."


def cautions(assessment: Assessment, source: str | None = None) -> list[str]:
    """What a reviewer should be wary of, a plain sentence each. `source` is the cohort's."""
    cohort, named = assessment.cohort, source in COHORTS
    sentences = [STAND_IN] if named and SIMULATED not in cohort.cautions else []
    checks = assessment.evidence.artefacts.checks if assessment.evidence else ()
    sentences += quality.cautions(cohort, [c.signal for c in checks] + [DEPTH] * bool(checks))
    fewest = min(patient_counts(cohort.outcome.strata, cohort.patients).values())
    few = fewest < SMALL_CLASS and f"A class has only {fewest} patients"
    if isinstance(outcome := cohort.outcome, Survival):
        few = outcome.events < FEW_EVENTS and f"There are only {outcome.events} events"
    if assessment.evidence and few:
        sentences.append(f"{few}: go by the intervals, not the estimates.")
    if cohort.patients.is_unique and not named:
        sentences.append(
            "Every sample counts as a patient of its own. If some share a patient, name the "
            "column with --patients, or the estimate may be too high."
        )
    return [*sentences, *_panel_cautions(assessment), RESEARCH_ONLY]


def summary(assessment: Assessment, source: str | None = None) -> dict[str, Any]:
    """The contents of summary.json. Whatever could not be estimated is None."""
    cohort, markers = assessment.cohort, assessment.markers
    return {
        "format": FORMAT,
        "cohort": cohort.name,
        **class_counts(cohort),
        "method": assessment.method,
        "patients": cohort.patients.nunique(),
        "markers": markers.index.tolist(),
        "directions": markers["direction"].to_dict(),
        "verdict": assessment.verdict,
        "found": assessment.found,
        "explained_by": assessment.explained_by,
        "reason": assessment.reason,
        "max_markers": getattr(assessment.fitted, "max_markers_", None),
        **dict.fromkeys(HEADLINE + cohort.outcome.headline),
        **_figures(assessment.evidence),
        **screening.figures(_nested(assessment), assessment.prevalence),
        "assay": assay.summary(assessment),
        "cautions": cautions(assessment, source),
        "methods": methods_paragraph(assessment),
    }


def saved(assessment: Assessment, cohort: Cohort, figures: dict[str, Any]) -> Panel:
    """The contents of panel.json. `figures` is the `summary`."""
    nested, prevalence = _nested(assessment), assessment.prevalence
    return Panel.from_fit(assessment.fitted, cohort, figures, nested=nested, prevalence=prevalence)


def _nested(assessment: Assessment) -> Nested | None:
    return assessment.evidence.nested if assessment.evidence else None


def as_json(content: dict[str, Any]) -> bytes:
    return (json.dumps(content, indent=2, allow_nan=False) + "\n").encode()


def answer(assessment: Assessment) -> Prose:
    """The verdict and what it rests on, in Markdown. Each line links to what lies behind it."""
    verdict, lines = fill("**{verdict}**", verdict=assessment.verdict), []
    lessons = links.VALIDATION, links.SEVERAL, links.SURVIVAL
    if assessment.fitted:
        lines += _linked([_marker_line(assessment)], links.SEARCH, *lessons[1:], "00_markers.csv")
    if evidence := assessment.evidence:
        as_a_test = screening.lines(evidence.nested, assessment.prevalence)
        [verdict] = _linked([verdict], *lessons, "00_estimates.csv", "10_shuffled_labels.csv")
        lines += [
            *_measure_lines(evidence),
            *_linked(as_a_test, links.ASSAY, "00_held_out_scores.csv"),
            *_linked(_artefact_lines(assessment, evidence), links.VALIDATION, "10_artefacts.csv"),
            *_adjustment_lines(evidence),
            *_linked([_rival_line(evidence, assessment.found)], links.RIVALS, "00_rivals.csv"),
        ]
    return Prose(f"> {verdict}\n\n{bullets(lines)}")


def _linked(lines: list[Prose], *targets: str) -> list[Prose]:
    return [Prose(f"{line} {links.behind(*targets)}") for line in lines]


def league(evidence: Evidence) -> pd.DataFrame:
    """The methods, under the names that the first page gives them."""
    return evidence.league.rename(index=method_name)


def bullets(sentences: list[Any]) -> Prose:
    return Prose("\n".join(fill("- {sentence}", sentence=sentence) for sentence in sentences))


def _measure_lines(evidence: Evidence) -> list[Prose]:
    if isinstance(outcome := evidence.nested.outcome, Survival):
        tables = "00_auc_by_time.csv", "00_hazard_ratios.csv"
        return _linked(prognosis.lines(evidence), links.SURVIVAL, *tables)
    others = evidence.nested.estimate.loc[outcome.headline[1:]].iterrows()
    cells = ", ".join(f"{in_words(name)} {with_interval(row)}" for name, row in others)
    line = fill("**On unseen patients:** {cells}.", cells=cells)
    return _linked([line], links.VALIDATION, links.SEVERAL, "00_held_out_scores.csv")


def _marker_line(assessment: Assessment) -> Prose:
    markers = assessment.markers
    directions = markers.head(MOST_NAMED).groupby("direction").groups
    parts = [
        fill("{names} ({where})", names=list(names), where=_where(direction, assessment.cohort))
        for direction, names in sorted(directions.items(), reverse=True)
    ]
    template = (
        "**Markers:** {markers}."
        if assessment.found
        else "**Do not rely on these markers.** Any data gives some panel: {markers}."
    )
    text = "; ".join(parts)
    if len(markers) > MOST_NAMED:
        text = f"The first {MOST_NAMED} of {len(markers):,} are {text}"
    return fill(template, markers=Prose(text))


def _where(direction: str, cohort: Cohort) -> str:
    way, _, side = direction.partition(" in ")
    names = GROUPS if isinstance(cohort.outcome, Survival) else cohort.outcome.strata.categories
    return f"{'higher' if way == 'up' else 'lower'} in {side or names[1]}"


def _artefact_lines(assessment: Assessment, evidence: Evidence) -> list[Prose]:
    text = evidence.artefacts.advice if assessment.explained_by else evidence.artefacts.cleared
    is_due = text and (assessment.found or assessment.explained_by)
    return [fill("**Against artefacts:** {text}", text=text)] if is_due else []


def _adjustment_lines(evidence: Evidence) -> list[Prose]:
    lines = []
    if evidence.added:
        line = fill("**Beyond the clinic:** {text}", text=evidence.added.verdict())
        lines += _linked([line], links.VALIDATION, "00_added_value.csv")
    if evidence.batches is not None:
        text = batches_verdict(evidence.batches, evidence.nested.outcome.headline[0])
        line = fill("**In a new batch:** {text}", text=text)
        lines += _linked([line], links.VALIDATION, "00_batches.csv")
    return lines


def _rival_line(evidence: Evidence, found: bool) -> Prose:
    doubt = "" if found else " With nothing found, this order means little."
    table = league(evidence)
    verdict = f"{rivals_verdict(table)} {size_verdict(table) * found}".strip()
    template = "**Against other methods,** by {measure}: {verdict}{doubt}"
    return fill(template, measure=in_words(table.columns[1]), verdict=verdict, doubt=doubt)


def _panel_cautions(assessment: Assessment) -> list[str]:
    sentences = []
    if assessment.fitted:
        sentences += quality.marker_cautions(assessment.cohort, assessment.fitted.markers_)
    if assessment.evidence and assessment.found:
        sentences += assessment.evidence.artefacts.untested
        index, share = assessment.evidence.stability, assessment.markers["share_of_folds"]
        if index < POOR:
            sentences.append(
                f"The panel is unstable (Nogueira's index {index:.2f}): other patients would give "
                "other markers. The estimate is that of the procedure, not of these names."
            )
        elif len(rare := share.index[share < 0.5]):
            sentences.append(f"Fewer than half of the folds chose {listed(rare)}.")
    if any(getattr(assessment.fitted, name, None) for name in ("force_in", "force_out")):
        sentences.append(
            "Markers were forced in or out. If these samples suggested which, then the estimate "
            "and the p-value are too good."
        )
    return sentences


def _figures(evidence: Evidence | None) -> dict[str, Any]:
    if evidence is None:
        others = ["intervals", "folds", "repeats", "p_value", "permutations", "stability"]
        others.append("added_value")
        return dict.fromkeys(others) | {"rivals": {}, "better_rivals": []}
    nested = evidence.nested
    table = nested.estimate.loc[nested.outcome.headline].round(6)
    return table["estimate"].to_dict() | {
        "intervals": table[["low", "high"]].T.to_dict("list"),
        "folds": nested.folds,
        "repeats": nested.repeats,
        "p_value": evidence.permutation.p_value,
        "permutations": len(evidence.permutation.shuffled),
        "stability": None if np.isnan(evidence.stability) else round(evidence.stability, 6),
        "added_value": evidence.added and evidence.added.gain,
        "rivals": evidence.league.iloc[1:, 1].round(6).to_dict(),
        "better_rivals": better_rivals(evidence.league).index.tolist(),
    }
