"""The jobs on the paper's tables."""

from metabounds.pipeline.config import Config
from metabounds.pipeline.jobs import Wildcards, describe
from metabounds.pipeline.maml.config import HOW_IT_RUNS
from metabounds.pipeline.paper.settings import Hyperparameters, Reconstruction
from metabounds.pipeline.resources import NOTATION, PUBLISHED


class PaperBranch:
    def __init__(self, config: Config) -> None:
        self.config = config

    def notation(self, wildcards: Wildcards) -> str:
        return describe("paper.notation", reads=[NOTATION])

    def hyperparameters(self, wildcards: Wildcards) -> str:
        return describe(Hyperparameters(self.config.maml.model_dump(exclude=HOW_IT_RUNS)))

    def published(self, wildcards: Wildcards) -> str:
        return describe("paper.published", reads=[PUBLISHED])

    def reconstruction(self, wildcards: Wildcards) -> str:
        settings = Reconstruction(self.config.seed, self.config.linear.draws)
        return describe(settings, reads=[PUBLISHED])
