"""Cohorts made from a seed, whose markers are known."""

import numpy as np
import pandas as pd

from mirlib.cohort import Cohort
from mirlib.errors import InputError
from mirlib.outcomes.classes import Classes

SIMULATED = "This cohort is simulated: no result from it says anything about cancer."


def simulate(
    n_normal: int = 32,
    n_cancer: int = 57,
    n_mirnas: int = 217,
    n_markers: int = 5,
    seed: int = 0,
    *,
    effect: float = 2.0,
    n_pairs: int = 0,
    missing: float = 0.0,
) -> Cohort:
    """Gaussian log2 levels, by default in the second paper's shape. No markers is pure noise.

    Each marker is shifted in cancer by `effect` SDs, down and up in turn, and is named
    `sim-marker-N`; the rest are `sim-noise-N`. `n_pairs` patients give a sample of each class, and
    the two share half of their variance. `missing` is the share of values that are gaps.
    """
    if n_markers > n_mirnas or n_pairs > min(n_normal, n_cancer):
        raise InputError("There cannot be more markers than miRNAs, or more pairs than samples.")
    rng = np.random.default_rng(seed)
    cancer = np.arange(n_normal + n_cancer) >= n_normal
    patient = np.arange(len(cancer))
    patient[n_normal : n_normal + n_pairs] = np.arange(n_pairs)
    own, shared = rng.standard_normal((2, len(cancer), n_mirnas))
    z = (own + shared[patient]) / np.sqrt(2)
    names = np.array([f"sim-noise-{i + 1}" for i in range(n_mirnas)], dtype=object)
    for i, column in enumerate(rng.permutation(n_mirnas)[:n_markers]):
        z[cancer, column] += effect if i % 2 else -effect
        names[column] = f"sim-marker-{i + 1}"
    levels = rng.uniform(6, 12, n_mirnas) + rng.uniform(0.5, 1, n_mirnas) * z
    levels[rng.random(levels.shape) < missing] = np.nan
    note = f"Simulated from seed {seed}, with {n_markers} planted markers: these are no patients."
    return _cohort(pd.DataFrame(levels, columns=names), cancer, patient, note)


def planted_markers(cohort: Cohort) -> list[str]:
    """The markers that `simulate` planted; none in a real cohort."""
    return sorted(name for name in cohort.expression if name.startswith("sim-marker-"))


def _cohort(levels: pd.DataFrame, cancer: np.ndarray, patient: np.ndarray, note: str) -> Cohort:
    index = pd.Index([f"sim-{i + 1}" for i in range(len(levels))], name="sample")
    expression = levels.set_axis(index).rename_axis(columns="mirna")
    samples = pd.DataFrame(
        {"class": np.where(cancer, "cancer", "normal"), "patient": [f"P{i + 1}" for i in patient]},
        index,
    )
    return Cohort(
        name="simulated",
        expression=expression,
        linear=2**expression,
        outcome=Classes.of(pd.Series(cancer, index), column="class"),
        patients=samples["patient"],
        samples=samples,
        scale="log",
        notes=(note,),
        cautions=(SIMULATED,),
    )
