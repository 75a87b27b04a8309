"""Whether a job's results are current, by their records alone.

Snakemake asks its `persistence` what has changed since a job last ran, and that answers from
.snakemake/. `Judge` answers in its place for our jobs, and passes all else on.
"""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from snakemake.logging import logger

from metabounds.pipeline import provenance
from metabounds.pipeline.jobs import is_ours, named_files
from metabounds.pipeline.recovery import disown_runs

Job = Any

CODE, INPUTS = "the code", "the list of inputs"


class Stale(list[str]):
    """The results that are not current. Snakemake prints this as a job's reason."""

    cause = ""

    def __str__(self) -> str:
        return self.cause


def ours_only(answer: Callable[..., Any]) -> Callable[..., Any]:
    def method(self: "Judge", job: Job, *arguments: Any, **options: Any) -> Any:
        if is_ours(job):
            return answer(self, job, *arguments, **options)
        return getattr(self.persistence, answer.__name__)(job, *arguments, **options)

    return method


class Judge:
    def __init__(self, persistence: Any, dag: Any) -> None:
        self.persistence, self.dag = persistence, dag
        self.digest = cache(lambda name: provenance.file_digest(Path(name)))
        self.record = cache(lambda name: provenance.read_record(Path(name)))
        self.exists = cache(lambda name: Path(name).exists())
        self.recipe = cache(self.expected_recipe)
        self.verdict = cache(self.stale_results)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.persistence, name)

    @staticmethod
    def signature(job: Job) -> str:
        files = [*named_files("input", job.input), *named_files("output", job.output)]
        return provenance.signature(job.params.job, files)

    def producers(self, job: Job) -> dict[str, Job]:
        return {
            name: other for other, names in self.dag.dependencies[job].items() for name in names
        }

    def expected_recipe(self, job: Job) -> str:
        producers = self.producers(job)

        def ingredient(name: str) -> str | None:
            if name in producers and is_ours(producers[name]):
                return self.recipe(producers[name])
            return self.record(name).get("recipe", self.digest(name)) if self.exists(name) else None

        names = dict.fromkeys(job.input)
        return provenance.recipe(self.signature(job), map(ingredient, names))

    def difference(self, job: Job, result: str) -> str:
        """What sets the result apart from the one that this job would make now, if anything."""
        record = self.record(result)
        if not record:
            return f"{result} has no record"
        if record.get("sha256") != self.digest(result):
            logger.warning(f"{result} is damaged: it is not the file that its job wrote.")
            return f"{result} is damaged"
        inputs = {str(Path(name)): name for name in job.input}
        if record.get("signature", "") is None:
            return "a file was saved while it was made"
        if record.get("signature") != self.signature(job):
            description = json.loads(job.params.job)
            if record.get("settings") != description["settings"]:
                return "the settings"
            if record.get("reads") != description["reads"]:
                return "a file that it reads"
            return CODE if list(record.get("inputs", [])) == list(inputs) else INPUTS
        for path, name in inputs.items():
            if self.exists(name) and record["inputs"][path] != self.digest(name):
                return f"the content of {name}"
        if not all(map(self.exists, job.input)) and record["recipe"] != self.recipe(job):
            return "the making of an input that was deleted"
        return ""

    def stale_results(self, job: Job) -> Stale:
        """A missing result is not stale: Snakemake makes it if anything needs it."""
        stale = Stale()
        for result in filter(self.exists, job.output):
            if cause := self.difference(job, result):
                stale.append(result)
                stale.cause = cause
        return stale

    def without_a_job(self) -> list[str]:
        """If a job's input is gone for good, Snakemake takes its old result for a given file."""
        return [
            f"{name} cannot be checked or made again without {source}, which is missing."
            for job in filter(is_ours, self.dag.jobs)
            for name in set(job.input) - set(self.producers(job))
            for source in self.record(name).get("inputs", [])
            if not self.exists(source)
        ]

    @ours_only
    def code_changed(self, job: Job, file: str | None = None) -> list[str]:
        return self.verdict(job) if self.verdict(job).cause == CODE else []

    @ours_only
    def input_changed(self, job: Job, file: str | None = None) -> list[str]:
        return self.verdict(job) if self.verdict(job).cause == INPUTS else []

    @ours_only
    def params_changed(self, job: Job, file: str | None = None) -> list[str]:
        return self.verdict(job) if self.verdict(job).cause not in (CODE, INPUTS) else []

    @ours_only
    def software_stack_changed(self, job: Job, file: str | None = None) -> list[str]:
        return []

    @ours_only
    def input_checksums(self, job: Job, name: str) -> set[str]:
        """Snakemake compares these with an input that is newer than the results."""
        inputs = [self.record(result).get("inputs", {}) for result in job.output]
        return {f"sha256:{digests[str(Path(name))]}" for digests in inputs if name in digests}

    @ours_only
    def has_metadata(self, job: Job) -> bool:
        return True

    @ours_only
    def has_outdated_metadata(self, job: Job) -> bool:
        return False

    @ours_only
    async def incomplete(self, job: Job) -> list[str]:
        return []  # a result takes its name only when it is whole

    @ours_only
    async def finished(self, job: Job) -> None:
        """Keep the times for the report. Snakemake's own checksums would delay the next job."""
        limit, self.persistence.max_checksum_file_size = self.persistence.max_checksum_file_size, 0
        try:
            await self.persistence.finished(job)
        finally:
            self.persistence.max_checksum_file_size = limit

    def cleanup_locks(self) -> None:
        """`snakemake --unlock`"""
        disown_runs()
