"""The paper's bounds around the exact worst-case risks on the unit ball."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from metabounds.plots.theme import BLUE, GREEN, ORANGE, VERMILION, panels

X_LABELS = {"k": "Novel points", "M": "Source tasks", "n": "Points a task", "d": "Dimension"}


def draw_panel(axes: Any, x: pd.Series, rows: pd.DataFrame) -> None:
    axes.plot(
        x, rows.theorem6, "v--", color=VERMILION, label="Theorem 6, corrected (needs $k ≥ d$)"
    )
    axes.plot(x, rows.map_upper, "o-", color=BLUE, label="Exact worst case of MAP")
    bracket = rows.minimax_lower, rows.minimax_upper
    axes.fill_between(x, *bracket, color=GREEN, lw=1, zorder=3, label="Minimax risk, within 1.25")
    axes.plot(x, rows.theorem5, "^--", color=ORANGE, label="Theorem 5, corrected")


def draw(table: pd.DataFrame) -> Figure:
    figure, grid = panels(2, 4, height=5.2, sharex="col", sharey="row")
    for line, (design, curves) in zip(grid, table.groupby("design"), strict=True):
        for axes, (size, name) in zip(line, X_LABELS.items(), strict=True):
            rows = curves[curves.varied == size]
            draw_panel(axes, rows[size], rows)
            axes.set(xscale="linear" if size == "d" else "log", yscale="log")
            if size == "d":
                axes.locator_params("x", integer=True, nbins=5)
            held = (f"${other}$={rows[other].iloc[0]}" for other in "dMnk" if other != size)
            axes.set_title(", ".join(held), fontsize=8)
            axes.set_xlabel(f"{name} ${size}$")
            axes.label_outer()
        line[0].set_ylabel(f"{design} designs\nRisk on the unit ball")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure
