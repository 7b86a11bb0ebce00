"""A fitted panel as plain data: the contents of panel.json, which docs/panels.md describes."""

import json
from collections.abc import Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import Field, ValidationError, model_validator
from scipy.spatial import KDTree
from scipy.special import expit

from mirlib.cohort import Cohort
from mirlib.errors import InputError
from mirlib.features.detection import fill_gaps
from mirlib.features.loading import NO_RATIO_OF_Z, unloaded
from mirlib.inputs import first_read
from mirlib.outcomes.classes import Classes
from mirlib.outcomes.survival import GROUPS
from mirlib.panel.batches import Batches
from mirlib.panel.decision import Calibration, Threshold
from mirlib.panel.discriminant import Discriminant
from mirlib.panel.migrations import from_format_1
from mirlib.panel.models import Model, Ratio, model_of
from mirlib.panel.parts import Bridge, Estimate, Origin, Part, Preprocessing, Training, is_ratio
from mirlib.panel.tissue import Tissue
from mirlib.paths import write_whole
from mirlib.wording import listed

FORMAT = 2
LARGEST_FILE = 64 * 2**20


class Panel(Part):
    """Markers and their model. Of two `classes`, a score above zero calls the second."""

    format: Literal[2]
    classes: Annotated[list[str], Field(min_length=2)]
    calls: list[str]  # the word that `predict` gives for each class
    markers: Annotated[list[str], Field(min_length=1)]
    estimate: Estimate | None
    origin: Origin
    preprocessing: Preprocessing
    model: Model
    training: Training
    threshold: Threshold | None = None
    calibration: Calibration | None = None
    batches: Batches | None = None
    tissue: Tissue | None = None
    bridge: Bridge | None = None

    @classmethod
    def from_fit(
        cls,
        selector: Any,
        cohort: Cohort,
        estimate: Mapping[str, Any] | None = None,
        demonstration: bool = False,
        nested: Any = None,
        prevalence: float | None = None,
    ) -> Self:
        """The panel of a selector that was fitted on `cohort`. `estimate` is the nested one.

        Two classes' probability is calibrated on the selector's `nested` validation, or else on
        folds of its own, for the `prevalence` of the positive class or else the cohort's.
        """
        if is_ratio(selector) and cohort.standardised:
            raise InputError(NO_RATIO_OF_Z)
        if not hasattr(selector, "classifier_"):
            raise InputError("Only a fitted selector of mirlib's can be saved as a panel.")
        tissue, batches, whole = Tissue.of(cohort), Batches.of(selector, cohort), cohort
        if batches:
            adjusted = batches.removed(cohort.expression[selector.markers_], cohort.batch)
            cohort = replace(cohort, expression=cohort.expression.assign(**adjusted))
        if hasattr(selector, "time_"):  # its classes are the risk groups that it calls
            high = pd.Series(selector.predict(cohort.expression) > 0, cohort.expression.index)
            if high.nunique() < 2:
                raise InputError(
                    "The markers give half of the patients one and the same top score."
                )
            cohort, order = replace(cohort, outcome=Classes.of(high, GROUPS)), np.arange(2)
        else:
            order = _class_order(selector, cohort)
        model = (
            Discriminant.of(selector, whole, order)
            if len(order) > 2
            else model_of(selector, -1.0 if order[0] else 1.0)
        )
        threshold = Threshold.of(selector, is_reversed=bool(order[0]))
        two = whole.outcome.kind == "two classes"
        panel = cls(
            format=2,
            classes=cohort.classes.names,
            calls=list(cohort.classes.calls),
            markers=selector.markers_,
            estimate=None if estimate is None else Estimate(**estimate),
            origin=Origin.of(selector, cohort, demonstration),
            preprocessing=Preprocessing.of(selector, cohort),
            model=model,
            training=Training.of(selector, cohort),
            batches=batches,
            tissue=tissue,
            threshold=threshold,
            calibration=Calibration.of(selector, whole, nested) if two else None,
        )
        if prevalence is None or (two and not panel.calibration):
            return panel
        return panel.at_prevalence(prevalence)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a panel.json, or the one in a run's folder."""
        path = Path(path).expanduser()
        path = path / "panel.json" if path.is_dir() else path
        content = _read_json(path)
        version = content.get("format") if isinstance(content, dict) else None
        if isinstance(version, int | float) and version > FORMAT:
            raise InputError(
                f"{path} has format {version}, and this mirlib reads up to {FORMAT}. "
                "A newer mirlib wrote it: upgrade mirlib."
            )
        try:
            return cls.model_validate(from_format_1(content) if version == 1 else content)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"])) or "its content"
            raise _damaged(path, f"{place}: {first['msg']}") from None

    def to_json(self) -> str:
        return self.model_dump_json(indent=1) + "\n"

    def save(self, path: str | Path) -> None:
        write_whole(Path(path).expanduser(), self.to_json().encode())

    def bridged(self, source: Any, **options: Any) -> "Panel":
        """This ratio panel, adapted to the platform on which the labelled `source` was measured."""
        from mirlib.panel.bridge import bridged  # which needs this class

        return bridged(self, source, **options)

    def at_prevalence(self, prevalence: float) -> Self:
        """This panel, with probabilities for people of whom that share are positive."""
        if not self.calibration:
            raise InputError(
                "prevalence cannot apply: only a panel of two classes with a calibration takes "
                "one. A bridged panel has none, nor one of format 1 or from a very small cohort."
            )
        return self.model_copy(update={"calibration": self.calibration.at(prevalence)})

    @property
    def is_ratio(self) -> bool:
        return isinstance(self.model, Ratio)

    def filled(self, levels: ArrayLike, typical: ArrayLike | None = None) -> np.ndarray:
        """`levels` with gaps at `typical`; for a ratio panel, also at the usual loading."""
        typical = np.array(self.preprocessing.medians if typical is None else typical)
        return (unloaded if self.is_ratio else fill_gaps)(np.asarray(levels, dtype=float), typical)

    def standardise(self, levels: ArrayLike) -> np.ndarray:
        """z of log2 `levels`, which are samples x markers. A gap gets the training median."""
        steps = self.preprocessing
        return (self.filled(levels) - steps.means) / steps.sds

    def score(self, z: np.ndarray) -> np.ndarray:
        """The score of standardised markers, whether or not they deserve a call."""
        steps = self.preprocessing
        return self.model.score(z * steps.sds + steps.means if self.is_ratio else z)

    def positions(self, z: np.ndarray) -> np.ndarray:
        """The place among `classes` of each row's call."""
        if isinstance(self.model, Discriminant):
            return self.model.log_densities(z).argmax(axis=1)
        return (self.score(z) > 0).astype(int)

    def probability(self, score: pd.Series) -> pd.Series | None:
        """That of the positive class; of several, the called one's. None if it gives none."""
        if self.calibration:
            return self.calibration.probability(score)
        return expit(score) if isinstance(self.model, Discriminant) else None

    @property
    def watched(self) -> list[str]:
        """The miRNAs beside the markers by which a foreign sample gives itself away."""
        return [*self.training.profile, *(self.tissue.mirnas if self.tissue else ())]

    def distances(self, z: np.ndarray, levels: ArrayLike | None = None) -> np.ndarray:
        """From each row of `z` to the two nearest training samples or `levels`, in RMS SDs."""
        learned = [*self.training.levels, *(self.bridge.levels if self.bridge else ())]
        known = self.standardise(np.vstack(learned) if levels is None else levels)
        return KDTree(known).query(z.clip(-1e6, 1e6), k=2)[0] / np.sqrt(len(self.markers))

    def levels(self, label: str) -> pd.DataFrame:
        """The log2 levels of one class's training samples, samples x markers."""
        levels = self.filled(self.training.levels[self.classes.index(label)])
        return pd.DataFrame(levels, columns=self.markers)

    def differences(self) -> pd.Series:
        """How each marker's level differs in training; NaN unless there are two classes."""
        return pd.Series(self.training.differences or np.nan, self.markers)

    def fold_changes(self) -> pd.Series:
        """The `differences` as log2 fold changes. Z-scores have none."""
        return self.differences() * (np.nan if self.preprocessing.scale == "zscore" else 1)

    def formula(self) -> str:
        """A ratio panel's score, to be worked out by hand."""
        if not isinstance(self.model, Ratio):
            raise InputError("Only a ratio panel has a short formula.")
        weights = np.round(self.model.weights, 3)
        weights[np.abs(weights).argmax()] -= weights.sum()  # rounded, they must still sum to zero
        intercept = self.model.intercept + (self.model.weights - weights) @ self.preprocessing.means
        terms = "".join(
            f" {'-' if weight < 0 else '+'} {abs(weight):.3f} log2({marker})"
            for weight, marker in zip(weights, self.markers, strict=True)
        )
        return f"score = {intercept:.3f}{terms}"

    def description(self) -> str:
        """Where the panel comes from, and what to expect of it."""
        origin, estimate = self.origin, self.estimate or Estimate()
        kind = "Demonstration panel" if origin.demonstration else "Panel"
        text = f"{kind} from {origin.patients} patients of {origin.cohort}: "
        text += f"{', '.join(self.markers)}."
        if self.bridge:
            text += f" {self.bridge.description(self.classes, self.preprocessing.scale)}"
        if estimate.balanced_accuracy is not None:
            text += f" Nested balanced accuracy there: {estimate.balanced_accuracy:.2f}."
        if estimate.c_index is not None:
            text += f" Nested C index there: {estimate.c_index:.2f}."
        estimate = (self.bridge and self.bridge.estimate_before) or estimate
        if estimate.p_value is not None and estimate.p_value > 0.05:
            text += f" It did not beat chance (p = {estimate.p_value:.2f})."
        elif estimate.found is False and not estimate.explained_by:
            text += " That is no finding to rely on."
        if estimate.explained_by:
            signals = ", ".join(estimate.explained_by)
            text += f" That is no finding: it may be an artefact of {signals}."
        if self.threshold:
            text += f" {self.threshold.description(self.classes)}"
        if self.calibration:
            text += f" {self.calibration.description(self.classes)}"
        if self.batches:
            text += f" {self.batches.description()}"
        return f"{text} For research only."

    @model_validator(mode="after")
    def _sizes_agree(self) -> Self:
        steps, training = self.preprocessing, self.training
        rows = [*self.model.marker_rows(), *chain(*training.levels)]
        rows += [training.differences] if training.differences else []
        rows += self.batches.offsets.values() if self.batches else []
        rows += chain(*self.bridge.levels, self.bridge.levels_before) if self.bridge else ()
        sizes = {len(row) for row in (*rows, steps.medians, steps.means, steps.sds)}
        if sizes | {len(self.markers)} != {len(set(self.markers))}:
            raise ValueError("each row needs one value for each marker, and no marker repeats")
        if not len(set(self.classes)) == len(self.calls) == len(training.levels):
            raise ValueError("each class needs a name of its own, a call and training levels")
        if (len(self.model.means) if isinstance(self.model, Discriminant) else 2) != len(
            self.classes
        ):
            raise ValueError("the model must have as many classes as the panel")
        return self


def _class_order(selector: Any, cohort: Cohort) -> np.ndarray:
    """Each class's position in the selector. scikit-learn sorts "normal" after "cancer"."""
    labels, names, codes = selector.classes_.tolist(), cohort.classes.names, cohort.outcome.y
    if set(labels) == set(names):
        return pd.Index(labels).get_indexer(names)
    levels = cohort.expression[selector.markers_].to_numpy()
    fill = unloaded if is_ratio(selector) else fill_gaps
    levels = fill(levels, selector.detection_.medians[selector.panel_])
    means = np.array([levels[codes == code].mean(axis=0) for code in range(len(names))])
    same = np.isclose(means[:, None], selector.class_means_).all(axis=2)
    if len(labels) == len(names) and (same.sum(axis=1) == 1).all():
        return same.argmax(axis=1)
    if labels == list(range(len(names))):
        return np.arange(len(names))
    raise InputError(
        f"The selector was fitted on the labels {listed(selector.classes_)}, which do not divide "
        f"{cohort.name} as its classes do. Fit it on this cohort's own outcome."
    )


def _read_json(path: Path) -> Any:
    if not path.is_file():
        raise InputError(f"There is no panel at {path}. `mirlib run` writes one as panel.json.")
    if path.stat().st_size > LARGEST_FILE:
        raise _damaged(path, f"it is over {LARGEST_FILE >> 20} MiB")
    try:
        return json.loads(first_read(path).read_bytes())
    except (ValueError, RecursionError) as error:
        raise _damaged(path, f"invalid JSON: {error}") from None


def _damaged(path: Path, cause: str) -> InputError:
    return InputError(f"{path} is damaged, or is no panel ({cause}). Copy it again from its run.")
