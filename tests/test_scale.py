"""A table's scale follows from evidence, or is asked for."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from mirlib import InputError, load_cohort
from mirlib.features.differential import FOLD_CHANGE, mirna_table
from mirlib.reading.reading import Reading
from mirlib.reading.scale.abundance import rank_correlation, usual_levels
from mirlib.reading.scale.settling import settle_scale
from mirlib.reading.scale.words import scales_named

CASES = Path(__file__).parent / "cases"
LOG10 = np.log10(2)


@pytest.fixture(scope="module")
def lung():
    return load_cohort("lung").take(np.arange(0, 84, 3))


def changes(source, **options):
    return mirna_table(load_cohort(source, **options))["log2_fold_change"]


def labelled(table, cohort):
    return table.assign(group=np.where(cohort.is_cancer, "cancer", "normal"))


def settled(table, *described):
    reading = Reading("table", table, pd.DataFrame(index=table.index), described=described)
    try:
        return settle_scale(reading, table)
    except InputError as error:
        assert "--scale" in str(error)
        return None


def forms(log):
    """The same log2 levels as laboratories report them, each with its scale."""
    ct = 36 - log
    return [
        ("log", log),
        ("log", log - 9),
        ("log10", log * LOG10),
        ("linear", 2**log + 0.01),
        ("linear", 2 ** (log - 17)),
        ("ct", ct),
        ("ct", ct.where(ct < 35, 0)),
        ("delta_ct", ct - 24),
        ("zscore", (log - log.mean()) / log.std()),
    ]


# The figures of the cases are differences of the class means, worked out from the files.
def test_delta_ct_has_its_sign_turned():
    assert changes(CASES / "delta-ct-as-log/dct.csv")["hsa-miR-21-5p"] == pytest.approx(4.14, 0.01)


def test_a_small_table_of_delta_ct_without_its_heading_is_asked_about():
    table = pd.read_csv(CASES / "delta-ct-as-log/dct.csv", index_col=0)
    with pytest.raises(InputError, match="--scale log .* or --scale delta_ct"):
        load_cohort(table.rename(columns=lambda name: name.split()[0]))


def test_relative_quantities_are_linear_or_asked_about():
    path = CASES / "relative-quantity-as-log/rq.csv"
    assert load_cohort(path).scale == "linear"
    with pytest.raises(InputError, match="--scale linear"):
        load_cohort(pd.read_csv(path, index_col=0))


def test_slipped_decimal_points_are_named_and_decide_nothing():
    clean, typos = (
        load_cohort(CASES / f"two-typos-flip-scale/{n}.csv") for n in ("clean", "typos")
    )
    assert mirna_table(clean).at["hsa-miR-21-5p", "log2_fold_change"] == pytest.approx(2.9, 0.01)
    assert "271.3 for hsa-miR-210-5p in P3, 2588 for hsa-miR-145-5p in P30" in " ".join(typos.notes)
    assert typos.expression.isna().sum().sum() == 2
    pd.testing.assert_frame_equal(typos.expression.fillna(clean.expression), clean.expression)


def test_a_rounded_small_panel_is_asked_about():
    path = CASES / "rounded-small-panel/rpm_rounded.csv"
    with pytest.raises(InputError, match="--scale counts .* or --scale linear"):
        load_cohort(path)
    assert changes(path, scale="linear")["hsa-miR-21-5p"] == pytest.approx(1.94, abs=0.01)


@pytest.mark.parametrize("scale", [None, "log"])
def test_a_missing_code_is_a_gap(scale):
    cohort = load_cohort(CASES / "missing-code/log.csv", scale=scale)
    assert "-999 for hsa-miR-21-5p in P22, -999 for hsa-miR-21-5p in P31" in " ".join(cohort.notes)
    assert cohort.expression.min(axis=None) > 0 and cohort.expression.isna().sum().sum() == 2


@pytest.mark.parametrize("cells", [[], [-999, -999, -9999], [812.5, 9999, -999]])
def test_a_whole_profile_shows_its_scale_despite_wild_cells(lung, cells):
    for scale, table in forms(lung.expression.loc[:, lung.expression.std() > 0]):
        table = table.copy()
        for i, cell in enumerate(cells):
            table.iloc[i, i] = cell
        assert settled(table) == scale


@pytest.mark.parametrize("size", [6, 12, 30, 100])
def test_a_part_of_a_profile_is_read_rightly_or_asked_about(lung, size):
    expressed, rng = lung.expression.median().nlargest(300).index, np.random.default_rng(size)
    for _ in range(3):
        for scale, table in forms(lung.expression[rng.permutation(expressed)[:size]]):
            assert settled(table) in (scale, None)


@pytest.mark.parametrize(("scale", "factor"), [("log10", LOG10), ("delta_ct", -1)])
def test_log10_and_delta_ct_give_the_log2_levels(lung, scale, factor):
    cohort = load_cohort(labelled(lung.expression * factor + 2 * (factor < 0), lung))
    assert cohort.scale == scale
    np.testing.assert_allclose(cohort.expression + 2 * (factor < 0), lung.expression, atol=1e-9)


def test_natural_logarithms_are_not_taken_for_log2(lung):
    with pytest.raises(InputError, match="natural logarithms"):
        load_cohort(labelled(np.log1p(lung.linear), lung))


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("scale", [None, "log"])
def test_z_scores_have_no_fold_change(lung, axis, scale):
    log = lung.expression.loc[:, lung.expression.std() > 0.5]
    z = pd.DataFrame(stats.zscore(log, axis=axis), log.index, log.columns).round(3)
    cohort = load_cohort(labelled(z, lung), scale=scale)
    assert cohort.standardised and mirna_table(cohort)[FOLD_CHANGE].isna().all(axis=None)


@pytest.mark.parametrize(
    ("text", "scales"),
    [
        ("S1 (dCt)", {"delta_ct"}),
        ("ΔΔCq", {"delta_ct"}),
        ("Supplementary Table 2 - delta Ct", {"delta_ct"}),
        ("S1-dCt", {"delta_ct"}),
        ("normalizedDeltaCT", {"delta_ct"}),
        ("-dCt", {"log"}),
        ("expression (−ΔCt)", {"log"}),
        ("VALUE = -deltaCt", {"log"}),
        ("40-Ct", {"log"}),
        ("2^-ddCt", {"linear"}),
        ("2^(-ΔΔCT)", {"linear"}),
        ("log10 ratio (Cy5/Cy3)", {"log10", "array"}),
        ("logarithm to base 10", {"log10"}),
        ("log2CPM", {"log", "linear"}),
        ("Z-scores", {"zscore"}),
        ("ductal carcinoma, doctor's catalog 2, Hong Kong", set()),
    ],
)
def test_words(text, scales):
    assert scales_named([text]) == scales


def test_words_choose_only_among_what_the_values_allow(lung):
    log = lung.expression[lung.expression.median().nlargest(300).index]
    assert settled(2**log, "log2 was taken for the analysis") == "linear"
    assert settled(log - 9, "delta Ct") == "log"  # the reference's Ct less the miRNA's
    assert settled(12 - log, "log2 scale") == "delta_ct"
    centred = log - log.median()
    assert [settled(centred, words) for words in ("", "log2 ratio", "ddCt")] == [
        None,
        "log",
        "delta_ct",
    ]


def test_the_correlation_is_spearmans(lung):
    medians, usual = lung.expression.median().to_numpy(), usual_levels(lung.expression.columns)
    known = ~np.isnan(usual)
    expected = stats.spearmanr(medians[known], usual[known]).statistic
    assert rank_correlation(medians, usual) == (pytest.approx(expected), known.sum())
    major, minor, star = usual_levels(["hsa-miR-21-5p", "hsa-miR-21-3p", "miR-21*"])
    assert major > minor == star


def test_real_ct_values_need_no_option(shared):
    assert load_cohort(shared / "formats/human-Ct.csv", require_labels=False).scale == "ct"


def test_ct_values_that_end_at_a_last_cycle_need_no_abundances():
    ct = pd.DataFrame(np.random.default_rng(0).uniform(20, 44, (12, 20))).add_prefix("assay ")
    ct = ct.mask(ct > 40.5, 40)
    assert settled(ct) == "ct" and settled(ct.where(ct < 40)) is None
