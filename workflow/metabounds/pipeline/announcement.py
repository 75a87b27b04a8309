"""Tells a logger what a build is about to do, which Snakemake's own events leave out."""

from collections.abc import Iterator
from typing import Any

from snakemake.logging import logger

TYPICAL_SECONDS = 1.0  # of a job whose rule has no param `seconds`


def asked_for(job: Any, dag: Any) -> Iterator[str]:
    """A rule such as `all` stands for its inputs."""
    if job.rule.norun:
        yield from job.input
    else:
        yield from [name for name in job.output if name in dag.targetfiles] or job.output


def announce(workflow: Any) -> None:
    dag = workflow.dag
    jobs = {
        dag.jobid(job): (job.rule.name, float(job.params.get("seconds", TYPICAL_SECONDS)))
        for job in dag.needrun_jobs()
    }
    plan = {
        "jobs": jobs,
        "cores": workflow.resource_settings.cores or 1,
        "targets": sorted({str(name) for job in dag.targetjobs for name in asked_for(job, dag)}),
        "logs": workflow.logger_manager.get_logfile(),
    }
    logger.info("", extra={"plan": plan})
