"""Runs a recipe of several products now, or lays it out for Dask."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from .. import _cells
from .._array import Array, DeviceArray, empty_beside
from .._interrupt import interruptible
from .._runtime import Selector
from ._recipe import MSTP_BANDS, Broadcast, Recipe


def _stack(bands: Sequence[Any], device: Selector) -> Any:
    """Joins the bands along a new first axis."""
    if isinstance(bands[0], np.ma.MaskedArray):
        return np.ma.stack(bands)
    if isinstance(bands[0], np.ndarray):
        return np.stack(bands)
    stack: Any = empty_beside(bands, (len(bands), *bands[0].shape), bands[0].dtype)
    for index, band in enumerate(bands):
        _cells.run(Broadcast(), _cells.to_read(band), [stack[index : index + 1]], device, ())
    return stack


@interruptible()
def run_now(
    recipe: Recipe, device: Selector, source: Array, window: Sequence[range] = ()
) -> list[Any]:
    """The result of each product. With a `window`, they cover only that part of `source`."""
    read = _cells.to_read(source)
    shape = tuple(map(len, window)) if window else source.shape
    groups = [
        [
            _cells.new_output(source, read, shape, product.result_type(source.dtype))
            for _ in range(len(MSTP_BANDS) if product.has_bands else 1)
        ]
        for product in recipe.products
    ]
    _cells.run(recipe, read, [band for bands in groups for band in bands], device, window)
    return [_stack(bands, device) if len(bands) > 1 else bands[0] for bands in groups]


def _run_later(recipe: Recipe, device: Selector, source: Any) -> list[Any]:
    import dask.array

    from .. import _blocks  # It needs Dask, which is optional.

    run = partial(run_now, recipe, device)
    nothing = _blocks.no_cells_like(source)
    if source.size == 0:
        return [dask.array.from_array(empty) for empty in run(nothing.reshape(source.shape))]
    metas = run(nothing)
    return _blocks.lay_out(run, recipe, source).as_arrays(metas)


def run(recipe: Recipe, device: Selector, source: Any) -> list[Any]:
    start = run_now if isinstance(source, np.ndarray | DeviceArray) else _run_later
    return start(recipe, device, source)
