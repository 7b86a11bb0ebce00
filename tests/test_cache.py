import threading
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.svm import SVC

from mirlib import cache, paths
from mirlib.cache import cached
from mirlib.cohort import Cohort
from mirlib.outcomes.classes import Classes

calls = []


def counted(value, offset=0):
    calls.append(value)
    return len(calls) + offset


class Homemade:
    pass


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """An empty cache, in which this file's code counts as mirlib's."""
    calls.clear()
    monkeypatch.setenv("MIRLIB_CACHE", str(tmp_path))
    monkeypatch.setattr(cache, "_COVERED", {*cache._COVERED, __name__.partition(".")[0]})
    return tmp_path / "results"


def small_cohort():
    levels = pd.DataFrame([[1.0, 2.0], [3.0, np.nan]], ["s1", "s2"], ["a", "b"])
    outcome, patients = Classes.of(pd.Series([False, True], levels.index)), levels.index.to_series()
    return Cohort("c", levels, 2**levels, outcome, patients, patients.to_frame(), "log")


def test_equal_calls_share_an_entry():
    table = pd.DataFrame({"a": [1.0, 2.0], "b": [3.0, 4.0]})
    pieced = pd.concat([table[["a"]], table[["b"]]], axis=1)
    assert cached(counted, table) == cached(counted, value=pieced, offset=0) == 1
    assert cached(counted, small_cohort()) == cached(counted, small_cohort()) == 2


def test_any_change_of_an_argument_is_computed_anew():
    cohort = small_cohort()
    variants = [
        cohort,
        replace(cohort, expression=cohort.expression + 1e-12),
        cohort.with_levels(cohort.expression.rename(columns={"a": "z"})),
        replace(cohort, outcome=Classes.of(~cohort.is_cancer)),
        replace(cohort, patients=cohort.patients.str[0]),
        SVC(C=1.0),
        SVC(C=2.0),
        partial(counted, 1),
        partial(counted, 2),
    ]
    assert [cached(counted, variant) for variant in variants] == list(range(1, 10))


@pytest.mark.parametrize("part", ["mirlib_source", "mirlib_data", "numpy", "python"])
def test_another_installation_computes_anew(part, monkeypatch):
    cached(counted, 0)
    other = {**cache.installation(), part: "other"}
    assert other.keys() == cache.installation().keys()
    monkeypatch.setattr(cache, "installation", lambda: other)
    assert cached(counted, 0) == 2


def test_code_and_files_that_the_key_cannot_see_are_never_kept(folder, monkeypatch):
    monkeypatch.setattr(Homemade, "__module__", "__main__")
    for value in (Homemade(), SVC(kernel=lambda a, b: a @ b.T), folder):
        assert cached(counted, value) != cached(counted, value)
    assert [cached(lambda n=n: n) for n in (1, 2)] == [1, 2]
    assert not folder.exists()


def test_nothing_is_kept_once_the_source_has_been_edited(folder, monkeypatch):
    cache.installation()
    monkeypatch.setattr(cache, "_SOURCE", "before the edit")
    assert cached(counted, 0) == 1
    assert not list(folder.glob("*.pickle"))


def test_a_truncated_entry_is_computed_anew(folder):
    cached(counted, 0)
    [entry] = folder.glob("*.pickle")
    entry.write_bytes(entry.read_bytes()[:-2])
    assert cached(counted, 0) == cached(counted, 0) == 2


def test_calls_side_by_side_compute_once():
    threads = [threading.Thread(target=cached, args=(counted, 0)) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert calls == [0]


def test_a_failed_write_leaves_the_earlier_file_and_no_other(tmp_path):
    paths.write_whole(tmp_path / "file", b"earlier")
    with pytest.raises(TypeError):
        paths.write_whole(tmp_path / "file", None)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"earlier"]
