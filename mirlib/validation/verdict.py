"""What the evidence allows one to say, in plain sentences."""

import pandas as pd

from mirlib.validation.intervals import rounded
from mirlib.validation.nested import Nested
from mirlib.validation.permutation import PermutationTest


def passed(nested: Nested, test: PermutationTest) -> list[bool]:
    """Whether the interval lies above one half, and whether the shuffled labels were beaten."""
    return [bool(nested.estimate.at["balanced_accuracy", "low"] > 0.5), test.significant]


def chance_verdict(nested: Nested, test: PermutationTest) -> str:
    """A finding has to pass both checks."""
    point, low, high = nested.estimate.loc["balanced_accuracy"]
    figures = (
        f"balanced accuracy on unseen patients is {rounded(point)} (95% interval {low:.2f} to "
        f"{high:.2f}; guessing scores 0.50), and the permutation test gives p = {test.p_value:.2g}."
    )
    checks = passed(nested, test)
    if all(checks):
        return f"The panel beats chance: {figures}"
    if any(checks):
        return f"Nothing was found that can be relied on, as the two checks disagree: {figures}"
    return f"Nothing was found: {figures}"


def better_rivals(league: pd.DataFrame) -> pd.DataFrame:
    """The rows of a `league_table` that are ahead of its first, best first."""
    return league[league["advantage"] > 0].sort_values("advantage", ascending=False, kind="stable")


def rivals_verdict(league: pd.DataFrame) -> str:
    """Whether any rival beat the search, which is the first row of a `league_table`."""
    own, ahead = league["balanced_accuracy"].iloc[0], better_rivals(league)
    if ahead.empty:
        best = league.iloc[1:].nlargest(1, "balanced_accuracy")
        return f"No rival scored above the search's {own:.3f}. The best was {_listed(best)}."
    clear = ", ".join(ahead.index[ahead["advantage_low"] > 0])
    who = "A simple rival" if len(ahead) == 1 else "Simple rivals"
    doubt = f"The lead is beyond chance for: {clear}." if clear else "Chance could explain the gap."
    return f"{who} scored above the search's {own:.3f}: {_listed(ahead)}. {doubt}"


def _listed(rows: pd.DataFrame) -> str:
    sizes = [f"{size:.0f} miRNA{'s' * (round(size) != 1)}" for size in rows["markers"]]
    parts = zip(rows.index, rows["balanced_accuracy"], sizes, strict=True)
    return ", ".join(f"{name} ({score:.3f} with {size})" for name, score, size in parts)
