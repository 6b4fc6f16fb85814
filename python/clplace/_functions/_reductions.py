"""Sums and extremes along axes, and the means and deviations that are made of them."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from .._array import DeviceArray, as_elements, check_out, empty_beside, handle_of, runtime_of
from .._errors import check
from .._handle import Handle, refuse_storage_type
from .._indexing import Axes, axes_of
from .._interrupt import interruptible
from .._native import lib
from .._repeats import repeatable
from .._runtime import Runtime
from .._trace import Launch, note_launch
from ._base import compute, not_offered, on_device
from ._storing import store

CODES = {"sum": 1, "min": 2, "max": 3, "nansum": 4, "nanmin": 5, "nanmax": 6}


def _launch(
    code: int, runtime: Runtime, inputs: Sequence[Handle], outputs: Sequence[Handle]
) -> None:
    check(lib.clplace_reduce(runtime.pointer, code, *inputs, *outputs, None, None))


@repeatable()
@interruptible()
def _reduce(name: str, array: DeviceArray, axes: tuple[int, ...]) -> Any:
    """The axes stay, with an extent of 1. A sum of booleans is unsigned."""
    dtype = array.dtype
    refuse_storage_type(dtype)
    if name.endswith("sum") and dtype.kind != "f":
        dtype = np.dtype(np.int64 if dtype.kind == "i" else np.uint64)
    elif not name.endswith("sum") and any(array.shape[axis] == 0 for axis in axes):
        raise ValueError(f"an empty axis has no {name}")
    source = as_elements(array)
    shape = [1 if axis in axes else extent for axis, extent in enumerate(array.shape)]
    result = empty_beside([source], shape, dtype)
    launch = Launch(partial(_launch, CODES[name]), [handle_of(source)], [handle_of(result)])
    note_launch(launch)
    launch.run(runtime_of(source).start(), launch.inputs, launch.outputs)
    return result


def _deliver(result: DeviceArray, axes: tuple[int, ...], out: Any, keepdims: bool) -> Any:
    """As in NumPy, a result without axes is a scalar."""
    if not keepdims:
        result = result._reshaped([n for axis, n in enumerate(result.shape) if axis not in axes])
    if out is None:
        return result if result.ndim else result.get()[()]
    if check_out(out).shape != result.shape:
        raise ValueError(f"the result has shape {result.shape}, but out has {out.shape}")
    store(out, result)
    return out


def _read(a: Any, axis: Axes, dtype: Any = None) -> tuple[DeviceArray, tuple[int, ...]]:
    array = on_device(a)
    return array if dtype is None else array.astype(dtype, copy=False), axes_of(axis, array.ndim)


def _type_to_add_in(a: Any, dtype: Any, out: Any) -> Any:
    """As in NumPy, an `out` of reals widens a sum."""
    if dtype is None and out is not None and check_out(out).dtype.kind == "f":
        return np.promote_types(on_device(a).dtype, out.dtype)
    return dtype


def _sum(
    name: str,
    /,
    a: Any,
    axis: Axes = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
) -> Any:
    dtype = _type_to_add_in(a, dtype, out)
    if name == "nansum" and dtype is not None and np.dtype(dtype).kind != "f":
        a = compute("where(isnan(a), False, a)", a=on_device(a))
    array, axes = _read(a, axis, dtype)
    total = _reduce(name, array, axes)
    if dtype is not None or array.dtype.kind == "b":
        total = total.astype(np.int64 if dtype is None else dtype, copy=False)
    return _deliver(total, axes, out, keepdims)


def _extreme(
    name: str, /, a: Any, axis: Axes = None, out: Any = None, keepdims: bool = False
) -> Any:
    array, axes = _read(a, axis)
    return _deliver(_reduce(name, array, axes), axes, out, keepdims)


def _count(text: str, array: DeviceArray, axes: tuple[int, ...]) -> Any:
    """How many elements meet a condition."""
    return _reduce("sum", compute(text, a=array), axes)


def _truth(is_all: bool, array: DeviceArray, axes: tuple[int, ...]) -> Any:
    """Whether all or any elements are true.

    Extremes need no temporary array. But for reals, finding both takes longer than counting.
    """
    kind = array.dtype.kind
    if array.size and kind in "bu":
        extreme = _reduce("min" if is_all else "max", array, axes)
        return extreme if kind == "b" else compute("bool(a)", a=extreme)
    if array.size and kind == "i" and not is_all:
        least, most = _reduce("min", array, axes), _reduce("max", array, axes)
        return compute("bool(a) | bool(b)", a=least, b=most)
    count = _count("not a" if is_all else "bool(a)", array, axes)
    return count == 0 if is_all else count > 0


def _any_or_all(
    is_all: bool, /, a: Any, axis: Axes = None, out: Any = None, keepdims: bool = False
) -> Any:
    array, axes = _read(a, axis)
    return _deliver(_truth(is_all, array, axes), axes, out, keepdims)


def count_nonzero(a: Any, axis: Axes = None, *, keepdims: bool = False) -> Any:
    array, axes = _read(a, axis)
    is_mask = array.dtype.kind == "b"
    count = _reduce("sum", array, axes) if is_mask else _count("bool(a)", array, axes)
    return _deliver(count.astype(np.intp), axes, None, keepdims)


class _Sample:
    """The elements that a mean is of. Those that are NaN may be left out."""

    def __init__(self, a: Any, axis: Axes, dtype: Any, omits_nan: bool) -> None:
        if dtype is not None and np.dtype(dtype).kind != "f":
            raise not_offered(f"a mean in {np.dtype(dtype)}")
        self.array, self.axes = _read(a, axis, dtype)
        kind = self.array.dtype
        # A sum of narrower integers is exact.
        if kind.kind != "f" and kind.itemsize == 8:
            self.array = self.array.astype(np.float64)
        self.real = kind.name if kind.kind == "f" else "float64"
        self.omits_nan = omits_nan and kind.kind == "f"
        self.count: Any = math.prod(self.array.shape[axis] for axis in self.axes)
        if self.omits_nan:
            self.count = _count("not isnan(a)", self.array, self.axes)

    def mean(self) -> Any:
        total = _reduce("nansum" if self.omits_nan else "sum", self.array, self.axes)
        return compute(f"a / {self.real}(n)", a=total, n=self.count)

    def _sum_of(self, term: str, **operands: Any) -> Any:
        text = f"where(isnan(a), 0, {term})" if self.omits_nan else term
        return _reduce("sum", compute(text, a=self.array, **operands), self.axes)

    def deviation(self, function: str, ddof: float) -> Any:
        """`function` is applied to the variance."""
        mean, count = self.mean(), f"{self.real}(n)"
        # The rounding error of a great mean would count as deviation, so it is taken off too.
        error = compute(f"a / {count}", a=self._sum_of("a - m", m=mean), n=self.count)
        squares = self._sum_of("(a - m - r) ** 2", m=mean, r=error)
        least = "nan" if self.omits_nan else "0"
        text = f"{function}(a / where({count} > d, {count} - d, {least}))"
        return compute(text, a=squares, n=self.count, d=float(ddof))


def _mean(
    omits_nan: bool,
    /,
    a: Any,
    axis: Axes = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
) -> Any:
    sample = _Sample(a, axis, dtype, omits_nan)
    return _deliver(sample.mean(), sample.axes, out, keepdims)


def _deviation(
    function: str,
    omits_nan: bool,
    /,
    a: Any,
    axis: Axes = None,
    dtype: Any = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
) -> Any:
    sample = _Sample(a, axis, dtype, omits_nan)
    return _deliver(sample.deviation(function, ddof), sample.axes, out, keepdims)


OFFERED: dict[str, Callable[..., Any]] = {
    **{name: partial(_sum if name.endswith("sum") else _extreme, name) for name in CODES},
    "amin": partial(_extreme, "min"),
    "amax": partial(_extreme, "max"),
    "any": partial(_any_or_all, False),
    "all": partial(_any_or_all, True),
    "count_nonzero": count_nonzero,
    "mean": partial(_mean, False),
    "nanmean": partial(_mean, True),
    "var": partial(_deviation, "positive", False),
    "nanvar": partial(_deviation, "positive", True),
    "std": partial(_deviation, "sqrt", False),
    "nanstd": partial(_deviation, "sqrt", True),
}
