import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirlib import InputError
from mirlib.splits import half_split, outer_folds, patient_counts, patient_subsample, shuffle_labels

# Each patient's numbers of normal and of cancer samples, with five patients in each class at least.
visits = st.tuples(st.integers(0, 3), st.integers(0, 3)).filter(any)
designs = st.lists(visits, max_size=20).flatmap(
    lambda extra: st.sampled_from([[(1, 1)] * 5, [(1, 0), (0, 2)] * 5]).map(lambda s: extra + s)
)


def samples(design):
    patients = np.repeat(np.arange(len(design)), np.sum(design, axis=1))
    return np.concatenate([[False] * n + [True] * c for n, c in design]), patients


@given(designs, st.integers(2, 12), st.integers(0, 99))
def test_outer_folds_test_everyone_once_and_split_nobody(design, folds, seed):
    y, patients = samples(design)
    for splits in outer_folds(y, patients, folds, 2, seed):
        assert len(splits) == min(folds, *patient_counts(y, patients).values())
        assert sorted(np.concatenate([test for _, test in splits])) == list(range(len(y)))
        for train, test in splits:
            assert not set(patients[train]) & set(patients[test])
            assert set(y[train]) == set(y[test]) == {False, True}


@given(designs, st.integers(0, 99))
def test_the_halves_share_no_patient_and_both_can_be_fitted(design, seed):
    y, patients = samples(design)
    train, test = half_split(y, patients, seed)
    assert not set(patients[train]) & set(patients[test])
    assert (
        min(*patient_counts(y[train], patients[train]).values(), *patient_counts(y[test]).values())
        >= 2
    )


@given(designs, st.integers(0, 99))
def test_shuffles_move_whole_patients_and_keep_the_design(design, seed):
    y, patients = samples(design)
    shuffled = shuffle_labels(y, patients, np.random.default_rng(seed))
    assert patient_counts(shuffled, patients) == patient_counts(y, patients)
    assert all(len(set((shuffled ^ y)[patients == patient])) == 1 for patient in set(patients))


def test_every_allowed_labelling_is_equally_likely():
    y, patients = samples([(1, 1), (1, 0), (2, 0), (0, 1)])
    rng = np.random.default_rng(0)
    drawn = [shuffle_labels(y, patients, rng) for _ in range(1800)]
    _, counts = np.unique(drawn, axis=0, return_counts=True)
    assert counts == pytest.approx([300] * 6, abs=50)


def test_a_subsample_keeps_the_small_class_its_pairs_and_as_many_patients_as_it_can():
    y, patients = samples([(0, 3)] * 50 + [(1, 1)] * 6)
    rows = patient_subsample(y, patients, 30, np.random.default_rng(0))
    assert patient_counts(y[rows], patients[rows]) == {"normal": 6, "cancer": 24}
    assert set(patients[rows][~y[rows]]) <= set(patients[rows][y[rows]])


def test_too_few_patients_are_told_the_numbers_however_many_samples_they_gave():
    y, patients = samples([(9, 0)] * 3 + [(0, 1)] * 20)
    with pytest.raises(
        InputError, match=r"at least 5 patients of each class.* 3 \(normal\) and 20"
    ):
        outer_folds(y, patients)
    with pytest.raises(InputError, match="at least 4 patients"):
        half_split(y, patients)
