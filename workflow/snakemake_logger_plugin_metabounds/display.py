"""What a terminal shows of a build."""

import logging
import os
import re
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rich.console import Console, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text
from snakemake_interface_logger_plugins.common import LogEvent

from snakemake_logger_plugin_metabounds.forecast import Forecast, Work

# These repeat a job's failure, and name neither its cause nor its log.
ECHOES = (
    "returned non-zero exit status",
    "Exiting because a job execution failed",
    "At least one job did not complete",
)
INTERRUPTED = "Terminating processes"
WORTH_SHOWING = "Nothing to be done", INTERRUPTED, "Will exit after", "Creating conda"
PREAMBLE = "Assuming unrestricted shared filesystem"


def duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 100 else f"{seconds / 60:.0f} min"


def shortened(error: str) -> str:
    if "died with <Signals.SIGKILL" in error:  # the job had no time to say so
        return "A job was killed, as happens when memory runs out. Fewer --cores need less."
    if unknown := re.search(r"No rule to produce (.+?) \(if you use input functions", error):
        return f"No rule to produce {unknown[1]}. README.md lists the targets."
    return "" if any(echo in error for echo in ECHOES) else error


class Display:
    """Turns Snakemake's events into a bar, warnings, failures and the paths of the targets.

    The workflow announces its jobs in a record with a `plan`: see pipeline/announcement.py.
    """

    def __init__(self, as_usual: Callable[[logging.LogRecord], str], color: bool) -> None:
        self.as_usual = as_usual
        self.console = Console(stderr=True, no_color=not color, highlight=False, markup=False)
        self.lock = threading.Lock()  # the bar is drawn in a thread of its own
        self.start = Path.cwd()  # before Snakemake follows --directory
        self.building = self.interrupted = False
        self.forecast = Forecast({}, cores=1)
        self.targets: list[str] = []
        self.logs: list[str] = []
        self.done = self.total = 0
        self.share = 0.0  # of the time; the bar never moves back, although the forecast may
        self.began = time.monotonic()
        self.live = Live(
            console=self.console,
            get_renderable=self.bar,
            transient=True,
            refresh_per_second=2,
            redirect_stdout=False,
            redirect_stderr=False,
        )

    def show(self, record: Any) -> None:
        event = getattr(record, "event", None)
        with self.lock:
            self.follow(event, record)
        if event == LogEvent.JOB_STARTED:
            self.live.start()
            self.console.show_cursor()  # or a killed run would leave the terminal without one
        elif event == LogEvent.JOB_ERROR:
            if not self.interrupted:
                logs = ", ".join(self.paths(record.log))
                self.say(f"{record.rule_name} failed. Its log: {logs}", "red")
        elif record.levelno >= logging.ERROR:
            self.say(shortened(self.as_usual(record)), "red")
        elif record.levelno >= logging.WARNING:
            self.say(self.as_usual(record), "yellow")
        elif self.is_news(record.getMessage()):
            self.say(self.as_usual(record))

    def follow(self, event: str | None, record: Any) -> None:
        if event == LogEvent.WORKFLOW_STARTED:
            self.building = True
        elif event == LogEvent.JOB_INFO:
            self.forecast.start(record.jobid, record.created)
        elif event == LogEvent.JOB_FINISHED:
            self.forecast.finish(record.job_id, record.created)
        elif event == LogEvent.PROGRESS:
            self.done, self.total = record.done, record.total
        elif plan := getattr(record, "plan", None):
            jobs = {job: Work(*work) for job, work in plan["jobs"].items()}
            self.forecast, self.total = Forecast(jobs, plan["cores"]), len(jobs)
            self.targets, self.logs = self.paths(plan["targets"]), self.paths(plan["logs"])
        elif record.getMessage().startswith(INTERRUPTED):
            self.interrupted = True

    def paths(self, names: list[str]) -> list[str]:
        """As the user would type them."""
        return [os.path.relpath(name, self.start) for name in names]

    def is_news(self, text: str) -> bool:
        """Outside a build, as with --report or --unlock, Snakemake says little enough."""
        return text.startswith(WORTH_SHOWING) if self.building else not text.startswith(PREAMBLE)

    def say(self, text: str, style: str = "") -> None:
        if text:
            self.console.print(text, style=style, soft_wrap=True)

    def bar(self) -> RenderableType:
        with self.lock:
            left = self.forecast.seconds_left(time.time())
        spent = time.monotonic() - self.began
        words = f"{self.done} of {self.total} jobs in {duration(spent)}"
        if left is not None:
            self.share = max(self.share, spent / (spent + left))
            words += f", about {duration(max(left, 1))} left" * (self.done < self.total)
        line = Table.grid(padding=(0, 1))
        line.add_row(ProgressBar(1, self.share, width=30), Text(words, no_wrap=True))
        return line

    def close(self) -> None:
        self.live.stop()
        if not self.building:
            return
        self.building = False
        if self.done < self.total:
            self.say(f"Stopped after {self.done} of {self.total} jobs. Finished work is kept.")
            for log in self.logs:
                self.say(f"Snakemake's full output: {log}")
            return
        if self.total:
            self.say(f"Done in {duration(time.monotonic() - self.began)}.", "green")
        for target in self.targets:
            self.say(target)
