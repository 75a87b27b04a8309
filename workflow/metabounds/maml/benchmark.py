"""Time one meta-gradient of every engine, in turns with a large sgemm, on one thread."""

import logging
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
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
from metabounds.maml.points import Floats, Points

SGEMM_SIZE = 2048

logger = logging.getLogger(__name__)


def seconds_per_call(function: Callable[[], object], least_seconds: float) -> float:
    start, calls = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - start) < least_seconds:
        function()
        calls += 1
    return elapsed / calls


def step(engine: Engine, weights: Floats, batches: Iterator[list[Points]]) -> None:
    engine.meta_gradient(weights, *next(batches))


def time_engines(
    engines: Sequence[str],
    network: Network,
    inner: InnerLoop,
    batches: Mapping[int, list[list[Points]]],
    rounds: int,
    turn_seconds: float,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """`batches` holds, for each n, batches of support and query points."""
    weights = network.draw_weights("pytorch", rng)[None]
    square = rng.standard_normal((SGEMM_SIZE, SGEMM_SIZE), np.float32)
    tensor = torch.tensor(square)
    # The faster of two BLAS libraries stands for the hardware's limit.
    turns: dict[tuple[str, int], Callable[[], object]] = {
        ("numpy", 0): partial(np.matmul, square, square),
        ("torch", 0): partial(torch.matmul, tensor, tensor),
    }
    for n in batches:
        for name in engines:
            engine = create_engine(name, network, inner)
            turns[name, n] = partial(step, engine, weights, cycle(batches[n]))

    torch.set_num_threads(1)
    timings = []
    with threadpool_limits(1):
        for function in turns.values():
            function()  # compiles, and fills the caches
        for index in range(rounds):
            timings.append({key: seconds_per_call(turns[key], turn_seconds) for key in turns})
            logger.info("round %d of %d", index + 1, rounds)
    seconds = {key: median(times[key] for times in timings) for key in turns}
    sgemm_gflops = 2e-9 * SGEMM_SIZE**3 / min(seconds.pop(("numpy", 0)), seconds.pop(("torch", 0)))
    tasks = next(iter(batches.values()))[0][0].y.shape[1]
    rows = [
        {
            "engine": name,
            "n": n,
            "seconds_per_step": duration,
            "gflops": 1e-9 * tasks * flops_per_task(network, inner, n, n) / duration,
            "sgemm_gflops": sgemm_gflops,
            "native_speedup": duration / seconds["native", n],
        }
        for (name, n), duration in seconds.items()
    ]
    return pd.DataFrame(rows)
