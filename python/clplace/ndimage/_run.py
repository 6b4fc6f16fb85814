"""Runs a filter's recipe now, or lays it out for Dask."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from .. import _cells
from .._array import Array
from .._interrupt import interruptible
from .._runtime import Selector
from ._recipe import Recipe


@interruptible(output="output")
def run_now(
    recipe: Recipe,
    output: Array | np.dtype[Any],
    device: Selector,
    source: Array,
    window: Sequence[range] = (),
) -> Array:
    """`output` is the array to write, or the type of a new one.

    With a `window`, which has a range for each axis, the output covers only that part of `source`.
    """
    read = _cells.to_read(source)
    if isinstance(output, np.dtype):
        shape = tuple(map(len, window)) if window else source.shape
        output = _cells.new_output(source, read, shape, output)
    _cells.run(recipe, read, (output,), device, window)
    return output


def run_later(recipe: Recipe, dtype: np.dtype[Any], device: Selector, source: Any) -> Any:
    from .. import _blocks  # It needs Dask, which is optional.

    run = partial(run_now, recipe, dtype, device)
    meta = run(_blocks.no_cells_like(source))
    if source.size == 0:
        return source.astype(dtype)
    return _blocks.lay_out(run, recipe, source).as_array(meta)
