"""Runs a job on arrays in memory or on a device."""

from ctypes import byref
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _elementwise, _native
from .._array import Array, DeviceArray, as_operand, as_target, empty_beside, handle_of, runtime_of
from .._errors import check
from .._handle import TYPE_CODES, Handle, stored_type, wrap
from .._interrupt import interruptible
from .._native import lib, to_c_text
from ._job import Chain, Job, Total


class Cells(NamedTuple):
    """An array as the library takes it, and the mask of its missing cells."""

    array: Array
    mask: NDArray[np.bool_] | None = None


@interruptible(output="output")
def run(job: Job, source: Array, output: Array | np.dtype[Any]) -> Array:
    """`output` is the array to write, or the type of a new one."""
    read = _to_read(source)
    if isinstance(output, np.dtype):
        output = _new_output(source, read.array, output)
    written = _to_write(as_target(output))
    if job.total is None:
        _filter(job, job.chains[0], read, written)
    else:
        _filter_total(job, read, written)
    _finish(output, written)
    return output


def _new_output(source: Array, operand: Array, dtype: np.dtype[Any]) -> Array:
    if not isinstance(source, np.ndarray):
        return empty_beside([operand], source.shape, dtype)
    # In the input's order, the library need not transpose.
    data = np.empty(source.shape, dtype, "F" if source.flags.f_contiguous else "C")
    if not isinstance(source, np.ma.MaskedArray):
        return data
    return np.ma.MaskedArray(data, fill_value=source.fill_value if dtype == source.dtype else None)


def _with_an_axis(array: NDArray[Any]) -> NDArray[Any]:
    return array if array.ndim else array[np.newaxis]


def _to_read(source: Array) -> Cells:
    if isinstance(source, DeviceArray):
        return Cells(as_operand(source))
    data = as_operand(_with_an_axis(np.asarray(source)))
    mask = getattr(source, "mask", np.ma.nomask)
    return Cells(data, None if mask is np.ma.nomask else _with_an_axis(np.asarray(mask)))


def _to_write(output: Array) -> Cells:
    if isinstance(output, DeviceArray):
        return Cells(output)
    data = _with_an_axis(np.asarray(output))
    if data.dtype not in TYPE_CODES:
        data = data.view(stored_type(data.dtype))  # _finish() mends the bytes
    is_masked = isinstance(output, np.ma.MaskedArray)
    return Cells(data, np.empty_like(data, dtype=bool) if is_masked else None)


def _finish(output: Array, written: Cells) -> None:
    if output.dtype.kind == "b":
        data = np.asarray(written.array)
        np.copyto(data.view(bool), data, casting="unsafe")  # True must be stored as 1
    elif not output.dtype.isnative:
        np.asarray(written.array).byteswap(inplace=True)
    if written.mask is not None and isinstance(output, np.ma.MaskedArray):
        output.mask = written.mask.reshape(output.shape)


def _filter(job: Job, chain: Chain, read: Cells, written: Cells) -> None:
    handles: list[Handle] = []
    steps = b"".join([bytes(step.to_c(handles)) for step in chain])
    options = _native.default(_native.FilterOptions)
    options.device = to_c_text(job.device)
    options.nan_policy = job.nan_policy
    for name, mask in (("input_mask", read.mask), ("output_mask", written.mask)):
        if mask is not None:
            handles.append(wrap(mask.view(np.uint8)))
            setattr(options, name, handles[-1].value)
    runtime = runtime_of(read.array, written.array)
    if read.array.size:  # an empty array needs no device
        runtime.start()
    arrays = handle_of(read.array), handle_of(written.array)
    check(lib.clplace_filter(runtime.pointer, steps, len(chain), *arrays, byref(options), None))


def _filter_total(job: Job, read: Cells, written: Cells) -> None:
    """The terms are real numbers, with NaN where missing, so that only the total is rounded."""
    dtype = np.result_type(np.float32, read.array.dtype, written.array.dtype)
    combine = np.hypot if job.total is Total.MAGNITUDE else np.add
    total = term = empty_beside([read.array], read.array.shape, dtype)
    for index, chain in enumerate(job.chains):
        if index == 1:
            term = empty_beside([read.array], read.array.shape, dtype)
        _filter(job, chain, read, Cells(term))
        if index > 0:
            _elementwise.apply(combine, total, term, out=total, device=job.device)
    if job.total is Total.MAGNITUDE and len(job.chains) == 1:
        _elementwise.apply(np.absolute, total, out=total, device=job.device)
    _filter(job, [job.last], Cells(total), written)
