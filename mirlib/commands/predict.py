"""`mirlib predict`: a saved panel's scores and calls for new samples."""

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from mirlib.commands.options import Source, with_cohort_options

if TYPE_CHECKING:
    import pandas as pd

    from mirlib.panel.external import Validation
    from mirlib.panel.model import Panel

PANEL_HELP = "A run's panel.json."
ACROSS_HELP = "Labelled samples of another platform: report the AUC and directions, and no calls."
RELEASE_HELP = "With --cross-platform: the miRBase release of the new names."
OUT_HELP = "Also keep the reasons, the markers' levels, the performance and a figure here."
PREVALENCE_HELP = "The share of positives that the probabilities assume (default: the panel's)."
Result = tuple[dict[str, "pd.DataFrame"], dict[str, Any]]  # tables, and how to draw the figures


@with_cohort_options
def predict(
    panel: Annotated[Path, Argument(metavar="PANEL", help=PANEL_HELP, show_default=False)],
    source: Source,
    cross_platform: Annotated[bool, Option("--cross-platform", help=ACROSS_HELP)] = False,
    release: Annotated[str | None, Option(help=RELEASE_HELP)] = None,
    prevalence: Annotated[float | None, Option(help=PREVALENCE_HELP)] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help=OUT_HELP)] = None,
    *,
    options: dict[str, Any],
) -> None:
    """Write each sample's score, call and probability as CSV. The rest goes to standard error."""
    from mirlib.panel.model import Panel
    from mirlib.report.text import csv_text

    model = Panel.load(panel)
    model = model if prevalence is None else model.at_prevalence(prevalence)
    _tell(model.description())
    work = partial(_across, release=release) if cross_platform else _within
    tables, figures = work(model, source, options)
    if out:
        from mirlib.commands.saving import save

        settings = {"panel": str(panel), "source": source, "release": release, **options}
        settings |= {} if prevalence is None else {"prevalence": prevalence}
        save(
            out, "predict.json", settings, {n: t.reset_index() for n, t in tables.items()}, figures
        )
    sys.stdout.write(csv_text(tables["calls"].filter(["score", "call", "probability"])))


def _within(panel: "Panel", source: str, options: dict[str, Any]) -> Result:
    from mirlib.panel import predict

    prediction = predict.predict(panel, source, **options)
    _tell(*prediction.summary())
    tables = {"calls": prediction.table()}
    if prediction.outcome.known.any() or prediction.follow_up:
        from mirlib.panel.external import validate

        tables |= _performance(validate(panel, prediction))
    return tables, {"markers": partial(_draw, "markers_in_range", panel, prediction)}


def _across(panel: "Panel", source: str, options: dict[str, Any], release: str | None) -> Result:
    from mirlib.panel.external import transfer
    from mirlib.reading.load import load_cohort

    result = transfer(panel, load_cohort(source, **options), release)
    tables = {"calls": result.scores.to_frame().assign(call=""), "directions": result.markers}
    tables |= _performance(result)
    _tell(result.markers.reset_index().to_string(index=False, float_format="%.3g", na_rep=""))
    return tables, {"directions": partial(_draw, "directions", result.markers)}


def _performance(validation: "Validation") -> dict[str, "pd.DataFrame"]:
    _tell(*validation.notes)
    tables = validation.tables()
    if validation.measures is None:
        return tables
    for measure, (value, low, high, *_) in validation.measures.iterrows():
        _tell(f"{measure}: {value:.3f} (95% interval {low:.3f} to {high:.3f})")
    return tables | {"performance": validation.measures}


def _draw(figure: str, *arguments: Any) -> Any:
    from mirlib.figures import panel  # slow to import, and needed only with --out

    return getattr(panel, figure)(*arguments)


def _tell(*lines: str) -> None:
    print(*lines, sep="\n", file=sys.stderr)
