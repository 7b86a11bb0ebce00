"""Saved ratio panels, and their bridge to another platform."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mirlib import InputError, MOGASelector, load_cohort
from mirlib.panel.external import validate
from mirlib.panel.model import Panel
from mirlib.panel.predict import predict
from mirlib.procedure import fit_cohort

FIXTURES = Path(__file__).parent / "fixtures"
ARMS = {"21": "5p", "30a": "5p", "183": "5p", "143": "3p", "182": "5p"}


@pytest.fixture(scope="module")
def lung():
    return load_cohort("lung")


@pytest.fixture(scope="module")
def selector(lung):
    settings = {"measurable": [f"hsa-mir-{number}" for number in ARMS], "random_state": 0}
    return fit_cohort(MOGASelector("ratio", n_jobs=1, **settings), lung)


@pytest.fixture(scope="module")
def panel(selector, lung):
    return Panel.model_validate_json(Panel.from_fit(selector, lung).to_json())


@pytest.fixture(scope="module")
def qpcr(lung):
    """The assays' arms as Ct, each with its own efficiency, and each sample with its loading."""
    rng, levels = np.random.default_rng(0), lung.expression[[f"hsa-mir-{n}" for n in ARMS]]
    ct = 34 - 0.7 * levels + [3, -3, 4, 0, -2] + rng.normal(0, 1, (len(lung), 1))
    ct.columns = [f"hsa-miR-{number}-{arm}" for number, arm in ARMS.items()]
    ct = (ct + rng.normal(0, 0.2, ct.shape)).round(2).set_axis([f"s{i}" for i in range(len(ct))])
    return ct, pd.DataFrame({"class": np.where(lung.outcome.y, "cancer", "normal")}, ct.index)


def few(qpcr, normal=5, cancer=5):
    ct, sheet = qpcr
    rows = sheet.index[sheet["class"] == "normal"][:normal]
    rows = rows.append(sheet.index[sheet["class"] == "cancer"][:cancer])
    return ct.loc[rows], sheet.loc[rows]


def bridged(panel, ct, sheet, **options):
    return panel.bridged(ct, sheet=sheet, **options)


def test_counts_levels_and_ct_of_its_own_assays_give_the_formula(panel, selector, lung):
    on_cohort = predict(panel, lung).calls["score"]
    np.testing.assert_allclose(on_cohort, selector.decision_function(lung.expression))
    log = np.log2(lung.linear[panel.markers])
    expected = panel.model.intercept + log @ panel.model.weights
    loaded = log + np.random.default_rng(0).uniform(-2, 2, (len(log), 1))
    for values, scale in ((2**loaded, "linear"), (loaded, "log"), (36 - loaded, "ct")):
        for options in ({"scale": scale}, {}):
            calls = predict(panel, values, **options).calls
            assert calls["score"].notna().mean() > (0.99 if options else 0.9)
            np.testing.assert_allclose(calls["score"].fillna(expected), expected, atol=1e-9)
    np.testing.assert_allclose(predict(panel, "lung").calls["score"], expected, atol=1e-9)
    counts = predict(panel, (2**loaded * 50).round()).calls
    np.testing.assert_allclose(counts["score"], expected, atol=0.01)
    assert predict(panel, log, scale="zscore").calls["call"].eq("").all()


@pytest.mark.parametrize("source", ["name", "cohort"])
def test_training_samples_are_no_validation(panel, lung, source):
    notes = validate(panel, predict(panel, "lung" if source == "name" else lung)).notes
    assert f"Not counted: {len(lung)} samples that trained the panel." in notes


def test_an_undetected_assay_gives_a_call_only_if_no_lower_level_could_change_it(panel, lung):
    log = np.log2(lung.linear[panel.markers])
    tumour, normal = (log[rows].median() for rows in (lung.outcome.y, ~lung.outcome.y))
    raised = "hsa-mir-183"
    ct = pd.DataFrame([40.5 + x[raised] - x for x in (tumour, normal)], ["t", "n"])
    calls = predict(panel, ct.mask(ct >= 40, "Undetermined"), scale="ct").calls
    assert calls["call"].tolist() == ["", "normal"]
    assert f"{raised} is undetected" in calls["reason"]["t"]
    failed = (30 - log).assign(**{"hsa-mir-143": 40.0})
    assert predict(panel, failed, scale="ct").calls["call"].eq("").all()
    gap = predict(panel, log.assign(**{raised: np.nan}), scale="log").calls
    assert gap["call"].eq("").all()


def test_ten_samples_bridge_it_to_single_patients_on_qpcr(panel, qpcr, tmp_path):
    ct, sheet = qpcr
    with pytest.raises(InputError, match="mirlib bridge"):
        predict(panel, ct, scale="ct")
    bridged(panel, *few(qpcr)).save(tmp_path / "qpcr.json")
    adapted = Panel.load(tmp_path / "qpcr.json")
    assert adapted.bridge.assays["hsa-mir-143"] == "hsa-miR-143-3p"
    assert adapted.estimate is None and "5 normal and 5 cancer" in adapted.description()
    prediction = predict(adapted, ct, sheet=sheet)
    assert (prediction.calls["call"] == sheet["class"]).mean() > 0.9
    alone = predict(adapted, ct[40:41] + 2.5).calls["score"]
    assert alone.item() == pytest.approx(prediction.calls["score"].iloc[40])
    notes = validate(adapted, prediction).notes
    assert "Not counted: 10 samples of the patients that made the bridge." in notes


def test_after_a_bridge_to_a_new_batch_training_samples_are_still_no_validation(panel, lung):
    batch = lung.with_levels(lung.expression + np.linspace(-1, 1, lung.expression.shape[1]))
    adapted = panel.bridged(batch.take(slice(20)))
    assert "Counted: 0 samples." in validate(adapted, predict(adapted, lung)).notes


def test_the_bridge_takes_the_abundant_arm_and_drops_a_dead_assay(panel, qpcr):
    ct, sheet = few(qpcr)
    ct = ct.assign(**{"hsa-miR-21-3p": ct["hsa-miR-21-5p"] + 6, "hsa-miR-182-5p": 40.0})
    adapted = bridged(panel, ct, sheet, scale="ct")
    assert adapted.bridge.assays["hsa-mir-21"] == "hsa-miR-21-5p"
    assert (
        len(adapted.markers) == 4 and "undetected or constant: hsa-mir-182" in adapted.description()
    )


def test_a_bridge_that_cannot_work_says_why(panel, qpcr):
    ct, sheet = few(qpcr)
    for arguments, cause in [
        (few(qpcr, 2, 5), "2 normal and 5 cancer"),
        (few(qpcr, 5, 0), "5 normal and 0 cancer"),
        ((ct, None), "labelled samples of both classes"),
        ((ct.drop(columns="hsa-miR-21-5p"), sheet), "lacks hsa-mir-21"),
        ((ct.sub(ct.mean(axis=1), axis=0), sheet), "other way round.*--scale"),
    ]:
        with pytest.raises(InputError, match=cause):
            bridged(panel, *arguments)
    with pytest.raises(InputError, match="already bridged"):
        bridged(bridged(panel, ct, sheet), ct, sheet)
    with pytest.raises(InputError, match=r"assay\.json"):
        bridged(Panel.load(FIXTURES / "panel_format_1.json"), ct, sheet)


def test_the_commands(panel, qpcr, tmp_path, command):
    ct, sheet = few(qpcr)
    ct.join(sheet).to_csv(source := tmp_path / "bridge.csv")
    qpcr[0][40:41].to_csv(patient := tmp_path / "patient.csv")
    panel.save(tmp_path / "assay.json")
    status, out, _ = command("bridge", tmp_path, source, "--out", tmp_path / "qpcr.json")
    assert status == 0 and "log2(hsa-miR-21-5p)" in out
    status, out, _ = command("predict", tmp_path / "qpcr.json", patient)
    assert status == 0 and f",{qpcr[1]['class'].iloc[40]}" in out
    for precious in (source, tmp_path / "assay.json"):
        status, _, errors = command("bridge", tmp_path, source, "--out", precious)
        assert status == 2 and "exists" in errors
