"""Draw a figure from tables alone, and save it in each format."""

from importlib import import_module
from pathlib import Path

from metabounds.pipeline.figures.settings import Draw
from metabounds.pipeline.tables import read_result
from metabounds.plots.theme import render


def run(settings: Draw, *, figures: list[Path], checks: list[Path], **tables: Path) -> None:
    """`checks` are results that must exist first. They are not read."""
    plot = import_module(f"metabounds.plots.{settings.plot}")
    frames = {name: read_result(path) for name, path in tables.items()}
    render(lambda: plot.draw(**frames, **settings.options), figures, settings.style)
