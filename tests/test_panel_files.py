"""Saved panels of format 2 keep their scores, calls and probabilities. Never rewrite a fixture.

Each NAME.json was fitted on a simulated cohort. NAME.csv holds new samples' log2 levels, and what
`predict` gave them when the file was written. The last sample lies far from all the others.
"""

import json
import re
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd
import pytest

from mirlib import Panel
from mirlib.panel.models import Model
from mirlib.panel.predict import predict

FILES = sorted((Path(__file__).parent / "fixtures" / "format_2").glob("*.json"))
RESULTS = ["score", "call", "probability"]


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_a_file_keeps_its_scores_calls_and_probabilities(path):
    pinned = pd.read_csv(path.with_suffix(".csv"), index_col=0).fillna({"call": ""})
    calls = predict(Panel.load(path), pinned.drop(columns=RESULTS), scale="log").calls
    assert calls["call"].tolist() == pinned["call"].tolist()
    numbers = ["score", "probability"]
    np.testing.assert_allclose(calls.reindex(columns=numbers), pinned[numbers], atol=1e-8)
    if curve := json.loads(path.read_text())["calibration"]:  # by the formula in the docs
        odds = np.exp(curve["intercept"] + curve["slope"] * pinned["score"])
        odds *= curve["prevalence"] / (1 - curve["prevalence"])
        by_hand = (odds / (1 + odds)).where(pinned["call"] != "")
        np.testing.assert_allclose(by_hand, pinned["probability"], atol=1e-8)


def test_every_kind_of_model_has_a_fixture():
    assert {type(Panel.load(path).model) for path in FILES} == set(get_args(get_args(Model)[0]))


def test_a_file_of_format_1_has_no_probability():
    panel = Panel.load(FILES[0].parents[1] / "panel_format_1.json")
    assert list(predict(panel, "lung").calls.filter(RESULTS)) == ["score", "call"]


def test_the_docs_name_every_key():
    page = (Path(__file__).parents[1] / "docs" / "panels.md").read_text(encoding="utf-8")
    named = set(re.findall(r"(\w+)[`.]", page[page.index("## The file, format 2") :]))
    parts = Panel.model_json_schema()["$defs"].values()
    assert {*Panel.model_fields, *(key for p in parts for key in p["properties"])} <= named
