"""Figure 4: MAML's risk on novel sinusoids, as published and without the labels' noise."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from metabounds.plots.intervals import interval
from metabounds.plots.theme import VERMILION, curve_styles, panels


def draw_curves(axes: Any, table: pd.DataFrame, mean: str, error: str) -> None:
    for (sizes, rows), style in zip(table.groupby(["M", "n", "k"]), curve_styles(), strict=False):
        label = "$M$ = {}, $n$ = {}, $k$ = {}".format(*sizes)
        axes.plot(rows.noise_sd, rows[mean], label=label, markersize=2.5, **style)
        band = interval(rows[mean], rows[error], rows.runs)
        axes.fill_between(rows.noise_sd, *band, color=style["color"], alpha=0.18, lw=0)
    if table[mean].notna().any():
        axes.set_yscale("log")
    axes.set_xlabel(r"Novel noise standard deviation $\sigma$")


def draw(table: pd.DataFrame, preview: bool) -> Figure:
    figure, (published, excess) = panels(1, 2, height=3.5)
    draw_curves(published, table, "risk", "standard_error")
    published.set(title="A  Risk, as published", ylabel="Squared error against noisy labels")
    if (table.noise_sd > 0).all() and table.risk.notna().any():
        published.set_xscale("log")
    draw_curves(excess, table, "excess_risk", "excess_standard_error")
    excess.set(title="B  Excess risk", ylabel="Squared error against the sinusoid")

    note = f"Means of {table.runs.max()} runs, with 95% confidence bands"
    handles = published.get_legend_handles_labels()
    figure.legend(*handles, loc="outside lower center", ncols=2, title=note, title_fontsize=8)
    warnings = ["PREVIEW: reduced settings, not the paper's grid."] if preview else []
    if diverged := (table.diverged_runs > 0).sum():
        warnings.append(f"Runs diverged at {diverged} of {len(table)} settings, left blank.")
    if warnings:
        figure.suptitle("\n".join(warnings), color=VERMILION, fontweight="bold")
    return figure
