"""Matrix products."""

from collections.abc import Sequence
from ctypes import byref, c_int, c_int64
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _forward, _native, _runtime
from ._array import Array, DeviceArray, as_operand, check_out, empty_beside, handle_of, runtime_of
from ._errors import check, choose
from ._handle import Handle
from ._interrupt import interruptible
from ._native import lib, to_c_text
from ._repeats import repeatable
from ._runtime import Runtime, Selector
from ._trace import Launch, note_launch

_BACKENDS = {"auto": 0, "native": 1, "clblast": 2}


def _product_shape(a: Handle, b: Handle) -> list[int]:
    rank, shape = c_int(), (c_int64 * _native.MAX_RANK)()
    check(lib.clplace_matmul_shape(a, b, None, byref(rank), shape))
    return list(shape[: rank.value])


class _Product:
    """The factors and options of a product, which a repeated call uses again."""

    def __init__(self, alpha: float, beta: float, backend: int, device: bytes | None) -> None:
        self._alpha, self._beta = alpha, beta
        self._options = _native.default(_native.MatmulOptions)
        self._options.backend, self._options.device = backend, device

    def run(self, runtime: Runtime, inputs: Sequence[Handle], outputs: Sequence[Handle]) -> None:
        operands = self._alpha, *inputs, self._beta, *outputs
        check(lib.clplace_matmul(runtime.pointer, *operands, byref(self._options), None))


def _build_and_run(
    runtime: Runtime,
    inputs: Sequence[Handle],
    outputs: Sequence[Handle],
    options: tuple[float, float, int, bytes | None],
) -> None:
    """Runs the product of a forked process."""
    _Product(*options).run(runtime, inputs, outputs)


@repeatable(output="out")
@interruptible(output="out")
def matmul(
    a: ArrayLike,
    b: ArrayLike,
    /,
    out: Array | None = None,
    *,
    alpha: float = 1.0,
    beta: float = 0.0,
    backend: Literal["auto", "native", "clblast"] = "auto",
    device: Selector = None,
) -> Any:
    """alpha * (a @ b) + beta * out, with the shapes of numpy.matmul, in float32 or float64.

    The result is a device array if an operand is one. Two vectors give a NumPy scalar.
    """
    operands = [as_operand(a), as_operand(b)]
    if any(operand.ndim == 0 for operand in operands):
        raise ValueError("matmul takes no operand without axes")
    dtype = np.result_type(*(operand.dtype for operand in operands))
    if dtype.kind != "f":
        raise TypeError(f"matmul works in float32 or float64, not {dtype}; convert an operand")
    if out is None and beta != 0:
        raise ValueError("beta needs an out to multiply")
    selector = to_c_text(_runtime.effective(device))
    options = alpha, beta, choose("backend", backend, _BACKENDS), selector

    left, right = (handle_of(x if x.dtype == dtype else x.astype(dtype)) for x in operands)
    shape = _product_shape(left, right)
    result = empty_beside(operands, shape, dtype) if out is None else check_out(out, dtype)
    is_scalar = operands[0].ndim == operands[1].ndim == 1
    is_bare = is_scalar and not isinstance(result, DeviceArray) and result.ndim == 0
    target = handle_of(np.asarray(result)[np.newaxis] if is_bare else result)
    inputs, outputs = [left, right], [target]
    product = _Product(*options)
    note_launch(Launch(product.run, inputs, outputs))
    if _forward.takes(inputs, outputs):
        _forward.run(_build_and_run, inputs, outputs, options, reads_outputs=beta != 0)
    else:
        product.run(runtime_of(*operands, result).start(), inputs, outputs)
    return np.asarray(result)[0] if is_scalar and out is None else result
