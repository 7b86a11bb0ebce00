from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.sparse import csr_array

from mirlib import InputError, Panel, fit_cohort, load_cohort
from mirlib.biology import cancers
from mirlib.biology.annotation import annotate
from mirlib.biology.chance import PEERS, peers
from mirlib.biology.enrichment import enrichment, p_values, usual_suspects
from mirlib.biology.gene_sets import ANNOTATION, load_pathways, load_targets
from mirlib.biology.hypergeometric import overlap_test
from mirlib.names.matching import counterparts, same_names
from mirlib.names.mirbase import mirbase
from mirlib.names.releases import accessions_in
from mirlib.names.resolve import matures, resolve
from mirlib.outcomes.classes import Classes
from mirlib.selection import SNRSelector

IN_CANCER = "KEGG_PATHWAYS_IN_CANCER"


def arms(name, release=None):
    return {mirna.removeprefix("hsa-") for mirna in matures(name, release)}


@pytest.mark.parametrize(
    "name",
    [
        *("hsa-miR-21-5p", "HSA-MIR-21-5P", "miR-21-5p", "hsa_mir_21_5p", "hsa.miR.21.5p"),
        *("MIMAT0000076", " miR21-5p ", "hsa–miR–21–5p", "microRNA-21-5p", "MIR21_5P"),
        *("147506 : hsa-miR-21-5p", "hsa-miR-21-5p_st", "hsa-miR-21-5p (MIMAT0000076)"),
    ],
)
def test_spellings_of_one_arm(name):
    assert resolve(name) == [("hsa-miR-21-5p", "exact", ("hsa-mir-21",))]


@pytest.mark.parametrize(
    "name", ["hsa-mir-21", "miR-21", "MI0000077", "MIR21", "miR-21*", "hsa.miR.21.", "miR-21-star"]
)
def test_a_name_without_an_arm_shows_both(name):
    assert [match[:2] for match in resolve(name)] == [
        ("hsa-miR-21-5p", "candidate arm"),
        ("hsa-miR-21-3p", "candidate arm"),
    ]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("hsa-miR-199a-3p/hsa-miR-199b-3p", {"miR-199a-3p", "miR-199b-3p"}),
        ("miR-221-3p/222-3p", {"miR-221-3p", "miR-222-3p"}),
        ("miR-30b-5p/c-5p", {"miR-30b-5p", "miR-30c-5p"}),
        ("miR-199a/b-3p", {"miR-199a-3p", "miR-199b-3p"}),
        ("miR\u2013199a/b\u20133p", {"miR-199a-3p", "miR-199b-3p"}),
        ("miR-21-5p/3p", {"miR-21-5p", "miR-21-3p"}),
        ("hsa-mir-486", {"miR-486-5p", "miR-486-3p"}),
        ("hsa-mir-16-2", {"miR-16-5p", "miR-16-2-3p"}),
        ("MIRLET7A1", {"let-7a-5p", "let-7a-3p"}),
        ("miR-451", {"miR-451a"}),
    ],
)
def test_joined_older_and_precursor_names(name, expected):
    assert arms(name) == expected


@pytest.mark.parametrize(
    ("name", "why"),
    [
        ("mmu-miR-21a-5p", "not a human"),
        ("rno_let_7a_5p", "not a human"),
        ("kshv-miR-K12-1", "not a human"),
        ("MIMAT0000530", "not a human"),
        ("hsa-miR-99999", "not in miRBase"),
        ("TP53", "not a miRNA"),
        ("", "not a miRNA"),
    ],
)
def test_what_is_no_human_mirna_says_why(name, why):
    ((mirna, match, _),) = resolve(name)
    assert mirna is None and why in match


def test_every_current_name_and_accession_resolves_to_itself():
    for precursor, precursor_accession, mature, accession in mirbase().to_numpy():
        assert matures(mature.upper().replace("-", "_")) == matures(accession) == {mature}
        assert mature in matures(precursor) & matures(precursor_accession)


@given(st.text("hsamiRlet-_./*+|135p ", max_size=25) | st.text(max_size=25))
def test_any_text_gets_an_answer(name):
    assert all(match.match for match in resolve(name)) and resolve(name)


def test_old_names_resolve_by_release(mirror):
    assert arms("hsa-miR-340", "9.2") == arms("hsa_mir-340", "v6") == {"miR-340-3p"}
    assert arms("hsa-miR-340", "10") == arms("hsa-miR-340", "17") == {"miR-340-5p"}
    assert arms("hsa-miR-340*", "13") == {"miR-340-3p"}
    assert arms("hsa-mir-340", "13") == {"miR-340-5p", "miR-340-3p"}
    assert "withdrawn" in resolve("hsa-miR-886-5p", "13")[0].match
    assert "no such name in release 13" in resolve("hsa-miR-340-5p", "13")[0].match


@pytest.mark.parametrize("release", ["13", "16", "21"])
def test_without_a_release_the_right_arm_is_among_the_candidates(mirror, release):
    pairs = [(matures(name), matures(code)) for name, code in accessions_in(release).items()]
    assert all(truth <= guess for guess, truth in pairs if guess)
    assert np.mean([bool(guess) for guess, truth in pairs if truth]) > 0.99


def test_an_unknown_release_lists_the_known():
    with pytest.raises(InputError, match="9.2, 10"):
        resolve("miR-21", "5")


def test_same_names_never_guesses():
    columns = ["HSA_MIR_21_5P", "MIMAT0000461", "miR-451a", "mir-320b-2", "miR-1-3p", "MIR1_3P"]
    wanted = ["hsa-miR-21-5p", "hsa-miR-195-5p", "hsa-miR-451", "hsa-mir-320b-1", "hsa-miR-1-3p"]
    assert same_names([*wanted, "hsa-mir-21"], columns) == dict(zip(wanted, columns[:3]))  # noqa: B905


def test_a_precursor_is_stood_for_by_its_abundant_arm():
    levels = pd.DataFrame({"hsa-miR-21": [3.0], "hsa-miR-21*": [9.0], "hsa-mir-195": [5.0]})
    assert counterparts(["hsa-mir-21", "hsa-miR-195-5p", "hsa-mir-1-1"], levels) == {
        "hsa-mir-21": "hsa-miR-21*",
        "hsa-miR-195-5p": "hsa-mir-195",
    }


@given(st.integers(1, 60), st.floats(0, 1), st.floats(0, 1), st.integers(0, 99))
def test_the_test_is_scipys(n_genes, target_share, pathway_share, seed):
    rng = np.random.default_rng(seed)
    a, b = ((rng.random((6, n_genes)) < share) * 1 for share in (target_share, pathway_share))
    overlaps, p = overlap_test(csr_array(a), csr_array(b))
    assert (overlaps == a @ b.T).all()
    expected = stats.hypergeom.sf(a @ b.T - 1, n_genes, b.sum(axis=1), a.sum(axis=1)[:, None])
    np.testing.assert_allclose(p, expected, rtol=1e-9)


def test_extreme_overlaps_neither_underflow_nor_cancel():
    genes = np.arange(20_000)
    targets = csr_array(1 * (genes < 8000)[None])
    pathways = csr_array(1 * np.array([genes >= 7999, genes < 300]))
    expected = [1, stats.hypergeom.sf(299, 20_000, 300, 8000)]
    np.testing.assert_allclose(overlap_test(targets, pathways)[1][0], expected, rtol=1e-8)


def test_a_real_table_is_that_of_a_literal_loop():
    targets, pathways, mirna = load_targets(), load_pathways("hallmark"), "hsa-miR-30c-5p"
    table = enrichment([mirna], targets, pathways).set_index("pathway").loc[pathways.names]
    sets = [set(pathways[name]) for name in pathways.names]
    background = set().union(*sets)
    own = set(targets[mirna]) & background
    p = [stats.hypergeom.sf(len(own & s) - 1, len(background), len(s), len(own)) for s in sets]
    np.testing.assert_allclose(table["p_value"], p, rtol=1e-9)
    np.testing.assert_allclose(table["fdr"], stats.false_discovery_control(p), rtol=1e-9)
    assert list(table["overlap_genes"]) == [" ".join(sorted(own & s)) for s in sets]
    others = p_values(targets, pathways).iloc[peers(targets, mirna)]
    for name, row in table.iterrows():
        assert row["empirical_p"] == (1 + sum(others[name] <= row["p_value"])) / (1 + PEERS)
        assert row["empirical_p_best"] == (1 + sum(others.min(axis=1) <= row["p_value"])) / 101


def test_the_panel_is_the_union_of_its_targets():
    targets, pathways = load_targets(), load_pathways("hallmark")
    table = enrichment(["hsa-miR-195-5p", "hsa-miR-338-3p"], targets, pathways)
    genes = table.pivot(index="pathway", columns="mirna", values="overlap_genes").map(str.split)
    assert all(set(a + b) == set(panel) for a, b, panel in genes.to_numpy())


def test_peers_are_other_sets_of_about_that_size():
    targets = load_targets()
    rows = peers(targets, "hsa-miR-338-3p")
    assert len(set(rows) - {targets.rows["hsa-miR-338-3p"]}) == PEERS
    assert np.abs(targets.sizes[rows] / 141 - 1).max() < 0.1


def test_arbitrary_mirnas_pass_the_urn_far_too_often_but_not_their_peers():
    targets = load_targets()
    mirnas = targets.names[targets.sizes >= 100][::10]
    table = enrichment(mirnas, targets, load_pathways("hallmark"))
    best = table.query("rank == 1 and mirna != 'panel'")
    assert (best["empirical_p_best"] <= 0.05).mean() < 0.1 < (best["fdr"] < 0.05).mean()


@pytest.mark.parametrize(
    ("mirna", "n_targets", "rank", "p"),
    [
        ("hsa-miR-195-5p", 581, 1, 3.81e-06),
        ("hsa-miR-338-3p", 141, 1, 1.89e-03),
        ("hsa-miR-340-3p", 50, 20, 0.565),
        ("hsa-miR-340-5p", None, 2, None),
        ("hsa-miR-30b-5p", None, 32, None),
    ],
)
def test_reference_values_on_kegg(mirror, mirna, n_targets, rank, p):
    row = enrichment([mirna], load_targets(), load_pathways("kegg")).set_index("pathway")
    assert row.loc[IN_CANCER, ["rank", "background"]].tolist() == [rank, 5245]
    if p:
        assert len(load_targets()[mirna]) == n_targets
        assert row.at[IN_CANCER, "p_value"] == pytest.approx(p, rel=2e-3)


def test_pathways_in_cancer_is_a_usual_suspect(mirror):
    share = usual_suspects(load_targets(), load_pathways("kegg"))[IN_CANCER]
    assert share == pytest.approx(0.15, abs=0.005)


def test_the_embedded_annotation_is_whole_and_small():
    sizes = [len(load_pathways(name).names) for name in ("wikipathways", "reactome", "hallmark")]
    assert sizes == [664, 1615, 50] and len(load_targets().names) == 2377
    assert sum(path.stat().st_size for path in ANNOTATION.iterdir()) < 3e6


def test_the_lung_effects_are_those_of_the_embedded_cohort():
    cohort = load_cohort("lung-all")
    lung = cancers.effects().query("project == 'LUAD'").set_index("precursor")
    for name in ("hsa-mir-21", "hsa-mir-195", "hsa-mir-210"):
        tumour, normal = (cohort.expression[name][cohort.is_cancer == c] for c in (True, False))
        auc = stats.mannwhitneyu(tumour, normal).statistic / len(tumour) / len(normal)
        unpaired = tumour[~cohort.patients.isin(cohort.patients[normal.index])]
        expected = [unpaired.mean() - normal.mean(), auc]
        assert lung.loc[name, ["log2_fold_change", "auc"]].tolist() == pytest.approx(expected, 0.01)


def test_a_barcodes_site_tells_its_project():
    sites = [set(own.split()) for own in cancers.projects()["sites"]]
    assert not any(a & b for a, b in combinations(sites, 2))
    assert cancers.tcga_projects(load_cohort("lung").expression.index) == ["LUAD"]
    assert cancers.tcga_projects(["TCGA.BH.A0AU.01A", "GSM1", 7]) == ["BRCA"]


def test_the_own_project_counts_for_nothing_and_directions_are_compared():
    changes = pd.Series({"hsa-mir-21": -1.0})
    everywhere = annotate(changes.index, pathways="hallmark").markers.iloc[0]
    found = annotate(
        changes.index, pathways="hallmark", fold_changes=changes, own_projects=["LUAD"]
    )
    row, lung = found.markers.iloc[0], found.cancers.set_index("project").loc["LUAD"]
    assert "LUAD" in everywhere["up_in"] and "LUAD" not in row["up_in"]
    assert (row["agree"], row["disagree"]) == (0, everywhere["cancers"] - 1)
    assert lung["evidence"] == cancers.OWN_PROJECT and pd.isna(everywhere["agree"])


def test_downloaded_targets_and_reports(mirror):
    found = annotate(
        ["hsa-miR-21-5p", "hsa-miR-375-5p", "nothing"],
        targets="mirtarbase",
        mircancer=True,
        fold_changes=pd.Series({"hsa-miR-21-5p": 2.0}),
    )
    table = pd.read_csv(mirror / "miRTarBase_SE_WR.csv", encoding="latin-1")
    rows = table.query("miRNA == 'hsa-miR-21-5p' and `Support Type` == 'Functional MTI'")
    assert set(found.targets["gene"]) == set(rows["Target Gene"].str.upper())
    assert found.markers["targets"].isna().tolist() == [False, True, True]
    breast = found.reports.set_index(["mirna", "cancer"]).loc["hsa-miR-21-5p", "breast cancer"]
    assert breast["up"] > 10 and breast["agrees"] == "yes" and found.notices


def test_the_command_reports_unknown_names_and_goes_on(command, tmp_path):
    names = ["hsa_mir-338,mmu-miR-1a-3p", "=1+1", "miR-126-3p"]
    status, out, _ = command("annotate", *names, "--cohort", "lung", "--out", tmp_path)
    markers = pd.read_csv(tmp_path / "markers.csv")
    assert status == 0 and "not a human miRNA" in out
    assert markers["targets"].fillna(-1).tolist() == [478, 141, -1, -1, -1]
    assert markers["name"][3] == "'=1+1" and "target database" in markers["note"][4]
    assert pd.read_csv(tmp_path / "pathways.csv")["mirna"].value_counts().tolist() == [664] * 3
    assert all(pd.read_csv(table)["source"].notna().all() for table in tmp_path.glob("*.csv"))
    assert {path.name for path in tmp_path.glob("*.png")} == {"pathways.png", "cancers.png"}

    assert command("annotate", "nothing", "--out", tmp_path)[0] == 0
    assert pd.read_csv(tmp_path / "pathways.csv").empty and not list(tmp_path.glob("*.png"))


def test_the_command_leaves_other_files_alone(command, tmp_path):
    (tmp_path / "pathways.csv").write_text("mine")
    status, _, error = command("annotate", "miR-21", "--out", tmp_path)
    assert (status, (tmp_path / "pathways.csv").read_text()) == (2, "mine") and "--out" in error


def test_a_gmt_file_as_a_spreadsheet_saves_it(tmp_path):
    text = 'My sets\t\t\r\n\r\n"G1, S"\t\tccnd1 \tCCNE1\tCCND1\t\t\r\nother\tna\tTP53\r\n'
    (tmp_path / "my.gmt").write_bytes(text.encode("utf-8-sig"))
    sets = load_pathways(tmp_path / "my.gmt")
    assert {name: sets[name] for name in sets.names} == {
        "G1, S": ["CCND1", "CCNE1"],
        "other": ["TP53"],
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a title\n", "no gene set"),
        ("a,na,TP53\n", "tabs"),
        ("a\tna\t7157\t595\n", "symbols"),
        ("a\tna\tTP53\na\tna\tMYC\n", "line 2"),
        (None, "neither a GMT file nor"),
    ],
)
def test_a_bad_gmt_file_is_named(command, tmp_path, text, cause):
    if text is not None:
        (tmp_path / "my.gmt").write_text(text)
    options = ["--pathways", tmp_path / "my.gmt", "--out", tmp_path / "out"]
    status, _, error = command("annotate", "miR-21", *options)
    assert status == 2 and cause in error and "my.gmt" in error


@pytest.mark.parametrize("names", [("normal", "cancer"), ("ER-", "ER+")])
def test_only_cancer_against_normal_is_compared_with_cancers(names, command, tmp_path):
    lung = load_cohort("lung")
    cohort = replace(lung, outcome=Classes.of(lung.is_cancer, names))
    Panel.from_fit(fit_cohort(SNRSelector(2), cohort), cohort).save(tmp_path / "panel.json")
    status, _, said = command("annotate", tmp_path / "panel.json", "--out", tmp_path / "out")
    markers = pd.read_csv(tmp_path / "out" / "markers.csv")
    applies = names[1] == "cancer"
    assert status == 0 and markers["direction"].notna().all()
    assert markers["agree"].notna().any() == applies
    assert ("cannot confirm or contradict" in said) != applies
