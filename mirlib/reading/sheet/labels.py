"""Each sample's class: as the options name it, or as the source makes evident."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

import pandas as pd

from mirlib.errors import InputError
from mirlib.outcomes.classes import Classes
from mirlib.parameters import CohortOptions
from mirlib.reading import headings
from mirlib.reading.reading import Reading
from mirlib.reading.sheet import tcga
from mirlib.reading.sheet.joining import find_column, sample_columns
from mirlib.reading.sheet.vocabulary import is_near_tumour, may_be_no_tumour, meaning, stem
from mirlib.splits import NORMAL_AND_CANCER
from mirlib.wording import listed

Codes = dict[str, int]  # a label -> the position of its class
_FLAG = headings.Headings(r"(is |has )?(cancer|tumou?r|malignant)")
_TISSUE = headings.Headings(r".*(tissue|source|histolog|patholog|specimen).*|sample( name)?|title")
_OF_OTHERS = headings.Headings(r".*(family|history|prior|previous|death|follow ?up).*")
_NODES = headings.Headings(r"(.* )?[pc]?n( stage)?")  # whose N0 is no normal
ANSWERS = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}
_INITIALS = {"N": 0, "NT": 0, "H": 0, "T": 1, "C": 1, "CA": 1}  # once --normal or --cancer says so
_BARCODE = "TCGA barcode"
_OR = " or "  # between the labels of one class, in its name


class Misleading(str):
    """A question about labels that a person would take for clear. Even `inspect` stops at it."""


def with_classes(reading: Reading, options: CohortOptions, expected: Sequence[str] = ()) -> Reading:
    """Fill `outcome`. Where no option was given and nothing is evident, that is an obstacle.

    `expected` are a panel's classes, which are looked for if the options name none.
    """
    asked = _asked(options)
    words = [label for group in asked for label in group]
    columns = sample_columns(reading, keep=[*words, *expected])
    barcodes = None if options.labels else tcga.barcodes(reading.samples)
    if options.time and options.event:
        follow_up = {headings.plain(options.time), headings.plain(options.event)}
        columns = columns.drop(columns=[c for c in columns if headings.plain(c) in follow_up])
    if options.labels:
        columns = columns[[find_column(reading.name, columns, options.labels, "--labels")]]
    if asked:
        return _as_asked(reading, columns, barcodes, asked, options)
    if tuple(expected) != NORMAL_AND_CANCER and (found := _expected(columns, expected)):
        if column := _agreed(columns, found):
            return _classified(reading, columns[column], found[column], expected)
        return _in_doubt(reading, columns[list(found)], "its columns disagree on the classes")
    evident = _as_evident(reading, columns, barcodes)
    if options.time and not evident.outcome.known.any() and not _hints_at_normals(columns):
        everyone = Classes.of(pd.Series(1, columns.index))
        return replace(reading, outcome=everyone).noting("Every sample counts as a tumour.")
    return evident


def _hints_at_normals(columns: pd.DataFrame) -> bool:
    """Whether a column says, in part, which tissue the samples are. A margin's state does not."""
    for name, cells in columns.items():
        labels = cells.unique().tolist()
        on_topic = name in headings.CLASS or name in _TISSUE or any(map(meaning, labels))
        on_topic &= name not in _OF_OTHERS and name not in _NODES
        if on_topic and any(map(may_be_no_tumour, labels)):
            return True
    return False


def _asked(options: CohortOptions) -> list[list[str]]:
    """For each class, what the options call it."""
    if not options.classes:
        sides = [options.normal or [], options.cancer or []]
        return sides if any(sides) else []
    if options.normal or options.cancer:
        raise InputError("Give either --classes, or --normal and --cancer, but not both.")
    if len({name.casefold() for name in options.classes}) < max(len(options.classes), 2):
        raise InputError(
            f"--classes needs two or more different classes, and got {options.classes}. Repeat the "
            "option for each, as in --classes Negative --classes Positive."
        )
    return [[name] for name in options.classes]


def _as_asked(
    reading: Reading,
    columns: pd.DataFrame,
    barcodes: pd.Series | None,
    asked: list[list[str]],
    options: CohortOptions,
) -> Reading:
    found = _usable(columns, {name: _chosen(cells, asked) for name, cells in columns.items()})
    if not found and barcodes is not None:
        words = {label: NORMAL_AND_CANCER[code] for label, code in tcga.CLASSES.items()}
        columns = columns.assign(**{_BARCODE: tcga.kinds(barcodes).replace(words)})
        found = {_BARCODE: codes} if (codes := _chosen(columns[_BARCODE], asked)) else {}
    if not found:
        wanted = listed(repr(label) for group in asked for label in group)
        cause = f"no column tells {'two' if len(asked) == 2 else 'the'} classes apart by {wanted}"
        raise InputError(_question(reading, columns, cause))
    if not (column := _agreed(columns, found)):
        cause = "its columns disagree on the classes"
        raise InputError(_question(reading, columns[list(found)], cause))
    cells, codes = columns[column], found[column]
    members = [[label for label in codes if codes[label] == i] for i in range(len(asked))]
    meant = _meanings(cells)
    names = [_name(labels, group) for labels, group in zip(members, asked, strict=True)]
    if len(set(names) - {""}) < len(names):
        names = [_OR.join(group or labels) for labels, group in zip(members, asked, strict=True)]
    plainly = len(asked) == 2 and all(meant.get(label) == code for label, code in codes.items())
    if not options.classes and (plainly or not all(members)):
        return _classified(reading, cells, codes)
    initials = {} if options.classes else _INITIALS
    versus_normal = len(asked) == 2 and all(
        meant.get(label, initials.get(stem(label).upper())) == code
        or (code == 0 and is_near_tumour(label))
        for label, code in codes.items()
    )
    calls = () if options.classes else NORMAL_AND_CANCER
    return _classified(reading, cells, codes, names, calls, versus_normal)


def _chosen(cells: pd.Series, asked: list[list[str]]) -> Codes:
    """The labels that the options mean; none, if one is missing or would be in two classes."""
    labels = list(filter(None, cells.unique().tolist()))
    codes: Codes = {}
    for code, group in enumerate(asked):
        for matched in (_matching(labels, wanted) for wanted in group):
            if not matched or any(codes.setdefault(label, code) != code for label in matched):
                return {}
    if all(asked):
        return codes
    code, meant = asked.index([]), _meanings(cells)  # only --normal, or only --cancer
    rest = [label for label in labels if label not in codes]
    others = [label for label in rest if meant.get(label) == code]
    if not others and len(set(map(stem, rest))) == 1:
        others = [label for label in rest if label not in meant]
    return codes | dict.fromkeys(others, code) if others or not rest else {}


def _matching(labels: list[str], wanted: str) -> list[str]:
    """The labels that an option means: itself, or itself with a number, or a pattern with *."""
    folded = " ".join(wanted.casefold().split())
    numbered = re.compile(re.escape(folded) + r"([\s_.,#-]+|(?<!\d))\d+")  # S1 is not S10
    pattern = folded.replace("[", "[[]")
    return (
        [label for label in labels if label.casefold() == folded]
        or [label for label in labels if numbered.fullmatch(label.casefold())]
        or [label for label in labels if fnmatchcase(label.casefold(), pattern)]
    )


def _name(labels: list[str], group: list[str]) -> str:
    """A class's name: what the options call it, in the file's own spelling."""
    spelled = {text.casefold(): text for text in [*map(stem, labels), *labels][::-1]}
    typed = group or dict.fromkeys(labels if len(labels) == 1 else map(stem, labels))
    return _OR.join(spelled.get(text.casefold(), text) for text in typed)


def _expected(columns: pd.DataFrame, names: Sequence[str]) -> dict[str, Codes]:
    """The columns that hold a panel's classes. New samples may all be of one."""
    found = {}
    for column, cells in columns.items() if names else ():
        labels = list(filter(None, cells.unique().tolist()))
        found[column] = {
            label: code
            for code, name in enumerate(names)
            for wanted in (name, *name.split(_OR))
            for label in _matching(labels, wanted)
        }
    if columns.shape[1] > 1 and all(name.casefold() in ANSWERS for name in names):
        found = {c: codes for c, codes in found.items() if c in headings.CLASS}  # not sex, 0 or 1
    return _usable(columns, found)


def _as_evident(reading: Reading, columns: pd.DataFrame, barcodes: pd.Series | None) -> Reading:
    if barcodes is not None:
        columns = columns.assign(**{_BARCODE: tcga.kinds(barcodes)})
        found = {_BARCODE: tcga.CLASSES}
    else:
        known = {name: _meanings(cells) for name, cells in columns.items()}
        whole = {c: codes for c, codes in known.items() if columns[c].isin([*codes, ""]).all()}
        found = _usable(columns, whole)
    if not found:
        cause = "it is not evident which samples are normal and which are cancer"
        return _in_doubt(reading, columns, cause, columns.apply(_seems_clear).any())
    rivals = []
    if column := _agreed(columns, found):
        classes = columns[column].map(found[column])
        rivals = [c for c in columns if c not in found and _contradicts(columns[c], classes)]
        if not rivals:
            return _classified(reading, columns[column], found[column])
    cause = "its columns disagree on which samples are cancer"
    return _in_doubt(reading, columns[[*found, *rivals]], cause, misleading=True)


def _seems_clear(cells: pd.Series) -> bool:
    """Whether every label speaks of a tumour, and some of the tissue around one."""
    labels = list(filter(None, cells.unique().tolist()))
    around = [label for label in labels if meaning(label) is None]
    return 0 < len(around) < len(labels) and all(map(is_near_tumour, around))


def _meanings(cells: pd.Series) -> Codes:
    """Those of a column's labels that mean normal (0) or cancer (1)."""
    answers = ANSWERS if cells.name in _FLAG else {}
    meant = {text: answers.get(text.casefold(), meaning(text)) for text in cells.unique().tolist()}
    return {label: int(side) for label, side in meant.items() if side is not None}


def _contradicts(cells: pd.Series, classes: pd.Series) -> bool:
    """Whether a column, though not all of it is understood, puts a sample in the other class.

    One that names only cancers describes the patients, and holds for their normal tissue too.
    """
    labels = cells.unique().tolist()
    if len(labels) < 2 or cells.name in _OF_OTHERS:
        return False
    leaning = dict.fromkeys(filter(may_be_no_tumour, labels), 0) | _meanings(cells)
    if len(set(leaning.values())) < 2:
        if classes.name == _BARCODE:  # clinical sheets say "normal" of much else
            return False
        on_topic = cells.name in headings.CLASS or cells.name in _TISSUE
        leaning = {
            t: 0 for t, code in leaning.items() if not code and (on_topic or is_near_tumour(t))
        }
    return bool((cells.map(leaning) + classes == 1).any())


def _usable(columns: pd.DataFrame, found: dict[str, Codes]) -> dict[str, Codes]:
    """The columns that tell classes apart; failing those, the ones whose heading promises it."""
    found = {name: codes for name, codes in found.items() if codes}
    if columns.shape[1] == 1:
        return found
    own = [name for name in found if name not in _OF_OTHERS]
    telling = [name for name in own if len(set(found[name].values())) > 1]
    return {name: found[name] for name in telling or own if telling or name in headings.CLASS}


def _agreed(columns: pd.DataFrame, found: dict[str, Codes]) -> str | None:
    """The fullest of these columns, unless two of them disagree on a sample."""
    codes = pd.DataFrame({name: columns[name].map(found[name]) for name in found}, dtype=float)
    return None if (codes.max(axis=1) > codes.min(axis=1)).any() else str(codes.count().idxmax())


def _classified(
    reading: Reading,
    cells: pd.Series,
    codes: Codes,
    names: Sequence[str] = NORMAL_AND_CANCER,
    calls: Sequence[str] = (),
    versus_normal: bool = False,
) -> Reading:
    classes = cells.map(codes)
    unclassed = {
        sample: f"{cells.name} is {cell}" if cell else f"no {cells.name} is given"
        for sample, cell in cells[classes.isna()].items()
    }
    outcome = Classes.of(classes, names, str(cells.name), calls, versus_normal)
    titles = [call.capitalize() for call in NORMAL_AND_CANCER]
    tallies = (
        f"{title}: {tally(cells[classes == code])}."
        for code, title in enumerate(titles if tuple(names) == NORMAL_AND_CANCER else names)
    )
    reading = replace(reading, outcome=outcome, unclassed=unclassed)
    return reading.noting(f"Classes from {cells.name}. {' '.join(tallies)}")


def tally(cells: pd.Series, most: int = 6) -> str:
    """The labels and their counts, with 'tumour 1' and 'tumour 2' counted as one."""
    labels = Counter(filter(None, cells.tolist()))
    stems = Counter(map(stem, labels.elements()))
    says_more = len(stems) > 1 or any(meaning(text) is not None for text in stems)
    if says_more and len(labels) > len(cells) / 2 >= len(stems):
        labels = stems
    return listed((f"{label} ({count:,})" for label, count in labels.most_common()), most)


def _in_doubt(
    reading: Reading, columns: pd.DataFrame, cause: str, misleading: bool = False
) -> Reading:
    unknown = Classes.of(pd.Series(index=columns.index, dtype=float))
    question = _question(reading, columns, cause)
    obstacles = (*reading.obstacles, Misleading(question) if misleading else question)
    return replace(reading, outcome=unknown, obstacles=obstacles)


def _question(reading: Reading, columns: pd.DataFrame, cause: str) -> str:
    by_use = sorted(columns, key=lambda c: (c not in headings.CLASS, columns[c].nunique() < 2))
    found = "".join(
        f"\n  {column}: {tally(columns[column], 30 if column in by_use[:1] else 8)}"
        for column in by_use[:25]
    )
    return (
        f"{reading.name}: {cause}. Give --labels COLUMN with --normal VALUE --cancer VALUE, or "
        "with --classes A --classes B, and --sheet FILE if the labels are elsewhere. "
        f"Columns and values found:{found}"
    )
