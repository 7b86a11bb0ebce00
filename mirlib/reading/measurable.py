"""The parameter `measurable` -> the miRNAs that a platform can measure."""

import re
from contextlib import suppress
from pathlib import Path

import numpy as np

from mirlib.cohort import Cohort
from mirlib.errors import InputError
from mirlib.features.loading import WHOLE_PROFILE, abundant
from mirlib.names.spelling import clean_name
from mirlib.reading.load import load_cohort
from mirlib.reading.named import COHORTS
from mirlib.reading.probes.names import is_mirna
from mirlib.reading.text.files import open_file
from mirlib.reading.text.workbook import worksheets

FEWEST_SAMPLES = 6  # a product list may hold a few columns of numbers too


def measurable_names(given: list[str]) -> list[str]:
    """Each item is a miRNA's name, a file that lists some, or samples measured on the platform."""
    return list(dict.fromkeys(name for item in given for name in _names(item)))


def measured_in(cohort: Cohort) -> list[str]:
    """The miRNAs that are abundant in a platform's samples, whatever their classes."""
    levels = cohort.expression
    return levels.columns[abundant(levels.to_numpy(), np.zeros(len(levels)))].tolist()


def _names(item: str) -> list[str]:
    path = Path(item).expanduser()
    if item in COHORTS or path.is_dir():
        return measured_in(load_cohort(item, require_labels=False))
    if not path.is_file():
        if path.suffix[1:].isalpha() or not is_mirna(item):
            raise InputError(f"measurable names {item!r}, which is no miRNA, file or cohort.")
        return [item]
    with suppress(InputError):  # then it is a list, and not a table of levels
        samples = load_cohort(path, require_labels=False)
        if len(samples) >= FEWEST_SAMPLES and samples.expression.shape[1] >= WHOLE_PROFILE:
            return measured_in(samples)
    file = open_file(path)
    text = "\n".join(worksheets(file).values()) if file.is_workbook else file.text
    if names := [clean_name(word) for word in re.split(r'[\s,;"]+', text) if is_mirna(word)]:
        return names
    raise InputError(f"{path.name}, which measurable names, lists no miRNA.")
