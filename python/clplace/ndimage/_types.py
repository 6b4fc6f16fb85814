"""The annotations that the filters share."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, Concatenate, Literal, ParamSpec, Protocol, cast, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from .._array import Array, DeviceArray
from .._kinds import Lazy, is_labelled
from .._repeats import repeatable
from . import _labelled

P = ParamSpec("P")

Integers = int | Sequence[int]
Reals = float | Sequence[float]
Radii = int | Sequence[int | None] | None
Modes = str | Sequence[str]
Output = Array | DTypeLike | None
NanPolicy = Literal["propagate", "omit", "fill"]


class Filter(Protocol[P]):
    """Tells a type checker that the result is of the input's kind. A DataArray counts as Lazy."""

    @overload
    def __call__(self, input: DeviceArray, *args: P.args, **kwargs: P.kwargs) -> DeviceArray: ...
    @overload
    def __call__(self, input: Lazy, *args: P.args, **kwargs: P.kwargs) -> Any: ...
    @overload
    def __call__(self, input: ArrayLike, *args: P.args, **kwargs: P.kwargs) -> NDArray[Any]: ...


FILTERS: dict[str, Callable[..., Any]] = {}  # The functions that run on a device, by name.


def public(function: Callable[Concatenate[ArrayLike, P], Any]) -> Filter[P]:
    """Lets the function take a DataArray too."""
    on_cells = repeatable(output="output")(function)

    @functools.wraps(function)
    def call(input: ArrayLike, *args: P.args, **kwargs: P.kwargs) -> Any:
        if type(input) is np.ndarray or type(input) is DeviceArray:
            return on_cells(input, *args, **kwargs)
        if is_labelled(input):
            return _labelled.call(function, input, args, kwargs)
        return function(input, *args, **kwargs)

    call.__module__ = "clplace.ndimage"  # Pickles then refer to it by its public name.
    FILTERS[function.__name__] = call
    return cast(Filter[P], call)
