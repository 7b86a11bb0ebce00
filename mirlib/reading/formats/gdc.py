"""The GDC's miRNA files and its sample sheet.

A gene file counts the reads of each precursor. An isoform file has a row for each start and end
that reads were seen with, and says which mature miRNA, if any, lies there. Firehose and
TCGAbiolinks stack the isoform files of a project, with one more column that names the sample.
"""

import re
from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from mirlib.errors import InputError
from mirlib.reading.formats.per_sample import opened, program_table, stacked
from mirlib.reading.reading import Reading
from mirlib.reading.text.files import File, Members
from mirlib.wording import counted, listed

GENE_FILE = re.compile(r"mirnas?\.quantification\.txt(\.gz)?$", re.IGNORECASE)
ISOFORM_FILE = re.compile(r"isoforms?\.quantification\.txt(\.gz)?$", re.IGNORECASE)
COUNT, REGION = "read_count", "miRNA_region"
_GENE_START = re.compile(r"miRNA_ID\tread_count\treads_per_million\w*(\tcross-mapped)?\n")
_ISOFORM_START = re.compile(r'\s*.{0,200}\bisoform_coords"?[\t,;].{0,200}\bmiRNA_region\b')
_OWN = re.compile(r"miRNA_ID|isoform_coords|read_count|reads_per_mil.*|cross.mapped|miRNA_region")
_NOT_COUNTS = ("reads_per_million_miRNA_mapped", "cross-mapped")


def recognises(text: str) -> bool:
    return bool(_GENE_START.match(text) or _ISOFORM_START.match(text))


def read(name: str, text: str) -> Reading:
    """One sample's file, or stacked isoform files."""
    if _GENE_START.match(text):
        return _reading(name, stacked([_genes(name, text)]), "A GDC file.")
    table = program_table(name, text, [REGION], COUNT)
    added = [c for c in table if not _OWN.fullmatch(c) and table[c].dtype.kind not in "iuf"]
    if len(added) > 1:
        raise InputError(f"{name}: any of {listed(added)} may name the samples. Keep only one.")
    return _mature(name, [_by_region(table, table[added[0]] if added else name)])


def read_genes(name: str, files: Members) -> Reading:
    """Samples are named by their files, as in the column File Name of the sample sheet."""
    counts = stacked([_genes(file.name, file.text) for file in opened(name, files)])
    return _reading(name, counts, f"A GDC download of {counted(len(files), 'file')}.")


def read_isoforms(name: str, files: Members) -> Reading:
    return _mature(name, map(_isoforms, opened(name, files)))


def with_sample_ids(reading: Reading) -> Reading:
    """Barcodes in place of file names. A sample's second aliquot is told apart by a number."""
    if not {"File Name", "Sample ID"} <= set(reading.samples):
        return reading
    # A file of pooled aliquots has each cell once for each of them: "C3L-1, C3L-1".
    sheet = reading.samples.map(lambda cell: ", ".join(dict.fromkeys(cell.split(", "))))
    if not any(kind.search(sheet.index[0]) for kind in (GENE_FILE, ISOFORM_FILE)):
        return replace(reading, samples=sheet)
    ids = sheet["Sample ID"].str.partition(",")[0]
    ids = ids.where(ids != "", ids.index)
    turn = ids.groupby(ids.to_numpy()).cumcount() + 1
    names = ids.where(turn == 1, ids + " (" + turn.astype(str) + ")").tolist()
    return replace(reading, values=reading.values.set_axis(names), samples=sheet.set_axis(names))


def _genes(name: str, text: str) -> pd.Series:
    table = program_table(name, text, ["miRNA_ID"], COUNT)
    return table.set_index("miRNA_ID")[COUNT].sort_index().rename(name)


def _isoforms(file: File) -> pd.DataFrame:
    return _by_region(program_table(file.name, file.text, [REGION], COUNT), file.name)


def _by_region(table: pd.DataFrame, sample: pd.Series | str) -> pd.DataFrame:
    sums = table.assign(sample=sample).groupby(["sample", REGION], sort=False)[COUNT].sum()
    return sums.unstack()


def _mature(name: str, parts: Iterable[pd.DataFrame]) -> Reading:
    """Regions are 'mature,MIMAT…' or 'star,MIMAT…'. What a file does not list had no read."""
    regions = pd.concat(parts).rename_axis(index=None, columns=None)
    accessions = regions.columns.str.extract(r",(MIMAT\d{7})$")[0].to_numpy()
    counts = regions.T.groupby(accessions).sum().T
    if counts.empty:
        raise InputError(f"{name} names no mature miRNA in {REGION}. Download it again.")
    return (
        _reading(name, counts, "GDC isoforms, whose reads were summed for each mature miRNA.")
        .setting_aside(["miRNA_ID", "isoform_coords"], "annotation", "it describes the isoforms")
        .setting_aside(regions.columns[pd.isna(accessions)], "dropped", "reads of no mature miRNA")
    )


def _reading(name: str, counts: pd.DataFrame, note: str) -> Reading:
    reading = Reading(name, counts, pd.DataFrame(index=counts.index), (note,), scale="counts")
    return reading.setting_aside(_NOT_COUNTS, "dropped", "the read counts are used")
