"""Draw the figure of a user's table."""

from pathlib import Path

from metabounds.pipeline.datasets.settings import Labels
from metabounds.pipeline.tables import read_result
from metabounds.plots.dataset import draw
from metabounds.plots.theme import save, theme
from metabounds.tasks.files.writing import read_user_table


def run(settings: Labels, *, fits: Path, backtest: Path, plan: Path, figures: list[Path]) -> None:
    tables = read_user_table(fits), read_result(backtest), read_result(plan)
    with theme():
        figure = draw(*tables, response=settings.response, inputs=settings.inputs)
        for path in figures:
            save(figure, path)
