"""The inner loop of SGNS.

A *group* is a word and the contexts of one or more of its pairs, which share the word's products with the
negatives. A *tile* is a few groups whose gradients are all taken before any is applied.

It is written as explicit vector instructions, because the compiler will neither keep a dozen sums in
registers nor vectorise rows that may coincide. The Python here runs once, at compile time, to lay them out.
`twin` in the tests does the same in a few lines of NumPy, and is the place to start reading.
"""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types

from lsc_core._support.compiled import emitted
from lsc_core.training.vectors import INT, Code, Row

GATHER = 4
"""Pairs in a group of a frequent word. Any other pair is a group by itself."""
TILE = {1: 4, GATHER: 2}
"""Groups in a tile, by their size."""
SHARE = 2
"""Tiles that share one draw of negatives."""

# The sums that one loop can keep in registers, by their lanes. NEON has 32 registers, like AVX-512, but
# with 24 sums the compiler spills them.
_SUMS = {16: 24, 8: 12, 4: 12}

Shape = tuple[tuple[int, ...], ...]


def shape_of(size: int, negative: int) -> Shape:
    """The sizes of a group and of a draw, as the lengths of tuples, which numba takes as constants."""
    return (0,) * size, (0,) * negative


@emitted
def train_groups(
    typing: Any, words: Any, contexts: Any, groups: Any, negatives: Any, rate: Any, shape: Any
) -> Any:
    """In a compiled function, update `words` and `contexts` from `groups`: rows of a word and its contexts.

    Each SHARE tiles use one row of `negatives`. Contexts that are read-only stay as they are.
    """
    size, negative = map(len, shape)

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> None:
        arrays = [context.make_array(signature.args[i])(context, builder, args[i]) for i in range(4)]
        code = Code(context, builder, builder.extract_value(arrays[0].shape, 1))
        count = builder.extract_value(arrays[2].shape, 0)
        tiles = builder.udiv(builder.add(count, count.type(TILE[size] - 1)), count.type(TILE[size]))
        with cgutils.for_range(builder, tiles) as loop:
            tile = _Tile(code, arrays, loop.index, size, negative)
            tile.update(tile.steps(tile.dots(), args[4]), contexts.mutable)

    return types.void(words, contexts, groups, negatives, types.float32, shape), emit


class _Tile:
    """Emits the work of tile number `t`."""

    def __init__(self, code: Code, arrays: list[Any], t: Any, size: int, negative: int) -> None:
        builder, number, height = code.builder, t.type, TILE[size]
        words, contexts, groups, negatives = arrays
        first, draw = builder.mul(t, number(height)), builder.udiv(t, number(SHARE))
        # This tile's groups, and the next one's. Past the end, the last group stands in, with steps of zero.
        found = [code.clamped(groups, builder.add(first, number(g))) for g in range(2 * height)]
        rows = [
            [Row((contexts if k else words).data, group, k) for k in range(1 + size)] for group, _ in found
        ]
        drawn, following = (code.clamped(negatives, builder.add(draw, number(k)))[0] for k in (0, 1))
        self.code, self.groups, self.live = code, rows[:height], [live for _, live in found[:height]]
        self.negatives = [Row(contexts.data, drawn, k) for k in range(negative)]
        self.products = [(g, row) for g in range(height) for row in rows[g][1:] + self.negatives]
        """Each group's number, with each of its own contexts and each negative."""

        # To prefetch: the next tile's rows, and this tile's share of the next negatives.
        share = -(-negative // SHARE)
        start, most = builder.mul(builder.urem(t, number(SHARE)), number(share)), number(negative - share)
        following = builder.gep(
            following, [builder.select(builder.icmp_signed("<", start, most), start, most)]
        )
        self.coming = [row for group in rows[height:] for row in group]
        self.coming_negatives = [Row(contexts.data, following, k) for k in range(share)]

    def dots(self) -> list[Any]:
        """For each product, a vector whose lanes add up to it. They share as few loops as registers allow."""
        code, builder, count = self.code, self.code.builder, len(self.products)
        sums: list[Any] = []
        loops = -(-count // _SUMS[code.lanes])
        for i in range(loops):
            some = self.products[i * count // loops : (i + 1) * count // loops]
            totals = [cgutils.alloca_once_value(builder, code.zero) for _ in some]
            words = {g: code.row(self.groups[g][0]) for g, _ in some}
            contexts = {row: code.row(row) for _, row in some}
            for j in code.along_rows(self.coming[i::loops]):
                # Context by context, so that only the words wait in registers.
                for row, context in contexts.items():
                    for (g, other), total in zip(some, totals, strict=True):
                        if other is row:
                            a, b = code.load(words[g], j), code.load(context, j)
                            builder.store(code.fma(a, b, builder.load(total)), total)
            sums += map(builder.load, totals)
        return sums

    def steps(self, sums: list[Any], rate: Any) -> list[Any]:
        """For each product, (label - sigmoid(product)) * rate * the pairs that it stands for."""
        code, builder, lanes = self.code, self.code.builder, self.code.lanes
        size, steps = len(self.groups[0]) - 1, []
        for start in range(0, len(sums), lanes):
            some = self.products[start : start + lanes]
            labels = [row not in self.negatives for _, row in some]
            # As in word2vec, a pair skips a negative that is its true context.
            pairs = code.integers([INT(1 if label else size) for label in labels])
            drawn = code.integers([row if row in self.negatives else INT(-1) for _, row in some])
            for k in range(1, 1 + size):
                same = builder.icmp_signed("==", drawn, code.integers([self.groups[g][k] for g, _ in some]))
                pairs = builder.sub(pairs, builder.zext(same, pairs.type))
            pairs = builder.mul(pairs, code.integers([self.live[g] for g, _ in some]))
            predicted = code.sigmoid(code.totals(sums[start : start + lanes]))
            rates = builder.fmul(builder.sitofp(pairs, code.vector), code.spread(rate))
            found = builder.fmul(builder.fsub(code.constant(labels), predicted), rates)
            steps += [code.pick(found, found, [k] * lanes) for k in range(len(some))]
        return steps

    def update(self, steps: list[Any], learning: bool) -> None:
        """For each product, word += step * context and context += step * word."""
        code, builder = self.code, self.code.builder
        words = [code.row(group[0]) for group in self.groups]
        own = [row for group in self.groups for row in group[1:]]
        contexts = {row: code.row(row) for row in own + self.negatives}
        for j in code.along_rows(self.coming_negatives):
            old, gains = [code.load(word, j) for word in words], [code.zero] * len(words)
            for row, context in contexts.items():
                new = before = code.load(context, j)
                for (g, other), step in zip(self.products, steps, strict=True):
                    if other is row:
                        gains[g], new = code.fma(step, before, gains[g]), code.fma(step, old[g], new)
                if learning:
                    code.store(context, j, new)
            # Loaded afresh, as a word may be in two groups.
            for word, gain in zip(words, gains, strict=True):
                code.store(word, j, builder.fadd(code.load(word, j), gain))
