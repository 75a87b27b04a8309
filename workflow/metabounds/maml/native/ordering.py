"""Number the hidden units so that those which are live together lie side by side.

Any order gives the same network. This one lets the kernel's tiles be narrow.
"""

import numpy as np
from numpy.typing import NDArray

from metabounds.maml.native import kernel
from metabounds.maml.points import Floats

Order = NDArray[np.intp]  # (layers, width)

PROBES = np.linspace(0, 1, 16, dtype=np.float32)  # as shares of the inputs' range


def order_units(hidden: Floats) -> Order:
    """Sort each layer by the centre of the probes where a unit is live, with dead units last."""
    live = hidden > 0
    with np.errstate(invalid="ignore"):  # 0 / 0 is NaN, which sorts last
        return (PROBES @ live / live.sum(axis=1)).argsort(kind="stable")


@kernel.compiled
def take(out: Floats, source: Floats, order: Order) -> None:
    for unit in range(len(out)):
        out[unit] = source[np.uintp(order[unit])]  # unsigned, to spare the test for a negative one


def reorder(out: Floats, weights: Floats, order: Order) -> None:
    """Copy packed weights, with the units of each layer in the given order."""
    take(out[kernel.INPUT_WEIGHTS], weights[kernel.INPUT_WEIGHTS], order[0])
    take(out[kernel.INPUT_BIAS], weights[kernel.INPUT_BIAS], order[0])
    for layer in range(1, len(order)):
        take(kernel.bias(out, layer), kernel.bias(weights, layer), order[layer])
        new, old = kernel.matrix(out, layer), kernel.matrix(weights, layer)
        for unit in range(len(new)):
            take(new[unit], old[order[layer - 1, unit]], order[layer])
    take(out[kernel.OUTPUT_WEIGHTS], weights[kernel.OUTPUT_WEIGHTS], order[-1])
    out[kernel.OUTPUT_BIAS, 0] = weights[kernel.OUTPUT_BIAS, 0]
