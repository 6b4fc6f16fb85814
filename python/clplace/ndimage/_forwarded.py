"""Hands the functions that do not run on a device to scipy."""

import functools
import importlib
from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any

from .._array import DeviceArray
from .._kinds import is_labelled, is_lazy
from ._labelled import label_scipys

# The names of the functions whose results lie where the input's cells do start with these.
_ON_THE_INPUTS_GRID = ("binary_", "distance_", "generic_", "spline_", "vectorized_", "watershed_")


def _scipys_module() -> ModuleType | None:
    try:
        return importlib.import_module("scipy.ndimage")
    except ModuleNotFoundError as error:
        if error.name not in ("scipy", "scipy.ndimage"):
            raise
        return None


def scipys_names() -> list[str]:
    return getattr(_scipys_module(), "__all__", [])


def _check_on_host(name: str, values: Iterable[object]) -> None:
    """scipy would quietly copy a device array to the host, or compute a whole Dask array."""
    for value in values:
        cells: Any = value
        cells = cells.data if is_labelled(cells) else cells
        if isinstance(cells, DeviceArray) or is_lazy(cells):
            kind = "a Dask array" if is_lazy(cells) else "a device array"
            raise TypeError(
                f"{name} runs in scipy, which takes only host arrays; use numpy.asarray() on {kind}"
            )
        # A list of arrays is how coordinates are given. A list of numbers is not worth a search.
        if (
            isinstance(cells, list | tuple)
            and cells
            and hasattr(cells[0], "ndim")
            and cells[0].ndim
        ):
            _check_on_host(name, cells)


def forwarder(name: str) -> Callable[..., Any]:
    """Without scipy, the function still exists, so that `import *` works. Calling it raises."""
    original = getattr(_scipys_module(), name, None)

    def forward(*args: Any, **kwargs: Any) -> Any:
        if original is None:
            raise ImportError(
                f"clplace.ndimage.{name} runs in scipy, which is not installed or lacks it",
                name="scipy",
            )
        _check_on_host(name, (*args, *kwargs.values()))
        result = original(*args, **kwargs)
        source = args[0] if args else kwargs.get("input")
        is_kept = is_labelled(source) and (name == "label" or name.startswith(_ON_THE_INPUTS_GRID))
        return label_scipys(source, result) if is_kept else result

    if original is not None:
        functools.update_wrapper(forward, original)
    forward.__module__ = "clplace.ndimage"  # Pickles then refer to it by its public name.
    forward.__name__ = forward.__qualname__ = name
    return forward
