"""Your own table of related regressions: fit, predict, backtest, plan. See docs/own-data.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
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

# Exports load on first use, so that the config can import `spec` without pandas.
_HOMES = {
    "DataWarning": "metabounds.tasks.dataset",
    "FittedModel": "metabounds.tasks.model",
    "backtest": "metabounds.tasks.backtesting.holdout",
    "fit": "metabounds.tasks.fitting.estimation",
    "forecast": "metabounds.tasks.planning.plans",
    "plan": "metabounds.tasks.planning.plans",
    "predict": "metabounds.tasks.prediction.new_tasks",
    "read_table": "metabounds.tasks.files.reading",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'metabounds.tasks' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
