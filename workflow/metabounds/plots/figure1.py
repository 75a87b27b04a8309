"""Figure 1: with five points, the MAP estimate against the MLE."""

import pandas as pd
from matplotlib.figure import Figure

from metabounds.plots.theme import BLUE, GREY, INK, VERMILION, panels


def draw(table: pd.DataFrame) -> Figure:
    figure, grid = panels(2, 2, height=4.8, sharex=True, sharey=True)
    for axes, (task, rows) in zip(grid.flat, table.groupby("task"), strict=True):
        series = dict(list(rows.groupby("series")))
        sample, truth = series["sample"], series["truth"]
        axes.plot(truth.x, truth.y, color=GREY, label="True function")
        axes.plot(sample.x, sample.y, "o", color=INK, zorder=5, label="Observed points")
        role = "Novel" if "map" in series else "Source"
        axes.set_title(f"{role} task $P_{task}$, {len(sample)} points")

    fit, mle = series["map"], series["mle"]
    band = fit.y - 1.96 * fit.sd, fit.y + 1.96 * fit.sd
    axes.plot(fit.x, fit.y, color=BLUE, label="MAP")
    axes.fill_between(fit.x, *band, color=BLUE, alpha=0.18, lw=0, label="95% posterior band")
    axes.set_ylim(axes.get_ylim())  # the MLE may run far off
    axes.plot(mle.x, mle.y, "--", color=VERMILION, label="MLE (minimum norm)")
    for bottom, left in zip(grid[-1], grid[:, 0], strict=True):
        bottom.set_xlabel("$x$")
        left.set_ylabel("$y$")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=5)
    return figure
