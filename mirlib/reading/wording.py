"""Lists and counts in messages."""

from collections.abc import Iterable


def listed(items: Iterable[object], most: int = 6) -> str:
    """'a, b, c and 12 more', with long items cut."""
    texts = [text if len(text) <= 70 else f"{text[:69]}…" for text in map(str, items)]
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest or "none"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
