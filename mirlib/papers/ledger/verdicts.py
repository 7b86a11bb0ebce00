"""Claims, the figures measured for them, and the rule that turns the two into a verdict.

Figures are a DataFrame with a column for each measure, and a row for each `order` of steps, kind
of `data` (real or noise) and seed.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

PAPERS_ORDER, LEAK_FREE = ORDERS = "paper's order", "leak-free"
REAL, NOISE = "real", "noise"
HOLDS, NOISE_TOO, FAILS, UNTESTED = VERDICTS = (
    "holds",
    "holds on noise too",
    "does not hold",
    "cannot be tested",
)
NOISE_SHARE = 0.25  # a test that noise passes this often is no evidence


@dataclass(frozen=True)
class Criterion:
    """What a figure must be for its claim to hold. NaN never is."""

    text: str
    met: Callable[[pd.Series], pd.Series]


@dataclass(frozen=True)
class Claim:
    measure: str  # its column in the figures
    statement: str
    published: str
    criterion: Criterion | None  # None where no figure of ours could settle it


def above(limit: float) -> Criterion:
    return Criterion(f"> {limit:g}", lambda figures: figures > limit)


def within(low: float = -np.inf, high: float = np.inf) -> Criterion:
    """From `low` to `high`, both included."""
    one_sided = f"≥ {low:g}" if high == np.inf else f"≤ {high:g}"
    text = f"{low:g} to {high:g}" if np.isfinite([low, high]).all() else one_sided
    return Criterion(text, lambda figures: figures.between(low, high))


def verdict(criterion: Criterion | None, real: pd.Series, noise: pd.Series) -> str:
    """A claim holds if more than half of the seeds meet its criterion, and few noise cohorts do."""
    if criterion is None or real.empty:
        return UNTESTED
    if criterion.met(real).mean() <= 0.5:
        return FAILS
    return NOISE_TOO if criterion.met(noise).mean() >= NOISE_SHARE else HOLDS


def verdict_table(claims: Iterable[Claim], figures: pd.DataFrame, cohort: str) -> pd.DataFrame:
    """A row for each claim and order: the median figure, how often it passed, and the verdict."""
    orders = figures.groupby("order", sort=False)
    return pd.DataFrame(
        {"claim": claim.statement, "cohort": cohort, "published": claim.published}
        | {"criterion": claim.criterion.text if claim.criterion else "", "order": order}
        | _findings(claim, rows)
        for claim in claims
        for order, rows in orders
    )


def side_by_side(evidence: pd.DataFrame) -> pd.DataFrame:
    """The ledger: a row for each claim and cohort, with both orders' figures and verdicts."""
    keys = ["paper", "claim", "cohort", "published", "criterion"]
    first, second = (
        evidence.loc[evidence["order"] == o, [*keys, "ours", "verdict"]] for o in ORDERS
    )
    both = first.merge(second, on=keys, suffixes=("", "_leak_free"), validate="one_to_one")
    return both.iloc[np.argsort(pd.factorize(both["claim"])[0], kind="stable")].set_index("paper")


def tally(evidence: pd.DataFrame) -> pd.DataFrame:
    """How many of each paper's claims got each verdict, in each order."""
    counts = evidence.groupby(["paper", "order"], sort=False)["verdict"].value_counts()
    rows = pd.MultiIndex.from_frame(evidence[["paper", "order"]].drop_duplicates())
    return counts.unstack(fill_value=0).reindex(rows, columns=list(VERDICTS), fill_value=0)


def _findings(claim: Claim, rows: pd.DataFrame) -> dict[str, Any]:
    measured = rows if claim.measure in rows else rows.iloc[:0].assign(**{claim.measure: np.nan})
    figures = measured[claim.measure].astype(float).round(9)  # equal scores must tie
    real, noise = (figures[measured["data"] == data] for data in (REAL, NOISE))
    noise = noise if noise.notna().any() else noise.iloc[:0]  # it was not measured on noise
    return {
        "ours": real.dropna().median(),
        "passed": _passed(claim.criterion, real),
        "noise": noise.dropna().median(),
        "noise_passed": _passed(claim.criterion, noise),
        "verdict": verdict(claim.criterion, real, noise),
    }


def _passed(criterion: Criterion | None, figures: pd.Series) -> str:
    return f"{criterion.met(figures).sum()} of {len(figures)}" if criterion and len(figures) else ""
