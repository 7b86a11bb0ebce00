import threading
from dataclasses import replace
from functools import partial

import numba
import numpy as np
import pandas as pd
import pytest
from sklearn.svm import SVC

from mirlib import cache, compiled, paths, progress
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


def test_an_entry_damaged_anywhere_is_computed_anew(folder):
    cached(counted, 0)
    [entry] = folder.glob("*.pickle")
    whole = entry.read_bytes()
    flipped = [whole[:i] + bytes([whole[i] ^ 1]) + whole[i + 1 :] for i in range(len(whole))]
    for expected, damaged in enumerate([*flipped, whole[:-2], b"", whole + b"."], 2):
        entry.write_bytes(damaged)
        assert cached(counted, 0) == cached(counted, 0) == expected


def test_another_calls_entry_is_not_taken(folder):
    assert [cached(counted, n) for n in (0, 1)] == [1, 2]
    one, other = folder.glob("*.pickle")
    for entry, content in {one: other.read_bytes(), other: one.read_bytes()}.items():
        entry.write_bytes(content)
    assert [cached(counted, n) for n in (0, 1)] == [3, 4]


def plus_a_constant(x):
    return x + 0x1234567


@pytest.mark.parametrize("kind", ["nbc", "nbi", "sha256"])
def test_damaged_machine_code_is_compiled_anew_and_that_is_said(tmp_path, monkeypatch, kind):
    def compiles():
        said.clear()
        assert compiled.jit(plus_a_constant)(1) == 0x1234568
        return compiled.COMPILING in said

    said = []
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.delenv("NUMBA_CACHE_DIR")
    monkeypatch.setattr(progress, "_show", lambda screen, label, **_: said.append(label))
    assert compiles() and not compiles()
    [file] = tmp_path.rglob(f"*.{kind}")
    another_constant = file.read_bytes().replace(b"\x67\x45\x23\x01", b"\x68\x45\x23\x01")
    file.write_bytes(another_constant if kind == "nbc" else file.read_bytes()[:-9])
    assert compiles() and not compiles()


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
