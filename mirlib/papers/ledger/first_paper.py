"""The claims of Ray, Pal and Pal (2013), and their measurement on one cohort."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import pandas as pd

from mirlib.cohort import Cohort
from mirlib.errors import InputError
from mirlib.outcomes.classes import Classes
from mirlib.papers.ledger.sources import noise_like
from mirlib.papers.ledger.verdicts import LEAK_FREE, NOISE, PAPERS_ORDER, REAL, Claim, above, within
from mirlib.papers.single.estimators import Method1Classifier
from mirlib.papers.single.tables import MEASURES, pooled, support
from mirlib.papers.single.voters import NEIGHBOURS, Voters, choose_voters, voters_from_all_samples
from mirlib.parallel import parallel_map
from mirlib.selection.rivals import LassoPathSelector, SNRSelector
from mirlib.validation.nested import nested_validation

METHODS, OPPONENTS = ["Method 1", "Method 2"], ["SVM", *NEIGHBOURS]
MERIT = "balanced_accuracy"
POINTS = 5  # how far a stand-in's percentage may lie from the published one


@dataclass(frozen=True)
class Published:
    """One data set's entries in the paper's Tables 1 and 4."""

    used: int  # miRNAs
    method3: float
    fold_change: float


PUBLISHED = {
    "breast": Published(38, 99.50, 49.67),
    "colon": Published(37, 99.19, 60.17),
    "melanoma": Published(51, 98.77, 48.40),
}


def claims(data_set: str) -> list[Claim]:
    """A claim about both Methods 1 and 2 is measured on the weaker of the two."""
    method3, fold = PUBLISHED[data_set].method3, PUBLISHED[data_set].fold_change
    near_fold = within(fold - POINTS, fold + POINTS)
    both, lead = "Methods 1 and 2", "Methods 1 and 2 lead"
    return [
        Claim("sensitivity", f"{both}: sensitivity", "above 0.66", above(0.66)),
        Claim("specificity", f"{both}: specificity", "above 0.50", above(0.5)),
        Claim("f_score", f"{both}: F score", "above 0.56", above(0.56)),
        Claim("mcc", f"{both}: MCC", "above 0", above(0)),
        Claim("lead_on_fold_change", f"{lead} fold change in F", "ahead", above(0)),
        Claim("lead_f_score", f"{lead} SVM and kNN in F", "ahead", above(0)),
        Claim("lead_mcc", f"{lead} SVM and kNN in MCC", "ahead", above(0)),
        Claim("lead_specificity", f"{lead} SVM and kNN in specificity", "ahead", above(0)),
        Claim("method3", "Method 3's support, %", f"{method3:.2f}", within(method3 - POINTS)),
        Claim("method3", "Method 3's support passes 98%", "above 98", above(98)),
        Claim("fold", "Fold change's support, %", f"{fold:.2f}", near_fold),
        Claim("method3_lead", "Method 3 leads fold change in support", "ahead", above(0)),
    ]


def measure(
    cohort: Cohort, n_mirnas: int, mirnas: Sequence[str] | None, seeds: Sequence[int]
) -> pd.DataFrame:
    """The figures in both orders: once on the cohort, where nothing is random, then on noise.

    The paper's order takes the list `mirnas` or, without one, the t-test's best on all samples.
    Levels are logged only if the source's were, since the paper mentions no logarithm.
    """
    linear = cohort.scale in ("linear", "counts")
    n_mirnas = len(mirnas) if mirnas else n_mirnas
    real = _both_orders(cohort, n_mirnas, mirnas, linear)
    noise = parallel_map(partial(_on_noise, cohort, n_mirnas), seeds, label="Noise cohorts")
    return pd.concat([real.assign(data=REAL), *noise], ignore_index=True)


def beside_noise(figures: pd.DataFrame) -> pd.DataFrame:
    """Leak-free figures that the paper does not report, among them the best that noise reached."""
    leak_free = figures[figures["order"] == LEAK_FREE]
    real, noise = (leak_free[leak_free["data"] == data] for data in (REAL, NOISE))
    table = real.assign(best_noise_f_score=noise["f_score"].max())
    return table[
        ["f_score", "best_noise_f_score", "lead_on_midpoint", "method3", "method3_on_normals"]
    ]


def healthy_control(melanoma: Cohort, blood: Cohort, seed: int = 0) -> pd.DataFrame:
    """Balanced accuracy of `melanoma`'s normals against its patients, and other healthy people.

    `blood` holds `melanoma` and the same series' other controls.
    """
    own = blood.expression.index.to_series().isin(melanoma.expression.index)
    healthy = replace(blood, outcome=Classes.of(~own)).take(~blood.outcome.y)
    pairs = {"melanoma patients": melanoma, "other healthy people": healthy}
    selectors = {
        "five by SNR": SNRSelector(5),
        "five by lasso": LassoPathSelector(5),
        "Method 1": Method1Classifier(PUBLISHED["melanoma"].used),
    }
    rows = {
        (name, against): nested_validation(model, cohort, seed=seed).estimate.loc[MERIT]
        for name, model in selectors.items()
        for against, cohort in pairs.items()
    }
    return pd.DataFrame(rows).T.rename_axis(["classifier", "against"])


def _on_noise(cohort: Cohort, n_mirnas: int, seed: int) -> pd.DataFrame:
    return _both_orders(noise_like(cohort, seed), n_mirnas, None, False).assign(data=NOISE)


def _both_orders(
    cohort: Cohort, n: int, mirnas: Sequence[str] | None, linear: bool
) -> pd.DataFrame:
    listed = (
        choose_voters(cohort, n, mirnas, linear)
        if mirnas
        else voters_from_all_samples(cohort, n, linear)
    )
    by_order = {PAPERS_ORDER: listed, LEAK_FREE: choose_voters(cohort, n, linear=linear)}
    return pd.DataFrame({"order": order, **_figures(voters)} for order, voters in by_order.items())


def _figures(voters: Voters) -> dict[str, float]:
    if voters.problem:
        raise InputError(f"{voters.cohort.name}: {voters.problem}")
    names = [*METHODS, "Method 3", "fold change", "midpoint", *OPPONENTS]
    votes = {name: voters.votes(name) for name in names}
    scores, percent = pooled(votes, voters.cohort), support(votes, voters.cohort)
    weaker = scores.loc[METHODS, MEASURES].min()
    method3, fold = percent.loc[["Method 3", "fold change"], "cancer_samples"]
    return {
        **weaker,
        **(weaker - scores.loc[OPPONENTS].max()).add_prefix("lead_"),
        "lead_on_fold_change": weaker["f_score"] - scores.at["fold change", "f_score"],
        "lead_on_midpoint": weaker["f_score"] - scores.at["midpoint", "f_score"],
        "method3": method3,
        "method3_on_normals": percent.at["Method 3", "normal_samples"],
        "fold": fold,
        "method3_lead": method3 - fold,
    }
