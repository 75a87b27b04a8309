"""One colour-blind-safe look, and files whose bytes repeat."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.offsetbox import PackerBase
from matplotlib.text import Text
from matplotlib.ticker import NullLocator

from metabounds.plots.style import FONT, FONT_SIZE, Style
from metabounds.plots.style import TEXT_WIDTH as TEXT_WIDTH

# The palette of Okabe and Ito.
BLUE, VERMILION, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
PINK, SKY, GREY, INK = "#CC79A7", "#56B4E9", "#8C8C8C", "#222222"
PALETTE = [BLUE, VERMILION, GREEN, ORANGE, PINK, SKY]

# seaborn's style "ticks" in its context "paper", to which a test holds these values. Importing
# seaborn takes longer than drawing most figures, so only the plots that draw with it do.
SEABORN = {
    **dict.fromkeys(["axes.edgecolor", "axes.labelcolor", "text.color"], ".15"),
    **dict.fromkeys(["xtick.color", "ytick.color"], ".15"),
    **dict.fromkeys(["axes.linewidth", "xtick.major.width", "ytick.major.width"], 1.0),
    **dict.fromkeys(["patch.linewidth", "xtick.minor.width", "ytick.minor.width"], 0.8),
    **dict.fromkeys(["xtick.major.size", "ytick.major.size"], 4.8),
    "axes.axisbelow": True,
    "legend.title_fontsize": 9.6,
    "lines.solid_capstyle": "round",
    "patch.edgecolor": "w",
    "patch.force_edgecolor": True,
}
OVERRIDES = {
    "font.family": FONT,
    "font.size": FONT_SIZE,
    "axes.labelsize": FONT_SIZE,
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
    "svg.hashsalt": "metabounds",  # ids that repeat
    "figure.dpi": 170,  # as in the PNG, which then reuses the text that the layout measured
    "savefig.dpi": 170,
}


def font_settings(font: str) -> dict[str, Any]:
    """Mathematics follows the text. matplotlib has whole fonts for it in three families."""
    if font == FONT:
        return {}
    try:
        findfont(FontProperties(family=[font]), fallback_to_default=False)
    except ValueError:
        raise ValueError(
            f"figures.font is {font!r}, which matplotlib does not find. Name an installed font, "
            "or one that it ships: DejaVu Sans, DejaVu Serif or STIXGeneral (like Times)."
        ) from None
    settings: dict[str, Any] = {"font.family": [font, FONT]}  # the second fills in missing symbols
    if fontset := {"DejaVu Serif": "dejavuserif", "STIXGeneral": "stix", "cmr10": "cm"}.get(font):
        return settings | {"mathtext.fontset": fontset, "axes.formatter.use_mathtext": True}
    pattern = str(FontProperties(family=[font])).partition(":")[0]
    faces = {"rm": "", "sf": "", "it": ":italic", "cal": ":italic", "bf": ":bold"}
    settings |= {f"mathtext.{face}": pattern + look for face, look in faces.items()}
    return settings | {"mathtext.fontset": "custom", "mathtext.fallback": "stix"}


@contextmanager
def theme(font: str = FONT) -> Iterator[None]:
    styles: Any = ["default", SEABORN, OVERRIDES, font_settings(font)]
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


def resize(figure: Figure, style: Style) -> None:
    figure.set_size_inches(style.width_inches, figure.get_figheight() * style.scale)
    if style.scale == 1:
        return
    for text in figure.findobj(Text):
        text.set_fontsize(float(text.get_fontsize()) * style.scale)
    for line in figure.findobj(Line2D):
        line.set_markersize(line.get_markersize() * style.scale)
        line.set_linewidth(line.get_linewidth() * style.scale)
    for axis in figure.findobj(Axis):
        tick: Any = axis.majorTicks[0]
        axis.labelpad *= style.scale
        length, pad = tick.tick1line.get_markersize(), tick.get_pad() * style.scale
        axis.set_tick_params(labelsize=tick.label1.get_fontsize(), length=length, pad=pad)
    # A legend measures its gaps in units of the size that its text had when it was made.
    for box in (box for legend in figure.findobj(Legend) for box in legend.findobj(PackerBase)):
        box.pad, box.sep = (box.pad or 0) * style.scale, (box.sep or 0) * style.scale


def lay_out(figure: Figure) -> None:
    """Place everything once. Left to itself, each save would do so again, and draw twice."""
    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        low, high = sorted(axis.get_view_interval())
        if axis.get_scale() == "log" and high > 100 * low:
            axis.set_minor_locator(NullLocator())  # they would have neither marks nor labels
    if engine := figure.get_layout_engine():
        engine.execute(figure)
        figure.set_layout_engine(None)


def save(figure: Figure, path: Path) -> None:
    undated = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}}
    lay_out(figure)
    figure.savefig(path, metadata=undated.get(path.suffix.lower()))


def render(draw: Callable[[], Figure], paths: Iterable[Path], style: Style) -> None:
    """Draw a figure in the theme, and save it under each path."""
    with theme(style.font):
        figure = draw()
        resize(figure, style)
        for path in paths:
            save(figure, path)
