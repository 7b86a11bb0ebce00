"""What the evidence allows one to say, in plain sentences."""

import pandas as pd

from mirlib.validation.nested import Nested
from mirlib.validation.permutation import PermutationTest
from mirlib.wording import in_words, joined, rounded

WORTH_SAYING = 0.02  # of AUC


def passed(nested: Nested, test: PermutationTest) -> list[bool]:
    """Whether the interval lies above guessing, and whether the shuffled labels were beaten."""
    low = nested.balanced.estimate.at[nested.outcome.headline[0], "low"]
    return [bool(low > nested.outcome.chance), test.significant]


def chance_verdict(nested: Nested, test: PermutationTest, objection: str = "") -> str:
    """A finding has to pass both checks, and to meet no `objection` from the artefact checks."""
    measure, chance = nested.outcome.headline[0], nested.outcome.chance
    point, low, high = nested.balanced.estimate.loc[measure]
    where = f", before the cut-off is moved for {nested.target}," if nested.target else ""
    figures = (
        f"{in_words(measure)} on unseen patients{where} is {rounded(point)} "
        f"(95% interval {low:.2f} to {high:.2f}; guessing scores {chance:.2f}), "
        f"and the permutation test gives p = {test.p_value:.2g}."
    )
    if objection:
        return f"Nothing was found that can be relied on. {objection} At face value, {figures}"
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
    """Whether any rival beat the run's method, which is the first row of a `league_table`."""
    own, ahead = league.iloc[0, 1], better_rivals(league)
    whose = "the search's" if league.index[0].endswith("search") else f"{league.index[0]}'s"
    if ahead.empty:
        best = league.iloc[1:].nlargest(1, league.columns[1])
        return f"No rival scored above {whose} {own:.3f}. The best was {_listed(best)}."
    clear = ", ".join(ahead.index[ahead["advantage_low"] > 0])
    who = "A rival" if len(ahead) == 1 else "Rivals"
    doubt = f"The lead is beyond chance for: {clear}." if clear else "Chance could explain the gap."
    return f"{who} scored above {whose} {own:.3f}: {_listed(ahead)}. {doubt}"


def size_verdict(league: pd.DataFrame) -> str:
    """Whether a rival with at least twice the markers is ahead; empty if none is."""
    if "auc_advantage" not in league:
        return ""
    own, larger = league.iloc[0], league[league["markers"] >= 2 * league["markers"].iloc[0]]
    clear = larger[(larger["advantage_low"] > 0) | (larger["auc_advantage_low"] > 0)]
    ahead = larger[larger["auc_advantage"] >= WORTH_SAYING] if clear.empty else clear
    if ahead.empty:
        return ""
    aucs = joined(
        f"{row['auc']:.3f} for {name} ({row['markers']:,.0f} miRNAs)"
        for name, row in ahead.nlargest(3, "auc").iterrows()
    )
    how = "may do better, though chance could explain it" if clear.empty else "does clearly better"
    return f"A larger panel {how}: the AUC is {aucs}, against {own['auc']:.3f}."


def _listed(rows: pd.DataFrame) -> str:
    sizes = [f"{size:.0f} miRNA{'s' * (round(size) != 1)}" for size in rows["markers"]]
    parts = zip(rows.index, rows.iloc[:, 1], sizes, strict=True)
    return ", ".join(f"{name} ({score:.3f} with {size})" for name, score, size in parts)
