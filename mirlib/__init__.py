"""Find and check microRNA markers of cancer.

Data flows one way: files -> `Cohort` -> estimators -> tables -> figures -> report.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Imported on first use, so that `mirlib --help` does not wait for scikit-learn.
_HOMES = {
    "Cohort": "cohort",
    "InputError": "errors",
    "MOGASelector": "selection.moga",
    "Method1Classifier": "single.estimators",
    "Method2Classifier": "single.estimators",
    "Method3Classifier": "single.estimators",
    "load_cohort": "reading.load",
    "loo_calls": "single.calls",
    "loo_svm": "svm.loo",
    "workers": "parallel",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'mirlib' has no attribute {name!r}")
    return getattr(import_module(f"mirlib.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
