"""The file and the slice of the config behind each job on a user's table."""

from pathlib import Path
from typing import Any

from metabounds.config.datasets import Dataset
from metabounds.config.root import Settings
from metabounds.dag.jobs import Slice
from metabounds.steps.provenance import file_digest

EXAMPLE_FILE = "results/examples/grunfeld.csv"
MODEL_KEYS = {"task", "response", "features", "shared", "covariance", "method"}


class DatasetBranch:
    def __init__(self, settings: Settings) -> None:
        self.seed, self.datasets = settings.seed, settings.datasets

    def file(self, wildcards: Any) -> str:
        """A user's path is made absolute, so that a module's prefix leaves it alone."""
        file = self._entry(wildcards).file
        return file if file == EXAMPLE_FILE else str(Path(file).expanduser().absolute())

    def fit(self, wildcards: Any) -> Slice:
        entry, file = self._entry(wildcards), Path(self.file(wildcards))
        return {
            "model": entry.model_dump(include=MODEL_KEYS),
            "reading": entry.model_dump(include={"encoding", "decimal", "sheet"}),
            # Snakemake would miss new content under an old date, as a copied file may have.
            "content": file_digest(file) if file.is_absolute() and file.is_file() else None,
        }

    def backtest(self, wildcards: Any) -> Slice:
        options = {**self._entry(wildcards).backtest.model_dump(), "seed": self.seed}
        return {**self.fit(wildcards), **options}

    def plan(self, wildcards: Any) -> Slice:
        return self._entry(wildcards).plan.model_dump()

    def labels(self, wildcards: Any) -> Slice:
        entry = self._entry(wildcards)
        return {"response": entry.response, "inputs": entry.features + entry.shared}

    def _entry(self, wildcards: Any) -> Dataset:
        name = wildcards["name"]
        if name not in self.datasets:
            raise ValueError(f"The config has no dataset {name}, only: {', '.join(self.datasets)}.")
        return self.datasets[name]
