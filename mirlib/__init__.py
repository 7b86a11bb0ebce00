"""Find and check microRNA markers of cancer.

Data flows one way: files -> `Cohort` -> estimators -> tables -> figures -> report.
"""

from mirlib.namespaces import lazy

__version__ = "0.1.0"

__getattr__, __all__ = lazy(
    __name__,
    {
        ".cohort": "Cohort",
        ".errors": "InputError",
        ".panel.model": "Panel",
        ".panel.predict": "predict",
        ".papers.single.calls": "loo_calls",
        ".papers.single.estimators": "Method1Classifier Method2Classifier Method3Classifier",
        ".parallel": "workers",
        ".procedure": "fit_cohort scored",
        ".reading.accounts": "accounts",
        ".reading.load": "load_cohort",
        ".reading.simulated": "simulate",
        ".selection.moga": "MOGASelector",
        ".selection.survival": "SurvivalSelector",
        ".svm.loo": "loo_svm",
    },
)
