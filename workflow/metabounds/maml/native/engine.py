"""Chooses the kernel's method for each size of task, and owns its buffers."""

import numpy as np

from metabounds.maml.engine import InnerLoop
from metabounds.maml.native.layout import PANEL, Batch, KinkTape, Method, Request, Sizes, workspace
from metabounds.maml.native.machine_code import Kernel
from metabounds.maml.network import Network
from metabounds.maml.points import Floats, Points

# From this many points on, a row for each kink costs less than one for each point.
FEWEST_POINTS, POINTS_PER_LAYER = 20, 18
MOST_WORKSPACES = 8  # so that tasks of many sizes do not fill the memory


def sorted_batch(x: Floats, y: Floats) -> Batch:
    x, y = np.ascontiguousarray(x, np.float32), np.ascontiguousarray(y, np.float32)
    return Batch(x, y, x.argsort().astype(np.int64, copy=False))


class NativeEngine:
    """The `Engine` that runs compiled vector code on one core, in float32.

    Parameters
    ----------
    network
        The layers' sizes.
    inner
        The inner loop.

    Examples
    --------
    >>> engine, x = NativeEngine(Network(1, 1), InnerLoop(0, 0.1)), np.float32([[[-1, 2]]])
    >>> engine.predict(np.float32([[1, 0, 3, 1]]), Points(x, x), x)  # 3 relu(x) + 1
    array([[[1., 7.]]], dtype=float32)
    """

    def __init__(self, network: Network, inner: InnerLoop) -> None:
        self.network, self.inner, self.size = network, inner, network.size
        self.kernels: dict[tuple[Method, Sizes], Kernel] = {}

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
        request = self._answer(weights, support, query, differentiate=True)
        return request.losses, request.gradients

    def predict(self, weights: Floats, support: Points, inputs: Floats) -> Floats:
        """Adapt to each task's support points, then evaluate the network at `inputs`.

        Parameters
        ----------
        weights
            Of the shape (runs, size).
        support, inputs
            Of the shape (runs, tasks, points).
        """
        query = Points(inputs, np.zeros(inputs.shape, np.float32))
        return self._answer(weights, support, query, differentiate=False).query.y

    def _answer(
        self, weights: Floats, support: Points, query: Points, differentiate: bool
    ) -> Request:
        self._check_shapes(weights, support, query)
        if not self.inner.steps:
            support = Points(support.x[..., :0], support.y[..., :0])
        request = Request(
            np.ascontiguousarray(weights, np.float32),
            sorted_batch(*support),
            sorted_batch(*query),
            np.empty(len(weights), np.float32),
            np.empty((len(weights) * differentiate, self.size), np.float32),
        )
        _, tasks, queries = query.x.shape
        pulled_steps = self.inner.steps * (differentiate and not self.inner.first_order)
        sizes = Sizes(pulled_steps, tasks, support.x.shape[-1], queries)
        if not (self._suits_kinks(sizes) and self._run("by_kinks", sizes, request)):
            self._run(
                "by_points" if self.network.width <= PANEL else "by_points_in_panels",
                sizes,
                request,
            )
        return request

    def _suits_kinks(self, sizes: Sizes) -> bool:
        points = sizes.support_points if self.inner.steps else sizes.query_points
        enough = FEWEST_POINTS + POINTS_PER_LAYER * self.network.hidden_layers
        return points >= enough and sizes.query_points > 0 and self.network.width <= PANEL

    def _check_shapes(self, weights: Floats, support: Points, query: Points) -> None:
        """The kernel tests no index, so a wrong shape must not reach it."""
        shapes = [part.shape for part in (*support, *query)]
        if (
            weights.shape[1:] != (self.size,)
            or any(len(shape) != 3 or shape[:2] != (len(weights), shapes[0][1]) for shape in shapes)
            or shapes[::2] != shapes[1::2]
        ):
            raise ValueError(
                f"Weights need the shape (runs, {self.size}), and points the shape (runs, tasks, "
                f"points). The weights have {weights.shape}, and the points {shapes}."
            )

    def _run(self, method: Method, sizes: Sizes, request: Request) -> bool:
        """Answer the request, and say whether the tapes had room."""
        key = method, sizes
        if key not in self.kernels:
            if len(self.kernels) == MOST_WORKSPACES:
                del self.kernels[next(iter(self.kernels))]
            self.kernels[key] = Kernel(method, workspace(method, self.network, self.inner, sizes))
        kernel = self.kernels[key]
        kernel(request)
        tapes = kernel.work.support, kernel.work.query
        if any(isinstance(tape, KinkTape) and tape.overflowed[0] for tape in tapes):
            del self.kernels[key]
            return False
        return True


def create(network: Network, inner: InnerLoop, device: str) -> NativeEngine:
    return NativeEngine(network, inner)
