"""The least worst-case risk along Figure 3's settings, beside MAP's worst case."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from metabounds.plots.figure3 import label
from metabounds.plots.theme import curve_styles, panels

NOTE = (
    "Source tasks lie within $r$ of the novel task, which is free. Dashed: MAP's worst case.\n"
    "The minimax risk lies in each band, and a linear estimator attains the solid line."
)


def draw_column(risks: Any, gaps: Any, table: pd.DataFrame, styles: dict[str, Any]) -> None:
    panel = table.panel.iloc[0]
    for curve, rows in table.groupby("curve", sort=False):
        x = rows.novel_noise_variance if panel == "A" else rows.M * rows.n + rows.k
        style = styles[curve]
        risks.fill_between(x, rows.lower, rows.upper, color=style["color"], alpha=0.4, lw=0)
        risks.plot(x, rows.upper, lw=1, **style)
        risks.plot(x, rows.map_worst_case_lower, "--", color=style["color"])
        gaps.plot(x, rows.upper / rows.lower, lw=1, label=label(rows), **style)
    subject = f"{table.k.iloc[0]} shots" if panel == "A" else "More data"
    risks.set_title(f"{panel}  {subject}, $r$ = {table.task_distance.iloc[0]:.2f}")
    if table.upper.notna().any():
        risks.set(xscale="log", yscale="log")
    gaps.set_xlabel("Novel noise variance" if panel == "A" else "Total samples $Mn + k$")
    gaps.legend(loc="upper center", bbox_to_anchor=(0.5, -0.7), borderaxespad=0)


def draw(table: pd.DataFrame) -> Figure:
    # Panel A's curves lie eight decades apart, so each k gets axes of its own.
    columns = table.groupby(["panel", table.k.where(table.panel == "A", 0)])
    figure, grid = panels(2, len(columns), height=4.7, sharex="col", height_ratios=[3, 1])
    styles = dict(zip(table.curve.unique(), curve_styles(), strict=False))
    for (risks, gaps), (_, rows) in zip(grid.T, columns, strict=True):
        draw_column(risks, gaps, rows, styles)
        gaps.sharey(grid[1, 0])
    grid[0, 0].set_ylabel("Worst-case risk")
    grid[1, 0].set_ylabel("Upper / lower")
    figure.supxlabel(NOTE, fontsize=8)
    return figure
