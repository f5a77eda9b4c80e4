"""Vectors in the CPU's registers, for the loops that numba would not vectorise by itself.

LLVM fits them to whatever the CPU has. A count of lanes must be a constant. Positions count from
the start of an array, whatever its shape, and are checked only under `NUMBA_BOUNDSCHECK`.
"""

import operator
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

Vector = Any
"""Has `+`, `*` and `^`, with a vector like itself or with one number."""

_INT32, _INT64 = ir.IntType(32), ir.IntType(64)
_FAST = ("reassoc", "contract")
_CACHE_LINE = 64


class _VectorType(types.Type):
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"{count} x {dtype}")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _VectorType) -> None:
        cell = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(cell, lanes.count))


def _operation(define: Callable[..., Any]) -> Any:
    """`define` takes the arguments' types, and returns a signature and a writer of LLVM code."""
    return intrinsic(prefer_literal=True)(define)


@_operation
def select(_typing: Any, _condition: Any, if_so: Any, _if_not: Any) -> Any:
    """A choice between integers, or between numbers like the first, with no branch to guess."""
    kind = if_so if isinstance(if_so, types.Float) else types.int64

    def write(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        chosen = builder.select(*values)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return kind(types.boolean, kind, kind), write


@_operation
def lowest_bit(_typing: Any, _bits: Any) -> Any:
    """The position of the lowest bit that is set, or 64 if none is."""

    def write(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], cgutils.false_bit)

    return types.int64(types.int64), write


@_operation
def highest_bit(_typing: Any, _bits: Any) -> Any:
    """The position of the highest bit that is set, or -1 if none is."""

    def write(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.sub(_INT64(63), builder.ctlz(values[0], cgutils.false_bit))

    return types.int64(types.int64), write


@_operation
def first_bits(_typing: Any, _count: Any) -> Any:
    """A mask of that many of the lowest bits, or of all 64."""

    def write(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        mask = builder.sub(builder.shl(_INT64(1), values[0]), _INT64(1))
        return builder.select(builder.icmp_signed(">=", values[0], _INT64(64)), _INT64(-1), mask)

    return types.int64(types.int64), write


@_operation
def bit_count(_typing: Any, _bits: Any) -> Any:
    def write(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.ctpop(values[0])

    return types.int64(types.int64), write


@_operation
def folded_product(_typing: Any, _first: Any, _second: Any) -> Any:
    """The exclusive or of the two halves of a 128-bit product."""

    def write(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        product = builder.mul(*(builder.zext(value, ir.IntType(128)) for value in values))
        high = builder.lshr(product, product.type(64))
        return builder.trunc(builder.xor(product, high), _INT64)

    return types.uint64(types.uint64, types.uint64), write


@_operation
def zeros(_typing: Any, count: Any) -> Any:
    """Of float32."""

    def write(context: Any, _builder: Any, signature: Any, _values: Any) -> Any:
        return context.get_value_type(signature.return_type)(None)

    return _VectorType(types.float32, count.literal_value)(count), write


@_operation
def load(_typing: Any, array: Any, _position: Any, count: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer = _pointer(context, builder, array, values, signature.return_type)
        return builder.load(pointer, align=1)

    return _VectorType(array.dtype, count.literal_value)(array, types.int64, count), write


@_operation
def load_padded(_typing: Any, array: Any, _position: Any, count: Any) -> Any:
    """As `load`, with zeros for what lies past the array's end."""

    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = context.get_value_type(signature.return_type)
        view = _view(context, builder, array, values[0])
        start, left = builder.gep(view.data, [values[1]]), builder.sub(view.nitems, values[1])
        padded = cgutils.alloca_once(builder, kind)
        with builder.if_else(builder.icmp_signed(">=", left, _INT64(kind.count)), True) as cases:
            with cases[0]:
                whole = builder.load(builder.bitcast(start, kind.as_pointer()), align=1)
                inside = builder.block
            with cases[1]:
                builder.store(kind(None), padded)
                with builder.if_then(builder.icmp_signed(">", left, _INT64(0))):
                    cgutils.raw_memcpy(builder, padded, start, left, view.itemsize)
                part, outside = builder.load(padded), builder.block
        loaded = builder.phi(kind)
        loaded.add_incoming(whole, inside)
        loaded.add_incoming(part, outside)
        return loaded

    return _VectorType(array.dtype, count.literal_value)(array, types.int64, count), write


@_operation
def spread(_typing: Any, number: Any, count: Any) -> Any:
    """The same number in every lane."""

    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _spread(builder, values[0], context.get_value_type(signature.return_type))

    return _VectorType(number, count.literal_value)(number, count), write


@_operation
def store(_typing: Any, array: Any, _position: Any, lanes: Any) -> Any:
    def write(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        builder.store(values[2], _pointer(context, builder, array, values, lanes), align=1)

    return (types.void(array, types.int64, lanes), write) if array.dtype == lanes.dtype else None


@_operation
def prefetch(_typing: Any, array: Any, _position: Any, count: Any) -> Any:
    """Start reading what `load` would into the cache. Any position is safe."""

    def write(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        start = builder.gep(_view(context, builder, array, values[0]).data, [values[1]])
        start = builder.bitcast(start, cgutils.voidptr_t)
        width = context.get_abi_sizeof(context.get_data_type(array.dtype))
        for line in range(0, count.literal_value * width, _CACHE_LINE):
            where = builder.gep(start, [_INT32(line)])
            _call(builder, "prefetch.p0", ir.VoidType(), where, *map(_INT32, (0, 3, 1)))

    return types.void(array, types.int64, count), write


@_operation
def as_floats(_typing: Any, lanes: Any) -> Any:
    """From signed integers, or float32."""

    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        floats = context.get_value_type(signature.return_type)
        return values[0] if values[0].type == floats else builder.sitofp(values[0], floats)

    return _VectorType(types.float32, lanes.count)(lanes), write


@_operation
def as_word(_typing: Any, lanes: Any, _which: Any) -> Any:
    """The first eight bytes as one integer, or the second eight, and so on."""

    def write(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        words = builder.bitcast(values[0], ir.VectorType(_INT64, lanes.count // 8))
        return builder.extract_element(words, values[1])

    return types.uint64(lanes, types.int64), write


@_operation
def range_mask(_typing: Any, lanes: Any, _low: Any, _high: Any) -> Any:
    """A bit for each of up to 64 lanes of integers: whether it is from `low` to `high`."""

    def write(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        low, high = (_spread(builder, bound, values[0].type) for bound in values[1:])
        inside = builder.icmp_unsigned("<=", builder.sub(values[0], low), builder.sub(high, low))
        return builder.zext(builder.bitcast(inside, ir.IntType(lanes.count)), _INT64)

    return types.int64(lanes, lanes.dtype, lanes.dtype), write


@_operation
def select_lanes(_typing: Any, _bits: Any, where_set: Any, elsewhere: Any) -> Any:
    def write(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        bits = builder.trunc(values[0], ir.IntType(where_set.count))
        mask = builder.bitcast(bits, ir.VectorType(ir.IntType(1), where_set.count))
        return builder.select(mask, *values[1:])

    return where_set(types.int64, where_set, elsewhere), write


@_operation
def lane_sum(_typing: Any, lanes: Any) -> Any:
    """Of float32."""

    def write(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        name, zero = f"vector.reduce.fadd.v{lanes.count}f32", ir.FloatType()(-0.0)
        return _call(builder, name, zero.type, zero, values[0], fastmath=_FAST)

    return types.float32(lanes), write


@_operation
def lane_max(_typing: Any, lanes: Any) -> Any:
    """Of signed integers."""

    def write(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        name = f"vector.reduce.smax.v{lanes.count}i{lanes.dtype.bitwidth}"
        return _call(builder, name, values[0].type.element, values[0])

    return lanes.dtype(lanes), write


def _define_operator(symbol: Any, instruction: str) -> None:
    @type_callable(symbol)
    def result_type(_typing: Any) -> Any:
        return lambda lanes, _other: lanes if isinstance(lanes, _VectorType) else None

    @lower_builtin(symbol, _VectorType, _VectorType)
    @lower_builtin(symbol, _VectorType, types.Number)
    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (lanes, other), (left, right) = signature.args, values
        if other != lanes:
            right = _spread(builder, context.cast(builder, right, other, lanes.dtype), left.type)
        if isinstance(lanes.dtype, types.Float):
            return getattr(builder, f"f{instruction}")(left, right, flags=["contract"])
        return getattr(builder, instruction)(left, right)


_define_operator(operator.add, "add")
_define_operator(operator.iadd, "add")
_define_operator(operator.mul, "mul")
_define_operator(operator.xor, "xor")


def _view(context: Any, builder: Any, array: Any, value: Any) -> Any:
    if array.layout != "C":
        raise numba.TypingError(f"Vectors need a contiguous array, not {array}.")
    return context.make_array(array)(context, builder, value)


def _pointer(context: Any, builder: Any, array: Any, values: Any, lanes: Any) -> Any:
    view, position = _view(context, builder, array, values[0]), values[1]
    if numba.config.BOUNDSCHECK:
        for end in (position, builder.add(position, _INT64(lanes.count - 1))):
            cgutils.do_boundscheck(context, builder, end, view.nitems)
    kind = context.get_value_type(lanes)
    return builder.bitcast(builder.gep(view.data, [position]), kind.as_pointer())


def _spread(builder: Any, number: Any, kind: Any) -> Any:
    first = builder.insert_element(kind(ir.Undefined), number, _INT32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT32, kind.count)(None))


def _call(builder: Any, name: str, result: Any, *arguments: Any, **flags: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}")
    return builder.call(function, arguments, **flags)
