"""A fitted panel as plain data: the contents of panel.json, which docs/panels.md describes."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, ValidationError, model_validator
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from mirlib import __version__
from mirlib.biology.cancers import tcga_projects
from mirlib.cohort import Cohort
from mirlib.errors import InputError
from mirlib.panel import profile
from mirlib.preprocessing import fill_gaps

FORMAT = 1
LARGEST_FILE = 64 * 2**20
Rows = Annotated[list[list[float]], Field(min_length=1)]


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Preprocessing(Part):
    scale: Literal["counts", "linear", "log", "ct"]
    per_million: bool  # whether levels are shares of all reads, so that counts can be converted
    pseudocount: Annotated[float, Field(ge=0)]
    references: list[str]
    had_gaps: bool  # whether the estimate covers samples that lack a marker
    medians: list[float]
    means: list[float]
    sds: list[PositiveFloat]


class Svm(Part):
    kernel: Literal["rbf"]
    C: PositiveFloat
    gamma: PositiveFloat
    intercept: float
    coefficients: list[float]
    support_vectors: Rows


class Training(Part):
    normal: Rows  # the markers' log2 levels, one row a sample
    cancer: Rows
    profile: dict[str, float]
    shift_limit: PositiveFloat
    scatter_limit: PositiveFloat


class Estimate(Part):
    model_config = ConfigDict(allow_inf_nan=True)  # NaN is written as null

    balanced_accuracy: float | None = None
    sensitivity: float | None = None
    specificity: float | None = None
    auc: float | None = None
    intervals: dict[str, tuple[float | None, float | None] | None] | None = None
    p_value: float | None = None
    folds: int | None = None
    repeats: int | None = None


class Origin(Part):
    cohort: str
    patients: int
    checksums: list[str]  # without the files' names, which may name samples
    tcga_projects: list[str]
    search: dict[str, Any]
    mirlib: str
    demonstration: bool


class Panel(Part):
    """Markers and their SVM. With z the standardised markers and s the support vectors,

    score = sum_i coefficient_i exp(-gamma |z - s_i|^2) + intercept, and above zero is cancer.
    """

    format: Literal[1]
    markers: Annotated[list[str], Field(min_length=1)]
    estimate: Estimate | None
    origin: Origin
    preprocessing: Preprocessing
    svm: Svm
    training: Training

    @classmethod
    def from_fit(
        cls,
        selector: Any,
        cohort: Cohort,
        estimate: Mapping[str, Any] | None = None,
        demonstration: bool = False,
    ) -> Self:
        """The panel of a selector that was fitted on `cohort`. `estimate` is the nested one."""
        svm = _svm(selector)
        return cls(
            format=1,
            markers=selector.markers_,
            estimate=None if estimate is None else Estimate(**estimate),
            origin=_origin(selector, cohort, demonstration),
            preprocessing=_preprocessing(selector, cohort),
            svm=svm,
            training=_training(selector, cohort),
        )

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a panel.json, or the one in a run's folder."""
        path = Path(path).expanduser()
        content = _read_json(path / "panel.json" if path.is_dir() else path)
        version = content.get("format") if isinstance(content, dict) else None
        if isinstance(version, int | float) and version > FORMAT:
            raise InputError(
                f"{path} has format {version}, and this mirlib reads format {FORMAT}. "
                "A newer mirlib wrote it: upgrade mirlib."
            )
        try:
            return cls.model_validate(content)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"])) or "its content"
            raise _damaged(path, f"{place}: {first['msg']}") from None

    def to_json(self) -> str:
        return self.model_dump_json(indent=1) + "\n"

    def standardise(self, levels: ArrayLike) -> np.ndarray:
        """z of log2 `levels`, which are samples x markers. A gap gets the training median."""
        steps = self.preprocessing
        filled = fill_gaps(np.asarray(levels, dtype=float), np.array(steps.medians))
        return (filled - steps.means) / steps.sds

    def score(self, z: np.ndarray) -> np.ndarray:
        """The SVM's score of standardised markers, whether or not they deserve a call."""
        kernel = np.exp(-self.svm.gamma * cdist(z, self.svm.support_vectors, "sqeuclidean"))
        # No matrix product: its rounding would depend on the number of samples.
        return (kernel * self.svm.coefficients).sum(axis=1) + self.svm.intercept

    def distance(self, z: np.ndarray) -> np.ndarray:
        """From each row of `z` to the nearest training sample, as root mean square SDs."""
        known = self.standardise(self.training.normal + self.training.cancer)
        return KDTree(known).query(z)[0] / np.sqrt(len(self.markers))

    def levels(self, label: str) -> pd.DataFrame:
        """The `normal` or the `cancer` training samples' log2 levels, samples x markers."""
        return pd.DataFrame(getattr(self.training, label), columns=self.markers)

    def fold_changes(self) -> pd.Series:
        """Each marker's mean log2 level in training, cancer minus normal."""
        return self.levels("cancer").mean() - self.levels("normal").mean()

    @model_validator(mode="after")
    def _sizes_agree(self) -> Self:
        steps, training = self.preprocessing, self.training
        rows: list[Any] = [
            self.markers,
            steps.medians,
            steps.means,
            steps.sds,
            *self.svm.support_vectors,
        ]
        if {*map(len, rows + training.normal + training.cancer)} != {len(set(self.markers))}:
            raise ValueError("each row needs one value for each marker, and no marker repeats")
        if len(self.svm.coefficients) != len(self.svm.support_vectors):
            raise ValueError("the SVM needs one coefficient for each support vector")
        return self


def _read_json(path: Path) -> Any:
    if not path.is_file():
        raise InputError(f"There is no panel at {path}. `mirlib run` writes one as panel.json.")
    if path.stat().st_size > LARGEST_FILE:
        raise _damaged(path, f"it is over {LARGEST_FILE >> 20} MiB")
    try:
        return json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise _damaged(path, f"invalid JSON: {error}") from None


def _damaged(path: Path, cause: str) -> InputError:
    return InputError(f"{path} is damaged, or is no panel ({cause}). Copy it again from its run.")


def _svm(selector: Any) -> Svm:
    svc: Any = getattr(selector, "classifier_", None)
    if getattr(selector, "protocol", None) == "paper" or getattr(svc, "kernel", None) != "rbf":
        raise InputError("Only a fitted selector with the default protocol and SVM can be saved.")
    order = np.lexsort(svc.support_vectors_.T)  # the cohort's order would identify the samples
    return Svm(
        kernel="rbf",
        C=svc.C,
        gamma=svc._gamma,
        intercept=svc.intercept_[0],
        coefficients=svc.dual_coef_[0, order].tolist(),
        support_vectors=svc.support_vectors_[order].tolist(),
    )


def _preprocessing(selector: Any, cohort: Cohort) -> Preprocessing:
    total = cohort.linear.sum(axis=1).median()
    return Preprocessing(
        scale=cohort.scale,  # type: ignore[arg-type]
        per_million=bool(abs(total / 1e6 - 1) < 0.05),
        pseudocount=getattr(cohort, "pseudocount", 1.0),
        references=list(cohort.references),
        had_gaps=bool(cohort.expression[selector.markers_].isna().any(axis=None)),
        medians=selector.medians_[selector.panel_].tolist(),
        means=selector.mean_.tolist(),
        sds=selector.scale_.tolist(),
    )


def _training(selector: Any, cohort: Cohort) -> Training:
    markers = cohort.expression[selector.markers_].to_numpy()
    levels = fill_gaps(markers, selector.medians_[selector.panel_])
    cancer = cohort.is_cancer.to_numpy(dtype=bool)
    typical = profile.typical_levels(cohort.expression)
    departures = profile.departures(cohort.expression, typical)
    return Training(
        normal=sorted(levels[~cancer].tolist()),
        cancer=sorted(levels[cancer].tolist()),
        profile=typical.to_dict(),
        shift_limit=profile.limit(departures["shift"]),
        scatter_limit=profile.limit(departures["scatter"]),
    )


def _origin(selector: Any, cohort: Cohort, demonstration: bool) -> Origin:
    settings = selector.get_params(deep=False).items()
    return Origin(
        cohort=cohort.name,
        patients=cohort.patients.nunique(),
        checksums=sorted(cohort.checksums.values()),
        tcga_projects=tcga_projects(cohort.expression.index),
        search={
            name: value
            for name, value in settings
            if name != "n_jobs" and isinstance(value, str | int | float | list)
        },
        mirlib=__version__,
        demonstration=demonstration,
    )
