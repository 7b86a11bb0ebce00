"""The abundant miRNAs of the training cohort, by which another scale or platform gives itself away.

For a sample x and the training medians m, over these miRNAs and in log2 units:

    shift = median(x - m)        scatter = median(|x - m - shift|)
"""

import numpy as np
import pandas as pd

from mirlib.preprocessing import medians

SIZE = 50
FEWEST = 15  # with fewer of them in a sample, the two medians are too noisy to judge by
LEAST_LIMIT = 0.5  # for cohorts so tightly normalised that any new sample would stand out


def typical_levels(expression: pd.DataFrame) -> pd.Series:
    """The median level of the most abundant miRNAs, among those measured in most samples."""
    measured = expression.loc[:, expression.notna().mean() >= 0.5]
    return pd.Series(medians(measured.to_numpy()), measured.columns).nlargest(SIZE)


def departures(levels: pd.DataFrame, typical: pd.Series) -> pd.DataFrame:
    """Each sample's `shift` and `scatter`, or NaN. `levels` is samples x miRNAs."""
    difference = levels.reindex(columns=typical.index) - typical
    shift = difference.median(axis=1).where(difference.count(axis=1) >= FEWEST)
    scatter = difference.sub(shift, axis=0).abs().median(axis=1)
    return pd.DataFrame({"shift": shift, "scatter": scatter})


def limit(training: pd.Series) -> float:
    """The largest training value, held to between 2 and 3 times their 90th percentile.

    The lower bound leaves room for new patients. The upper keeps one failed sample from opening
    the door to anything.
    """
    sizes = training.abs().fillna(0)
    usual = sizes.quantile(0.9)
    return max(float(np.clip(sizes.max(), 2 * usual, 3 * usual)), LEAST_LIMIT)
