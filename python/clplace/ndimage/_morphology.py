"""Grey-scale morphology."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._runtime import Selector
from ._arguments import per_axis, read_axes, window_step
from ._dispatch import read_input, run_recipe
from ._recipe import DIFFERENCE, Chain, Pattern, Recipe, Step
from ._types import Integers, Modes, NanPolicy, Output, public


def _read_heights(
    size: Integers | None, footprint: ArrayLike | None, structure: ArrayLike
) -> tuple[ArrayLike, Pattern | None]:
    """The footprint, and the heights within it unless they are all 0."""
    heights = np.asarray(structure, dtype=np.float64)
    cells = np.ones(heights.shape, bool) if footprint is None else np.asarray(footprint, dtype=bool)
    if cells.shape != heights.shape:
        raise RuntimeError("the structure and the footprint differ in shape")
    if size is not None and tuple(per_axis("size", size, heights.ndim)) != heights.shape:
        raise ValueError(f"size is {size}, but the structure's shape is {heights.shape}")
    is_flat = not heights[cells].any()
    return cells, None if is_flat else Pattern.of(np.where(cells, heights, -np.inf))


def _erosion_and_dilation(
    source: Any,
    size: Integers | None,
    footprint: ArrayLike | None,
    structure: ArrayLike | None,
    mode: Modes,
    cval: float,
    origin: Integers,
    axes: Integers | None,
) -> tuple[Step, Step]:
    heights = None
    if structure is not None:
        (footprint, heights), size = _read_heights(size, footprint, structure), None
    elif size is None and footprint is None:
        raise ValueError("size, footprint, or structure must be specified")
    step = window_step("minimum", read_axes(axes, source.ndim), size, footprint, mode, cval, origin)
    if heights is None:
        return step, step._replace(operation="maximum").reflected()
    if not step.axes:  # The one height still counts.
        step, heights = step._replace(axes=(0,)), heights._replace(shape=(1,))
    step = step._replace(operation="grey-erosion", footprint=None, structure=heights)
    return step, step._replace(operation="grey-dilation")


def _difference(source: Any, higher: Chain, lower: Chain, nan_policy: NanPolicy) -> Recipe:
    """As in scipy, booleans give true where they differ."""
    total = "term0 != term1" if source.dtype.kind == "b" else DIFFERENCE
    return Recipe((higher, lower), nan_policy, total)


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
    nodata: float | None = None,
) -> Any:
    """The lowest cell of a box or a footprint, after each has lost its height in `structure`."""
    source = read_input(input)
    low, _ = _erosion_and_dilation(source, size, footprint, structure, mode, cval, origin, axes)
    recipe = Recipe(((low,),), nan_policy)
    return run_recipe(source, recipe, output, device, nodata)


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
    nodata: float | None = None,
) -> Any:
    """The highest cell of a reflected window, after each has gained its height in `structure`."""
    source = read_input(input)
    _, high = _erosion_and_dilation(source, size, footprint, structure, mode, cval, origin, axes)
    recipe = Recipe(((high,),), nan_policy)
    return run_recipe(source, recipe, output, device, nodata)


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
    nodata: float | None = None,
) -> Any:
    """An erosion and then a dilation, which removes peaks narrower than the window."""
    source = read_input(input)
    low, high = _erosion_and_dilation(source, size, footprint, structure, mode, cval, origin, axes)
    recipe = Recipe(((low, high),), nan_policy)
    return run_recipe(source, recipe, output, device, nodata)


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
    nodata: float | None = None,
) -> Any:
    """A dilation and then an erosion, which fills pits narrower than the window."""
    source = read_input(input)
    low, high = _erosion_and_dilation(source, size, footprint, structure, mode, cval, origin, axes)
    recipe = Recipe(((high, low),), nan_policy)
    return run_recipe(source, recipe, output, device, nodata)


@public
def white_tophat(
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
    nodata: float | None = None,
) -> Any:
    """The input minus its opening, which leaves the narrow peaks."""
    source = read_input(input)
    low, high = _erosion_and_dilation(source, size, footprint, structure, mode, cval, origin, axes)
    recipe = _difference(source, (), (low, high), nan_policy)
    return run_recipe(source, recipe, output, device, nodata)


@public
def black_tophat(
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
    nodata: float | None = None,
) -> Any:
    """The closing minus the input, which leaves the depths of the narrow pits."""
    source = read_input(input)
    low, high = _erosion_and_dilation(source, size, footprint, structure, mode, cval, origin, axes)
    recipe = _difference(source, (high, low), (), nan_policy)
    return run_recipe(source, recipe, output, device, nodata)


@public
def morphological_gradient(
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
    nodata: float | None = None,
) -> Any:
    """The dilation minus the erosion."""
    source = read_input(input)
    low, high = _erosion_and_dilation(source, size, footprint, structure, mode, cval, origin, axes)
    recipe = _difference(source, (high,), (low,), nan_policy)
    return run_recipe(source, recipe, output, device, nodata)


@public
def morphological_laplace(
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
    nodata: float | None = None,
) -> Any:
    """The dilation plus the erosion, minus twice the input."""
    source = read_input(input)
    low, high = _erosion_and_dilation(source, size, footprint, structure, mode, cval, origin, axes)
    recipe = Recipe(((high,), (low,), ()), nan_policy, "(term0 - term2) + (term1 - term2)")
    return run_recipe(source, recipe, output, device, nodata)
