"""The user's table of a job."""

import logging
import warnings
from pathlib import Path
from typing import Any

import pandas as pd

from metabounds import tasks
from metabounds.pipeline.datasets.settings import Fitting

logger = logging.getLogger(__name__)


def read(settings: Fitting, data: Path, *more_text: str) -> pd.DataFrame:
    """From here on, a warning about the data is one line in the log and on the terminal."""

    def show(message: Any, *_: Any, **__: Any) -> None:
        logger.warning("%s: %s", data.name, message)

    warnings.showwarning = show
    model = settings.model
    numbers, text = [*model.features, *model.shared, model.response], [model.task, *more_text]
    return tasks.read_table(data, numbers=numbers, text=text, **vars(settings.reading))
