"""How well a saved panel does on labelled samples that it has never seen."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from mirlib.artefacts.replicates import with_replicates_joined
from mirlib.biology.cancers import agreement, directions, tcga_projects
from mirlib.cohort import Cohort
from mirlib.errors import InputError
from mirlib.features.differential import differences, mirna_table
from mirlib.names.matching import counterparts
from mirlib.outcomes.concordance import harrell_pairs
from mirlib.outcomes.measures import estimate, held_out
from mirlib.panel.declined import as_errors, by_class, no_call_notes
from mirlib.panel.discriminant import Discriminant
from mirlib.panel.levels import MissingMarkers
from mirlib.panel.model import Panel
from mirlib.panel.predict import Prediction, predict
from mirlib.reading.load import load_cohort, read_source
from mirlib.splits import patient_codes
from mirlib.wording import counted, listed

SAME = 1e-4  # in SDs: the same sample, give or take a file's rounding
ACROSS = "cross-platform: markers mapped and restandardised"


@dataclass(frozen=True, eq=False)
class Validation:
    measures: pd.DataFrame | None  # estimate, low and high; None without both classes
    notes: list[str]  # who was counted and who was not, a sentence each
    no_calls: pd.DataFrame | None = field(default=None, kw_only=True)  # new samples, by class
    strict: pd.DataFrame | None = field(default=None, kw_only=True)  # with no call as an error

    def tables(self) -> dict[str, pd.DataFrame]:
        """What stands beside the `measures`, by name."""
        tables = {"no_calls": self.no_calls, "performance_no_call_as_error": self.strict}
        return {name: table for name, table in tables.items() if table is not None}


@dataclass(frozen=True, eq=False)
class Transfer(Validation):
    markers: pd.DataFrame  # each marker's counterpart, and its direction in both cohorts
    scores: pd.Series


def apply_panel(
    panel: Panel, source: Any, **options: Any
) -> tuple[Prediction | None, Transfer | None]:
    """`predict`, and `transfer` if the samples are labelled and look like another platform's.

    They do if most get no call, or if the markers are there only as precursors or arms.
    """
    labelled: dict[str, Any] = options | {"expected": panel.classes}
    try:
        prediction = predict(panel, source, **options)
    except MissingMarkers as error:
        if error.elsewhere and _has_every_class(read_source(source, **labelled).outcome):
            return None, transfer(panel, load_cohort(source, **labelled))
        raise
    declined = (prediction.calls["call"] == "").mean() > 0.5
    if declined and _has_every_class(prediction.outcome) and not isinstance(source, Cohort):
        return prediction, transfer(panel, load_cohort(source, **labelled))
    return prediction, None


def validate(panel: Panel, prediction: Prediction) -> Validation:
    """Performance on the labelled samples that got a call, less those that trained the panel.

    A panel can look good by declining the hard cases, so `strict` counts those as errors.
    """
    outcome = prediction.follow_up or prediction.outcome
    labelled = outcome.known
    called = (prediction.calls["call"] != "").to_numpy()
    seen = was_in_training(panel, prediction.levels)
    bridging = was_in_bridge(panel, prediction)
    new = labelled & ~seen & ~bridging
    used = new & called
    truth: Any = outcome.take(used)
    left_out = {
        "without follow-up" if prediction.follow_up else "without a label": ~labelled,
        "without a call": new & ~called,
        "of the patients that made the bridge": labelled & bridging,
        "that trained the panel": labelled & seen,
    }
    notes = [f"Counted: {truth}."]
    notes += [
        f"Not counted: {counted(m.sum(), 'sample')} {why}."
        for why, m in left_out.items()
        if m.any()
    ]
    no_calls = strict = measures = None
    if prediction.follow_up:
        lacking = (
            not harrell_pairs(truth.time, truth.event).any() and "events among the new patients"
        )
    else:
        no_calls, strict = by_class(prediction, new), as_errors(prediction, new)
        notes += no_call_notes(no_calls, strict)
        lacking = not _has_every_class(truth) and "new samples of every class"
    if lacking:
        notes.append(f"Performance needs {lacking}.")
    else:
        measures = truth.estimate(_scores(panel, prediction, used)).loc[truth.headline]
        notes += _overlap(panel, prediction.levels)
    return Validation(measures, notes, no_calls=no_calls, strict=strict)


def _scores(panel: Panel, prediction: Prediction, rows: np.ndarray) -> pd.DataFrame:
    """These samples' scores, in the form that the outcome's measures take."""
    truth, patients = prediction.outcome.y[rows], prediction.patients[rows]
    places = {"repeat": 0, "fold": 0, "patient": patient_codes(patients, len(truth))}
    if prediction.follow_up:
        return prediction.follow_up.values[rows].assign(**places, score=prediction.calls["score"])
    if not isinstance(panel.model, Discriminant):
        return held_out(truth, prediction.calls["score"][rows], patients)
    densities = panel.model.log_densities(panel.standardise(prediction.levels[rows]))
    return (
        pd.DataFrame(softmax(densities, axis=1)).add_prefix("score_").assign(**places, truth=truth)
    )


def was_in_training(panel: Panel, levels: pd.DataFrame) -> np.ndarray:
    """Whether each row is one training sample's."""
    known = [panel.bridge.levels_before] if panel.bridge else panel.training.levels
    return _among(panel, levels, np.vstack(known))


def was_in_bridge(panel: Panel, prediction: Prediction) -> np.ndarray:
    """Whether each sample made the bridge, or comes from a patient who did."""
    if not panel.bridge:
        return np.zeros(len(prediction.levels), dtype=bool)
    same = _among(panel, prediction.levels, np.vstack(panel.bridge.levels))
    return prediction.patients.isin(prediction.patients[same]).to_numpy()


def _among(panel: Panel, levels: pd.DataFrame, known: np.ndarray) -> np.ndarray:
    """Whether each row is one of `known`. One that many share, such as all 0, is not."""
    steps, versions = panel.preprocessing, [known]
    if panel.is_ratio and steps.scale in ("counts", "linear"):
        versions.append(np.logaddexp2(known, steps.floor))  # as a `Cohort` holds them
    found = [panel.distances(panel.standardise(levels), version).T for version in versions]
    return np.any([(nearest < SAME) & (second >= SAME) for nearest, second in found], axis=0)


def transfer(panel: Panel, cohort: Cohort, release: str | None = None) -> Transfer:
    """The AUC on another platform, whose names come from the miRBase `release` if given.

    Each marker's counterpart is standardised on `cohort`, without its labels. A score therefore
    depends on the other samples and on the mix of classes: it ranks them, and supports no call.
    A marker without a counterpart is held at its training mean.
    """
    if len(panel.classes) > 2 or panel.model.kind == "risk" or cohort.outcome.kind == "survival":
        raise InputError("Only a panel of two classes can be tried across platforms.")
    varying = cohort.expression.loc[:, cohort.expression.nunique() > 1]
    columns = counterparts(panel.markers, varying, release)
    if not columns:
        raise InputError(f"{cohort.name} measures none of the markers {listed(panel.markers, 50)}.")
    levels = varying[list(columns.values())].set_axis(list(columns), axis=1)
    filled = levels.fillna(levels.median())
    z = (filled - filled.mean()) / filled.std()
    scores = panel.score(z.reindex(columns=panel.markers, fill_value=0.0).to_numpy())
    patients = with_replicates_joined(cohort).patients
    auc = estimate(held_out(cohort.outcome.y, scores, patients)).loc[["auc"]]
    notes = [
        f"Cross-platform: {len(columns)} of {len(panel.markers)} markers were mapped to "
        f"{cohort.name} and restandardised there, so the scores rank its samples and give no calls."
    ]
    return Transfer(
        measures=auc.assign(analysis=ACROSS),
        notes=notes + _overlap(panel, levels),
        markers=_directions(panel, cohort, columns),
        scores=pd.Series(scores, cohort.expression.index, name="score"),
    )


def _has_every_class(outcome: Any) -> bool:
    return outcome.values.nunique() == len(outcome.names)


def _directions(panel: Panel, cohort: Cohort, columns: dict[str, str]) -> pd.DataFrame:
    """A change that a t-test cannot tell from zero has no direction."""
    measured_as = pd.Series(columns).reindex(panel.markers)
    new = mirna_table(cohort).reindex(measured_as).set_axis(panel.markers)
    trained = panel.differences()
    change = differences(cohort, list(columns.values())).set_axis(list(columns))
    direction = directions(change.reindex(panel.markers)).where(new["p_value"] < 0.05, "none")
    table = {
        "measured_as": measured_as.fillna("not measured"),
        "training_direction": directions(trained),
        "new_direction": direction.where(measured_as.notna()),
        "agrees": agreement(direction, directions(trained)),
        "training_log2_fold_change": panel.fold_changes(),
        "new_log2_fold_change": new["log2_fold_change"],
        "new_p_value": new["p_value"],
    }
    return pd.DataFrame(table).rename_axis("marker")


def _overlap(panel: Panel, levels: pd.DataFrame) -> list[str]:
    shared = sorted(set(panel.origin.tcga_projects) & set(tcga_projects(levels.index)))
    if panel.origin.demonstration or not shared:
        return []
    return [f"Both cohorts come from TCGA {listed(shared)}, and may share patients."]
