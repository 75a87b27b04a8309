"""Small matrix products that skip dead units, emitted as LLVM vector code for numba.

A product keeps one tile of its result in registers, from the starting value to the ReLU
gate. Every matrix is float32, with a multiple of PANEL columns and of GROUP rows. Each sum
runs in the same order at every vector width.
"""

from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from metabounds.maml.native.vectors import FLOAT, INDEX, Matrix, Vectors, matrices

PANEL = 40
GROUP = 4  # neighbouring points that share a mask of live units


class Piece(NamedTuple):
    """One register of a tile: `length` columns of a row, from `column` on."""

    row: int
    column: int
    length: int


class Tile:
    """Running sums in registers. Each matrix is read at its current corner."""

    def __init__(self, context: Any, builder: ir.IRBuilder, most_rows: int) -> None:
        self.builder, self.vectors = builder, Vectors(builder)
        # 12 registers of AVX-512, or 10 of AVX2, which LLVM splits on narrower machines.
        wide = "+avx512f" in context.codegen().magic_tuple()[2]
        self.height, lanes = (most_rows, 16) if wide else (min(most_rows, 2), 8)
        pieces = (
            Piece(row, column, min(lanes, PANEL - column))
            for column in range(0, PANEL, lanes)
            for row in range(self.height)
        )
        self.sums = {
            piece: cgutils.alloca_once(builder, ir.VectorType(FLOAT, piece.length))
            for piece in pieces
        }

    def begin(self, start: Matrix | None) -> None:
        for piece, total in self.sums.items():
            self.builder.store(start.load(*piece) if start else total.allocated_type(None), total)

    def accumulate(self, left: Matrix, right: Matrix) -> None:
        """Add a column of `left` times a row of `right`."""
        builder, vectors = self.builder, self.vectors
        for (row, column, length), total in self.sums.items():
            factors = (
                vectors.take(left.load(row, 0, 1), [0] * length),
                right.load(0, column, length),
            )
            builder.store(vectors.multiply_add(*factors, builder.load(total)), total)

    def switch_off(self, activations: Matrix | None) -> None:
        """Zero the sums where the activations, or else the sums themselves, are not positive."""
        for piece, total in self.sums.items():
            value, zero = self.builder.load(total), total.allocated_type(None)
            signs = activations.load(*piece) if activations else value
            # The ordered comparison lets NaN through, so that divergence stays visible.
            off = self.builder.fcmp_ordered("<=", signs, zero)
            self.builder.store(self.builder.select(off, zero, value), total)

    def write(self, result: Matrix) -> None:
        for (row, column, _), total in self.sums.items():
            result.store(row, column, self.builder.load(total))


def factor_pairs(
    context: Any, builder: ir.IRBuilder, kinds: Any, factors: ir.Value
) -> list[tuple[Matrix, Matrix]]:
    operands = matrices(context, builder, kinds, cgutils.unpack_tuple(builder, factors))
    return list(zip(operands[::2], operands[1::2], strict=True))


@intrinsic
def product(typing: Any, out: Any, start: Any, factors: Any, gate: Any, live: Any) -> Any:
    """out = gate(start + A @ B + C @ D + ...), for `factors` = (A, B, C, D, ...).

    `start` is None, a bias row or `out` itself. `gate` is None, True for a ReLU, or a matrix
    of activations, whose zeros switch entries off. `live` is None, or masks of the shape
    (groups, panels), outside which the left factors are zero.
    """

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> None:
        vectors, tile = Vectors(builder), Tile(context, builder, 1 if out.ndim == 1 else GROUP)
        pairs = factor_pairs(context, builder, factors, values[2])
        result = Matrix(context, builder, out, values[0])
        initial, activations, masks = (
            Matrix(context, builder, kind, value) if isinstance(kind, types.Array) else None
            for kind, value in [(start, values[1]), (gate, values[3]), (live, values[4])]
        )

        def accumulate(inner: ir.Value) -> None:
            for left, right in pairs:
                left.move_to(top, inner)
                right.move_to(inner, edge)
                tile.accumulate(left, right)

        with (
            vectors.loop(result.columns, PANEL) as edge,
            vectors.loop(result.rows, tile.height) as top,
        ):
            for matrix in filter(None, (result, initial, activations)):
                matrix.move_to(top, edge)
            tile.begin(initial)
            if masks:
                with vectors.loop(masks.columns) as panel:
                    masks.move_to(builder.udiv(top, INDEX(GROUP)), panel)
                    with vectors.set_bits(builder.load(masks.corner)) as (unit,):
                        accumulate(builder.add(builder.mul(panel, INDEX(PANEL)), unit))
            else:
                with vectors.loop(pairs[0][0].columns) as inner:
                    accumulate(inner)
            if gate != types.none:
                tile.switch_off(activations)
            tile.write(result)

    return types.none(out, start, factors, gate, live), emit


@intrinsic
def add_to_rows(
    typing: Any, out: Any, factors: Any, top: Any, mask: Any, first: Any, count: Any
) -> Any:
    """out += A @ B + C @ D + ..., in those rows from `top` on that `mask` names.

    The sums run over `count` columns of the left factors, from `first` on.
    """

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> None:
        vectors, tile = Vectors(builder), Tile(context, builder, GROUP)
        pairs = factor_pairs(context, builder, factors, values[1])
        result = Matrix(context, builder, out, values[0])
        with (
            vectors.loop(result.columns, PANEL) as edge,
            vectors.set_bits(values[3], tile.height) as rows,  # a repeated row is written twice
        ):
            result.picked_rows = rows
            result.move_to(values[2], edge)
            tile.begin(result)
            with vectors.loop(values[5]) as offset:
                inner = builder.add(values[4], offset)
                for left, right in pairs:
                    left.picked_rows = rows
                    left.move_to(values[2], inner)
                    right.move_to(inner, edge)
                    tile.accumulate(left, right)
            tile.write(result)

    return types.none(out, factors, types.intp, types.int64, types.intp, types.intp), emit
