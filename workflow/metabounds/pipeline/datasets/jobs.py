"""The file and the jobs behind each of a user's tables."""

from pathlib import Path

from metabounds.pipeline.config import Config
from metabounds.pipeline.datasets.config import Dataset
from metabounds.pipeline.datasets.settings import Backtesting, Fitting, Planning, Reading
from metabounds.pipeline.jobs import Wildcards, describe
from metabounds.tasks.spec import FitSpec

EXAMPLE_FILE = "results/examples/grunfeld.csv"


def reading(entry: Dataset) -> Reading:
    return Reading(entry.encoding, entry.decimal, entry.sheet, entry.missing)


class DatasetBranch:
    def __init__(self, config: Config) -> None:
        self.seed, self.datasets = config.seed, config.datasets

    def file(self, wildcards: Wildcards) -> str:
        """A user's path is made absolute, so that a module's prefix leaves it alone."""
        file = self._entry(wildcards).file
        return file if file == EXAMPLE_FILE else str(Path(file).expanduser().absolute())

    def fit(self, wildcards: Wildcards) -> str:
        entry = self._entry(wildcards)
        settings = Fitting(FitSpec(**entry.fit_keywords()), reading(entry))
        return describe(settings, reads=self._content(wildcards))

    def backtest(self, wildcards: Wildcards) -> str:
        entry = self._entry(wildcards)
        order = entry.backtest.order or entry.order
        settings = Backtesting(entry.models(), reading(entry), order, self.seed, entry.backtest)
        return describe(settings, reads=self._content(wildcards))

    def plan(self, wildcards: Wildcards) -> str:
        return describe(Planning(self._entry(wildcards).plan))

    def _content(self, wildcards: Wildcards) -> list[Path]:
        """Snakemake would miss new content under an old date, as a copied file may have."""
        file = Path(self.file(wildcards))
        return [file] if file.is_absolute() and file.is_file() else []

    def _entry(self, wildcards: Wildcards) -> Dataset:
        name = wildcards["name"]
        if name not in self.datasets:
            raise ValueError(f"The config has no dataset {name}, only: {', '.join(self.datasets)}.")
        return self.datasets[name]
