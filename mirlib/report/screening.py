"""What the first page and summary.json say of a two-class panel as a test."""

from math import isnan
from typing import Any

from mirlib.report.text import Prose, fill
from mirlib.selection.target import Target
from mirlib.splits import patient_counts
from mirlib.validation.nested import Nested
from mirlib.validation.operating import SCREENING, predictive_values, sensitivity_at
from mirlib.wording import with_interval

KEY = "sensitivity_at_95_specificity"
USELESS = 0.5  # a test that misses more than it finds


def figures(nested: Nested | None, prevalence: float | None = None) -> dict[str, Any]:
    """The keys of summary.json. Each is None where it does not apply."""
    found: dict[str, Any] = dict.fromkeys([KEY, "target", "prevalence", "ppv", "npv"])
    if nested is None or nested.outcome.kind != "two classes":
        return found
    found[KEY] = _rounded(sensitivity_at(nested.balanced.scores).values())
    found |= {"target": nested.target and nested.target.setting, "prevalence": prevalence}
    if prevalence:
        row = predictive_values(nested.scores, [prevalence]).iloc[0]
        found |= {name: _rounded(row.filter(like=name)) for name in ("ppv", "npv")}
    return found


def lines(nested: Nested, prevalence: float | None = None) -> list[Prose]:
    """Bullets for the first page; none unless there are two classes."""
    template = (
        "**The cut-off** was set inside each training part for {target}. The sensitivity and "
        "specificity above are what that gave."
    )
    aim = [fill(template, target=str(nested.target))] if nested.target else []
    return aim + sentences(nested, prevalence)


def sentences(nested: Nested, prevalence: float | None = None) -> list[Prose]:
    """The `figures` in words."""
    if (found := figures(nested, prevalence))[KEY] is None:
        return []
    texts = [fill("**At 95% specificity,** {text}", text=verdict(nested, found[KEY]))]
    if prevalence:
        template = (
            "**At a prevalence of {percent:.3g}%,** the share of positive calls that are right "
            "(PPV) is {ppv}, and that of negative calls (NPV) {npv}."
        )
        cells = {name: _precisely(found[name]) for name in ("ppv", "npv")}
        texts.append(fill(template, percent=100 * prevalence, **cells))
    return texts


def verdict(nested: Nested, sensitivity: dict[str, float]) -> str:
    """The sensitivity at 95% specificity, and what it means for screening."""
    point, low, _ = sensitivity.values()
    first = nested.scores[nested.scores["repeat"] == 0]
    negatives, _ = patient_counts(first["positive"], first["patient"]).values()
    negative, positive = nested.outcome.strata.categories
    text = f"sensitivity is {with_interval(sensitivity.values())}."
    if point < USELESS:
        return (
            f"{text} That is of no use for screening: it would miss {100 * (1 - point):.0f} of "
            f"100 {positive} patients."
        )
    if negatives < Target("specificity", SCREENING).fewest:
        return f"{text} {negatives} {negative} patients are too few to tell, and flatter it."
    if low < USELESS:
        return f"{text} The interval is too wide to say whether that suits screening."
    return text


def _rounded(row: Any) -> dict[str, float] | None:
    values = [round(float(value), 6) for value in row]
    is_known = not isnan(values[0])
    return dict(zip(["estimate", "low", "high"], values, strict=True)) if is_known else None


def _precisely(row: dict[str, float] | None) -> str:
    return "{:.3f} ({:.3f} to {:.3f})".format(*row.values()) if row else "unknown"
