"""What stands behind Figure 4: learning curves, baselines, and fits."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from metabounds.plots.intervals import error_bars
from metabounds.plots.theme import BLUE, GREY, VERMILION, curve_styles, legend_below, panels


def draw_learning(axes: Any, table: pd.DataFrame, column: str) -> None:
    for (n, rows), style in zip(table.groupby("n"), curve_styles(), strict=False):
        runs = rows.pivot(index="step", columns="run", values=column)
        axes.plot(runs, color=style["color"], alpha=0.12, lw=0.6)
        axes.plot(runs.mean(axis=1, skipna=False), label=f"$n$ = {n}: mean, and each run", **style)
    axes.set(yscale="log", xlabel="Outer step")
    legend_below(axes)


def draw_baselines(axes: Any, table: pd.DataFrame) -> None:
    table = table[(table.noise_sd == table.noise_sd.min()) & (table.k == table.k.min())]
    names = table.method + "\n" + table.steps.astype(str) + " steps"
    order = list(names.unique())
    for (n, rows), style in zip(table.groupby("n"), curve_styles(), strict=False):
        margin = error_bars(rows)
        places = names[rows.index].map(order.index)
        axes.errorbar(rows.risk, places, xerr=margin, ls="none", label=f"$n$ = {n}", **style)
    axes.set_yticks(range(len(order)), order)
    axes.set(xscale="log", ylim=(len(order) - 0.5, -0.5), xlabel=f"Risk, $k$ = {table.k.min()}")
    legend_below(axes)


def draw(learning: pd.DataFrame, baselines: pd.DataFrame, fits: pd.DataFrame) -> Figure:
    figure, (top, bottom) = panels(2, 3, height=5.6)
    draw_learning(top[0], learning, "training_loss")
    top[0].set(title="A  Source tasks", ylabel="Query loss after adaptation")
    draw_learning(top[1], learning, "risk")
    top[1].set(title="B  Novel tasks", ylabel=f"Risk, $k$ = {learning.k.min()}")
    draw_baselines(top[2], baselines)
    top[2].set_title("C  Baselines")
    for axes, letter, (task, rows) in zip(bottom, "DEF", fits.groupby("task"), strict=False):
        axes.plot(rows.x, rows.truth, color=GREY, lw=3, label="True function")
        axes.plot(rows.x, rows.before, "--", color=VERMILION, label="Before adaptation")
        axes.plot(rows.x, rows.after, color=BLUE, lw=1.1, label="After adaptation")
        axes.set(title=f"{letter}  Novel task {task + 1}", xlabel="$x$", ylabel="$y$")
    figure.legend(*bottom[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure
