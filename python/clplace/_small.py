"""Runs recipes on small host arrays, where the way to the library costs more than the work.

Copying such an array takes less time than describing it through ctypes, so a call is kept with
arrays of its own. Handing a call to another thread, for the sake of Ctrl-C, takes as long as the
call itself. So one that has just been quick on the CPU is made directly.
"""

import weakref
from collections.abc import Hashable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native, _runtime
from ._graph import job_arrays, run_options
from ._handle import TYPE_CODES, stored_type, wrap
from ._interrupt import QUICK_SECONDS, interruptible
from ._native import to_c_text
from ._prepared import Layout, Recipe, is_worth_keeping, job_for
from ._runtime import Runtime, Selector
from ._trace import Launch, note_launch

_MOST_CELLS = 1 << 14
_MOST_CALLS = 32
_TYPES = frozenset((*TYPE_CODES, np.dtype(bool)))


class _Call:
    """It does not hold its runtime, which must be free to go."""

    def __init__(
        self, recipe: Recipe, likes: Sequence[NDArray[Any]], dtype: np.dtype[Any], device: Selector
    ) -> None:
        shape = likes[0].shape
        self.sources = [np.empty(shape, like.dtype) for like in likes]
        self.result = np.empty(shape, stored_type(dtype))
        self.is_quick = False
        read = [source.view(stored_type(source.dtype)) for source in self.sources]
        self._handles = list(map(wrap, read)), [wrap(self.result)]
        self._report = _native.default(_native.Report)
        layout = Layout(
            read[0].dtype, shape, read[0].strides, self.result.dtype, shape, None, (False, False)
        )
        self._job = job_for(recipe, layout, *self._handles)
        self._arguments = job_arrays(*self._handles), run_options(device), self._report

    def run(self, runtime: Runtime) -> None:
        self._job.launch(runtime.start(), *self._arguments)
        self.is_quick = self._report.seconds < QUICK_SECONDS and self._report.devices == b"cpu"

    run_interruptibly = interruptible()(run)


# A thread takes a call out while it uses it. An interrupted call is never put back.
_calls: dict[Hashable, _Call] = {}


def _is_in_c_order(array: NDArray[Any]) -> bool:
    """Its cells may lie apart. Rounding depends on the order of the axes, so a copy keeps it."""
    steps = array.strides
    return array.flags.c_contiguous or list(steps) == sorted(map(abs, steps), reverse=True)


def takes(recipe: Recipe, sources: Sequence[Any], output: object) -> bool:
    """`sources` have one shape. `output` is the array to write, or the type of a new one."""
    is_array = type(output) is np.ndarray and output.flags.writeable
    return (
        all(type(source) is np.ndarray and source.dtype in _TYPES for source in sources)
        and 0 < sources[0].size <= _MOST_CELLS
        and sources[0].ndim > 0
        and _is_in_c_order(sources[0])
        and (is_array or isinstance(output, np.dtype))
        and getattr(output, "dtype", output) in _TYPES
        and is_worth_keeping(recipe)
        and not _runtime.is_forked()
    )


def _run(
    recipe: Recipe,
    device: Selector,
    sources: Sequence[NDArray[Any]],
    output: NDArray[Any] | np.dtype[Any],
) -> NDArray[Any]:
    runtime, first = _runtime.current(), sources[0]
    dtype = output if isinstance(output, np.dtype) else output.dtype
    types = tuple([source.dtype for source in sources])
    key = recipe, first.shape, types, dtype, to_c_text(device), weakref.ref(runtime)
    call = _calls.pop(key, None) or _Call(recipe, sources, dtype, device)
    for copy, source in zip(call.sources, sources, strict=True):
        copy[...] = source
    (call.run if call.is_quick else call.run_interruptibly)(runtime)
    if isinstance(output, np.dtype):
        output = call.result.astype(dtype)
    else:
        output[...] = call.result
    if len(_calls) >= _MOST_CALLS:
        _calls.clear()
    _calls[key] = call
    return output


def run(
    recipe: Recipe,
    output: NDArray[Any] | np.dtype[Any],
    device: Selector,
    sources: Sequence[NDArray[Any]],
) -> NDArray[Any]:
    result = _run(recipe, device, sources, output)
    note_launch(Launch(partial(_run, recipe, device), sources, [result]))
    return result
