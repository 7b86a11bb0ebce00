"""`mirlib annotate`: targets, cancers and pathways of some miRNAs."""

import re
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from mirlib.commands.options import with_cohort_options
from mirlib.errors import InputError

if TYPE_CHECKING:
    from mirlib.biology.annotation import Annotation

NAMES_HELP = "miRNAs in any spelling, or a run's panel.json."
COHORT_HELP = "Your cohort, to compare each miRNA's direction with."
PATHWAYS_HELP = "wikipathways, reactome, hallmark, kegg (downloaded), or a GMT file."
SHOWN = ["name", "mirna", "match", "targets", "cancers", "up_in", "down_in", "note"]


@with_cohort_options
def annotate(
    names: Annotated[list[str], Argument(metavar="NAME...", help=NAMES_HELP, show_default=False)],
    out: Annotated[Path, Option(metavar="DIR", help="Folder for the tables and figures.")],
    pathways: Annotated[str, Option(metavar="NAME|FILE", help=PATHWAYS_HELP)] = "wikipathways",
    targets: Annotated[str, Option(help="mirdb, or mirtarbase (downloaded).")] = "mirdb",
    mircancer: Annotated[bool, Option("--mircancer", help="Add published reports.")] = False,
    release: Annotated[str | None, Option(help="miRBase release of the names.")] = None,
    cohort: Annotated[str | None, Option(metavar="SOURCE", help=COHORT_HELP)] = None,
    *,
    options: dict[str, Any],
) -> None:
    """Find the targets, cancers and pathways of miRNAs, beside what chance would give."""
    from mirlib.biology import annotation

    settings: dict[str, Any] = {
        "pathways": pathways,
        "targets": targets,
        "mircancer": mircancer,
        "release": release,
    }
    found = annotation.annotate(**_subject(names, cohort, options), **settings)
    _save(found, out, {"names": names, "cohort": cohort, **settings})
    print(found.markers[SHOWN].astype(object).fillna("").to_string(index=False))
    print(*found.notices, f"The tables and figures are in {out}.", sep="\n", file=sys.stderr)


def _subject(typed: list[str], source: str | None, options: dict[str, Any]) -> dict[str, Any]:
    """The names, and what their cohort or panel says about them."""
    from mirlib.biology.annotation import context_in
    from mirlib.panel.model import Panel
    from mirlib.reading.load import load_cohort

    panels = [Panel.load(name) for name in typed if name.lower().endswith(".json")]
    names = [marker for panel in panels for marker in panel.markers]
    listed = ",".join(name for name in typed if not name.lower().endswith(".json"))
    names += filter(None, map(str.strip, re.split(r"[,;\n]", listed)))
    if not names or (options and not source):
        raise InputError("Cohort options need --cohort SOURCE." if names else "Name a miRNA.")
    if source:
        return {"names": names, **context_in(load_cohort(source, **options), names)}
    if not panels:
        return {"names": names}
    origin = panels[0].origin
    context = {"own_projects": origin.tcga_projects, "versus_normal": origin.versus_normal}
    return {"names": names, "fold_changes": panels[0].differences().dropna(), **context}


def _save(found: "Annotation", out: Path, settings: dict[str, Any]) -> None:
    from mirlib.commands.saving import save
    from mirlib.figures import biology

    figures = {}
    if not found.top_pathways.empty:
        figures["pathways"] = partial(biology.pathway_dots, found.pathways)
    if not found.cancers.empty:
        figures["cancers"] = partial(biology.cancer_heat_map, found.cancers)
    save(out, "annotate.json", settings, found.tables(), figures)
