"""A ratio panel carried to another platform: balanced error, with a missing call as a wrong one."""

from functools import cache

import numpy as np
import pandas as pd

from mirlib import InputError, MOGASelector, load_cohort
from mirlib.features.detection import detected
from mirlib.names.matching import counterparts
from mirlib.panel.model import Panel
from mirlib.panel.predict import predict
from mirlib.procedure import fit_cohort
from mirlib.reading.measurable import measured_in

# Settings were chosen on these same pairs, with other draws: we have no fourth to confirm them.
PAIRS = [("lung-all", "lung-array"), ("tcga-brca", "breast"), ("tcga-lihc", "liver-array")]
WAYS = [way for pair in PAIRS for way in (pair, pair[::-1])]
DRAWS = 20
cohort = cache(load_cohort)
# What the new platform is taken to measure. None of these looks at its labels.
LIMITS = {
    "abundant": measured_in,
    "detected": lambda new: new.expression.columns[
        detected(new.expression.to_numpy(), np.zeros(len(new)))
    ],
    "listed": lambda new: new.expression.columns,
}


@cache
def locked(old, new, assays, limit):
    names = list(LIMITS[limit](cohort(new)))
    selector = MOGASelector("ratio", assays, measurable=names, random_state=0, n_jobs=1)
    return Panel.from_fit(fit_cohort(selector, cohort(old)), cohort(old))


def one_draw(panel, new, size, seed):
    """Bridge with `size` patients of each class, measured for the panel's assays only."""
    columns = list(dict.fromkeys(counterparts(panel.markers, new.expression).values()))
    values, y = new.linear[columns], new.outcome.y
    order = np.random.default_rng(seed).permutation(len(new))
    order = order[~pd.DataFrame({"patient": new.patients, "y": y}).iloc[order].duplicated()]
    rows = np.r_[order[y[order]][:size], order[~y[order]][:size]]
    test = ~new.patients.isin(new.patients.iloc[rows]).to_numpy()
    truth = pd.Series(np.where(y, "cancer", "normal"), values.index, name="class")
    try:
        adapted = panel.bridged(values.iloc[rows], sheet=truth.iloc[rows], scale="linear")
        calls = predict(adapted, values[test], scale="linear").calls["call"]
    except InputError:
        calls = pd.Series("", values.index[test])
    misses = pd.DataFrame({"error": calls != truth[test], "no call": calls == ""})
    return misses.groupby(y[test]).mean().mean()


@cache
def mean_of_draws(old, new, assays, size=5, limit="abundant"):
    panel = locked(old, new, assays, limit)
    return pd.DataFrame(one_draw(panel, cohort(new), size, seed) for seed in range(DRAWS)).mean()


def unbridged(old, new):
    """The locked formula on the new platform's levels, without `predict`'s checks."""
    panel, levels, y = (
        locked(old, new, 5, "abundant"),
        cohort(new).expression,
        cohort(new).outcome.y,
    )
    columns = counterparts(panel.markers, levels)
    scores = panel.score(panel.standardise(levels[[columns[name] for name in panel.markers]]))
    return pd.Series((scores > 0) != y).groupby(y).mean().mean()


def over_all(assays, **settings):
    return np.mean([mean_of_draws(*way, assays, **settings)["error"] for way in WAYS])


def measure():
    table = pd.DataFrame(
        {"no bridge": unbridged(*way)}
        | {f"{n} assays, {k}": v for n in (5, 8) for k, v in mean_of_draws(*way, n).items()}
        for way in WAYS
    ).set_axis([" to ".join(way) for way in WAYS])
    table.loc["mean"] = table.mean()
    yield table.reset_index(names="way")
    yield [
        {"patients a class": size} | {f"{n} assays": over_all(n, size=size) for n in (5, 8)}
        for size in (3, 5, 7, 10)
    ]
    yield [
        {"chosen among the": limit} | {f"{n} assays": over_all(n, limit=limit) for n in (5, 8)}
        for limit in ("detected", "listed")
    ]
