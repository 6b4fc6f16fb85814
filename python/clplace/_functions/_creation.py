"""New device arrays, which lie beside their models."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .._array import DeviceArray, empty_beside
from .._interrupt import interruptible
from ._storing import store


@interruptible()
def empty(model: DeviceArray, shape: Sequence[int], dtype: np.dtype[Any]) -> Any:
    return empty_beside([model], shape, dtype)


def empty_like(prototype: DeviceArray, dtype: Any = None, *, shape: Any = None) -> Any:
    extents = prototype.shape if shape is None else shape if np.iterable(shape) else [shape]
    kind = prototype.dtype if dtype is None else np.dtype(dtype)
    return empty(prototype, [operator.index(extent) for extent in extents], kind)


def full_like(a: DeviceArray, fill_value: Any, dtype: Any = None, *, shape: Any = None) -> Any:
    array = empty_like(a, dtype, shape=shape)
    store(array, fill_value)
    return array


def zeros_like(a: DeviceArray, dtype: Any = None, *, shape: Any = None) -> Any:
    return full_like(a, 0, dtype, shape=shape)


def ones_like(a: DeviceArray, dtype: Any = None, *, shape: Any = None) -> Any:
    return full_like(a, 1, dtype, shape=shape)


def copy(a: DeviceArray) -> DeviceArray:
    return a.copy()


OFFERED: dict[str, Callable[..., Any]] = {
    "empty_like": empty_like,
    "full_like": full_like,
    "zeros_like": zeros_like,
    "ones_like": ones_like,
    "copy": copy,
    "astype": DeviceArray.astype,
}
