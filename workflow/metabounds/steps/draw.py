"""Draw a figure from tables alone, and save it in each format."""

from importlib import import_module

from metabounds.plots.theme import save, theme
from metabounds.steps.job import Job
from metabounds.steps.tables import read_table


def run(job: Job) -> None:
    options = dict(job.settings)
    plot = import_module(f"metabounds.plots.{options.pop('plot')}")
    tables = [read_table(path) for path in job.inputs if path.suffix == ".csv"]
    with theme():
        figure = plot.draw(*tables, **options)
        for path in job.outputs:
            save(figure, path)
