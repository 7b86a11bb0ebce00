"""What a source's own words say of its scale. They only choose among what the values allow."""

import re
from collections.abc import Iterable

QPCR = "qpcr"  # the method is named, and not what was done to its values
ARRAY = "array"  # a higher value is more, on whichever scale
LN = "ln"

_CT = r"c[ _(]?[tqp]\)?s?(?![a-z])"
_DELTA = rf"(?:(?:delta|[δ∆△])[ _.-]*|d){{1,2}}[ _.-]?{_CT}"
_LOG = r"log(?:arithm|ged)?s?[ _(-]*(?:(?:to|with|of|the|base)[ _-]*)*"
# Each phrase is used up by the first pattern that fits: "2^-dCt" is no delta Ct.
_WORDS = [
    ("linear", rf"2(?:\s*(?:\^|\*\*|exp|e)[\s(\[{{]*[-−–]?\s*|\(?[-−–])\(?{_DELTA}"),
    (
        "log",
        rf"(?:(?<![\w)])(?<![\w)] )[-−–]|(?:minus|negative|neg)[ _.]*)\(?{_DELTA}"
        rf"|[-−–](?<=[ _(].){_DELTA}|\b[345]\d\s*[-−–]\s*{_CT}",
    ),
    ("delta_ct", _DELTA),
    ("ct", rf"{_CT}|threshold cycle|cycle threshold|quantification cycle"),
    ("zscore", r"z[ _.-]?(?:scor|transform)"),
    ("log10", rf"{_LOG}10(?!\d)|lg(?![a-z])"),
    ("log", rf"{_LOG}2(?!\d)|(?:g?c?rma|vst|vsn|rlog|voom|log[ _]?cpm)(?![a-z])"),
    (LN, r"natural log|ln(?![a-z])[ _(-]*(?:transform|[rct]pm)"),
    (ARRAY, r"log(?:arithm\w*|ged)?(?![a-z])"),
    (
        "linear",
        r"(?:rq|rpm+|cpm|tpm|[fr]pkm|linear)(?![a-z])|per[ _]million|fold[ _-]?change"
        r"|relative[ _](?:quanti|expression)|norm\w*[ _.]counts",
    ),
    ("counts", r"(?:(?:raw|read)?counts?|reads|umis?)(?![a-z])"),
    (QPCR, r"(?:q|rt|qrt)?-?pcr|taqman|tlda|openarray"),
    (ARRAY, r"signal|intensit|microarray|ratios?(?![a-z])|(?:geo|gct)(?![a-z])"),
]
_PHRASE = re.compile("|".join(rf"((?<![a-z])(?:{pattern}))" for _, pattern in _WORDS))
_HUMP = re.compile(r"(?<=[a-z]{3})(?=[A-Z])")
LONGEST = 20_000


def scales_named(texts: Iterable[str]) -> set[str]:
    """The scales that these texts name, and `QPCR`, `ARRAY` or `LN`."""
    text = _HUMP.sub(" ", "\n".join(dict.fromkeys(texts))[:LONGEST]).casefold()
    return {_WORDS[(found.lastindex or 0) - 1][0] for found in _PHRASE.finditer(text)}


def said_of(name: str, described: Iterable[str], samples: Iterable[str]) -> set[str]:
    """What a source says in its descriptions, in every sample's heading, and in its own name."""
    headings = [scales_named([str(sample)]) for sample in samples]
    shared = set.intersection(*headings) if len(headings) > 1 else set()
    return scales_named([name, *described]) | (shared - {"ct", "counts"})  # CT1 may be a control
