"""The table of Figure 4."""

from pathlib import Path

from metabounds.pipeline.maml.settings import Table
from metabounds.pipeline.maml.summary import SETTING, summarise
from metabounds.pipeline.tables import read_result, write_result


def run(settings: Table, *, scores: Path, table: Path) -> None:
    runs = read_result(scores)
    means = summarise(runs[runs.steps == settings.inner_steps], SETTING)
    write_result(means.sort_values(SETTING), table)
