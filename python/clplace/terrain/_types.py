"""The annotations that the terrain functions share."""

from collections.abc import Callable, Sequence
from typing import Any, Concatenate, Literal, ParamSpec, Protocol, cast, overload

from numpy.typing import ArrayLike, NDArray

from .._array import DeviceArray
from .._kinds import Lazy
from .._repeats import repeatable

P = ParamSpec("P")

Length = float | str  # A number counts cells, and a text such as "10m" is in metres.
CellSize = float | Sequence[float] | None
Method = Literal["horn", "zevenbergen-thorne"]


class Function(Protocol[P]):
    """Tells a type checker that the result is of the input's kind. A DataArray counts as Lazy."""

    @overload
    def __call__(self, dem: DeviceArray, *args: P.args, **kwargs: P.kwargs) -> DeviceArray: ...
    @overload
    def __call__(self, dem: Lazy, *args: P.args, **kwargs: P.kwargs) -> Any: ...
    @overload
    def __call__(self, dem: ArrayLike, *args: P.args, **kwargs: P.kwargs) -> NDArray[Any]: ...


OPERATIONS: dict[str, Callable[..., Any]] = {}  # The functions that compute() takes, by name.


def public(function: Callable[Concatenate[ArrayLike, P], Any]) -> Function[P]:
    call = repeatable()(function)
    call.__module__ = "clplace.terrain"  # Pickles then refer to it by its public name.
    OPERATIONS[function.__name__] = call
    return cast(Function[P], call)
