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
# These change how a result is computed, or results that the reference does not hold.
UNRECORDED: Any = {
    "maml": {"engine", "device", "runs_per_job"},
    **dict.fromkeys(["preview", "benchmark", "datasets"], True),
}


def recorded_settings(settings: Settings) -> Callable[[Any], Slice]:
    return lambda wildcards: {"config": settings.model_dump(exclude=UNRECORDED)}
