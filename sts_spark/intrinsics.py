"""The few machine operations that numba does not offer. None of them checks bounds."""

from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from sts_spark.compiled import Array

LANES = 64
_FLOATS = ir.VectorType(ir.FloatType(), LANES)


@intrinsic
def _load_word(_typing: Any, data: Any, _position: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.gep(start, [arguments[1]])
        return builder.load(builder.bitcast(address, ir.IntType(64).as_pointer()), align=1)

    return numba.uint64(data, numba.int64), generate


load_word = cast(Callable[[Array, int], np.uint64], _load_word)
"""The eight bytes of `data` from `position` on, as one little-endian integer. Unchecked."""

lowest_bit = cast(Callable[[np.uint64], int], trailing_zeros)
"""The position of the lowest bit that is set; 64 if none is."""


@intrinsic
def _sum_lanes(_typing: Any, out: Any, table: Any, rows: Any, weights: Any, _column: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        out, table, rows, weights = (
            context.make_array(kind)(context, builder, array)
            for kind, array in zip(signature.args[:4], arguments, strict=False)
        )
        cell = context.get_data_type(signature.args[1].dtype)
        cells, first = ir.VectorType(cell, LANES), builder.gep(table.data, [arguments[4]])
        total = cgutils.alloca_once_value(builder, _FLOATS([0.0] * LANES))
        with cgutils.for_range(builder, rows.nitems) as loop:
            row, weight = (builder.load(builder.gep(a.data, [loop.index])) for a in (rows, weights))
            start = builder.gep(first, [builder.mul(row, builder.extract_value(table.shape, 1))])
            values = builder.load(builder.bitcast(start, cells.as_pointer()), align=1)
            values = values if cells == _FLOATS else builder.sitofp(values, _FLOATS)
            one = builder.insert_element(_FLOATS(ir.Undefined), weight, ir.IntType(32)(0))
            spread = builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), LANES)(None))
            product = builder.fmul(values, spread, flags=["contract"])
            builder.store(builder.fadd(builder.load(total), product, flags=["contract"]), total)
        target = builder.bitcast(builder.gep(out.data, [arguments[4]]), _FLOATS.as_pointer())
        builder.store(builder.load(total), target, align=1)

    return numba.void(out, table, rows, weights, numba.int64), generate


sum_lanes = cast(Callable[[Array, Array, Array, Array, int], None], _sum_lanes)
"""`out[c] = weights @ table[rows, c]` for `LANES` columns from `column` on, held in registers.

The table is float32 or int8, the rows are int64, and the rest is float32.
"""


@intrinsic
def _prefetch(_typing: Any, table: Any, _row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        table = context.make_array(signature.args[0])(context, builder, arguments[0])
        size, word = builder.extract_value(table.strides, 0), ir.IntType(32)
        start = builder.gep(
            builder.bitcast(table.data, cgutils.voidptr_t), [builder.mul(arguments[1], size)]
        )
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for line in range(0, 256, 64):
            builder.call(fetch, [builder.gep(start, [word(line)]), word(0), word(3), word(1)])

    return numba.void(table, numba.int64), generate


prefetch = cast(Callable[[Array, int], None], _prefetch)
"""Start reading the first 256 bytes of a row of a table into the cache."""
