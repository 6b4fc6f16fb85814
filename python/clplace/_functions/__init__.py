"""NumPy's functions on device arrays. One that is not here is refused, not run on the host."""

import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np

from .._array import DeviceArray
from . import _arranging, _creation, _elements, _reductions
from ._base import not_offered
from ._storing import assign, convert
from ._ufuncs import call_ufunc

__all__ = ["assign", "call_function", "call_ufunc", "convert"]

# An older NumPy lacks some of the names.
_FUNCTIONS: dict[Any, Callable[..., Any]] = {
    getattr(np, name): function
    for module in (_arranging, _creation, _elements, _reductions)
    for name, function in module.OFFERED.items()
    if hasattr(np, name)
}

# These look only at types and shapes.
_DESCRIPTIONS = {np.shape, np.ndim, np.size, np.result_type, np.iscomplexobj, np.isrealobj}


def _describe(function: Any, arguments: Sequence[Any], options: Mapping[str, Any]) -> Any:
    def stand_in(value: Any) -> Any:
        if not isinstance(value, DeviceArray):
            return value
        return np.broadcast_to(np.zeros((), value.dtype), value.shape)

    return function(*map(stand_in, arguments), **{k: stand_in(v) for k, v in options.items()})


def call_function(
    function: Any, types: Collection[type], arguments: Sequence[Any], options: Mapping[str, Any]
) -> Any:
    if not all(issubclass(kind, DeviceArray | np.ndarray) for kind in types):
        return NotImplemented
    if function in _DESCRIPTIONS:
        return _describe(function, arguments, options)
    name = f"{function.__module__}.{function.__name__}"
    if function not in _FUNCTIONS:
        raise not_offered(name)
    try:
        return _FUNCTIONS[function](*arguments, **options)
    except TypeError:
        try:
            inspect.signature(_FUNCTIONS[function]).bind(*arguments, **options)
        except TypeError as error:
            raise not_offered(f"this form of {name} ({error})") from None
        raise
