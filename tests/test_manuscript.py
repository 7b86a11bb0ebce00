"""What a reviewer is given beside the answer, for each kind of outcome."""

import re
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from mirlib import figures, load_cohort, workers
from mirlib.figures.files import described, png_and_svg
from mirlib.figures.theme import use_theme
from mirlib.report import guide, listing, manuscript, overview, tripod
from mirlib.report.markdown import to_html
from mirlib.report.methods import methods_paragraph
from mirlib.selection.methods import methods
from mirlib.validation.assessment import assess

HOSTILE = "<b>a|b</b> $x$ {0}"
ITEMS = (  # of Collins et al., BMJ 2024;385:e078378
    "1 2 3a 3b 3c 4 5a 5b 6a 6b 6c 7 8a 8b 8c 9a 9b 9c 10 11 12a 12b 12c 12d 12e 12f 12g 13 14 15 "
    "16 17 18a 18b 18c 18d 18e 18f 19 20a 20b 20c 21 22 23a 23b 24 25 26 27a 27b 27c"
)
OUTCOMES = {
    "two": {"labels": "kind", "classes": ["mild", HOSTILE]},
    "several": {"labels": "kind", "classes": ["mild", HOSTILE, "other"]},
    "survival": {"time": "months", "event": "status"},
}


def study(kind, size=48):
    rng, codes = np.random.default_rng(0), np.arange(size) % 3
    names = [HOSTILE, *(f"miR-{i}" for i in range(1, 30))]
    levels = pd.DataFrame(8 + rng.normal(size=(size, 30)), [f"S{i}" for i in range(size)], names)
    levels[HOSTILE] += 3 * codes
    sheet = pd.DataFrame(
        {
            "kind": np.array(["mild", HOSTILE, "other"])[codes],
            "months": np.ceil(rng.exponential(30 / (1 + codes))),
            "status": np.where(np.arange(size) % 4, "Dead", "Alive"),
            "age": rng.integers(40, 80, size),
            "sex": np.resize(["f", "m", "f", "f", "unknown"], size),
        },
        levels.index,
    )
    cohort = load_cohort(
        levels.set_axis(["miR-0", *names[1:]], axis=1).join(sheet), scale="log", **OUTCOMES[kind]
    )
    cohort = cohort.with_levels(cohort.expression.set_axis(names, axis=1))
    return cohort, sheet.loc[cohort.expression.index]


def assessed(cohort, **settings):
    search = {"n_runs": 2, "population": 8, "generations": 1} | settings
    contenders = methods(search, outcome=cohort.outcome)
    with workers(1):
        return assess(dict(list(contenders.items())[:2]), cohort, 2, 1, 19)


@pytest.fixture(scope="module")
def runs():
    return {kind: assessed(study(kind)[0]) for kind in OUTCOMES}


def answers(assessment, **more):
    rows = re.findall(r"<tr>(.*?)</tr>", to_html(tripod.checklist(assessment, **more)), re.DOTALL)
    cells = [re.findall(r"<td>(.*?)</td>", row, re.DOTALL) for row in rows[1:]]
    assert all(len(row) == 4 for row in cells)
    return {item: (re.sub("<.*?>", "", ours).strip(), theirs) for item, _, ours, theirs in cells}


@pytest.mark.parametrize(
    ("kind", "heading"),
    [("two", "log2 fold change"), ("several", "mean in mild"), ("survival", "hazard ratio per SD")],
)
def test_every_mirna_is_listed_with_how_far_it_came(runs, kind, heading):
    run = runs[kind]
    table, names = listing.table(run), run.cohort.expression.columns
    assert sorted(table.index) == sorted(names) and table["p_value"].is_monotonic_increasing
    assert set(table.index[table["candidate"]]) == set(names[run.fitted.candidates_])
    assert set(table.index[table["marker"]]) == set(run.fitted.markers_)
    for name, row in table.iterrows():
        assert row["share_of_folds"] == np.mean([name in p for p in run.evidence.nested.panels])
        assert row["share_of_runs"] == run.fitted.frequency_[name]
    page = listing.as_page(run, table).decode()
    assert page.count("<tr") == 31 and f"<th>{heading}" in page and "<b>" not in page


def test_a_row_of_the_page_holds_welchs_interval(runs):
    cohort = runs["two"].cohort
    levels, y = cohort.expression["miR-1"], cohort.outcome.y
    test = stats.ttest_ind(levels[y], levels[~y], equal_var=False)
    low, high = test.confidence_interval()
    row = listing.readable(listing.table(runs["two"])).loc["miR-1"]
    assert row.iloc[0] == f"{(low + high) / 2:.2f} ({low:.2f} to {high:.2f})"
    assert row["p-value"] == f"{test.pvalue:.3f}"


def test_z_scores_a_rival_and_a_tiny_cohort_get_only_the_columns_that_they_have(runs):
    cohort = replace(runs["two"].cohort, standardised=True, scale="zscore")
    rival = assessed(cohort, method="all candidates")
    headings = list(listing.readable(listing.table(rival)))
    assert headings == [
        "AUC",
        "p-value",
        "FDR",
        "detected",
        "candidate",
        "marker",
        "share of folds",
    ]
    assert "fold change" not in guide.markers(rival) and "runs" not in guide.markers(rival)
    assert "The first 12 of 30" in overview.answer(rival)
    tiny = assessed(cohort.take([0, 1, 2]))
    assert "candidate" not in listing.as_page(tiny, listing.table(tiny)).decode().split("<main>")[1]
    assert answers(tiny)["22"][0].startswith("No model")
    assert answers(tiny)["23a"][0].startswith("Not evaluated")
    assert "held out in turn" not in set(manuscript.flow(tiny)["step"])


def test_the_rivals_shortlist_is_not_called_candidates(runs):
    run = runs["two"]
    league = run.evidence.league.set_axis(["robust search", "all candidates", "ratio panel"])
    run = replace(run, evidence=replace(run.evidence, league=league.iloc[:2]))
    for text in (overview.answer(run), methods_paragraph(run)):
        assert "whole shortlist" in text and "all candidates" not in text
    assert "all candidates" in overview.summary(run)["rivals"]


@pytest.mark.parametrize("kind", OUTCOMES)
def test_the_flow_adds_up(runs, kind):
    flow = manuscript.flow(runs[kind])
    samples = flow.groupby("step")["samples"].sum()
    assert samples["read"] == 48 == samples["analysed"] + samples.get("left out", 0)
    assert samples["of which"] == samples["held out in turn"] == (32 if kind == "two" else 48)
    figure = figures.sample_flow(flow)
    assert figure.texts[0].get_text().startswith("Read: 48 samples")
    plt.close(figure)


def test_the_table_of_patients_is_the_sheets():
    cohort, sheet = study("survival")
    table, dead = manuscript.patients(cohort), sheet[sheet["status"] == "Dead"]
    assert list(table.loc["patients", ""]) == ["36", "12", "48"]
    quartiles = np.percentile(dead["age"], [50, 25, 75])
    assert table.loc["age", "event"].item() == "{:.3g} ({:.3g} to {:.3g})".format(*quartiles)
    assert table.loc[("sex", "missing"), "overall"] == "9 (19%)"
    assert "months" in table.index and "status" not in table.index


def test_a_patient_counts_once_unless_their_samples_differ():
    cohort = load_cohort("lung")
    table = manuscript.patients(cohort)["overall"].str.split().str[0]
    assert table["sex"].astype(int).sum() == cohort.patients.nunique() == 45
    assert table["plate (of samples)"].astype(int).sum() == len(cohort) == 84


@pytest.mark.parametrize("kind", OUTCOMES)
def test_every_tripod_item_is_somebodys(runs, kind):
    found = answers(runs[kind])
    assert list(found) == ITEMS.split() and all(any(row) for row in found.values())
    assert ("C index" in found["23a"][0]) == ("risk" in found["15"][0]) == (kind == "survival")
    assert ("is not assessed" in found["12e"][0]) == (kind != "two")
    assert not found["17"][0] and "no second cohort" in found["16"][0]


def test_tripod_follows_the_settings(runs):
    plain = runs["two"]
    levels = plain.cohort.expression.copy()
    levels.iloc[:3, 5] = np.nan
    batch = pd.Series(np.arange(32) // 16, levels.index, name="plate").map("P{}".format)
    other = assessed(replace(plain.cohort.with_levels(levels), batch=batch), specificity=0.7)
    before, after = answers(plain), answers(other, has_new_samples=True)
    for item, words in {
        "11": "3 of 960 levels",
        "15": "specificity of 0.7",
        "16": "New samples",
        "23b": "left out in turn",
    }.items():
        assert words in after[item][0] and words not in before[item][0]


def drawn():
    use_theme()
    figure, axes = plt.subplots()
    axes.scatter([1, 2], [3, 5])
    axes.set(xlabel=HOSTILE, ylabel="level")
    plt.close(figure)
    return figure


def test_equal_figures_give_equal_files_whose_text_is_text():
    png, svg = png_and_svg(drawn())
    assert (png, svg) == png_and_svg(drawn())
    assert HOSTILE in ElementTree.fromstring(svg).itertext()
    assert described(drawn()) == f"A plot of level against {HOSTILE}."


def test_errors_of_zero_get_no_negative_tick():
    paths = pd.DataFrame({"run": 1, "generation": [0, 1], "best_loss": 0.0, "mean_size": 2.0})
    fronts = paths.assign(cancer_loss=0.0, normal_loss=0.0, size=2, chosen=True)
    for figure in (figures.progress(paths, "error"), figures.fronts(fronts, "error", ["a", "b"])):
        for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
            low, high = axis.get_view_interval()
            assert min(tick for tick in axis.get_ticklocs() if low <= tick <= high) >= 0
        plt.close(figure)
