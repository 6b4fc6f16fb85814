"""The annotations that the filters share."""

from collections.abc import Callable, Sequence
from typing import Any, Concatenate, Literal, ParamSpec, Protocol, cast, overload

from numpy.typing import ArrayLike, DTypeLike, NDArray

from .._array import Array, DeviceArray
from .._kinds import Lazy

P = ParamSpec("P")

Integers = int | Sequence[int]
Reals = float | Sequence[float]
Radii = int | Sequence[int | None] | None
Modes = str | Sequence[str]
Output = Array | DTypeLike | None
NanPolicy = Literal["propagate", "omit", "fill"]


class Filter(Protocol[P]):
    """Tells a type checker that the result is of the input's kind."""

    @overload
    def __call__(self, input: DeviceArray, *args: P.args, **kwargs: P.kwargs) -> DeviceArray: ...
    @overload
    def __call__(self, input: Lazy, *args: P.args, **kwargs: P.kwargs) -> Any: ...
    @overload
    def __call__(self, input: ArrayLike, *args: P.args, **kwargs: P.kwargs) -> NDArray[Any]: ...


def public(function: Callable[Concatenate[ArrayLike, P], Any]) -> Filter[P]:
    function.__module__ = "clplace.ndimage"  # Pickles then refer to it by its public name.
    return cast(Filter[P], function)
