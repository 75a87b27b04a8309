"""The arithmetic and the memory that MAML needs, for benchmarks and for jobs' requests."""

from metabounds.maml.engine import InnerLoop
from metabounds.maml.network import Network

FLOAT_MB = 4e-6
# With room to spare: the kernel's compiler, or torch as PyPI builds it.
LOADED_MB = {"native": 400, "torch": 700, "learn2learn": 800}
CUDA_MB = 2000  # its libraries and its context, on the host
WEIGHT_COPIES = 45  # 11 checkpoints, stacked and then written, and Adam's arrays


def flops_per_task(network: Network, inner: InnerLoop, support: int, query: int) -> int:
    """Count the square layers' dense products alone: 3 for a gradient, 6 for a Hessian product.

    Parameters
    ----------
    network, inner
        What is differentiated.
    support, query
        The task's numbers of points.

    Examples
    --------
    >>> flops_per_task(Network(5, 40), InnerLoop(5, 1e-3), 20, 20)
    12288000
    """
    per_point = 2 * network.width**2 * (network.hidden_layers - 1)
    per_step = 3 if inner.first_order else 9
    return per_point * (per_step * inner.steps * support + 3 * query)


def memory_mb(
    engine: str, network: Network, inner: InnerLoop, runs: int, tasks: int, points: int
) -> float:
    """A high estimate of what a process takes to train `runs` together, without their data.

    Parameters
    ----------
    engine
        Its name. Only torch holds all tasks of all runs at once.
    network, inner
        What is differentiated.
    runs, tasks, points
        The runs of a block, the tasks of a batch, and the most support or query points.

    Examples
    --------
    >>> round(memory_mb("torch", Network(5, 40), InnerLoop(5, 1e-3), 10, 25, 200))
    2019
    """
    activations = network.hidden_layers * max(network.width, 40) * points
    each_task = 4 * (inner.steps + 2) * (activations + network.size)
    at_once = runs * tasks if engine == "torch" else 1
    floats = at_once * each_task + runs * WEIGHT_COPIES * network.size
    return LOADED_MB[engine] + FLOAT_MB * floats
