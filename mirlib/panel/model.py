"""A fitted panel as plain data: the contents of panel.json, which docs/panels.md describes."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import Field, ValidationError, model_validator
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from mirlib.cohort import Cohort
from mirlib.errors import InputError
from mirlib.panel.parts import Estimate, Origin, Part, Preprocessing, Svm, Training
from mirlib.preprocessing import fill_gaps

FORMAT = 1
LARGEST_FILE = 64 * 2**20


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
        svm = Svm.of(selector)
        return cls(
            format=1,
            markers=selector.markers_,
            estimate=None if estimate is None else Estimate(**estimate),
            origin=Origin.of(selector, cohort, demonstration),
            preprocessing=Preprocessing.of(selector, cohort),
            svm=svm,
            training=Training.of(selector, cohort),
        )

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a panel.json, or the one in a run's folder."""
        path = Path(path).expanduser()
        path = path / "panel.json" if path.is_dir() else path
        content = _read_json(path)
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

    def distances(self, z: np.ndarray) -> np.ndarray:
        """From each row of `z` to its two nearest training samples, as root mean square SDs."""
        known = self.standardise(self.training.normal + self.training.cancer)
        return KDTree(known).query(z.clip(-1e6, 1e6), k=2)[0] / np.sqrt(len(self.markers))

    def levels(self, label: str) -> pd.DataFrame:
        """The `normal` or the `cancer` training samples' log2 levels, samples x markers."""
        return pd.DataFrame(getattr(self.training, label), columns=self.markers)

    def fold_changes(self) -> pd.Series:
        """Each marker's mean log2 level in training, cancer minus normal."""
        return self.levels("cancer").mean() - self.levels("normal").mean()

    def description(self) -> str:
        """Where the panel comes from, and what to expect of it."""
        origin, estimate = self.origin, self.estimate or Estimate()
        kind = "Demonstration panel" if origin.demonstration else "Panel"
        text = f"{kind} from {origin.patients} patients of {origin.cohort}: "
        text += f"{', '.join(self.markers)}."
        if estimate.balanced_accuracy is not None:
            text += f" Nested balanced accuracy there: {estimate.balanced_accuracy:.2f}."
        if estimate.p_value is not None and estimate.p_value > 0.05:
            text += f" It did not beat chance (p = {estimate.p_value:.2f})."
        return f"{text} For research only."

    @model_validator(mode="after")
    def _sizes_agree(self) -> Self:
        steps, training = self.preprocessing, self.training
        rows = self.svm.support_vectors + training.normal + training.cancer
        sizes = {len(row) for row in (*rows, steps.medians, steps.means, steps.sds)}
        if sizes | {len(self.markers)} != {len(set(self.markers))}:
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
