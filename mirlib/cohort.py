"""Samples, their miRNA levels, their outcome and their patients."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mirlib.errors import InputError
from mirlib.outcomes.base import Outcome
from mirlib.outcomes.classes import Classes, TwoClasses

DEPTH = "total_reads"  # the column of `Cohort.samples` that sequenced cohorts get
_TABLES = (
    "expression",
    "linear",
    "patients",
    "samples",
    "covariates",
    "batch",
    "controls",
    "overall",
)


class Aside(NamedTuple):
    """A row or column of the source that is neither a sample nor a possible marker."""

    name: str
    role: str  # control, annotation, label or dropped
    why: str


@dataclass(frozen=True, eq=False, repr=False)
class Cohort:
    """A cohort, ready for analysis. Every table has one row a sample, indexed by its name.

    Each sample is normalised on its own, so no value depends on another sample. Gaps stay NaN:
    estimators fill them from their training part.
    """

    name: str
    expression: pd.DataFrame  # samples x miRNAs, log2
    linear: pd.DataFrame  # the same before the logarithm
    outcome: Outcome
    patients: pd.Series  # a sample whose patient is unknown is a patient of its own
    samples: pd.DataFrame  # the sample sheet
    scale: str  # of the source
    covariates: pd.DataFrame | None = None
    batch: pd.Series | None = None
    controls: pd.DataFrame | None = None  # samples x control features, log2, before normalising
    overall: pd.Series | None = None  # each sample's log2 level before normalising, if it was raw
    specimen: str | None = None  # such as serum, if a parameter says so
    references: tuple[str, ...] = ()  # the features that each sample was normalised against
    reference_levels: tuple[float, ...] = ()  # their usual log2 levels, relative to their mean
    floor: float = 0.0  # the log2 level of whatever was undetected
    ct_limit: float = 40.0  # a Ct from here up was undetected
    standardised: bool = False  # the levels are z-scores, which have no fold change
    notes: tuple[str, ...] = ()  # how the source was read, a sentence each
    cautions: tuple[str, ...] = ()  # what is known to limit any result from it
    left_out: dict[str, str] = field(default_factory=dict)  # sample -> reason
    aside: tuple[Aside, ...] = ()
    checksums: dict[str, str] = field(default_factory=dict)  # input file's name -> SHA-256

    def __post_init__(self) -> None:
        for name, table in (self._tables() | {"outcome": self.outcome.values}).items():
            if not table.index.equals(self.expression.index):
                raise InputError(f"A cohort's {name} must hold its samples, in the same order.")
        if not self.linear.columns.equals(self.expression.columns):
            raise InputError("A cohort's linear must hold its miRNAs, in the same order.")

    @property
    def classes(self) -> Classes:
        """The outcome, for what needs classes."""
        if not isinstance(self.outcome, Classes):
            raise InputError(f"The outcome of {self.name} is {self.outcome.kind}, not classes.")
        return self.outcome

    @property
    def is_cancer(self) -> pd.Series:
        """Whether each sample is of the second of two classes; None where it has no label."""
        if not isinstance(self.outcome, TwoClasses):
            raise InputError(f"This needs two classes, and {self.name} has {self.outcome.kind}.")
        mask, known = pd.Series(self.outcome.y, self.expression.index), self.outcome.known
        return (mask if known.all() else mask.astype(object).where(known, None)).rename("is_cancer")

    def take(self, rows: ArrayLike) -> "Cohort":
        """The cohort of the samples at these positions, or under this boolean mask."""
        if isinstance(rows, pd.Series) and rows.dtype == bool:
            rows = rows.loc[self.expression.index] if rows.index.dtype.kind != "i" else rows
        rows = rows if isinstance(rows, slice) else np.asarray(rows)
        parts: dict[str, Any] = {name: table.iloc[rows] for name, table in self._tables().items()}
        return replace(self, outcome=self.outcome.take(rows), **parts)

    def with_levels(self, expression: pd.DataFrame) -> "Cohort":
        """The same samples with other log2 levels."""
        return replace(self, expression=expression, linear=np.exp2(expression))

    def renamed(self, samples: ArrayLike) -> "Cohort":
        parts: dict[str, Any] = {name: t.set_axis(samples) for name, t in self._tables().items()}
        return replace(self, outcome=self.outcome.set_axis(samples), **parts)

    def _tables(self) -> dict[str, Any]:
        return {name: table for name in _TABLES if (table := getattr(self, name)) is not None}

    def __len__(self) -> int:
        return len(self.expression)

    def __repr__(self) -> str:
        return (
            f"<Cohort {self.name}: {self.outcome} of {self.patients.nunique()} patients, "
            f"{self.expression.shape[1]} miRNAs>"
        )
