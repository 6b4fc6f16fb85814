"""NumPy's rules for the types and shapes of a device array's arithmetic."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _elementwise, _runtime
from ._array import DeviceArray, as_operand, check_out, empty_beside
from ._elementwise import BINARY, UNARY, Operand
from ._handle import is_half
from ._matmul import matmul

# These are multiplications, which also get the sign of a zero right.
_FACTORS: dict[np.ufunc, int] = {np.negative: -1, np.positive: 1}


def call_ufunc(ufunc: np.ufunc, inputs: Sequence[Any], options: dict[str, Any]) -> Any:
    (out,) = options.pop("out", (None,))
    if ufunc is np.matmul:
        options.pop("axes", None)  # Some releases of NumPy add it for `@=`.
        return NotImplemented if options else matmul(inputs[0], inputs[1], out)
    if options or not (ufunc in UNARY or ufunc in BINARY or ufunc in _FACTORS):
        return NotImplemented

    # Python's numbers take the array's type, where NumPy's scalars have their own.
    given = [item if type(item) in (int, float) else as_operand(item) for item in inputs]
    dtype = _result_type(ufunc, given)
    shapes = [np.shape(item) for item in (*given, out) if item is not None]
    shape = np.broadcast_shapes(*shapes)
    operands = [_spread(item, shape) for item in given]
    if out is None:
        out = empty_beside(operands, shape, dtype)
    elif not np.can_cast(dtype, check_out(out).dtype, "same_kind"):
        raise TypeError(f"the {dtype} result of {ufunc.__name__} cannot be stored as {out.dtype}")

    if ufunc is np.divide:
        operands[1] = _as_real(operands[1], dtype)
    if ufunc in _FACTORS:
        ufunc, operands = np.multiply, [operands[0], _FACTORS[ufunc]]
    _elementwise.apply(ufunc, *operands, out=out, device=_runtime.effective(None))
    return out


def _result_type(ufunc: Any, operands: Sequence[Any]) -> np.dtype[Any]:
    types = [getattr(operand, "dtype", type(operand)) for operand in operands]
    for kind in types:
        if isinstance(kind, np.dtype) and is_half(kind):
            raise TypeError(f"{kind} is only for storage; use astype(numpy.float32)")
    dtype: np.dtype[Any] = ufunc.resolve_dtypes((*types, None))[-1]
    return np.dtype(np.float32) if dtype == np.float16 else dtype


def _spread(operand: Operand, shape: tuple[int, ...]) -> Operand:
    if isinstance(operand, np.ndarray):
        return operand.item() if operand.ndim == 0 else np.broadcast_to(operand, shape)
    if isinstance(operand, DeviceArray) and operand.shape != shape:
        raise ValueError(f"a device array of shape {operand.shape} does not broadcast to {shape}")
    return operand


def _as_real(divisor: Operand, dtype: np.dtype[Any]) -> Operand:
    """The library's quotient by an integer zero is 0, and NumPy's is an infinity."""
    if isinstance(divisor, int | float):
        return float(divisor)
    return divisor if divisor.dtype.kind == "f" else divisor.astype(dtype)
