"""CPU time of one REML fit with three varying coefficients, on one thread, from memory."""

import logging
import shutil
import subprocess
import time
import warnings
from collections.abc import Callable
from statistics import median

import numpy as np
import pandas as pd
from statsmodels.formula.api import mixedlm
from threadpoolctl import threadpool_limits

from metabounds import tasks
from metabounds.streams import stream
from metabounds.tasks.simulation import Population

POPULATION = Population(np.array([[1.0, 0, 0], [0.2, 0.7, 0], [-0.1, 0.1, 0.5]]))
POINTS, ROUNDS = 20, 3
PROGRAMS = {
    1000: ["metabounds", "lme4", "statsmodels"],
    10_000: ["metabounds", "lme4"],
    100_000: ["metabounds"],
}
LME4 = """
suppressMessages(library(lme4)); table <- read.csv(file("stdin"))
formula <- y ~ x1 + x2 + (x1 + x2 | task); warm <- lmer(formula, head(table, 400))
spent <- system.time(model <- lmer(formula, table))
cat(spent[["user.self"]] + spent[["sys.self"]], format(REMLcrit(model), digits = 15))
"""

logger = logging.getLogger(__name__)


def timed(deviance: Callable[[], float]) -> tuple[float, float]:
    start, value = time.process_time(), deviance()
    return time.process_time() - start, value


def measure(program: str, table: pd.DataFrame) -> tuple[float, float]:
    """Return the seconds and the deviance."""
    if program == "metabounds":
        return timed(
            lambda: tasks.fit(table, task="task", response="y", features=["x1", "x2"]).deviance
        )
    if program == "statsmodels":
        with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
            return timed(
                lambda: -2 * mixedlm("y ~ x1 + x2", table, "~x1 + x2", groups="task").fit().llf
            )
    printed = subprocess.check_output(
        ["env", "OPENBLAS_NUM_THREADS=1", "Rscript", "-e", LME4], input=table.to_csv(), text=True
    )
    seconds, deviance = map(float, printed.split())
    return seconds, deviance


def has_lme4() -> bool:
    command = ["Rscript", "-e", "library(lme4)"]
    return (
        bool(shutil.which("Rscript"))
        and not subprocess.run(command, capture_output=True).returncode
    )


def time_fits(seed: int) -> pd.DataFrame:
    rows, missing = [], set() if has_lme4() else {"lme4"}
    if missing:
        logger.warning("R with lme4 is not installed, so the table has no rows for it.")
    for size, programs in PROGRAMS.items():
        table = POPULATION.draw(size, POINTS, stream(seed, "fit benchmark", size))
        present = [program for program in programs if program not in missing]
        rounds = [{program: measure(program, table) for program in present} for _ in range(ROUNDS)]
        seconds = {program: median(found[program][0] for found in rounds) for program in present}
        for program in present:
            speedup, deviance = seconds[program] / seconds["metabounds"], rounds[0][program][1]
            rows.append((program, size, size * POINTS, seconds[program], speedup, deviance))
    columns = ["program", "tasks", "rows", "cpu_seconds", "our_speedup", "deviance"]
    return pd.DataFrame(rows, columns=columns)
