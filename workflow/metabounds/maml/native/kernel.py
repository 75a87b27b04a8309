"""Second-order MAML for one task at a time, with no allocation. docs/kernel.md derives it.

Weights are packed in one matrix: the rows named below, then a bias row and a square matrix
for each further hidden layer. Padding units have zero weights, so they never switch on.
Padding points have a zero `scale`, so they never reach a gradient.
"""

from typing import NamedTuple

import numba
import numpy as np

from metabounds.maml.native.tiles import dot, product, transpose
from metabounds.maml.sinusoids import Floats

INPUT_WEIGHTS, INPUT_BIAS, OUTPUT_WEIGHTS, OUTPUT_BIAS, HEADER_ROWS = range(5)
POINT_BLOCK = 50  # points whose activations and deltas fit the L1 cache together

# Without numba's runtime, an array view costs no reference count.
compiled = numba.njit(_nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True)
inlined = numba.njit(inline="always")


class Tape(NamedTuple):
    """What forward and backward passes leave behind, one slot for each pass."""

    hidden: Floats  # (slots, layers, points, width)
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
def forward(weights: Floats, x: Floats, hidden: Floats, outputs: Floats) -> None:
    product(hidden[0], weights[INPUT_BIAS], (x, row(weights, INPUT_WEIGHTS)), True)
    for layer in range(1, len(hidden)):
        factors = hidden[layer - 1], matrix(weights, layer)
        product(hidden[layer], bias(weights, layer), factors, True)
    top = hidden[len(hidden) - 1]
    for point in range(len(x)):
        outputs[point, 0] = dot(top[point], weights[OUTPUT_WEIGHTS]) + weights[OUTPUT_BIAS, 0]


@compiled
def add_thin_gradients(
    out: Floats, start: Floats, x: Floats, top: Floats, deltas: Floats, errors: Floats, ones: Floats
) -> None:
    """Add the gradients of the biases and of the first and last layer to `start`."""
    product(out[INPUT_WEIGHTS], start[INPUT_WEIGHTS], (x.T[0], deltas[0]), None)
    product(out[INPUT_BIAS], start[INPUT_BIAS], (ones, deltas[0]), None)
    for layer in range(1, len(deltas)):
        product(bias(out, layer), bias(start, layer), (ones, deltas[layer]), None)
    product(out[OUTPUT_WEIGHTS], start[OUTPUT_WEIGHTS], (errors.T[0], top), None)
    total = np.float32(0)
    for point in range(len(x)):
        total += errors[point, 0]
    out[OUTPUT_BIAS, 0] = start[OUTPUT_BIAS, 0] + total


@compiled
def add_square_gradient(out: Floats, start: Floats, inputs: Floats, deltas: Floats) -> None:
    """out = start + inputs.T @ deltas"""
    for first in range(0, len(inputs), POINT_BLOCK):
        last = first + POINT_BLOCK
        product(out, out if first else start, (inputs[first:last].T, deltas[first:last]), None)


@compiled
def add_gradient(
    out: Floats, start: Floats, weights: Floats, x: Floats, y: Floats, tape: Tape, slot: int
) -> float:
    """out = start + the gradient at `weights` of sum(scale * residual**2) / 2. Return that sum."""
    hidden, deltas, errors = tape.hidden[slot], tape.deltas[slot], tape.errors[slot]
    last = len(hidden) - 1
    forward(weights, x, hidden, errors)
    loss = 0.0
    for point in range(len(x)):
        residual = errors[point, 0] - y[point, 0]
        errors[point, 0] = tape.scale[point] * residual
        loss += errors[point, 0] * residual
    product(deltas[last], None, (errors, row(weights, OUTPUT_WEIGHTS)), hidden[last])
    for layer in range(last, 0, -1):
        below, transposed = hidden[layer - 1], tape.transposes[slot, layer]
        transpose(transposed, matrix(weights, layer))
        product(deltas[layer - 1], None, (deltas[layer], transposed), below)
        add_square_gradient(matrix(out, layer), matrix(start, layer), below, deltas[layer])
    add_thin_gradients(out, start, x, hidden[last], deltas, errors, tape.ones)
    return loss / 2


@compiled
def pull_back(v: Floats, weights: Floats, x: Floats, tape: Tape, slot: int) -> None:
    """v <- v - rate * Hessian @ v, for the step in `slot`, whose scale holds the -rate.

    Names with `d_` are derivatives along v (Pearlmutter's method), kept in the last slot.
    """
    hidden, deltas, errors = tape.hidden[slot], tape.deltas[slot], tape.errors[slot]
    d_hidden, d_deltas, d_errors = tape.hidden[-1], tape.deltas[-1], tape.errors[-1]
    last = len(hidden) - 1

    product(d_hidden[0], v[INPUT_BIAS], (x, row(v, INPUT_WEIGHTS)), hidden[0])
    for layer in range(1, last + 1):
        factors = d_hidden[layer - 1], matrix(weights, layer), hidden[layer - 1], matrix(v, layer)
        product(d_hidden[layer], bias(v, layer), factors, hidden[layer])
    for point in range(len(x)):
        d_output = dot(d_hidden[last, point], weights[OUTPUT_WEIGHTS]) + v[OUTPUT_BIAS, 0]
        d_output += dot(hidden[last, point], v[OUTPUT_WEIGHTS])
        d_errors[point, 0] = tape.scale[point] * d_output

    factors = d_errors, row(weights, OUTPUT_WEIGHTS), errors, row(v, OUTPUT_WEIGHTS)
    product(d_deltas[last], None, factors, hidden[last])
    for layer in range(last, 0, -1):
        square, transposed = matrix(v, layer), tape.transposes[-1, 0]
        transpose(transposed, square)
        factors = d_deltas[layer], tape.transposes[slot, layer], deltas[layer], transposed
        product(d_deltas[layer - 1], None, factors, hidden[layer - 1])
        add_square_gradient(square, square, hidden[layer - 1], d_deltas[layer])
        add_square_gradient(square, square, d_hidden[layer - 1], deltas[layer])
    add_thin_gradients(v, v, x, hidden[last], d_deltas, d_errors, tape.ones)
    product(v[OUTPUT_WEIGHTS], v[OUTPUT_WEIGHTS], (errors.T[0], d_hidden[last]), None)


def sum_meta_gradients(
    total: Floats,
    path: Floats,
    v: Floats,
    support: tuple[Floats, Floats, Tape],
    query: tuple[Floats, Floats, Tape],
    second_order: bool,
) -> float:
    """Add each task's meta-gradient at path[0] to `total`, and return the sum of the losses.

    `path` takes the weights after each inner step. v[0] is scratch space, and v[1] is zero.
    """
    x, y, tape = support
    query_x, query_y, query_tape = query
    steps, loss = len(path) - 1, 0.0
    for task in range(len(x)):
        for step in range(steps):
            add_gradient(path[step + 1], path[step], path[step], x[task], y[task], tape, step)
        only = np.intp(0)  # a literal 0 would compile a second copy of the callee
        loss += add_gradient(
            v[0], v[1], path[steps], query_x[task], query_y[task], query_tape, only
        )
        if second_order:
            for step in range(steps - 1, -1, -1):
                pull_back(v[0], path[step], x[task], tape, step)
        for index in range(len(total)):
            for unit in range(total.shape[1]):
                total[index, unit] += v[0, index, unit]
    return loss


def predict_tasks(
    outputs: Floats,
    path: Floats,
    support: tuple[Floats, Floats, Tape],
    inputs: Floats,
    hidden: Floats,
) -> None:
    """Adapt path[0] to each task, and evaluate the result at the task's `inputs`."""
    x, y, tape = support
    for task in range(len(x)):
        for step in range(len(path) - 1):
            add_gradient(path[step + 1], path[step], path[step], x[task], y[task], tape, np.intp(0))
        forward(path[-1], inputs[task], hidden, outputs[task])
