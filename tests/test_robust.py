"""Which miRNAs the robust search believes, and which it may choose from."""

import numpy as np
import pytest

from mirlib.selection.robust import LEAST_TRUST, N_CANDIDATES, shortlist, trust


def levels(tops, ratios, n=8):
    """`n` samples a class with an SD of exactly 1, and these higher means and SNRs."""
    noise = np.random.default_rng(0).normal(size=(2, n, len(tops)))
    noise = (noise - noise.mean(1, keepdims=True)) / noise.std(1, ddof=1, keepdims=True)
    X = np.vstack([noise[0] + tops - 2 * np.array(ratios), noise[1] + tops])
    return X, np.arange(2 * n) >= n


def test_trust_falls_with_faintness_and_rises_with_evidence():
    tops, ratios, everything = [10, 10, 6, 2, 2, 2], [1, 1, 2.5, 2.5, 5, 0.5], np.ones(6, bool)
    # By hand: faintness is 0, 0, 1/2, 1, 1, 1, and 5 standard errors are 5 sqrt(2/8) / 2 = 1.25.
    expected = [1, 1, 0.75, 0.5, 0.75, LEAST_TRUST]
    assert trust(*levels(tops, ratios), everything) == pytest.approx(expected)
    assert trust(*levels(tops, ratios, n=32), everything)[3] == pytest.approx(0.75)


def test_an_undetected_mirna_does_not_set_the_scale_and_a_narrow_range_is_not_faint():
    trusted = trust(*levels([10, 10, 9, -50], [1.25] * 4), np.array([True, True, True, False]))
    assert trusted[2] == pytest.approx(0.75)  # 1 below the brightest, of at least 4


def test_the_shortlist_ranks_by_trusted_snr_and_drops_copies_and_the_weak():
    X, y = levels([9] * 7, [3, 2.8, 2.6, 2.4, 2.2, 1.2, 1.0], n=50)
    X = np.column_stack([X, X[:, 1] - 0.2 * y])  # a slightly weaker copy of the second
    trusted = np.array([0.5, 1, 1, 1, 1, 1, 1, 1])
    # The fifth best, counting the copy, has 2.4: the bar is 1.2, give or take rounding.
    X[y, 5] += 0.01
    assert shortlist(X, y, trusted, largest=5).tolist() == [1, 2, 3, 4, 0, 5]


@pytest.mark.parametrize(("largest", "size"), [(5, N_CANDIDATES), (30, 60)])
def test_the_shortlist_grows_with_the_panel(largest, size):
    X, y = levels([9] * 200, np.linspace(2, 1.5, 200), n=50)
    assert shortlist(X, y, np.ones(200), largest).tolist() == list(range(size))
