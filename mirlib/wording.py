"""Lists and counts in messages."""

import re
from collections.abc import Iterable

_SPELLED = {"auc": "AUC", "c": "C", "fdr": "FDR", "mirna": "miRNA", "mirnas": "miRNAs", "sd": "SD"}
_SPELLED |= {"f": "F", "f1": "F1", "mcc": "MCC", "ppv": "PPV", "npv": "NPV", "snr": "SNR"}


def listed(items: Iterable[object], most: int = 6) -> str:
    """'a, b, c and 12 more', with long items cut."""
    texts = [text if len(text) <= 70 else f"{text[:69]}…" for text in map(str, items)]
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest or "none"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def joined(parts: Iterable[str]) -> str:
    """As in "a, b and c"."""
    *rest, last = list(parts) or ["none"]
    return f"{', '.join(rest)} and {last}" if rest else last


def with_interval(row: Iterable[float]) -> str:
    """An estimate and its two bounds, as in "0.90 (0.81 to 0.96)"."""
    point, low, high = row
    return f"{rounded(point)} ({low:z.2f} to {high:z.2f})"


def rounded(score: float) -> str:
    """Two decimals, or three where two would pass an imperfect score off as 1.00."""
    return f"{min(score, 0.999):.3f}" if 0.995 <= score < 1 else f"{score:z.2f}"


def in_words(name: str) -> str:
    """A measure's or a column's name, as a sentence would have it."""
    words = " ".join(_SPELLED.get(word, word) for word in name.split("_"))
    return re.sub(r"\bp value\b", "p-value", words)


def method_name(name: str) -> str:
    """A method's name for readers. The rivals' shortlist is not the search's list of candidates."""
    return "whole shortlist" if name == "all candidates" else name
