"""Three or more classes. Each is measured against the rest, as the positive one of two."""

from typing import Any, ClassVar

import numpy as np
import pandas as pd

from mirlib.outcomes import measures
from mirlib.outcomes.bootstrap import class_means, interval, resampled_means
from mirlib.outcomes.classes import Classes

MOST_CLASSES = 30


class SeveralClasses(Classes):
    """A table of scores has each sample's `truth`, a class's position, and `score_N` for each."""

    kind: ClassVar[str] = "several classes"
    headline: ClassVar[list[str]] = ["balanced_accuracy", "worst_recall", "auc"]

    @property
    def y(self) -> np.ndarray:
        return self.strata.codes.astype(int)

    def scored(self, fitted: Any, X: Any) -> dict[str, np.ndarray]:
        scores = np.full((len(X), len(self.names)), -np.inf)  # for a class that training lacked
        if hasattr(fitted, "predict_proba"):
            scores[:, fitted.classes_] = fitted.predict_proba(X)
        elif hasattr(fitted, "decision_function"):
            scores[:, fitted.classes_] = fitted.decision_function(X)
        else:
            scores = np.eye(len(self.names))[fitted.predict(X)]
        return {"truth": self.y, **{f"score_{i}": column for i, column in enumerate(scores.T)}}

    def estimate(self, scores: pd.DataFrame) -> pd.DataFrame:
        (recall, recalls), (auc, aucs) = self._recalls(scores), self._aucs(scores)
        rows = {
            "balanced_accuracy": interval(recall.mean(), recalls.mean(axis=0)),
            "worst_recall": interval(recall.min(), recalls.min(axis=0)),
            "auc": interval(auc.mean(), aucs.mean(axis=0)),
        }
        return pd.DataFrame(rows).T.rename_axis("measure")

    def tables(
        self, scores: pd.DataFrame, covariates: pd.DataFrame | None = None
    ) -> dict[str, pd.DataFrame]:
        return {"classes": self.by_class(scores), "confusion": self.confusion(scores)}

    def by_class(self, scores: pd.DataFrame) -> pd.DataFrame:
        """Each class's recall, and its AUC against the rest, with their intervals."""
        found = {"recall": self._recalls(scores, 0.5), "auc": self._aucs(scores, 0.25)}
        tables = [
            pd.DataFrame(map(interval, *pair)).set_axis(
                [name, f"{name}_low", f"{name}_high"], axis=1
            )
            for name, pair in found.items()
        ]
        return pd.concat(tables, axis=1).set_axis(self.names).rename_axis("class")

    def confusion(self, scores: pd.DataFrame) -> pd.DataFrame:
        """True class x called class: the share of each class's patients that get each call."""
        calls = _calls(scores)
        shares = [class_means(_means(scores, calls == code)) for code in range(len(self.names))]
        return pd.DataFrame(np.transpose(shares), pd.Index(self.names, name="class"), self.names)

    def advantage(self, scores: pd.DataFrame, other: pd.DataFrame) -> dict[str, float]:
        gain = _right(scores) - _right(other)
        draws = resampled_means(gain, scores, worst=-1.0, prior=self.chance)
        return interval(class_means(gain).mean(), draws.mean(axis=0))

    def statistic(self, scores: pd.DataFrame) -> float:
        return float(np.mean([measures.mean_auc(one) for one in self._each(scores)]))

    def gain(self, scores: pd.DataFrame, other: pd.DataFrame) -> dict[str, float]:
        pairs = zip(self._each(scores), self._each(other), strict=True)
        points, draws = zip(
            *(measures.auc_draws(*pair, self.chance / 2) for pair in pairs), strict=True
        )
        return interval(np.mean(points), np.mean(draws, axis=0))

    def point_estimates(self, scores: pd.DataFrame) -> dict[str, float]:
        recall = class_means(_right(scores))
        found = {"balanced_accuracy": recall.mean(), "worst_recall": recall.min()}
        return found | ({"auc": self.statistic(scores)} if len(recall) == len(self.names) else {})

    def _recalls(self, scores: pd.DataFrame, prior: float = 0.0) -> tuple[np.ndarray, np.ndarray]:
        """For their mean, all classes share the two imaginary patients that two classes get."""
        right = _right(scores)
        return class_means(right), resampled_means(right, scores, prior=prior or self.chance)

    def _aucs(self, scores: pd.DataFrame, prior: float = 0.0) -> tuple[np.ndarray, np.ndarray]:
        found = [
            measures.auc_draws(one, None, prior or self.chance / 2) for one in self._each(scores)
        ]
        points, draws = map(np.array, zip(*found, strict=True))
        return points, draws

    def _each(self, scores: pd.DataFrame) -> list[pd.DataFrame]:
        places = scores[["repeat", "fold", "patient"]]
        return [
            places.assign(positive=scores["truth"] == code, score=scores[f"score_{code}"])
            for code in range(len(self.names))
        ]


def _calls(scores: pd.DataFrame) -> np.ndarray:
    return scores.filter(like="score_").to_numpy().argmax(axis=1)


def _means(scores: pd.DataFrame, values: Any) -> pd.DataFrame:
    return measures.patient_means(scores, values, by="truth")


def _right(scores: pd.DataFrame) -> pd.DataFrame:
    return _means(scores, _calls(scores) == scores["truth"])
