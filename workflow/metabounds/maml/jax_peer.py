"""The meta-gradient in JAX: the kernel's fastest peer, which only the benchmark runs."""

import os
from typing import Any, Literal

import jax
import jax.numpy as jnp
import numpy as np

from metabounds.maml.engine import InnerLoop
from metabounds.maml.network import Network
from metabounds.maml.points import Floats, Points

Mapping = Literal["vmap", "lax.map"]
MAPPINGS: tuple[Mapping, ...] = "vmap", "lax.map"


def use_one_cpu_thread() -> None:
    """Hold JAX to one thread of the CPU. This must come before its first computation."""
    os.environ["PJRT_NPROC"] = "1"  # the size of XLA's thread pools
    jax.config.update("jax_platforms", "cpu")
    jax.config.update("jax_cpu_enable_async_dispatch", False)


def task_loss(layers: Any, x: Any, y: Any) -> Any:
    hidden = x[:, None]
    for index, (matrix, bias) in enumerate(layers):
        hidden = (jax.nn.relu(hidden) if index else hidden) @ matrix + bias
    return jnp.mean((hidden[:, 0] - y) ** 2)


class JaxPeer:
    """One compiled function for a run's whole meta-step.

    Parameters
    ----------
    network
        The layers' sizes.
    inner
        The inner loop, which is unrolled.
    mapping
        How the tasks are gone through: all at once by `vmap`, or in turn by `lax.map`.
    """

    def __init__(self, network: Network, inner: InnerLoop, mapping: Mapping) -> None:
        def adapted_loss(layers: Any, support: Points, query: Points) -> Any:
            for _ in range(inner.steps):
                slopes = jax.grad(task_loss)(layers, *support)
                slopes = jax.lax.stop_gradient(slopes) if inner.first_order else slopes
                layers = jax.tree.map(lambda w, g: w - inner.learning_rate * g, layers, slopes)
            return task_loss(layers, *query)

        def step(weights: Any, support: Points, query: Points) -> Any:
            def one_task(points: tuple[Points, Points]) -> Any:
                # Differentiating inside the map spares `lax.map` a tape of all the tasks.
                return jax.value_and_grad(adapted_loss)(network.layers(weights), *points)

            tasks = support, query
            each = jax.vmap(one_task)(tasks) if mapping == "vmap" else jax.lax.map(one_task, tasks)
            loss, *parts = (part.mean(axis=0) for part in jax.tree.leaves(each))
            return loss, jnp.concatenate([part.ravel() for part in parts])

        self.step = jax.jit(step)

    def meta_gradient(
        self, weights: Floats, support: Points, query: Points
    ) -> tuple[Floats, Floats]:
        """Return each run's mean query loss after adaptation, and its gradient.

        Parameters
        ----------
        weights
            Of the shape (runs, size).
        support, query
            Of the shape (runs, tasks, points).
        """
        runs = zip(weights, map(Points, *support), map(Points, *query), strict=True)
        losses, gradients = zip(*(self.step(*run) for run in runs), strict=True)
        return np.array(losses), np.array(gradients)
