"""Reduce each task to d rows, which keeps every later step linear in the number of rows.

With X = Q R, the responses y inform on the coefficients only through Q'y = R theta + noise,
and that noise is still white. Tasks with fewer than d rows are padded with zero rows.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from metabounds.arguments import Array


class CompressedTasks:
    """`roots` holds each task's triangular factor R, in an array of shape (tasks, d, d)."""

    def __init__(self, designs: Sequence[Array] | Array) -> None:
        dimension = designs[0].shape[1]
        by_size = defaultdict(list)
        for task, design in enumerate(designs):
            by_size[len(design)].append(task)
        self.roots = np.zeros((len(designs), dimension, dimension))
        self._bases = []
        for size, tasks in by_size.items():
            basis, self.roots[tasks, :size] = np.linalg.qr(np.array([designs[i] for i in tasks]))
            self._bases.append((tasks, basis))

    def project(self, responses: Sequence[Array] | Array) -> Array:
        """Return Q'y for each task. Responses are columns: one or several for each task."""
        projections = np.zeros((*self.roots.shape[:2], responses[0].shape[1]))
        for tasks, basis in self._bases:
            stacked = np.array([responses[task] for task in tasks])
            projections[tasks, : basis.shape[1]] = basis.mT @ stacked
        return projections
