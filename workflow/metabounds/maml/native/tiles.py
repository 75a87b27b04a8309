"""Small dense products, emitted as LLVM vector code for numba.

A product keeps one tile of its result in registers, from the starting value to the ReLU
gate. Every matrix is float32, with a multiple of PANEL columns and of ROW_MULTIPLE rows.
Each sum runs in the same order at every vector width.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

PANEL = 40
ROW_MULTIPLE = 10
BLOCK = 8  # PANEL is a whole number of 8-float vectors
FLOAT, INDEX, LANE = ir.FloatType(), ir.IntType(64), ir.IntType(32)


class Piece(NamedTuple):
    """One register of a tile: `length` columns from `column` on, in one row or in two."""

    rows: tuple[int, ...]
    column: int
    length: int


def tile_pieces(context: Any, single_row: bool) -> list[Piece]:
    """Lay a tile out for the processor that numba compiles for."""
    _, _, features = context.codegen().magic_tuple()
    if single_row or "+avx512f" not in features:
        # 10 of AVX2's 16 registers. LLVM splits each in two on narrower machines.
        rows = range(1 if single_row else 2)
        return [Piece((row,), column, 8) for column in range(0, PANEL, 8) for row in rows]
    # 25 of AVX-512's 32 registers. Two rows share one for their last 8 columns.
    pieces = []
    for top in range(0, ROW_MULTIPLE, 2):
        pieces += [Piece((row,), column, 16) for row in (top, top + 1) for column in (0, 16)]
        pieces.append(Piece((top, top + 1), 32, 8))
    return pieces


class Vectors:
    """The few vector instructions that the products need."""

    def __init__(self, builder: ir.IRBuilder) -> None:
        self.builder = builder

    @contextmanager
    def loop(self, stop: ir.Value, step: int = 1) -> Iterator[ir.Value]:
        with cgutils.for_range_slice(self.builder, INDEX(0), stop, INDEX(step)) as (index, _):
            yield index

    def shuffle(self, first: ir.Value, second: ir.Value, lanes: list[int]) -> ir.Value:
        mask = ir.Constant(ir.VectorType(LANE, len(lanes)), lanes)
        return self.builder.shuffle_vector(first, second, mask)

    def take(self, vector: ir.Value, lanes: list[int]) -> ir.Value:
        return self.shuffle(vector, vector, lanes)

    def join(self, parts: list[ir.Value]) -> ir.Value:
        if len(parts) == 1:
            return parts[0]
        return self.shuffle(parts[0], parts[1], list(range(2 * parts[0].type.count)))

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
        self.builder, self.data, self.corner = builder, array.data, array.data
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
        address = self._address(self.corner, INDEX(row), INDEX(column))
        return self.builder.bitcast(address, ir.VectorType(FLOAT, length).as_pointer())

    def _address(self, base: ir.Value, row: ir.Value, column: ir.Value) -> ir.Value:
        down, across = map(self.builder.mul, (row, column), self.strides)
        return self.builder.gep(base, [self.builder.add(down, across)], inbounds=True)


def matrices(context: Any, builder: ir.IRBuilder, kinds: Any, values: Any) -> list[Matrix]:
    return [Matrix(context, builder, *pair) for pair in zip(kinds, values, strict=True)]


@intrinsic
def product(typing: Any, out: Any, start: Any, factors: Any, gate: Any) -> Any:
    """out = gate(start + A @ B + C @ D + ...), for `factors` = (A, B, C, D, ...).

    `start` is None, a bias row or a matrix, which may be `out` itself. Left factors may be
    transposed views. `gate` is None, True for a ReLU, or a matrix of activations, whose
    zeros switch entries off.
    """

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> None:
        vectors = Vectors(builder)
        pieces = tile_pieces(context, single_row=out.ndim == 1)
        result, initial, activations = (
            Matrix(context, builder, kind, value) if isinstance(kind, types.Array) else None
            for kind, value in [(out, values[0]), (start, values[1]), (gate, values[3])]
        )
        assert result is not None
        operands = matrices(context, builder, factors, cgutils.unpack_tuple(builder, values[2]))
        zeros = [ir.VectorType(FLOAT, piece.length * len(piece.rows))(None) for piece in pieces]
        sums = [cgutils.alloca_once(builder, zero.type) for zero in zeros]

        def read(matrix: Matrix, piece: Piece) -> ir.Value:
            return vectors.join([matrix.load(r, piece.column, piece.length) for r in piece.rows])

        def accumulate(left: Matrix, right: Matrix) -> None:
            for piece, total in zip(pieces, sums, strict=True):
                lanes = [0] * piece.length
                column = vectors.join([vectors.take(left.load(r, 0, 1), lanes) for r in piece.rows])
                row = read(right, piece._replace(rows=(0,) * len(piece.rows)))
                builder.store(vectors.multiply_add(column, row, builder.load(total)), total)

        def finish(piece: Piece, value: ir.Value, zero: ir.Value) -> None:
            if gate != types.none:
                # The ordered comparison lets NaN through, so that divergence stays visible.
                signs = read(activations, piece) if activations else value
                value = builder.select(builder.fcmp_ordered("<=", signs, zero), zero, value)
            for half, row in enumerate(piece.rows):
                lanes = list(range(half * piece.length, (half + 1) * piece.length))
                result.store(row, piece.column, vectors.take(value, lanes))

        height = 1 + pieces[-1].rows[-1]
        with vectors.loop(result.columns, PANEL) as edge, vectors.loop(result.rows, height) as top:
            for matrix in filter(None, (result, initial, activations)):
                matrix.move_to(top, edge)
            for piece, total, zero in zip(pieces, sums, zeros, strict=True):
                builder.store(read(initial, piece) if initial else zero, total)
            for left, right in zip(operands[::2], operands[1::2], strict=True):
                with vectors.loop(left.columns) as inner:
                    left.move_to(top, inner)
                    right.move_to(inner, edge)
                    accumulate(left, right)
            for piece, total, zero in zip(pieces, sums, zeros, strict=True):
                finish(piece, builder.load(total), zero)

    return types.none(out, start, factors, gate), emit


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
