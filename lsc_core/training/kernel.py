"""The inner loop of SGNS.

`train_block` is the algorithm. Its two hot steps are written as explicit vector instructions, because
the compiler will neither keep two dozen sums in registers nor vectorise rows that may coincide. The
Python loops in those steps run once, at compile time, to lay the instructions out.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from lsc_core._support.compiled import compiled

LANES = 16
"""Floats in one vector. Rows are padded to a multiple of it."""
TILE = 4
"""Pairs whose gradients are taken together, before any is applied."""
SHARE = 12
"""Pairs that share one draw of negatives."""

Shape = tuple[tuple[int, ...], ...]

_AT_ONCE = 2  # pairs whose dot products share a loop; their sums must fit in the registers
_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_VECTOR = ir.VectorType(_FLOAT, LANES)
_ZERO = ir.Constant(_VECTOR, [0.0] * LANES)


def shape_of(length: int, negative: int) -> Shape:
    """Rows' length and the number of negatives as a tuple's dimensions, which numba takes as constants."""
    return ((0,) * (1 + negative),) * (length // LANES)


@compiled(error_model="numpy")
def train_block(
    words: np.ndarray,
    contexts: np.ndarray,
    pairs: np.ndarray,
    negatives: np.ndarray,
    rate: np.float32,
    shape: Shape,
) -> None:
    """Update `words` and `contexts` in place from rows of (word, context) in `pairs`.

    Each SHARE pairs use one row of `negatives`. Contexts that are read-only stay as they are.
    """
    width = len(shape[0])
    steps = np.zeros(-(-TILE * width // LANES) * LANES, np.float32)
    rates = np.zeros_like(steps)
    labels = np.zeros_like(steps)
    labels[: TILE * width : width] = 1
    # This tile's pairs; then, to prefetch, the next tile's and two of the next negatives.
    tile = np.empty((2 * TILE + 1, 2), np.int32)
    last = len(pairs) - 1
    for start in range(0, len(pairs), TILE):
        drawn = negatives[start // SHARE]
        for p in range(2 * TILE):
            i = np.uint64(min(start + p, last))
            tile[p, 0], tile[p, 1] = pairs[i, 0], pairs[i, 1]
        for k in range(2):
            turn = 2 * (start % SHARE // TILE) + k
            tile[-1, k] = negatives[min(start // SHARE + 1, len(negatives) - 1), min(turn, width - 2)]
        for p in range(TILE):
            live = rate if start + p <= last else np.float32(0)
            rates[p * width] = live
            for k in range(1, width):
                # As in word2vec, a negative that is the true context is skipped.
                rates[p * width + k] = live if drawn[k - 1] != tile[p, 1] else np.float32(0)
        _gradients(words, contexts, tile, drawn, labels, rates, steps, shape)  # type: ignore[call-arg]
        _update(words, contexts, tile, drawn, steps, shape)


class _Code:
    """Emits vector instructions for one call of an intrinsic."""

    def __init__(self, context: Any, builder: ir.IRBuilder, signature: Any, args: Sequence[Any]) -> None:
        self.builder = builder
        kinds = signature.args
        self.width, self.length = len(kinds[-1][0]), ir.IntType(64)(LANES * len(kinds[-1]))
        arrays = [context.make_array(k)(context, builder, a) for k, a in zip(kinds[:-1], args, strict=False)]
        self.data = [array.data for array in arrays]

    def item(self, array: Any, i: int) -> Any:
        return self.builder.load(self.builder.gep(array, [_INT(i)]))

    def vectors(self, array: Any) -> Any:
        return self.builder.bitcast(array, _VECTOR.as_pointer())

    def row(self, matrix: Any, numbers: Any, i: int) -> Any:
        start = self.builder.mul(self.builder.sext(self.item(numbers, i), self.length.type), self.length)
        return self.vectors(self.builder.gep(matrix, [start]))

    def pair(self, p: int) -> tuple[Any, Any]:
        words, contexts, tile = self.data[:3]
        return self.row(words, tile, 2 * p), self.row(contexts, tile, 2 * p + 1)

    def along_rows(self) -> Any:
        return cgutils.for_range(self.builder, self.length.type(self.length.constant // LANES))

    def load(self, row: Any, j: Any) -> Any:
        return self.builder.load(self.builder.gep(row, [j]), align=4)

    def store(self, row: Any, j: Any, value: Any) -> None:
        self.builder.store(value, self.builder.gep(row, [j]), align=4)

    def prefetch(self, row: Any, j: Any) -> None:
        address = self.builder.bitcast(self.builder.gep(row, [j]), cgutils.voidptr_t)
        # For writing: the row may be in another core's cache.
        self.call("llvm.prefetch.p0", ir.VoidType(), address, _INT(1), _INT(3), _INT(1))

    def call(self, name: str, result: Any, *args: Any) -> Any:
        kind = ir.FunctionType(result, [arg.type for arg in args])
        return self.builder.call(cgutils.get_or_insert_function(self.builder.module, kind, name), args)

    def fma(self, a: Any, b: Any, c: Any) -> Any:
        return self.call(f"llvm.fmuladd.v{LANES}f32", _VECTOR, a, b, c)

    def pick(self, a: Any, b: Any, lanes: Sequence[int]) -> Any:
        return self.builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(_INT, LANES), list(lanes)))

    def spread(self, value: Any) -> Any:
        return self.pick(self.builder.insert_element(_ZERO, value, _INT(0)), _ZERO, [0] * LANES)

    def totals(self, sums: list[Any]) -> Any:
        """A vector whose lane i is the total of the lanes of sums[i]."""
        sums = sums + [_ZERO] * (LANES - len(sums))
        even, odd = range(0, 2 * LANES, 2), range(1, 2 * LANES, 2)
        while len(sums) > 1:
            halves = zip(sums[::2], sums[1::2], strict=True)
            sums = [self.builder.fadd(self.pick(a, b, even), self.pick(a, b, odd)) for a, b in halves]
        return sums[0]

    def sigmoid(self, x: Any) -> Any:
        """1/2 + tanh(x/2)/2, by the Padé approximant of order (5, 4), which is within .0007 of it."""
        builder = self.builder

        def constant(value: float) -> Any:
            return ir.Constant(_VECTOR, [value] * LANES)

        limit = 7.29  # where the approximant reaches 0 and 1
        x = builder.select(builder.fcmp_ordered("<", x, constant(limit)), x, constant(limit))
        x = builder.select(builder.fcmp_ordered(">", x, constant(-limit)), x, constant(-limit))
        square = builder.fmul(x, x)
        above = self.fma(builder.fadd(square, constant(420)), square, constant(15120))
        below = self.fma(self.fma(square, constant(60), constant(6720)), square, constant(60480))
        return builder.fadd(builder.fdiv(builder.fmul(x, above), below), constant(0.5))


@intrinsic
def _gradients(
    typing: Any,
    words: Any,
    contexts: Any,
    tile: Any,
    drawn: Any,
    labels: Any,
    rates: Any,
    steps: Any,
    shape: Any,
) -> Any:
    """steps = (labels - sigmoid(word · context)) * rates, for each pair's true and negative contexts."""

    def emit(*args: Any) -> None:
        code = _Code(*args)
        builder, (_, contexts, _, drawn, labels, rates, steps) = code.builder, code.data
        negatives = [code.row(contexts, drawn, k) for k in range(code.width - 1)]
        dots = []
        for first in range(0, TILE, _AT_ONCE):
            products = [
                (word, context, cgutils.alloca_once_value(builder, _ZERO))
                for word, true_context in map(code.pair, range(first, first + _AT_ONCE))
                for context in [true_context, *negatives]
            ]
            coming = [row for p in range(first, first + _AT_ONCE) for row in code.pair(TILE + p)]
            with code.along_rows() as loop:
                for row in coming:
                    code.prefetch(row, loop.index)
                for a, b, total in products:
                    a, b = code.load(a, loop.index), code.load(b, loop.index)
                    builder.store(code.fma(a, b, builder.load(total)), total)
            dots += [builder.load(total) for _, _, total in products]
        for start in range(0, len(dots), LANES):
            j = _INT(start // LANES)
            predicted = code.sigmoid(code.totals(dots[start : start + LANES]))
            error = builder.fsub(code.load(code.vectors(labels), j), predicted)
            code.store(code.vectors(steps), j, builder.fmul(error, code.load(code.vectors(rates), j)))

    return types.void(words, contexts, tile, drawn, labels, rates, steps, shape), emit


@intrinsic
def _update(typing: Any, words: Any, contexts: Any, tile: Any, drawn: Any, steps: Any, shape: Any) -> Any:
    """For each pair and each of its contexts: word += step * context, and context += step * word."""
    learning = contexts.mutable

    def emit(*args: Any) -> None:
        code = _Code(*args)
        builder, (_, contexts, tile, drawn, steps) = code.builder, code.data
        negatives = [code.row(contexts, drawn, k) for k in range(code.width - 1)]
        rows = [code.pair(p) for p in range(TILE)]
        coming = [code.row(contexts, tile, 4 * TILE + k) for k in range(2)]
        with code.along_rows() as loop:
            j = loop.index
            old = [code.load(row, j) for row in negatives]
            gains = [_ZERO] * len(negatives)
            for p, (word_row, context_row) in enumerate(rows):
                step, *others = (code.spread(code.item(steps, p * code.width + k)) for k in range(code.width))
                word, context = code.load(word_row, j), code.load(context_row, j)
                if learning:
                    code.store(context_row, j, code.fma(step, word, context))
                new = code.fma(step, context, word)
                for k, step in enumerate(others):
                    new, gains[k] = code.fma(step, old[k], new), code.fma(step, word, gains[k])
                code.store(word_row, j, new)
            # Loaded afresh, as a negative may be drawn twice or be another pair's true context.
            for row, gain in zip(negatives, gains, strict=True) if learning else ():
                code.store(row, j, builder.fadd(code.load(row, j), gain))
            for row in coming:
                code.prefetch(row, j)

    return types.void(words, contexts, tile, drawn, steps, shape), emit
