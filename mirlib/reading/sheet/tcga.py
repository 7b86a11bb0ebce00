"""TCGA barcodes: TCGA-site-patient-type..., such as TCGA-05-4384-01A."""

import re

import pandas as pd

BARCODE = re.compile(r"TCGA[-._]\w\w[-._]\w{4}[-._]\d\d", re.IGNORECASE)
PRIMARY_TUMOUR, SOLID_NORMAL = "01", "11"
CLASSES = {f"type {SOLID_NORMAL}": 0, f"type {PRIMARY_TUMOUR}": 1}


def barcodes(samples: pd.DataFrame) -> pd.Series | None:
    """Each sample's barcode, from its name or from a column ("" if it has none); or None."""
    for cells in (samples.index.to_series(), *(column for _, column in samples.items())):
        filled = [cell for cell in cells.tolist() if cell]
        if filled and 2 * sum(bool(BARCODE.match(cell)) for cell in filled) > len(filled):
            codes = [_dashed(cell) if BARCODE.match(cell) else "" for cell in cells.tolist()]
            return pd.Series(codes, cells.index, dtype=str, name=cells.name)
    return None


def _dashed(code: str) -> str:
    return code.upper().replace(".", "-").replace("_", "-")


def patient(codes: pd.Series) -> pd.Series:
    return codes.str[:12]


def sample_type(codes: pd.Series) -> pd.Series:
    return codes.str[13:15]


def kinds(codes: pd.Series) -> pd.Series:
    """The sample types as labels, such as "type 01"."""
    return ("type " + sample_type(codes)).where(codes != "", "")


def batches(codes: pd.Series) -> pd.DataFrame:
    """What a whole barcode tells of a sample's handling: the hospital, and the plate."""
    return pd.DataFrame({"site": codes.str[5:7], "plate": codes.str[21:25]})
