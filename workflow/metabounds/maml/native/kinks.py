"""Find where the network bends, as a function of its one input, and evaluate it from that.

Each kink adds a ramp, slope * x + intercept from its start on, to the unit that switches there.
A layer's values are a weighted sum of the ramps from the layers below. The first two ramps are
x and 1, and the others are numbered by layer, then by start.
"""

import numpy as np

from metabounds.maml.native.layout import (
    GROUP,
    INPUT_BIAS,
    INPUT_WEIGHTS,
    OUTPUT_BIAS,
    OUTPUT_WEIGHTS,
    KinkTape,
    Masks,
)
from metabounds.maml.native.packed import add_to_row, bias_row, compiled, inlined, matrix
from metabounds.maml.native.rows import (
    entry,
    filled,
    keep,
    live_units,
    lowest_unit,
    read,
    total,
    write,
)
from metabounds.maml.native.tiles import product
from metabounds.maml.points import Floats

RAMP_X, RAMP_ONE, FIRST_KINK = range(3)
LEAP = 8  # points that one test of a straight stretch can pass over


@inlined
def whole_groups(rows: Floats, count: int) -> Floats:
    """A product fills whole groups. What it puts past `count` is overwritten or never read."""
    return rows[: (count + GROUP - 1) // GROUP * GROUP]


@compiled
def clear(masks: Masks, count: int) -> None:
    for group in range((count + GROUP - 1) // GROUP):
        masks[group, 0] = 0


@compiled
def find_kinks(tape: KinkTape, slot: int, layer: int) -> None:
    """Walk a layer from left to right: gate the ramps that enter it, and add its own."""
    x, masks, gates, live = (
        tape.x,
        tape.masks[layer],
        tape.gates[slot, layer],
        tape.live[slot, layer],
    )
    starts, ramps, units, signs = (
        tape.starts[slot],
        tape.ramps[slot],
        tape.units[slot],
        tape.signs[slot],
    )
    entering, leaving = tape.entering[slot, layer], tape.leaving[slot, layer]
    sequence, merged = tape.sequences[slot, layer], tape.sequences[slot, layer + 1]
    old = count = tape.counts[slot, layer]
    clear(live, old)

    slopes = intercepts = filled(0)
    mask = live_units(x[0, 0] * read(entering, RAMP_X, 0) + read(entering, RAMP_ONE, 0))
    for position in range(old):
        kink = np.uintp(sequence[position])  # unsigned, to spare the test for a negative index
        row = read(entering, kink, 0)
        slopes += ramps[kink, 0] * row
        intercepts += ramps[kink, 1] * row
        write(leaving, kink, 0, keep(row, mask))
        gates[kink] = mask
        live[kink // np.uintp(GROUP), 0] |= mask
        merged[np.uintp(position + count - old)] = kink

        # Up to the next ramp the values are straight, so a unit switches at most once.
        stop = starts[np.uintp(sequence[position + 1])] if position + 1 < old else len(x)
        first = starts[kink]
        while first < stop:
            last = min(first + LEAP, stop) - 1
            final = live_units(x[np.uintp(last), 0] * slopes + intercepts)
            if first == starts[kink]:  # the ramp may have switched a unit that switches back
                last, final = first, live_units(x[np.uintp(first), 0] * slopes + intercepts)
            while mask != final:
                now = live_units(x[np.uintp(first), 0] * slopes + intercepts)
                switched, mask = now ^ mask, now
                while switched and count < len(starts):
                    unit, new = lowest_unit(switched), np.uintp(count)
                    switched &= switched - 1
                    sign = np.float32(2 * (now >> unit & 1) - 1)
                    starts[new], units[new], signs[new] = first, unit, sign
                    ramps[new, 0] = sign * entry(slopes, unit)
                    ramps[new, 1] = sign * entry(intercepts, unit)
                    merged[np.uintp(position + 1 + count - old)] = count
                    count += 1
                masks[np.uintp(first)] = mask
                first += 1
                if first > last:
                    break
            for point in range(first, last + 1):
                masks[np.uintp(point)] = mask
            first = last + 1
    tape.counts[slot, layer + 1] = count
    if count == len(starts):
        tape.overflowed[0] = 1


@compiled
def start_own_ramps(above: Floats, square: Floats, tape: KinkTape, slot: int, layer: int) -> None:
    """A layer's own ramp leaves through one unit, so its product is a row of the matrix."""
    for kink in range(tape.counts[slot, layer], tape.counts[slot, layer + 1]):
        write(above, kink, 0, read(square, tape.units[slot, kink], 0))


@compiled
def add_heights(heights: Floats, leaving: Floats, weights: Floats, count: int) -> None:
    for kink in range(count):
        heights[kink] += total(read(leaving, kink, 0) * read(weights, OUTPUT_WEIGHTS, 0))


@compiled
def start_heights(heights: Floats, weights: Floats, tape: KinkTape, slot: int) -> None:
    """Each ramp's weight in the output, with the activations held fixed."""
    old = tape.counts[slot, -2]
    for kink in range(old):
        heights[kink] = 0
    heights[RAMP_ONE] = weights[OUTPUT_BIAS, 0]
    add_heights(heights, tape.leaving[slot, -1], weights, old)
    for kink in range(old, tape.counts[slot, -1]):
        heights[kink] = weights[OUTPUT_WEIGHTS, tape.units[slot, kink]]


@compiled
def add_jumps(ramps: Floats, heights: Floats, tape: KinkTape, slot: int) -> None:
    for kink in range(tape.counts[slot, -1]):
        start = np.uintp(tape.starts[slot, kink])
        tape.jumps[start, 0] += heights[kink] * ramps[kink, 0]
        tape.jumps[start, 1] += heights[kink] * ramps[kink, 1]


@compiled
def sum_jumps(outputs: Floats, tape: KinkTape) -> None:
    """Turn the jumps into the output at each point, and clear them."""
    slope = intercept = 0.0
    for point in range(len(outputs)):
        slope += tape.jumps[point, 0]
        intercept += tape.jumps[point, 1]
        tape.jumps[point, 0] = tape.jumps[point, 1] = 0
        outputs[point, 0] = slope * tape.x[point, 0] + intercept


@compiled
def forward(weights: Floats, tape: KinkTape, slot: int) -> None:
    """Leave the network's outputs in the slot's errors."""
    entering, counts = tape.entering[slot], tape.counts[slot]
    counts[0] = FIRST_KINK
    for ramp in range(FIRST_KINK):
        tape.sequences[slot, 0, ramp], tape.ramps[slot, ramp, ramp] = ramp, 1
    write(entering[0], RAMP_X, 0, read(weights, INPUT_WEIGHTS, 0))
    write(entering[0], RAMP_ONE, 0, read(weights, INPUT_BIAS, 0))
    for layer in range(len(entering)):
        find_kinks(tape, slot, layer)
        if layer + 1 < len(entering):
            above, square = entering[layer + 1], matrix(weights, layer + 1)
            factors, live = (tape.leaving[slot, layer], square), tape.live[slot, layer]
            product(whole_groups(above, counts[layer]), None, factors, None, live, None)
            add_to_row(
                above, np.intp(RAMP_ONE), np.intp(0), read(weights, bias_row(weights, layer + 1), 0)
            )
            start_own_ramps(above, square, tape, slot, layer)
    start_heights(tape.heights[slot], weights, tape, slot)
    add_jumps(tape.ramps[slot], tape.heights[slot], tape, slot)
    sum_jumps(tape.errors[slot], tape)
