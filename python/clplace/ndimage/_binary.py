"""Binary morphology. Any cell that is not 0 is true.

`brute_force` only picks scipy's method, and so changes nothing here.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._runtime import Selector
from ._arguments import binary_step, read_axes, read_nodata
from ._dispatch import read_input, run_recipe
from ._recipe import Recipe
from ._types import Integers, NanPolicy, Output, public

_EROSION, _DILATION = "binary-erosion", "binary-dilation"


def _run(
    source: Any,
    recipe: Recipe,
    mask: ArrayLike | None,
    output: Output,
    device: Selector,
    nodata: float | None,
) -> Any:
    """As in scipy, a new result is boolean whatever `output` says, unless it must hold a nodata."""
    if source.dtype.kind == "c":
        raise TypeError("complex types are not supported")
    if read_nodata(nodata) in (0, 1):
        raise ValueError(
            f"nodata is {nodata}, which a binary result needs for true or false; "
            "give nodata=numpy.nan if such cells are not missing"
        )
    if nodata is None and isinstance(output, type | np.dtype | str | None):
        output = bool
    if mask is None:
        return run_recipe(source, recipe, output, device, nodata)
    cells = read_input(mask)
    if cells.shape != source.shape:
        raise RuntimeError(f"the mask's shape is {cells.shape}, not {source.shape}")
    return run_recipe(source, recipe, output, device, nodata, cells)


@public
def binary_erosion(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    iterations: int = 1,
    mask: ArrayLike | None = None,
    output: Output = None,
    border_value: int = 0,
    origin: Integers = 0,
    brute_force: bool = False,  # noqa: ARG001
    *,
    axes: Integers | None = None,
    device: Selector = None,
    nan_policy: NanPolicy = "propagate",
    nodata: float | None = None,
) -> Any:
    """True where every cell under the structure is. Only cells within `mask` change.

    With `iterations` below 1, it is repeated until nothing changes.
    """
    source = read_input(input)
    found = read_axes(axes, source.ndim)
    step = binary_step(_EROSION, found, structure, origin, iterations, border_value)
    recipe = Recipe(((step,),), nan_policy)
    return _run(source, recipe, mask, output, device, nodata)


@public
def binary_dilation(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    iterations: int = 1,
    mask: ArrayLike | None = None,
    output: Output = None,
    border_value: int = 0,
    origin: Integers = 0,
    brute_force: bool = False,  # noqa: ARG001
    *,
    axes: Integers | None = None,
    device: Selector = None,
    nan_policy: NanPolicy = "propagate",
    nodata: float | None = None,
) -> Any:
    """True where any cell under the reflected structure is. Only cells within `mask` change.

    With `iterations` below 1, it is repeated until nothing changes.
    """
    source = read_input(input)
    found = read_axes(axes, source.ndim)
    step = binary_step(_DILATION, found, structure, origin, iterations, border_value)
    recipe = Recipe(((step,),), nan_policy)
    return _run(source, recipe, mask, output, device, nodata)


@public
def binary_opening(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    iterations: int = 1,
    output: Output = None,
    origin: Integers = 0,
    mask: ArrayLike | None = None,
    border_value: int = 0,
    brute_force: bool = False,  # noqa: ARG001
    *,
    axes: Integers | None = None,
    device: Selector = None,
    nan_policy: NanPolicy = "propagate",
    nodata: float | None = None,
) -> Any:
    """So many erosions, and then as many dilations, which removes narrow parts."""
    source = read_input(input)
    found = read_axes(axes, source.ndim)
    step = binary_step(_EROSION, found, structure, origin, iterations, border_value)
    recipe = Recipe(((step, step._replace(operation=_DILATION)),), nan_policy)
    return _run(source, recipe, mask, output, device, nodata)


@public
def binary_closing(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    iterations: int = 1,
    output: Output = None,
    origin: Integers = 0,
    mask: ArrayLike | None = None,
    border_value: int = 0,
    brute_force: bool = False,  # noqa: ARG001
    *,
    axes: Integers | None = None,
    device: Selector = None,
    nan_policy: NanPolicy = "propagate",
    nodata: float | None = None,
) -> Any:
    """So many dilations, and then as many erosions, which fills narrow gaps."""
    source = read_input(input)
    found = read_axes(axes, source.ndim)
    step = binary_step(_DILATION, found, structure, origin, iterations, border_value)
    recipe = Recipe(((step, step._replace(operation=_EROSION)),), nan_policy)
    return _run(source, recipe, mask, output, device, nodata)


@public
def binary_hit_or_miss(
    input: ArrayLike,
    structure1: ArrayLike | None = None,
    structure2: ArrayLike | None = None,
    output: Output = None,
    origin1: Integers = 0,
    origin2: Integers | None = None,
    *,
    axes: Integers | None = None,
    device: Selector = None,
    nan_policy: NanPolicy = "propagate",
    nodata: float | None = None,
) -> Any:
    """True where every cell under `structure1` is, and none under `structure2`."""
    source = read_input(input)
    found = read_axes(axes, source.ndim)
    hits = binary_step(_EROSION, found, structure1, origin1)
    others = hits.structure.array() == 0 if structure2 is None else structure2
    misses = binary_step(_DILATION, found, others, origin1 if origin2 is None else origin2)
    # Reflected twice, the dilation looks at the cells that an erosion would.
    recipe = Recipe(((hits,), (misses.reflected(),)), nan_policy, "term0 > term1")
    return _run(source, recipe, None, output, device, nodata)
