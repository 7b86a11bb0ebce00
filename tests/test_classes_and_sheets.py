"""Named classes, labels that must not be guessed, patients, and sheets with pipelines' names."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mirlib import InputError, MOGASelector, load_cohort
from mirlib.panel.model import Panel
from mirlib.panel.predict import predict
from mirlib.procedure import fit_cohort
from mirlib.reading.load import read_source
from mirlib.reading.sheet.vocabulary import meaning

CASES = Path(__file__).parent / "cases"
SAMPLES = [f"S{i}" for i in range(1, 7)]
LOG = pd.DataFrame(np.random.default_rng(1).uniform(2, 12, (6, 12)), SAMPLES).add_prefix("miR-1")
GROUPS = ["normal", "tumour"] * 3
CANCER = [False, True] * 3
BARCODES = [f"TCGA-AB-000{i}-{kind}A" for i in range(3) for kind in ("11", "01")]


def load(columns, names=SAMPLES, **options):
    sheet = pd.DataFrame({"id": names} | columns)
    return load_cohort(LOG.set_axis(names), sheet, scale="log", **options)


@pytest.mark.parametrize("names", [["Negative", "Positive"], ["None", "a, b"], ["-", "+"], [1, 0]])
def test_classes_keep_their_names_and_order(names):
    cohort = load({"er": names * 3}, classes=names)
    assert cohort.classes.names == list(cohort.classes.calls) == list(map(str, names))
    assert cohort.outcome.y.tolist() == CANCER
    assert not cohort.classes.versus_normal


def test_any_number_of_classes_is_read():
    table = LOG.set_axis(["LumA1", "Her2_1", "Basal_1", "LumA2", "Basal_2", "other"])
    reading = read_source(table, classes=["basal", "luma", "Her2"])
    assert reading.outcome.names == ["Basal", "LumA", "Her2"]
    assert reading.outcome.strata.codes.tolist() == [1, 2, 0, 1, 0, -1]


@pytest.mark.parametrize(
    ("normal", "cancer", "names", "versus_normal"),
    [
        ("healthy", "tumour", ["normal", "cancer"], True),
        ("adjacent", "tumour", ["adjacent", "tumour"], True),
        ("Negative", "Positive", ["Negative", "Positive"], False),
        ("tumour", "healthy", ["tumour", "healthy"], False),
    ],
)
def test_normal_and_cancer_name_only_what_means_that(normal, cancer, names, versus_normal):
    classes = load({"group": [normal, cancer] * 3}, normal=normal, cancer=cancer).classes
    assert (classes.names, classes.versus_normal) == (names, versus_normal)
    assert classes.calls == ("normal", "cancer")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"classes": ["a", "b"], "normal": "a"}, "not both"),
        ({"classes": "a,b"}, "two or more"),
        ({"classes": ["a", "A"]}, "two or more"),
        ({"classes": ["a", "*"]}, "no column tells"),
        ({"classes": ["a", "b"]}, "disagree"),
    ],
)
def test_classes_that_cannot_be_compared(options, message):
    with pytest.raises(InputError, match=message):
        load({"er": [*"ababab"], "pr": [*"aaabbb"]}, **options)


def test_a_word_within_a_label_is_not_its_meaning():
    unknown = (
        "paracarcinoma|tumor absent|non-adenocarcinoma|tumor-distant|peritumoral|tumor (-)|cancer?"
        "|Wilms control siRNA|tumor 5cm|post-cancer|cancer-associated fibroblast|low normal"
    )
    assert {meaning(label) for label in unknown.split("|")} == {None}
    known = {"P3_Tumor": True, "ccRCC": True, "SCC patient, non-cancerous": False}
    assert {label: meaning(label) for label in known} == known
    with pytest.raises(InputError, match="not evident(?s:.*)tumor-distant"):
        load_cohort(CASES / "tumor-distant-label" / "t.csv")


@pytest.mark.parametrize("beside", ["adjacent", "paracarcinoma", "N", "normal liver margin"])
def test_a_patients_disease_does_not_make_adjacent_tissue_cancer(beside):
    disease = ["healthy"] * 2 + ["liver cancer"] * 4
    with pytest.raises(InputError, match="disagree(?s:.*)tissue"):
        load({"disease": disease, "tissue": ["liver", "liver", beside, "T", beside, "T"]})


def test_columns_about_something_else_raise_no_question():
    others = {"disease": "lung cancer", "bmi": ["normal"] * 3 + ["high"] * 3}
    others["diagnosis"] = ["adenocarcinoma"] * 2 + ["squamous cell carcinoma"] * 4
    assert load({"tissue": GROUPS} | others).outcome.y.tolist() == CANCER


def test_barcodes_do_not_overrule_labels():
    assert load({"group": GROUPS}, BARCODES).outcome.y.tolist() == CANCER
    swapped = {"group": [*GROUPS[:4], "tumour", "normal"]}
    with pytest.raises(InputError, match="disagree(?s:.*)TCGA barcode"):
        load(swapped, BARCODES)
    assert load(swapped, BARCODES, labels="group").outcome.y.tolist()[4:] == [True, False]


@pytest.mark.parametrize(
    ("heading", "labels", "others", "patients"),
    [
        ("subject", ["healthy", "cancer"], {}, 6),
        ("subject", ["normal", "cancer"], {}, 6),
        ("patient", ["control", "cancer"], {}, 6),
        ("patient", ["normal", "tumour"], {"age": [50, 61, 47, 70, 66, 52]}, 6),
        ("patient", ["normal", "tumour"], {}, 3),
        ("subject", ["adjacent normal", "tumour"], {}, 3),
        ("subject", ["healthy", "tumour"], {"age": [50, 50, 47, 47, 66, 66]}, 3),
    ],
)
def test_numbers_that_restart_in_each_class(heading, labels, others, patients):
    columns = {"group": labels * 3, heading: [1, 1, 2, 2, 3, 3]} | others
    assert load(columns).patients.nunique() == patients
    assert load(columns, patients=heading).patients.nunique() == 3


def test_pairs_in_doubt_are_asked_about():
    columns = {"group": GROUPS, "subject": [1, 1, 2, 2, 3, 3]}
    with pytest.raises(InputError, match="restart.*--patients sample"):
        load(columns)
    assert load(columns, patients="sample").patients.nunique() == 6
    assert load({"group": GROUPS, "patient_barcode": [*"aabbcc"]}).patients.nunique() == 3


@pytest.mark.parametrize(
    ("source", "sheet"),
    [
        ("join-pipeline-suffix/mature_counts.csv", "join-pipeline-suffix/samples.csv"),
        ("join-geo-rcc/raw", "join-geo-rcc/series_matrix.txt"),
    ],
)
def test_pipelines_files_join_their_sheets(source, sheet):
    cohort = load_cohort(CASES / source, CASES / sheet)
    assert cohort.outcome.y.tolist() == [False] * 3 + [True] * 3
    assert any("a tail was set aside" in note for note in cohort.notes)


def join(samples, ids):
    sheet = pd.DataFrame({"id": ids, "row": [f"row {i}" for i in range(len(ids))]})
    return read_source(LOG[: len(samples)].set_axis(samples), sheet).samples["id"].tolist()


@pytest.mark.parametrize("theirs", ["{}", "fastq/{}_R1.fastq.gz"])
@pytest.mark.parametrize(
    "ours", ["{}", "/data/run 1/{}.bam", r"C:\runs\{}.RCC", "{}_S10_L001_R1_001.mature"]
)
def test_folders_and_tails_are_set_aside_on_either_side(ours, theirs):
    names = ["S10", "S1", "S1_2", "S2"]
    ids = [theirs.format(name) for name in names]
    assert join([ours.format(name) for name in names], [*ids[::-1], "S100"]) == ids


@pytest.mark.parametrize(
    ("samples", "ids", "message"),
    [
        (["S10.bam", "S20.bam"], ["S1", "S2"], r"Nearest.*S10.bam \(data\) and S1 \(sheet\)"),
        (["P1_tumour", "P2_tumour"], ["P1_normal", "P2_normal"], "no column names"),
        (["A_L001.bam", "A_L002.bam", "B.bam"], ["A", "B"], "share one"),
        (["A_1.bam", "B.bam"], ["A", "A_1", "B"], "several rows"),
        (["A1.bam", "B1.bam"], ["A1", "B-1"], r"B1.bam \(data\) and B-1 \(sheet\)"),
    ],
)
def test_a_join_in_doubt_is_refused(samples, ids, message):
    with pytest.raises(InputError, match=message):
        join(samples, ids)


def test_predict_finds_a_panels_own_classes():
    rng, status = np.random.default_rng(0), np.array(["Negative", "Positive"] * 12)
    levels = rng.normal(8, 0.3, (24, 12)) + np.outer(status == "Positive", np.arange(12) == 0) * 3
    table = pd.DataFrame(levels, [f"S{i}" for i in range(24)], LOG.columns).assign(er=status)
    cohort = load_cohort(table, scale="log", classes=["Negative", "Positive"])
    selector = fit_cohort(MOGASelector(n_runs=1, generations=1, random_state=0, n_jobs=1), cohort)
    panel = Panel.from_fit(selector, cohort)
    for new in (table.assign(tissue="tumour"), table[1::2].rename(columns={"er": "status"})):
        found = predict(panel, new, scale="log").table()
        assert found["label"].tolist() == found["call"].tolist() == table["er"][new.index].tolist()
    assert predict(panel, table, scale="log").summary()[-1] == "Labels from er."
    torn = predict(panel, table.assign(pr=status[::-1]), scale="log")
    assert not torn.outcome.known.any()


def test_a_heading_is_not_taken_for_a_missing_samples_row():
    assert join(["id_1", "id_2", "id_3"], ["id_1", "id_2"]) == ["id_1", "id_2", ""]


def test_inspect_asks_about_labels_that_seem_clear_and_are_not(command):
    table = CASES / "tumor-distant-label" / "t.csv"
    status, _, error = command("inspect", table)
    assert status == 2 and "tumor-distant" in error and "--normal" in error
    assert command("inspect", table, "--normal", "tumor-distant")[0] == 0
