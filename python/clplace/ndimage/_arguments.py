"""Reads scipy's arguments into steps. What scipy refuses is refused with the same exception."""

import math
import numbers
import operator
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._numpy import normalize_axis_index
from ._recipe import BinaryStep, Pattern, Step
from ._types import Integers, Modes, Radii, Reals

# Larger integers are cut to this, so that the library names its own limit and not that of 64 bits.
_HUGE = 2**62
_LEAST_SIGMA = 1e-15  # Up to this sigma, scipy leaves an axis alone.
_MODES = frozenset(
    (
        "reflect",
        "mirror",
        "nearest",
        "wrap",
        "constant",
        "grid-mirror",
        "grid-wrap",
        "grid-constant",
    )
)


def read_axis(axis: int, ndim: int) -> tuple[int]:
    return (normalize_axis_index(axis, ndim),)


def read_axes(axes: Integers | None, ndim: int) -> Sequence[int]:
    if axes is None:
        return range(ndim)
    if not isinstance(axes, Iterable):
        return read_axis(axes, ndim)
    given = [operator.index(axis) for axis in axes]
    for axis in given:
        if not -ndim <= axis < ndim:
            raise ValueError(f"axis {axis} is out of range for an input of rank {ndim}")
    found = [axis % ndim for axis in given]
    if len(set(found)) != len(found):
        raise ValueError("axes must be unique")
    return found


def per_axis(name: str, value: Any, count: int) -> list[Any]:
    if isinstance(value, int | float | str) or not np.iterable(value):
        return [value] * count
    values = list(value)
    if len(values) != count:
        raise RuntimeError(f"{name} has {len(values)} values, but {count} axes are filtered")
    return values


def _read_modes(mode: Modes, count: int) -> tuple[str, ...]:
    modes = tuple(per_axis("mode", mode, count))
    for name in modes:
        if not isinstance(name, str) or name not in _MODES:
            raise RuntimeError(f"boundary mode {mode!r} is not supported")
    return modes


def _read_number(name: str, value: Any) -> complex:
    if isinstance(value, str | bytes):
        raise TypeError(f"{name} must be a number, not {value!r}")
    kind = np.asarray(value).dtype.kind
    return int(value) if kind in "iu" else complex(value) if kind == "c" else float(value)


def _read_cval(cval: Any) -> str:
    """The number as text, which keeps all 64 bits of an integer."""
    if type(cval) is float:
        return repr(cval)
    return repr(_read_number("cval", cval))


def read_nodata(nodata: Any) -> Any:
    """Gives None for NaN, which is missing anyway."""
    number = None if nodata is None else _read_number("nodata", nodata)
    if isinstance(number, complex):
        raise TypeError(f"nodata must be a real number, not {nodata!r}")
    return number if number == number else None


def _read_sizes(size: Integers, count: int) -> tuple[int, ...]:
    sizes = tuple([min(int(extent), _HUGE) for extent in per_axis("size", size, count)])
    if sizes and min(sizes) < 1:
        raise RuntimeError(f"size is {size}; the least is 1")
    return sizes


def _read_origins(origin: Integers, window: Sequence[int]) -> tuple[int, ...]:
    origins = tuple(map(operator.index, per_axis("origin", origin, len(window))))
    for shift, extent in zip(origins, window, strict=True):
        if not 0 <= extent // 2 + shift < extent:
            raise ValueError(f"invalid origin: {shift} is outside a window of {extent} cells")
    return origins


def _check_pattern(name: str, pattern: NDArray[Any], count: int) -> None:
    if pattern.ndim != count:
        raise RuntimeError(f"the rank of {name} is {pattern.ndim}, but {count} axes are filtered")
    if pattern.size == 0:
        raise RuntimeError(f"there are no cells in {name}")


def window_step(
    operation: str,
    axes: Sequence[int],
    size: Integers | None,
    footprint: ArrayLike | None,
    mode: Modes,
    cval: complex,
    origin: Integers,
) -> Step:
    if footprint is None:
        if size is None:
            raise RuntimeError("no footprint or filter size provided")
        pattern, sizes = None, _read_sizes(size, len(axes))
    elif size is not None:
        raise ValueError("both a size and a footprint are given; choose one")
    else:
        cells = np.asarray(footprint, dtype=bool).view(np.uint8)
        if not cells.any():
            picks_rank = operation in ("median", "percentile", "rank")
            raise (RuntimeError if picks_rank else ValueError)("the footprint is empty")
        _check_pattern("the footprint", cells, len(axes))
        pattern, sizes = Pattern.of(cells), ()
    origins = _read_origins(origin, pattern.shape if pattern else sizes)
    modes = _read_modes(mode, len(axes))
    return Step(operation, tuple(axes), modes, _read_cval(cval), sizes, origins, pattern)


def weights_step(
    operation: str,
    axes: Sequence[int],
    weights: ArrayLike,
    mode: Modes,
    cval: complex,
    origin: Integers,
) -> Step:
    given = np.asarray(weights)
    dtype = np.complex128 if given.dtype.kind == "c" else np.float64
    _check_pattern("the weights", given, len(axes))
    return Step(
        operation,
        tuple(axes),
        _read_modes(mode, len(axes)),
        _read_cval(cval),
        origin=_read_origins(origin, given.shape),
        weights=Pattern.of(given.astype(dtype, copy=False)),
    )


@cache
def _cross(rank: int) -> NDArray[np.bool_]:
    """A cell, and its neighbours along each axis."""
    return np.asarray(abs(np.indices((3,) * rank) - 1).sum(axis=0) <= 1)


def binary_step(
    operation: str,
    axes: Sequence[int],
    structure: ArrayLike | None,
    origin: Integers,
    iterations: int = 1,
    border_value: int = 0,
) -> BinaryStep:
    if structure is None:
        structure = _cross(len(axes))
    cells = np.asarray(structure, dtype=bool).view(np.uint8)
    _check_pattern("the structure", cells, len(axes))
    return BinaryStep(
        operation,
        tuple(axes),
        Pattern.of(cells),
        _read_origins(origin, cells.shape),
        max(operator.index(iterations), 0),
        bool(border_value),
    )


def _read_radius(radius: int | None, sigma: float, truncate: float) -> int:
    if radius is None:
        if not 0 <= truncate < math.inf:
            raise ValueError(f"truncate is {truncate}; it must be finite and not negative")
        return int(min(truncate * sigma + 0.5, _HUGE))
    if not isinstance(radius, numbers.Integral) or radius < 0:
        raise ValueError(f"radius is {radius}; it must be an integer that is not negative")
    return min(int(radius), _HUGE)


def _read_sigma(sigma: Any) -> float:
    if isinstance(sigma, str):
        raise TypeError(
            f"sigma counts cells, and cannot be {sigma!r}; "
            "a DataArray's .clplace.gaussian_filter() takes metres"
        )
    if not 0 <= sigma < math.inf:
        raise ValueError(f"sigma is {sigma}; it must be finite and not negative")
    return float(sigma) if sigma > _LEAST_SIGMA else 0.0


def gaussian_step(
    axes: Sequence[int],
    sigma: Reals,
    order: Integers,
    mode: Modes,
    cval: complex,
    truncate: float = 4.0,
    radius: Radii = None,
) -> Step:
    count = len(axes)
    sigmas = [_read_sigma(value) for value in per_axis("sigma", sigma, count)]
    orders = [min(operator.index(value), _HUGE) for value in per_axis("order", order, count)]
    if orders and min(orders) < 0:
        raise ValueError(f"order is {order}; it must not be negative")
    radii = [
        _read_radius(given, value, truncate) if value else 0
        for given, value in zip(per_axis("radius", radius, count), sigmas, strict=True)
    ]
    return Step(
        "gaussian",
        tuple(axes),
        _read_modes(mode, count),
        _read_cval(cval),
        sigma=tuple(sigmas),
        radius=tuple(radii),
        order=tuple(orders),
    )
