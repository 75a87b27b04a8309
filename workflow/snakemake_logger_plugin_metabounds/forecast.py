"""The time that a build has left, from the speed of the jobs that it has finished."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple


class Work(NamedTuple):
    """`seconds` is a guess, for no machine in particular."""

    rule: str
    seconds: float


class Forecast:
    """Scales each guess by the pace of its rule so far, or else by that of all rules."""

    def __init__(self, jobs: Mapping[int, Work], cores: int) -> None:
        self.jobs, self.cores = jobs, cores
        self.waiting = set(jobs)
        self.started: dict[int, float] = {}
        self.guessed: Counter[str] = Counter()
        self.measured: Counter[str] = Counter()

    def start(self, job: int, now: float) -> None:
        self.waiting.discard(job)
        self.started[job] = now

    def finish(self, job: int, now: float) -> None:
        self.waiting.discard(job)
        if job in self.jobs and job in self.started:
            rule, seconds = self.jobs[job]
            self.guessed[rule] += round(1000 * seconds)
            self.measured[rule] += round(1000 * (now - self.started.pop(job)))

    def expected_seconds(self, job: int) -> float:
        rule, seconds = self.jobs[job]
        if self.guessed[rule]:
            return seconds * self.measured[rule] / self.guessed[rule]
        return seconds * self.measured.total() / self.guessed.total()

    def seconds_left(self, now: float) -> float | None:
        """None, until a job has shown this machine's speed."""
        if not self.guessed.total():
            return None
        left = [self.expected_seconds(job) for job in self.waiting]
        for job in self.started.keys() & self.jobs.keys():
            left.append(max(self.expected_seconds(job) - (now - self.started[job]), 0))
        return max([sum(left) / self.cores, *left])  # one job cannot use two cores
