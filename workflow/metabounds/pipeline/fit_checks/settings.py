"""What the checks of the fit are given."""

from dataclasses import dataclass

from metabounds.pipeline.fit_checks.config import Calibration
from metabounds.pipeline.step import Settings


@dataclass(frozen=True)
class CalibrationTable(Settings):
    step = "fit_checks.calibration"
    seed: int
    grid: Calibration


@dataclass(frozen=True)
class FitTiming(Settings):
    step = "fit_checks.benchmark"
    seed: int
