"""Whole profiles of real levels, laid out as programs and papers do."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mirlib import InputError, Panel, load_cohort, predict
from mirlib.names.resolve import matures
from mirlib.names.spelling import clean_name
from mirlib.reading.formats import rtcga
from mirlib.reading.load import read_source
from mirlib.reading.simulated import simulate

FORMAT_1 = Path(__file__).parent / "fixtures" / "panel_format_1.json"
SAMPLES = [f"{kind}{i}" for kind in "NT" for i in range(1, 7)]


@pytest.fixture(scope="module")
def lung():
    return load_cohort("lung")


@pytest.fixture(scope="module")
def counts(lung):
    rows = np.argsort(lung.outcome.y, kind="stable")[np.r_[:6, -6:0]]
    table = lung.linear.iloc[rows].set_axis(SAMPLES).T.rename_axis(None)
    return (3 * table[table.mean(axis=1) > 1]).round()


@pytest.mark.parametrize(
    "name",
    [
        "hsa-miR-16-5p hsa-mir-16-1",
        "hsa-mir-16-2_hsa-miR-16-5p",
        "hsa-miR-16-5p|hsa-mir-16-1",
        "hsa-miR-16-5p:MIMAT0000069:Homo:sapiens:miR-16-5p",
        "MIMAT0000069_1",
        "000391_hsa-miR-16-5p_A",
        "hsa-miR-16-5p_L-1R+2",
    ],
)
def test_a_programs_name_is_its_mature_mirna(name):
    assert matures(clean_name(name)) == {"hsa-miR-16-5p"}


@pytest.mark.parametrize("name", ["hsa-miR-199a-3p|hsa-miR-199b-3p", "hsa-let-7a|hsa-let-7c"])
def test_two_mirnas_of_one_probe_keep_both_names(name):
    assert clean_name(name) == name


@pytest.mark.parametrize(
    ("heading", "summary"),
    [
        ("StdDev of Counts", lambda t: t.std(axis=1)),
        ("Streuung", lambda t: t.std(axis=1)),
        ("Mitte", lambda t: t.median(axis=1)),
        ("Count", lambda t: 12),
    ],
)
def test_a_summary_of_the_samples_is_none(counts, heading, summary):
    assert list(read_source(counts.assign(**{heading: summary(counts)})).values.index) == SAMPLES


def test_names_may_stand_to_the_right_of_the_samples(counts):
    table = counts.assign(name=counts.index, length=22).reset_index(drop=True)
    table.insert(0, "Probe Set ID", range(20500000, 20500000 + len(table)))
    assert read_source(table).values.equals(counts.T)


def test_words_before_a_number_may_be_groups(counts):
    table = counts.set_axis([f"{word}_{i}" for word in ("RMA", "CALL") for i in range(6)], axis=1)
    with pytest.raises(InputError, match="two samples, or two measures"):
        read_source(table)
    assert len(read_source(table, sample_columns=["*"]).values) == 12


def test_chromosomes_are_no_names(counts):
    with pytest.raises(InputError, match="has no miRNA names"):
        read_source(counts.assign(chrom="chr1").set_index("chrom"))


def test_without_names_the_levels_show_the_way_or_it_is_asked(counts):
    table = counts.set_axis([f"p{i}x" for i in range(len(counts))])
    table = table.set_axis(list("abcdefghijkl"), axis=1)
    assert read_source(table).values.equals(table.T)
    assert read_source(table.T).values.equals(table.T)
    centred = np.log2(table + 1).apply(lambda row: row - row.mean(), axis=1)
    with pytest.raises(InputError, match="--mirnas-in"):
        read_source(centred)
    for turned in (centred, centred.T):
        assert read_source(turned, trained_on=["p3x"]).values.shape == table.T.shape


def test_simulated_levels_come_back_from_a_file(tmp_path):
    levels = simulate().expression
    levels.to_csv(tmp_path / "levels.csv")
    np.testing.assert_allclose(read_source(tmp_path / "levels.csv").values, levels)


def test_a_few_counts_are_not_made_shares_that_follow_the_class():
    rng, names = np.random.default_rng(0), [f"hsa-miR-{i}-5p" for i in range(101, 121)]
    table = pd.DataFrame(rng.poisson(1000, (12, 20)), SAMPLES, names)
    options = {"scale": "counts", "normal": "N", "cancer": "T"}
    assert load_cohort(table, **options).outcome.versus_normal
    table.iloc[6:, 0] *= 30
    with pytest.raises(InputError, match="--references"):
        load_cohort(table, **options)
    shares = load_cohort(table, references=["global"], **options).linear
    np.testing.assert_allclose(shares.sum(axis=1), 1e6)


def test_a_whole_profile_of_ratios_is_linear(counts):
    ratios = (counts + 1).div((counts + 1).median(axis=1), axis=0).clip(upper=40)
    assert load_cohort(ratios, require_labels=False).scale == "linear"


def test_a_panel_with_a_probe_of_another_species_still_predicts(lung, tmp_path):
    panel = Panel.load(FORMAT_1)
    old, new = panel.markers[0], "mmu-miR-9999"
    (tmp_path / "panel.json").write_text(FORMAT_1.read_text().replace(f'"{old}"', f'"{new}"'))
    found = predict(Panel.load(tmp_path / "panel.json"), lung.linear[:4].rename(columns={old: new}))
    pd.testing.assert_frame_equal(found.calls, predict(panel, lung.linear[:4]).calls)


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:99], lambda b: b[:200] + b[201:]])
def test_damaged_counts_in_the_cache_are_converted_again(counts, damage, tmp_path, monkeypatch):
    table = counts.T.set_axis([f"TCGA-05-{4000 + i}-01A" for i in range(12)])
    monkeypatch.setattr(rtcga, "hiseq_counts", lambda path: table)
    monkeypatch.setattr(rtcga, "cache_folder", lambda: tmp_path)
    rtcga.read_rtcga(FORMAT_1)
    (kept,) = tmp_path.glob("cohorts/*")
    kept.write_bytes(damage(kept.read_bytes()))
    for _ in range(2):
        np.testing.assert_array_equal(rtcga.read_rtcga(FORMAT_1).values, table)


def test_statistics_beside_a_sparse_profile_are_no_samples(lung):
    table = lung.linear.iloc[:12].set_axis(SAMPLES).T
    change = np.log2((table["T1"] + 1) / (table["N1"] + 1))
    p = np.random.default_rng(0).random(len(table))
    table = table.assign(N_vs_T=change, Fold=2**change, p=p)
    assert list(read_source(table).values.index) == SAMPLES


def test_mature_names_outrank_a_column_of_precursors(counts):
    table = counts[:2].set_axis(["hsa-mir-21"] * 2).rename_axis("Precursor")
    table.insert(0, "miRNA", ["hsa-miR-21-5p", "hsa-miR-21-3p"])
    assert list(read_source(table).values) == ["hsa-miR-21-5p", "hsa-miR-21-3p"]


@pytest.mark.parametrize("header", [False, ["count"]])
def test_a_file_for_each_sample(counts, header, tmp_path):
    for sample in SAMPLES:
        counts[sample].to_csv(tmp_path / f"{sample}.txt.gz", sep="\t", header=header)
    assert read_source(tmp_path).values.equals(counts.T)
    counts["N1"][:-1].to_csv(tmp_path / "N1.txt.gz", sep="\t", header=header)
    with pytest.raises(InputError, match="truncated"):
        read_source(tmp_path)


def test_what_is_computed_from_mirnas_is_no_marker(counts):
    derived = ["dCq(miR23a-miR451)", "miRNA 260/280"]
    table = counts.T.assign(**dict.fromkeys(derived, np.linspace(1, 2, 12)))
    assert list(read_source(table).samples) == derived


def test_groups_means_are_found_among_samples_without_numbers(counts):
    table = np.log2(counts + 1).set_axis([f"{letter}x" for letter in "abcdefghijkl"], axis=1)
    means = {"Healthy": table.iloc[:, :6].mean(axis=1), "Ill": table.iloc[:, 6:].mean(axis=1)}
    assert read_source(table.assign(**means).round(2)).values.index.equals(table.columns)
