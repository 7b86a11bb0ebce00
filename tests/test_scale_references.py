"""Normalising invents no marker, in a cohort or in new samples."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mirlib import InputError, MOGASelector, Panel, load_cohort
from mirlib.features.differential import mirna_table
from mirlib.panel.external import transfer
from mirlib.panel.predict import predict
from mirlib.procedure import fit_cohort
from mirlib.reading.scale.references import usual_offsets

CASES = Path(__file__).parent / "cases"
SMALL = CASES / "qpcr-default-references/ct.csv"
RELATIVE = CASES / "predict-relative-expression"
GROUPS = ["normal", "cancer"] * 20


def card(n_mirnas=12):
    """Ct values without any marker. The first assay is the weakest by far."""
    rng = np.random.default_rng(0)
    ct = np.r_[34, rng.uniform(18, 26, n_mirnas - 1)] + rng.normal(0, 0.2, (40, n_mirnas))
    names = [f"hsa-miR-{i + 1}-5p" for i in range(n_mirnas)]
    return pd.DataFrame(ct + rng.normal(0, 1, (40, 1)), [f"s{i}" for i in range(40)], names)


def trained(cohort):
    selector = MOGASelector(max_markers=3, n_runs=1, population=10, generations=3, n_jobs=1)
    return Panel.from_fit(fit_cohort(selector, cohort), cohort)


def test_a_small_panel_uses_its_control_assay():
    cohort = load_cohort(SMALL)
    changes = mirna_table(cohort)["log2_fold_change"].abs().sort_values()
    assert cohort.references == ("RNU48",) and list(changes.round(1)) == [0, 0.1, 0.1, 0.3, 2.9, 3]
    raw = pd.read_csv(SMALL, index_col=0)
    np.testing.assert_allclose(cohort.controls["RNU48"], -raw["RNU48"])
    np.testing.assert_allclose(cohort.overall, -raw.filter(like="miR").mean(axis=1))


def test_a_small_panel_without_a_control_is_shown_but_not_analysed():
    table = pd.read_csv(SMALL, index_col=0).rename(columns={"RNU48": "UniSp6"})
    with pytest.raises(InputError, match="only 6 miRNAs .* --references"):
        load_cohort(table, scale="ct")
    look = load_cohort(table, scale="ct", require_labels=False)
    np.testing.assert_allclose(look.expression, 40 - table.filter(like="miR"))
    assert "Not normalised" in " ".join(look.notes)
    assert len(load_cohort(table, scale="ct", references="global").references) == 6


@pytest.mark.parametrize("scale", ["ct", "log", "linear"])
def test_a_reference_that_drops_out_with_the_class_moves_no_level(scale):
    ct = card()
    table = {"ct": ct, "log": 40 - ct, "linear": 2 ** (40 - ct)}[scale].assign(group=GROUPS)
    options = {"scale": scale, "references": list(ct.columns[:5])}
    whole = load_cohort(table, **options)
    table.iloc[1::2, 0] = {"ct": 40, "log": np.nan, "linear": 0}[scale]
    lacking = load_cohort(table, **options)
    assert (lacking.expression - whole.expression).abs().max(axis=None) < 0.25  # a plain mean: 2.5
    assert mirna_table(lacking)["log2_fold_change"].abs().max() < 0.25


def test_the_usual_offsets_are_least_squares():
    levels = card(6).mask(np.random.default_rng(1).random((40, 6)) < 0.2)
    rows, columns = np.nonzero(levels.notna().to_numpy())
    design = np.hstack([np.eye(40)[rows], np.eye(6)[columns]])
    fitted = np.linalg.lstsq(design, levels.to_numpy()[rows, columns])[0][40:]
    np.testing.assert_allclose(usual_offsets(levels), fitted - fitted.mean(), atol=1e-6)


def test_a_new_sample_that_lacks_a_reference_keeps_its_levels():
    ct = card()
    ct.iloc[1::2, 6] -= 3
    cohort = load_cohort(ct.assign(group=GROUPS), scale="ct", references=list(ct.columns[:5]))
    panel = trained(cohort)
    levels = predict(panel, ct.assign(**{ct.columns[0]: 40.0})).levels
    np.testing.assert_allclose(levels, cohort.expression[panel.markers], atol=0.25)


def test_relative_expression_is_told_by_the_training_ranges():
    panel, new = Panel.load(RELATIVE), pd.read_csv(RELATIVE / "new.csv", index_col=0)
    declared = predict(panel, new, scale="linear").calls
    assert (declared["call"] != new["group"].replace("healthy", "normal")).sum() == 2
    log = np.log2(new.drop(columns="group"))
    for table in (new, log, -log):
        calls = predict(panel, table).calls
        pd.testing.assert_series_equal(calls["call"], declared["call"])
        for name in table.index[:3]:
            assert predict(panel, table.loc[[name]]).calls["call"].item() == calls.at[name, "call"]


def test_a_wild_cell_costs_a_new_sample_its_call_and_is_named():
    raw = pd.read_csv(RELATIVE / "train.csv", index_col=0)[:3]
    raw.loc["P1", "hsa-miR-31-5p"] = 261.1
    prediction = predict(Panel.load(RELATIVE), raw)
    assert list(prediction.calls["call"]) == ["normal", "", "normal"]
    assert "261.1 for hsa-miR-31-5p in P1" in " ".join(prediction.summary())


def test_a_panel_of_z_scores_calls_no_other_samples_and_has_no_fold_change(tmp_path):
    log = -card()
    log.iloc[1::2, 6] += 5

    def standardised(table):
        return ((table - table.mean()) / table.std()).assign(group=GROUPS[: len(table)])

    standardised(log).to_csv(tmp_path / "all.csv")
    cohort = load_cohort(tmp_path / "all.csv")
    panel, others = trained(cohort), standardised(log[:20])
    assert (predict(panel, cohort).calls["call"] != "").all()
    for source in (others, load_cohort(others)):
        calls = predict(panel, source).calls
        assert (calls["call"] == "").all() and calls["reason"].str.contains("z-scores").all()
    markers = transfer(panel, load_cohort(others)).markers
    assert markers.filter(like="fold_change").isna().all(axis=None)
    assert markers.at["hsa-miR-7-5p", "agrees"] == "yes"
