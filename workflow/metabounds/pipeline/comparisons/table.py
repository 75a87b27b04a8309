"""The table of a comparison."""

import json
import logging
from pathlib import Path

from metabounds.comparison.summary import notices, summarise
from metabounds.families.optimum.bracket import OptimalRisk
from metabounds.pipeline.comparisons.settings import Table
from metabounds.pipeline.tables import write_result
from metabounds.tasks.files.writing import defused

logger = logging.getLogger(__name__)


def run(settings: Table, *, scores: list[Path], optima: list[Path], table: Path) -> None:
    rows = [row for path in scores for row in json.loads(path.read_bytes())]
    risks = [OptimalRisk(**json.loads(path.read_bytes())) for path in optima]
    by_setting = [(labels, risks[place]) for labels, place in settings.optima]
    means = summarise(rows, by_setting)
    for notice in notices(means, by_setting):
        logger.warning(notice)
    write_result(means.assign(learner=means.learner.map(defused)), table)
