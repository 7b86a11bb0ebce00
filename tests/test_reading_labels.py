"""Classes, patients, sample sheets and scales."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import gmean

import mirlib
from mirlib import InputError
from mirlib.features.detection import detected
from mirlib.features.normalise import normalise
from mirlib.reading.sheet.vocabulary import meaning

MIRNAS = [f"hsa-miR-{i}" for i in range(1, 13)]
SAMPLES = [f"S{i}" for i in range(1, 7)]
LOG = pd.DataFrame(np.random.default_rng(1).uniform(2, 12, (6, 12)), SAMPLES, MIRNAS)
COUNTS = (2**LOG).round()
CT = 36 - LOG
GROUPS = ["normal", "tumour"] * 3
CANCER = [False, True] * 3
load_cohort = partial(mirlib.load_cohort, scale="log")  # invented values do not show it


def load(table, **options):
    return load_cohort(table.assign(group=GROUPS), **options)


@pytest.mark.parametrize(
    ("labels", "side"),
    [
        ("Normal|non-tumor|NonTumour|noncancerous|Solid Tissue Normal|healthy_control2", False),
        ("tumor-adjacent normal|cancer-free|adjacent non-tumorous liver", False),
        ("Primary Tumor|tumour_12|adenocarcinoma|non-small cell lung cancer", True),
        ("abnormal|not normal|benign tumor|pre-cancer|tumor adjacent|T|case|normal-like", None),
        ("normal tissue of cancer patient|positive control|adenoma", None),
    ],
)
def test_only_unmistakable_words_count(labels, side):
    assert {label: meaning(label) for label in labels.split("|")} == dict.fromkeys(
        labels.split("|"), side
    )


def test_unclear_labels_are_listed():
    table = LOG.assign(group=["NL", "HCC", "cirrhosis"] * 2, sex=[*"MF"] * 3)
    with pytest.raises(InputError, match=r"(?s)--labels.*group: NL \(2\), HCC \(2\).*sex: M"):
        load_cohort(table)
    cohort = load_cohort(table, normal="nl", cancer="HCC")
    assert cohort.is_cancer.to_dict() == {"S1": False, "S2": True, "S4": False, "S5": True}
    assert cohort.left_out == dict.fromkeys(["S3", "S6"], "group is cirrhosis")
    assert not load_cohort(table, require_labels=False).outcome.known.any()
    for options in ({"cancer": "HCC"}, {"normal": "NL", "cancer": "HCV"}):
        with pytest.raises(InputError, match="no column tells two classes apart"):
            load_cohort(table, **options)


def test_columns_that_disagree_are_not_chosen_between():
    with pytest.raises(InputError, match="disagree"):
        load(LOG.assign(status=GROUPS[::-1]))
    assert load(LOG.assign(family_history=GROUPS[::-1])).is_cancer.tolist() == CANCER


def test_options_match_numbered_names_and_patterns():
    table = LOG.set_axis(["N1", "T1", "N2", "T2", "N3", "T3"])
    assert load_cohort(table, normal="N", cancer="T*").is_cancer.tolist() == CANCER


@pytest.mark.parametrize("mark", "-.")
def test_barcodes_give_classes_and_patients(mark):
    ends = ["0001-11A", "0001-01A-1", "0001-01A-2", "0002-06A", "0002-01B", "0003-11A"]
    table = LOG.set_axis([f"TCGA-AB-{end}".replace("-", mark) for end in ends])
    sheet = pd.DataFrame({"bcr": ["TCGA-AB-0002", "TCGA-AB-0001"], "age": [70, 50]})
    cohort = load_cohort(table, sheet)
    assert cohort.is_cancer.tolist() == [False, True, True, True, False]
    assert cohort.patients.str[-1].tolist() == [*"11123"]
    assert cohort.samples["age"].tolist() == ["50", "50", "50", "70", ""]
    assert list(cohort.left_out.values()) == ["TCGA barcode is type 06"]


def test_patients_from_a_column():
    assert load(LOG.assign(Patient_ID=["a", "A", "b", "b", "", ""])).patients.nunique() == 4
    assert load(LOG.assign(who=[1, 1, 2, 2, 3, 3]), patients="who").patients.nunique() == 3
    with pytest.raises(InputError, match="no column 'whom'.*group"):
        load(LOG, patients="whom")


@given(st.permutations(range(6)))
def test_a_sheet_is_joined_by_name(order):
    sheet = pd.DataFrame({"class": GROUPS, "id": SAMPLES}).iloc[order]
    assert load_cohort(LOG, sheet).is_cancer.tolist() == CANCER


@pytest.mark.parametrize(
    "text",
    [
        "S2,tumour\nS1,normal\nS9,normal\n",
        "Our samples\n\nid;class;note\ns2;tumour;a, b\ns1;normal\n",
        'class\tage\n"S2"\ttumour\t5\n"S1"\tnormal\t6\n',
    ],
)
def test_sheets_as_people_write_them(tmp_path, text):
    (tmp_path / "sheet.txt").write_text(text)
    cohort = load_cohort(LOG, tmp_path / "sheet.txt")
    assert cohort.is_cancer.to_dict() == {"S1": False, "S2": True}
    assert list(cohort.left_out) == SAMPLES[2:]


def test_row_numbers_are_not_taken_for_sample_numbers():
    sheet = pd.DataFrame({"row": range(1, 7), "sample": range(6, 0, -1), "class": GROUPS})
    table = LOG.set_axis(pd.Index(list(range(1, 7)), name="sample"))
    assert load_cohort(table, sheet).is_cancer.tolist() == CANCER[::-1]
    with pytest.raises(InputError, match="--sheet-id"):
        load_cohort(table, sheet.rename(columns={"sample": "tube"}))
    with pytest.raises(InputError, match="does not name its samples"):
        load_cohort(LOG.reset_index(drop=True), sheet)


def test_a_sheet_that_does_not_fit():
    with pytest.raises(InputError, match="does not match"):
        load_cohort(LOG, pd.DataFrame({"id": [*"abcdef"], "class": GROUPS}))
    with pytest.raises(InputError, match="duplicate sample names.*S1"):
        load_cohort(LOG, pd.DataFrame({"id": ["S1", *SAMPLES[:5]], "class": GROUPS}))


def test_each_scale_ends_in_log2():
    cpm = COUNTS.div(COUNTS.sum(axis=1), axis=0) * 1e6
    for table, scale, expected in [
        (COUNTS.assign(POS_A=9999), "counts", np.log2(cpm + 1)),
        (2**LOG, "linear", np.log2(2**LOG + 1)),
        (LOG, "log", LOG),
    ]:
        cohort = load(table, scale=scale)
        assert cohort.scale == scale
        np.testing.assert_allclose(cohort.expression, expected)
    np.testing.assert_allclose(load(2 ** (LOG - 14), scale="linear").expression, LOG - 14, atol=0.1)


def test_a_scale_in_doubt_is_asked_for_and_a_wrong_one_refused():
    with pytest.raises(InputError, match="--scale ct"):
        load(CT, scale=None)
    for table, scale in ((COUNTS, "log"), (LOG - 5, "counts"), (LOG - 5, "ct"), (COUNTS, "ct")):
        with pytest.raises(InputError, match="does not fit"):
            load(table, scale=scale)


def test_ct_below_detection_is_one_floor_and_no_gap():
    table = CT.astype(object).assign(**{MIRNAS[0]: ["Undetermined", 40, 41.5, 40, 40, 40]})
    cohort = load(table, scale=None, references="global")
    assert cohort.references == tuple(MIRNAS[1:])
    reliable = CT[MIRNAS[1:]]
    expected = reliable.rsub(reliable.mean(axis=1), axis=0)
    np.testing.assert_allclose(cohort.expression[MIRNAS[1:]], expected)
    assert set(cohort.expression[MIRNAS[0]]) == {cohort.floor}
    assert not detected(cohort.expression.to_numpy(), np.array(CANCER))[0]
    assert load(CT.assign(**{MIRNAS[0]: 35}), scale="ct", references="global").ct_limit == 35


def test_named_references_normalise_and_are_no_markers():
    u6 = np.array([20, 21, 22, 23, 24, 40])
    cohort = load(CT.assign(**{"U6 snRNA-001973": u6}), scale="ct", references="U6")
    np.testing.assert_allclose(cohort.expression, CT.rsub(u6, axis=0)[:5])
    assert list(cohort.left_out) == ["S6"]
    few = COUNTS.iloc[:, :5]
    with pytest.raises(InputError, match="only 5 miRNAs"):
        load(few, scale="counts")
    expected = few.iloc[:, 2:].div(gmean(few.iloc[:, :2], axis=1), axis=0) * 1e4
    np.testing.assert_allclose(
        load(few, scale=None, references=["miR-1", "hsa-miR-2"]).linear, expected
    )


@given(st.sampled_from(["counts", "linear", "log", "ct"]), st.integers(0, 5), st.integers(0, 99))
def test_no_sample_depends_on_another(scale, row, seed):
    rng = np.random.default_rng(seed)
    values = CT.mask(rng.random(CT.shape) < 0.1).mask(rng.random(CT.shape) < 0.1, -np.inf)
    values.columns = [*MIRNAS[:11], MIRNAS[0]]
    references = MIRNAS[:6] if scale == "ct" else ()
    together, alone = (normalise(v, scale, references)[0] for v in (values, values.iloc[[row]]))
    pd.testing.assert_frame_equal(together.iloc[[row]], alone)


def test_repeats_are_averaged():
    table = pd.concat([LOG, LOG[MIRNAS[:1]].add(2).mask(LOG.iloc[:, :1] > 7)], axis=1)
    expected = LOG[MIRNAS[0]] + (LOG[MIRNAS[0]] <= 7)
    np.testing.assert_allclose(load(table, repeated_names="mean").expression[MIRNAS[0]], expected)


def test_exclusions_are_recorded():
    table = COUNTS.mul([1, 1, 0.01, 1, 1, 1], axis=0).round()
    cohort = load(table, scale="counts", min_depth=1000, exclude="S6")
    assert cohort.left_out == {"S6": "excluded by name", "S3": "fewer than 1,000 reads"}
    with pytest.raises(InputError, match="no sample 'S7'"):
        load(table, exclude="S7")
    with pytest.raises(InputError, match="no read counts"):
        load(LOG, min_depth=1000)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16"])
@pytest.mark.parametrize("label", ["Contrôle", "São", "Søren", "sain – 5 µg"])
def test_accented_labels_survive_a_spreadsheets_encoding(tmp_path, encoding, label):
    rows = [f"S{i},{label if i % 2 else 'Tumeur'},{i}.5,3.25\n" for i in range(6)]
    (tmp_path / "a.csv").write_text("".join(["sample,group,miR-1,miR-2\n", *rows]), encoding)
    cohort = load_cohort(tmp_path / "a.csv", normal=label, cancer="Tumeur", scale="log")
    assert cohort.is_cancer.tolist() == [True, False] * 3
