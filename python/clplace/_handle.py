"""Ownership of a clplace_array, and describing NumPy's arrays as one."""

import struct
from collections.abc import Sequence
from ctypes import byref, c_void_p
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import check
from ._native import Value, lib

_NAMES = "int8 uint8 int16 uint16 int32 uint32 int64 uint64 float32 float64".split()  # noqa: SIM905
TYPE_CODES: dict[np.dtype[Any], int] = {np.dtype(name): i for i, name in enumerate(_NAMES, 1)}
HALF_CODES = {"float16": 11, "bfloat16": 12}  # NumPy itself has no dtype for bfloat16.
OPAQUE = 13


class Handle(c_void_p):
    """A clplace_array, which is released with this object."""

    memory: object  # This keeps a wrapped array's elements alive.
    _release = lib.clplace_array_release  # At exit, the module's names may go first.

    def __del__(self) -> None:
        self._release(self)


def int64s(values: Sequence[int]) -> bytes:
    return struct.pack(f"{len(values)}q", *values)


def _unsupported(dtype: np.dtype[Any]) -> TypeError:
    hint = "; pass an array of numbers, not text or a file's path" if dtype.kind in "USO" else ""
    return TypeError(f"data type {dtype} is not supported{hint}")


def stored_type(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The library's type for such elements: in this machine's byte order, and uint8 for bool."""
    if dtype in TYPE_CODES:
        return dtype
    stored = np.dtype(np.uint8) if dtype.kind == "b" else dtype.newbyteorder("=")
    if stored not in TYPE_CODES:
        raise _unsupported(dtype)
    return stored


def is_half(dtype: np.dtype[Any]) -> bool:
    return dtype.itemsize == 2 and dtype.isnative and dtype.name in HALF_CODES


def refuse_storage_type(dtype: np.dtype[Any]) -> None:
    if dtype not in TYPE_CODES and is_half(dtype):
        raise TypeError(f"{dtype} is only for storage; use astype(numpy.float32)")


def type_code(dtype: np.dtype[Any]) -> int:
    """The clplace_type that keeps such elements bit for bit."""
    if dtype in TYPE_CODES:
        return TYPE_CODES[dtype]
    if dtype.kind == "b":
        return TYPE_CODES[stored_type(dtype)]
    if is_half(dtype):
        return HALF_CODES[dtype.name]
    if dtype.itemsize != 1:
        raise _unsupported(dtype)
    return OPAQUE


def readable(array: NDArray[Any]) -> NDArray[Any]:
    """The array in its stored type. Only a byte-swapped one is copied."""
    stored = stored_type(array.dtype)
    return array.view(stored) if array.dtype.kind == "b" else array.astype(stored, copy=False)


def wrap(array: NDArray[Any]) -> Handle:
    """Describes an array that has one of the library's types, without copying it."""
    handle = Handle()
    handle.memory = array
    check(
        lib.clplace_array_wrap(
            array.ctypes.data,
            type_code(array.dtype),
            array.ndim,
            int64s(array.shape),
            int64s(array.strides),
            byref(handle),
        )
    )
    return handle


def to_value(operand: Handle | int | float) -> Value:
    """An array, or a scalar that keeps all 64 bits of an integer."""
    if isinstance(operand, Handle):
        return Value(array=operand.value)
    if isinstance(operand, int) and -(2**63) <= operand < 2**64:
        dtype: np.dtype[Any] = np.dtype(np.int64 if operand < 2**63 else np.uint64)
        return Value(type=TYPE_CODES[dtype], integer=operand % 2**64)
    return Value(type=TYPE_CODES[np.dtype(np.float64)], real=float(operand))
