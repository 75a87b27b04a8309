"""What the steps of the studies are given."""

from dataclasses import dataclass

from metabounds.families.sinusoids import Sinusoids
from metabounds.pipeline.maml.settings import Adaptation
from metabounds.pipeline.step import Settings


@dataclass(frozen=True)
class History(Settings):
    step = "studies.history"
    adaptation: Adaptation
    sizes: dict[str, int]


@dataclass(frozen=True)
class Fits(Settings):
    step = "studies.fits"
    adaptation: Adaptation
    family: Sinusoids


@dataclass(frozen=True)
class Sensitivity(Settings):
    step = "studies.sensitivity"
    inner_steps: dict[str, int]  # of each variant, in the order of the score files
