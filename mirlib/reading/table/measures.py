"""Several columns a sample, such as its counts and its reads per million: choose one."""

import re
from collections import Counter
from functools import lru_cache
from itertools import islice

import numpy as np

from mirlib.errors import InputError
from mirlib.reading.headings import numberless, plain
from mirlib.wording import listed

# Each kind of measure: its words and its scale, the most useful first. A heading of several words,
# such as "normalised counts", is of the last kind that it names. The bare name has no word.
_KINDS = {
    "count": (r"(read ?|raw ?|total )?counts?|reads?|cnt", "counts"),
    "umi": (r"umis?", "counts"),
    "ct": (r"ct|cq|crt|cp", "ct"),
    "bare": (r"values?|expr(ession)?|levels?|mean|avg|average|g?total(gene)?signal|signal", None),
    "raw": (r"raw|intensity", None),
    "normalised": (r"norm|normali[sz]ed|scaled|tmm|deseq2?|quantile|rma", "linear"),
    "rpm": (
        r"[rct]pmm?|[rf]pkm|per million( mirna)?( mapped)?|percent|pct|freq(uency)?|rq",
        "linear",
    ),
    "log": (r"log ?2?([rct]pm)?|vst|rlog", "log"),
    "delta ct": (r"(d|δ|delta ?)c[tq]", "delta_ct"),
    "quality": (
        r"detection|p ?val(ue)?|flags?|calls?|(g ?is ?gene ?)?detected|s[de]|sem|std ?(dev|err)|cv"
        r"|(no ?|n)beads|bead stderr|cross mapped|z ?score|background|bkg|snr|amp score|conf",
        None,
    ),
}
_WORDS = {kind: re.compile(rf"\b({words})\b") for kind, (words, _) in _KINDS.items()}
_WORD = "|".join(words for words, _ in _KINDS.values()).replace(" ", r"[\W_]")
_PHRASE = rf"(?:{_WORD})(?:[\W_]+(?:{_WORD}))*"
_AFTER = re.compile(rf"(?:[^\w)\]]|_)+(?P<measure>{_PHRASE})[\W_]*$", re.IGNORECASE)
_BEFORE = re.compile(rf"(?P<measure>{_PHRASE})[\W_]+", re.IGNORECASE)
_ALONE = re.compile(_PHRASE, re.IGNORECASE)
_QUALIFIER = re.compile(r"unique|total|multi ?map(ped)?|adjusted|barcode")
_ALSO_A_CLASS = {"", "norm", "ct", "cp", "sd", "se", "cv"}  # normal, control, stable disease…
_CHOOSE = "Name the columns to use, as in --sample-columns"
SAME = 0.003  # of a column's spread: what rounding leaves between two measures of one sample


def names_measures(cells: list[str]) -> bool:
    """Whether this header row says what each column measures, beside the samples' names."""
    words = {plain(cell) for cell in set(cells) if cell or not cells[0]}
    return len(words) > 1 and bool(words - _ALSO_A_CLASS) and all(map(_ALONE.fullmatch, words))


def split(title: str) -> tuple[str, str]:
    """The sample's name, and the words before or after it that say what was measured."""
    if not _has_measure(numberless(title)):
        return title, ""
    if match := _AFTER.search(title):
        name = title[: match.start()]
        return name[1:-1] if name[:1] + name[-1:] == "[]" else name, plain(match["measure"])
    if match := _BEFORE.match(title):
        return title[match.end() :], plain(match["measure"])
    return title, ""


@lru_cache(maxsize=4096)  # thousands of samples' names differ only in their numbers
def _has_measure(shape: str) -> bool:
    title = shape.replace("0", "2")  # as in log2
    return bool(_AFTER.search(title) or _BEFORE.match(title))


@lru_cache(maxsize=256)
def kind_of(measure: str) -> str:
    kinds = [kind for kind, words in _WORDS.items() if words.search(measure)]
    return ([kind for kind in kinds if kind not in ("bare", "raw")] or kinds or ["bare"])[-1]


def scale_of(measure: str) -> str | None:
    return _KINDS[kind_of(measure)][1]


def one_measure(
    source: str, titles: dict[int, str], levels: dict[int, np.ndarray], scale: str | None
) -> tuple[dict[int, str], str]:
    """The columns of the best measure, each with its sample's name; and that measure's words."""
    words = {plain(_QUALIFIER.sub(" ", plain(title))) for title in islice(titles.values(), 20)}
    if len(titles) > 1 and words - _ALSO_A_CLASS and all(map(_ALONE.fullmatch, words)):
        raise InputError(
            f"{source}: {listed(titles.values())} are measures of one sample. "
            "Name the one to use with --sample-columns."
        )
    parts = {j: split(title) for j, title in titles.items()}
    samples: dict[str, dict[str, int]] = {}
    for j, (name, measure) in parts.items():
        samples.setdefault(name, {})[measure] = j
    several = {name: own for name, own in samples.items() if len(own) > 1}
    if not several:
        measures = {measure for _, measure in parts.values()}
        return _without_twins(source, titles, levels), measures.pop() if len(measures) == 1 else ""
    for name, own in list(several.items())[:3]:
        first, second, *_ = own.values()
        # Before a bare number, a word may be a group's name, as in RMA_1 and CALL_1.
        numbered = name.isdigit() and titles[second].endswith(name)
        in_doubt = numbered or own.keys() <= _ALSO_A_CLASS
        if in_doubt and not _in_one_order(levels[first], levels[second]):
            pattern = titles[second].replace(parts[second][0], "*")
            raise InputError(
                f"{source}: {titles[first]} and {titles[second]} may be two samples, or two "
                f"measures of one. {_CHOOSE} '*' for all, or {pattern!r}."
            )
    uses = Counter(measure for own in several.values() for measure in own)
    example = {measure: levels[j] for j, (_, measure) in parts.items()}
    best = min(uses, key=lambda m: (2 * uses[m] <= len(several), *_rank(m, example[m], scale)))
    for name in (name for name, own in several.items() if best not in own):
        raise InputError(
            f"{source}: {listed(titles[j] for j in several[name].values())} seem to be measures of "
            f"one sample, but not those of the others. {_CHOOSE} '*counts'."
        )
    is_rule = 2 * len(several) > sum(best in own for own in samples.values())
    return {
        j: name if name in several or is_rule else titles[j]
        for j, (name, measure) in parts.items()
        if measure == best or not (name in several or is_rule)
    }, best


def _rank(measure: str, values: np.ndarray, scale: str | None) -> tuple[bool, bool, int]:
    """Lowest is best: the scale that was asked for, then UMIs, counts, and the rest in order."""
    kind = kind_of(measure)
    if kind == "raw":
        kind = "count" if _is_whole(values) else "log"  # an array's raw signal is second best
    place = -1 if kind == "umi" else list(_KINDS).index(kind)
    return kind == "quality", scale is not None and (_KINDS[kind][1] or scale) != scale, place


def _without_twins(
    source: str, titles: dict[int, str], levels: dict[int, np.ndarray]
) -> dict[int, str]:
    """Whatever the headings, a column that is another one rescaled is no further sample."""
    columns = list(titles)
    x = np.array([levels[j] for j in columns])
    shapes = _shapes(x) if len(x) > 3 else None
    if shapes is None:
        return titles

    def twins(i: int) -> list[int]:
        alike = np.flatnonzero(np.abs(shapes @ shapes[i]) > 1 - SAME**2 / 2).tolist()
        return [k for k in alike if k == i or not np.array_equal(x[k], x[i], equal_nan=True)]

    some = [twins(i) for i in np.linspace(0, len(x) - 1, 5).astype(int)]
    paired = [group for group in some if 1 < len(group) <= min(4, len(x) / 2)]
    if len(paired) < 3:
        return titles
    whole = [_is_whole(values) for values in x]
    if all(sum(whole[i] for i in group) == 1 for group in paired):
        return {j: titles[j] for i, j in enumerate(columns) if whole[i] or len(twins(i)) < 2}
    names = [titles[columns[i]] for i in paired[0]]
    raise InputError(
        f"{source}: {listed(names)} are the same values rescaled, so they are measures of one "
        f"sample. {_CHOOSE} {names[0]!r}; repeat it, or write * for any text."
    )


def _shapes(x: np.ndarray) -> np.ndarray | None:
    """Each column's log levels of the abundant miRNAs, centred and of length 1."""
    x = x[:, np.isfinite(x).all(axis=0)]
    is_linear = x.max(axis=1, initial=0) > 50
    if is_linear.any():
        lowest = x[is_linear].min(axis=0)
        x = x[:, lowest > max(0, np.quantile(lowest, 0.75) / 2) * (x.shape[1] > 50)]
        x[is_linear] = np.log2(x[is_linear])
    if min(len(np.unique(values)) for values in x[:5]) < 8:
        return None
    x = x - x.mean(axis=1, keepdims=True)
    return x / np.maximum(np.linalg.norm(x, axis=1, keepdims=True), 1e-12)


def _in_one_order(first: np.ndarray, second: np.ndarray) -> bool:
    both = np.isfinite(first) & np.isfinite(second)
    order = np.lexsort((second[both], first[both]))
    return bool(both.sum() >= 8 and (np.diff(second[both][order]) >= 0).all())


def _is_whole(values: np.ndarray) -> bool:
    return not (values[np.isfinite(values)] % 1).any()
