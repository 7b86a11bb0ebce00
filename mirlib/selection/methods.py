"""The ways of choosing a panel that a run compares, any of which it can adopt."""

from collections.abc import Mapping
from typing import Any

from sklearn.base import clone

from mirlib.errors import InputError
from mirlib.outcomes.base import Outcome
from mirlib.selection.base import default_size
from mirlib.selection.moga import MOGASelector
from mirlib.selection.penalised import LassoSVM, ScadSVM
from mirlib.selection.rivals import (
    AllCandidates,
    AnovaSelector,
    GroupLassoSelector,
    LassoPathSelector,
    RankSumSelector,
    SNRSelector,
    TTestSelector,
)
from mirlib.selection.survival import CoxLassoPath, CoxScreen, SurvivalSelector
from mirlib.selection.unfiltered import BestSingle, ElasticNetLogistic, RandomForest
from mirlib.wording import listed

DEFAULT, PAPER, RATIO = "robust search", "paper's search", "ratio panel"


def rivals(n_markers: int, seed: int = 0) -> dict[str, Any]:
    """The rivals that share a filter. Four choose `n_markers`; the others set their own size."""
    return {
        "SNR": SNRSelector(n_markers),
        "t-test": TTestSelector(n_markers),
        "rank-sum": RankSumSelector(n_markers),
        "lasso path": LassoPathSelector(n_markers),
        "LASSO SVM": LassoSVM(seed),
        "SCAD SVM": ScadSVM(seed),
        "all candidates": AllCandidates(),
    }


def rivals_for_two(n_markers: int, seed: int = 0) -> dict[str, Any]:
    """The second paper's `rivals`, and those that no filter limits."""
    return rivals(n_markers, seed) | {
        "best single miRNA": BestSingle(),
        "elastic net": ElasticNetLogistic(seed),
        "random forest": RandomForest(seed),
    }


def rivals_for_several(n_markers: int, seed: int = 0) -> dict[str, Any]:
    return {
        "ANOVA": AnovaSelector(n_markers),
        "group lasso": GroupLassoSelector(n_markers),
        "all candidates": AllCandidates(),
    }


def rivals_for_survival(n_markers: int, seed: int = 0) -> dict[str, Any]:
    return {
        "Cox screen": CoxScreen(n_markers),
        "lasso path": CoxLassoPath(n_markers),
        "all candidates": CoxScreen(None),
    }


_BY_KIND: dict[str, Any] = {
    "two classes": (MOGASelector, rivals_for_two),
    "several classes": (MOGASelector, rivals_for_several),
    "survival": (SurvivalSelector, rivals_for_survival),
}


def ratio_selector(methods: Mapping[str, Any]) -> Any:
    """The ratio protocol with the settings of the search in `methods`."""
    return clone(methods[DEFAULT]).set_params(protocol="ratio")


def methods(
    search: Mapping[str, Any], seed: int = 0, outcome: Outcome | None = None
) -> dict[str, Any]:
    """The search and its rivals, unfitted, with the one that `search["method"]` adopts first.

    The ratio panel is among them only if adopted, since not every cohort allows one.
    """
    settings = {name: value for name, value in search.items() if name != "method"}
    n_classes = 2 if outcome is None else len(outcome.strata.categories)
    size = settings["max_markers"] = settings.get("max_markers") or default_size(n_classes)
    kind = "two classes" if outcome is None else outcome.kind
    searcher, others = _BY_KIND[kind]
    selector = searcher(**settings, random_state=seed)
    every = {DEFAULT: selector, **others(size, seed)}
    offered = every | ({RATIO: ratio_selector(every)} if kind == "two classes" else {})
    spellings = {_letters(name): name for name in offered} | {"search": DEFAULT}
    spellings["ratio"] = spellings.get(_letters(RATIO), "")
    adopted = spellings.get(_letters(search.get("method", DEFAULT)))
    if not adopted:
        raise InputError(
            f"There is no method {search['method']!r}. Choose from {listed(offered, 20)}."
        )
    limits = selector.force_in or selector.force_out or selector.measurable
    if limits and adopted not in (DEFAULT, RATIO):
        raise InputError(
            f"measurable, force_in and force_out apply to the search, and not to {adopted}."
        )
    return {adopted: offered[adopted]} | every


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
