"""One colour-blind-safe look, and files whose bytes repeat."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib.style
import seaborn as sns
from matplotlib.figure import Figure

# The palette of Okabe and Ito.
BLUE, VERMILION, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
PINK, SKY, GREY, INK = "#CC79A7", "#56B4E9", "#8C8C8C", "#222222"
PALETTE = [BLUE, VERMILION, GREEN, ORANGE, PINK, SKY]
TEXT_WIDTH = 7.2  # inches

OVERRIDES = {
    "font.family": "DejaVu Sans",  # ships with matplotlib, so every machine has it
    "font.size": 8.5,
    "axes.labelsize": 8.5,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": "#EBEBEB",
    "figure.titlesize": 9.5,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "lines.linewidth": 1.4,
    "lines.markersize": 3.5,
    "xtick.labelsize": 7.5,
    "ytick.labelsize": 7.5,
    "xtick.minor.size": 0,
    "ytick.minor.size": 0,
    "pdf.fonttype": 42,  # embedded TrueType
    "savefig.dpi": 170,
}


@contextmanager
def theme() -> Iterator[None]:
    styles: Any = ["default", sns.axes_style("ticks"), sns.plotting_context("paper"), OVERRIDES]
    with matplotlib.style.context(styles):
        yield


def panels(rows: int, columns: int, height: float, **options: Any) -> tuple[Figure, Any]:
    figure = Figure(figsize=(TEXT_WIDTH, height), layout="constrained")
    return figure, figure.subplots(rows, columns, **options)


def curve_styles() -> Iterator[dict[str, Any]]:
    """Colours with markers, so that curves differ in print too."""
    for colour, marker in zip(cycle(PALETTE), cycle("os^Dv"), strict=False):
        yield {"color": colour, "marker": marker}


def legend_below(axes: Any, **options: Any) -> None:
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.24), borderaxespad=0, **options)


def save(figure: Figure, path: Path) -> None:
    undated = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}}
    figure.savefig(path, metadata=undated.get(path.suffix.lower()))
