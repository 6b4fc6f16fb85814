"""NumPy's ufuncs, each of which is a formula."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._array import DeviceArray, check_out
from .._matmul import matmul
from . import _reductions
from ._base import compute, not_offered, prepare

_NAMES = """
    add subtract multiply divide floor_divide remainder power negative positive absolute fabs sign
    copysign minimum maximum fmin fmax floor ceil trunc rint square sqrt cbrt hypot exp exp2 expm1
    log log2 log10 log1p sin cos tan arcsin arccos arctan arctan2 degrees rad2deg radians deg2rad
    sinh cosh tanh arcsinh arccosh arctanh less less_equal greater greater_equal equal not_equal
    isnan isinf isfinite logical_and logical_or logical_xor logical_not bitwise_and bitwise_or
    bitwise_xor invert left_shift right_shift
"""

FORMULAS: dict[np.ufunc, str] = {
    getattr(np, name): name + ("({a})" if getattr(np, name).nin == 1 else "({a}, {b})")
    for name in _NAMES.split()
} | {np.float_power: "float64({a}) ** float64({b})", np.signbit: "copysign(1, {a}) < 0"}

_REDUCTIONS = {
    np.add: "sum",
    np.minimum: "min",
    np.maximum: "max",
    np.fmin: "nanmin",
    np.fmax: "nanmax",
    np.logical_or: "any",
    np.logical_and: "all",
}


def _in_type(ufunc: np.ufunc, operands: dict[str, Any], dtype: np.dtype[Any], casting: Any) -> str:
    """The formula of a call that names the type to compute in."""
    for value in operands.values():
        source = dtype if type(value) is int else prepare("a", {"a": value})[0].result_type()
        if not np.can_cast(source, dtype, casting):
            raise TypeError(f"{ufunc.__name__} cannot cast {source} to {dtype} as {casting!r}")
    text = FORMULAS[ufunc].format(**{name: f"{dtype.name}({name})" for name in operands})
    if prepare(text, operands)[0].result_type() != dtype:
        raise not_offered(f"numpy.{ufunc.__name__} with dtype={dtype}")
    return text


def _call(
    ufunc: np.ufunc,
    inputs: Sequence[Any],
    out: Sequence[Any] = (None,),
    where: Any = True,
    dtype: Any = None,
    casting: Any = "same_kind",
) -> Any:
    if casting in ("no", "equiv"):  # These also forbid the casts of the inputs.
        raise not_offered(f"numpy.{ufunc.__name__} with casting={casting!r}")
    operands = dict(zip("ab", inputs, strict=False))
    text = FORMULAS[ufunc].format(a="a", b="b")
    if dtype is not None:
        text = _in_type(ufunc, operands, np.dtype(dtype), casting)
    if where is True:
        return compute(text, out[0], casting, **operands)
    if out[0] is None:
        return compute(f"where(m, {text}, False)", m=where, **operands)
    target = check_out(out[0], source=prepare(text, operands)[0].result_type(), casting=casting)
    text = f"where(m, {target.dtype.name}({text}), c)"
    return compute(text, target, m=where, c=target, **operands)


def _is_foreign(value: object) -> bool:
    """Such an array, as Dask's or xarray's, gets its own turn at the call."""
    return hasattr(value, "__array_ufunc__") and not isinstance(value, DeviceArray | np.ndarray)


def call_ufunc(ufunc: np.ufunc, method: str, inputs: Sequence[Any], options: dict[str, Any]) -> Any:
    if any(map(_is_foreign, (*inputs, *options.get("out", ())))):
        return NotImplemented
    if method == "__call__":
        if ufunc in FORMULAS and options.keys() <= {"out", "where", "dtype", "casting"}:
            return _call(ufunc, inputs, **options)
        # Some releases of NumPy add the axes for `@=`.
        if ufunc is np.matmul and options.keys() <= {"out", "axes"}:
            return matmul(inputs[0], inputs[1], *options.get("out", ()))
        if ufunc is np.divmod and not options:
            return _call(np.floor_divide, inputs), _call(np.remainder, inputs)
    if method == "reduce" and ufunc in _REDUCTIONS and options.keys() <= {"axis", "keepdims"}:
        return _reductions.OFFERED[_REDUCTIONS[ufunc]](*inputs, **{"axis": 0} | options)
    name = ufunc.__name__ if method == "__call__" else f"{ufunc.__name__}.{method}"
    raise not_offered(f"the ufunc {name}{' with ' if options else ''}{' and '.join(options)}")
