"""A panel's row as a numba value that lives in vector registers, and the transpose.

Rows add and multiply, with each other and with a float32 on the left.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from metabounds.maml.native.vectors import FLOAT, INDEX, LANE, Matrix, Vectors, matrices

BLOCK = 8  # PANEL is a whole number of 8-float vectors
PIECES = (0, 16), (16, 16), (32, 8)  # first columns and lengths; LLVM splits them where it must
REGISTERS = ir.LiteralStructType([ir.VectorType(FLOAT, length) for _, length in PIECES])


class RowType(types.Type):  # type: ignore[misc]
    pass


ROW = RowType("Row")
register_model(RowType)(lambda manager, kind: models.PrimitiveModel(manager, kind, REGISTERS))


def split(builder: ir.IRBuilder, value: ir.Value) -> list[ir.Value]:
    """The vectors of a row, or of a number repeated along one."""
    if value.type == REGISTERS:
        return [builder.extract_value(value, index) for index in range(len(PIECES))]
    single = builder.insert_element(ir.VectorType(FLOAT, 1)(None), value, LANE(0))
    return [Vectors(builder).take(single, [0] * length) for _, length in PIECES]


def join(builder: ir.IRBuilder, pieces: Iterable[ir.Value]) -> ir.Value:
    return cgutils.make_anonymous_struct(builder, list(pieces))


def define(operation: Callable[[Any, Any], Any], instruction: str) -> None:
    def result(left: Any, right: Any) -> Any:
        return ROW if right == ROW and left in (ROW, types.float32) else None

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        pairs = zip(*(split(builder, value) for value in values), strict=True)
        combine = getattr(builder, instruction)
        return join(builder, (combine(*pair, flags=["contract"]) for pair in pairs))

    type_callable(operation)(lambda context: result)
    for left in ROW, types.float32:
        lower_builtin(operation, left, ROW)(emit)


define(operator.add, "fadd")
define(operator.iadd, "fadd")
define(operator.mul, "fmul")


@intrinsic
def filled(typing: Any, value: Any) -> Any:
    """A row that repeats one number."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        return join(builder, split(builder, values[0]))

    return ROW(types.float32), emit


@intrinsic
def read(typing: Any, matrix: Any, row: Any, edge: Any) -> Any:
    """matrix[row, edge : edge + PANEL]"""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        source = Matrix(context, builder, matrix, values[0])
        source.move_to(*values[1:])
        return join(builder, (source.load(0, *piece) for piece in PIECES))

    return ROW(matrix, types.intp, types.intp), emit


@intrinsic
def write(typing: Any, matrix: Any, row: Any, edge: Any, value: Any) -> Any:
    """matrix[row, edge : edge + PANEL] = value"""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> None:
        result = Matrix(context, builder, matrix, values[0])
        result.move_to(*values[1:3])
        for (column, _), vector in zip(PIECES, split(builder, values[3]), strict=True):
            result.store(0, column, vector)

    return types.none(matrix, types.intp, types.intp, ROW), emit


@intrinsic
def entry(typing: Any, row: Any, column: Any) -> Any:
    """row[column]"""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        stored = builder.bitcast(cgutils.alloca_once_value(builder, values[0]), FLOAT.as_pointer())
        return builder.load(builder.gep(stored, [values[1]]))

    return types.float32(ROW, types.intp), emit


@intrinsic
def total(typing: Any, row: Any) -> Any:
    """The sum of a row, in the same order at every vector width."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        first, second, third = split(builder, values[0])
        sums = builder.fadd(first, second)
        for half in (8, 4, 2, 1):
            halves = (Vectors(builder).take(sums, list(range(at, at + half))) for at in (0, half))
            sums = builder.fadd(*halves)
            sums = builder.fadd(sums, third) if half == BLOCK else sums
        return builder.extract_element(sums, LANE(0))

    return types.float32(ROW), emit


@intrinsic
def live_units(typing: Any, row: Any) -> Any:
    """A mask of the entries that are positive, or NaN, so that divergence stays visible."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        mask = INDEX(0)
        for (column, length), vector in zip(PIECES, split(builder, values[0]), strict=True):
            flags = builder.fcmp_unordered(">", vector, vector.type(None))
            bits = builder.zext(builder.bitcast(flags, ir.IntType(length)), INDEX)
            mask = builder.or_(mask, builder.shl(bits, INDEX(column)))
        return mask

    return types.int64(ROW), emit


@intrinsic
def keep(typing: Any, row: Any, mask: Any) -> Any:
    """The row, with zeros outside the mask."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        kept = []
        for (column, length), vector in zip(PIECES, split(builder, values[0]), strict=True):
            bits = builder.trunc(builder.lshr(values[1], INDEX(column)), ir.IntType(length))
            flags = builder.bitcast(bits, ir.VectorType(ir.IntType(1), length))
            kept.append(builder.select(flags, vector, vector.type(None)))
        return join(builder, kept)

    return ROW(ROW, types.int64), emit


@intrinsic
def lowest_unit(typing: Any, mask: Any) -> Any:
    """The position of a mask's first one."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        return builder.cttz(values[0], cgutils.true_bit)

    return types.int64(types.int64), emit


@intrinsic
def bit_length(typing: Any, mask: Any) -> Any:
    """One more than the position of a mask's last one, or zero."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        return builder.sub(INDEX(64), builder.ctlz(values[0], cgutils.false_bit))

    return types.int64(types.int64), emit


@intrinsic
def transpose(typing: Any, out: Any, matrix: Any, rows: Any, columns: Any) -> Any:
    """out = matrix.T, in the blocks of 8 by 8 that hold the matrix's first rows and columns."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> None:
        vectors = Vectors(builder)
        result, source = matrices(context, builder, signature.args[:2], values[:2])
        with vectors.loop(values[2], BLOCK) as top, vectors.loop(values[3], BLOCK) as edge:
            source.move_to(top, edge)
            result.move_to(edge, top)
            rows = [source.load(row, 0, BLOCK) for row in range(BLOCK)]
            for bit in (1, 2, 4):  # swap this bit of the row index with that of the column index
                upper = [BLOCK + lane - bit if lane & bit else lane for lane in range(BLOCK)]
                lower = [lane + bit for lane in upper]
                rows = [
                    vectors.shuffle(
                        rows[row & ~bit], rows[row | bit], lower if row & bit else upper
                    )
                    for row in range(BLOCK)
                ]
            for row, vector in enumerate(rows):
                result.store(row, 0, vector)

    return types.none(out, matrix, types.intp, types.intp), emit
