"""`Reading` -> `Cohort`: settle the scale, leave out what cannot be used, and say what was done."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from mirlib.cohort import DEPTH, Cohort
from mirlib.errors import InputError
from mirlib.features.normalise import CT_LIMIT, normalise, total_reads
from mirlib.parameters import CohortOptions
from mirlib.reading import scales
from mirlib.reading.headings import plain
from mirlib.reading.names import clean_name
from mirlib.reading.reading import Reading
from mirlib.wording import counted, listed


def prepared(reading: Reading, options: CohortOptions) -> Cohort:
    references = tuple(dict.fromkeys(_reference(reading, n) for n in options.references or ()))
    scale = reading.scale or scales.guess_scale(_mirnas(reading), reading.name)
    scales.check_scale(_mirnas(reading), reading.name, scale)
    reading = _deep_enough(_measured(reading), scale, options.min_depth)
    controls, mirnas, limit = reading.controls | set(references), _mirnas(reading), CT_LIMIT
    if scale == "ct":
        limit = options.ct_limit or scales.choose_ct_limit(mirnas, reading.name)
        references = references or scales.reliable_mirnas(mirnas, reading.name, limit)
    rescaled = references and scale == "linear"
    floor = 0.0 if rescaled else scales.choose_floor(mirnas, reading.name, scale)
    try:
        expression, linear = normalise(
            reading.values, scale, references, controls=controls, floor=floor, ct_limit=limit
        )
    except InputError as error:
        raise InputError(f"{reading.name}: {error}") from None
    reading = reading.noting(_scale_note(scale, references, floor, limit))
    cohort = _cohort(reading, expression, linear, scale)
    return replace(cohort, references=references, floor=floor, ct_limit=limit)


def _mirnas(reading: Reading) -> pd.DataFrame:
    is_control = reading.values.columns.isin(list(reading.controls))
    if is_control.all():
        raise InputError(f"{reading.name} has no miRNA, only {listed(reading.values)}.")
    return reading.values.loc[:, ~is_control] if is_control.any() else reading.values


def _reference(reading: Reading, wanted: str) -> str:
    """The feature that is so named, or the only one whose name holds these words."""
    names, words = list(dict.fromkeys(reading.values)), plain(clean_name(wanted))
    found = [
        name for name in names if plain(name) == words and name.count("*") == wanted.count("*")
    ]
    found = found or [name for name in names if f" {words} " in f" {plain(name)} "]
    if len(found) != 1:
        raise InputError(
            f"{reading.name} has {len(found)} features named {wanted!r}, and a reference must be "
            f"one. Perhaps you mean: {listed(found or sorted(reading.controls) or names, 12)}."
        )
    return found[0]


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
