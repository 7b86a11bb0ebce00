"""Which samples are cancer, which are normal, and whose they are."""

import re
from collections import Counter
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import lru_cache

import pandas as pd

from mirlib.errors import InputError
from mirlib.outcomes.classes import Classes
from mirlib.parameters import CohortOptions
from mirlib.reading import headings, tcga
from mirlib.reading.cells import is_gap
from mirlib.reading.reading import Reading
from mirlib.reading.sheet import find_column
from mirlib.wording import listed

Sides = dict[str, bool]  # a label -> whether it is cancer
_DISEASE = (
    r"(tumou?r(s|al|ous)?|cancer(s|ous)?|malignan(t|cy)|neoplastic|\w*(carcinoma|sarcoma|blastoma)"
    r"|melanoma|lymphoma|leuka?emia|glioma|myeloma|mesothelioma)"
)
_NEGATED = re.compile(rf"\b((non ?|no |not |without ){_DISEASE}|{_DISEASE} free)\b")
_ADJACENT = re.compile(rf"\b({_DISEASE} (adjacent|matched)|adjacent to( the)? {_DISEASE})\b")
_CANCER = re.compile(rf"\b{_DISEASE}\b")
_NORMAL = re.compile(r"\b(normals?|healthy|controls?)\b")
_HEDGE = re.compile(
    r"\b(benign|pre|para|peri|adjacent|margin|not|no|non(?! small| hodgkin)|like|suspected|risk"
    r"|history|negative|positive|quality|stroma|survivor|remission)\b"
)
_FLAG = headings.Headings(r"(is |has )?(cancer|tumou?r|malignant)")
_OF_OTHERS = headings.Headings(r".*(family|history|prior|previous|death|follow ?up).*")
_ANSWERS = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}
_WORD_BREAK = re.compile(r"\d+|(?<=[a-z])(?=[A-Z])")
_NUMBERING = re.compile(r"(?<=[^\d\s_.,#-])[\s_.,#-]*\d+$")


def meaning(label: str) -> bool | None:
    """True for cancer and False for normal, if whole words say so beyond doubt; else None."""
    return _meaning(_WORD_BREAK.sub(" ", label))


@lru_cache(maxsize=4096)
def _meaning(text: str) -> bool | None:
    words = headings.plain(text)
    words = _ADJACENT.sub(" adjacent ", _NEGATED.sub(" normal ", words))
    normal, cancer = bool(_NORMAL.search(words)), bool(_CANCER.search(words))
    hedged = _HEDGE.search(words.replace("adjacent", "") if normal else words)
    return None if normal == cancer or hedged else cancer


def with_classes(reading: Reading, options: CohortOptions) -> Reading:
    """Fill `is_cancer`. Where no option was given and nothing is evident, that is an obstacle."""
    columns = _columns(reading)
    codes = tcga.barcodes(reading.samples)
    if options.labels:
        columns = columns[[find_column(reading.name, columns, options.labels, "--labels")]]
    elif codes is not None and not (options.normal or options.cancer):
        kinds = ("type " + tcga.sample_type(codes)).where(codes != "", "")
        classes = {f"type {tcga.SOLID_NORMAL}": False, f"type {tcga.PRIMARY_TUMOUR}": True}
        return _classified(reading, kinds.rename("TCGA barcode"), classes)
    found = {name: _classes(cells, options) for name, cells in columns.items()}
    usable = _usable(columns, {name: classes for name, classes in found.items() if classes})
    sides = pd.DataFrame({name: columns[name].map(found[name]) for name in usable}, dtype=float)
    if usable and not (sides.max(axis=1) > sides.min(axis=1)).any():
        fullest = str(sides.count().idxmax())
        return _classified(reading, columns[fullest], found[fullest])
    doubt = _doubt(reading.name, columns[usable] if usable else columns, bool(usable), options)
    if options.normal or options.cancer:
        raise InputError(doubt)
    unknown = pd.Series([None] * len(columns), columns.index, dtype=object)
    return replace(reading, outcome=Classes.of(unknown), obstacles=(*reading.obstacles, doubt))


def _columns(reading: Reading) -> pd.DataFrame:
    """The sheet with gaps blank, and the samples' names as one more column."""
    sheet = reading.samples.map(lambda cell: "" if is_gap(cell) else cell)
    return sheet if "sample" in sheet else sheet.assign(sample=sheet.index)


def _usable(columns: pd.DataFrame, found: dict[str, Sides]) -> list[str]:
    """The columns that hold both classes; failing those, the ones whose heading promises them."""
    if columns.shape[1] == 1:
        return list(found)
    own = [name for name in found if name not in _OF_OTHERS]
    both = [name for name in own if len(set(found[name].values())) == 2]
    return both or [name for name in own if name in headings.CLASS]


def _classes(cells: pd.Series, options: CohortOptions) -> Sides:
    """What a column's labels stand for; nothing, if the options or the words leave that open."""
    labels = [label for label in cells.unique().tolist() if label]
    answers = _ANSWERS if cells.name in _FLAG else {}
    meant = {label: answers.get(label.casefold(), meaning(label)) for label in labels}
    if not (options.normal or options.cancer):
        known = {label: side for label, side in meant.items() if side is not None}
        return known if len(known) == len(labels) else {}
    picks = [
        [_matching(labels, v) for v in side or ()] for side in (options.normal, options.cancer)
    ]
    normal, cancer = ({label for match in side for label in match} for side in picks)
    if not all(picks[0] + picks[1]) or normal & cancer:
        return {}
    classes = dict.fromkeys(sorted(normal), False) | dict.fromkeys(sorted(cancer), True)
    if normal and cancer:
        return classes
    rest, side = [label for label in labels if label not in classes], not cancer
    others = [label for label in rest if meant[label] is side]
    if not others and len({_NUMBERING.sub("", label) for label in rest}) == 1:
        others = [label for label in rest if meant[label] is None]
    return classes | dict.fromkeys(others, side) if others or not rest else {}


def _matching(labels: list[str], wanted: str) -> list[str]:
    """The labels that an option means: itself, or itself with a number, or a pattern with *."""
    folded = " ".join(wanted.casefold().split())
    pattern = folded.replace("[", "[[]")
    return (
        [label for label in labels if label.casefold() == folded]
        or [label for label in labels if _NUMBERING.sub("", label).casefold() == folded]
        or [label for label in labels if fnmatchcase(label.casefold(), pattern)]
    )


def _classified(reading: Reading, cells: pd.Series, classes: Sides) -> Reading:
    is_cancer = pd.Series([classes.get(cell) for cell in cells.tolist()], cells.index, dtype=object)
    normal, cancer = (_tally(cells[is_cancer.eq(side)]) for side in (False, True))
    unclassed = {
        sample: f"{cells.name} is {cell}" if cell else f"no {cells.name} is given"
        for sample, cell in cells[is_cancer.isna()].items()
    }
    reading = replace(
        reading, outcome=Classes.of(is_cancer, column=str(cells.name)), unclassed=unclassed
    )
    return reading.noting(f"Classes from {cells.name}. Normal: {normal}. Cancer: {cancer}.")


def _tally(cells: pd.Series, most: int = 6) -> str:
    """The labels and their counts, with 'tumour 1' and 'tumour 2' counted as one."""
    labels = Counter(filter(None, cells.tolist()))
    stems = Counter(_NUMBERING.sub("", label) for label in labels.elements())
    says_more = len(stems) > 1 or any(meaning(stem) is not None for stem in stems)
    if says_more and len(labels) > len(cells) / 2 >= len(stems):
        labels = stems
    return listed((f"{label} ({count:,})" for label, count in labels.most_common()), most)


def _doubt(name: str, columns: pd.DataFrame, at_odds: bool, options: CohortOptions) -> str:
    asked = [*(options.normal or ()), *(options.cancer or ())]
    if at_odds:
        cause = "its columns disagree on which samples are cancer"
    elif asked:
        cause = f"no column tells two classes apart by {listed(map(repr, asked))}"
    else:
        cause = "it is not evident which samples are normal and which are cancer"
    by_use = sorted(columns, key=lambda c: (c not in headings.CLASS, columns[c].nunique() < 2))
    found = "".join(
        f"\n  {column}: {_tally(columns[column], 30 if column in by_use[:1] else 8)}"
        for column in by_use[:25]
    )
    return (
        f"{name}: {cause}. Give --labels COLUMN --normal VALUE --cancer VALUE, and --sheet FILE "
        f"if the labels are elsewhere. Columns and values found:{found}"
    )


def with_patients(reading: Reading, options: CohortOptions) -> Reading:
    """Fill `patients`: from the column asked for, from barcodes, or from a column so headed."""
    columns, codes = _columns(reading), tcga.barcodes(reading.samples)
    evident = [c for c in columns if c in headings.PATIENT and _tells_people_apart(columns[c])]
    if options.patients:
        cells = columns[find_column(reading.name, columns, options.patients, "--patients")]
    elif codes is not None:
        cells = tcga.patient(codes).rename("TCGA barcode")
    elif evident:
        cells = columns[min(evident, key=lambda column: columns[column].nunique())]
    else:
        note = "Each sample counts as its own patient. If any share one, give --patients COLUMN."
        return replace(reading, patients=columns.index.to_series()).noting(note)
    spelled = cells.groupby(cells.str.casefold()).transform("first")
    patients = spelled.where(cells != "", "sample " + cells.index)
    return replace(reading, patients=patients).noting(f"Patients from {cells.name}.")


def _tells_people_apart(cells: pd.Series) -> bool:
    """A column headed 'subject' may hold no more than 'patient' and 'control'."""
    known = cells[cells != ""]
    return known.nunique() > 2 or (0 < len(known) <= 2 * known.nunique())
