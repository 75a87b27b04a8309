"""The published Figure 3, beside a fitted reconstruction and MAP's true risk."""

import pandas as pd
from matplotlib.figure import Figure

from metabounds.plots.published import X_LABELS, label
from metabounds.plots.theme import BLUE, INK, VERMILION, panels

FITTED_AXES = {"vary_M": "Total samples, read as $(M + 1)n$"}


def draw(table: pd.DataFrame) -> Figure:
    figure, grid = panels(2, 3, height=4.9)
    curves = table.groupby(["figure", "curve"])
    for axes, ((panel, curve), rows) in zip(grid.flat, curves, strict=False):
        band = rows.x, rows.least_draw, rows.largest_draw
        axes.plot(rows.x, rows.published, "o", color=INK, zorder=3, label="Published")
        axes.plot(rows.x, rows.reconstructed, color=VERMILION, label="Reconstruction, mean")
        axes.fill_between(*band, color=VERMILION, alpha=0.2, lw=0, label="Range of single draws")
        axes.plot(rows.x, rows.true_map_risk, "--", color=BLUE, label="MAP's risk, same settings")
        xlabel = FITTED_AXES.get(curve, X_LABELS[panel])
        axes.set(title=f"{panel}  {label(curve)}", xlabel=xlabel, xscale="log", yscale="log")
    for axes in grid[:, 0]:
        axes.set_ylabel("Risk")
    grid[-1, -1].axis("off")
    grid[-1, -1].legend(*grid[0, 0].get_legend_handles_labels(), loc="center")
    note = (
        "The formula and its settings were found by fitting. They do not show what the authors ran."
    )
    figure.supxlabel(note, fontsize=8)
    return figure
