"""Our curves beside the published ones."""

import pandas as pd
from matplotlib.figure import Figure

from metabounds.plots.theme import curve_styles, legend_below, panels

X_LABELS = {
    "3A": "Novel noise variance",
    "3B": "Total samples $Mn + k$",
    "4": "Novel noise standard deviation",
}


def label(curve: str) -> str:
    if curve.startswith("vary_"):
        return f"${curve.removeprefix('vary_')}$ grows"
    return ", ".join(f"${part[0]}$ = {part[1:]}" for part in curve.split("_"))


def draw(table: pd.DataFrame) -> Figure:
    figure, grid = panels(1, 3, height=3.5)
    for axes, (name, x_label) in zip(grid, X_LABELS.items(), strict=True):
        curves = table[table.figure == name].groupby("curve")
        for (curve, rows), style in zip(curves, curve_styles(), strict=False):
            axes.plot(rows.x, rows.ours, label=label(curve), **style)
            axes.plot(rows.x, rows.published, ":", markerfacecolor="white", mew=0.8, **style)
        axes.set(title=f"Figure {name}", xscale="log", yscale="log", xlabel=x_label, ylabel="Risk")
        legend_below(axes)
    figure.supxlabel("Solid: ours. Dotted: read off the figures of Lucas et al.", fontsize=8)
    return figure
