"""What instruments, pipelines and portals write, in their layouts and with made-up numbers."""

import numpy as np
import pandas as pd
import pytest

from mirlib import InputError, load_cohort
from mirlib.features.normalise import merge_repeats
from mirlib.reading.accounts import accounts
from mirlib.reading.load import read_source

NONE = -np.inf


@pytest.fixture
def write(tmp_path):
    def written(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    return written


def test_a_checked_box_excludes_a_well_and_an_unknown_word_is_a_question(write):
    text = (
        "Position\tSample Name\tGene Name\tCq\tExcluded\tSample Type\n"
        "A1\ta\tmiR-21\t25.5\tUnchecked\tUnknown\nA2\ta\tmiR-21\t9\tChecked\tUnknown\n"
    )
    assert read_source(write("run.txt", text)).values.to_numpy().tolist() == [[25.5]]
    with pytest.raises(InputError, match="line 3, column Excluded: 'maybe'"):
        read_source(write("run.txt", text.replace("Checked", "maybe")))


@pytest.mark.parametrize("mark", [",", ";", "\t", ", "])
def test_biomark_has_a_header_of_several_lines_and_calls_each_curve(write, mark):
    text = (
        "Export Type,Table Results\n\nAbout,About,About,About,About,Dye,Dye\n"
        "Chamber,Sample,Sample,Dye,Dye,Ct,Ct\nID,Name,Type,Name,Type,Value,Call\n"
        "S1-A1,a,Unknown,miR-21,Test,11.5,Pass\nS1-A2,a,Unknown,miR-21,Test,12.5,Pass\n"
        "S1-A3,a,Unknown,miR-21,Test,29,Fail\nS2-A1,b,Unknown,miR-21,Test,999,Fail\n"
        "S3-A1,ten,Standard,miR-21,Test,8,Pass\n"
    )
    reading = read_source(write("chip.csv", text.replace(",", mark)))
    assert reading.scale == "ct"
    np.testing.assert_equal(reading.values.to_numpy(), [[11.5, 12.5], [NONE, np.nan]])


@pytest.mark.parametrize(
    "header", ["Well,Well Name,Well Type,Target,Cq (∆Rn)", "Well,Sample name,Sample type,Gene,Ct"]
)
def test_a_wells_type_sets_standards_aside(write, header):
    wells = "\nA1,a,Unknown,miR-21,25\nA2,b,Unknown,miR-21,No Cq\nA3,ten,Standard,miR-21,9\n"
    reading = read_source(write("run.csv", header + wells))
    assert reading.values.to_dict() == {"miR-21": {"a": 25, "b": NONE}}


def test_a_users_own_sample_type_may_call_patients_controls(write):
    text = "Sample,Sample Type,Target,Ct\na,negative control,miR-21,25\nb,tumour,miR-21,22\n"
    assert list(read_source(write("ct.csv", text)).values.index) == ["a", "b"]


@pytest.mark.parametrize("header", ["count,rpm", "uniqueReadCount,totalReadCount"])
def test_one_samples_measures_are_not_samples(write, header):
    path = write("one.csv", f"miRNA,{header}\nmiR-21,10,100\nmiR-16,50,700\nmiR-1,3,4\n")
    with pytest.raises(InputError, match="measures of one sample"):
        read_source(path)
    assert read_source(path, sample_columns=header.split(",")[1:]).values.shape == (1, 3)


def test_a_folder_for_each_sample_with_several_measures_of_what_was_seen(write, tmp_path):
    header = "name\tunique reads\tread count\n"
    write("run/a/mature.txt", header + "miR-21\t9\t900\nmiR-16\t4\t70\nmiR-1\t1\t1\n")
    write("run/b/mature.txt", header + "miR-16\t7\t500\nmiR-21\t1\t2\n")
    with pytest.raises(InputError, match="measures unique reads, read count"):
        read_source(tmp_path / "run")
    reading = read_source(tmp_path / "run", sample_columns=["read count"])
    assert reading.values.T.to_dict("list") == {"a": [900, 70, 1], "b": [2, 500, 0]}
    assert "unique reads" in [item.name for item in reading.aside]
    assert any("has no reads" in note for note in reading.notes)


@pytest.mark.parametrize(
    "second",
    [
        "miR-21,800\nmiR-16,3\n",  # cut short
        "miR-16,800\nmiR-21,0\n",  # lists zeros, so it should list all
        "miR-16,800\nmiR-21,300\n",  # lacks its low end
        "miR-16,8.5\nmiR-21,3.5\n",  # logarithms
    ],
)
def test_a_lacking_name_is_no_zero_without_evidence(write, tmp_path, second):
    write("run/a.csv", "miR-21,900\nmiR-16,70\nmiR-1,1\n")
    write("run/b.csv", second)
    with pytest.raises(InputError, match="truncated"):
        read_source(tmp_path / "run")


def test_numbers_in_the_margin_are_no_sample(write):
    rows = [f"miR-{i},{100 + i},{300 + i * i},," for i in range(1, 101)]
    rows[3] += "47"
    cohort = load_cohort(write("t.csv", "\n".join(["miRNA,a,b,,", *rows])), require_labels=False)
    assert list(cohort.expression.index) == ["a", "b"]
    assert accounts(cohort).query("role == 'dropped'")["names"].tolist() == [["column 5"]]


def test_a_sheet_may_have_one_column_a_sample(write):
    table = write("t.csv", "miRNA,a,b,c\nmiR-21,1.5,2,3\nmiR-16,4,5,6\n")
    sheet = write("s.tsv", "attribute\tc\ta\tb\ngroup\ttumour\tnormal\tnormal\nage\t50\t60\t70\n")
    cohort = load_cohort(table, sheet, scale="log")
    assert cohort.is_cancer.tolist() == [False, False, True]


@pytest.mark.parametrize("heading", ["SUBJID", "pt_id", "MouseID", "animal"])
def test_short_headings_and_animals_name_the_patients(heading):
    table = pd.DataFrame({"miR-21": [1.5, 2, 3, 4], heading: ["k7", "k9"] * 2})
    assert read_source(table).patients.nunique() == 2


def test_housekeeping_probes_are_controls():
    table = pd.DataFrame({"miR-21": [5, 6], "miR-16": [7, 8], "HK_PPIA": [9, 9]}, ["a", "b"])
    assert read_source(table).controls == {"HK_PPIA"}


def test_na_is_no_reads_beside_an_accession_of_a_further_locus(write):
    text = "Gene\tTCGA-AA-0001-01\tTCGA-AA-0001-11\nhsa-miR-21-5p|MIMAT0000076_1\t9.5\tNA\n"
    assert read_source(write("t.txt", text)).values["hsa-miR-21-5p"].tolist() == [9.5, NONE]


def test_log10_may_dip_below_zero_after_a_batch_correction():
    levels = np.log10(load_cohort("lung").linear.iloc[::10] + 0.9)
    assert load_cohort(levels, require_labels=False).scale == "log10"


@pytest.mark.parametrize(
    ("name", "is_marker"),
    [
        ("miR-451a/miR-23a", False),
        ("hsa-miR-21-5p/hsa-miR-375", False),
        ("miR-9 to miR-7 ratio", False),
        ("hsa-miR-17-5p/106a-5p", True),
        ("hsa-miR-17-5p/hsa-miR-106a-5p", True),
        ("hsa-miR-221-3p/hsa-miR-222-3p", True),
    ],
)
def test_a_ratio_beside_single_mirnas_is_no_marker(name, is_marker):
    names = ["miR-21-5p", "miR-375", "miR-221-3p", "miR-222-3p", "miR-17-3p", "miR-106a-3p", name]
    reading = read_source(pd.DataFrame(np.arange(10.5, 24).reshape(2, 7), ["a", "b"], names))
    assert (name in reading.values, name in reading.samples) == (is_marker, not is_marker)


def test_a_table_of_ratios_alone_keeps_them():
    table = pd.DataFrame({"miR-451a/miR-23a": [1.5, 2], "miR-21/miR-16": [3, 4]}, ["a", "b"])
    assert read_source(table).values.shape == (2, 2)


SOFT_SAMPLE = (
    "^SAMPLE = {}\n!sample_table_begin\nID_REF\tVALUE\n"
    "miR-21\t900\nmiR-21\t20\nmiR-16\t70\n!sample_table_end\n"
)
REPEATS = {
    "gct": "#1.2\n3\t2\nName\tDescription\ta\tb\n"
    "p1\tmiR-21\t900\t900\np2\tmiR-21\t20\t20\np3\tmiR-16\t70\t70\n",
    "matrix": "!Sample_geo_accession\ta\tb\n!series_matrix_table_begin\nID_REF\ta\tb\n"
    "miR-21\t900\t900\nmiR-21\t20\t20\nmiR-16\t70\t70\n!series_matrix_table_end\n",
    "soft": SOFT_SAMPLE.format("a") + SOFT_SAMPLE.format("b"),
    "long": "sample,miRNA,count\n"
    + "".join(f"{s},miR-21,900\n{s},miR-21,20\n{s},miR-16,70\n" for s in "ab"),
}


@pytest.mark.parametrize("form", REPEATS)
def test_repeats_far_apart_are_a_question_in_every_form(write, form):
    path = write("levels.txt", REPEATS[form])
    with pytest.raises(InputError, match="too far apart for replicates"):
        read_source(path)
    assert read_source(path, repeated_names="sum").values.loc["b"].tolist() == [920, 70]
    both = read_source(path, repeated_names="mean").values
    assert merge_repeats(both).loc["b", "miR-21"] == 460


def test_an_arrays_probes_may_differ_in_level_but_logarithms_are_never_summed(write):
    path = write("levels.gct", REPEATS["gct"].replace("900", "12.5").replace("0", ".5"))
    assert read_source(path).values.shape == (2, 3)
    with pytest.raises(InputError, match="cannot be summed"):
        read_source(path, repeated_names="sum")
