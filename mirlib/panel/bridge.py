"""Carry a ratio panel to another platform, by a few labelled samples measured there.

Each platform sees each miRNA with its own efficiency, and stretches or compresses differences. So
the bridge's samples alone set the cut-off, and they share the weights with the training samples.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mirlib.cohort import Cohort
from mirlib.errors import InputError
from mirlib.features.detection import medians
from mirlib.features.loading import SEEN, filled_at_loading, unloaded
from mirlib.features.ranking import class_residuals, spread
from mirlib.names.matching import counterparts, relatives, same_names
from mirlib.panel.decision import lost_by_a_bridge
from mirlib.panel.model import Panel
from mirlib.panel.models import Ratio
from mirlib.panel.parts import Bridge, Preprocessing, Training
from mirlib.panel.predict import as_the_panels
from mirlib.panel.ratio_levels import (
    NO_SCALE,
    USUAL_CT,
    Z_SCORES,
    as_reading,
    at_most,
    plain_levels,
)
from mirlib.reading.load import read_source
from mirlib.reading.reading import Reading
from mirlib.reading.scale.settling import settle_scale
from mirlib.reading.scale.wild import HIGHEST_LOG
from mirlib.selection.ratio_model import Moments, cut_off
from mirlib.wording import listed

FEWEST = 3  # patients of each class
# The training cohort counts as this many of the bridge's samples. Differences between the classes
# are quickly learned and travel badly; with covariances it is the other way round.
PRIOR_DIFFERENCE, PRIOR_COVARIANCE = 4, 20
OWN_STRETCH = 0.85  # how far each assay's stretch is its own, and not the platform's
LEEWAY = 2  # on the SDs by which a sample is too far for a call: a few samples understate them
NOISE = 1.0  # of each assay's variance, added to it


def bridged(panel: Panel, source: Any, **options: Any) -> Panel:
    """`panel`, adapted to the platform of `source`: a `Cohort`, or whatever `load_cohort` takes."""
    _check_panel(panel)
    reading = (
        as_reading(source)
        if isinstance(source, Cohort)
        else read_source(source, expected=panel.classes, **options)
    )
    reading, y = _labelled(panel, reading)
    ct_limit = options.get("ct_limit") or panel.preprocessing.ct_limit
    reading = _own_assays(panel, reading)
    scale = _scale(reading)
    levels = plain_levels(reading.values, scale, ct_limit)
    assays, notes = _assays(panel, levels, y, reading.name)
    markers = list(dict.fromkeys(assays.values()))
    if len(blank := levels.index[np.isfinite(levels[markers]).sum(axis=1) < 2]):
        raise InputError(f"Fewer than two assays have a value in {listed(blank)}. Use --exclude.")
    measured = at_most(levels[markers], scale, ct_limit).to_numpy()
    new = _likely(levels[markers].to_numpy(), measured)
    typical = medians(new)
    new = unloaded(new, typical)
    old, was_positive = _training(panel, assays)
    weights, moved = _blend(old, was_positive, new, y)
    if _disagree(old, was_positive, new, y):
        notes.append(_reversed(reading, scale))
    everyone = np.vstack([new, moved := unloaded(moved, typical)])
    return Panel(
        format=panel.format,
        classes=panel.classes,
        calls=panel.calls,
        markers=markers,
        estimate=None,
        origin=panel.origin,
        preprocessing=Preprocessing(
            scale=scale,  # type: ignore[arg-type]
            per_million=False,
            whole_numbers=False,
            floor=source.floor if isinstance(source, Cohort) else 0.0,
            ct_limit=ct_limit,
            references=[],
            had_gaps=bool(np.isnan(measured).any()),
            medians=typical.tolist(),
            means=new.mean(axis=0).tolist(),
            sds=(LEEWAY * spread(everyone)).tolist(),
        ),
        model=Ratio(
            intercept=-cut_off(new @ weights, y, (moved @ weights, was_positive)),
            weights=weights.tolist(),
        ),
        training=Training(
            levels=_by_class(moved, was_positive),
            differences=_difference(new, y).tolist(),
            profile={},
            shift_limit=panel.training.shift_limit,
            scatter_limit=panel.training.scatter_limit,
        ),
        bridge=Bridge(
            source=reading.name,
            checksums=sorted(reading.checksums.values()),
            assays={marker: assays.get(marker) for marker in panel.markers},
            levels=_by_class(filled_at_loading(measured, typical), y),
            notes=notes + lost_by_a_bridge(panel.threshold, panel.calibration),
            levels_before=old.tolist(),
            estimate_before=panel.estimate,
        ),
    )


def _likely(levels: np.ndarray, highest: np.ndarray) -> np.ndarray:
    """`levels` at one loading. An undetected one is put no higher than that assay's lowest."""
    detected = np.where(np.isfinite(levels), levels, np.nan)
    level = unloaded(detected, medians(detected))
    lowest = np.minimum(level.min(axis=0), highest - medians((detected - level).T)[:, None])
    return np.where(np.isneginf(levels), lowest, level)


def _blend(
    old: np.ndarray, was_positive: np.ndarray, new: np.ndarray, y: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The new weights, and the training samples as the new platform would have seen them."""
    old, centred = (x - x.mean(axis=1, keepdims=True) for x in (old, new))
    ones = np.ones(old.shape[1])
    before, after = Moments.of(old, was_positive, ones, ones), Moments.of(centred, y, ones, ones)
    was, now = (
        m.covariances.mean(0).diagonal() + m.difference**2 / 4 + 1e-9 for m in (before, after)
    )
    stretch = np.sqrt((now / was) ** OWN_STRETCH * (now.sum() / was.sum()) ** (1 - OWN_STRETCH))
    d = np.average([stretch * before.difference, after.difference], 0, [PRIOR_DIFFERENCE, len(y)])
    S = np.average(
        [np.outer(stretch, stretch) * before.covariances, after.covariances],
        0,
        [PRIOR_COVARIANCE, len(y)],
    )
    weights = Moments(d, S, NOISE * S.mean(axis=0).diagonal() + 1e-4).weights()
    means = np.array([new[~y].mean(axis=0), new[y].mean(axis=0)])
    return weights, means[was_positive.astype(int)] + stretch * class_residuals(old, was_positive)


def _check_panel(panel: Panel) -> None:
    if not panel.is_ratio:
        raise InputError(
            "Only a ratio panel can be bridged: this one needs each sample normalised on other "
            "miRNAs. Bridge the assay.json that `mirlib run` writes beside panel.json, or fit "
            'MOGASelector(protocol="ratio").'
        )
    if panel.bridge:
        raise InputError(
            f"This panel is already bridged to {panel.bridge.source}. Bridge the original again, "
            "with all the labelled samples that you have."
        )


def _labelled(panel: Panel, reading: Reading) -> tuple[Reading, np.ndarray]:
    outcome = as_the_panels(panel, reading.outcome)
    patients = reading.patients.groupby(outcome.strata.codes).nunique()
    counts = [patients.get(code, 0) for code in range(2)]
    if min(counts) < FEWEST:
        found = " and ".join(f"{n} {name}" for n, name in zip(counts, panel.classes, strict=True))
        cause = reading.obstacles[0] if reading.obstacles and not sum(counts) else ""
        raise InputError(
            f"A bridge needs labelled samples of both classes, from at least {FEWEST} patients "
            f"each and better 5; {reading.name} has {found}. {cause}".strip()
        )
    return reading.take(outcome.known), outcome.take(outcome.known).y


def _own_assays(panel: Panel, reading: Reading) -> Reading:
    """Only the columns that may stand for a marker, so that no other sways the bridge."""
    columns = reading.values.columns
    same, related = (find(panel.markers, columns.unique()) for find in (same_names, relatives))
    if missing := [name for name in panel.markers if name not in same and not related[name]]:
        raise InputError(
            f"{reading.name} lacks {listed(missing, 50)}, under any name or arm. Measure every "
            "assay, or choose the panel among what this platform has, with -p measurable."
        )
    own = columns.isin([*same.values(), *(name for names in related.values() for name in names)])
    return replace(reading, values=reading.values.loc[:, own])


def _scale(reading: Reading) -> str:
    """Where the values suggest a logarithm or Ct, the classes' directions must bear that out."""
    try:
        scale = settle_scale(reading, reading.values)
    except InputError:
        if reading.scale:
            raise
        return _suggested_scale(reading)
    if scale == "zscore":
        raise InputError(f"{reading.name}: {Z_SCORES}.")
    return scale


def _suggested_scale(reading: Reading) -> str:
    cells = reading.values.to_numpy()
    x = cells[np.isfinite(cells)]
    if len(x) and np.quantile(x, 0.9) > HIGHEST_LOG:
        return "counts" if (x % 1 == 0).all() else "linear"
    if not len(x) or x.max() > HIGHEST_LOG or (x % 1 == 0).all():
        raise InputError(f"{reading.name}: {NO_SCALE}.")
    return "ct" if x.min() > 0 and np.median(x) >= USUAL_CT else "log"


def _assays(
    panel: Panel, levels: pd.DataFrame, y: np.ndarray, source: str
) -> tuple[dict[str, str], list[str]]:
    """For each marker that the platform detects, its column; and a note on each that is lost."""
    seen = np.isfinite(levels)
    usable = levels.loc[:, seen.groupby(y).mean().min() >= SEEN]
    found = counterparts(panel.markers, usable.where(seen).loc[:, usable.nunique() > 1])
    lost = [marker for marker in panel.markers if marker not in found]
    if len(set(found.values())) < 2:
        raise InputError(
            f"{source} measures fewer than two of the panel's assays in most samples of both "
            "classes, and a ratio needs two."
        )
    notes = [f"Left out, as too often undetected or constant: {listed(lost, 50)}."] * bool(lost)
    if shared := [name for name, n in pd.Series(found).value_counts().items() if n > 1]:
        notes.append(f"Several markers are one assay on this platform: {listed(shared, 50)}.")
    return found, notes


def _training(panel: Panel, assays: dict[str, str]) -> tuple[np.ndarray, np.ndarray]:
    """The training levels under the new assays, and which samples were positive."""
    classes = (pd.DataFrame(rows, columns=panel.markers) for rows in panel.training.levels)
    old = pd.concat(classes, keys=[False, True])
    merged = old[list(assays)].T.groupby(assays, sort=False).mean().T
    return merged.to_numpy(), old.index.get_level_values(0).to_numpy(dtype=bool)


def _disagree(old: np.ndarray, was_positive: np.ndarray, new: np.ndarray, y: np.ndarray) -> bool:
    before = _difference(old, was_positive)
    return bool((before - before.mean()) @ _difference(new, y) <= 0)


def _reversed(reading: Reading, scale: str) -> str:
    finding = "the classes differ the other way round than in training"
    if not reading.scale and scale in ("ct", "log"):
        raise InputError(
            f"If {reading.name} is read as {scale}, {finding}. Check the labels, and give --scale."
        )
    return f"In {reading.name}, {finding}. Check the labels and --scale before you use this panel."


def _difference(levels: np.ndarray, y: np.ndarray) -> np.ndarray:
    return levels[y].mean(axis=0) - levels[~y].mean(axis=0)


def _by_class(levels: np.ndarray, y: np.ndarray) -> list[list[list[float]]]:
    return [sorted(levels[rows].tolist()) for rows in (~y, y)]
