"""The library's element-wise operations, on operands that are ready for them."""

from ctypes import byref

import numpy as np

from . import _native
from ._array import Array, handle_of, runtime_of
from ._errors import check
from ._handle import to_value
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

Operand = Array | int | float


def apply(ufunc: np.ufunc, *operands: Operand, out: Array, device: Selector = None) -> None:
    """Runs the library's counterpart of a ufunc in UNARY or BINARY."""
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
        check(lib.clplace_binary(runtime.pointer, BINARY[ufunc], *map(to_value, held), *rest))
