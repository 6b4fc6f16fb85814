"""Runs a recipe on arrays in memory or on a device."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._array import (
    Array,
    DeviceArray,
    as_elements,
    as_operand,
    as_target,
    empty_beside,
    handle_of,
    runtime_of,
    strides_of,
)
from ._handle import TYPE_CODES, Handle, stored_type, wrap
from ._prepared import Layout, Recipe, job_for
from ._runtime import Selector


class Cells(NamedTuple):
    """An array as the library takes it, and the mask of its missing cells."""

    array: Array
    mask: NDArray[np.bool_] | None = None

    def handles(self) -> list[Handle]:
        handle = handle_of(self.array)
        return [handle] if self.mask is None else [handle, wrap(self.mask.view(np.uint8))]


def new_output(source: Array, read: Cells, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    """An array of the same kind as `source`, which to_read() has made into `read`."""
    if not isinstance(source, np.ndarray):
        return empty_beside([read.array], shape, dtype)
    # In the input's order, the library need not transpose.
    data = np.empty(shape, dtype, "F" if source.flags.f_contiguous else "C")
    if not isinstance(source, np.ma.MaskedArray):
        return data
    keeps_type = dtype.newbyteorder("=") == source.dtype.newbyteorder("=")
    return np.ma.MaskedArray(data, fill_value=source.fill_value if keeps_type else None)


def _with_an_axis(array: NDArray[Any]) -> NDArray[Any]:
    return array if array.ndim else array[np.newaxis]


def to_read(source: Array) -> Cells:
    if isinstance(source, DeviceArray):
        return Cells(as_elements(source))
    data = as_operand(_with_an_axis(np.asarray(source)))
    mask = getattr(source, "mask", np.ma.nomask)
    return Cells(data, None if mask is np.ma.nomask else _with_an_axis(np.asarray(mask)))


def _to_write(output: Array) -> Cells:
    if isinstance(output, DeviceArray):
        return Cells(output if output.ndim else output[np.newaxis])
    data = _with_an_axis(np.asarray(output))
    if data.dtype not in TYPE_CODES:
        data = data.view(stored_type(data.dtype))  # _finish() converts the bytes afterwards.
    is_masked = isinstance(output, np.ma.MaskedArray)
    return Cells(data, np.empty_like(data, dtype=bool) if is_masked else None)


def _finish(output: Array, written: Cells) -> None:
    if output.dtype.kind == "b" and isinstance(output, DeviceArray):
        np.not_equal(as_operand(output), 0, out=output)  # type: ignore[call-overload]
    elif output.dtype.kind == "b":
        data = np.asarray(written.array)
        np.minimum(data, 1, out=data)  # True must be stored as 1.
    elif not output.dtype.isnative:
        np.asarray(written.array).byteswap(inplace=True)
    if written.mask is not None and isinstance(output, np.ma.MaskedArray):
        output.mask = written.mask.reshape(output.shape)


def run(
    recipe: Recipe,
    read: Cells,
    targets: Sequence[Array],
    device: Selector,
    window: Sequence[range],
    second: Cells | None = None,
) -> None:
    """With a `window`, which has a range for each axis, the targets cover only that part."""
    written = [_to_write(as_target(target)) for target in targets]
    source, first = read.array, written[0].array
    inputs, outputs = read.handles(), [handle for cells in written for handle in cells.handles()]
    inputs += second.handles() if second else []
    start = tuple(indices.start for indices in window) if window else None
    masks = read.mask is not None, written[0].mask is not None
    layout = Layout(
        source.dtype, source.shape, strides_of(source), first.dtype, first.shape, start, masks
    )
    job = job_for(recipe, layout, inputs, outputs)
    runtime = runtime_of(source, first)
    if source.size:  # An empty array needs no device.
        runtime.start()
    job.run(runtime, inputs, outputs, device)
    for target, cells in zip(targets, written, strict=True):
        _finish(target, cells)
