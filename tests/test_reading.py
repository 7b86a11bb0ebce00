"""Tables as users save them give the clean table's cohort, or one clear message."""

import bz2
import gzip
import json
import lzma
import tarfile
import zipfile
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mirlib
from mirlib import InputError
from mirlib.names.spelling import clean_name
from mirlib.reading import limits
from mirlib.reading.load import read_source
from mirlib.reading.text import files
from mirlib.reading.text.cells import BELOW_DETECTION, TEXT, number
from mirlib.reading.text.grid import text_grid

SAMPLES = ["normal_1", "normal_2", "normal_3", "tumor_1", "tumor_2", "tumor_3"]
MIRNAS = [f"hsa-miR-{i}-5p" for i in range(101, 113)]
LEVELS = pd.DataFrame(np.random.default_rng(0).uniform(2, 12, (12, 6)).round(2), MIRNAS, SAMPLES)
CLEAN = LEVELS.to_csv(index_label="miRNA")
HEADER, *ROWS = CLEAN.splitlines()
ANNOTATED = LEVELS.assign(chr="chr1", start=np.arange(12) * 1000, length=22, note="mature, human")
GERMAN = LEVELS.to_csv(sep=";", decimal=",")
load_cohort = partial(mirlib.load_cohort, scale="log")  # invented values do not show it


@pytest.fixture
def save(tmp_path):
    def write(content, name="table.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


def assert_clean(cohort):
    pd.testing.assert_frame_equal(cohort.expression.loc[SAMPLES], LEVELS.T, check_names=False)
    assert len(cohort) == 6
    assert cohort.is_cancer[SAMPLES].tolist() == [False] * 3 + [True] * 3


VARIANTS = {
    "clean": CLEAN,
    "tabs": LEVELS.to_csv(sep="\t"),
    "spaces and no corner": LEVELS.to_csv(sep=" ", index_label=False, quoting=2),
    "no corner": LEVELS.to_csv(sep="\t", index_label=False),
    "row numbers": LEVELS.reset_index(names="miRNA").to_csv(),
    "samples in rows": LEVELS.T.to_csv(),
    "samples in rows, no corner": LEVELS.T.to_csv(index_label=False),
    "samples in rows, covariates": LEVELS.T.assign(age=range(50, 56), batch=[1, 2] * 3).to_csv(),
    "decimal commas": GERMAN,
    "quoted decimal commas": LEVELS.to_csv(decimal=","),
    "Excel's hint": f"sep=;\n{GERMAN}",
    "titles": f'Levels of miR-21, and more\n# 5" slides\n\nExported by,lab 2\n{CLEAN}',
    "padded titles": f"Table S1: miR-21,,,,,,\n,,,,,,\n{CLEAN},,,,,,\nSource: our lab,,,,,,\n",
    "commented header": f"#{CLEAN}",
    "empty rows": "\n".join([HEADER, "", *ROWS[:4], "   ", ",,,,,,", "# half", *ROWS[4:], "", ""]),
    "code fence": f"```csv\n{CLEAN}```\n",
    "annotation": ANNOTATED.to_csv(),
    "annotation first": ANNOTATED.iloc[:, ::-1].to_csv(),
    "statistics": LEVELS.assign(logFC=1.5, **{"P.Value": 0.01, "Mean": 7.0}).to_csv(),
    "totals": f"{CLEAN}Total,1,2,3,4,5,6\n",
    "controls": f"{CLEAN}U6 snRNA,1,2,3,4,5,6\ncel-miR-39-3p,1,2,3,4,5,6\nPOS_A,1,2,3,4,5,6\n",
    "trailing separators": "\n".join([HEADER, *(f"{row}," for row in ROWS)]),
    "spaces after commas": CLEAN.replace(",", ", "),
    "names last": LEVELS.reset_index(names="miRNA").iloc[:, ::-1].to_csv(index=False),
    "R's dots": CLEAN.replace("-", "."),
    "Windows": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "UTF-16": LEVELS.to_csv(sep="\t").encode("utf-16"),
    "Latin-1": f"Größe der Proben in µl\n{GERMAN}".encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "long": LEVELS.stack().rename_axis(["miRNA", "Sample"]).rename("Value").to_csv(),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_variant_gives_the_clean_cohort(save, variant):
    assert_clean(load_cohort(save(VARIANTS[variant])))


@pytest.mark.parametrize("frame", [LEVELS, LEVELS.T, LEVELS.T.reset_index(names="sample")])
def test_a_data_frame_is_read_and_left_alone(frame):
    before = frame.copy()
    assert_clean(load_cohort(frame))
    pd.testing.assert_frame_equal(frame, before)


def test_archives(save, tmp_path):
    path = save(CLEAN)
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(path, "study/table.csv")
        archive.writestr("__MACOSX/._table.csv", "x")
    with tarfile.open(tmp_path / "a.tar.gz", "w:gz") as archive:
        archive.add(path, "table.csv")
        archive.add(save("x", "MANIFEST.txt"), "MANIFEST.txt")
    assert_clean(load_cohort(tmp_path / "a.zip"))
    assert_clean(load_cohort(tmp_path / "a.tar.gz"))


def test_a_workbook_with_its_sheet_inside(tmp_path):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        sheet = pd.DataFrame({"id": SAMPLES, "patient": [1, 2, 3] * 2})
        sheet[::-1].to_excel(book, sheet_name="samples", index=False)
        LEVELS.to_excel(book, sheet_name="log2", startrow=2, startcol=1)
    cohort = load_cohort(path, sheet=path)
    assert_clean(cohort)
    assert cohort.patients.tolist() == ["1", "2", "3"] * 2
    with pd.ExcelWriter(path, mode="a") as book:
        (2**LEVELS).to_excel(book, sheet_name="raw")
    with pytest.raises(InputError, match="log2, raw.*--worksheet"):
        load_cohort(path)
    assert_clean(load_cohort(path, worksheet="log2"))


@pytest.mark.parametrize(
    "header",
    [
        "miRNA,007,8,9,10,11,12\nclass,Normal,Normal,Normal,Tumor,Tumor,Tumor",
        "class,Normal,Normal,Normal,Tumor,Tumor,Tumor\nmiRNA,007,8,9,10,11,12",
        ",Normal,,,Tumor,,\nmiRNA,007,8,9,10,11,12",
        "miRNA,007,8,9,10,11,12\ncancer,0,0,0,1,1,1",
    ],
)
def test_labels_in_header_rows_and_numbers_for_names(save, header):
    cohort = load_cohort(save("\n".join([header, *ROWS])))
    assert list(cohort.expression.index) == ["007", "8", "9", "10", "11", "12"]
    assert cohort.is_cancer.tolist() == [False] * 3 + [True] * 3
    assert list(cohort.expression) == MIRNAS


def test_a_label_column_is_no_marker_among_unknown_features(save):
    table = LEVELS.T.set_axis([f"f{i}" for i in range(12)], axis=1).assign(target=[0, 1] * 3)
    cohort = load_cohort(save(table.to_csv(index=False)), labels="target", normal=0, cancer=1)
    np.testing.assert_array_equal(cohort.expression, LEVELS.T)
    assert cohort.is_cancer.tolist() == [False, True] * 3


@pytest.mark.parametrize("gap", ["", "NA", "null", "-", "#N/A", "#DIV/0!", "n/a", " NaN "])
def test_gaps_stay_gaps(save, gap):
    cohort = load_cohort(save(CLEAN.replace(f",{LEVELS.iloc[0, 0]},", f",{gap},", 1)))
    assert np.argwhere(cohort.expression.isna()).tolist() == [[0, 0]]


def test_thousands_are_read_or_asked_about(save):
    counts = (2**LEVELS).round().astype(int)
    grouped = counts.map("{:,}".format)
    expected = load_cohort(counts, scale="counts").linear
    pd.testing.assert_frame_equal(
        load_cohort(save(grouped.to_csv()), scale="counts").linear, expected
    )
    german = save(grouped.to_csv(sep=";").replace(",", "."))
    with pytest.raises(InputError, match="decimals or thousands.*--decimal"):
        load_cohort(german)
    pd.testing.assert_frame_equal(load_cohort(german, decimal=",", scale="counts").linear, expected)


BAD = {
    "is empty": "\n\n",
    "no rows of values": HEADER,
    "line 13: 4 cells": CLEAN[: CLEAN.rindex(ROWS[-1])] + ",".join(ROWS[-1].split(",")[:4]),
    "line 2: 8 cells": CLEAN.replace(ROWS[0], f"{ROWS[0]},3"),
    "truncated or damaged": gzip.compress(CLEAN.encode())[:-30],
    "web page": "<!DOCTYPE html><html>404</html>",
    "duplicate sample names: tumor_1": CLEAN.replace("tumor_2", "tumor_1"),
    "duplicate sample names: normal_1": LEVELS.T.rename({"normal_2": "normal_1"}).to_csv(),
    "line 2, column 2.*'about 8": CLEAN.replace(f",{LEVELS.iloc[0, 0]}", ",about 8", 1),
    "line 3, column 2.*'inf'": LEVELS.T.replace(LEVELS.iloc[0, 1], np.inf).to_csv(),
    "only one class": LEVELS.iloc[:, :3].T.assign(group="normal").to_csv(),
    "no header": "\n".join(ROWS),
    "no miRNA names": LEVELS.to_csv(index=False),
    "column 4: a sample's name is missing": CLEAN.replace("normal_3", ""),
    "column 2: a sample's name is missing": CLEAN.replace("normal_3,", ""),
    "neither text nor a workbook|no table": np.random.default_rng(0).bytes(5000),
}


@pytest.mark.parametrize("message", BAD)
def test_bad_input_gets_one_message_that_names_the_file(save, message):
    with pytest.raises(InputError, match=message) as caught:
        load_cohort(save(BAD[message]))
    assert "table.csv" in str(caught.value)


@pytest.mark.parametrize(("what", "most"), [("samples", 5), ("features", 11), ("cells", 50)])
def test_limits(save, monkeypatch, what, most):
    monkeypatch.setitem(limits.LIMITS, what, most)
    with pytest.raises(InputError, match=f"limit is {most} {what}"):
        load_cohort(save(CLEAN))


def test_a_packed_file_is_measured_before_it_is_kept(save, monkeypatch):
    monkeypatch.setattr(files, "TRUSTED", 100)
    assert_clean(load_cohort(save(gzip.compress(CLEAN.encode()))))
    monkeypatch.setitem(limits.LIMITS, "bytes unpacked", 10_000)
    with pytest.raises(InputError, match="bytes unpacked"):
        load_cohort(save(gzip.compress(b"0," * 10_000)))


@given(
    st.lists(st.lists(st.floats(-1e9, 1e9) | st.none(), min_size=3, max_size=3), min_size=1),
    st.sampled_from([(",", "."), ("\t", "."), (";", ","), (",", ",")]),
    st.sampled_from([0, 1]),
)
def test_numbers_survive_any_separator(rows, marks, quoting):
    table = pd.DataFrame(rows, [f"miR-{i}" for i in range(len(rows))], [*"abc"], dtype=float)
    text = table.to_csv(sep=marks[0], decimal=marks[1], quoting=quoting, float_format="%.9e")
    grid = text_grid("t", text, marks[1])
    np.testing.assert_allclose(grid.numbers[1:, 1:], table, rtol=1e-8, atol=1e-300)
    assert grid.column(0)[1:] == list(table.index)


@given(st.integers(0, len(CLEAN)), st.text('\t\n,;"#x1. -', max_size=4), st.integers(0, 40))
def test_damage_changes_no_value_outside_its_lines(tmp_path_factory, place, inserted, removed):
    path = tmp_path_factory.getbasetemp() / "damaged.csv"
    damaged = CLEAN[:place] + inserted + CLEAN[place + removed :]
    path.write_text(damaged)
    try:
        values = read_source(path).values
    except InputError as error:
        assert "damaged.csv" in str(error)
        return
    whole = [row.split(",")[0] for row in ROWS if row in damaged.splitlines()]
    values = values.loc[:, ~values.columns.duplicated(keep=False)]
    samples = SAMPLES if HEADER in damaged.splitlines() else values.index.intersection(SAMPLES)
    np.testing.assert_array_equal(values.loc[samples, whole], LEVELS.T.loc[samples, whole])


def test_cells():
    cells = ["1,234.5", "−2", "１２", "Undetermined", ">40", "1,5", "TRUE"]
    assert list(map(number, cells)) == [1234.5, -2, 12, *[BELOW_DETECTION] * 2, TEXT, TEXT]
    assert [number(cell, ",") for cell in ("1.234,5", "1\xa0234,5", "1.5")] == [1234.5] * 2 + [TEXT]


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("147506 : hsa-miR-21-5p", "hsa-miR-21-5p"),
        ("hsa.miR.21.5p.1", "hsa-miR-21-5p"),
        ("hsa.let.7a.", "hsa-let-7a*"),
        ("hsa-miR-21-4373090", "hsa-miR-21"),
        ("hsa-miR-21_st", "hsa-miR-21"),
        ("mmu-miR-34c|0.007", "mmu-miR-34c"),
        ("MIMAT0000076", "hsa-miR-21-5p"),
        ("hsa-miR-17-5p/hsa-miR-106a-5p", "hsa-miR-17-5p/hsa-miR-106a-5p"),
    ],
)
def test_names(written, name):
    assert clean_name(written) == name


def test_inspect(save, command):
    status, out, _ = command("inspect", save(CLEAN, "log2.csv"), "--json", "--exclude", "tumor_3")
    facts = json.loads(out)
    counts = [facts[name] for name in ("samples", "mirnas", "normal", "cancer", "patients")]
    assert (status, counts, facts["scale"]) == (0, [5, 12, 3, 2, 5], "log")
    assert facts["left_out"] == {"tumor_3": "excluded by name"}
    status, out, _ = command("inspect", save(CLEAN.replace("tumor", "B"), "log2.csv"))
    assert status == 0
    assert "normal (3), B (3)" in out
    status, out, err = command("inspect", save(""))
    assert (status, out, err.count("\n")) == (2, "", 1)


def test_a_sample_with_the_other_decimal_mark_is_not_dropped(save):
    mixed = LEVELS.assign(tumor_3=LEVELS["tumor_3"].map("{:.2f}".format).str.replace(".", ","))
    with pytest.raises(InputError, match="tumor_3.*is not a number"):
        load_cohort(save(mixed.to_csv(sep="\t")))


def test_the_column_that_names_the_samples_can_name_the_patients(save):
    cohort = load_cohort(save(LEVELS.T.to_csv(index_label="Donor")), patients="donor")
    assert cohort.patients.tolist() == SAMPLES
