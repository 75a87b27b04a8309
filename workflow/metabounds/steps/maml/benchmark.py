"""Time one meta-gradient of every engine, in turns with a large sgemm, on one thread."""

import logging
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle
from statistics import median

import numpy as np
import pandas as pd
import torch
from threadpoolctl import threadpool_limits

from metabounds.maml.cost import flops_per_task
from metabounds.maml.engine import Engine, InnerLoop, create_engine
from metabounds.maml.network import Network
from metabounds.maml.sinusoids import Floats, Points, TaskFamily
from metabounds.steps.job import Job
from metabounds.steps.tables import write_table
from metabounds.streams import stream

SGEMM_SIZE = 2048
BATCHES = 64  # on a single one, the processor would learn the kernel's branches

logger = logging.getLogger(__name__)


def seconds_per_call(function: Callable[[], object], least_seconds: float) -> float:
    start, calls = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - start) < least_seconds:
        function()
        calls += 1
    return elapsed / calls


def draw_batch(family: TaskFamily, size: int, n: int, rng: np.random.Generator) -> list[Points]:
    tasks = family.draw_tasks(size, rng)
    parts = (family.draw_points(tasks, n, rng) for _ in ("support", "query"))
    return [Points(x[None], y[None]) for x, y in parts]


def step(engine: Engine, weights: Floats, batches: Iterator[list[Points]]) -> None:
    engine.meta_gradient(weights, *next(batches))


def run(job: Job) -> None:
    settings, rng = job.settings, stream(job.settings["seed"], "benchmark")
    network, inner = Network(**settings["network"]), InnerLoop(**settings["inner"])
    family, weights = TaskFamily(**settings["family"]), network.draw_weights("pytorch", rng)[None]
    square = rng.standard_normal((SGEMM_SIZE, SGEMM_SIZE), np.float32)
    tensor = torch.tensor(square)
    # The faster of two BLAS libraries stands for the hardware's limit.
    turns: dict[tuple[str, int], Callable[[], object]] = {
        ("numpy", 0): partial(np.matmul, square, square),
        ("torch", 0): partial(torch.matmul, tensor, tensor),
    }
    for n in settings["source_points"]:
        batches = [draw_batch(family, settings["batch"], n, rng) for _ in range(BATCHES)]
        for name in settings["engines"]:
            engine = create_engine(name, network, inner)
            turns[name, n] = partial(step, engine, weights, cycle(batches))

    torch.set_num_threads(1)
    rounds = []
    with threadpool_limits(1):
        for function in turns.values():
            function()  # compiles, and fills the caches
        for index in range(settings["rounds"]):
            rounds.append({key: seconds_per_call(turns[key], settings["seconds"]) for key in turns})
            logger.info("round %d of %d", index + 1, settings["rounds"])
    seconds = {key: median(times[key] for times in rounds) for key in turns}
    sgemm_gflops = 2e-9 * SGEMM_SIZE**3 / min(seconds.pop(("numpy", 0)), seconds.pop(("torch", 0)))
    rows = [
        {
            "engine": name,
            "n": n,
            "seconds_per_step": duration,
            "gflops": 1e-9 * settings["batch"] * flops_per_task(network, inner, n, n) / duration,
            "sgemm_gflops": sgemm_gflops,
            "native_speedup": duration / seconds["native", n],
        }
        for (name, n), duration in seconds.items()
    ]
    write_table(pd.DataFrame(rows), job.outputs[0])
