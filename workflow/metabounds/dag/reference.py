"""What the reference holds."""

from collections.abc import Callable
from typing import Any

from metabounds.config.root import Settings
from metabounds.dag.jobs import Slice

EXACT_TABLES = ["figure1", "figure3", "claims", "theorem6", "bounds", "information", "relatedness"]
STUDY_TABLES = ["maml_baselines", "maml_sensitivity", "finn2017", "calibration"]
REFERENCE_TABLES = [
    *EXACT_TABLES,
    *STUDY_TABLES,
    *["figure4", "published", "maml_learning", "benchmark", "fit_benchmark"],
]
REFERENCE_FIGURES = [
    *["figure1", "figure2", "figure3", "figure4", "published"],
    *["bounds", "information", "relatedness", "maml_diagnostics", "maml_sensitivity"],
    "datasets/grunfeld",
]
HOW_IT_RUNS = {"engine", "device", "runs_per_job"}


def changes(base: Slice, other: Slice) -> Slice:
    return {
        key: changes(base[key], value) if isinstance(value, dict) else value
        for key, value in other.items()
        if value != base[key]
    }


def recorded_settings(settings: Settings) -> Callable[[Any], Slice]:
    """What the reference depends on. A study is listed by how it differs from the grid."""
    config = settings.model_dump(include={"seed", "linear", "theory", "calibration"})
    config["maml"] = grid = settings.maml.model_dump(exclude=HOW_IT_RUNS)
    for name, experiment in settings.experiments.items():
        if name not in ("paper", "replay", "preview"):
            config[name] = changes(grid, experiment.model_dump(exclude=HOW_IT_RUNS))
    return lambda wildcards: {"config": config}
