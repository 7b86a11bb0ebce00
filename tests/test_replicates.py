"""Samples that repeat one another stay together, whatever their names."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import StratifiedGroupKFold

from benchmarks import planted
from mirlib import InputError, load_cohort, workers
from mirlib.artefacts import replicates as module
from mirlib.artefacts.replicates import replicates, with_replicates_joined
from mirlib.inputs import run_cohort
from mirlib.reading.simulated import simulate
from mirlib.selection.rivals import SNRSelector
from mirlib.validation import permutation
from mirlib.validation.leaks import patients_ignored, with_repeats
from mirlib.validation.nested import nested_validation

CASES = Path(__file__).parent / "cases"


@pytest.fixture(autouse=True)
def one_core():
    with workers(1):
        yield


def same_groups(one, other):
    return np.array_equal(pd.factorize(one)[0], pd.factorize(other)[0])


@pytest.mark.parametrize(
    ("times", "error", "n_mirnas"),
    [(2, 0, 200), (2, 1.0, 300), (3, 0.7, 200), (25, 0.3, 100), (3, 0.2, 12), (2, 0.05, 6)],
)
def test_copies_are_joined_however_many_and_in_any_order(times, error, n_mirnas):
    cohort = with_repeats(simulate(8, 8, n_mirnas, 0), times, error=error)
    cohort = cohort.take(np.random.default_rng(0).permutation(len(cohort)))
    joined = with_replicates_joined(patients_ignored(cohort))
    assert same_groups(joined.patients, cohort.patients)
    assert "16 groups" in joined.cautions[-1]
    assert with_replicates_joined(joined) is joined


def test_one_copy_is_found_though_it_has_more_rna_gaps_and_the_other_label():
    cohort = simulate(30, 30, 200, missing=0.01)
    levels = cohort.expression.copy()
    levels.iloc[40] = levels.iloc[3] + 1
    assert replicates(cohort.with_levels(levels)) == [[3, 40]]


def test_a_large_cohort_is_searched_in_parts(monkeypatch):
    monkeypatch.setattr(module, "MOST_SAMPLES", 60)
    cohort = with_repeats(simulate(30, 30, 100), 2, error=0)
    assert same_groups(with_replicates_joined(patients_ignored(cohort)).patients, cohort.patients)


@pytest.mark.parametrize("seed", range(5))
def test_pairs_and_tight_classes_are_no_copies(seed):
    assert not replicates(simulate(20, 20, 200, seed=seed, n_pairs=20))
    assert not replicates(simulate(10, 10, 30, 30, seed=seed, effect=20))


def test_real_pairs_are_no_copies():
    assert not replicates(load_cohort("lung"))


def test_tumours_sequenced_twice_are_mostly_joined(mirror):
    cohort = planted.real_repeats(planted.Study(None, None, np.random.default_rng(0)), 1)
    assert 50 <= cohort.patients.nunique() <= 60  # of 54, whose twin is nearest for only 80%


def test_notebooks_get_a_file_with_its_triplicates_as_patients():
    cohort = run_cohort(str(CASES / "undeclared-triplicates" / "reps3.csv"))
    assert same_groups(cohort.patients, cohort.expression.index.str.split("_").str[0])


def test_the_library_never_parts_copies_that_it_is_not_told_of(monkeypatch):
    true = with_repeats(simulate(10, 10, 100, 0), 3)
    cohort, who, seen = patients_ignored(true), true.patients.to_numpy(), []
    for folds in (5, StratifiedGroupKFold(3)):
        for train, test in nested_validation(SNRSelector(), cohort, folds, 1).splits:
            assert not set(who[train]) & set(who[test])
    with pytest.raises(InputError, match="both sides"):
        nested_validation(SNRSelector(), cohort, [(np.arange(1, 59), [0, 59])])
    validate = permutation.cross_validated
    monkeypatch.setattr(
        permutation, "cross_validated", lambda *a: seen.append(a[1].outcome.y) or validate(*a)
    )
    permutation.permutation_test(SNRSelector(), cohort, 3)
    assert len(seen) == 4 and (seen[0] != seen[1]).any()
    assert all(pd.Series(y).groupby(who).nunique().max() == 1 for y in seen)
