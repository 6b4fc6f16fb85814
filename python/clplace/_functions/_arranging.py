"""The functions that move elements without changing them."""

import itertools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .._array import DeviceArray
from .._formula import as_number_or_array
from .._indexing import Axes, axes_of, axis_of
from ._base import not_offered
from ._creation import empty, empty_like
from ._storing import store

_PAD_MODES = ("constant", "edge", "reflect", "symmetric", "wrap", "empty")


def _along(array: DeviceArray, axis: int, part: slice) -> Any:
    return array[(*[slice(None)] * axis, part)]


def _outline(array: Any) -> Any:
    """NumPy works out shapes on this, which takes no memory."""
    return np.broadcast_to(False, np.shape(array))


def reshape(a: DeviceArray, shape: Any) -> DeviceArray:
    return a.reshape(shape)


def transpose(a: DeviceArray, axes: Any = None) -> DeviceArray:
    return a.transpose(axes)


def squeeze(a: DeviceArray, axis: Any = None) -> DeviceArray:
    return a.reshape(_outline(a).squeeze(axis).shape)


def expand_dims(a: Any, axis: Any) -> Any:
    return a.reshape(np.expand_dims(_outline(a), axis).shape)


def swapaxes(a: DeviceArray, axis1: int, axis2: int) -> DeviceArray:
    first, second = axis_of(axis1, a.ndim), axis_of(axis2, a.ndim)
    return a.transpose([{first: second, second: first}.get(axis, axis) for axis in range(a.ndim)])


def flip(m: DeviceArray, axis: Axes = None) -> Any:
    axes = axes_of(axis, m.ndim)
    return m[tuple(slice(None, None, -1 if own in axes else 1) for own in range(m.ndim))]


def concatenate(arrays: Sequence[Any], axis: int | None = 0) -> Any:
    parts: list[Any] = [as_number_or_array(array) for array in arrays]
    parts = [np.ravel(part) for part in parts] if axis is None else parts
    if len({np.ndim(part) for part in parts}) > 1 or np.ndim(parts[0]) == 0:
        raise ValueError("the arrays must have the same number of axes, and at least one")
    axis = axis_of(axis or 0, parts[0].ndim)
    if len({part.shape[:axis] + part.shape[axis + 1 :] for part in parts}) > 1:
        raise ValueError(f"the arrays' shapes may differ only along axis {axis}")
    ends = list(itertools.accumulate(part.shape[axis] for part in parts))
    shape = (*parts[0].shape[:axis], ends[-1], *parts[0].shape[axis + 1 :])
    model = next(part for part in parts if isinstance(part, DeviceArray))
    joined = empty(model, shape, np.result_type(*(part.dtype for part in parts)))
    for part, end in zip(parts, ends, strict=True):
        store(_along(joined, axis, slice(end - part.shape[axis], end)), part)
    return joined


def stack(arrays: Sequence[Any], axis: int = 0) -> Any:
    return concatenate([np.expand_dims(array, axis) for array in arrays], axis)


def roll(a: DeviceArray, shift: Any, axis: Any = None) -> Any:
    if axis is None:
        return roll(a.ravel(), shift, 0).reshape(a.shape)
    shifts = [0] * a.ndim
    for amount, own in np.broadcast(shift, axis):
        shifts[axis_of(own, a.ndim)] += operator.index(amount)
    # Along each axis there are up to two pieces, each a slice of the result and one of `a`.
    pieces = []
    for amount, extent in zip(shifts, a.shape, strict=True):
        cut = amount % max(extent, 1)
        wrapped = [(slice(cut), slice(extent - cut, None))] if cut else []
        pieces.append([(slice(cut, None), slice(extent - cut)), *wrapped])
    rolled = empty_like(a)
    for piece in itertools.product(*pieces):
        rolled[tuple(pair[0] for pair in piece)] = a[tuple(pair[1] for pair in piece)]
    return rolled


def _continue(line: Any, extent: int, mode: str, value: Any) -> None:
    """Fills what follows the first `extent` indices of the first axis."""
    if mode == "constant" or mode == "edge" or extent == 1:
        line[extent:] = value if mode == "constant" else line[extent - 1 : extent]
        return
    filled = period = extent
    if mode != "wrap":
        mirrored = line[: extent - (mode == "reflect")][::-1]
        period, filled = 2 * len(mirrored), min(extent + len(mirrored), len(line))
        line[extent:filled] = mirrored[: filled - extent]
    while filled < len(line):
        shift = filled - filled % period
        end = min(filled + shift, len(line))
        line[filled:end] = line[filled - shift : end - shift]
        filled = end


def pad(
    array: DeviceArray, pad_width: Any, mode: Any = "constant", *, constant_values: Any = None
) -> Any:
    if mode not in _PAD_MODES:
        raise not_offered(f"numpy.pad with the mode {mode!r}")
    if mode != "constant" and constant_values is not None:
        raise ValueError(f"the mode {mode!r} takes no constant_values")
    pairs = np.broadcast_to(np.asarray(pad_width), (array.ndim, 2)).tolist()
    widths = [(operator.index(before), operator.index(after)) for before, after in pairs]
    if any(min(pair) < 0 for pair in widths):
        raise ValueError("pad_width cannot be negative")
    given = np.asarray(0 if constant_values is None else constant_values)
    values = np.broadcast_to(given, (array.ndim, 2)).tolist()
    inside = [slice(pair[0], pair[0] + n) for pair, n in zip(widths, array.shape, strict=True)]
    shape = [part.stop + after for part, (_, after) in zip(inside, widths, strict=True)]
    padded = empty_like(array, shape=shape)
    padded[tuple(inside)] = array
    for axis, extent in enumerate(array.shape if mode != "empty" else ()):
        if extent == 0 and mode != "constant" and any(widths[axis]):
            raise ValueError(f"the mode {mode!r} cannot extend the empty axis {axis}")
        line = swapaxes(padded, 0, axis)
        sides = line[: inside[axis].stop][::-1], line[inside[axis].start :]
        for side, value in zip(sides, values[axis], strict=True):
            if len(side) > extent:
                _continue(side, extent, mode, value)
    return padded


OFFERED: dict[str, Callable[..., Any]] = {
    "reshape": reshape,
    "ravel": DeviceArray.ravel,
    "transpose": transpose,
    "squeeze": squeeze,
    "expand_dims": expand_dims,
    "swapaxes": swapaxes,
    "flip": flip,
    "concatenate": concatenate,
    "stack": stack,
    "roll": roll,
    "pad": pad,
}
