"""Trained runs with their novel tasks, as the steps that score them need both."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from metabounds.maml.engine import Engine, InnerLoop, create_engine
from metabounds.maml.episodes import NovelTasks
from metabounds.maml.network import Network
from metabounds.steps.job import Job
from metabounds.steps.maml.blocks import read_block


def engine_of(job: Job, **inner_changes: Any) -> Engine:
    inner = replace(InnerLoop(**job.settings["inner"]), **inner_changes)
    return create_engine(job.settings["engine"], Network(**job.settings["network"]), inner)


def trained_runs(job: Job) -> Iterator[tuple[int, dict[str, Any], NovelTasks]]:
    """The job's inputs are model files, then as many files of test tasks."""
    for models, tests in job.halves():
        for (run, model), (_, tasks) in zip(read_block(models), read_block(tests), strict=True):
            yield run, model, NovelTasks(**tasks)
