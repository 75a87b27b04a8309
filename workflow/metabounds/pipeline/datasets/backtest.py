"""Backtest a user's table."""

from pathlib import Path

from metabounds import tasks
from metabounds.pipeline.datasets.settings import Backtesting
from metabounds.pipeline.datasets.table import read
from metabounds.pipeline.tables import write_result


def run(settings: Backtesting, *, data: Path, table: Path, findings: Path) -> None:
    rows = read(settings, data, *filter(None, [settings.backtest.order]))
    options = settings.model.keywords() | settings.backtest.model_dump()
    result = tasks.backtest(rows, seed=settings.seed, **options)
    write_result(result.table, table)
    findings.write_text("\n".join(result.findings) + "\n", encoding="utf-8")
