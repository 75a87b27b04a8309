"""Time one meta-gradient of every engine, in turns with a large sgemm, on one thread."""

import logging
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import cycle, product

import numpy as np
import pandas as pd
import torch
from threadpoolctl import threadpool_limits

from metabounds.maml.cost import flops_per_task
from metabounds.maml.engine import InnerLoop, create_engine
from metabounds.maml.network import Network
from metabounds.maml.points import Floats, Points

SGEMM_SIZE = 2048
TOLERANCE = 1e-3  # relative: rounding can switch a unit at one point, but first order is far off

MetaGradient = Callable[[Floats, Points, Points], tuple[Floats, Floats]]

logger = logging.getLogger(__name__)


def seconds_per_call(function: Callable[[], object], least_seconds: float) -> float:
    start, calls = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - start) < least_seconds:
        function()
        calls += 1
    return elapsed / calls


def step(differentiate: MetaGradient, weights: Floats, batches: Iterator[list[Points]]) -> None:
    differentiate(weights, *next(batches))


def variants(name: str, network: Network, inner: InnerLoop) -> list[MetaGradient]:
    """The ways to run an engine, of which the fastest counts."""
    if name != "jax":
        return [create_engine(name, network, inner).meta_gradient]
    from metabounds.maml.jax_peer import MAPPINGS, JaxPeer, use_one_cpu_thread

    use_one_cpu_thread()
    return [JaxPeer(network, inner, mapping).meta_gradient for mapping in MAPPINGS]


def require_agreement(name: str, found: Floats, native: Floats) -> None:
    gap, size = np.linalg.norm(found - native), np.linalg.norm(native)
    if not gap <= TOLERANCE * size:
        raise ValueError(
            f"The meta-gradient of {name} is {gap:.3g} away from the native one, whose norm is "
            f"{size:.3g}, so their times cannot be compared. If the inner loop diverges, lower "
            "maml.inner.learning_rate."
        )


def time_engines(
    engines: Sequence[str],
    network: Network,
    inner: InnerLoop,
    batches: Mapping[int, list[list[Points]]],
    rounds: int,
    turn_seconds: float,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """Return the median time of a meta-step for each engine and n, if all agree on its result.

    Parameters
    ----------
    engines
        Their names, with "native" among them. "jax" is one too.
    network, inner
        What is differentiated.
    batches
        For each n, batches of support and query points.
    rounds, turn_seconds
        The number of turns that each engine takes, and the least duration of one.
    rng
        Draws the weights.
    """
    weights = network.draw_weights("pytorch", rng)[None]
    square = rng.standard_normal((SGEMM_SIZE, SGEMM_SIZE), np.float32)
    tensor = torch.tensor(square)
    # The faster of two BLAS libraries stands for the hardware's limit.
    turns: list[tuple[tuple[str, int], Callable[[], object]]] = [
        (("sgemm", 0), partial(np.matmul, square, square)),
        (("sgemm", 0), partial(torch.matmul, tensor, tensor)),
    ]
    ways = {name: variants(name, network, inner) for name in engines}
    torch.set_num_threads(1)
    with threadpool_limits(1):
        for n, name in product(batches, engines):
            _, native = ways["native"][0](weights, *batches[n][0])
            for differentiate in ways[name]:  # the check also compiles
                require_agreement(name, differentiate(weights, *batches[n][0])[1], native)
                turns.append(((name, n), partial(step, differentiate, weights, cycle(batches[n]))))
        timings = []
        for index in range(rounds):
            timings.append([seconds_per_call(function, turn_seconds) for _, function in turns])
            logger.info("round %d of %d", index + 1, rounds)
    seconds: dict[tuple[str, int], float] = {}
    for (key, _), duration in zip(turns, np.median(timings, axis=0), strict=True):
        seconds[key] = min(duration, seconds.get(key, np.inf))
    sgemm_gflops = 2e-9 * SGEMM_SIZE**3 / seconds.pop(("sgemm", 0))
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
