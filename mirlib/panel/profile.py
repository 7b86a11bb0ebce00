"""The abundant miRNAs of the training cohort, by which another scale or platform gives itself away.

For a sample x and the training medians m, over these miRNAs and in log2 units:

    shift = median(x - m)        scatter = median(|x - m - shift|)
"""

import pandas as pd

from mirlib.features.detection import medians

SIZE = 50
FEWEST = 10  # with fewer of them in a sample, the two medians are too noisy to judge by


def typical_levels(expression: pd.DataFrame) -> pd.Series:
    """The median level of the most abundant miRNAs, among those measured in most samples."""
    measured = expression.loc[:, expression.notna().mean() >= 0.5]
    return pd.Series(medians(measured.to_numpy()), measured.columns).nlargest(SIZE)


def departures(levels: pd.DataFrame, typical: pd.Series) -> pd.DataFrame:
    """Each sample's `shift` and `scatter`, or NaN. `levels` is samples x miRNAs.

    The median of fewer values is noisier, so the shift shrinks by the root of the share measured.
    """
    difference = levels.reindex(columns=typical.index) - typical
    measured = difference.count(axis=1)
    shift = difference.median(axis=1).where(measured >= min(FEWEST, len(typical)))
    scatter = difference.sub(shift, axis=0).abs().median(axis=1)
    return pd.DataFrame({"shift": shift * (measured / len(typical)) ** 0.5, "scatter": scatter})


def limits(training: pd.DataFrame) -> pd.Series:
    """The largest `shift` and `scatter` that still get a call, from the training `departures`.

    Each is the training maximum, held between 2 (scatter: 2.5) and 3 times the 90th percentile.
    The lower bound leaves room for new patients, and the upper keeps one failed sample from
    letting anything in. In a tightly normalised cohort they are 1 and 0.5 at least.
    """
    sizes = training[["shift", "scatter"]].abs().fillna(0)
    usual = sizes.quantile(0.9)
    return sizes.max().clip(usual * [2, 2.5], usual * 3).clip(lower=[1, 0.5])
