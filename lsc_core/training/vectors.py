"""Vector instructions for whichever processor numba compiles for. The Python here runs at compile time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from llvmlite import ir
from numba.core import cgutils

from lsc_core._support.compiled import emit_prefetch

LINE = 16
"""Floats in a cache line. Rows are padded to a multiple of it."""

INT = ir.IntType(32)


@dataclass(eq=False)
class Row:
    """The row `matrix[numbers[i]]`, from two pointers. Its address is worked out only where it is used."""

    matrix: Any
    numbers: Any
    i: int


def lanes_of(context: Any) -> int:
    """The floats in a vector register: with AVX-512, with AVX2, and with NEON or SSE."""
    features = set(context.codegen().magic_tuple()[2].split(","))
    return 16 if "+avx512f" in features else 8 if {"+avx", "+avx2"} & features else 4


class Code:
    """Emits the instructions for one call of an intrinsic, on rows of `length` floats."""

    def __init__(self, context: Any, builder: ir.IRBuilder, length: Any) -> None:
        self.builder, self.length = builder, length
        self.lanes = lanes_of(context)
        self.vector = ir.VectorType(ir.FloatType(), self.lanes)
        self.zero = self.constant([0] * self.lanes)

    def constant(self, values: Sequence[float]) -> Any:
        """A vector of these numbers, filled up with zeros."""
        return ir.Constant(self.vector, [*map(float, values), *[0.0] * (self.lanes - len(values))])

    def integers(self, values: Sequence[Any]) -> Any:
        """A vector of these integers, in which a Row stands for its number."""
        builder, distinct = self.builder, list(dict.fromkeys(values))
        vector = ir.Constant(ir.VectorType(INT, self.lanes), None)
        for k, value in enumerate(distinct):
            number = self._number(value) if isinstance(value, Row) else value
            vector = builder.insert_element(vector, number, INT(k))
        return self.pick(vector, vector, [*map(distinct.index, values), *[0] * (self.lanes - len(values))])

    def clamped(self, array: Any, i: Any) -> tuple[Any, Any]:
        """A pointer to row `i` of an array, and 1; or past its end, a pointer to its last row, and 0."""
        builder = self.builder
        count, length = cgutils.unpack_tuple(builder, array.shape)
        within = builder.icmp_signed("<", i, count)
        i = builder.select(within, i, builder.sub(count, i.type(1)))
        return builder.gep(array.data, [builder.mul(i, length)]), builder.zext(within, INT)

    def row(self, row: Row) -> Any:
        """A pointer to its vectors."""
        start = self.builder.mul(self.builder.zext(self._number(row), self.length.type), self.length)
        return self.builder.bitcast(self.builder.gep(row.matrix, [start]), self.vector.as_pointer())

    def along_rows(self, coming: Sequence[Row]) -> Iterator[Any]:
        """A loop over the places in a row, a cache line at a time, which also prefetches the coming rows."""
        number, step = self.length.type, LINE // self.lanes
        vectors, rows = self.builder.udiv(self.length, number(self.lanes)), list(map(self.row, coming))
        with cgutils.for_range_slice(self.builder, number(0), vectors, number(step)) as (j, _):
            for row in rows:
                emit_prefetch(self.builder, self.builder.gep(row, [j]), writing=True)
            for k in range(step):
                yield self.builder.add(j, number(k))

    def load(self, row: Any, j: Any) -> Any:
        """row[j]."""
        return self.builder.load(self.builder.gep(row, [j]), align=4)

    def store(self, row: Any, j: Any, value: Any) -> None:
        """row[j] = value."""
        self.builder.store(value, self.builder.gep(row, [j]), align=4)

    def fma(self, a: Any, b: Any, c: Any) -> Any:
        """The sum of a * b and c."""
        kind, name = ir.FunctionType(self.vector, [self.vector] * 3), f"llvm.fmuladd.v{self.lanes}f32"
        return self.builder.call(cgutils.get_or_insert_function(self.builder.module, kind, name), [a, b, c])

    def spread(self, value: Any) -> Any:
        """One float in every lane."""
        return self.pick(self.builder.insert_element(self.zero, value, INT(0)), self.zero, [0] * self.lanes)

    def totals(self, sums: list[Any]) -> Any:
        """A vector whose lane i is the total of the lanes of sums[i]."""
        sums, lanes = sums + [self.zero] * (self.lanes - len(sums)), self.lanes
        while len(sums) > 1:
            # Shuffles are cheapest within runs of four lanes, so those come first.
            if len(sums) > lanes // 4:
                even = [run + k for run in range(0, lanes, 4) for k in (0, 2, lanes, lanes + 2)]
                odd = [k + 1 for k in even]
            else:
                even = [run + k for run in range(0, 2 * lanes, 8) for k in range(4)]
                odd = [k + 4 for k in even]
            halves = zip(sums[::2], sums[1::2], strict=True)
            sums = [self.builder.fadd(self.pick(a, b, even), self.pick(a, b, odd)) for a, b in halves]
        return sums[0]

    def sigmoid(self, x: Any) -> Any:
        """1/2 + tanh(x/2)/2, by the Padé approximant of order (5, 4), which is within .0007 of it."""
        builder = self.builder

        def constant(value: float) -> Any:
            return self.constant([value] * self.lanes)

        limit = 7.29  # where the approximant reaches 0 and 1
        x = builder.select(builder.fcmp_ordered("<", x, constant(limit)), x, constant(limit))
        x = builder.select(builder.fcmp_ordered(">", x, constant(-limit)), x, constant(-limit))
        square = builder.fmul(x, x)
        above = self.fma(builder.fadd(square, constant(420)), square, constant(15120))
        below = self.fma(self.fma(square, constant(60), constant(6720)), square, constant(60480))
        return builder.fadd(builder.fdiv(builder.fmul(x, above), below), constant(0.5))

    def pick(self, a: Any, b: Any, lanes: Sequence[int]) -> Any:
        """These lanes of `a` and `b` laid end to end."""
        return self.builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(INT, self.lanes), list(lanes)))

    def _number(self, row: Row) -> Any:
        return self.builder.load(self.builder.gep(row.numbers, [INT(row.i)]))
