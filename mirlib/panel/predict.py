"""Apply a panel to new samples, in any form that mirlib reads."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from mirlib.cohort import Cohort
from mirlib.errors import InputError
from mirlib.features.normalise import TO_LOG2, total_reads
from mirlib.outcomes.classes import Classes
from mirlib.outcomes.survival import Survival
from mirlib.panel.calls import FAR, FOREIGN, called
from mirlib.panel.levels import OTHER_KIND, PARTIAL_COUNTS, Assay, bridge_advice
from mirlib.panel.model import Panel
from mirlib.panel.ratio_levels import RatioAssay, as_reading
from mirlib.reading.load import read_source
from mirlib.reading.reading import Reading
from mirlib.reading.scale import wild
from mirlib.reading.scale.words import said_of
from mirlib.reading.sheet.follow_up import normals
from mirlib.reading.sheet.joining import find_column
from mirlib.wording import listed

TWO_SCALES = "its values fit more than one scale, and the call depends on which. Give --scale"
STANDARDISED = (
    "the panel was trained on z-scores, which depend on the cohort that they were computed in. "
    "Train it on levels that are not standardised"
)
NO_TUMOUR = "it is normal tissue, and the panel gives the risk of a tumour"
DECISIVE = np.log(100)  # a scale that fits the training data so much worse than another is out


@dataclass(frozen=True, eq=False)
class Prediction:
    """Every table has one row a sample, in the source's order."""

    name: str
    calls: pd.DataFrame  # score, call ("" if none), any probability, reason, distance, scale
    levels: pd.DataFrame  # the markers, in the panel's log2 units
    outcome: Any  # the labels, as the panel's classes
    patients: pd.Series
    notes: tuple[str, ...] = ()  # missing labels, wild cells, and what to do on another platform
    follow_up: Survival | None = None  # for a panel of risk, where the samples have one

    def summary(self) -> list[str]:
        """How the samples were read, how many got a call, and why the others did not."""
        call, scales = self.calls["call"], listed(self.calls["scale"].unique())
        names = zip(
            [*self.outcome.calls[::-1], ""], [*self.outcome.names[::-1], "no call"], strict=True
        )
        counts = ", ".join(f"{(call == word).sum()} {name}" for word, name in names)
        declined = self.calls[call == ""].groupby("reason", sort=False).groups
        # Another column, such as another receptor's, may hold the same words.
        is_named = bool(self.outcome.known.any()) and not self.outcome.versus_normal
        return [
            f"{self.name}, read as {scales}: {counts}.",
            *(f"No call for {listed(samples, 10)}: {why}." for why, samples in declined.items()),
            *self.notes,
            *[f"Labels from {self.outcome.column}."] * is_named,
        ]

    def table(self) -> pd.DataFrame:
        """Calls, labels and markers side by side."""
        label = pd.Series(
            np.array([*self.outcome.calls, ""])[self.outcome.strata.codes],
            self.calls.index,
            name="label",
        )
        return pd.concat([self.calls, label, self.levels], axis=1).rename_axis("sample")


def predict(panel: Panel, source: Any, **options: Any) -> Prediction:
    """Score each sample on its own. `source` is a `Cohort`, or whatever `load_cohort` takes."""
    is_cohort = isinstance(source, Cohort)
    if is_cohort and not (panel.bridge or (panel.is_ratio and source.standardised)):
        return _predict_cohort(panel, source)
    reading = as_reading(source) if is_cohort else _read(panel, source, options)
    assay = (RatioAssay if panel.is_ratio else Assay).of(panel, reading)
    everyone = np.ones(len(reading.values), dtype=bool)
    said = said_of(reading.name, reading.described, reading.values.index[:4])
    scales = {reading.scale: everyone} if reading.scale else assay.possible_scales(said)
    tries = [_on_scale(assay, scale, rows, reading, options) for scale, rows in scales.items()]
    found = _settled(pd.concat(tries), said).loc[reading.values.index]
    _refuse_unnormalised(assay, found, reading)
    calls = _calls(panel, found, reading)
    return Prediction(
        reading.name,
        calls,
        found[panel.markers],
        as_the_panels(panel, reading.outcome),
        reading.patients,
        (*reading.obstacles, *_wild_notes(assay, found["scale"]), *_advice(panel, calls)),
        _follow_up(panel, reading.outcome),
    )


def _read(panel: Panel, source: Any, options: dict[str, Any]) -> Reading:
    references = panel.preprocessing.references
    if options.get("references") and not references and not panel.is_ratio:
        raise InputError("The panel was trained without references, so --references cannot apply.")
    if options.get("time") and panel.model.kind != "risk":
        raise InputError("The panel calls classes and not risk, so --time cannot apply.")
    options = options | {"references": references or None}
    trained_on = [*panel.markers, *panel.training.profile]
    reading = read_source(source, expected=panel.classes, trained_on=trained_on, **options)
    wants_labels = options.get("sheet") is not None or options.get("labels")
    return reading if wants_labels else replace(reading, obstacles=())


def _on_scale(
    assay: Assay, scale: str, rows: np.ndarray, reading: Reading, options: dict[str, Any]
) -> pd.DataFrame:
    """These samples' calls and markers, if their values are on this scale."""
    markers, samples = assay.panel.markers, assay.values.index[rows]
    if obstacle := assay.obstacle(scale, declared=bool(reading.scale)):
        unread = {"score": np.nan, "call": "", "reason": obstacle, "scale": scale}
        return pd.DataFrame(
            unread | dict.fromkeys(["distance", "leaning", "fit", *markers], np.nan), samples
        )
    levels = assay.levels(scale, rows, options.get("ct_limit"))
    undetected = assay.undetected(scale, rows, options.get("ct_limit"))
    batch = _batch(assay.panel, reading.name, reading.samples[rows], options.get("batch"))
    calls = called(assay.panel, levels, undetected, batch)
    calls = calls.assign(scale=scale, fit=assay.likelihood(scale, levels))
    if least := options.get("min_depth"):
        depth = total_reads(assay.values[rows], scale)
        if depth is None:
            raise InputError(f"{reading.name} holds no read counts, so --min-depth cannot apply.")
        calls.loc[depth < least, ["score", "call", "reason"]] = (
            np.nan,
            "",
            f"fewer than {least:,.0f} reads",
        )
    return calls


def _batch(panel: Panel, name: str, sheet: pd.DataFrame, column: str | None) -> pd.Series | None:
    """The samples' batches: the column asked for, or else one headed as in training."""
    if not panel.batches:
        return None
    if column:
        return sheet[find_column(name, sheet, column, "--batch")]
    return sheet.rename(columns=str.casefold).get(panel.batches.column.casefold())


def _settled(tries: pd.DataFrame, said: set[str]) -> pd.DataFrame:
    """One row a sample: of the scales that fit it, the first with a score, or else the nearest."""
    fit = (tries["fit"] + 2 * DECISIVE * tries["scale"].isin(said)).where(tries["score"].notna())
    tries = tries[~(fit < fit.groupby(level=0).transform("max") - DECISIVE)]
    scored = tries[tries["score"].notna()]
    torn = scored["leaning"].groupby(level=0).nunique() > 1
    misfit = tries["distance"].where(tries["score"].isna(), -1)
    ordered = tries.iloc[np.argsort(misfit.to_numpy(), kind="stable")]
    first = ordered[~ordered.index.duplicated()].copy()
    first.loc[torn.index[torn], ["score", "call", "reason"]] = np.nan, "", TWO_SCALES
    return first


def _calls(panel: Panel, found: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    """A panel of z-scores calls only samples of its own source, which share its means and SDs."""
    calls = found[["score", "call", "reason", "distance", "scale"]].rename_axis("sample")
    checksums = sorted(reading.checksums.values())
    own_source = checksums and checksums == panel.origin.checksums
    if panel.preprocessing.scale == "zscore" and not own_source:
        calls = calls.assign(score=np.nan, call="", reason=STANDARDISED)
    if panel.model.kind == "risk":
        calls.loc[normals(reading), ["score", "call", "reason"]] = np.nan, "", NO_TUMOUR
    if (probability := panel.probability(calls["score"])) is not None:
        calls.insert(2, "probability", probability.where(calls["call"] != ""))
    return calls


def _wild_notes(assay: Assay, scales: pd.Series) -> tuple[str, ...]:
    needed = assay.values.columns.isin(
        [*assay.panel.markers, *assay.panel.preprocessing.references]
    )
    values = assay.values.loc[:, needed]
    cells = np.zeros(values.shape, dtype=bool)
    for scale in scales.unique():
        cells |= wild.impossible(values.to_numpy(), scale) & (scales == scale).to_numpy()[:, None]
    return wild.as_gaps(values, cells)[1]


def _refuse_unnormalised(assay: Assay, found: pd.DataFrame, reading: Reading) -> None:
    """A file from which no sample can be normalised is an error, and not a list of blanks."""
    if found["score"].notna().any():
        return
    if assay.absent_references and reading.scale not in ("linear", *TO_LOG2):
        raise InputError(f"{reading.name}: {assay.obstacle('ct', declared=False)}.")
    if (found["reason"] == PARTIAL_COUNTS).any():
        raise InputError(f"{reading.name}: {PARTIAL_COUNTS}.")


def _predict_cohort(panel: Panel, cohort: Cohort) -> Prediction:
    if list(cohort.references) != panel.preprocessing.references and not panel.is_ratio:
        raise InputError(
            f"{cohort.name} is normalised against other references than the panel's "
            f"({listed(panel.preprocessing.references) or 'none'}). Pass its source instead."
        )
    assay = Assay.of(panel, Reading(cohort.name, cohort.expression, cohort.samples))
    batch = (
        _batch(panel, cohort.name, cohort.samples, None) if cohort.batch is None else cohort.batch
    )
    calls = called(panel, assay.values, batch=batch).assign(scale=cohort.scale)
    if cohort.standardised and (obstacle := assay.obstacle("zscore", declared=True)):
        calls = calls.assign(score=np.nan, call="", reason=obstacle)
    return Prediction(
        cohort.name,
        _calls(panel, calls, as_reading(cohort)),
        calls[panel.markers],
        as_the_panels(panel, cohort.outcome),
        cohort.patients,
        _advice(panel, calls),
        _follow_up(panel, cohort.outcome),
    )


def _follow_up(panel: Panel, given: Any) -> Survival | None:
    return given if isinstance(given, Survival) and panel.model.kind == "risk" else None


def _advice(panel: Panel, calls: pd.DataFrame) -> tuple[str, ...]:
    """Name the bridge where many samples look foreign, or Ct values meet a panel of levels."""
    foreign = calls["reason"].str.contains(f"{FAR}|{FOREIGN}|{OTHER_KIND}").mean() > 0.25
    qpcr = ["ct", "delta_ct"]
    new_to_qpcr = calls["scale"].isin(qpcr).any() and panel.preprocessing.scale not in qpcr
    return (bridge_advice(panel),) if foreign or new_to_qpcr else ()


def as_the_panels(panel: Panel, given: Any) -> Classes:
    """The labels that are the panel's classes, by name or by call. Others count as no label."""
    if isinstance(given, Survival):
        given = Classes.of(pd.Series(index=given.values.index, dtype=float))
    places = {
        name.casefold(): i for words in (panel.calls, panel.classes) for i, name in enumerate(words)
    }
    own = zip(given.names, given.calls, strict=True)
    codes = [places.get(name.casefold(), places.get(call.casefold())) for name, call in own]
    labels = pd.Series(np.array([*codes, None])[given.strata.codes], given.values.index)
    return Classes.of(labels, panel.classes, given.column, panel.calls)
