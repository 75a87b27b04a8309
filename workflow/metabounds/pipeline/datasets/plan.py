"""Plan from a fitted model."""

from pathlib import Path

from metabounds import tasks
from metabounds.pipeline.datasets.settings import Planning
from metabounds.pipeline.tables import write_result


def run(settings: Planning, *, model: Path, table: Path, advice: Path) -> None:
    result = tasks.plan(tasks.FittedModel.load(model), **settings.plan.model_dump())
    write_result(result.forecasts, table)
    advice.write_text(result.advice + "\n", encoding="utf-8")
