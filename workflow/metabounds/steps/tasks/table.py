"""The user's table of a job."""

import logging
import warnings
from typing import Any

import pandas as pd

from metabounds import tasks
from metabounds.steps.job import Job

logger = logging.getLogger(__name__)


def read(job: Job, *more_text: str) -> pd.DataFrame:
    """From here on, a warning about the data is one line in the log and on the terminal."""

    def show(message: Any, *_: Any, **__: Any) -> None:
        logger.warning("%s: %s", job.inputs[0].name, message)

    warnings.showwarning = show
    model = job.settings["model"]
    numbers, text = (
        [*model["features"], *model["shared"], model["response"]],
        [model["task"], *more_text],
    )
    return tasks.read_table(job.inputs[0], numbers=numbers, text=text, **job.settings["reading"])
