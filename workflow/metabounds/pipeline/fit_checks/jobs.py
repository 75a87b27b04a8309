"""The jobs that check the fit."""

from metabounds.pipeline.config import Config
from metabounds.pipeline.fit_checks.settings import CalibrationTable, FitTiming
from metabounds.pipeline.jobs import Wildcards, describe


class FitCheckBranch:
    def __init__(self, config: Config) -> None:
        self.config = config

    def calibration(self, wildcards: Wildcards) -> str:
        return describe(CalibrationTable(self.config.seed, self.config.calibration))

    def benchmark(self, wildcards: Wildcards) -> str:
        return describe(FitTiming(self.config.seed))
