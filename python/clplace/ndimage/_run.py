"""Runs a filter's recipe now, or lays it out for Dask."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from .. import _cells
from .._array import Array
from .._errors import DeviceError
from .._interrupt import interruptible
from .._kinds import is_lazy
from .._runtime import Selector
from . import _rounds
from ._recipe import COPY, Recipe


def _is_apart(output: Array, *inputs: Array | None) -> bool:
    """Whether a job that has failed is sure to have left its inputs as they were."""
    arrays: list[Any] = [array for array in inputs if array is not None]
    return all(isinstance(array, np.ndarray) for array in (output, *arrays)) and not any(
        np.may_share_memory(array, np.asarray(output)) for array in arrays
    )


@interruptible(output="output")
def run_now(
    recipe: Recipe,
    output: Array | np.dtype[Any],
    device: Selector,
    source: Array,
    window: Sequence[range] = (),
    second: Array | None = None,
) -> Array:
    """`output` is the array to write, or the type of a new one.

    With a `window`, which has a range for each axis, the output covers only that part of `source`.
    """
    read = _cells.to_read(source)
    if isinstance(output, np.dtype):
        shape = tuple(map(len, window)) if window else source.shape
        output = _cells.new_output(source, read, shape, output)
    other = None if second is None else _cells.to_read(second)
    if other:
        recipe = recipe.with_second(other.array.dtype, other.mask is not None)
    if not recipe.needs_rounds():
        try:
            _cells.run(recipe, read, (output,), device, window, other)
            return output
        except DeviceError:
            # The halo of many iterations may not fit a memory limit, where that of a few does.
            if not (recipe.repeats() and _is_apart(output, source, second)):
                raise
    _rounds.run(recipe, read, (output,), device, window, other)
    return output


def run_later(
    recipe: Recipe, dtype: np.dtype[Any], device: Selector, source: Any, second: Any = None
) -> Any:
    import dask.array

    from .. import _blocks  # It needs Dask, which is optional.

    run = partial(run_now, recipe, dtype, device)
    nothing = _blocks.no_cells_like(source)
    meta = run(nothing, (), None if second is None else nothing.astype(second.dtype))
    if source.size == 0:
        return source.astype(dtype)
    seconds = []
    if second is not None:
        seconds.append(
            second
            if is_lazy(second)
            else dask.array.from_array(np.asanyarray(second), source.chunks, asarray=False)
        )
    if not recipe.needs_rounds():
        return _blocks.lay_out(run, recipe, source, *seconds).as_array(meta)
    # A change may travel from one end of an axis to the other, so a block holds those axes whole.
    whole = source.rechunk(dict.fromkeys(recipe.chains[0][0].axes, -1))
    blocks = _blocks.lay_out(run, recipe._replace(chains=((COPY,),)), whole, *seconds)
    return blocks.as_array(meta).rechunk(source.chunks)
