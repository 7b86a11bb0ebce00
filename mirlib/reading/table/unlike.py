"""Columns of numbers that are no samples: coordinates, lengths, totals, means and statistics."""

import re
from collections import Counter
from collections.abc import Collection

import numpy as np

from mirlib.errors import InputError
from mirlib.reading import headings
from mirlib.reading.names import SAMPLE_ACCESSION

# Words within a heading, whose numbers are all 0.
# The first kind is enough in a few columns; the second needs odd values.
_STATISTIC = re.compile(
    r"\b((base ?)?mean|median|average|avg|stdev|coord\w*|(log ?0? ?)?fold ?change"
    r"|log ?0? ?(fc|ratio)|lfc|fdr|padj|[pq] ?val(ue)?s?|log ?cpm|dispersion|mfe|entrez\w*)\b"
)
_HINT = re.compile(
    r"\b(total|sum|start|end|stop|len|length|size|pos|position|locus|chr\w*|id|no|index|rank|score"
    r"|fc|ratio|diff\w*|sd|cv|var|min|max|auc|detected|samples|vs)\b|^([pqtbfzn]|lr|w)$"
)
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])")
_DIGITS = re.compile(r"\d+")


def not_samples(
    source: str, titles: dict[int, str], levels: dict[int, np.ndarray], vouched: Collection[str]
) -> dict[int, str]:
    """Why each column that is no sample is none. Those `vouched` for by name are not doubted."""
    shapes = {j: _DIGITS.sub("0", title) for j, title in titles.items()}
    uses = Counter(shapes.values())
    words = {shape: headings.plain(_WORD_BREAK.sub(" ", shape)) for shape in uses}
    open_ = [j for j, title in titles.items() if title not in vouched]
    statistics = {j: match[0] for j in open_ if (match := _STATISTIC.search(words[shapes[j]]))}
    times = Counter(statistics.values())
    found = {j: "a statistic" for j, word in statistics.items() if 2 * times[word] < len(titles)}
    if len(found) == len(titles):
        return found
    # A column that is numbered as others are is a sample, however badly it was measured.
    lone = [j for j in open_ if uses[shapes[j]] == 1 and not SAMPLE_ACCESSION.match(titles[j])]
    if not set(lone) - found.keys() or len(titles) - len(found) < 3:
        return found
    columns = [j for j in titles if j not in found]
    x = np.array([levels[j] for j in columns])
    x[np.isinf(x)] = np.nan
    odd = {columns[i] for i in np.flatnonzero(_is_odd(x))}
    for j in (j for j in lone if j in odd):
        steps = np.diff(levels[j])
        if _HINT.search(words[shapes[j]]) or (steps > 0).all():
            found[j] = "its values are unlike the samples'"
    rest = [i for i, j in enumerate(columns) if j not in found]
    for i in np.flatnonzero(_is_summary(x[rest])):
        if columns[rest[i]] in lone:
            found[columns[rest[i]]] = "the other columns' total or mean"
    for j in (j for j in lone if j in odd and j not in found):
        raise InputError(
            f"{source}: the values of {titles[j]!r}, from {np.nanmin(levels[j]):.4g} to "
            f"{np.nanmax(levels[j]):.4g}, are unlike those of the samples. If it is no sample, "
            f"give --exclude {titles[j]!r}; if it is one, --sample-columns '*'."
        )
    return found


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
    is_unrelated = likeness < 0.7 * np.median(likeness)
    return ~has_failed & is_far & (is_unrelated | (distance > 10 * spread))


def _is_summary(x: np.ndarray) -> np.ndarray:
    """Which columns are the total or the mean of the samples, whether one or both are there."""
    x = x[:, ~np.isnan(x).any(axis=0)]
    n, sums = len(x), x.sum(axis=0)
    if n < 3 or np.count_nonzero(sums) < 5:
        return np.zeros(n, dtype=bool)
    total = sums / (2 + 1 / (n - 2))
    fits = (sums / 2, sums / n, total, total / (n - 2))
    errors = np.min([np.abs(x - fit).mean(axis=1) for fit in fits], axis=0)
    return errors < np.minimum(0.03 * np.median(errors), 0.005 * np.abs(x).mean(axis=1))
