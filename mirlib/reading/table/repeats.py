"""A name on several rows: replicates to average, or parts of one miRNA to sum."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mirlib.errors import InputError
from mirlib.names.spelling import clean_name
from mirlib.reading.reading import Reading
from mirlib.reading.scale.wild import HIGHEST_LOG
from mirlib.wording import listed

MOST_SPREAD = 0.5  # SD in log2 units or cycles: two replicates lie within twofold
FEW_READS = 8  # added before the logarithm, since low counts differ by chance


def with_repeats_settled(reading: Reading, rule: str | None) -> Reading:
    """Repeats that stay are averaged later. Without a `rule`, they must look like replicates."""
    written = reading.values.columns
    names = pd.Index([clean_name(name) for name in written.tolist()])
    is_repeat = names.duplicated(keep=False) & ~written.isin(list(reading.controls))
    if rule == "mean" or not is_repeat.any():
        return reading
    repeats = list(names[is_repeat].unique())
    if rule == "sum":
        x = reading.values.to_numpy()
        if not (x > HIGHEST_LOG).any() and (x[np.isfinite(x)] % 1).any():
            raise InputError(
                f"{reading.name} seems to hold logarithms or Ct values, which cannot be summed. "
                "Give counts, or --repeated-names mean."
            )
        values = reading.values.replace(-np.inf, 0).T.groupby(names, sort=False).sum(min_count=1)
        reading = replace(reading, values=values.T).noting(f"Summed: {listed(repeats, 3)}.")
        return reading.setting_aside(repeats, "repeat", "summed into one miRNA")
    x = reading.values.to_numpy()[:: 1 + len(reading.values) // 50]
    is_linear, x = (x > HIGHEST_LOG).mean() > 0.01, x[:, is_repeat]
    x = np.where(np.isfinite(x), np.log2(np.maximum(x, 0) + FEW_READS) if is_linear else x, np.nan)
    spread = pd.DataFrame(x.T).groupby(names[is_repeat]).std(ddof=0).median(axis=1)
    if spread.median() > MOST_SPREAD:
        raise InputError(
            f"{reading.name} names {listed(spread.nlargest(3).index)} more than once, with values "
            "too far apart for replicates. Give --repeated-names sum if they are counts of "
            "isomiRs or of several precursors, or --repeated-names mean if they are replicates."
        )
    return reading
