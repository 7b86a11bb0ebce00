"""Selectors side by side: on the second paper's one split, and over the outer folds."""

from typing import Any

import numpy as np
import pandas as pd

from mirlib.cohort import Cohort
from mirlib.outcomes.measures import estimate
from mirlib.procedure import scored
from mirlib.validation.nested import Nested
from mirlib.validation.randomisation import Randomisation, randomisation_test
from mirlib.wording import with_interval

TABLE_II = ["sensitivity", "specificity", "accuracy", "auc", "f1"]


def table_ii(selectors: dict[str, Any], test: Cohort) -> pd.DataFrame:
    """A row for each fitted selector: its size, and each measure on `test` with its interval."""
    rows = {
        name: {"markers": len(fitted.markers_)} | _flat(estimate(scored(fitted, test)), TABLE_II)
        for name, fitted in selectors.items()
    }
    return _by_selector(rows)


def randomisation_tests(
    selectors: dict[str, Any], train: Cohort, test: Cohort, n_subsets: int = 10_000, seed: int = 0
) -> dict[str, Randomisation]:
    """The test of each fitted selector that took some of its candidates, but not all."""
    return {
        name: randomisation_test(fitted, train, test, n_subsets, seed)
        for name, fitted in selectors.items()
        if 0 < len(fitted.markers_) < len(fitted.candidates_)
    }


def randomisation_table(tests: dict[str, Randomisation]) -> pd.DataFrame:
    rows = {
        name: {
            "accuracy": test.accuracy,
            "random_mean": test.random.mean(),
            "p_value": test.p_value,
            "share_better": test.share_better,
        }
        for name, test in tests.items()
    }
    return _by_selector(rows)


def league_table(runs: dict[str, Nested]) -> pd.DataFrame:
    """A row for each selector: mean size, nested estimates, and its `advantage` over the first."""
    first = next(iter(runs.values()))
    outcome, leads = first.outcome, {"advantage": first.outcome.advantage}
    if "auc" in outcome.headline:
        leads["auc_advantage"] = outcome.gain
    rows: dict[str, dict[str, Any]] = {}
    for name, run in runs.items():
        rows[name] = {"markers": np.mean([len(panel) for panel in run.panels])}
        rows[name] |= _flat(run.estimate, [outcome.headline[0], *{"auc"} & {*outcome.headline}])
        found = {lead: measure(run.scores, first.scores) for lead, measure in leads.items()}
        rows[name] |= _flat(pd.DataFrame(found).T * (np.nan if run is first else 1), list(leads))
    return _by_selector(rows)


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """`table_ii` or `league_table` for the eye, with each measure and its interval in one cell."""
    cells = {"markers": table["markers"].map("{:.3g}".format)}
    for measure in table.columns[1::3]:
        bounds = table[[measure, f"{measure}_low", f"{measure}_high"]].dropna()
        cells[measure] = bounds.apply(with_interval, axis=1)
    return pd.DataFrame(cells, table.index).fillna("")


def _flat(estimates: pd.DataFrame, measures: list[str]) -> dict[str, float]:
    suffixes = {"estimate": "", "low": "_low", "high": "_high"}
    return {
        measure + suffix: estimates.at[measure, column]
        for measure in measures
        for column, suffix in suffixes.items()
    }


def _by_selector(rows: dict[str, Any]) -> pd.DataFrame:
    return pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="selector"))
