"""The arithmetic that MAML needs, for benchmarks and for estimates of run time."""

from metabounds.maml.engine import InnerLoop
from metabounds.maml.network import Network


def flops_per_task(network: Network, inner: InnerLoop, support: int, query: int) -> int:
    """Count the square layers' products alone: 3 for a gradient, 6 for a Hessian product."""
    per_point = 2 * network.width**2 * (network.hidden_layers - 1)
    per_step = 3 if inner.first_order else 9
    return per_point * (per_step * inner.steps * support + 3 * query)
