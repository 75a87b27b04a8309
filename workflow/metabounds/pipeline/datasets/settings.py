"""What the steps on a user's table are given."""

from dataclasses import dataclass
from typing import Literal

from metabounds.pipeline.datasets.config import Backtest, Plan
from metabounds.pipeline.step import Settings
from metabounds.tasks.spec import ModelSpec


@dataclass(frozen=True)
class Reading:
    encoding: str
    decimal: Literal[".", ","] | None
    sheet: str | None


@dataclass(frozen=True)
class Fitting(Settings):
    step = "datasets.fit"
    model: ModelSpec
    reading: Reading


@dataclass(frozen=True)
class Backtesting(Fitting):
    step = "datasets.backtest"
    seed: int
    backtest: Backtest


@dataclass(frozen=True)
class Planning(Settings):
    step = "datasets.plan"
    plan: Plan


@dataclass(frozen=True)
class Labels(Settings):
    step = "datasets.draw"
    response: str
    inputs: list[str]
