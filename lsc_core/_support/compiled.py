"""Hot loops, compiled by numba and kept on disk. Its own `cache=True` is not safe for them."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from filelock import FileLock
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.caching import FunctionCache
from numba.extending import intrinsic

from lsc_core._support.sources import code


class _Cache(FunctionCache):
    def save_overload(self, sig: Any, data: Any) -> None:
        # Two processes that saved different signatures at once would give them the same file.
        with suppress(OSError, NotImplementedError), FileLock(Path(self.cache_path) / "numba.lock"):
            super().save_overload(sig, data)


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Like `numba.njit`, for a function that releases the GIL."""

    def decorate(function: Callable[..., Any]) -> Any:
        # Numba watches only a function's own file, but builds in kernels and constants from its imports too.
        # It names its files after the function.
        function.__qualname__ += "_" + code(function.__code__.co_filename)[:8]
        dispatcher = numba.njit(nogil=True, **options)(function)
        with suppress(RuntimeError):  # no folder is writable, so each process compiles for itself
            dispatcher._cache = _Cache(function)
        return dispatcher

    return decorate


def emitted(function: Callable[..., Any]) -> Any:
    """Numba's `intrinsic`: a function that lays out its own instructions. Callers skip its first argument."""
    return intrinsic(function)


def emit_prefetch(builder: ir.IRBuilder, pointer: Any, writing: bool = False) -> None:
    """Lay out the instruction that asks for a cache line. It cannot fail, wherever it points."""
    args = [builder.bitcast(pointer, cgutils.voidptr_t), *map(ir.IntType(32), (int(writing), 3, 1))]
    kind = ir.FunctionType(ir.VoidType(), [arg.type for arg in args])
    builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), args)


@emitted
def prefetch(typing: Any, array: Any, i: Any) -> Any:
    """In a compiled function, start to fetch `array.flat[i]` from memory, without waiting for it."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> None:
        data = context.make_array(array)(context, builder, args[0]).data
        emit_prefetch(builder, builder.gep(data, [args[1]]))

    return types.void(array, types.int64), emit


@emitted
def random_bits(typing: Any, seed: Any, i: Any) -> Any:
    """In a compiled function, 32 random bits: the top of SplitMix64's output number `i` (Steele et al. 2014).

    NumPy's generators cost a call for each number, and a second to compile.
    """

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> Any:
        number = ir.IntType(64)
        x = builder.add(args[0], builder.mul(args[1], number(0x9E3779B97F4A7C15)))
        for shift, factor in [(30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)]:
            x = builder.mul(builder.xor(x, builder.lshr(x, number(shift))), number(factor))
        return builder.lshr(builder.xor(x, builder.lshr(x, number(31))), number(32))

    return types.int64(types.int64, types.int64), emit
