"""Draw the source tasks of a block of runs."""

from metabounds.steps.job import Job
from metabounds.steps.maml.blocks import design_of, write_block


def run(job: Job) -> None:
    design, runs = design_of(job.settings), job.settings["runs"]
    write_block(job.outputs[0], runs, [design.draw_pool(run)._asdict() for run in runs])
