"""What every reader hands on."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mirlib.cohort import Aside
from mirlib.errors import InputError
from mirlib.outcomes.base import Outcome
from mirlib.outcomes.classes import Classes
from mirlib.reading.limits import check_limit
from mirlib.wording import listed


@dataclass(frozen=True, eq=False)
class Reading:
    """A source's values as stored, and what is known of its samples, before any normalising."""

    name: str
    values: pd.DataFrame  # samples x features; NaN is a gap, -inf is below detection
    samples: pd.DataFrame  # text, one row a sample; "" where unknown
    notes: tuple[str, ...] = ()
    cautions: tuple[str, ...] = ()
    scale: str | None = None  # where the form or the user declares it
    described: tuple[str, ...] = ()  # what it says of its values: titles, headings, descriptions
    controls: frozenset[str] = frozenset()  # features that are no miRNAs
    numbered: bool = False  # the source does not name its samples
    obstacles: tuple[str, ...] = ()  # what bars an analysis, but not a look at the file
    aside: tuple[Aside, ...] = ()  # the source's other rows and columns
    outcome: Outcome = Classes.of(pd.Series(dtype=float))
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

    def setting_aside(self, names: Iterable[str], role: str, why: str) -> "Reading":
        """Account for rows or columns that are neither samples nor possible markers."""
        return replace(self, aside=(*self.aside, *(Aside(name, role, why) for name in names)))

    def take(self, mask: ArrayLike) -> "Reading":
        """The reading of the samples under this boolean mask."""
        tables = {n: getattr(self, n) for n in ("values", "samples", "patients")}
        outcome = self.outcome.take(np.asarray(mask)) if len(self.outcome.values) else self.outcome
        return replace(
            self, outcome=outcome, **{name: t.loc[mask] for name, t in tables.items() if len(t)}
        )

    def without(self, reasons: dict[str, str]) -> "Reading":
        """Leave out these samples, and record why."""
        if not reasons:
            return self
        if len(reasons) == len(self.values):
            why = listed(dict.fromkeys(reasons.values()), 3)
            raise InputError(f"{self.name}: no sample is left ({why}). Check the options.")
        kept = self.take(~self.values.index.isin(list(reasons)))
        return replace(kept, left_out=self.left_out | reasons)
