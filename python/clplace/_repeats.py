"""Makes a repeated call go straight to its launch.

Reading a call's arguments takes many times as long as queueing its work. So the first call is
traced. If it comes down to one launch on the very arrays that it was given, that launch is kept.
The key has the layouts of those arrays, and the types and exact values of all other arguments.
"""

import functools
import inspect
import operator
import os
import struct
import sys
import time
from collections.abc import Callable, Hashable, Sequence
from typing import Any, ParamSpec, TypeVar

import numpy as np

from . import _runtime, _trace
from ._array import DeviceArray, empty_beside, layout_of
from ._interrupt import QUICK_SECONDS, interruptible
from ._trace import Trace
from ._warnings import warn

P = ParamSpec("P")
T = TypeVar("T")

_MOST_REPEATS = 256
_MOST_ITEMS = 32
_MOST_BYTES = 1 << 12

# None of these equals a value of another type among them, as 1 equals True and 1.0.
_PLAIN_TYPES = frozenset((int, str, type(None)))
_bits_of = struct.Struct("d").pack  # As numbers, the two zeros are equal, and no NaN is.


class _NoKeyError(Exception):
    """An argument is large, or may change unseen."""


def _type_key(dtype: np.dtype[Any]) -> Hashable:
    """NumPy's own comparison overlooks metadata, and takes a long for a long long."""
    if dtype.kind not in "biuf" or dtype.metadata is not None:
        raise _NoKeyError
    return dtype.num, dtype.byteorder


def _value_key(value: Any) -> Hashable:
    kind: Any = type(value)
    if kind is float:
        return kind, _bits_of(value)
    if kind is bool or kind in _PLAIN_TYPES or (kind is type and issubclass(value, np.generic)):
        return kind, value
    if isinstance(value, np.dtype):
        return kind, _type_key(value)
    # NumPy may warn whenever one of its booleans, or an array of one element, serves as a number.
    is_small_array = kind is np.ndarray and value.size > 1 and value.nbytes <= _MOST_BYTES
    if is_small_array or isinstance(value, np.number):
        return kind, _type_key(value.dtype), value.shape, value.tobytes()
    raise _NoKeyError


def _argument_key(value: Any) -> Hashable:
    kind = type(value)
    if (kind is tuple or kind is list) and len(value) <= _MOST_ITEMS:
        return kind, *map(_value_key, value)
    return _value_key(value)


def _read(values: Sequence[Any], output_at: int) -> tuple[list[Hashable], list[Any], Any]:
    """The parts of a key, the arrays to read, and the array to write or None.

    A host array is read or written only if it comes first or is the output. Any other, such as a
    footprint, counts by its elements.
    """
    parts: list[Hashable] = []
    inputs, output = [], None
    for at, value in enumerate(values):
        kind = type(value)
        if kind in _PLAIN_TYPES:
            parts.append(value)
            continue
        if kind is DeviceArray:
            parts.append((_type_key(value.dtype), layout_of(value)))
        elif kind is np.ndarray and at in (0, output_at):
            # NumPy warns when this flag of a result of broadcast_arrays() is read.
            is_written = at == output_at and value.flags.writeable
            parts.append((_type_key(value.dtype), value.shape, value.strides, is_written))
        else:
            parts.append(_argument_key(value))
            continue
        if at == output_at:
            output = value
        else:
            inputs.append(value)
    return parts, inputs, output


class _Repeat:
    """It holds no array and no runtime, which must be free to go. Threads may share it."""

    def __init__(self, run: Callable[..., object], result: Any, warnings: Sequence[str]) -> None:
        self._run, self._warnings = run, warnings
        self._shape, self._dtype = result.shape, result.dtype
        self._is_on_device = type(result) is DeviceArray
        self.is_quick = False

    def __call__(self, inputs: list[Any], output: Any) -> Any:
        for message in self._warnings:
            warn(message)
        if not self._is_on_device:
            return self._run(inputs, self._dtype if output is None else output)
        return (self._queue if self.is_quick else self._queue_interruptibly)(inputs, output)

    def _queue(self, inputs: list[DeviceArray], output: Any) -> Any:
        """As in _small.py, a call that has just been quick is not handed to another thread."""
        self.is_quick, start = False, time.perf_counter()
        if output is None:
            output = empty_beside(inputs, self._shape, self._dtype)
        self._run(output._runtime, [array._handle for array in inputs], [output._handle])
        self.is_quick = time.perf_counter() - start < QUICK_SECONDS
        return output

    _queue_interruptibly = interruptible(output="output")(_queue)


# Each use of the dictionary is atomic. A forked process computes in another way.
_repeats: dict[Hashable, _Repeat] = {}
os.register_at_fork(after_in_child=_repeats.clear)


def _are_same(noted: Sequence[object], arrays: Sequence[Any]) -> bool:
    given = [array._handle if type(array) is DeviceArray else array for array in arrays]
    return len(noted) == len(given) and all(map(operator.is_, noted, given))


def _keep(key: Hashable, trace: Trace, inputs: list[Any], output: Any, result: Any) -> None:
    launch = trace.only_launch
    if (
        launch is not None
        and (output is None or output is result)
        and _are_same(launch.inputs, inputs)
        and _are_same(launch.outputs, [result])
        and result.size
    ):
        if len(_repeats) >= _MOST_REPEATS:
            _repeats.clear()
        _repeats[key] = _Repeat(launch.run, result, trace.warnings)


def repeatable(output: str = "") -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Marks a function whose launch depends on nothing but its arguments.

    It may touch the elements of its arrays only through launches that _trace.py is told of.
    `output` names the parameter through which a caller can give an array to write.
    """

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        parameters = inspect.signature(function).parameters.values()
        names = [each.name for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]
        position = names.index(output) if output in names else sys.maxsize

        @functools.wraps(function)
        def wrapper(*args: P.args, **kwargs: P.kwargs) -> Any:
            # An outer call must see every launch, and a second run on the CPU moves arrays.
            if _trace.current.get() or _runtime.is_on_cpu():
                return function(*args, **kwargs)
            keywords = tuple(kwargs)
            output_at = position if position < len(args) else -1
            if output in kwargs:
                output_at = len(args) + keywords.index(output)
            try:
                parts, inputs, target = _read((*args, *kwargs.values()), output_at)
                key = function, keywords, *parts
            except _NoKeyError:
                key = None
            if key is None:
                return function(*args, **kwargs)
            if repeat := _repeats.get(key):
                return repeat(inputs, target)
            token = _trace.current.set(trace := Trace())
            try:
                result = function(*args, **kwargs)
            finally:
                _trace.current.reset(token)
            _keep(key, trace, inputs, target, result)
            return result

        return wrapper

    return decorate
