"""What both methods do with packed weights, and how they are compiled."""

import numba

from metabounds.maml.native.layout import GROUP, HEADER_ROWS, PANEL, Masks
from metabounds.maml.native.rows import bit_length, read, transpose, write
from metabounds.maml.native.tiles import add_block
from metabounds.maml.points import Floats

ROWS_PER_BLOCK = 7 * GROUP  # longer blocks have more live units; shorter ones, more stores

# Without numba's runtime, an array view costs no reference count.
compiled = numba.njit(
    _nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True, error_model="numpy"
)
inlined = numba.njit(inline="always")


@compiled
def bias_row(weights: Floats, layer: int) -> int:
    return HEADER_ROWS + (layer - 1) * (weights.shape[1] + 1)


@inlined
def matrix(weights: Floats, layer: int) -> Floats:
    first = bias_row(weights, layer) + 1
    return weights[first : first + weights.shape[1]]


@compiled
def add_to_row(out: Floats, row: int, edge: int, value: object) -> None:
    write(out, row, edge, read(out, row, edge) + value)


@compiled
def extent(masks: Masks, rows: int) -> int:
    """The number of units up to the last that is live in one of the first `rows`."""
    union = 0
    for group in range((rows + GROUP - 1) // GROUP):
        union |= masks[group, -1]
    return (masks.shape[1] - 1) * PANEL + bit_length(union)


@compiled
def transpose_live(out: Floats, square: Floats, lower: Masks, upper: Masks, rows: int) -> None:
    """Dead units come last, and are left out. What a product reads of them, it gates away."""
    transpose(out, square, extent(lower, rows), extent(upper, rows))


@compiled
def add_square_gradient(
    out: Floats, factors: tuple[Floats, ...], lower: Masks, upper: Masks, rows: int
) -> None:
    """out += inputs.T @ deltas + ..., for `factors` = (inputs.T, deltas, ...) and their masks."""
    for first in range(0, rows, ROWS_PER_BLOCK):
        count = min(ROWS_PER_BLOCK, rows - first)
        for down in range(lower.shape[1]):
            for across in range(upper.shape[1]):
                inputs = outputs = 0
                for group in range(first // GROUP, (first + count + GROUP - 1) // GROUP):
                    inputs |= lower[group, down]
                    outputs |= upper[group, across]
                corner = down * PANEL, across * PANEL
                add_block(out, factors, corner, (inputs, outputs), (first, count))
