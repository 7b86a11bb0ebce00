import json
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import GaussianNB

from mirlib import InputError, MOGASelector, load_cohort
from mirlib.figures.panel import directions, markers_in_range
from mirlib.names.mirbase import mirbase
from mirlib.panel.external import apply_panel, transfer, validate
from mirlib.panel.model import Panel
from mirlib.panel.predict import predict
from mirlib.procedure import fit_cohort
from mirlib.splits import half_split

FIXTURE = Path(__file__).parent / "fixtures" / "panel_format_1.json"
QUICK = MOGASelector(n_runs=2, random_state=0, n_jobs=1)


@pytest.fixture(scope="module")
def lung():
    return load_cohort("lung")


@pytest.fixture(scope="module")
def panel():
    return Panel.load(FIXTURE)


def trained(cohort):
    """The panel as read back from its text, and the fitted selector's own scores."""
    selector = fit_cohort(QUICK, cohort)
    text = Panel.from_fit(selector, cohort).to_json()
    return Panel.model_validate_json(text), selector.decision_function(cohort.expression)


def scores(panel, values, **options):
    return predict(panel, values, **options).calls["score"].to_numpy()


def study(scale, n_mirnas=70):
    """Raw values of 40 samples that differ in their amount of RNA, with U6, and their sheet."""
    rng = np.random.default_rng(0)
    cancer = np.arange(40) % 2 == 1
    log = rng.uniform(5, 14, n_mirnas + 1) + rng.normal(0, 0.5, (40, n_mirnas + 1))
    log[cancer, :4] += [2, -2, 2, -2]
    if scale != "intensities":
        log += rng.normal(0, 0.7, (40, 1))
    raw = {"ct": 38 - log, "log": log, "linear": 2**log}.get(scale, np.round(2**log))
    names = [*(f"hsa-miR-{n + 1}-5p" for n in range(n_mirnas)), "U6"]
    values = pd.DataFrame(raw, [f"s{i}" for i in range(40)], names)
    return values, pd.DataFrame({"class": np.where(cancer, "cancer", "normal")}, values.index)


def test_a_file_of_format_1_keeps_its_scores(panel, lung):
    # What commit e006e76, which wrote the fixture, gives for these samples.
    expected = [-1.21796816, -1.34818936, -1.40227173, -1.01886372]
    np.testing.assert_allclose(scores(panel, lung.linear[:4]), expected, atol=1e-8)


def test_the_file_names_no_sample_and_hides_their_order(lung):
    saved, expected = trained(lung)
    assert "TCGA-" not in saved.to_json()
    assert saved.training.levels[1] == sorted(saved.training.levels[1])
    np.testing.assert_allclose(scores(saved, "lung"), expected, atol=1e-10)


@pytest.mark.parametrize(
    ("scale", "options"),
    [
        ("counts", {}),
        ("counts", {"references": ["U6"]}),
        ("intensities", {"scale": "linear"}),
        ("linear", {"references": ["U6"]}),
        ("log", {"scale": "log"}),
        ("log", {"scale": "log", "references": ["U6"]}),
        ("ct", {"scale": "ct"}),
        ("ct", {"scale": "ct", "references": ["U6", "hsa-miR-60-5p"]}),
    ],
)
def test_raw_normalised_and_lone_samples_all_get_the_fitted_scores(scale, options):
    values, sheet = study(scale)
    cohort = load_cohort(values, sheet, **options)
    saved, expected = trained(cohort)
    np.testing.assert_allclose(scores(saved, values), expected, atol=1e-10)
    np.testing.assert_allclose(scores(saved, values[7:8]), expected[7], atol=1e-10)
    np.testing.assert_allclose(scores(saved, cohort.expression[saved.markers]), expected)
    linear = scores(saved, cohort.linear[saved.markers], scale="linear")
    np.testing.assert_allclose(linear, expected, atol=1e-3)
    if references := options.get("references"):
        np.testing.assert_allclose(scores(saved, values[references + saved.markers]), expected)
    if cohort.references:
        with pytest.raises(InputError, match=f"references {cohort.references[0]}|references hsa"):
            predict(saved, values[saved.markers])


@settings(max_examples=12)
@given(st.lists(st.integers(0, 83), min_size=1, max_size=6, unique=True), st.booleans(), st.data())
def test_a_score_never_depends_on_the_other_samples(panel, lung, rows, markers_only, data):
    columns = {*panel.markers, *([] if markers_only else panel.training.profile)}
    values = lung.linear[sorted(columns)].iloc[rows]
    spoil = st.sampled_from([np.log1p, np.round, np.negative, np.sqrt, lambda x: x * 1e3, abs])
    mixed = pd.concat([data.draw(spoil)(values.loc[[name]]) for name in values.index])
    mixed = pd.concat([mixed, lung.linear[values.columns][2:3].set_axis(["genuine"])])
    together = predict(panel, mixed).calls
    assert together.at["genuine", "call"] == "normal"
    for name, score in together["score"].items():
        try:
            np.testing.assert_equal(scores(panel, mixed.loc[[name]])[0], score)
        except InputError:
            assert np.isnan(score)


def test_order_spelling_and_layout_make_no_difference(panel, lung, command, tmp_path):
    values = lung.linear[:5]
    accessions = mirbase().drop_duplicates("precursor").set_index("precursor")
    forms = {
        "turned.tsv": values.iloc[:, ::-1].T.to_csv(sep="\t"),
        "shouted.csv": values.rename(columns=lambda n: n[4:].upper().replace("-", "_")).to_csv(),
        "from_r.csv": values.rename(columns=lambda n: n.replace("-", ".")).to_csv(),
        "accessions.csv": values.rename(columns=accessions["precursor_accession"]).to_csv(),
        "logged.csv": lung.expression[:5][panel.markers].to_csv(sep=";", decimal=","),
    }
    for name, text in forms.items():
        (tmp_path / name).write_text(text)
        status, out, _ = command("predict", FIXTURE, tmp_path / name)
        table = pd.read_csv(StringIO(out))
        assert (status, list(table)) == (0, ["sample", "score", "call"])
        np.testing.assert_allclose(table["score"], scores(panel, values), atol=1e-9)


def test_a_whole_table_of_counts_becomes_per_million(panel, lung):
    counts = (lung.linear[:10] * np.arange(3, 13)[:, None]).round()
    np.testing.assert_allclose(scores(panel, counts), scores(panel, lung.linear[:10]), atol=0.05)


@pytest.mark.parametrize("options", [{}, {"scale": "counts"}])
@pytest.mark.parametrize("others", [0, 100])
def test_counts_of_some_mirnas_are_refused(panel, lung, options, others):
    counts = lung.linear[[*panel.markers, *lung.linear.columns[:others]]].round()
    with pytest.raises(InputError, match="counts of only some miRNAs"):
        predict(panel, counts, **options)


def test_a_missing_marker_is_named(panel, lung, command, tmp_path):
    lung.linear.drop(columns="hsa-mir-210").to_csv(tmp_path / "new.csv")
    status, out, error = command("predict", FIXTURE, tmp_path / "new.csv")
    assert (status, out) == (2, "") and "lacks the marker hsa-mir-210" in error


def test_a_gap_costs_only_that_sample_its_call(panel, lung):
    values = lung.linear[:3].copy()
    values.loc[values.index[1], "hsa-mir-708"] = np.nan
    calls = predict(panel, values).calls
    assert (
        list(calls["call"]) == ["normal", "", "normal"] and "hsa-mir-708" in calls["reason"].iloc[1]
    )


def test_a_panel_trained_with_gaps_fills_those_that_do_not_decide():
    values, sheet = study("log")
    values = values.mask(np.random.default_rng(1).random(values.shape) < 0.05)
    saved, expected = trained(load_cohort(values, sheet, scale="log"))
    calls = predict(saved, values).calls
    np.testing.assert_allclose(calls["score"], expected, atol=1e-10)
    assert (calls["call"] != "").mean() > 0.9
    calls = predict(saved, values.assign(**dict.fromkeys(saved.markers[1:], np.nan))).calls
    assert calls["reason"].str.contains("no value for").mean() > 0.5
    assert ((calls["call"] == "") | (calls["call"] == sheet["class"])).all()


@pytest.mark.parametrize("markers_only", [False, True])
@pytest.mark.parametrize(
    "spoil",
    [
        lambda log: 2**log * 100.1,
        lambda log: log * np.log10(2),
        lambda log: 35 - log,
        lambda log: (log - log.mean()) / (log.std() + 1e-9),
    ],
)
def test_another_scale_gets_no_call_and_a_reason(panel, lung, spoil, markers_only):
    values = spoil(lung.expression[panel.markers] if markers_only else lung.expression)
    calls = predict(panel, values).calls
    assert (calls["call"] == "").all() and calls["score"].isna().all() and calls["reason"].all()


def test_ordinary_markers_in_a_foreign_profile_get_no_call(panel, lung):
    values = lung.linear.copy()
    abundant = [name for name in panel.training.profile if name not in panel.markers]
    values[abundant] = values[abundant[::-1]].to_numpy()
    assert predict(panel, values).calls["reason"].str.contains("another platform").all()


def test_values_that_fit_two_scales_need_the_option():
    values, sheet = study("log", n_mirnas=4)
    low = 2 ** (values - values.mean() + 2).iloc[:, :1]
    saved, expected = trained(load_cohort(low, sheet, scale="linear"))
    calls = predict(saved, low).calls
    assert calls["reason"].str.contains("--scale").any()
    assert (calls["score"] - expected).abs().max() < 1e-10
    np.testing.assert_allclose(scores(saved, low, scale="linear"), expected)


def test_unseen_patients_nearly_all_get_a_call_and_training_samples_do_not_count(panel):
    prediction = predict(panel, "lung-all")
    assert (prediction.calls["call"] != "").mean() > 0.97
    validation = validate(panel, prediction)
    assert validation.measures is None and "84 samples that trained" in " ".join(validation.notes)


def test_performance_is_that_of_the_called_samples(lung):
    train, test = map(lung.take, half_split(lung.is_cancer, lung.patients))
    saved, _ = trained(train)
    prediction = predict(saved, test)
    table = prediction.table().query("call != ''")
    measures = validate(saved, prediction).measures
    sensitivity = (table.query("label == 'cancer'")["call"] == "cancer").mean()
    auc = roc_auc_score(table["label"] == "cancer", table["score"])
    assert measures.loc[["sensitivity", "auc"], "estimate"].tolist() == pytest.approx(
        [sensitivity, auc]
    )
    assert (measures["low"] < measures["estimate"]).all()


def test_across_platforms_arms_are_mapped_and_units_drop_out(panel, lung):
    arms = ["hsa-miR-183-5p", "hsa-miR-708", "hsa-miR-199a-3p", "hsa-miR-210-3p", "hsa-miR-7-5p"]
    array = (lung.expression[panel.markers] * 0.5 + 3).set_axis(arms, axis=1)
    array["hsa-miR-183-3p"] = 1 - array["hsa-miR-183-5p"] / 10
    prediction, result = apply_panel(panel, array, scale="log")
    assert prediction is None and list(result.markers["measured_as"]) == arms
    assert set(result.markers["agrees"]) == {"yes"} and list(result.measures.index) == ["auc"]
    np.testing.assert_allclose(result.scores, scores(panel, lung), atol=1e-9)

    partial = transfer(panel, load_cohort(-array[arms[:2]], scale="log")).markers
    assert list(partial["agrees"].fillna("")) == ["no", "no", "", "", ""]
    assert len(directions(partial).axes[0].get_yticks()) == 5


def test_a_platform_with_the_same_names_gets_an_auc_and_no_calls(panel, lung):
    prediction, result = apply_panel(panel, lung.expression[panel.markers] / 2 - 9, scale="log")
    assert (prediction.calls["call"] == "").all() and result.measures.at["auc", "estimate"] > 0.95


def test_the_lung_panel_on_a_real_array(mirror, command, tmp_path):
    status, out, error = command("predict", FIXTURE, "lung-array")
    assert (status, out) == (2, "") and "--cross-platform" in error
    _, out, error = command("predict", FIXTURE, "lung-array", "--cross-platform", "--out", tmp_path)
    table = pd.read_csv(StringIO(out))
    auc = roc_auc_score(load_cohort("lung-array").is_cancer, table["score"])
    assert table["call"].isna().all() and f"auc: {auc:.3f}" in error
    assert "cross-platform" in (tmp_path / "performance.csv").read_text()


def test_the_command_gives_reasons_and_keeps_names_as_text(panel, lung, command, tmp_path):
    values = lung.linear[panel.markers][:2].set_axis(["=A1", "007"]).mul([1, 999.9], axis=0)
    values.rename_axis("sample").to_csv(tmp_path / "new.csv")
    status, out, error = command("predict", FIXTURE, tmp_path / "new.csv", "--out", tmp_path / "o")
    assert status == 0 and out.splitlines()[1].startswith("'=A1,-1.2") and out.endswith("007,,\n")
    assert "No call for 007: its markers" in error
    assert {path.name for path in (tmp_path / "o").iterdir()} == {
        "calls.csv",
        "markers.png",
        "predict.json",
    }


def test_the_figure_shows_every_sample_on_every_marker(panel, lung):
    axes = markers_in_range(panel, predict(panel, lung)).axes
    assert [sum(len(points.get_offsets()) for points in ax.collections) for ax in axes] == [84] * 5


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda p: p.update(format=3, svm=None), "format 3.*upgrade"),
        (lambda p: p.pop("format"), "format"),
        (lambda p: p.pop("svm"), "model"),
        (lambda p: p["markers"].pop(), "each marker"),
        (lambda p: p["svm"]["coefficients"].pop(), "each support vector"),
        (lambda p: p["svm"]["support_vectors"][3].pop(), "each marker"),
        (lambda p: p["svm"].update(intercept=float("nan")), "svm.intercept"),
        (lambda p: p["preprocessing"].update(sds=[0] * 5), "preprocessing.sds"),
    ],
)
def test_a_newer_or_damaged_file_says_so(tmp_path, damage, cause):
    content = json.loads(FIXTURE.read_text())
    damage(content)
    (tmp_path / "panel.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match=f"panel.json.*{cause}"):
        Panel.load(tmp_path)


@pytest.mark.parametrize(
    "content", [b"", b"[1]", b"\x80\x04pickle", FIXTURE.read_bytes()[:999]], ids=len
)
def test_what_is_no_panel_is_refused(command, tmp_path, content):
    (tmp_path / "p.json").write_bytes(content)
    status, _, error = command("predict", tmp_path / "p.json", "lung")
    assert status == 2 and "damaged, or is no panel" in error


def test_another_classifier_cannot_be_saved():
    cohort = load_cohort(*study("log", n_mirnas=6), scale="log")
    selector = MOGASelector(classifier=GaussianNB(), n_runs=1, population=4, generations=1)
    with pytest.raises(InputError, match="default protocol and SVM"):
        Panel.from_fit(fit_cohort(selector, cohort), cohort)


def test_a_panel_can_be_annotated(command, tmp_path):
    assert command("annotate", FIXTURE, "--pathways", "hallmark", "--out", tmp_path)[0] == 0
    cancers = pd.read_csv(tmp_path / "cancers.csv").set_index(["name", "project"])
    assert cancers.loc["hsa-mir-183", "BRCA"]["agrees"] == "yes"
    assert "not independent" in cancers.loc["hsa-mir-183", "LUAD"]["evidence"]
