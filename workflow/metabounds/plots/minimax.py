"""The least worst-case risk along Figure 3's settings, beside MAP's worst case."""

import pandas as pd
from matplotlib.figure import Figure

from metabounds.plots.figure3 import label
from metabounds.plots.theme import curve_styles, panels


def draw(table: pd.DataFrame) -> Figure:
    figure, grid = panels(2, 2, height=5.2, sharex="col", height_ratios=[3.2, 1])
    views = {
        "A": ("Novel task difficulty", "Novel noise variance", table.novel_noise_variance),
        "B": ("More data", "Total samples $Mn + k$", table.M * table.n + table.k),
    }
    for (risks, gaps), (panel, (title, x_label, x)) in zip(grid.T, views.items(), strict=True):
        shown = table[table.panel == panel]
        for (_, rows), style in zip(
            shown.groupby("curve", sort=False), curve_styles(), strict=False
        ):
            places, colour = x[rows.index], style["color"]
            risks.fill_between(places, rows.lower, rows.upper, color=colour, alpha=0.4, lw=0)
            risks.plot(places, rows.upper, lw=1, **style)
            risks.plot(places, rows.map_worst_case_lower, "--", color=colour)
            gaps.plot(places, rows.upper / rows.lower, lw=1, label=label(rows), **style)
        risks.set_title(f"{panel}  {title}, $r$ = {shown.task_distance.iloc[0]:.2f}")
        risks.set(xscale="log", ylabel="Worst-case risk")
        if shown.upper.notna().any():
            risks.set_yscale("log")
        gaps.set(xlabel=x_label, ylabel="Upper / lower", ylim=(0.98, None))
        gaps.legend(loc="upper center", bbox_to_anchor=(0.5, -0.6), borderaxespad=0)
    figure.supxlabel(
        "Source tasks lie within $r$ of the novel task, which is free. Dashed: MAP's worst case."
        "\nThe minimax risk lies in each band, and a linear estimator attains the solid line.",
        fontsize="small",
    )
    return figure
