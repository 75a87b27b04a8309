"""Reduce each task to d rows, which keeps every later step linear in the number of rows.

With X = Q R, the responses y inform on the coefficients only through Q'y = R theta + noise,
and that noise is still white. Tasks with fewer than d rows are padded with zero rows.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from metabounds.arguments import Array


def stack(arrays: Sequence[Array] | Array, tasks: list[int]) -> Array:
    """The chosen tasks' arrays as one, without a copy where they are one already."""
    if isinstance(arrays, np.ndarray) and len(tasks) == len(arrays):
        return arrays
    return arrays[tasks[0]][None] if len(tasks) == 1 else np.array([arrays[i] for i in tasks])


def triangular_roots(designs: Array) -> Array:
    """Return R alone, at half the cost, for designs of one shape.

    Parameters
    ----------
    designs
        Of the shape (..., rows, d).

    Examples
    --------
    >>> triangular_roots(np.array([[3.0, 4.0]]))
    array([[3., 4.],
           [0., 0.]])
    """
    *batch, rows, dimension = designs.shape
    roots = np.zeros((*batch, dimension, dimension))
    roots[..., :rows, :] = np.linalg.qr(designs, mode="r")
    return roots


class CompressedTasks:
    """`roots` holds each task's triangular factor R, in an array of shape (tasks, d, d).

    Parameters
    ----------
    designs
        One matrix of d columns for each task.

    Examples
    --------
    >>> tasks = CompressedTasks([np.ones((4, 1)), np.ones((9, 1))])
    >>> np.abs(tasks.roots).ravel()
    array([2., 3.])
    """

    def __init__(self, designs: Sequence[Array] | Array) -> None:
        dimension = designs[0].shape[1]
        by_size = defaultdict(list)
        for task, design in enumerate(designs):
            by_size[len(design)].append(task)
        self.roots = np.zeros((len(designs), dimension, dimension))
        self._bases = []
        for size, tasks in by_size.items():
            basis, self.roots[tasks, :size] = np.linalg.qr(stack(designs, tasks))
            self._bases.append((tasks, basis))

    def project(self, responses: Sequence[Array] | Array) -> Array:
        """Return Q'y for each task.

        Parameters
        ----------
        responses
            One or several columns for each task.
        """
        (tasks, basis), *other_sizes = self._bases
        if not other_sizes and basis.shape[1] >= self.roots.shape[1]:  # nothing to merge or pad
            return np.asarray(basis.mT @ stack(responses, tasks))
        projections = np.zeros((*self.roots.shape[:2], responses[0].shape[1]))
        for tasks, basis in self._bases:
            projections[tasks, : basis.shape[1]] = basis.mT @ stack(responses, tasks)
        return projections
