"""A vector of 16 single-precision lanes, for kernels that the auto-vectoriser leaves slow.

LLVM fits the vector to the CPU: one AVX-512 register, two of AVX2 or four of NEON. Vectors take
+, -, * and /, and a number stands for a vector with that number in every lane. Nothing is
regrouped, so a lane's bits never depend on its neighbours. All but `aligned_zeros` work only
inside kernels.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from bagwise.arrays import Singles

LANES = 16
Vector = Any

_numba: Any = extending
_cgutils: Any = cgutils
_intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = _numba.intrinsic
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)


class _VectorType(types.Type):
    pass


_VECTOR = _VectorType("Vector")


@_numba.register_model(_VectorType)
class _VectorModel(_numba.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


def aligned_zeros(*shape: int) -> Singles:
    """An array that starts on a cache line. Vectors that straddle two load at half the speed."""
    size = math.prod(shape)
    spacious = np.zeros(size + LANES, dtype=np.float32)
    start = -(spacious.ctypes.data // spacious.itemsize) % LANES
    return spacious[start : start + size].reshape(shape)


def _address(context: Any, builder: Any, signature: Any, array: Any, index: Any) -> Any:
    array_type, index_type = signature.args[:2]
    assert (array_type.dtype, array_type.layout) == (types.float32, "C")
    assert getattr(index_type, "dtype", index_type).bitwidth == 64
    unpack = _cgutils.unpack_tuple
    indices = unpack(builder, index) if isinstance(index_type, types.UniTuple) else [index]
    view = context.make_array(array_type)(context, builder, array)
    shape = unpack(builder, view.shape)
    if len(indices) < len(shape):  # A stride that the compiler knows saves registers.
        indices, shape[-1] = [*indices, shape[-1].type(0)], shape[-1].type(LANES)
    position = view.data, shape, unpack(builder, view.strides), "C", indices
    first = _cgutils.get_item_pointer2(
        context, builder, *position, boundscheck=context.enable_boundscheck
    )
    return builder.bitcast(first, _FLOATS.as_pointer())


@_intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The 16 values from `array[index]` on. The index may leave out a last axis of 16."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, *arguments), align=4, typ=_FLOATS)

    return _VECTOR(array, index), emit


@_intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    """Overwrite the values that `load` would give."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, *arguments[:2]), align=4)

    return types.none(array, index, _VECTOR), emit


def _shuffled(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(_INTEGERS, lanes))


def _on_vectors(operation: Callable[..., Any], *operands: Any, result: Any = _VECTOR) -> Any:
    """The signature and code of `operation(builder, *vectors)`, with numbers spread first."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def as_vector(value: Any, kind: Any) -> Any:
            if kind == _VECTOR:
                return value
            single = context.cast(builder, value, kind, types.float32)
            first = builder.insert_element(_FLOATS(None), single, ir.IntType(32)(0))
            return _shuffled(builder, first, [0] * LANES)

        return operation(builder, *map(as_vector, arguments, signature.args))

    return result(*operands), emit


@_intrinsic
def spread(_: Any, number: Any) -> Any:
    return _on_vectors(lambda builder, vector: vector, number)


@_intrinsic
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c, in one instruction where the CPU has it."""

    def fuse(builder: Any, *vectors: Any) -> Any:
        kind = ir.FunctionType(_FLOATS, [_FLOATS] * 3)
        name = f"llvm.fmuladd.v{LANES}f32"
        return builder.call(_cgutils.get_or_insert_function(builder.module, kind, name), vectors)

    return _on_vectors(fuse, a, b, c)


@_intrinsic
def clip(_: Any, vector: Any, low: Any, high: Any) -> Any:
    def bound(builder: Any, vector: Any, low: Any, high: Any) -> Any:
        raised = builder.select(builder.fcmp_ordered(">", vector, low), vector, low)
        return builder.select(builder.fcmp_ordered("<", raised, high), raised, high)

    return _on_vectors(bound, vector, low, high)


@_intrinsic
def low_bits_as_exponent(_: Any, vector: Any) -> Any:
    """2 ** (k - 127), where k is the number in each lane's nine lowest bits."""

    def shift(builder: Any, vector: Any) -> Any:
        bits = builder.shl(builder.bitcast(vector, _INTEGERS), _INTEGERS([23] * LANES))
        return builder.bitcast(bits, _FLOATS)

    return _on_vectors(shift, vector)


@_intrinsic
def sum_lanes(_: Any, vector: Any) -> Any:
    def fold(builder: Any, vector: Any) -> Any:
        for half in (8, 4, 2, 1):
            partners = _shuffled(builder, vector, [lane ^ half for lane in range(LANES)])
            vector = builder.fadd(vector, partners)
        return builder.extract_element(vector, ir.IntType(32)(0))

    return _on_vectors(fold, vector, result=types.float32)


def _define_operator(symbol: Any, instruction: Any) -> None:
    @_numba.type_callable(symbol)  # type: ignore[untyped-decorator]
    def result_type(context: Any) -> Any:
        return lambda left, right: _VECTOR if _VECTOR in (left, right) else None

    for operands in ((_VECTOR, _VECTOR), (_VECTOR, types.Number), (types.Number, _VECTOR)):
        _numba.lower_builtin(symbol, *operands)(_on_vectors(instruction)[1])


_define_operator(operator.add, ir.IRBuilder.fadd)
_define_operator(operator.sub, ir.IRBuilder.fsub)
_define_operator(operator.mul, ir.IRBuilder.fmul)
_define_operator(operator.truediv, ir.IRBuilder.fdiv)
