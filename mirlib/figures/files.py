"""A figure as files, and in words."""

from io import BytesIO

import matplotlib as mpl
from matplotlib.figure import Figure

MOST_DOTS = 3000  # in one series; more go into the SVG as a picture, to keep it quick and small
_SVG = {
    "svg.fonttype": "none",  # text stays text
    "svg.hashsalt": "mirlib",  # equal figures give equal files
    "figure.constrained_layout.use": False,
    "figure.autolayout": False,
}


def png_and_svg(figure: Figure) -> tuple[bytes, bytes]:
    """Both share one layout, since laying out takes longer than drawing."""
    png, svg = BytesIO(), BytesIO()
    figure.set_dpi(120)
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    for series in (series for axes in figure.axes for series in axes.collections):
        if len(series.get_offsets()) > MOST_DOTS:  # type: ignore[arg-type]
            series.set_rasterized(True)
    with mpl.rc_context(_SVG):  # type: ignore[arg-type]
        figure.set_layout_engine(None)
        figure.savefig(png, format="png", dpi=120)
        figure.savefig(svg, format="svg", dpi=300, metadata={"Date": None})
    return png.getvalue(), svg.getvalue()


def described(figure: Figure) -> str:
    """What the titles and the axes' labels say of a figure."""
    parts = [figure.get_suptitle()]
    for axes in figure.axes:
        x = axes.get_xlabel() or figure.get_supxlabel()
        y = axes.get_ylabel() or figure.get_supylabel()
        parts += [axes.get_title("left"), axes.get_title(), " against ".join(filter(None, (y, x)))]
    words = "; ".join(dict.fromkeys(filter(None, parts)))
    return f"A plot of {words}." if words else "A plot without labels."
