"""GCT 1.2 and 1.3 with CLS, the Broad Institute's forms."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from mirlib.errors import InputError
from mirlib.parameters import CohortOptions
from mirlib.reading.formats.wide import unused
from mirlib.reading.reading import Reading
from mirlib.reading.table.orientation import best_names
from mirlib.reading.table.repeats import with_repeats_settled
from mirlib.reading.text.grid import text_grid
from mirlib.wording import listed

GCT_START = re.compile(r'\s*"?#(1\.[23])[\s",;]*\n')
CLS_START = re.compile(r"\s*(\d+)\s+(\d+)\s+1\s+#(.*)")


def read_gct(name: str, text: str, options: CohortOptions) -> Reading:
    version, sizes, body = [*text.lstrip().split("\n", 2), ""][:3]
    declared = [int(size) for size in re.findall(r"\d+", sizes)]
    if len(declared) not in (2, 4):
        raise InputError(f"{name}, line 2: a GCT file gives its numbers of rows and samples here.")
    n_rows, n_samples, row_fields, sample_fields = [*declared, 1, 0][:4]
    grid = text_grid(name, body, options.decimal, first_line=3)
    rows = np.arange(1 + sample_fields, grid.numbers.shape[0])
    columns = np.arange(1 + row_fields, grid.numbers.shape[1])
    columns = columns[[bool(grid.head[0][j]) for j in columns]] if len(columns) else columns
    if (len(rows), len(columns)) != (n_rows, n_samples):
        raise InputError(
            f"{name}, line 2 declares {n_rows} rows and {n_samples} samples, but the file has "
            f"{len(rows)} and {len(columns)}. If it is truncated, get it again; if it was edited, "
            "correct that line."
        )
    named = best_names(grid, range(1 + row_fields))[1]
    names = grid.column(named)
    header, *fields = (grid.row(i) for i in range(1 + sample_fields))
    samples = [header[j] for j in columns]
    reading = Reading(
        name,
        grid.block(rows, columns, [names[i] for i in rows], samples),
        pd.DataFrame({row[0]: [row[j] for j in columns] for row in fields}, samples, dtype=str),
        (f"A GCT {re.findall(r'1[.][23]', version)[0]} file.",),
        described=("GCT",),
    ).setting_aside(unused(header[: 1 + row_fields], named), "annotation", "it describes the rows")
    # An array's probes for one miRNA may differ in level. They have IDs, and no whole numbers.
    are_probes = named and (reading.values.iloc[:5] % 1 > 0).any(axis=None)
    return reading if are_probes else with_repeats_settled(reading, options.repeated_names)


def with_cls(reading: Reading, name: str, text: str, options: CohortOptions) -> Reading:
    """Add the column `class`. CLS names no samples, so its labels go by position."""
    start = CLS_START.match(text)
    if not start:
        raise InputError(f"{name} is no CLS file: it must start with 'SAMPLES CLASSES 1'.")
    classes, labels = start[3].split(), text[start.end() :].split()
    if not int(start[1]) == len(labels) == len(reading.values):
        raise InputError(
            f"{name} declares {start[1]} labels and holds {len(labels)}, while {reading.name} has "
            f"{len(reading.values)} samples. Use the CLS file that belongs to it."
        )
    asked = {*(options.normal or ()), *(options.cancer or ()), *(options.classes or ())}
    spelled = {kind.casefold(): kind for kind in classes}
    if all(label.casefold() in spelled for label in labels):
        labels = labels if set(labels) <= set(classes) else [spelled[x.casefold()] for x in labels]
    elif not (asked and asked <= set(labels)):
        labels = _decoded(name, labels, classes)
    reading = replace(reading, samples=reading.samples.assign(**{"class": labels}))
    return reading.noting(f"Column class comes from {name}, by position.")


def _decoded(name: str, codes: list[str], classes: list[str]) -> list[str]:
    """GSEA names codes in order of appearance, GenePattern by number. The two must agree.

    Words and abbreviations say more than their order does.
    """
    seen = list(dict.fromkeys(codes))
    meant = {c: [k for k in classes if k.casefold().startswith(c.casefold())] for c in seen}
    if all(len(kinds) == 1 for kinds in meant.values()):
        return [meant[code][0] for code in codes]
    if any(meant.values()) or any(len(code) > 1 and not code.isdigit() for code in seen):
        return codes
    in_order = not all(map(str.isdigit, seen)) or seen == sorted(seen, key=int)
    if len(seen) != len(classes) or not in_order:
        raise InputError(
            f"{name}, line 3: it is not clear which of {listed(seen)} stands for which of "
            f"{listed(classes)}. Give the codes: --normal CODE --cancer CODE."
        )
    return [classes[seen.index(code)] for code in codes]
