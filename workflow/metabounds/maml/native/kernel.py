"""MAML for one task at a time, with no allocation, around either method of differentiating."""

from collections.abc import Callable
from types import ModuleType

import numpy as np

from metabounds.maml.native.layout import PANEL, PULLED, TAKEN, Batch, Request, Tape, Workspace
from metabounds.maml.native.ordering import convert, order_units
from metabounds.maml.native.packed import compiled
from metabounds.maml.native.rows import filled, read, write
from metabounds.maml.points import Floats


@compiled
def load_task(tape: Tape, batch: Batch, run: int, task: int) -> None:
    """Copy a task's points in sorted order. The last repeats to fill the padding."""
    x, y, order = batch.x[run, task], batch.y[run, task], batch.order[run, task]
    for point in range(len(tape.x)):
        source = np.uintp(order[min(point, len(order) - 1)])
        tape.x[point, 0], tape.y[point, 0] = x[source], y[source]


@compiled
def to_errors(tape: Tape, slot: int) -> float:
    """Turn a slot's outputs into errors, and return sum(scale * residual**2) / 2."""
    errors, loss = tape.errors[slot], 0.0
    for point in range(len(errors)):
        residual = errors[point, 0] - tape.y[point, 0]
        errors[point, 0] = tape.scale[point] * residual
        loss += errors[point, 0] * residual
    return loss / 2


@compiled
def copy(out: Floats, source: Floats) -> None:
    for row in range(len(out)):
        for edge in range(0, out.shape[1], PANEL):
            write(out, row, edge, read(source, row, edge))


@compiled
def pour(out: Floats, source: Floats) -> None:
    """Add `source` to `out`, and leave it zero."""
    for row in range(len(out)):
        for edge in range(0, out.shape[1], PANEL):
            write(out, row, edge, read(out, row, edge) + read(source, row, edge))
            write(source, row, edge, filled(0))


def server(method: ModuleType) -> Callable[[Workspace, Request], None]:
    """Return the function that answers a request with `by_points` or `by_kinks`."""
    forward, backward = method.forward, method.backward
    pull_back, finish = method.pull_back, method.finish

    def serve(work: Workspace, request: Request) -> None:
        path, support, query = work.path, work.support, work.query
        only = np.intp(0)  # a literal would compile a second copy of the callee
        for run in range(len(request.weights)):
            order_units(work.order, work.probed, request.weights[run], request.query.x[run])
            convert(path[0], request.weights[run], work.order, np.bool_(True))
            loss = 0.0
            for task in range(request.query.x.shape[1]):
                load_task(support, request.support, run, task)
                load_task(query, request.query, run, task)
                for step in range(work.steps[TAKEN]):
                    # Steps that are not pulled back share one slot, and update in place.
                    slot = min(step, work.steps[PULLED])
                    before, after = min(step, len(path) - 1), min(step + 1, len(path) - 1)
                    forward(path[before], support, slot)
                    to_errors(support, slot)  # the scale holds the negative learning rate
                    if before != after:
                        copy(path[after], path[before])
                    backward(path[after], path[before], support, slot)
                forward(path[-1], query, only)
                if len(request.gradients):
                    loss += to_errors(query, only)
                    backward(work.v, path[-1], query, only)
                    for step in range(work.steps[PULLED] - 1, -1, -1):
                        pull_back(work.v, path[step], support, step)
                    pour(work.total, work.v)
                else:
                    order = request.query.order[run, task]
                    for point in range(len(order)):
                        request.query.y[run, task, order[point]] = query.errors[0, point, 0]
            if len(request.gradients):
                request.losses[run] = loss
                finish(work.total, support, query)
                convert(work.total, request.gradients[run], work.order, np.bool_(False))
                copy(work.total, work.v)  # zeros, for the next run

    return serve
