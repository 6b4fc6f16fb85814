"""What NumPy's indices and axes mean, apart from any array."""

import operator
from collections.abc import Iterable
from typing import Any, NamedTuple, SupportsIndex

import numpy as np

from ._numpy import normalize_axis_index

Axes = SupportsIndex | Iterable[SupportsIndex] | None


class Selection(NamedTuple):
    """The indices that a key keeps along each axis, and the shape that it gives them."""

    ranges: tuple[range, ...]
    shape: tuple[int, ...]


def axis_of(axis: SupportsIndex, ndim: int) -> int:
    return int(normalize_axis_index(operator.index(axis), ndim))


def axes_of(axes: Any, ndim: int) -> tuple[int, ...]:
    """`axes` is one axis, several, or None for all."""
    given = range(ndim) if axes is None else axes if np.iterable(axes) else [axes]
    found = tuple(axis_of(axis, ndim) for axis in given)
    if len(set(found)) < len(found):
        raise ValueError(f"an axis is repeated in {axes}")
    return found


def parts_of(key: object) -> tuple[Any, ...]:
    return key if isinstance(key, tuple) else (key,)


def _position(part: object, extent: int) -> int:
    if isinstance(part, bool) or not isinstance(part, int | np.integer):
        raise IndexError(
            "a device array takes only integers, slices, None and Ellipsis as indices; "
            "use numpy.where(), or read it with numpy.asarray()"
        )
    if not -extent <= part < extent:
        raise IndexError(f"index {part} is out of bounds for an axis of size {extent}")
    return int(part) % extent


def _without_ellipsis(parts: tuple[Any, ...], ndim: int) -> list[Any]:
    places = [place for place, part in enumerate(parts) if part is Ellipsis] or [len(parts)]
    count = sum(part is not None and part is not Ellipsis for part in parts)
    if len(places) > 1:
        raise IndexError("an index can have only one Ellipsis")
    if count > ndim:
        raise IndexError(f"{count} indices are given for an array of {ndim} axes")
    return [*parts[: places[0]], *[slice(None)] * (ndim - count), *parts[places[0] + 1 :]]


def select(key: object, shape: tuple[int, ...]) -> Selection:
    ranges: list[range] = []
    kept: list[int] = []
    for part in _without_ellipsis(parts_of(key), len(shape)):
        if part is None:
            kept.append(1)
        elif isinstance(part, slice):
            ranges.append(range(shape[len(ranges)])[part])
            kept.append(len(ranges[-1]))
        else:
            position = _position(part, shape[len(ranges)])
            ranges.append(range(position, position + 1))
    return Selection(tuple(ranges), tuple(kept))
