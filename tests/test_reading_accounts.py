"""Every row and column of a table gets its right role, and none vanishes unnamed."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mirlib import InputError, load_cohort
from mirlib.reading import limits
from mirlib.reading.accounts import accounts
from mirlib.reading.load import read_source
from mirlib.reading.probes.roles import MARKER, roles

CASES = Path(__file__).parent / "cases"
SAMPLES = ["normal_1", "normal_2", "normal_3", "tumor_1", "tumor_2", "tumor_3"]
MIRNAS = [f"hsa-miR-{i}-5p" for i in range(101, 141)]
rng = np.random.default_rng(0)
LOGS = pd.DataFrame(rng.uniform(4, 16, (40, 1)) + rng.normal(0, 0.5, (40, 6)), MIRNAS, SAMPLES)
COUNTS = (2**LOGS).round()
RPM = (COUNTS / COUNTS.sum() * 1e6).round(2)
P = pd.DataFrame(rng.uniform(size=(40, 6)), MIRNAS, SAMPLES)


def named(cohort, role):
    table = accounts(cohort)
    return [name for names in table.loc[table["role"] == role, "names"] for name in names]


def assert_values(reading, expected):
    pd.testing.assert_frame_equal(reading.values, expected.T, check_names=False)


def case(name):
    path = next((CASES / name).iterdir())
    scale = "counts" if path.stem == "counts" else "log"
    return load_cohort(path, scale=scale), pd.read_csv(path, index_col=0)


def test_a_coordinate_is_no_sample():
    cohort, table = case("coordinate-column")
    np.testing.assert_array_equal(cohort.expression, table[SAMPLES].T)
    assert named(cohort, "annotation") == ["Chr", "start_coordinate"]


def test_mirnas_among_other_genes():
    cohort, table = case("mirnas-among-other-genes")
    counts = table.filter(like="hsa-")
    assert counts.shape == (12, 12)
    np.testing.assert_allclose(cohort.linear, counts.div(counts.sum(axis=1), axis=0) * 1e6)
    assert named(cohort, "dropped") == list(table.filter(like="GENE"))


@pytest.mark.parametrize(("name", "kept"), [("novel-ids-dropped", 20), ("date-names-dropped", 12)])
def test_novel_mirnas_stay_and_dates_are_named(name, kept):
    cohort, table = case(name)
    assert named(cohort, "miRNA") == list(table.index[:kept])
    assert named(cohort, "dropped") == list(table.index[kept:])
    np.testing.assert_allclose(cohort.linear.T, table[:kept] / table[:kept].sum() * 1e6)


def test_other_species_probes():
    cohort, table = case("other-species-probes")
    np.testing.assert_array_equal(cohort.expression.T, table[:12])
    assert len(named(cohort, "dropped")) == 36
    assert read_source(table, references="mmu-miR-16-5p").controls == {"mmu-miR-16-5p"}
    sheet = pd.DataFrame({"sample": SAMPLES, "organism": "Mus musculus"})
    np.testing.assert_array_equal(read_source(table, sheet).values.T, table[12:24])
    np.testing.assert_array_equal(read_source(table[23:36]).values.T, table[24:36])


@pytest.mark.parametrize(
    ("markers", "others"),
    [
        ("cel-miR-39 cel-miR-2 novel_7", "RNU48"),
        ("miR-21 let-7a", "cel-miR-39"),
        ("hsa-miR-21 ebv-miR-BART7 mmu-miR-9/hsa-miR-9 pre-miR-21", "mmu-miR-1 mghv-miR-M1-2"),
        ("mmu-miR-1 mmu-miR-2 mmu-miR-3 mghv-miR-M1-2", "hsa-miR-1 ebv-miR-BART7"),
        ("miR-21 chr1_1037 X_22 PC-5p-12_3 NovelmiRNA-4 m0001-3p", "PC_1 CHRNA1 miR21_high"),
        ("MIR21 MIRLET7A1 MIR155", "MIR155HG TP53 NEWT1"),
        ("f1 f2 probe_7", "os_months event PC_1 OS.time age vital_status"),
        ("hsa-miR-1 hsa-miR-2 MIMAT0004501", "U6"),
        ("hsa-miR-1", "MIMAT0000121 MIMAT0000122"),
        ("miR-1 miR-2 miR-3", " ".join(f"PC_{i} piR-{i}" for i in range(30))),
    ],
)
def test_which_names_are_markers(markers, others):
    names = f"{markers} {others}".split()
    found = [name for name, role in zip(names, roles(names), strict=True) if role == MARKER]
    assert found == markers.split()


@pytest.mark.parametrize("features", [MIRNAS, [f"f{i}" for i in range(40)]])
def test_clinical_columns_go_to_the_sheet(features):
    clinical = {"os_months": [3.5, 9, 20, 4, 7, 1], "event": 1, "PC_1": P.iloc[0]}
    clinical |= {"case_control": [0, 0, 0, 1, 1, 1], "diabetic": [0, 1] * 3}
    table = LOGS.T.set_axis(features, axis=1).assign(**clinical)
    cohort = load_cohort(table, scale="log", labels="case_control", normal=0, cancer=1)
    assert list(cohort.expression) == features
    assert named(cohort, "label") == list(clinical)
    assert cohort.samples["os_months"].tolist() == ["3.5", "9", "20", "4", "7", "1"]


def beside(**measures):
    """Each keyword is a pattern for the headings of a table."""
    return pd.concat([t.rename(columns=form.format) for form, t in measures.items()], axis=1)


@pytest.mark.parametrize(
    ("measures", "expected"),
    [
        ({"{}_tpm": RPM, "{}_readcount": COUNTS}, COUNTS),
        ({"{}(raw)": COUNTS, "{}(norm)": RPM}, COUNTS),
        ({"{}": COUNTS, "{}.norm": RPM}, COUNTS),
        ({"Normalized counts {}": RPM, "Raw counts {}": COUNTS}, COUNTS),
        ({"{}.AVG_Signal": RPM, "{}.Detection Pval": P, "{}.BEAD_STDERR": P}, RPM),
        ({"{} (raw)": RPM, "{} (normalized)": LOGS}, LOGS),
        ({"{}_dCt": 20 - LOGS, "{}_Ct": 40 - LOGS}, 40 - LOGS),
        ({"[{}](raw)": RPM, "[{}](normalized)": LOGS}, LOGS),
        ({"{}": LOGS, "{}_Nachweis": P}, LOGS),
        ({"{} mean": LOGS, "{} SD": P}, LOGS),
        ({"{}": COUNTS, "{}_pro_Mio": RPM}, COUNTS),
    ],
)
def test_two_measures_are_one_sample(measures, expected):
    table = beside(**measures)
    for form in (table, table.T):
        reading = read_source(form)
        assert_values(reading, expected)
        assert len(reading.aside) == table.shape[1] - 6


def test_measures_in_a_second_header_row(tmp_path):
    table = pd.concat({"RPM": RPM, "count": COUNTS}, axis=1).swaplevel(axis=1).sort_index(axis=1)
    table.to_csv(tmp_path / "two.csv")
    table.to_excel(tmp_path / "merged.xlsx")
    for path in tmp_path.iterdir():
        assert_values(read_source(path), COUNTS)
        assert_values(read_source(path, scale="linear"), RPM)


def test_measures_in_doubt_are_asked_about():
    table = beside(**{"{}_a": RPM, "{}_b": np.log2(RPM).round(3)})
    with pytest.raises(InputError, match="normal_1_a, normal_1_b.*--sample-columns"):
        read_source(table)
    assert_values(read_source(table, sample_columns="*_a"), RPM.add_suffix("_a"))
    pairs = COUNTS.set_axis(["A", "B", "C", "A_norm", "B_norm", "C_norm"], axis=1)
    with pytest.raises(InputError, match="A and A_norm may be two samples"):
        read_source(pairs)
    assert_values(read_source(pairs, sample_columns="*"), pairs)
    sides = ["A_norm", "B_norm", "C_norm", "A_tum", "B_tum", "C_tum"]
    both = beside(
        **{"{}_count": COUNTS.set_axis(sides, axis=1), "{}_rpm": RPM.set_axis(sides, axis=1)}
    )
    with pytest.raises(InputError, match="not those of the others"):
        read_source(both)
    assert read_source(both, sample_columns="*_count").values.shape == (6, 40)


@pytest.mark.parametrize("table", [COUNTS, LOGS], ids=["counts", "logs"])
def test_columns_unlike_the_samples(table):
    extras = {
        "Summe": table.sum(axis=1),
        "Mittel": table.mean(axis=1).round(2),
        "tumor_mean": table.iloc[:, 3:].mean(axis=1),
        "Normal": table.iloc[:, :3].mean(axis=1),
        "start1": rng.integers(1e6, 1e8, 40),
        "start2": rng.integers(1e6, 1e8, 40),
        "Chromosom": rng.integers(1, 23, 40),
        "Nr": np.arange(1001, 1041),
        "hairpinLength": rng.integers(60, 110, 40),
        "T vs N": rng.normal(size=40),
        "log2FoldChange.TvsN": rng.normal(size=40),
        "t": rng.normal(size=40),
    }
    for chosen in [*([name] for name in extras), ["Summe", "Mittel"], ["start1", "start2"]]:
        reading = read_source(table.assign(**{name: extras[name] for name in chosen}))
        assert_values(reading, table)
        assert [item.name for item in reading.aside] == chosen


def test_an_odd_column_of_unknown_heading_is_asked_about():
    table = COUNTS.assign(Wahrscheinlichkeit=P["tumor_1"])
    with pytest.raises(InputError, match="unlike.*--exclude 'Wahrscheinlichkeit'"):
        read_source(table)
    assert_values(read_source(table, exclude="Wahrscheinlichkeit"), COUNTS)
    assert_values(read_source(table, sample_columns="*"), table)


def test_poor_samples_and_odd_names_are_samples():
    table = COUNTS.set_axis(["GC_1", "GC_2", "Anna", "Ben", "start", "total RNA"], axis=1)
    table = table.assign(Ben=table["Ben"] // 300, water=0.0, GC_3=rng.poisson(3, 40) * 1.0)
    assert_values(read_source(table, pd.DataFrame({"id": table.columns})), table)
    assert_values(read_source(table.drop(columns="start")), table.drop(columns="start"))


def test_a_repeated_name_is_averaged_only_if_it_is_a_replicate():
    spots = load_cohort(pd.concat([LOGS, LOGS + 0.2]), scale="log")
    np.testing.assert_allclose(spots.expression.T, LOGS + 0.1)
    assert named(spots, "repeat") == MIRNAS
    isomirs = pd.concat([COUNTS, COUNTS // 10])
    with pytest.raises(InputError, match="too far apart.*--repeated-names sum"):
        read_source(isomirs)
    assert_values(read_source(isomirs, repeated_names="sum"), COUNTS + COUNTS // 10)


def test_nothing_vanishes_unnamed(tmp_path, command):
    others = COUNTS[:4].set_axis(["U6", "mmu-miR-1", "2-Sep", ""])
    text = pd.concat([COUNTS, others]).assign(chr="chr1").to_csv(index_label="raw counts")
    header, body = text.split("\n", 1)
    path = tmp_path / "all.csv"
    path.write_text(f"Table S1\n{header}\npatient,a,b,c,d,b,b,\n{body}# made in May\n")
    assert read_source(path).described == ("Table S1", "# made in May", "raw counts")
    status, out, _ = command("inspect", path, "--json", "--exclude", "normal_3")
    rows = json.loads(out)["accounts"]
    assert [(row["role"], row["names"], row["patients"]) for row in rows] == [
        ("sample", SAMPLES[:2], 2),
        ("sample", SAMPLES[3:], 2),
        ("left out", ["normal_3"], None),
        ("miRNA", MIRNAS, None),
        ("control", ["U6"], None),
        ("label", ["patient"], None),
        ("annotation", ["chr"], None),
        ("annotation", ["Table S1", "# made in May"], None),
        ("dropped", ["2-Sep"], None),
        ("dropped", ["line 47"], None),
        ("dropped", ["mmu-miR-1"], None),
    ]
    assert "3 sample     cancer, 2 patients: tumor_1" in command("inspect", path)[1]


def test_too_many_features_are_refused_before_the_rows_are_parsed(tmp_path, monkeypatch):
    monkeypatch.setitem(limits.LIMITS, "features", 1000)
    rows = [f"miR-{i},chr1,1,2" for i in range(5000)]
    (tmp_path / "big.csv").write_text("\n".join(["name,chr,a,b", "miR-0,cut", *rows]))
    with pytest.raises(InputError, match="limit is 1,000 features"):
        read_source(tmp_path / "big.csv")
