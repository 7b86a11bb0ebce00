"""`mirlib inspect`."""

import json
from typing import Annotated, Any

import typer

from mirlib.commands.options import Source, with_cohort_options


@with_cohort_options
def inspect(
    source: Source,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    *,
    options: dict[str, Any],
) -> None:
    """Show how a source is read: samples, miRNAs, classes, patients and scale."""
    from mirlib.reading.load import load_cohort

    cohort = load_cohort(source, require_labels=False, **options)
    facts = {
        "cohort": cohort.name,
        "samples": len(cohort),
        "mirnas": cohort.expression.shape[1],
        "normal": int(cohort.is_cancer.eq(False).sum()),
        "cancer": int(cohort.is_cancer.eq(True).sum()),
        "patients": cohort.patients.nunique(),
        "scale": cohort.scale,
    }
    if as_json:
        details = {
            "missing": int(cohort.expression.isna().to_numpy().sum()),
            "references": cohort.references,
            "left_out": cohort.left_out,
            "notes": cohort.notes,
        }
        print(json.dumps(facts | details, indent=2))
        return
    facts["mirnas"] = f"{facts['mirnas']} (first: {cohort.expression.columns[0]})"
    lines = [f"{name:<9} {value}" for name, value in facts.items()]
    text = "\n".join([*lines, "", *(f"- {note}" for note in cohort.notes)])
    typer.echo(text, color=False)  # which drops any terminal codes in the user's names
