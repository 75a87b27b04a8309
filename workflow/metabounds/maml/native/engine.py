"""Pads and packs arrays for the kernel, and owns its buffers."""

import math

import numpy as np
from numpy.typing import NDArray

from metabounds.maml.engine import InnerLoop
from metabounds.maml.native import kernel, ordering
from metabounds.maml.native.cache import cached
from metabounds.maml.native.tiles import GROUP, PANEL
from metabounds.maml.network import Network
from metabounds.maml.points import Floats, Points

CACHE_LINE = 64

sum_meta_gradients = cached(kernel.sum_meta_gradients)
predict_tasks = cached(kernel.predict_tasks)
reorder = cached(ordering.reorder)


def round_up(size: int, multiple: int) -> int:
    return -(-size // multiple) * multiple


def aligned_zeros(*shape: int) -> Floats:
    size = math.prod(shape)
    buffer = np.zeros(size + CACHE_LINE, np.float32)
    offset = -buffer.ctypes.data % CACHE_LINE // buffer.itemsize
    return buffer[offset : offset + size].reshape(shape)


def padded_columns(values: Floats) -> Floats:
    """Turn (tasks, points) into (tasks, padded points, 1)."""
    tasks, points = values.shape
    columns = np.zeros((tasks, round_up(points, GROUP), 1), np.float32)
    columns[:, :points, 0] = values
    return columns


def packed_positions(network: Network, rows: int, width: int) -> NDArray[np.intp]:
    """Return where each entry of the flat weights lies in the kernel's packed matrix."""
    grid = np.arange(rows * width).reshape(rows, width)
    units = grid[:, : network.width]
    parts = [units[kernel.INPUT_WEIGHTS], units[kernel.INPUT_BIAS]]
    for bias in range(kernel.HEADER_ROWS, rows, width + 1):
        parts += [units[bias + 1 : bias + 1 + network.width].ravel(), units[bias]]
    return np.concatenate([*parts, units[kernel.OUTPUT_WEIGHTS], units[kernel.OUTPUT_BIAS, :1]])


class NativeEngine:
    def __init__(self, network: Network, inner: InnerLoop) -> None:
        self.inner, self.layers = inner, network.hidden_layers
        self.width = round_up(network.width, PANEL)
        rows = kernel.HEADER_ROWS + (self.layers - 1) * (self.width + 1)
        self.positions = packed_positions(network, rows, self.width)
        self.path = aligned_zeros(inner.steps + 1, rows, self.width)
        self.unordered = aligned_zeros(1, rows, self.width)
        self.total = aligned_zeros(rows, self.width)
        self.scratch = aligned_zeros(rows, self.width)
        self.tapes: dict[tuple[int, int, float], kernel.Tape] = {}

    def meta_gradient(
        self, weights: Floats, support: Points, query: Points
    ) -> tuple[Floats, Floats]:
        runs, tasks, _ = support.x.shape
        losses, gradients = np.empty(runs, np.float32), np.empty(weights.shape, np.float32)
        for run in range(runs):
            order = self._start_path(weights[run], query.x[run])
            self.total.fill(0)
            losses[run] = sum_meta_gradients(
                self.total,
                self.path,
                self.scratch,
                self._prepare(support, run, self.inner.steps + 1, -self.inner.learning_rate),
                self._prepare(query, run, 1, 1 / tasks),
                not self.inner.first_order,
            )
            reorder(self.path[0], self.total, order.argsort())
            gradients[run] = self.path[0].ravel()[self.positions]
        return losses, gradients

    def predict(self, weights: Floats, support: Points, inputs: Floats) -> Floats:
        predictions = np.empty(inputs.shape, np.float32)
        for run, start in enumerate(weights):
            self._start_path(start, inputs[run])
            at = padded_columns(inputs[run])
            outputs = np.empty_like(at)
            prepared = self._prepare(support, run, 1, -self.inner.learning_rate)
            predict_tasks(outputs, self.path, prepared, at, self._tape(inputs.shape[-1], 1, 0))
            predictions[run] = outputs[:, : inputs.shape[-1], 0]
        return predictions

    def _start_path(self, weights: Floats, x: Floats) -> ordering.Order:
        """Pack `weights` into path[0], in an order of the units that suits the inputs `x`."""
        self.unordered.ravel()[self.positions] = weights
        lowest, tape = x.min(), self._tape(len(ordering.PROBES), 1, 0)
        probes = padded_columns(lowest + (x.max() - lowest) * ordering.PROBES[None])
        # A path of one entry takes no step, so this only fills the tape.
        predict_tasks(tape.errors, self.unordered, (probes, probes, tape), probes, tape)
        order = ordering.order_units(tape.hidden[0])
        reorder(self.path[0], self.unordered[0], order)
        return order

    def _prepare(
        self, points: Points, run: int, slots: int, factor: float
    ) -> tuple[Floats, Floats, kernel.Tape]:
        """Sort and pad a run's points. Neighbours switch on much the same units."""
        order = points.x[run].argsort()
        x, y = (padded_columns(np.take_along_axis(part[run], order, -1)) for part in points)
        return x, y, self._tape(order.shape[-1], slots, factor)

    def _tape(self, count: int, slots: int, factor: float) -> kernel.Tape:
        """A tape for `factor` times the mean squared error of `count` points."""
        padded = round_up(count, GROUP)
        if (count, slots, factor) not in self.tapes:
            self.tapes[count, slots, factor] = kernel.Tape(
                hidden=aligned_zeros(slots, self.layers, padded, self.width),
                live=np.zeros((slots, self.layers, padded // GROUP, self.width // PANEL), np.int64),
                deltas=aligned_zeros(slots, self.layers, padded, self.width),
                errors=aligned_zeros(slots, padded, 1),
                transposes=aligned_zeros(slots, self.layers, self.width, self.width),
                scale=np.float32(2 * factor / max(count, 1)) * (np.arange(padded) < count),
                ones=np.ones(padded, np.float32),
            )
        return self.tapes[count, slots, factor]


def create(network: Network, inner: InnerLoop, device: str) -> NativeEngine:
    return NativeEngine(network, inner)
