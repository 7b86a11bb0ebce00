"""Options, references, panels and annotation take the same names."""

import numpy as np
import pandas as pd
import pytest

from mirlib import InputError, load_cohort
from mirlib.names.matching import find_columns, same_names
from mirlib.names.resolve import matures
from mirlib.parameters import checked

TORAY = "hsa-miR-199a-3p, hsa-miR-199b-3p"
NF_CORE = "hsa-miR-21-5p_MIMAT0000076_Homo_sapiens_miR-21-5p"
COLUMNS = [
    "hsa-miR-21-5p",
    "hsa-miR-21-3p",
    TORAY,
    "hsa-let-7a-5p/7c-5p",
    "hsa-miR-451a",
    "U6 snRNA",
]
SPELLINGS = {
    **dict.fromkeys(["MIR21-5P", "hsa.miR.21.5p", "MIMAT0000076", "mimat0000076", NF_CORE], 0),
    **dict.fromkeys(["hsa-miR-21-5p_st", "hsa-miR-21-5p|0.007", "hsa-miR-21-5p MIMAT0000076"], 0),
    **dict.fromkeys([TORAY, "miR-199b-3p", "MIMAT0000232", "hsa.miR.199a.3p..hsa.miR.199b.3p"], 2),
    "hsa-let-7a-5p+hsa-let-7c-5p": 3,
    "miR-451": 4,
}


@pytest.mark.parametrize(("name", "place"), SPELLINGS.items())
def test_every_place_takes_every_spelling(name, place):
    column = COLUMNS[place]
    assert find_columns(COLUMNS, checked({"force_in": name}).force_in, "force_in") == [place]
    assert same_names([column], [name, "hsa-miR-16-5p"]) == {column: name}
    assert matures(name) and matures(name) <= matures(column)
    table = pd.DataFrame(np.random.default_rng(0).uniform(5, 9, (4, 6)), [*"abcd"], COLUMNS)
    cohort = load_cohort(table, require_labels=False, scale="log", references=name)
    assert cohort.references == (column,)


def test_joined_names_stand_for_each_of_their_mirnas():
    assert matures("hsa-let-7a-5p/7c-5p") == {"hsa-let-7a-5p", "hsa-let-7c-5p"}
    assert matures("hsa-let-7a-5p/98-5p") == {"hsa-let-7a-5p", "hsa-miR-98-5p"}
    assert matures(TORAY) == set(TORAY.split(", "))


def test_an_option_may_give_part_of_a_name_but_a_panel_may_not():
    assert find_columns(COLUMNS, ["U6", "let-7c-5p", 1], "mirnas").tolist() == [5, 3, 1]
    assert same_names(["hsa-let-7c-5p"], COLUMNS) == {}


def test_a_name_in_doubt_is_an_error():
    with pytest.raises(InputError, match="several.*hsa-miR-21-5p, hsa-miR-21-3p"):
        find_columns(COLUMNS, "miR-21", "force_out")
    for columns in (COLUMNS, ["mmu-miR-2"]):
        with pytest.raises(InputError, match="not among"):
            find_columns(columns, "hsa-miR-2", "force_out")
