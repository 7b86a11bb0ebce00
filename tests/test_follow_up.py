import numpy as np
import pandas as pd
import pytest
from test_survival import OPTIONS, quick, study

from mirlib import InputError, load_cohort, validation, workers

TABLE = study(40)
DEAD = (TABLE["status"] == "Dead").to_numpy()


def with_status(event, censored, heading="status", **options):
    table = TABLE.drop(columns="status").assign(**{heading: np.where(DEAD, event, censored)})
    return load_cohort(table, **OPTIONS | {"event": heading}, **options)


@pytest.mark.parametrize(
    "written",
    [
        (1, 0),
        (1.0, 0.0),
        (True, False),
        ("Yes", "no"),
        ("Y", "N"),
        ("DEAD", "alive"),
        ("1:DECEASED", "0:LIVING"),
        ("0:Dead", "1:Alive"),
        ("1:Recurred/Progressed", "0:DiseaseFree"),
        ("1:DEAD WITH TUMOR", "0:ALIVE OR DEAD TUMOR FREE"),
        ("relapse", "no relapse"),
        ("event", "censored", "censoring"),
    ],
)
def test_events_are_read_as_people_write_them(written):
    assert (with_status(*written).outcome.event == DEAD).all()


@pytest.mark.parametrize(
    "written",
    [
        (2, 1),
        ("D", "A"),
        ("Dead", "lost"),
        ("Dead", "relapse"),
        (0, 1, "censored"),
        (0, 1, "CNSR"),
        (0, 1, "overall_survival"),
        ("no", "yes", "Alive"),
        ("no", "yes", "survival_status"),
    ],
)
def test_a_doubtful_event_is_asked_about(written):
    with pytest.raises(InputError, match="not evident.*--event-is"):
        with_status(*written)
    assert (with_status(*written, event_is=written[0]).outcome.event == DEAD).all()


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"months": TABLE["months"].mask(TABLE.index == "S3", -2)}, {}, "negative for S3"),
        ({"months": "2020-01-31"}, {}, "plain number"),
        ({"months": TABLE["months"].where(DEAD)}, {}, "empty for most patients .* Alive"),
        ({"status": "Alive"}, {}, "no events"),
        ({"status": np.arange(40) < 9}, {}, "too few events, 9"),
        ({"patient": ["A", *"ABCDEFGHIJKLMNOPQRSTUVWXYZ", *map(str, range(13))]}, {}, "differ"),
        ({"tissue": ["Tumour", "Normal", "Metastasis", "x"] * 10}, {}, "which samples are normal"),
        ({}, {"event": None}, "both --time"),
        ({}, {"event_is": "Died"}, "Died"),
        ({}, {"horizons": 500}, "--horizons 500"),
        ({}, {"covariates": "months"}, "outcome itself"),
    ],
)
def test_unfit_follow_up_is_refused_with_its_cause(change, options, message):
    with pytest.raises(InputError, match=message):
        load_cohort(TABLE.assign(**change), **OPTIONS | options)


def test_normals_further_tumours_and_the_unfollowed_are_left_out_and_counted():
    table = TABLE.assign(
        tissue="tumour", patient=TABLE.index, months=TABLE["months"].astype(object)
    )
    table.loc["S1", "tissue"] = "normal"
    table.loc["S2", "months"] = "[Not Available]"
    table.loc["S3", ["months", "status"]] = 0, "Alive"
    table.loc["S5", ["patient", "months", "status"]] = table.loc[
        "S4", ["patient", "months", "status"]
    ]
    assert load_cohort(table, **OPTIONS).left_out == {
        "S1": "normal tissue",
        "S2": "no follow-up",
        "S3": "no follow-up",
        "S5": "a further tumour of the same patient",
    }


def test_a_table_without_classes_is_all_tumours():
    table = TABLE.assign(pathologic_N=["N0", "N1"] * 20, subtype=["Normal", "Basal"] * 20)
    assert len(load_cohort(table, **OPTIONS)) == 40
    arms = table.assign(group=["control", "treated"] * 20)
    assert len(load_cohort(arms, labels="group", cancer="*", **OPTIONS)) == 40


def test_a_cohort_in_which_everybody_died_can_be_validated():
    cohort = load_cohort(study().assign(status="Dead"), **OPTIONS)
    with workers(1):
        assert (
            validation.nested_validation(quick(), cohort, 2, 1).estimate.at["c_index", "low"] > 0.5
        )


def test_tcga_cohorts_get_the_clinical_columns_that_are_asked_for(mirror):
    cohort = load_cohort("tcga-ucec", time="OS.time", event="OS", covariates="age,stage")
    path = mirror / "TCGA-CDR-SupplementalTableS1.xlsx"
    source = pd.read_excel(path, index_col=1, engine="calamine").loc[cohort.patients]
    assert np.array_equal(cohort.outcome.values, source[["OS.time", "OS"]])
    assert set(cohort.covariates["stage"]) == {"I", "II", "III", "IV"}
    assert path.name in cohort.checksums and "sex" not in cohort.samples
