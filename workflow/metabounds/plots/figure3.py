"""Figure 3: the MAP estimator's exact risk, under its Monte-Carlo estimate."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from metabounds.plots.theme import curve_styles, legend_below, panels

MOST_MARKERS = 12


def label(rows: pd.DataFrame) -> str:
    sizes = (f"${name}$ = {rows[name].iloc[0]}" for name in "Mnk" if rows[name].nunique() == 1)
    varying = [f"${name}$ grows" for name in "Mk" if rows[name].nunique() > 1]
    return ", ".join([*varying, *sizes])


def draw_panel(axes: Any, table: pd.DataFrame, x: pd.Series) -> None:
    for (_, rows), style in zip(table.groupby("curve", sort=False), curve_styles(), strict=False):
        axes.plot(x[rows.index], rows.risk, color=style["color"])
        shown = rows.iloc[:: -(-len(rows) // MOST_MARKERS)]
        axes.errorbar(
            x[shown.index],
            shown.monte_carlo_risk,
            1.96 * shown.monte_carlo_standard_error,
            linestyle="none",
            markerfacecolor="white",
            markeredgewidth=0.8,
            elinewidth=0.8,
            capsize=2.5,
            label=label(rows),
            **style,
        )
    axes.set_yscale("log")
    legend_below(axes)


def draw(table: pd.DataFrame) -> Figure:
    figure, (noise, *sizes) = panels(1, 3, height=3.5, width_ratios=[1.2, 1, 1])
    sizes[1].sharey(sizes[0])
    draw_panel(noise, table[table.panel == "A"], table.novel_noise_variance)
    noise.set(
        title="A  Novel task difficulty",
        xscale="log",
        xlabel=r"Novel noise variance $\sigma^2_{M+1}$",
        ylabel=r"Risk $\mathbb{E}\,\|\hat\theta - \theta\|^2$",
    )
    for axes, panel, title in zip(sizes, "BC", ["More data", "At equal noise (ours)"], strict=True):
        draw_panel(axes, table[table.panel == panel], table.M * table.n + table.k)
        axes.set(title=f"{panel}  {title}", xlabel="Total samples $Mn + k$", ylabel="Risk")
    figure.supxlabel("Lines: exact risk. Points: Monte Carlo, with 95% error bars.", fontsize=8)
    return figure
