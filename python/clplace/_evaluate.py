"""Formulas on any kind of array."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _formula, _runtime
from ._array import Array, DeviceArray, check_out
from ._evaluate_labelled import evaluate_labelled
from ._formula import NAME, Formula, as_number_or_array
from ._kinds import is_labelled, is_lazy
from ._repeats import repeatable
from ._runtime import Selector


@repeatable(output="out")
def evaluate(
    expression: str, /, *, out: Array | None = None, device: Selector = None, **operands: Any
) -> Any:
    """Computes a formula in NumPy's notation, with NumPy 2's types, in one launch.

        evaluate("where(a > 0.5, sqrt(a), -b)", a=a, b=b)

    The operands are scalars, or arrays that broadcast. The result is a DataArray, a Dask array, a
    device array or a masked array if an operand is one. It is masked wherever an operand is. A
    DataArray's nodata becomes NaN and its scale is applied, in one more launch. `out` is an array
    to write, which may be an operand.
    """
    names = set(NAME.findall(expression))
    named = {name: _as_operand(value) for name, value in operands.items() if name in names}
    kinds = {_kind(value) for value in named.values()} - {""}
    if kinds - {"device"} and out is not None:
        raise TypeError(f"out cannot be used with a {min(kinds - {'device'})} array")
    if "device" in kinds and kinds & {"Dask", "masked"}:
        raise TypeError(f"a device array cannot meet a {min(kinds & {'Dask', 'masked'})} array")
    if "labelled" in kinds:
        run = functools.partial(evaluate, out=None, device=device)
        return evaluate_labelled(run, expression, named)
    formula = _formula.bind(expression, named)
    dtype = _result_type(formula, expression)
    if "Dask" in kinds:
        return _run_later(formula, named, dtype, _runtime.effective(device))
    if out is not None:
        return _formula.run(formula, named, check_out(out, source=dtype), device)
    result = _run_now(formula, device, *(named[name] for name, _ in formula.types))
    return result if result.ndim else result[()]


def _kind(value: Any) -> str:
    if isinstance(value, DeviceArray):
        return "device"
    if isinstance(value, np.ma.MaskedArray):
        return "masked"
    return "Dask" if is_lazy(value) else "labelled" if is_labelled(value) else ""


def _as_operand(value: Any) -> Any:
    return value if _kind(value) else as_number_or_array(value)


def _result_type(formula: Formula, expression: str) -> np.dtype[Any]:
    try:
        return formula.result_type()
    except ValueError as error:
        if formula.text == expression:
            raise
        # The library's message counts characters in the text that it was given.
        raise ValueError(f"{error}; with its scalars and booleans it is {formula.text}") from None


def _run_now(formula: Formula, device: Selector, *arrays: Any) -> Any:
    named = {name: array for (name, _), array in zip(formula.types, arrays, strict=True)}
    result = _formula.run(formula, named, formula.result_type(), device)
    masks = [np.ma.getmask(array) for array in arrays if isinstance(array, np.ma.MaskedArray)]
    if not masks:
        return result
    return np.ma.MaskedArray(
        result, functools.reduce(np.logical_or, masks, np.zeros(result.shape, bool))
    )


def _run_later(
    formula: Formula, operands: Mapping[str, Any], dtype: np.dtype[Any], device: Selector
) -> Any:
    import dask.array  # It is optional.
    from dask.array.utils import meta_from_array

    arrays = [dask.array.asanyarray(operands[name]) for name, _ in formula.types]
    # Axes are numbered from the last, along which arrays broadcast.
    axes = tuple(range(max(array.ndim for array in arrays)))[::-1]
    pairs = [item for array in arrays for item in (array, axes[len(axes) - array.ndim :])]
    meta = np.empty((0,) * len(axes), dtype)
    is_masked = any(isinstance(meta_from_array(array), np.ma.MaskedArray) for array in arrays)
    return dask.array.blockwise(
        functools.partial(_run_now, formula, device),
        axes,
        *pairs,
        token="evaluate",
        dtype=dtype,
        meta=np.ma.MaskedArray(meta) if is_masked else meta,
    )
