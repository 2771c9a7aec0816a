"""Plots as inline SVG that follows the page's theme."""

import io
from contextlib import AbstractContextManager

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

COLOURS = ("#4c7fe0", "#e08a2e", "#3f9e6b", "#d9534f", "#9470d0", "#a5705c", "#d878b5", "#8a929e", "#a8a82a", "#2bb3c0")
INK = "#010203"  # stands for the colour of the page's text
WIDTH = 4.8  # inches
STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "m-ars",
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    **dict.fromkeys(("text.color", "axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color"), INK),
}


def plot_style() -> AbstractContextManager[None]:
    """Plots are drawn and saved within it."""
    return matplotlib.rc_context(STYLE)  # type: ignore[arg-type]


def new_axes(height: float = 2.8) -> Axes:
    return Figure((WIDTH, height), layout="constrained").subplots()


def as_svg(axes: Axes) -> str:
    text, metadata = io.StringIO(), dict.fromkeys(("Creator", "Date", "Format", "Type"))
    axes.figure.savefig(text, format="svg", transparent=True, metadata=metadata)  # type: ignore[union-attr]
    return text.getvalue()[text.getvalue().index("<svg") :].replace(INK, "currentColor")
