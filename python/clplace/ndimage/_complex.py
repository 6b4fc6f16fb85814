"""Runs a weighted filter of complex cells or weights as one for each plane of the result."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._array import DeviceArray
from .._kinds import is_lazy
from .._runtime import Selector
from .._warnings import warn
from ._recipe import COPY, Pattern, Recipe, Second, Step

_LINEAR = ("gaussian", "uniform", "correlate", "convolve")

# It takes a recipe, its output or that one's type, a device, the input, and any second input.
Start = Callable[[Recipe, Any, Selector, Any, Any], Any]


def plane_type(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return np.empty(0, dtype).real.dtype if dtype.kind == "c" else dtype


def is_needed(recipe: Recipe, source: Any) -> bool:
    """Refuses a complex cval that has no complex cells to go with."""
    if source.dtype.kind == "c":
        return True
    for step in recipe.steps():
        if isinstance(step, Step) and step.has_complex_cval():
            raise TypeError(f"cval is {step.cval}, but the input is real")
        if isinstance(step, Step) and step.has_complex_weights():
            return True
    return False


def read_output(given: object, target: Any) -> Any:
    """`target` is what a real filter would write: an array, or the type of a new one."""
    if isinstance(target, np.dtype) and not isinstance(given, str):
        if given is not None and target.kind != "c":
            warn("promoting specified output dtype to complex")
        return np.promote_types(target, np.complex64)
    if getattr(target, "dtype", target).kind != "c":
        raise RuntimeError("output must have complex dtype")
    return target


def _on_plane(step: Any, plane: str) -> Step:
    """The step for the input's "real" or "imag" plane."""
    if step != COPY and step.operation not in _LINEAR:
        raise TypeError("complex types are supported only by weighted filters and derivatives")
    found: Step = step._replace(cval=repr(getattr(complex(step.cval), plane)))
    return found


def _recipe_for(recipe: Recipe, plane: str) -> Recipe:
    chains = tuple(tuple(_on_plane(step, plane) for step in chain) for chain in recipe.chains)
    return recipe._replace(chains=chains)


def _plane_jobs(recipe: Recipe, source: Any) -> list[tuple[Recipe, Any, Any]]:
    """The recipe, the input and the second input of the result's real and its imaginary plane."""
    step = recipe.steps()[0]
    if not (isinstance(step, Step) and step.weights and step.has_complex_weights()):
        planes = ("real", "imag")
        return [(_recipe_for(recipe, plane), getattr(source, plane), None) for plane in planes]
    weights = step.weights.array()
    weights = weights.conj() if step.operation == "correlate" else weights

    def term(part: NDArray[Any], plane: str) -> tuple[Step]:
        return (_on_plane(step, plane)._replace(weights=Pattern.of(part)),)

    if source.dtype.kind != "c":
        parts = (weights.real, weights.imag)
        return [(recipe._replace(chains=(term(part, "real"),)), source, None) for part in parts]
    product = recipe._replace(total="term0 + term1", second=Second(starts_chain=True))
    return [
        (product._replace(chains=(term(a, "real"), term(b, "imag"))), source.real, source.imag)
        for a, b in ((weights.real, -weights.imag), (weights.imag, weights.real))
    ]


def _joined(real: Any, imag: Any, result_type: np.dtype[Any]) -> Any:
    cells = np.empty(real.shape, result_type)
    cells.real, cells.imag = real, imag
    if isinstance(real, np.ma.MaskedArray):
        return np.ma.MaskedArray(cells, np.ma.getmaskarray(real) | np.ma.getmaskarray(imag))
    return cells


def _with_whole_holes(cells: Any) -> Any:
    """A cell is missing if either plane is NaN, and NumPy stores a plain NaN in only one."""
    if is_lazy(cells):
        return cells.map_blocks(_with_whole_holes, meta=cells._meta)
    is_half_missing = np.isnan(np.asarray(cells).real) != np.isnan(np.asarray(cells).imag)
    if is_half_missing.any():
        cells = cells.copy()
        np.asarray(cells)[is_half_missing] = complex(np.nan, np.nan)
    return cells


def _write(start: Start, recipe: Recipe, output: Any, device: Selector, source: Any) -> None:
    # The imaginary plane may need cells that the real one has overwritten.
    jobs = _plane_jobs(recipe, source.copy() if np.may_share_memory(source, output) else source)
    cells = np.asarray(output)
    planes: list[Any] = [cells.real, cells.imag]
    is_masked = isinstance(output, np.ma.MaskedArray)
    planes = [np.ma.MaskedArray(plane) if is_masked else plane for plane in planes]
    for (part, first, second), plane in zip(jobs, planes, strict=True):
        start(part, plane, device, first, second)
    if is_masked:
        output.mask = planes[0].mask | planes[1].mask


def run(start: Start, recipe: Recipe, output: Any, device: Selector, source: Any) -> Any:
    """`output` is the array to write, or the type of a new one."""
    if isinstance(source, DeviceArray):
        raise TypeError("a device array cannot be complex; use numpy.asarray() on the input")
    if recipe.nodata is not None:
        raise ValueError("a complex filter takes no nodata; use a masked array or NaN")
    if source.dtype.kind == "c" and recipe.nan_policy != "propagate":
        source = _with_whole_holes(source)
    if is_lazy(source):
        real, imag = (
            start(part, plane_type(output), device, first, second)
            for part, first, second in _plane_jobs(recipe, source)
        )
        return real.map_blocks(_joined, imag, output, meta=source._meta.astype(output))
    if isinstance(output, np.dtype):
        output = np.empty_like(source, output)
    _write(start, recipe, output, device, source)
    return output
