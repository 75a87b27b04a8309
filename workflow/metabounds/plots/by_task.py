"""One small panel for each of the first tasks of a user's table."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import pandas as pd

from metabounds.plots.labels import write
from metabounds.plots.theme import BLUE, GREY, INK

COLUMNS, MOST_TASKS, MOST_POINTS = 4, 12, 500


def panel_rows(table: pd.DataFrame) -> int:
    return math.ceil(min(table.task.nunique(), MOST_TASKS) / COLUMNS)


def task_panels(figure: Any, table: pd.DataFrame, title: str) -> Iterator[tuple[Any, Any]]:
    tasks = table.task.nunique()
    grid = figure.subplots(panel_rows(table), min(tasks, COLUMNS), squeeze=False).ravel()
    groups = islice(table.groupby("task", sort=False), MOST_TASKS)
    for axes, (name, rows) in zip(grid, groups, strict=False):
        write(axes.set_title, name, fontsize=8)
        axes.locator_params(nbins=3)
        axes.locator_params("x", integer=True)
        yield axes, rows.iloc[:: math.ceil(len(rows) / MOST_POINTS)]
    for axes in grid[tasks:]:
        axes.set_axis_off()
    more = f": the first {MOST_TASKS} of {tasks:,}" if tasks > MOST_TASKS else ""
    figure.suptitle(title + more, x=0.01, ha="left")


def label_axes(figure: Any, response: str, inputs: Sequence[str]) -> None:
    write(figure.supxlabel, inputs[0] if len(inputs) == 1 else "Row of the table", fontsize=8.5)
    write(figure.supylabel, response, fontsize=8.5)


def draw_fits(figure: Any, fits: pd.DataFrame, response: str, inputs: Sequence[str]) -> None:
    x = "x" if len(inputs) == 1 else "row"
    for axes, rows in task_panels(figure, fits, "Fits by task"):
        rows = rows.sort_values(x)
        axes.plot(rows[x], rows.observed, "o", color=INK, markersize=2, zorder=3, label="Observed")
        axes.plot(rows[x], rows.mean_fit, "--", color=GREY, lw=1, label="The mean task")
        axes.plot(rows[x], rows.task_fit, color=BLUE, label="This task's fit")
    label_axes(figure, response, inputs)
    figure.legend(*axes.get_legend_handles_labels(), loc="upper right", ncols=3, borderaxespad=0)


def draw_predictions(
    figure: Any, table: pd.DataFrame, response: str, inputs: Sequence[str]
) -> None:
    x = "x" if len(inputs) == 1 else "row"
    for axes, rows in task_panels(figure, table.dropna(), "Predictions, with their intervals"):
        margin = rows.prediction - rows.lower, rows.upper - rows.prediction
        axes.errorbar(rows[x], rows.prediction, margin, fmt="o", color=BLUE, lw=0.8, capsize=1.5)
    label_axes(figure, response, inputs)
