"""What a panel adds to the covariates: they, the panel and both, in the same folds."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline

from mirlib.cache import cached
from mirlib.cohort import Cohort
from mirlib.errors import InputError
from mirlib.features.adjustment import covariate_encoder
from mirlib.parallel import parallel_map
from mirlib.splits import Split, deal, patient_codes
from mirlib.validation.nested import nested_validation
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


def added_value(
    procedure: Any, cohort: Cohort, folds: Any = 5, repeats: int = 2, seed: int = 0
) -> AddedValue:
    """The arguments are those of `nested_validation`, for a cohort with covariates."""
    if cohort.covariates is None:
        raise InputError(f"{cohort.name} has no covariates. Load it with covariates=[...].")
    nested = cached(nested_validation, procedure, cohort, folds, repeats, seed)
    outcome, tested = (
        cohort.outcome,
        [table for _, table in nested.scores.groupby(["repeat", "fold"])],
    )
    work = partial(_fold, single_run(procedure), cohort, seed)
    pairs = parallel_map(work, zip(nested.splits, tested, strict=True), label="Covariates")
    clinical, both = (pd.concat(tables) for tables in zip(*pairs, strict=True))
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
