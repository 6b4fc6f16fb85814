"""The filters that weigh or average the cells of a window."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._runtime import Selector
from ._arguments import gaussian_step, read_axes, read_axis, weights_step, window_step
from ._dispatch import read_input, run
from ._recipe import Step
from ._types import Integers, Modes, NanPolicy, Output, Radii, Reals, public


def _weights_step(
    source: Any,
    operation: str,
    axes: Sequence[int],
    weights: ArrayLike,
    mode: Modes,
    cval: complex,
    origin: Integers,
) -> Step:
    if (
        isinstance(cval, complex | np.complexfloating)
        and np.iscomplexobj(weights)
        and source.dtype.kind != "c"
    ):
        raise ValueError(f"cval is {cval}, but the input is real")
    return weights_step(operation, axes, weights, mode, cval, origin)


@public
def gaussian_filter(
    input: ArrayLike,
    sigma: Reals,
    order: Integers = 0,
    output: Output = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    truncate: float = 4.0,
    *,
    radius: Radii = None,
    axes: Integers | None = None,
    device: Selector = None,
    nan_policy: NanPolicy = "propagate",
    nodata: float | None = None,
) -> Any:
    """A Gaussian of `sigma` cells, or its derivative of `order`."""
    source = read_input(input)
    step = gaussian_step(read_axes(axes, source.ndim), sigma, order, mode, cval, truncate, radius)
    return run(source, step, output, device, nan_policy, nodata)


@public
def gaussian_filter1d(
    input: ArrayLike,
    sigma: float,
    axis: int = -1,
    order: int = 0,
    output: Output = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    truncate: float = 4.0,
    *,
    radius: int | None = None,
    device: Selector = None,
    nan_policy: NanPolicy = "propagate",
    nodata: float | None = None,
) -> Any:
    """A Gaussian, or its derivative, along one axis."""
    source = read_input(input)
    step = gaussian_step(read_axis(axis, source.ndim), sigma, order, mode, cval, truncate, radius)
    return run(source, step, output, device, nan_policy, nodata)


@public
def uniform_filter(
    input: ArrayLike,
    size: Integers = 3,
    output: Output = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    origin: Integers = 0,
    *,
    axes: Integers | None = None,
    device: Selector = None,
    nan_policy: NanPolicy = "propagate",
    nodata: float | None = None,
) -> Any:
    """The mean of a box."""
    source = read_input(input)
    step = window_step("uniform", read_axes(axes, source.ndim), size, None, mode, cval, origin)
    return run(source, step, output, device, nan_policy, nodata)


@public
def uniform_filter1d(
    input: ArrayLike,
    size: int,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
    *,
    device: Selector = None,
    nan_policy: NanPolicy = "propagate",
    nodata: float | None = None,
) -> Any:
    """The mean of `size` cells along one axis."""
    source = read_input(input)
    step = window_step("uniform", read_axis(axis, source.ndim), size, None, mode, cval, origin)
    return run(source, step, output, device, nan_policy, nodata)


@public
def std_filter(
    input: ArrayLike,
    size: Integers | None = None,
    footprint: ArrayLike | None = None,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Integers = 0,
    *,
    axes: Integers | None = None,
    device: Selector = None,
    nan_policy: NanPolicy = "propagate",
    nodata: float | None = None,
) -> Any:
    """The population standard deviation of a box or a footprint. scipy has no such filter."""
    source = read_input(input)
    step = window_step("std", read_axes(axes, source.ndim), size, footprint, mode, cval, origin)
    return run(source, step, output, device, nan_policy, nodata)


@public
def correlate(
    input: ArrayLike,
    weights: ArrayLike,
    output: Output = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    origin: Integers = 0,
    *,
    axes: Integers | None = None,
    device: Selector = None,
    nan_policy: NanPolicy = "propagate",
    nodata: float | None = None,
) -> Any:
    """The sum of the cells around each cell, times `weights`."""
    source = read_input(input)
    step = _weights_step(
        source, "correlate", read_axes(axes, source.ndim), weights, mode, cval, origin
    )
    return run(source, step, output, device, nan_policy, nodata)


@public
def correlate1d(
    input: ArrayLike,
    weights: ArrayLike,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
    *,
    device: Selector = None,
    nan_policy: NanPolicy = "propagate",
    nodata: float | None = None,
) -> Any:
    """The sum of the cells around each cell, times `weights`, along one axis."""
    source = read_input(input)
    step = _weights_step(
        source, "correlate", read_axis(axis, source.ndim), weights, mode, cval, origin
    )
    return run(source, step, output, device, nan_policy, nodata)


@public
def convolve(
    input: ArrayLike,
    weights: ArrayLike,
    output: Output = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    origin: Integers = 0,
    *,
    axes: Integers | None = None,
    device: Selector = None,
    nan_policy: NanPolicy = "propagate",
    nodata: float | None = None,
) -> Any:
    """A correlation with the weights reversed."""
    source = read_input(input)
    step = _weights_step(
        source, "convolve", read_axes(axes, source.ndim), weights, mode, cval, origin
    )
    return run(source, step, output, device, nan_policy, nodata)


@public
def convolve1d(
    input: ArrayLike,
    weights: ArrayLike,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
    *,
    device: Selector = None,
    nan_policy: NanPolicy = "propagate",
    nodata: float | None = None,
) -> Any:
    """A correlation with the weights reversed, along one axis."""
    source = read_input(input)
    step = _weights_step(
        source, "convolve", read_axis(axis, source.ndim), weights, mode, cval, origin
    )
    return run(source, step, output, device, nan_policy, nodata)
