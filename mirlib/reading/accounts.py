"""What became of each row and column of a cohort's source."""

from collections import defaultdict

import pandas as pd

from mirlib.cohort import DEPTH, Aside, Cohort
from mirlib.reading.probes.roles import CLINICAL, MARKER

ROLES = ("sample", "left out", "miRNA", "repeat", "control", "label", "annotation", "dropped")


def accounts(cohort: Cohort) -> pd.DataFrame:
    """One row for each `role` and `why`, with the `count` and the list of `names`.

    For samples, `why` is their class, and `patients` says of how many people they are.
    """
    groups: dict[tuple[str, str], list[str]] = defaultdict(list)
    strata, known = cohort.outcome.strata, cohort.outcome.known
    for name in strata.categories:
        groups["sample", str(name)] = cohort.expression.index[known & (strata == name)].tolist()
    groups["sample", "no label"] = cohort.expression.index[~known].tolist()
    for name, reason in cohort.left_out.items():
        groups["left out", reason].append(name)
    groups[MARKER] = cohort.expression.columns.tolist()
    for item in _aside(cohort):
        groups[item.role, item.why].append(item.name)
    rows = [
        (
            role,
            why,
            len(names),
            cohort.patients[names].nunique() if role == "sample" else None,
            names,
        )
        for (role, why), names in groups.items()
        if names
    ]
    rows.sort(key=lambda row: ROLES.index(row[0]) if row[0] in ROLES else len(ROLES))
    table = pd.DataFrame(rows, columns=["role", "why", "count", "patients", "names"])
    return table.astype({"patients": "Int64"})


def _aside(cohort: Cohort) -> list[Aside]:
    """The reader's own list, the miRNAs that serve as references, and a sample sheet's columns."""
    seen = {DEPTH, *cohort.expression, *(a.name for a in cohort.aside if a.role != "repeat")}
    return [
        *cohort.aside,
        *(Aside(name, "control", "a reference") for name in cohort.references if name not in seen),
        *(Aside(name, *CLINICAL) for name in cohort.samples if name not in seen),
    ]
