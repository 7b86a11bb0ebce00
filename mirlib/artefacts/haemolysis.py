"""Red cells that burst in the tube spill their miRNAs into serum and plasma."""

import re

import numpy as np
import pandas as pd

from mirlib.cohort import Cohort
from mirlib.features.loading import offsets
from mirlib.names.matching import counterparts, relatives

SPILLED, STEADY = "hsa-miR-451a", "hsa-miR-23a-3p"
RED_CELL = (SPILLED, "hsa-miR-16-5p", "hsa-miR-486-5p", "hsa-miR-92a-3p", "hsa-miR-144-3p")
# These, and the rest of their clusters and of what red cells are rich in.
_ALSO = "15a-5p 15b-5p 17-5p 18a-5p 19a-3p 19b-3p 20a-5p 20b-5p 25-3p 93-5p 106a-5p 106b-5p 140-3p"
_ALSO += " 144-5p 185-5p 363-3p 425-5p 486-3p 532-3p 4732-3p 4732-5p"
HIGH_RISK = 7.0  # cycles of qPCR (Blondal et al. 2013); other platforms have an offset
UNMEASURED = "Haemolysis could not be tested: that takes miR-451a and miR-23a-3p."
_CELL_FREE = re.compile(
    r"(?<!bovine )(?<!calf )(?<![a-z])(serum|sera|plasma)(?![a-z]|.(cell|free))"
)


def is_serum_or_plasma(cohort: Cohort) -> bool:
    """As `specimen` says or, without it, as a column of the sheet says of most samples."""
    if cohort.specimen:
        return cohort.specimen in ("serum", "plasma")
    return any(
        cells.astype(str).str.lower().map(_CELL_FREE.search).notna().mean() > 0.5
        for _, cells in cohort.samples.items()
    )


def haemolysis(cohort: Cohort) -> pd.Series | None:
    """log2 of miR-451a over miR-23a-3p in each sample; None unless both are measured."""
    levels = _levels(cohort, (SPILLED, STEADY))
    return (levels[SPILLED] - levels[STEADY]).rename("haemolysis") if levels.shape[1] == 2 else None


def red_cell_level(cohort: Cohort) -> np.ndarray | None:
    """How far the red cells' miRNAs have risen together, if at least three are measured."""
    X = _levels(cohort, RED_CELL).to_numpy()
    return offsets(X) if X.shape[1] >= 3 else None


def without_red_cells(cohort: Cohort) -> Cohort:
    """`cohort` with the same level of each red-cell miRNA in every sample."""
    names, levels = [*RED_CELL, *(f"hsa-miR-{name}" for name in _ALSO.split())], cohort.expression
    columns = {column for found in relatives(names, levels.columns).values() for column in found}
    return cohort.with_levels(levels.assign(**levels[sorted(columns)].median()))


def _levels(cohort: Cohort, wanted: tuple[str, ...]) -> pd.DataFrame:
    columns = counterparts(wanted, cohort.expression)
    return cohort.expression[list(columns.values())].set_axis(list(columns), axis=1)
