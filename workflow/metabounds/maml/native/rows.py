"""Vector code for what is not a product: inner products, transposes, and masks of live units."""

from functools import reduce
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from metabounds.maml.native.tiles import GROUP, PANEL
from metabounds.maml.native.vectors import FLOAT, INDEX, LANE, Matrix, Vectors, matrices

BLOCK = 8  # PANEL is a whole number of 8-float vectors


@intrinsic
def live_units(typing: Any, hidden: Any, top: Any, edge: Any) -> Any:
    """A mask of the PANEL columns from `edge` on: which are not zero in GROUP rows from `top`."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        source = Matrix(context, builder, hidden, values[0])
        source.move_to(*values[1:])
        words = ir.VectorType(LANE, PANEL)
        rows = (builder.bitcast(source.load(row, 0, PANEL), words) for row in range(GROUP))
        flags = builder.icmp_unsigned("!=", reduce(builder.or_, rows), words(None))
        return builder.zext(builder.bitcast(flags, ir.IntType(PANEL)), INDEX)

    return types.int64(hidden, types.intp, types.intp), emit


@intrinsic
def dot(typing: Any, left: Any, right: Any) -> Any:
    """The inner product of two rows."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        vectors = Vectors(builder)
        rows = matrices(context, builder, signature.args, values)
        total = cgutils.alloca_once_value(builder, ir.VectorType(FLOAT, BLOCK)(None))
        with vectors.loop(rows[0].columns, PANEL) as edge:
            for row in rows:
                row.move_to(INDEX(0), edge)
            for column in range(0, PANEL, BLOCK):
                first, second = (row.load(0, column, BLOCK) for row in rows)
                builder.store(vectors.multiply_add(first, second, builder.load(total)), total)
        sums = builder.load(total)
        for half in (4, 2, 1):
            low, high = list(range(half)), list(range(half, 2 * half))
            sums = builder.fadd(vectors.take(sums, low), vectors.take(sums, high))
        return builder.extract_element(sums, LANE(0))

    return types.float32(left, right), emit


@intrinsic
def transpose(typing: Any, out: Any, matrix: Any) -> Any:
    """out = matrix.T, by blocks of 8 by 8."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> None:
        vectors = Vectors(builder)
        result, source = matrices(context, builder, signature.args, values)
        with vectors.loop(source.rows, BLOCK) as top, vectors.loop(source.columns, BLOCK) as edge:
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

    return types.none(out, matrix), emit
