"""Draw the figure of a user's table."""

from metabounds.plots.dataset import draw
from metabounds.plots.theme import save, theme
from metabounds.steps.job import Job
from metabounds.steps.tables import read_table
from metabounds.tasks.files.writing import read_user_table


def run(job: Job) -> None:
    fits, backtest, plan = job.inputs
    with theme():
        figure = draw(read_user_table(fits), read_table(backtest), read_table(plan), **job.settings)
        for path in job.outputs:
            save(figure, path)
