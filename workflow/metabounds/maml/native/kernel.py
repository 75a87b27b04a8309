"""Second-order MAML for one task at a time, with no allocation. docs/kernel.md derives it.

Weights are packed in one matrix: the rows named below, then a bias row and a square matrix
for each further hidden layer. Padding units have zero weights, so they never switch on.
Padding points have a zero `scale`, so they never reach a gradient.
"""

from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from metabounds.maml.native.rows import dot, live_units, transpose
from metabounds.maml.native.tiles import GROUP, PANEL, add_block, product
from metabounds.maml.points import Floats

INPUT_WEIGHTS, INPUT_BIAS, OUTPUT_WEIGHTS, OUTPUT_BIAS, HEADER_ROWS = range(5)
GROUPS_PER_BLOCK = 7  # longer blocks of points have more live units; shorter ones, more stores

Masks = NDArray[np.int64]

# Without numba's runtime, an array view costs no reference count.
compiled = numba.njit(_nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True)
inlined = numba.njit(inline="always")


class Tape(NamedTuple):
    """What forward and backward passes leave behind, one slot for each pass."""

    hidden: Floats  # (slots, layers, points, width)
    live: Masks  # (slots, layers, groups, panels)
    deltas: Floats  # (slots, layers, points, width)
    errors: Floats  # (slots, points, 1)
    transposes: Floats  # (slots, layers, width, width)
    scale: Floats  # (points,): turns a residual into an error
    ones: Floats  # (points,)


@inlined
def bias(weights: Floats, layer: int) -> Floats:
    return weights[HEADER_ROWS + (layer - 1) * (weights.shape[1] + 1)]


@inlined
def matrix(weights: Floats, layer: int) -> Floats:
    stop = HEADER_ROWS + layer * (weights.shape[1] + 1)
    return weights[stop - weights.shape[1] : stop]


@inlined
def row(weights: Floats, index: int) -> Floats:
    return weights[index : index + 1]


@compiled
def copy(out: Floats, source: Floats) -> None:
    for index in range(out.size):
        out.flat[index] = source.flat[index]


@compiled
def mark_live(live: Masks, hidden: Floats) -> None:
    for group in range(len(live)):
        for panel in range(live.shape[1]):
            live[group, panel] = live_units(hidden, group * GROUP, panel * PANEL)


@compiled
def forward(weights: Floats, x: Floats, hidden: Floats, live: Masks, outputs: Floats) -> None:
    product(hidden[0], weights[INPUT_BIAS], (x, row(weights, INPUT_WEIGHTS)), True, None, None)
    mark_live(live[0], hidden[0])
    for layer in range(1, len(hidden)):
        factors = hidden[layer - 1], matrix(weights, layer)
        product(hidden[layer], bias(weights, layer), factors, True, live[layer - 1], None)
        mark_live(live[layer], hidden[layer])
    top = hidden[len(hidden) - 1]
    for point in range(len(x)):
        outputs[point, 0] = dot(top[point], weights[OUTPUT_WEIGHTS]) + weights[OUTPUT_BIAS, 0]


@inlined
def add_row(out: Floats, left: Floats, right: Floats) -> None:
    product(out, out, (left, right), None, None, None)


@compiled
def add_thin_gradients(
    out: Floats, x: Floats, top: Floats, deltas: Floats, errors: Floats, ones: Floats
) -> None:
    """Add the gradients of the biases and of the first and last layer."""
    add_row(out[INPUT_WEIGHTS], x.T[0], deltas[0])
    add_row(out[INPUT_BIAS], ones, deltas[0])
    for layer in range(1, len(deltas)):
        add_row(bias(out, layer), ones, deltas[layer])
    add_row(out[OUTPUT_WEIGHTS], errors.T[0], top)
    total = np.float32(0)
    for point in range(len(x)):
        total += errors[point, 0]
    out[OUTPUT_BIAS, 0] += total


@inlined
def union(masks: Masks) -> int:
    mask = 0
    for group in range(len(masks)):
        mask |= masks[group]
    return mask


@compiled
def add_square_gradient(
    out: Floats, factors: tuple[Floats, ...], lower: Masks, upper: Masks
) -> None:
    """out += inputs.T @ deltas + ..., for `factors` = (inputs.T, deltas, ...) and their masks."""
    for first in range(0, len(lower), GROUPS_PER_BLOCK):
        last = min(first + GROUPS_PER_BLOCK, len(lower))
        points = first * GROUP, (last - first) * GROUP
        for down in range(lower.shape[1]):
            for across in range(upper.shape[1]):
                masks = union(lower[first:last, down]), union(upper[first:last, across])
                add_block(out, factors, (down * PANEL, across * PANEL), masks, points)


@compiled
def add_gradient(
    out: Floats, weights: Floats, x: Floats, y: Floats, tape: Tape, slot: int
) -> float:
    """Add the gradient at `weights` of sum(scale * residual**2) / 2. Return that sum."""
    hidden, deltas, errors = tape.hidden[slot], tape.deltas[slot], tape.errors[slot]
    live, last = tape.live[slot], len(hidden) - 1
    forward(weights, x, hidden, live, errors)
    loss = 0.0
    for point in range(len(x)):
        residual = errors[point, 0] - y[point, 0]
        errors[point, 0] = tape.scale[point] * residual
        loss += errors[point, 0] * residual
    product(deltas[last], None, (errors, row(weights, OUTPUT_WEIGHTS)), hidden[last], None, None)
    for layer in range(last, 0, -1):
        below, transposed = hidden[layer - 1], tape.transposes[slot, layer]
        transpose(transposed, matrix(weights, layer))
        lower, upper = live[layer - 1], live[layer]
        product(deltas[layer - 1], None, (deltas[layer], transposed), below, upper, lower)
        add_square_gradient(matrix(out, layer), (below.T, deltas[layer]), lower, upper)
    add_thin_gradients(out, x, hidden[last], deltas, errors, tape.ones)
    return loss / 2


@compiled
def descend(path: Floats, step: int, x: Floats, y: Floats, tape: Tape, slot: int) -> None:
    """Take one inner step. The tape's scale holds the -rate."""
    copy(path[step + 1], path[step])
    add_gradient(path[step + 1], path[step], x, y, tape, slot)


@compiled
def pull_back(v: Floats, weights: Floats, x: Floats, tape: Tape, slot: int) -> None:
    """v <- v - rate * Hessian @ v, for the step in `slot`.

    Names with `d_` are derivatives along v (Pearlmutter's method), kept in the last slot.
    """
    hidden, deltas, errors = tape.hidden[slot], tape.deltas[slot], tape.errors[slot]
    d_hidden, d_deltas, d_errors = tape.hidden[-1], tape.deltas[-1], tape.errors[-1]
    live, last = tape.live[slot], len(hidden) - 1

    product(d_hidden[0], v[INPUT_BIAS], (x, row(v, INPUT_WEIGHTS)), hidden[0], None, None)
    for layer in range(1, last + 1):
        factors = d_hidden[layer - 1], matrix(weights, layer), hidden[layer - 1], matrix(v, layer)
        lower, upper = live[layer - 1], live[layer]
        product(d_hidden[layer], bias(v, layer), factors, hidden[layer], lower, upper)
    for point in range(len(x)):
        d_output = dot(d_hidden[last, point], weights[OUTPUT_WEIGHTS]) + v[OUTPUT_BIAS, 0]
        d_output += dot(hidden[last, point], v[OUTPUT_WEIGHTS])
        d_errors[point, 0] = tape.scale[point] * d_output

    factors = d_errors, row(weights, OUTPUT_WEIGHTS), errors, row(v, OUTPUT_WEIGHTS)
    product(d_deltas[last], None, factors, hidden[last], None, None)
    for layer in range(last, 0, -1):
        square, transposed = matrix(v, layer), tape.transposes[-1, 0]
        transpose(transposed, square)
        factors = d_deltas[layer], tape.transposes[slot, layer], deltas[layer], transposed
        lower, upper = live[layer - 1], live[layer]
        product(d_deltas[layer - 1], None, factors, hidden[layer - 1], upper, lower)
        factors = hidden[layer - 1].T, d_deltas[layer], d_hidden[layer - 1].T, deltas[layer]
        add_square_gradient(square, factors, lower, upper)
    add_thin_gradients(v, x, hidden[last], d_deltas, d_errors, tape.ones)
    add_row(v[OUTPUT_WEIGHTS], errors.T[0], d_hidden[last])


def sum_meta_gradients(
    total: Floats,
    path: Floats,
    v: Floats,
    support: tuple[Floats, Floats, Tape],
    query: tuple[Floats, Floats, Tape],
    second_order: bool,
) -> float:
    """Add each task's meta-gradient at path[0] to `total`, and return the sum of the losses.

    `path` takes the weights after each inner step. `v` is zero on entry and on return.
    """
    x, y, tape = support
    query_x, query_y, query_tape = query
    steps, loss = len(path) - 1, 0.0
    for task in range(len(x)):
        for step in range(steps):
            descend(path, step, x[task], y[task], tape, step)
        only = np.intp(0)  # a literal 0 would compile a second copy of the callee
        loss += add_gradient(v, path[steps], query_x[task], query_y[task], query_tape, only)
        if second_order:
            for step in range(steps - 1, -1, -1):
                pull_back(v, path[step], x[task], tape, step)
        for index in range(total.size):
            total.flat[index] += v.flat[index]
            v.flat[index] = 0
    return loss


def predict_tasks(
    outputs: Floats,
    path: Floats,
    support: tuple[Floats, Floats, Tape],
    inputs: Floats,
    query_tape: Tape,
) -> None:
    """Adapt path[0] to each task, and evaluate the result at the task's `inputs`."""
    x, y, tape = support
    for task in range(len(x)):
        for step in range(len(path) - 1):
            descend(path, step, x[task], y[task], tape, np.intp(0))
        forward(path[-1], inputs[task], query_tape.hidden[0], query_tape.live[0], outputs[task])
