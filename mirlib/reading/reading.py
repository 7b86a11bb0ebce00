"""What every reader hands on."""

from dataclasses import dataclass, field, replace

import pandas as pd
from numpy.typing import ArrayLike

from mirlib.errors import InputError
from mirlib.reading.limits import check_limit
from mirlib.reading.wording import listed


@dataclass(frozen=True, eq=False)
class Reading:
    """A source's values as stored, and what is known of its samples, before any normalising."""

    name: str
    values: pd.DataFrame  # samples x features; NaN is a gap, -inf is below detection
    samples: pd.DataFrame  # text, one row a sample; "" where unknown
    notes: tuple[str, ...] = ()
    cautions: tuple[str, ...] = ()
    scale: str | None = None  # where the form or the user declares it
    controls: frozenset[str] = frozenset()  # features that are no miRNAs
    numbered: bool = False  # the source does not name its samples
    obstacles: tuple[str, ...] = ()  # what bars an analysis, but not a look at the file
    is_cancer: pd.Series = field(default_factory=pd.Series)  # True, False or None
    label_column: str = ""
    unclassed: dict[str, str] = field(default_factory=dict)  # sample -> why it is in neither class
    patients: pd.Series = field(default_factory=pd.Series)
    left_out: dict[str, str] = field(default_factory=dict)  # sample -> reason
    checksums: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_limit(self.name, "samples", self.values.shape[0])
        check_limit(self.name, "features", self.values.shape[1])
        names = self.values.index
        if not names.is_unique:
            raise InputError(
                f"{self.name} has duplicate sample names: "
                f"{listed(names[names.duplicated()].unique())}. Give each sample its own name."
            )

    def noting(self, *notes: str) -> "Reading":
        return replace(self, notes=(*self.notes, *notes))

    def take(self, mask: ArrayLike) -> "Reading":
        """The reading of the samples under this boolean mask."""
        tables = {n: getattr(self, n) for n in ("values", "samples", "is_cancer", "patients")}
        return replace(self, **{name: t.loc[mask] for name, t in tables.items() if len(t)})

    def without(self, reasons: dict[str, str]) -> "Reading":
        """Leave out these samples, and record why."""
        if not reasons:
            return self
        if len(reasons) == len(self.values):
            why = listed(dict.fromkeys(reasons.values()), 3)
            raise InputError(f"{self.name}: no sample is left ({why}). Check the options.")
        kept = self.take(~self.values.index.isin(list(reasons)))
        return replace(kept, left_out=self.left_out | reasons)
