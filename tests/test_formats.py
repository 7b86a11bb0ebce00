"""Sequencing, NanoString and array formats, each against a literal reading of its file."""

import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mirlib import InputError, load_cohort
from mirlib.reading.load import read_source

CASES = Path(__file__).parent / "cases"
SIX = [f"{kind}_{i}" for kind in ("normal", "tumor") for i in (1, 2, 3)]
CANCER_FIRST = ["cancer"] * 3 + ["normal"] * 3
ISOFORM = (
    "miRNA_ID\tisoform_coords\tread_count\treads_per_million_miRNA_mapped\tcross-mapped\t"
    "miRNA_region"
)


def aside(reading):
    return {entry.name for entry in reading.aside}


def sizes(cohort):
    return cohort.outcome.values.value_counts().sort_index().tolist()


@pytest.fixture
def save(tmp_path):
    def write(text, name="table.txt"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


@pytest.mark.parametrize("as_r_writes_it", [False, True])
def test_tcgabiolinks(save, as_r_writes_it):
    path = CASES / "tcgabiolinks-table/prepared.csv"
    table = pd.read_csv(path)
    if as_r_writes_it:
        path = save(table.rename(columns=lambda c: c.replace("-", ".")).to_csv(quoting=2))
    cohort = load_cohort(path)
    assert (sizes(cohort), cohort.patients.nunique(), cohort.scale) == ([3, 3], 3, "counts")
    np.testing.assert_array_equal(read_source(path).values.T, table.filter(like="read_count"))
    assert sum(name.startswith(("reads_per", "cross")) for name in aside(cohort)) == 12


def test_qiagen_gives_its_umis(save):
    path = CASES / "two-measures-a-sample/counts.csv"
    table, reading = pd.read_csv(path), read_source(path)
    assert (list(reading.values.index), reading.scale) == (SIX, "counts")
    np.testing.assert_array_equal(reading.values.T, table.filter(like="UMIs"))
    assert aside(reading) == set(table.filter(like="READs"))
    more = "piRNA" + "," * 12 + "\nhsa_piR_000001/gb/DQ569913/Homo" + ",7" * 12 + "\n"
    more += "group" + ",x" * 6 + ",normal" * 3 + ",tumor" * 3
    cohort = load_cohort(save(path.read_text() + more))
    assert (cohort.expression.shape, cohort.samples["group"].iloc[-1]) == ((6, 12), "tumor")


def test_umis_with_a_point_for_thousands_are_not_decimals(save):
    path = save("miRNA\ta-UMIs\tb-UMIs\nhsa-miR-1\t20.563\t1.097\nhsa-miR-2\t6.734\t2.017")
    with pytest.raises(InputError, match="--decimal ,"):
        read_source(path)
    assert read_source(path, decimal=",").values["hsa-miR-1"].tolist() == [20563, 1097]


def test_mirtop_is_summed():
    path = CASES / "isomir-table/mirtop.tsv"
    sums = pd.read_csv(path, sep="\t").groupby("miRNA", sort=False)[SIX].sum()
    np.testing.assert_array_equal(read_source(path).values.T, sums)
    cohort = load_cohort(path)
    assert cohort.expression.loc["normal_1", "hsa-miR-21-5p"] == pytest.approx(15.83, abs=0.005)
    assert {"iso_5p", "UID", "Read", "Variant"} <= aside(cohort)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("seq,mir,mism,add,t5,t3", "{read},hsa-miR-{m},0,0,0,0"),
        ("miRNA,sequence", "hsa-miR-{m},{read}"),
    ],
)
def test_other_isomir_tables_are_summed(save, header, row):
    rows = [
        row.format(m=m, read="ACG" * m + "T" * i) + f",{m},{i}" for m in (1, 2) for i in range(5)
    ]
    reading = read_source(save("\n".join([f"{header},N3,T3", *rows])))
    assert reading.values.to_dict("index") == {
        "N3": {"hsa-miR-1": 5, "hsa-miR-2": 10},
        "T3": {"hsa-miR-1": 10, "hsa-miR-2": 10},
    }


def test_gdc_isoforms():
    folder = CASES / "gdc-isoforms"
    reading = read_source(folder / "dl", folder / "gdc_sample_sheet.tsv")
    first = pd.read_csv(next((folder / "dl/id0").iterdir()), sep="\t")
    assert reading.values.loc["TCGA-AA-0000-01A", "hsa-miR-21-5p"] == first["read_count"].sum()
    assert (len(reading.values), reading.patients.nunique(), reading.scale) == (6, 3, "counts")


@pytest.mark.parametrize("stacker", ["Firehose", "TCGAbiolinks", "DataFrame"])
def test_stacked_isoforms(save, stacker):
    rows = [("a", 3, "mature,MIMAT0000076"), ("a", 4, "mature,MIMAT0000076"), ("a", 9, "stemloop")]
    rows += [("b", 5, "mature,MIMAT0000076"), ("b", 2, "star,MIMAT0004494")]
    table = pd.DataFrame(
        [("hsa-mir-21", "hg19:17:1-22:+", n, 0.5, "N", region) for _, n, region in rows],
        columns=ISOFORM.split("\t"),
    )
    samples = [sample for sample, *_ in rows]
    if stacker == "Firehose":
        source = save(table.set_axis(pd.Index(samples, name="SampleId")).to_csv(sep="\t"))
    else:
        source = table.assign(barcode=samples)
        source = source if stacker == "DataFrame" else save(source.to_csv(quoting=2))
    reading = read_source(source)
    assert reading.values.to_dict() == {
        "hsa-miR-21-5p": {"a": 7, "b": 5},
        "hsa-miR-21-3p": {"a": 0, "b": 2},
    }
    assert "stemloop" in aside(reading)


def test_a_cut_isoform_file(save):
    with pytest.raises(InputError, match="truncated"):
        read_source(save(f"{ISOFORM}\nhsa-mir-21\thg38:chr17:1-22:+\t3"))


def test_pooled_aliquots_are_one_patient():
    folder = CASES / "gdc-cptac-pooled"
    cohort = load_cohort(folder / "dl", folder / "gdc_sample_sheet.tsv")
    assert (sizes(cohort), cohort.patients.nunique()) == ([4, 4], 4)


def test_xena_writes_na_for_no_reads():
    path = CASES / "xena-na-is-zero/miRNA_HiSeq_gene.gz"
    table = pd.read_csv(path, sep="\t", index_col=0)
    np.testing.assert_array_equal(load_cohort(path).expression.T, table.fillna(0))


def test_so_does_firehose_for_mature_mirnas(save):
    text = "Gene\tTCGA-AA-0001-11\tTCGA-AA-0001-01\nhsa-let-7a-5p|MIMAT0000062\tNA\t900.5\n"
    text += "hsa-miR-21-5p|MIMAT0000076\t70000.5\t90000.5"
    assert load_cohort(save(text), scale="linear").linear["hsa-let-7a-5p"].tolist() == [0, 900.5]


@pytest.mark.parametrize(("counts", "level"), [((10, 12), 11), ((5.5, 5.5), 11)])
def test_mirdeep2_counts_a_read_once(save, counts, level):
    rows = [f"hsa-let-7a-5p\t1\thsa-let-7a-{i}\t1\t{n}\t99.5" for i, n in enumerate(counts)]
    text = "\n".join(["#miRNA\tread_count\tprecursor\ttotal\ts1\ts1(norm)", *rows])
    assert read_source(save(text)).values.to_dict() == {"hsa-let-7a-5p": {"s1": level}}


def test_rcc_files_of_two_lots():
    values = read_source(CASES / "rcc-two-lots/rcc").values
    assert values["hsa-miR-21-5p"].to_dict() == {"normal1": 1658, "tumor1": 4757}


@pytest.mark.parametrize("labels", ["tumor normal", "T N", "cancer control", "Tum Norm"])
def test_cls_labels_outweigh_their_order(save, labels):
    first, second = labels.split()
    sheet = save(f"6 2 1\n# Normal Tumor\n{f'{first} ' * 3}{f'{second} ' * 3}", "x.cls")
    for given in (None, sheet):
        reading = read_source(CASES / "cls-order-inverts/levels.gct", given)
        assert reading.outcome.values.tolist() == CANCER_FIRST


@pytest.mark.parametrize(
    ("path", "options", "message"),
    [
        ("two-matrices-in-one-file/both.txt", {}, "more than one series matrix"),
        ("geo-dye-swap/GSE900001_series_matrix.txt", {}, "each array holds two samples"),
        ("geo-super/GSE900001_family.soft", {"platform": "GPL11154"}, "usual for sequencing"),
    ],
)
def test_geo_refusals(path, options, message):
    with pytest.raises(InputError, match=message):
        load_cohort(CASES / path, require_labels=False, **options)


def test_a_family_file_describes_its_values_and_names_what_it_leaves():
    reading = read_source(CASES / "geo-super/GSE900001_family.soft", platform="GPL9999")
    assert (len(reading.values), reading.described) == (6, ("GEO", "signal"))
    assert sum(entry.why == "on another platform" for entry in reading.aside) == 12


@pytest.mark.parametrize("swapped", [False, True])
def test_two_colour_arrays_against_a_reference(save, swapped):
    text = (CASES / "geo-two-colour-ch2/GSE900001_series_matrix.txt").read_text()
    if swapped:
        text = text.replace("_ch1", "_ch3").replace("_ch2", "_ch1").replace("_ch3", "_ch2")
    cohort = load_cohort(save(text.replace("pooled reference", "normal pool")))
    assert cohort.outcome.values.tolist() == CANCER_FIRST
    assert cohort.expression.iloc[0, 0] == 2.167


def test_a_platform_is_found_under_its_family_name():
    folder = CASES / "geo-platform-family-name"
    for source in (folder, folder / "GSE900001_series_matrix.txt"):
        assert read_source(source).values.columns[0] == "hsa-miR-21-5p"


def test_an_adf_names_the_probes(save):
    rows = [
        f"{i}\t{1000 + i}\thsa-miR-{i + 1}\t{'control' if i == 1 else 'experimental'}"
        for i in range(12)
    ]
    header = "Block Row\tReporter Name\tReporter Database Entry[mirbase]\tReporter Group[role]"
    adf = save("\n".join(["Array Design Name\tdemo\nSurface Type\n\n[main]", header, *rows]))
    matrix = CASES / "geo-platform-family-name/GSE900001_series_matrix.txt"
    cohort = load_cohort(matrix, platform=adf, scale="log")
    assert list(cohort.expression)[:2] == ["hsa-miR-1", "hsa-miR-3"]


def test_the_advice_for_a_sequencing_series_works_as_typed(tmp_path, monkeypatch, save):
    monkeypatch.setenv(
        "MIRLIB_DATA", str(shutil.copytree(CASES / "geo-seq-accession/data", tmp_path / "my data"))
    )
    with pytest.raises(InputError, match="holds no values") as caught:
        load_cohort("GSE900001")
    [sheet] = shlex.split(str(caught.value).partition("--sheet ")[2])
    table = save(",tGSM900000,tGSM900005\nhsa-miR-1,5,9\nhsa-miR-2,6,8")
    assert read_source(table, sheet).outcome.values.tolist() == ["cancer", "normal"]


def test_oesophagus(mirror):
    cohort = load_cohort("oesophagus")  # the numbers are those of the series' own description
    assert (sizes(cohort), cohort.patients.nunique()) == ([76, 76], 76)
    assert cohort.samples["country"].nunique() == 2
    assert cohort.samples["hybridization date"].iloc[0] == "2006-06-27"
