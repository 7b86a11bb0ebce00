"""`Reading` -> `Cohort`: settle the scale, leave out what cannot be used, and say what was done."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from mirlib.cohort import DEPTH, Cohort
from mirlib.errors import InputError
from mirlib.features.normalise import CT_LIMIT, NoReferences, normalise, raw_levels, total_reads
from mirlib.parameters import CohortOptions
from mirlib.reading.reading import Reading
from mirlib.reading.scale import settling, wild
from mirlib.reading.scale.references import (
    GLOBAL,
    check_shares,
    default_references,
    named_references,
    usual_offsets,
)
from mirlib.wording import counted, listed


def prepared(reading: Reading, options: CohortOptions, only_to_look: bool = False) -> Cohort:
    """With `only_to_look`, values that lack references are not normalised, and a note says so."""
    references = named_references(reading, options.references or ())
    scale = settling.settle_scale(reading, _mirnas(reading), bool(references))
    use_mean = GLOBAL in (options.references or ())
    if use_mean and (references or scale not in ("ct", "counts")):
        raise InputError(f"--references {GLOBAL} is for Ct values or counts, and stands alone.")
    values, notes = wild.as_gaps(reading.values, wild.wild_cells(reading.values.to_numpy(), scale))
    reading = replace(reading.noting(*notes), values=values)
    reading = _deep_enough(_measured(reading), scale, options.min_depth)
    reading = replace(reading, controls=reading.controls | set(references))
    if scale == "counts" and not (references or use_mean or only_to_look):
        check_shares(reading, _mirnas(reading))
    limit = CT_LIMIT
    try:
        if scale == "ct":
            limit = options.ct_limit or settling.choose_ct_limit(_mirnas(reading), reading.name)
            references = references or default_references(reading, limit, use_mean)
        return _normalised(reading, scale, references, limit)
    except NoReferences as question:
        if not only_to_look:
            raise
        return _unnormalised(reading, scale, limit, question)


def _normalised(reading: Reading, scale: str, references: tuple[str, ...], limit: float) -> Cohort:
    rescaled = references and scale == "linear"
    floor = 0.0 if rescaled else settling.choose_floor(_mirnas(reading), reading.name, scale)
    usual = usual_offsets(_raw(reading, references, scale, limit)) if references else ()
    try:
        expression, linear = normalise(
            reading.values,
            scale,
            references,
            controls=reading.controls,
            floor=floor,
            ct_limit=limit,
            reference_levels=usual,
        )
    except InputError as error:
        raise type(error)(f"{reading.name}: {error}") from None
    reading = reading.noting(_scale_note(scale, references, floor, limit))
    cohort = _cohort(reading, expression, linear, scale)
    controls, overall = _technical(reading, scale, references, limit)
    return replace(
        cohort,
        controls=None if controls is None else controls.reindex(cohort.expression.index),
        overall=None if overall is None else overall.reindex(cohort.expression.index),
        references=references,
        reference_levels=usual,
        floor=floor,
        ct_limit=limit,
    )


def _unnormalised(reading: Reading, scale: str, limit: float, question: InputError) -> Cohort:
    offset, formula = (limit, f"{limit:g} - Ct") if scale == "ct" else (0, "log2 of the counts")
    levels = (raw_levels(_mirnas(reading), scale, limit) + offset).clip(lower=0)
    reading = reading.noting(f"Not normalised: the levels are {formula}. {question}")
    return replace(_cohort(reading, levels, np.exp2(levels), scale), ct_limit=limit)


def _raw(reading: Reading, names: Collection[str], scale: str, limit: float) -> pd.DataFrame:
    """These features' log2 levels before normalising; NaN where they are undetected."""
    own = reading.values.loc[:, reading.values.columns.isin(list(names))]
    levels = raw_levels(own, scale, limit).filter(items=names)
    return levels.where(np.isfinite(levels))


def _technical(
    reading: Reading, scale: str, references: tuple[str, ...], limit: float
) -> tuple[pd.DataFrame | None, pd.Series | None]:
    """What normalising hides: the controls' levels, and each sample's overall level."""
    controls = _raw(reading, sorted(reading.controls), scale, limit) if reading.controls else None
    if scale == "counts":
        return controls, np.log2(reading.samples[DEPTH].clip(lower=1)).rename("overall")
    if not references:
        return controls, None
    levels = _raw(reading, _mirnas(reading).columns.unique(), scale, limit)
    common = levels.loc[:, levels.notna().mean() >= 0.8]
    if common.empty:
        return controls, None
    offsets = np.array(usual_offsets(common))
    return controls, (common - offsets).mean(axis=1).rename("overall")


def _mirnas(reading: Reading) -> pd.DataFrame:
    is_control = reading.values.columns.isin(list(reading.controls))
    if is_control.all():
        raise InputError(f"{reading.name} has no miRNA, only {listed(reading.values)}.")
    return reading.values.loc[:, ~is_control] if is_control.any() else reading.values


def _measured(reading: Reading) -> Reading:
    mirnas = _mirnas(reading)
    empty = mirnas.index[np.isnan(mirnas.to_numpy()).all(axis=1)]
    return reading.without(dict.fromkeys(empty, "no values"))


def _deep_enough(reading: Reading, scale: str, least: float | None) -> Reading:
    depth = total_reads(_mirnas(reading), scale)
    if depth is None:
        if least:
            raise InputError(f"{reading.name} holds no read counts, so --min-depth cannot apply.")
        return reading
    reading = replace(reading, samples=reading.samples.assign(**{DEPTH: depth}))
    shallow = depth.index[depth < (least or 0)]
    return reading.without(dict.fromkeys(shallow, f"fewer than {least or 0:,.0f} reads"))


def _cohort(reading: Reading, expression: pd.DataFrame, linear: pd.DataFrame, scale: str) -> Cohort:
    if expression.empty:
        raise InputError(f"{reading.name} has no miRNA besides its references.")
    gaps = np.isnan(expression.to_numpy())
    failed = gaps.all(axis=1)
    reason = "no reads, or a reference is undetected" if scale != "ct" else "references undetected"
    reading = reading.without(dict.fromkeys(expression.index[failed], reason))
    index = pd.Index(reading.values.index, name="sample")
    expression, linear = (
        (table[~failed] if failed.any() else table).set_axis(index).rename_axis(columns="mirna")
        for table in (expression, linear)
    )
    return Cohort(
        name=reading.name,
        expression=expression,
        linear=linear,
        outcome=reading.outcome.set_axis(index),
        patients=reading.patients.set_axis(index).rename("patient"),
        samples=reading.samples.set_axis(index),
        scale=scale,
        standardised=scale == "zscore",
        aside=reading.aside,
        notes=(*reading.notes, *_losses(reading, gaps[~failed]), *reading.obstacles),
        cautions=reading.cautions,
        left_out=reading.left_out,
        checksums=reading.checksums,
    )


def _scale_note(scale: str, references: tuple[str, ...], floor: float, limit: float) -> str:
    against = f"each sample's mean over {listed(references, 3)}"
    if scale == "ct":
        return (
            f"Ct values became minus delta Ct, against {against}. Undetermined, and a Ct of "
            f"{limit:g} or more, is below detection and set to {floor:g}."
        )
    if references:
        return f"The values ({scale}) became log2 levels relative to {against}."
    return {
        "counts": "Read counts became log2(counts per million + 1).",
        "linear": f"Linear values became log2(value + {2**floor:.2g}).",
        "log": "The values are logarithms already, and were kept as they are.",
        "log10": "The values are log10, and were multiplied by 3.32 to become log2.",
        "delta_ct": "The values are delta Ct, and their sign was turned, so that higher is more.",
        "zscore": "The values are z-scores, and were kept as they are. They have no fold change.",
    }[scale]


def _losses(reading: Reading, gaps: np.ndarray) -> list[str]:
    samples = defaultdict(list)
    for sample, reason in reading.left_out.items():
        samples[reason].append(sample)
    notes = [
        f"Left out, {counted(len(names), 'sample')} ({reason}): {listed(names)}."
        for reason, names in list(samples.items())[:30]
    ]
    if gaps.any():
        notes.append(
            f"Missing: {counted(int(gaps.sum()), 'value')} ({gaps.mean():.1%}). Each model fills "
            "a gap with the miRNA's median in its own training samples."
        )
    return notes
