"""The columns of a sample sheet that record how the samples were handled."""

import re
import warnings

import numpy as np
import pandas as pd

from mirlib.artefacts.signals import Signal
from mirlib.cohort import DEPTH, Cohort
from mirlib.outcomes.base import Outcome
from mirlib.reading.headings import Headings, plain


def _with_word(words: str) -> Headings:
    return Headings(rf"(.* )?({words})(e?s)? ?(id|no|nr|number|name|code)?\d*( .*)?")


_BATCHES = (
    r"\w*batch|plate|(seq)?run|lane|flow ?cell|chip|slide|card|cartridge|sentrix|lot|kit|pool"
    r"|operator|technician|instrument|sequencer|machine|scanner|platform|protocol|lab|laboratory"
    r"|site|tss|cent(er|re)|hospital|clinic|institut(e|ion)|biobank|cohort|study|dataset|series"
    r"|extraction|isolation|prep|preparation|preservation|fixation|shipment|freezer|tube|charge"
)
BATCH = _with_word(_BATCHES)
TIME = _with_word(r"date|datum|fecha|day|week|month|year|time|timestamp|order|processed|scanned")
AMOUNT = _with_word(
    r"rin|rqn|dv ?200|rna (integrity|quality|yield|input|amount|conc\w*)|a? ?260|storage|stored"
    r"|freeze|thaw|isch(a?)emi\w+|ha?emoly\w+|library size|depth|reads|mapped|mapping"
)
# What befell the patient, or where in the body: these follow from the outcome.
CLINICAL = _with_word(
    r"death|died|dead|dod|birth|dob|born|age|diagnos\w+|dx|onset|surviv\w+|os|pfs|dfs|rfs|pfi|dfi"
    r"|dss|follow ?up|fu|last (contact|seen|visit|known\w*)|censor\w*|event|relapse|recurr\w+"
    r"|progress\w+|metasta\w+|remission|response|treat\w+|\w*therapy|surgery|operation|resection"
    r"|admission|discharge|smok\w+|pack|tumou?r|cancer|disease|lesion|primary|anatom\w+|organ"
    r"|body|biopsy site|site of|tissue site|stage|grade|invasion|days? to|time to|time ?point"
)
# A date that is the laboratory's, whatever else its heading says.
LABORATORY = _with_word(r"\w*batch|plate|run|lane|flow ?cell|source site|hybridi\w+|extraction")
# Beside survival, any other date or time may be when the follow-up began or ended.
HANDLING = Headings(
    r"date|datum|fecha|.*(batch|plate|run|lane|flow ?cell|chip|hybridi|extract|isolat|prep|process"
    r"|scan|sequenc|librar|assay|pcr|array|measur|ship|order|storage|stored|freez|thaw|isch).*"
)
ANATOMY = _with_word(
    r"normal|tumou?r|cancer|adjacent|primary|metasta\w+|blood|serum|plasma|lung|liver|breast|colon"
    r"|rectum|kidney|prostate|stomach|uterus|ovary|cervix|pancreas|brain|skin|bladder|thyroid|bone"
    r"|o?esophagus|node|lobe|left|right|mucosa|tongue|marrow|muscle|endometrium"
    r"|case|control|healthy|patient|benign|malignant|\w+oma"
)
_DURATION = Headings(r"(time|days|weeks|months|years)( (in )?(days|weeks|months|years))?")
_ORIGIN = _with_word(r"site|cohort|study|series|dataset|pool|clinic")  # may just name the class
_PLACE = _with_word(r"hospital|clinic|cent(er|re)|institut(e|ion)|university|lab|biobank")
_NUMBERED = re.compile(r"(batch|plate|run|lane|chip|slide|lot|site|cent(er|re)|hospital) ?\w{1,3}")
_DATE = re.compile(r"\d{1,4}[-/. ](\d\d?|[a-z]{3,9})[-/. ]\d{2,4}|[a-z]{3,9} \d\d?,? \d{4}", re.I)
_BLANK = ("", "na", "nan", "n a", "none", "null", "unknown", "not available", "nat")


def sheet_signals(cohort: Cohort) -> tuple[list[Signal], list[str]]:
    """The sheet's signals with the cohort's `batch`, and a sentence for each that is of no use."""
    signals, untested, skipped = [], [], {*cohort.outcome.columns, DEPTH}
    if cohort.batch is not None:
        name = str(cohort.batch.name or "batch")
        signals.append(_batches(name, _cells(cohort.batch)))
        skipped.add(name)
    for name, column in cohort.samples.drop(columns=list(skipped), errors="ignore").items():
        cells = _cells(column)
        found = _signals(str(name), cells, cohort.outcome) if cells.nunique() > 1 else []
        if found and cohort.outcome.strata[cells.notna().to_numpy()].unique().size < 2:
            untested.append(f"The sheet's “{name}” could not be tested: only one class has it.")
        else:
            signals += found
    return signals, untested


def _cells(column: pd.Series) -> pd.Series:
    text = column.astype(str).str.strip()
    return text.mask(column.isna() | text.map(plain, na_action="ignore").isin(_BLANK))


def _signals(name: str, cells: pd.Series, outcome: Outcome) -> list[Signal]:
    heading, known = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name), cells.dropna()
    if heading in CLINICAL and heading not in LABORATORY:
        return []
    numbers = pd.to_numeric(cells.str.replace(",", "."), errors="coerce").to_numpy(dtype=float)
    is_number = np.isfinite(numbers).sum() > 0.8 * len(known)
    batches = _batches(name, cells)
    is_date = known.map(_DATE.match).notna().mean() > 0.8
    if outcome.kind == "survival" and (is_date or heading in TIME) and heading not in HANDLING:
        return []
    if is_date:
        return [Signal(name, _days(cells), "time", column=True), batches]
    if heading in AMOUNT:
        return [Signal(name, numbers, column=True) if is_number else batches]
    if heading in TIME and heading not in _DURATION:
        return [Signal(name, numbers, "time", column=True), batches] if is_number else [batches]
    if heading in BATCH or known.map(plain).map(_NUMBERED.fullmatch).notna().all():
        if heading in _ORIGIN and heading not in LABORATORY and _restates(known, outcome):
            return []
        if is_number and known.is_unique and "run" in plain(heading).split():
            return [Signal(name, numbers, "time", column=True)]
        return [batches]
    return []


def _restates(cells: pd.Series, outcome: Outcome) -> bool:
    """Whether most cells name a class or a part of the body, as a cancer hospital does not."""
    names = _with_word("|".join(plain(name) or "class" for name in outcome.strata.categories))
    return cells.map(lambda c: (c in ANATOMY or c in names) and c not in _PLACE).mean() > 0.5


def _batches(name: str, cells: pd.Series) -> Signal:
    return Signal(name, pd.factorize(cells, use_na_sentinel=False)[0], "batch", column=True)


def _days(cells: pd.Series) -> np.ndarray:
    """Only their order matters. Day or month first, whichever reads more and spans less."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # pandas warns when it has to work the format out
        readings = [
            pd.to_datetime(cells, errors="coerce", dayfirst=first, utc=True)
            for first in (False, True)
        ]
    days = [(dates - dates.min()) / pd.Timedelta(days=1) for dates in readings]
    return min(days, key=lambda d: (d.isna().sum(), d.max())).to_numpy(dtype=float)
