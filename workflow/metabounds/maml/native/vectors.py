"""Loops, vector instructions and array addressing in LLVM's intermediate language."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from metabounds.maml.native.layout import PANEL

FLOAT, INDEX, LANE = ir.FloatType(), ir.IntType(64), ir.IntType(32)


class OnePanel(types.Array):  # type: ignore[misc]
    """The type of an array, and of its views, whose rows are known to be PANEL long."""

    def __init__(self, kind: Any) -> None:
        super().__init__(kind.dtype, kind.ndim, kind.layout, name=f"OnePanel({kind})")

    def copy(self, *arguments: Any, **changes: Any) -> "OnePanel":
        return OnePanel(super().copy(*arguments, **changes))

    @property
    def mangling_args(self) -> tuple[str, list[Any]]:
        return "OnePanel", [self.ndim, self.layout]


register_model(OnePanel)(models.ArrayModel)


class Vectors:
    """The few vector instructions that the products need."""

    def __init__(self, builder: ir.IRBuilder) -> None:
        self.builder = builder

    @contextmanager
    def loop(self, stop: ir.Value, step: int = 1) -> Iterator[ir.Value]:
        with cgutils.for_range_slice(self.builder, INDEX(0), stop, INDEX(step)) as (index, _):
            yield index

    @contextmanager
    def set_bits(self, mask: ir.Value, at_once: int = 1) -> Iterator[list[ir.Value]]:
        """Loop over the positions of a mask's ones. The last repeats to fill the final turn."""
        builder, waiting = self.builder, cgutils.alloca_once_value(self.builder, mask)
        test, body, end = map(builder.append_basic_block, ["test", "body", "end"])
        builder.branch(test)
        builder.position_at_end(test)
        bits = builder.load(waiting)
        builder.cbranch(cgutils.is_not_null(builder, bits), body, end)
        builder.position_at_end(body)
        positions = []
        for _ in range(at_once):
            positions.append(builder.cttz(bits, cgutils.true_bit))
            rest = builder.and_(bits, builder.sub(bits, INDEX(1)))
            bits = builder.select(cgutils.is_null(builder, rest), bits, rest)
        builder.store(rest, waiting)
        yield positions
        builder.branch(test)
        builder.position_at_end(end)

    def windows(self, mask: ir.Value, widths: Sequence[int]) -> Iterator[tuple[ir.Value, int]]:
        """Branch to the least of `widths` that spans a mask's ones. Yield its start, and itself."""
        builder = self.builder
        first = builder.cttz(mask, cgutils.false_bit)
        span = builder.sub(builder.sub(INDEX(64), builder.ctlz(mask, cgutils.false_bit)), first)
        for narrower, width in pairwise([-64 - 1, *widths]):  # an empty mask spans -64
            fits = builder.icmp_signed("<=", span, INDEX(width))
            is_needed = builder.icmp_signed(">", span, INDEX(narrower))
            with builder.if_then(builder.and_(fits, is_needed)):
                latest = INDEX(widths[-1] - width)
                yield builder.select(builder.icmp_signed("<", first, latest), first, latest), width

    def shuffle(self, first: ir.Value, second: ir.Value, lanes: list[int]) -> ir.Value:
        mask = ir.Constant(ir.VectorType(LANE, len(lanes)), lanes)
        return self.builder.shuffle_vector(first, second, mask)

    def take(self, vector: ir.Value, lanes: list[int]) -> ir.Value:
        return self.shuffle(vector, vector, lanes)

    def repeat(self, number: ir.Value, lanes: int) -> ir.Value:
        """The fence keeps LLVM from loading the number again for a shorter vector."""
        vector = self.take(number, [0] * lanes)
        kind, name = (
            ir.FunctionType(vector.type, [vector.type]),
            f"llvm.arithmetic.fence.v{lanes}f32",
        )
        return self.builder.call(
            cgutils.get_or_insert_function(self.builder.module, kind, name), [vector]
        )

    def multiply_add(self, left: ir.Value, right: ir.Value, total: ir.Value) -> ir.Value:
        kind = ir.FunctionType(total.type, [total.type] * 3)
        name = f"llvm.fmuladd.v{total.type.count}f32"
        function = cgutils.get_or_insert_function(self.builder.module, kind, name)
        return self.builder.call(function, [left, right, total])


class Matrix:
    """A numba array, addressed from a movable corner. A vector stands for equal rows."""

    def __init__(self, context: Any, builder: ir.IRBuilder, kind: Any, value: ir.Value) -> None:
        array = context.make_array(kind)(context, builder, value)
        shape = cgutils.unpack_tuple(builder, array.shape)
        if isinstance(kind, OnePanel):  # a constant stride needs no multiplication
            shape[0 if kind.layout == "F" else -1] = INDEX(PANEL)
        self.builder, self.data, self.corner = builder, array.data, array.data
        self.picked_rows: list[ir.Value] = []  # if set, these stand for the rows 0, 1, ...
        self.rows, self.columns = shape if kind.ndim == 2 else (INDEX(1), shape[0])
        if kind.ndim == 1:
            self.strides = INDEX(0), INDEX(1)
        else:
            self.strides = {"C": (self.columns, INDEX(1)), "F": (INDEX(1), self.rows)}[kind.layout]

    def move_to(self, row: ir.Value, column: ir.Value) -> None:
        self.corner = self._address(self.data, row, column)

    def load(self, row: int, column: int, length: int) -> ir.Value:
        return self.builder.load(self._vector_at(row, column, length), align=4)

    def store(self, row: int, column: int, vector: ir.Value) -> None:
        self.builder.store(vector, self._vector_at(row, column, vector.type.count), align=4)

    def _vector_at(self, row: int, column: int, length: int) -> ir.Value:
        down = self.picked_rows[row] if self.picked_rows else INDEX(row)
        address = self._address(self.corner, down, INDEX(column))
        return self.builder.bitcast(address, ir.VectorType(FLOAT, length).as_pointer())

    def _address(self, base: ir.Value, row: ir.Value, column: ir.Value) -> ir.Value:
        down, across = map(self.builder.mul, (row, column), self.strides)
        return self.builder.gep(base, [self.builder.add(down, across)], inbounds=True)


def matrices(context: Any, builder: ir.IRBuilder, kinds: Any, values: Any) -> list[Matrix]:
    return [Matrix(context, builder, *pair) for pair in zip(kinds, values, strict=True)]
