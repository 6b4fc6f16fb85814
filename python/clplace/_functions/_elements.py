"""The element-wise functions that are no ufuncs."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from .._formula import as_number_or_array
from ._base import compute, not_offered, on_device


def where(condition: Any, x: Any, y: Any) -> Any:
    return compute("where(m, a, b)", m=condition, a=x, b=y)


def clip(
    a: Any,
    a_min: Any = None,
    a_max: Any = None,
    out: Any = None,
    *,
    min: Any = None,
    max: Any = None,
) -> Any:
    if (a_min is not None or a_max is not None) and (min is not None or max is not None):
        raise ValueError("the bounds are given both as a_min and a_max, and as min and max")
    low, high = min if a_min is None else a_min, max if a_max is None else a_max
    dtype: Any = getattr(a, "dtype", np.dtype(float))
    # A bound beyond an integer type is no error where it clips nothing.
    if dtype.kind in "iu":
        low = None if type(low) is int and low <= np.iinfo(dtype).min else low
        high = None if type(high) is int and high >= np.iinfo(dtype).max else high
    if low is None and high is None:
        return compute("a", out, a=a)
    if low is None:
        return compute("minimum(a, b)", out, a=a, b=high)
    if high is None:
        return compute("maximum(a, b)", out, a=a, b=low)
    return compute("clip(a, b, c)", out, a=a, b=low, c=high)


def round(a: Any, decimals: int = 0, out: Any = None) -> Any:
    array, decimals = on_device(a), operator.index(decimals)
    if decimals == 0 or (decimals > 0 and array.dtype.kind in "iu"):
        return compute("round(a)", out, a=array)
    if array.dtype.kind == "b":
        raise not_offered("rounding booleans to decimals")
    text = "rint(a * b) / b" if decimals > 0 else "rint(a / b) * b"
    return compute(f"{array.dtype.name}({text})", out, a=array, b=10.0 ** abs(decimals))


def nan_to_num(
    x: Any, copy: bool = True, nan: Any = 0.0, posinf: Any = None, neginf: Any = None
) -> Any:
    if x.dtype.kind != "f":
        return x.copy() if copy else x
    most, cast = float(np.finfo(x.dtype).max), x.dtype.name
    text = f"where(isnan(a), {cast}(b), where(isinf(a), where(a > 0, {cast}(c), {cast}(d)), a))"
    high, low = most if posinf is None else posinf, -most if neginf is None else neginf
    return compute(text, None if copy else x, a=x, b=nan, c=high, d=low)


def _or_both_nan(text: str, equal_nan: bool) -> str:
    return f"({text}) | (isnan(a) & isnan(b))" if equal_nan else text


def isclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: bool = False) -> Any:
    # abs() would give a Python number a type of its own.
    size = ("-b" if b < 0 else "b") if type(b) in (int, float) else "abs(b * 1.0)"
    text = f"(abs(a - b * 1.0) <= c + d * {size}) & isfinite(b * 1.0) | (a == b * 1.0)"
    return compute(_or_both_nan(text, equal_nan), a=a, b=b, c=atol, d=rtol)


def allclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: bool = False) -> bool:
    return bool(isclose(a, b, rtol, atol, equal_nan).all())


def array_equal(a1: Any, a2: Any, equal_nan: bool = False) -> bool:
    a, b = as_number_or_array(a1), as_number_or_array(a2)
    if np.shape(a) != np.shape(b):
        return False
    return bool(compute(_or_both_nan("a == b", equal_nan), a=a, b=b).all())


OFFERED: dict[str, Callable[..., Any]] = {
    "where": where,
    "clip": clip,
    "round": round,
    "around": round,
    "nan_to_num": nan_to_num,
    "isclose": isclose,
    "allclose": allclose,
    "array_equal": array_equal,
}
