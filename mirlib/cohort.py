"""Samples, their miRNA levels, their classes and their patients."""

from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike

DEPTH = "total_reads"  # the column of `Cohort.samples` that sequenced cohorts get


@dataclass(frozen=True, eq=False, repr=False)
class Cohort:
    """A cohort, ready for analysis. Every table has one row a sample, indexed by its name.

    Each sample is normalised on its own, so no value depends on another sample. Gaps stay NaN:
    estimators fill them from their training part.
    """

    name: str
    expression: pd.DataFrame  # samples x miRNAs, log2
    linear: pd.DataFrame  # the same before the logarithm
    is_cancer: pd.Series  # bool; None throughout where labels were optional and not found
    patients: pd.Series  # a sample whose patient is unknown is a patient of its own
    samples: pd.DataFrame  # the sample sheet
    scale: str  # of the source: counts, linear, log or ct
    references: tuple[str, ...] = ()  # the features that each sample was normalised against
    floor: float = 0.0  # the log2 level of whatever was undetected
    ct_limit: float = 40.0  # a Ct from here up was undetected
    label_column: str = ""  # where the classes come from
    notes: tuple[str, ...] = ()  # how the source was read, a sentence each
    cautions: tuple[str, ...] = ()  # what is known to limit any result from it
    left_out: dict[str, str] = field(default_factory=dict)  # sample -> reason
    checksums: dict[str, str] = field(default_factory=dict)  # input file's name -> SHA-256

    @property
    def labelled(self) -> bool:
        return bool(self.is_cancer.notna().all())

    def take(self, rows: ArrayLike) -> "Cohort":
        """The cohort of the samples at these positions, or under this boolean mask."""
        tables = ("expression", "linear", "is_cancer", "patients", "samples")
        parts: dict[str, Any] = {name: getattr(self, name).iloc[rows] for name in tables}
        return replace(self, **parts)

    def __len__(self) -> int:
        return len(self.expression)

    def __repr__(self) -> str:
        cancer = int(self.is_cancer.sum())
        classes = f"{len(self) - cancer} normal + {cancer} cancer" if self.labelled else len(self)
        return (
            f"<Cohort {self.name}: {classes} samples of {self.patients.nunique()} patients, "
            f"{self.expression.shape[1]} miRNAs>"
        )
