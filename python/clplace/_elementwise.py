"""The library's element-wise operations, on operands that are ready for them."""

from ctypes import byref
from typing import Any

import numpy as np

from . import _native
from ._array import Array, handle_of, runtime_of
from ._errors import check
from ._handle import TYPE_CODES, Handle
from ._native import lib, to_c_text
from ._runtime import Selector

UNARY: dict[np.ufunc, int] = {np.absolute: 1, np.sqrt: 2}
BINARY: dict[np.ufunc, int] = {
    np.add: 1,
    np.subtract: 2,
    np.multiply: 3,
    np.divide: 4,
    np.minimum: 5,
    np.maximum: 6,
}
# Device arrays do not offer np.hypot, which gives an infinity where the library's keeps a NaN.
ALL_BINARY = {**BINARY, np.hypot: 7}

Operand = Array | int | float


def _value(operand: Handle | int | float) -> _native.Value:
    if isinstance(operand, Handle):
        return _native.Value(array=operand.value)
    if isinstance(operand, int) and -(2**63) <= operand < 2**64:
        dtype: np.dtype[Any] = np.dtype(np.int64 if operand < 2**63 else np.uint64)
        return _native.Value(type=TYPE_CODES[dtype], integer=operand % 2**64)
    return _native.Value(type=TYPE_CODES[np.dtype(np.float64)], real=float(operand))


def apply(ufunc: np.ufunc, *operands: Operand, out: Array, device: Selector = None) -> None:
    """Runs the library's counterpart of a ufunc in UNARY or ALL_BINARY."""
    runtime = runtime_of(*operands, out)
    if out.size:
        runtime.start()
    options = _native.default(_native.ElementwiseOptions)
    options.device = to_c_text(device)
    held = [item if isinstance(item, int | float) else handle_of(item) for item in operands]
    rest = (handle_of(out), byref(options), None)
    if ufunc in UNARY:
        check(lib.clplace_unary(runtime.pointer, UNARY[ufunc], *held, *rest))
    else:
        check(lib.clplace_binary(runtime.pointer, ALL_BINARY[ufunc], *map(_value, held), *rest))
