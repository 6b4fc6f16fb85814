"""Flat grey-scale morphology."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._runtime import Selector
from ._arguments import read_axes, window_step
from ._dispatch import read_input, run
from ._recipe import Pattern, Step
from ._types import Integers, Modes, NanPolicy, Output, public


def _flat_footprint(
    size: Integers | None, footprint: ArrayLike | None, structure: ArrayLike | None
) -> ArrayLike | None:
    """The footprint, for which a structure of zeros can stand in."""
    if structure is None:
        if size is None and footprint is None:
            raise ValueError("size, footprint, or structure must be specified")
        return footprint
    heights = np.asarray(structure)
    if heights.any():
        raise NotImplementedError("only a flat structure, which is all zeros, is supported")
    if footprint is None:
        return np.ones(heights.shape, bool)
    if np.shape(footprint) != heights.shape:
        raise RuntimeError("the structure and the footprint differ in shape")
    return footprint


def _reflected(step: Step) -> Step:
    """The same window, reflected in its own cell. The middle of an even window is off centre."""
    origin = tuple(
        -shift - (extent % 2 == 0) for shift, extent in zip(step.origin, step.window(), strict=True)
    )
    footprint = Pattern.of(np.flip(step.footprint.array())) if step.footprint else None
    return step._replace(origin=origin, footprint=footprint)


@public
def grey_erosion(
    input: ArrayLike,
    size: Integers | None = None,
    footprint: ArrayLike | None = None,
    structure: ArrayLike | None = None,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Integers = 0,
    *,
    axes: Integers | None = None,
    device: Selector = None,
    nan_policy: NanPolicy = "propagate",
) -> Any:
    """The lowest cell of a box or a footprint."""
    source = read_input(input)
    footprint = _flat_footprint(size, footprint, structure)
    step = window_step("minimum", read_axes(axes, source.ndim), size, footprint, mode, cval, origin)
    return run(source, step, output, device, nan_policy)


@public
def grey_dilation(
    input: ArrayLike,
    size: Integers | None = None,
    footprint: ArrayLike | None = None,
    structure: ArrayLike | None = None,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Integers = 0,
    *,
    axes: Integers | None = None,
    device: Selector = None,
    nan_policy: NanPolicy = "propagate",
) -> Any:
    """The highest cell of a reflected box or footprint."""
    source = read_input(input)
    footprint = _flat_footprint(size, footprint, structure)
    step = window_step("maximum", read_axes(axes, source.ndim), size, footprint, mode, cval, origin)
    return run(source, _reflected(step), output, device, nan_policy)


@public
def grey_opening(
    input: ArrayLike,
    size: Integers | None = None,
    footprint: ArrayLike | None = None,
    structure: ArrayLike | None = None,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Integers = 0,
    *,
    axes: Integers | None = None,
    device: Selector = None,
    nan_policy: NanPolicy = "propagate",
) -> Any:
    """An erosion and then a dilation, which removes peaks narrower than the window."""
    source = read_input(input)
    footprint = _flat_footprint(size, footprint, structure)
    step = window_step("opening", read_axes(axes, source.ndim), size, footprint, mode, cval, origin)
    return run(source, step, output, device, nan_policy)


@public
def grey_closing(
    input: ArrayLike,
    size: Integers | None = None,
    footprint: ArrayLike | None = None,
    structure: ArrayLike | None = None,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Integers = 0,
    *,
    axes: Integers | None = None,
    device: Selector = None,
    nan_policy: NanPolicy = "propagate",
) -> Any:
    """A dilation and then an erosion, which fills pits narrower than the window."""
    source = read_input(input)
    footprint = _flat_footprint(size, footprint, structure)
    step = window_step("closing", read_axes(axes, source.ndim), size, footprint, mode, cval, origin)
    return run(source, step, output, device, nan_policy)
