"""Runs recipes on small host arrays, where the way to the library costs more than the work.

Copying such an array takes less time than describing it through ctypes, so a call is kept with
arrays of its own. Handing a call to another thread, for the sake of Ctrl-C, takes as long as the
call itself. So one that has just been quick on the CPU is made directly.
"""

import weakref
from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native, _runtime
from ._errors import check
from ._graph import run_arguments
from ._handle import TYPE_CODES, wrap
from ._interrupt import interruptible
from ._native import lib, to_c_text
from ._prepared import Layout, Recipe, is_worth_keeping, job_for
from ._runtime import Runtime, Selector

_MOST_CELLS = 1 << 14
_MOST_CALLS = 32
_QUICK_SECONDS = 0.001


class _Call:
    """It does not hold its runtime, which must be free to go."""

    def __init__(
        self, recipe: Recipe, like: NDArray[Any], dtype: np.dtype[Any], device: Selector
    ) -> None:
        self.source = np.empty(like.shape, like.dtype)
        self.result = np.empty(like.shape, dtype)
        self.is_quick = False
        self._handles = [wrap(self.source)], [wrap(self.result)]
        self._report = _native.default(_native.Report)
        shape, strides = like.shape, self.source.strides
        layout = Layout(like.dtype, shape, strides, dtype, shape, None, (False, False))
        self._job = job_for(recipe, layout, *self._handles)
        self._arguments = run_arguments(*self._handles, device, self._report)

    def run(self, runtime: Runtime) -> None:
        check(lib.clplace_job_run(runtime.start().pointer, self._job, *self._arguments))
        self.is_quick = self._report.seconds < _QUICK_SECONDS and self._report.devices == b"cpu"

    run_interruptibly = interruptible()(run)


# A thread takes a call out while it uses it. An interrupted call is never put back.
_calls: dict[Hashable, _Call] = {}


def takes(recipe: Recipe, source: object, output: object) -> bool:
    """`output` is the array to write, or the type of a new one."""
    is_array = type(output) is np.ndarray and output.flags.writeable
    return (
        type(source) is np.ndarray
        and 0 < source.size <= _MOST_CELLS
        and source.ndim > 0
        and source.flags.c_contiguous
        and source.dtype in TYPE_CODES
        and (is_array or isinstance(output, np.dtype))
        and getattr(output, "dtype", output) in TYPE_CODES
        and is_worth_keeping(recipe)
        and not _runtime.is_forked()
    )


def run(
    recipe: Recipe, output: NDArray[Any] | np.dtype[Any], device: Selector, source: NDArray[Any]
) -> NDArray[Any]:
    runtime = _runtime.current()
    dtype = output if isinstance(output, np.dtype) else output.dtype
    key = recipe, source.shape, source.dtype, dtype, to_c_text(device), weakref.ref(runtime)
    call = _calls.pop(key, None) or _Call(recipe, source, dtype, device)
    call.source[...] = source
    (call.run if call.is_quick else call.run_interruptibly)(runtime)
    if isinstance(output, np.dtype):
        output = call.result.copy()
    else:
        output[...] = call.result
    if len(_calls) >= _MOST_CALLS:
        _calls.clear()
    _calls[key] = call
    return output
