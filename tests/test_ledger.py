import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirlib import InputError, MOGASelector, load_cohort, workers
from mirlib.biology.gene_sets import load_pathways, load_targets
from mirlib.figures.ledger import split_aucs
from mirlib.outcomes.classes import Classes
from mirlib.papers.ledger import first_paper, named_markers, second_paper
from mirlib.papers.ledger.sources import load_data_set
from mirlib.papers.ledger.verdicts import (
    FAILS,
    HOLDS,
    LEAK_FREE,
    NOISE_TOO,
    ORDERS,
    PAPERS_ORDER,
    UNTESTED,
    Claim,
    above,
    side_by_side,
    tally,
    verdict,
    verdict_table,
    within,
)
from mirlib.parameters import checked
from mirlib.reading.simulated import planted_markers, simulate


@pytest.fixture(autouse=True)
def one_core():
    with workers(1):
        yield


def series(values):
    return pd.Series(values, dtype=float)


def in_order(claims, figures, order=PAPERS_ORDER):
    evidence = verdict_table(claims, figures, "cohort")
    return evidence[evidence["order"] == order].set_index("claim")


@pytest.mark.parametrize(
    ("real", "noise", "expected"),
    [
        ([1, 1, 0], [1, 0, 0, 0, 0], HOLDS),
        ([1], [], HOLDS),
        ([1, 1, 0], [1, 0, 0, 0], NOISE_TOO),
        ([1, 0], [0], FAILS),
        ([0], [1], FAILS),
        ([1, np.nan, np.nan], [0], FAILS),
        ([], [1], UNTESTED),
    ],
)
def test_the_verdict_rule(real, noise, expected):
    assert verdict(above(0.5), series(real), series(noise)) == expected


@given(st.lists(st.integers(-3, 3), min_size=1))
def test_the_median_that_is_shown_meets_the_criterion_of_a_claim_that_holds(figures):
    holds = verdict(within(0), series(figures), series([])) == HOLDS
    assert not holds or np.median(figures) >= 0


def test_the_ledger_sets_both_orders_side_by_side():
    figures = pd.DataFrame(
        {"order": np.repeat(ORDERS, 2), "data": ["real", "noise"] * 2, "f": [0.9, 0.7, 0.8, 0.5]}
    )
    claims = [
        Claim("f", "good", "0.6", above(0.6)),
        Claim("f", "impossible", "7", None),
        Claim("g", "unmeasured", "1", above(0)),
    ]
    evidence = verdict_table(claims, figures, "made up").assign(paper="first")
    ledger = side_by_side(evidence)
    assert list(ledger["verdict"]) == [NOISE_TOO, UNTESTED, UNTESTED]
    assert list(ledger.iloc[0, -4:]) == [0.9, NOISE_TOO, 0.8, HOLDS]
    assert tally(evidence).to_numpy().tolist() == [[0, 1, 0, 2], [1, 0, 0, 2]]


def test_the_first_papers_figures_on_melanoma(mirror):
    figures = first_paper.measure(load_cohort("melanoma"), 51, None, range(4))
    leaky, honest = (in_order(first_paper.claims("melanoma"), figures, order) for order in ORDERS)
    assert leaky.at["Methods 1 and 2: sensitivity", "ours"] == pytest.approx(1425 / 1785)
    assert leaky.at["Method 3's support, %", "ours"] == pytest.approx(100 * 1737 / 1785)
    f_score = "Methods 1 and 2: F score"
    assert (leaky.at[f_score, "verdict"], honest.at[f_score, "verdict"]) == (NOISE_TOO, HOLDS)
    assert UNTESTED not in set(leaky["verdict"])


def test_melanomas_normals_differ_from_other_healthy_people(mirror):
    control = first_paper.healthy_control(load_cohort("melanoma"), load_cohort("blood-melanoma"))
    assert (control.xs("other healthy people", level="against")["low"] > 0.6).all()


def test_a_reader_passes_a_file_with_its_options_and_its_published_list(tmp_path):
    made = simulate(8, 12, 30)
    path, markers = tmp_path / "original.csv", planted_markers(made)
    made.expression.assign(kind=np.where(made.is_cancer, "B", "A")).to_csv(path)
    given = {"source": str(path), "labels": "kind", "normal": "A", "cancer": "B", "scale": "log"}
    typed = json.dumps(given | {"mirnas": ",".join(markers)})
    cohort, listed = load_data_set(checked({"breast_data": typed}).breast_data)
    assert (cohort.is_cancer.sum(), listed) == (12, markers)
    with_list, without = (first_paper.measure(cohort, 30, one, [0]) for one in (listed, None))
    assert with_list.at[0, "f_score"] > without.at[0, "f_score"] + 0.1


def test_a_misspelt_option_or_a_tiny_cohort_is_refused():
    with pytest.raises(InputError, match="a dictionary of sheet, labels"):
        checked({"colon_data": {"source": "colon.csv", "label": "kind"}})
    with pytest.raises(InputError, match="must leave 2 normal"):
        first_paper.measure(simulate(2, 9), 5, None, [0])


def test_only_the_papers_order_lets_the_test_labels_into_the_filter():
    noise, train = simulate(20, 20, 300, 0), np.arange(0, 40, 2)
    relabelled = replace(noise, outcome=Classes.of(noise.is_cancer ^ (np.arange(40) % 2 == 1)))
    for seen, same in [(train, True), (np.arange(40), False)]:
        first, second = (second_paper.filtered(one, seen)[0] for one in (noise, relabelled))
        assert first.expression.equals(second.expression) == same


def test_the_second_papers_claims_are_all_measured():
    search = MOGASelector("paper", prefiltered=True, n_runs=2, population=10, generations=3)
    splits = second_paper.measure(simulate(12, 16, 30, effect=4), search, [0])
    evidence = in_order(second_paper.CLAIMS, splits, LEAK_FREE)
    assert evidence["ours"].notna().all()
    assert evidence.at["Test AUC", "verdict"] == HOLDS
    assert (evidence["verdict"] == UNTESTED).sum() == 1
    aucs = second_paper.by_selector(splits)
    lead = aucs["MOGA"] - aucs.drop(columns="MOGA").max(axis=1)
    np.testing.assert_allclose(splits["lead_auc"][:2], lead)
    assert len(split_aucs(aucs, 0.9).axes) == 2


def test_a_search_without_markers_does_not_lead_in_specificity(monkeypatch):
    nothing = np.array([], dtype=int)
    monkeypatch.setattr("mirlib.selection.paper.PaperSearch.consensus", lambda *_: nothing)
    search = MOGASelector("paper", prefiltered=True, n_runs=1, population=4, generations=0)
    splits = second_paper.measure(simulate(8, 8, 12), search, [0])
    evidence = in_order(second_paper.CLAIMS, splits)["verdict"]
    assert (splits["specificity MOGA"] == 1).all()
    assert set(evidence.filter(regex="leads every|Change in AUC")) == {FAILS}


def test_named_markers_are_found_under_old_names_and_may_be_absent():
    made = simulate(n_mirnas=2, n_markers=2)
    names = {"sim-marker-1": "hsa-miR-338", "sim-marker-2": "hsa-miR-195"}  # down, and up
    cohort = made.with_levels(made.expression.rename(columns=names))
    evidence = in_order(named_markers.DIRECTION_CLAIMS, named_markers.direction_figures(cohort))
    assert list(evidence["verdict"]) == [HOLDS, UNTESTED, UNTESTED, FAILS]


def test_the_ranks_of_pathways_in_cancer(mirror):
    figures = named_markers.pathway_figures(load_targets(), load_pathways("kegg"))
    assert list(in_order(named_markers.PATHWAY_CLAIMS, figures)["ours"]) == [1, 32, 20, 1, 2]


def test_a_reported_cancer_is_no_evidence_if_most_mirnas_have_one():
    reports = pd.DataFrame({"mirna": ["hsa-miR-195-5p", "hsa-miR-195-5p", "a", "b"]})
    figures = named_markers.report_figures(reports, ["a", "b", "c", "hsa-miR-195-5p"])
    last = in_order(named_markers.REPORT_CLAIMS, figures).iloc[-1]
    assert list(last[["ours", "noise_passed", "verdict"]]) == [2, "2 of 3", NOISE_TOO]
