"""Draw the figure of a user's table."""

from pathlib import Path

from metabounds import tasks
from metabounds.pipeline.tables import read_result
from metabounds.plots.dataset import draw
from metabounds.plots.theme import save, theme
from metabounds.tasks.files.writing import read_user_table


def run(*, model: Path, fits: Path, backtest: Path, plan: Path, figures: list[Path]) -> None:
    tables = read_user_table(fits), read_result(backtest), read_result(plan)
    with theme():
        figure = draw(*tables, **tasks.FittedModel.load(model).columns.labels)
        for path in figures:
            save(figure, path)
