"""`mirlib bridge`: adapt a ratio panel to another platform, by a few labelled samples."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from mirlib.commands.options import Source, with_cohort_options
from mirlib.errors import InputError

PANEL_HELP = "A run's assay.json, or its folder."
OUT_HELP = "The new panel, which `mirlib predict` applies on that platform."


@with_cohort_options
def bridge(
    panel: Annotated[Path, Argument(metavar="PANEL", help=PANEL_HELP, show_default=False)],
    source: Source,
    out: Annotated[Path, Option(metavar="FILE", help=OUT_HELP, show_default=False)],
    *,
    options: dict[str, Any],
) -> None:
    """Adapt a ratio panel to another platform, by about 5 labelled samples of each class."""
    from mirlib.panel.model import Panel

    panel, out = panel.expanduser(), out.expanduser()
    locked = Panel.load(panel / "assay.json" if panel.is_dir() else panel)
    if out.exists() and not _is_bridged(out):
        raise InputError(f"{out} exists, and is no bridged panel. Give --out another file's name.")
    adapted = locked.bridged(source, **options)
    adapted.save(out)
    print(adapted.description(), adapted.formula(), f"Saved as {out}.", sep="\n")


def _is_bridged(path: Path) -> bool:
    from mirlib.panel.model import Panel

    try:
        return path.is_file() and Panel.load(path).bridge is not None
    except InputError:
        return False
