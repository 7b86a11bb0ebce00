"""`mirlib inspect`."""

import json
from typing import Annotated, Any

import typer

from mirlib.commands.options import Source, with_cohort_options
from mirlib.errors import InputError
from mirlib.wording import counted, listed


@with_cohort_options
def inspect(
    source: Source,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    *,
    options: dict[str, Any],
) -> None:
    """Show how a source is read: its scale, and what became of each row and column."""
    from mirlib.reading.accounts import accounts
    from mirlib.reading.load import load_cohort
    from mirlib.reading.sheet.labels import Misleading

    cohort = load_cohort(source, require_labels=False, **options)
    for question in (note for note in cohort.notes if isinstance(note, Misleading)):
        raise InputError(question)
    table = accounts(cohort).to_dict("records")
    strata, known = cohort.outcome.strata, cohort.outcome.known
    classes = {str(name): int((known & (strata == name)).sum()) for name in strata.categories}
    facts = {
        "cohort": cohort.name,
        "samples": len(cohort),
        "mirnas": cohort.expression.shape[1],
        "patients": cohort.patients.nunique(),
        "scale": cohort.scale,
    }
    if as_json:
        is_two = cohort.outcome.kind == "two classes"
        normal, cancer = classes.values() if is_two else (None, None)
        details = {
            "classes": classes,
            "normal": normal,
            "cancer": cancer,
            "missing": int(cohort.expression.isna().to_numpy().sum()),
            "references": cohort.references,
            "left_out": cohort.left_out,
            "accounts": table,
            "notes": cohort.notes,
        }
        print(json.dumps(facts | details, indent=2))
        return
    lines = [f"{name:<9} {value}" for name, value in [*facts.items(), *classes.items()]]
    text = "\n".join([*lines, "", *map(_line, table), "", *(f"- {note}" for note in cohort.notes)])
    typer.echo(text, color=False)  # which drops any terminal codes in the user's names


def _line(row: dict) -> str:
    patients = f", {counted(row['patients'], 'patient')}" if row["patients"] else ""
    return f"{row['count']:>7,} {row['role']:<10} {row['why']}{patients}: {listed(row['names'], 4)}"
