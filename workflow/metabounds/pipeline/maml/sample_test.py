"""Draw the novel tasks of a block of runs."""

from pathlib import Path

from metabounds.pipeline.maml.blocks import write_block
from metabounds.pipeline.maml.settings import TestTasks


def run(settings: TestTasks, *, tasks: Path) -> None:
    drawn = [settings.sampler.draw_novel_tasks(run)._asdict() for run in settings.runs]
    write_block(tasks, settings.runs, drawn)
