"""Columns of numbers that are no samples: coordinates, lengths, totals, means and statistics."""

import re
from collections import Counter
from collections.abc import Collection
from functools import lru_cache
from itertools import compress

import numpy as np

from mirlib.errors import InputError
from mirlib.reading import headings
from mirlib.reading.probes.names import SAMPLE_ACCESSION
from mirlib.wording import listed

Levels = dict[int, np.ndarray]  # some miRNAs' values, by column
MOST_NAMED = 40  # columns, among which groups are sought without any numbering

# Words within a heading, whose numbers are all 0.
# The first kind is enough in a few columns; the second needs odd values.
_STATISTIC = re.compile(
    r"\b((base ?)?mean|median|average|avg|std? ?dev|deviation|iqr|coord\w*|(log ?0? ?)?fold ?change"
    r"|variance|log ?0? ?(fc|ratio)|lfc|fdr|padj|[pq] ?val(ue)?s?|log ?cpm|dispersion"
    r"|mfe|entrez\w*)\b"
)
_HINT = re.compile(
    r"\b(total|sum|start|end|stop|len|length|size|pos|position|locus|chr\w*|id|no|index|rank|score"
    r"|fc|fold|log|ratio|diff\w*|sd|cv|var|min|max|auc|detected|samples|vs|precursors?"
    r"|loci|corr|adj)\b|^([pqtbfzn]|lr|w|count|block|row|column|tm)$"
)
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])")


def not_samples(
    source: str, titles: dict[int, str], levels: Levels, vouched: Collection[str]
) -> dict[int, str]:
    """Why each column that is no sample is none. Those `vouched` for by name are not doubted."""
    shapes = {j: headings.numberless(title) for j, title in titles.items()}
    words = {
        j: _words(shapes[j])
        for j, title in titles.items()
        if title not in vouched and not SAMPLE_ACCESSION.match(title)
    }
    matches = {text: _STATISTIC.search(text) for text in set(words.values())}
    statistics = {j: match[0] for j, text in words.items() if (match := matches[text])}
    times = Counter(statistics.values())
    # What most columns are headed, such as "S1 mean", is what was measured.
    usual = {
        word for word, n in times.items() if 2 * n >= len(titles) and (n > 1 or word == "mean")
    }
    found = {j: "a statistic" for j, word in statistics.items() if word not in usual}
    x = {j: levels[j] for j in titles if j not in found}
    fractions = [j for j in _fractions(x) if j in words]
    names = tuple(titles[j] for j in x.keys() - fractions)
    found |= {j: "a sample's p-value" for j in fractions if titles[j].startswith(names)}
    # A column that is numbered as others are is a sample, however badly it was measured.
    uses = Counter(shapes.values())
    lone = {j for j in words if uses[shapes[j]] == 1}
    hints = set(filter(_HINT.search, matches))
    hinted = {j for j, text in words.items() if text in hints}
    odd = set(fractions)
    if (lone | hinted) - found.keys() and len(x := _without(x, found)) > 2:
        values = _stacked(x)
        is_odd = _is_odd(values)
        if (is_expressed := (values != 0).mean(axis=0) > 0.5).sum() >= 20:
            is_odd |= _is_odd(values[:, is_expressed])  # zeros make all columns alike
        odd |= set(compress(x, is_odd)) & (lone | hinted)
        for j in (j for j in odd if j in hinted or (np.diff(levels[j]) > 0).all()):
            found.setdefault(j, "its values are unlike the samples'")
        summaries = _summaries(_without(x, found), shapes, lone)
        found |= dict.fromkeys(summaries, "a total or a mean of other columns")
        if 2 * len(lone & x.keys()) < len(x):  # among numbered samples, the heading alone is odd
            odd |= lone & hinted
    if doubts := sorted(odd - found.keys()):
        first = levels[doubts[0]]
        names = tuple(titles[j] for j in doubts)
        raise InputError(
            f"{source}: the values of {listed(names)} (from "
            f"{np.nanmin(first):.4g} to {np.nanmax(first):.4g}) are unlike the samples'. If they "
            f"are no samples, give --exclude {','.join(names)!r}; else --sample-columns '*'."
        )
    return found


@lru_cache(maxsize=4096)
def _words(shape: str) -> str:
    return headings.plain(_WORD_BREAK.sub(" ", shape.replace("0", " 0 ")))


def _without(x: Levels, gone: Collection[int]) -> Levels:
    return {j: values for j, values in x.items() if j not in gone}


def _stacked(x: Levels) -> np.ndarray:
    values = np.array(list(x.values()))
    return np.where(np.isinf(values), np.nan, values)


def _fractions(x: Levels) -> list[int]:
    """The columns that lie between 0 and 1, where many others go far higher."""
    if not x:
        return []
    values = np.array(list(x.values()))
    is_high = (values > 5).mean(axis=1) > 0.1
    is_fraction = ((values < 0) | (values > 1)).sum(axis=1) == 0
    is_fraction[is_fraction] = (values[is_fraction] % 1 > 0).sum(axis=1) >= 5
    return list(compress(x, is_fraction)) if is_high.mean() >= 0.25 else []


def _summaries(x: Levels, shapes: dict[int, str], lone: Collection[int]) -> list[int]:
    """The `lone` columns that summarise all samples, or those of one numbering."""
    values = _stacked(x)
    values = values[:, ~np.isnan(values).any(axis=0)]
    n, sums = len(values), values.sum(axis=0)
    if n < 3 or np.count_nonzero(sums) < 5:
        return []
    total = sums / (2 + 1 / (n - 2))  # if both a total and a mean are among the columns
    fits = [sums / 2, sums / n, total, total / (n - 2)]
    own = np.array([shapes[j] for j in x])
    if len(numbered := values[[j not in lone for j in x]]) > 3:
        fits += [np.median(numbered, axis=0), numbered.std(axis=0, ddof=1), numbered.std(axis=0)]
    for shape, size in Counter(own).most_common(10):
        group = values[own == shape].sum(axis=0)
        fits += [group, group / size] * (size > 1)
    errors = np.min([np.abs(values - fit).mean(axis=1) for fit in fits], axis=0)
    fitting = errors < np.minimum(0.03 * np.median(errors), 0.005 * np.abs(values).mean(axis=1))
    if n <= MOST_NAMED:
        fitting |= _averages_a_run(values, 0.03 * np.median(errors))
    return [j for j in compress(x, fitting) if j in lone]


def _averages_a_run(values: np.ndarray, tolerance: float) -> np.ndarray:
    """Which columns are the mean of three or more neighbouring others, as a group's mean is."""
    sums = np.vstack([np.zeros(values.shape[1]), values.cumsum(axis=0)])
    starts, stops = np.triu_indices(len(sums), 3)
    means = (sums[stops] - sums[starts]) / (stops - starts)[:, None]
    varied = np.abs(means - values[starts]).mean(axis=1) > 10 * tolerance  # else they are copies
    fits = np.array([np.abs(means - own).mean(axis=1) < tolerance for own in values])
    places = np.arange(len(values))[:, None]
    return (fits & varied & ((places < starts) | (places >= stops))).any(axis=1)


def _is_odd(x: np.ndarray) -> np.ndarray:
    """Which columns lie in another range than the rest, and do not follow their profile either."""
    x = x[:, ~np.isnan(x).all(axis=0)]
    if x.shape[1] < 5:
        return np.zeros(len(x), dtype=bool)
    measured = ~np.isnan(x)
    usual = np.nanmedian(x, axis=0)
    x = np.where(measured, x, usual)
    y = np.arcsinh(x) if np.abs(usual).max() > 50 else x
    profile, ordered = np.median(y, axis=0), np.sort(y, axis=1)
    distance = np.abs(ordered - np.median(ordered, axis=0)).mean(axis=1)
    spread = max(np.median(y.std(axis=1)), 1e-9)
    centred, shape = y - y.mean(axis=1, keepdims=True), profile - profile.mean()
    sizes = np.linalg.norm(centred, axis=1) * np.linalg.norm(shape)
    likeness = centred @ shape / np.maximum(sizes, 1e-12)
    has_failed = ((x == 0) | (x == 40) | ~measured).mean(axis=1) > 0.5
    is_far = distance > max(3 * np.median(distance), spread / 2)
    is_whole = ~((x % 1 > 0) & measured).any(axis=1)
    is_far |= is_whole & (is_whole.mean() < 0.5)
    is_unrelated = likeness < 0.7 * np.median(likeness)
    return ~has_failed & is_far & (is_unrelated | (distance > 10 * spread))
