"""The sections of panel.json, and how each is taken from a fitted selector and its cohort."""

from typing import Annotated, Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat

from mirlib import __version__
from mirlib.biology.cancers import tcga_projects
from mirlib.cohort import Cohort
from mirlib.features.detection import fill_gaps
from mirlib.features.differential import differences
from mirlib.features.loading import filled_at_loading
from mirlib.panel import profile
from mirlib.parameters import Scale

Rows = Annotated[list[list[float]], Field(min_length=1)]


def is_ratio(selector: Any) -> bool:
    return getattr(selector, "protocol", None) == "ratio"


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Preprocessing(Part):
    scale: Scale
    per_million: bool  # whether levels are shares of all reads, so that counts can be converted
    whole_numbers: bool  # whether the source held only those, which then need not be counts
    floor: Annotated[float, Field(ge=-1000, le=1000)]
    ct_limit: float
    references: list[str]
    reference_levels: list[float] = []  # by which the others make up for an undetected one
    had_gaps: bool  # whether the estimate covers samples that lack a marker
    medians: list[float]
    means: list[float]
    sds: list[PositiveFloat]

    @classmethod
    def of(cls, selector: Any, cohort: Cohort) -> Self:
        total = cohort.linear.sum(axis=1).median()
        whole = cohort.linear[selector.markers_].fillna(0) % 1 == 0
        return cls(
            scale=cohort.scale,  # type: ignore[arg-type]
            per_million=bool(abs(total / 1e6 - 1) < 0.05),
            whole_numbers=cohort.scale == "linear" and bool(whole.all(axis=None)),
            floor=cohort.floor,
            ct_limit=cohort.ct_limit,
            references=[] if is_ratio(selector) else list(cohort.references),
            reference_levels=[] if is_ratio(selector) else list(cohort.reference_levels),
            had_gaps=bool(cohort.expression[selector.markers_].isna().any(axis=None)),
            medians=selector.detection_.medians[selector.panel_].tolist(),
            means=selector.mean_.tolist(),
            sds=selector.scale_.tolist(),
        )


class Training(Part):
    levels: list[Rows]  # for each class, the markers' log2 levels, one row a sample
    differences: list[float]  # each marker's log2 fold change, if there are two classes
    profile: dict[str, float]
    shift_limit: PositiveFloat
    scatter_limit: PositiveFloat

    @classmethod
    def of(cls, selector: Any, cohort: Cohort) -> Self:
        markers = cohort.expression[selector.markers_].to_numpy()
        fill: Any = fill_gaps
        if is_ratio(selector):
            fill, linear = filled_at_loading, cohort.linear[selector.markers_].to_numpy()
            if cohort.scale in ("counts", "linear"):  # `predict` adds nothing before the log
                markers = markers - np.log2(
                    1 + 2**cohort.floor / np.where(linear > 0, linear, np.inf)
                )
        levels = fill(markers, selector.detection_.medians[selector.panel_])
        codes, two = cohort.outcome.strata.codes, cohort.outcome.kind == "two classes"
        typical = profile.typical_levels(cohort.expression)
        limits = profile.limits(profile.departures(cohort.expression, typical))
        return cls(
            levels=[sorted(levels[codes == code].tolist()) for code in np.unique(codes)],
            differences=differences(cohort, selector.markers_).fillna(0).tolist() if two else [],
            profile=typical.to_dict(),
            shift_limit=limits["shift"],
            scatter_limit=limits["scatter"],
        )


class Estimate(Part):
    model_config = ConfigDict(allow_inf_nan=True)  # NaN is written as null

    balanced_accuracy: float | None = None
    sensitivity: float | None = None
    specificity: float | None = None
    auc: float | None = None
    c_index: float | None = None
    intervals: dict[str, tuple[float | None, float | None] | None] | None = None
    p_value: float | None = None
    found: bool | None = None
    explained_by: list[str] = []  # technical signals
    folds: int | None = None
    repeats: int | None = None


class Bridge(Part):
    """How a ratio panel came to another platform."""

    source: str
    checksums: list[str]
    assays: dict[str, str | None]  # for each original marker, what now stands for it
    levels: Annotated[list[Rows], Field(min_length=2)]  # for each class, of the bridge's samples
    notes: list[str]
    levels_before: Rows  # of the training samples, which may turn up again in a new batch's file
    estimate_before: Estimate | None  # on the original platform

    def description(self, classes: list[str], scale: str) -> str:
        sizes = (f"{len(rows)} {name}" for rows, name in zip(self.levels, classes, strict=False))
        renamed = [f"{new} for {old}" for old, new in self.assays.items() if new and new != old]
        sentences = [
            f"Bridged to {self.source} ({scale}) by {' and '.join(sizes)} samples.",
            *[f"It takes {', '.join(renamed)}."] * bool(renamed),
            *self.notes,
            "Its accuracy there must be measured on other patients.",
        ]
        return " ".join(sentences)


class Origin(Part):
    cohort: str
    patients: int
    checksums: list[str]  # without the files' names, which may name samples
    tcga_projects: list[str]
    search: dict[str, Any]
    mirlib: str
    demonstration: bool
    versus_normal: bool = True  # whether its classes are healthy tissue and cancer

    @classmethod
    def of(cls, selector: Any, cohort: Cohort, demonstration: bool) -> Self:
        settings = selector.get_params(deep=False).items()
        return cls(
            cohort=cohort.name,
            patients=cohort.patients.nunique(),
            checksums=sorted(cohort.checksums.values()),
            tcga_projects=tcga_projects(cohort.expression.index),
            search={"selector": type(selector).__name__}
            | {
                name: value
                for name, value in settings
                if name != "n_jobs" and isinstance(value, str | int | float | list)
            },
            mirlib=__version__,
            demonstration=demonstration,
            versus_normal=getattr(cohort.outcome, "versus_normal", False),
        )
