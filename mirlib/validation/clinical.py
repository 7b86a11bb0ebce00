"""What a panel adds to the covariates: they, the panel and both, in the same folds."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline

from mirlib.cohort import Cohort
from mirlib.features.adjustment import covariate_encoder
from mirlib.parallel import parallel_map
from mirlib.splits import Split, deal, patient_codes
from mirlib.validation.nested import Nested, nested_validation
from mirlib.validation.permutation import single_run
from mirlib.wording import with_interval

CLINICAL, PANEL, BOTH = "clinical model", "panel", "both together"
INNER_FOLDS = 3


@dataclass(frozen=True)
class AddedValue:
    measure: str  # of the outcome's `statistic`
    models: pd.DataFrame  # each model's `estimate`, `low` and `high`
    gain: dict[str, float]  # the same, of both together over the clinical model

    def verdict(self) -> str:
        clinical, panel, both = (with_interval(row) for _, row in self.models.iterrows())
        point, low, high = self.gain.values()
        finding = "adds to" if low > 0 else "is not shown to add to"
        return (
            f"The panel {finding} the covariates: {point:+z.2f} in {self.measure} (95% interval "
            f"{low:+z.2f} to {high:+z.2f}). Alone they reach {clinical}, the panel {panel}, and "
            f"both together {both}."
        )


def added_value(procedure: Any, nested: Nested, cohort: Cohort, seed: int = 0) -> AddedValue:
    """`nested` is the validation of `procedure` on `cohort`, which has covariates."""
    outcome, tested = (
        cohort.outcome,
        [table for _, table in nested.scores.groupby(["repeat", "fold"])],
    )
    work = partial(_fold, single_run(procedure), cohort, seed)
    folds = parallel_map(work, zip(nested.splits, tested, strict=True), label="Covariates")
    clinical, both = (pd.concat(tables) for tables in zip(*folds, strict=True))
    scores = {CLINICAL: clinical, PANEL: nested.scores, BOTH: both}
    rows = {name: outcome.estimate(table).loc[outcome.ranking] for name, table in scores.items()}
    models = pd.DataFrame(rows).T.rename_axis("model")
    return AddedValue(outcome.statistic_name, models, outcome.gain(both, clinical))


def _fold(
    procedure: Any, cohort: Cohort, seed: int, fold: tuple[Split, pd.DataFrame]
) -> list[pd.DataFrame]:
    """The test part's scores from the covariates alone, and with the panel's score beside them.

    The panel fits its own training samples too well, so its weight is learned from inner folds.
    """
    (train, test), tested = fold
    known, new = cohort.take(train), cohort.take(test)
    patients = patient_codes(known.patients, len(known))
    part = deal(known.outcome.strata.codes, patients, INNER_FOLDS, np.random.default_rng(seed))
    splits = [(part != number, part == number) for number in range(INNER_FOLDS)]
    inner = nested_validation(procedure, known, splits).scores.loc[known.expression.index]
    tables = []
    for columns in ([], [name for name in tested if name.startswith("score")]):
        model = make_pipeline(covariate_encoder(), cohort.outcome.regression())
        model.fit(_design(known, inner[columns]), known.outcome.y)
        tables.append(tested.assign(**new.outcome.scored(model, _design(new, tested[columns]))))
    return tables


def _design(cohort: Cohort, scores: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([cohort.covariates, scores.add_prefix("panel's ")], axis=1)
