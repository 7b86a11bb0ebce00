"""How often a saved panel gives a call, to genuine patients and to data that it should decline."""

import numpy as np
import pandas as pd

from mirlib import Cohort, InputError, MOGASelector, load_cohort
from mirlib.names.matching import counterparts
from mirlib.panel.external import transfer
from mirlib.panel.model import Panel
from mirlib.panel.predict import predict
from mirlib.procedure import fit_cohort
from mirlib.splits import half_split

COHORTS = ["lung", "tcga-lihc", "tcga-prad", "cervix", "six-tissues", "melanoma", "blood-lung"]
COHORTS += ["breast", "colon-adenoma", "liver-array", "lung-array"]
PLATFORMS = [("lung", "lung-array"), ("tcga-lihc", "liver-array")]
ORGANS = ("kirc", "lihc", "brca", "prad", "stad", "ucec")
SPLITS, MOST_TESTED = 3, 60


def fitted(cohort: Cohort) -> Panel:
    return Panel.from_fit(fit_cohort(MOGASelector(random_state=0, n_jobs=1), cohort), cohort)


def versions(test: Cohort) -> dict[str, pd.DataFrame]:
    """The held-out patients as a user might supply them, rightly or wrongly."""
    log, linear = test.expression, test.linear
    return {
        "genuine": log if test.scale == "log" else linear,
        "genuine, the other of linear and log2": linear if test.scale == "log" else log,
        "4 times too high": linear * 4.001,
        "10 times too high": linear * 10.001,
        "10 times too low": linear / 10.001,
        "1,000 times too high": linear * 1000.001,
        "log10": log * np.log10(2),
        "z-scores": (log - log.mean()) / (log.std() + 1e-9),
        "Ct-like (35 - log2)": 35 - log,
    }


def outcome(panel: Panel, values: pd.DataFrame, is_cancer: pd.Series) -> pd.DataFrame:
    try:
        call = predict(panel, values).calls["call"].to_numpy()
    except InputError:
        call = np.full(len(values), "")
    return pd.DataFrame(
        {"called": call != "", "wrong": call == np.where(is_cancer, "normal", "cancer")}
    )


def outcomes(panel: Panel, cases: dict[str, pd.DataFrame], is_cancer: pd.Series) -> pd.DataFrame:
    return pd.concat(
        outcome(panel, values[columns], is_cancer).assign(case=case, file=file)
        for case, values in cases.items()
        for file, columns in (("whole", values.columns), ("markers only", panel.markers))
    )


def held_out(name: str, seed: int) -> pd.DataFrame:
    cohort = load_cohort(name)
    train, test = half_split(cohort.is_cancer, cohort.patients, seed)
    new = cohort.take(np.random.default_rng(seed).permutation(test)[:MOST_TESTED])
    return outcomes(fitted(cohort.take(train)), versions(new), new.is_cancer).assign(cohort=name)


def other_platform(panel: Panel, other: Cohort) -> pd.DataFrame:
    """The hardest case: another platform's levels, renamed to pass for the panel's own."""
    columns = counterparts([*panel.markers, *panel.watched], other.expression)
    values = other.expression[list(columns.values())].set_axis(list(columns), axis=1)
    values = values.assign(**{marker: 0.0 for marker in panel.markers if marker not in values})
    return outcomes(panel, {f"{other.name}, renamed": values}, other.is_cancer)


def other_tissues():
    """The share of each cohort's samples that the panel of `lung` calls, from whole profiles."""
    panel, row = fitted(load_cohort("lung")), {}
    for name in ("lung-all", *(f"tcga-{organ}" for organ in ORGANS)):
        cohort = load_cohort(name)
        cohort = cohort.take(pd.factorize(cohort.patients)[0] % 2 == 1)  # not in the contrasts
        called = predict(panel, cohort).calls["call"] != ""
        row[name] = called.groupby(cohort.outcome.values, observed=True).mean()
    return pd.DataFrame(row).map("{:.0%}".format).reset_index()


def shares(table: pd.DataFrame, by: str) -> pd.DataFrame:
    means = table.pivot_table(["called", "wrong"], by, "file", sort=False)
    return means.set_axis(means.columns.map(", ".join), axis=1).map("{:.1%}".format).reset_index()


def measure():
    table = pd.concat(held_out(name, seed) for name in COHORTS for seed in range(SPLITS))
    yield shares(table[table["case"] == "genuine"], "cohort")
    yield shares(table, "case")
    yield other_tissues()
    for source, target in PLATFORMS:
        panel, other = fitted(load_cohort(source)), load_cohort(target)
        result = transfer(panel, other)
        yield shares(other_platform(panel, other), "case")
        yield result.measures.reset_index()
        yield result.markers.reset_index()
