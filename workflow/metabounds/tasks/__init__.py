"""Your own table of related regressions: fit, predict, backtest, plan. See docs/own-data.md."""

from metabounds.tasks.backtesting.holdout import backtest
from metabounds.tasks.dataset import DataWarning
from metabounds.tasks.files.reading import read_table
from metabounds.tasks.fitting.estimation import fit
from metabounds.tasks.model import FittedModel
from metabounds.tasks.planning.plans import forecast, plan
from metabounds.tasks.prediction.new_tasks import predict

__all__ = [
    "DataWarning",
    "FittedModel",
    "backtest",
    "fit",
    "forecast",
    "plan",
    "predict",
    "read_table",
]
