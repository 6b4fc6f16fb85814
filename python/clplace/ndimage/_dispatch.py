"""Sorts out a filter's input and output, and sends its recipe to be run now or by Dask."""

from typing import Any, get_args

import numpy as np
from numpy.typing import ArrayLike

from .. import _runtime, _small
from .._array import DeviceArray
from .._handle import TYPE_CODES, stored_type
from .._kinds import as_source, is_lazy
from .._runtime import Selector
from . import _complex
from ._arguments import read_nodata
from ._labelled import Decoded
from ._recipe import COPY, BinaryStep, Recipe, Step
from ._run import run_later, run_now
from ._types import NanPolicy, Output

_NAN_POLICIES = get_args(NanPolicy)


def _check_type(dtype: np.dtype[Any]) -> None:
    if dtype in TYPE_CODES:
        return
    try:
        stored_type(_complex.plane_type(dtype))
    except TypeError as error:
        raise RuntimeError(str(error)) from None


def read_input(input: ArrayLike) -> Any:
    """A NumPy array, a masked array, a device array or a Dask array."""
    source = as_source(input)
    _check_type(source.dtype)
    return source


def _read_output(output: Any, source: Any) -> Any:
    """The array to write, or the type of a new one."""
    if output is None:
        return source.dtype if source.dtype.isnative else source.dtype.newbyteorder("=")
    if isinstance(output, type | np.dtype | str):
        output = np.dtype(output)
        _check_type(output)
        return output
    if is_lazy(source) or not isinstance(output, np.ndarray | DeviceArray):
        wanted = "a type, since the input is lazy" if is_lazy(source) else "an array or a type"
        raise TypeError(f"output must be {wanted}")
    if output.shape != source.shape:
        raise RuntimeError(f"the output's shape is {output.shape}, not {source.shape}")
    _check_type(output.dtype)
    return output


def check_nan_policy(nan_policy: NanPolicy) -> None:
    if not isinstance(nan_policy, str) or nan_policy not in _NAN_POLICIES:
        raise ValueError(
            f"nan_policy is {nan_policy!r}; expected one of {', '.join(_NAN_POLICIES)}"
        )


def _with_windows(recipe: Recipe) -> Recipe:
    """With no axis to filter, scipy copies."""
    if recipe.chains and all(step.axes or isinstance(step, BinaryStep) for step in recipe.steps()):
        return recipe
    chains = tuple(chain and (COPY,) for chain in recipe.chains or ((COPY,),))
    return recipe._replace(chains=chains, total=recipe.total if recipe.chains else None)


def _start(recipe: Recipe, target: Any, device: Selector, source: Any, second: Any) -> Any:
    sources: tuple[Any, ...] = (source,)
    if second is not None:
        sources, recipe = (source, second), recipe.with_second(stored_type(second.dtype), False)
    if _small.takes(recipe, sources, target) and not recipe.needs_rounds():
        return _small.run(recipe, target, device, sources)
    start = run_now if isinstance(source, np.ndarray | DeviceArray) else run_later
    return start(recipe, target, device, source, second=second)


def run_recipe(
    source: Any,
    recipe: Recipe,
    output: Output,
    device: Selector,
    nodata: float | None,
    second: Any = None,
) -> Any:
    """`second` is the array that the recipe's field of that name describes."""
    check_nan_policy(recipe.nan_policy)
    recipe, device = _with_windows(recipe), _runtime.effective(device)
    target = _read_output(output, source)
    dtype = target if isinstance(target, np.dtype) else target.dtype
    if nodata is not None:
        # A boolean has no value to spare.
        is_written = dtype.kind != "b" and not isinstance(nodata, Decoded)
        nodata = read_nodata(nodata)
        recipe = recipe._replace(nodata=nodata, output_nodata=nodata if is_written else None)
    if _complex.is_needed(recipe, source):
        target = _complex.read_output(output, target)
        return _complex.run(_start, recipe, target, device, source)
    if dtype.kind == "c" or (second is not None and second.dtype.kind == "c"):
        error = TypeError if isinstance(recipe.steps()[0], BinaryStep) else RuntimeError
        raise error("a complex output or mask is not supported for real input")
    return _start(recipe, target, device, source, second)


def run(
    source: Any,
    step: Step,
    output: Output,
    device: Selector,
    nan_policy: NanPolicy,
    nodata: float | None,
) -> Any:
    return run_recipe(source, Recipe(((step,),), nan_policy), output, device, nodata)
