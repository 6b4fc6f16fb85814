"""The filters that pick one cell of a window."""

import math
import operator
from typing import Any

from numpy.typing import ArrayLike

from .._runtime import Selector
from ._arguments import read_axes, read_axis, window_step
from ._dispatch import read_input, run
from ._types import Integers, Modes, NanPolicy, Output, public


@public
def minimum_filter(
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
    """The lowest cell of a box or a footprint."""
    source = read_input(input)
    step = window_step("minimum", read_axes(axes, source.ndim), size, footprint, mode, cval, origin)
    return run(source, step, output, device, nan_policy, nodata)


@public
def minimum_filter1d(
    input: ArrayLike,
    size: int,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
    *,
    device: Selector = None,
    nan_policy: NanPolicy = "propagate",
    nodata: float | None = None,
) -> Any:
    """The lowest of `size` cells along one axis."""
    source = read_input(input)
    step = window_step("minimum", read_axis(axis, source.ndim), size, None, mode, cval, origin)
    return run(source, step, output, device, nan_policy, nodata)


@public
def maximum_filter(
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
    """The highest cell of a box or a footprint."""
    source = read_input(input)
    step = window_step("maximum", read_axes(axes, source.ndim), size, footprint, mode, cval, origin)
    return run(source, step, output, device, nan_policy, nodata)


@public
def maximum_filter1d(
    input: ArrayLike,
    size: int,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
    *,
    device: Selector = None,
    nan_policy: NanPolicy = "propagate",
    nodata: float | None = None,
) -> Any:
    """The highest of `size` cells along one axis."""
    source = read_input(input)
    step = window_step("maximum", read_axis(axis, source.ndim), size, None, mode, cval, origin)
    return run(source, step, output, device, nan_policy, nodata)


@public
def median_filter(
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
    """The middle cell of a box or a footprint; of two, the higher."""
    source = read_input(input)
    step = window_step("median", read_axes(axes, source.ndim), size, footprint, mode, cval, origin)
    return run(source, step, output, device, nan_policy, nodata)


@public
def rank_filter(
    input: ArrayLike,
    rank: int,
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
    """The cell at `rank` in a window's sorted cells. A negative rank counts from the highest."""
    source = read_input(input)
    rank = operator.index(rank)
    step = window_step("rank", read_axes(axes, source.ndim), size, footprint, mode, cval, origin)
    count = int(step.footprint.array().sum()) if step.footprint else math.prod(step.size)
    if not -count <= rank < count:
        raise RuntimeError(f"rank {rank} is not within a window of {count} cells")
    return run(source, step._replace(rank=rank % count), output, device, nan_policy, nodata)


@public
def percentile_filter(
    input: ArrayLike,
    percentile: float,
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
    """The cell at a percentile of a window. A negative one counts down from 100."""
    source = read_input(input)
    step = window_step(
        "percentile", read_axes(axes, source.ndim), size, footprint, mode, cval, origin
    )
    if abs(percentile) > 100:
        raise RuntimeError(f"percentile is {percentile}; it must be from -100 to 100")
    return run(
        source, step._replace(percentile=float(percentile)), output, device, nan_policy, nodata
    )
