"""The file and the jobs behind each of a user's tables."""

from pathlib import Path

from metabounds.pipeline.config import Config
from metabounds.pipeline.datasets.config import Dataset
from metabounds.pipeline.datasets.settings import Backtesting, Fitting, Labels, Planning, Reading
from metabounds.pipeline.jobs import Wildcards, describe
from metabounds.tasks.spec import ModelSpec

EXAMPLE_FILE = "results/examples/grunfeld.csv"


def model_and_reading(entry: Dataset) -> tuple[ModelSpec, Reading]:
    return ModelSpec(**entry.keywords()), Reading(entry.encoding, entry.decimal, entry.sheet)


class DatasetBranch:
    def __init__(self, config: Config) -> None:
        self.seed, self.datasets = config.seed, config.datasets

    def file(self, wildcards: Wildcards) -> str:
        """A user's path is made absolute, so that a module's prefix leaves it alone."""
        file = self._entry(wildcards).file
        return file if file == EXAMPLE_FILE else str(Path(file).expanduser().absolute())

    def fit(self, wildcards: Wildcards) -> str:
        settings = Fitting(*model_and_reading(self._entry(wildcards)))
        return describe(settings, reads=self._content(wildcards))

    def backtest(self, wildcards: Wildcards) -> str:
        entry = self._entry(wildcards)
        settings = Backtesting(*model_and_reading(entry), self.seed, entry.backtest)
        return describe(settings, reads=self._content(wildcards))

    def plan(self, wildcards: Wildcards) -> str:
        return describe(Planning(self._entry(wildcards).plan))

    def labels(self, wildcards: Wildcards) -> str:
        entry = self._entry(wildcards)
        return describe(Labels(entry.response, entry.features + entry.shared))

    def _content(self, wildcards: Wildcards) -> list[Path]:
        """Snakemake would miss new content under an old date, as a copied file may have."""
        file = Path(self.file(wildcards))
        return [file] if file.is_absolute() and file.is_file() else []

    def _entry(self, wildcards: Wildcards) -> Dataset:
        name = wildcards["name"]
        if name not in self.datasets:
            raise ValueError(f"The config has no dataset {name}, only: {', '.join(self.datasets)}.")
        return self.datasets[name]
