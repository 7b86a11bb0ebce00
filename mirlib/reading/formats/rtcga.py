"""Read counts from the R files of Bioconductor's RTCGA.miRNASeq.

Each is a data frame of factors with millions of levels, on which general readers of R files spend
minutes. The files are pinned by checksum, so the few types that they hold are read directly.
"""

import lzma
import struct
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mirlib.paths import cache_folder, checksum, write_whole
from mirlib.reading.reading import Reading
from mirlib.reading.sheet import tcga
from mirlib.reading.text.files import DAMAGE

SYMBOL, PAIRS, INTEGERS, TEXTS, NIL, SEEN = 1, 2, 13, 16, 254, 255  # R Internals, section 1.8
HAS_ATTRIBUTES = 1 << 9
HEADER_BYTES = 19


def read_rtcga(path: Path) -> Reading:
    """The primary tumours and the solid normals. The counts are converted once, and kept."""
    sha = checksum(path)
    kept = cache_folder() / "cohorts" / f"{sha[:16]}-{checksum(Path(__file__))[:16]}.npz"
    try:
        counts = _kept_counts(kept)
    except (*DAMAGE, ValueError, RuntimeError):  # absent, or it fails the archive's checksums
        counts, content = hiseq_counts(path), BytesIO()
        np.savez(content, counts.to_numpy(np.int32), list(counts.index), list(counts.columns))
        write_whole(kept, content.getvalue())
    codes = counts.index.to_series()
    note = "Only the samples sequenced on HiSeq, since the sequencer follows the class."
    reading = Reading(
        path.name, counts, tcga.batches(codes), (note,), scale="counts", checksums={path.name: sha}
    )
    return reading.take(tcga.sample_type(codes).isin([tcga.PRIMARY_TUMOUR, tcga.SOLID_NORMAL]))


def _kept_counts(path: Path) -> pd.DataFrame:
    with path.open("rb") as file, np.load(file) as arrays:
        return pd.DataFrame(*arrays.values(), dtype=float)


def hiseq_counts(path: Path) -> pd.DataFrame:
    """Samples x precursors. The file has three rows a sample, and two sequencers."""
    frame = read_factors(path)
    wanted = frame["machine"].str.contains("HiSeq") & (frame["miRNA_ID"] == "read_count")
    counts = frame[wanted].drop(columns=["machine", "miRNA_ID"])
    barcodes = counts.index.str[:28]  # R adds a suffix to a barcode that both sequencers ran
    return pd.DataFrame(counts.to_numpy(dtype=float), index=barcodes, columns=counts.columns)


def read_factors(path: Path) -> pd.DataFrame:
    """The one data frame of factors in an xz-compressed .rda file of version 2."""
    stream = BytesIO(lzma.decompress(path.read_bytes())[HEADER_BYTES:])
    ((factors, frame),) = _item(stream, []).values()
    cells = np.column_stack([about["levels"][0][codes - 1] for codes, about in factors])
    return pd.DataFrame(cells, frame["row.names"][0], frame["names"][0], dtype=object)


def _item(stream: BytesIO, symbols: list[str]) -> Any:
    """The next object: a name, a dict, or a vector with the dict of its attributes."""
    flags = _integer(stream)
    kind = flags & 255
    if kind == NIL:
        return {}
    if kind == SEEN:
        return symbols[(flags >> 8) - 1]
    if kind == SYMBOL:
        symbols.append(_text(stream))
        return symbols[-1]
    if kind == PAIRS:
        return {_item(stream, symbols): _item(stream, symbols), **_item(stream, symbols)}
    vector = _vector(stream, kind, symbols)
    return vector, _item(stream, symbols) if flags & HAS_ATTRIBUTES else {}


def _vector(stream: BytesIO, kind: int, symbols: list[str]) -> Any:
    length = _integer(stream)
    if kind == INTEGERS:
        return np.frombuffer(stream.read(4 * length), ">i4")
    if kind == TEXTS:
        return np.array([_text(stream) for _ in range(length)], dtype=object)
    return [_item(stream, symbols) for _ in range(length)]


def _text(stream: BytesIO) -> str:
    return stream.read(struct.unpack(">4xi", stream.read(8))[0]).decode()


def _integer(stream: BytesIO) -> int:
    return int.from_bytes(stream.read(4))
