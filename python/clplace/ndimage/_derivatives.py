"""Derivatives, composed of the library's filters."""

import math
from collections.abc import Sequence
from functools import cache, reduce
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._runtime import Selector
from ._arguments import gaussian_step, per_axis, read_axes, read_axis, weights_step
from ._dispatch import read_input, run, run_recipe
from ._recipe import Chain, Recipe, Step, term_names
from ._types import Integers, Modes, NanPolicy, Output, Radii, Reals, public

_DIFFERENCE = (-1, 0, 1)

Term = tuple[Step]


@cache
def _edge_weights(ndim: int, axis: int, smoothing: tuple[int, ...]) -> ArrayLike:
    lines = [np.array(_DIFFERENCE if i == axis else smoothing, float) for i in range(ndim)]
    return reduce(np.multiply.outer, lines)


def _edge_chain(
    axis: int, smoothing: tuple[int, ...], modes: Sequence[str], cval: complex
) -> Chain:
    """A step for each axis."""
    passes = [(axis, _DIFFERENCE), *((i, smoothing) for i in range(len(modes)) if i != axis)]
    # A pass has a gain of at most 4, and could overflow where the next one cancels. So each result
    # is held at a power of two of its size, which changes no digit, until the last pass.
    scales = [*(0.25**done for done in range(len(passes))), 1.0]
    chain = []
    for (i, weights), (old, new) in zip(passes, pairwise(scales), strict=True):
        step = weights_step("correlate", [i], np.multiply(weights, new / old), modes[i], cval, 0)
        chain.append(step.with_cval_times(old))
    return tuple(chain)


def _run_edges(
    source: Any,
    axis: int,
    smoothing: tuple[int, ...],
    output: Output,
    mode: Modes,
    cval: complex,
    device: Selector,
    nan_policy: NanPolicy,
    nodata: float | None,
) -> Any:
    """A central difference along `axis`, and then `smoothing` along every other."""
    (axis,) = read_axis(axis, source.ndim)
    weights = _edge_weights(source.ndim, axis, smoothing)
    step = weights_step("correlate", range(source.ndim), weights, mode, cval, 0)
    # scipy pads with `cval` again after each axis, and each axis treats holes in its own way.
    pads = complex(step.cval) != 0 and any(name.endswith("constant") for name in step.mode)
    is_one_step = nan_policy == "propagate" and not pads
    chain = (step,) if is_one_step else _edge_chain(axis, smoothing, step.mode, cval)
    return run_recipe(source, Recipe((chain,), nan_policy), output, device, nodata)


@cache
def _second_differences(count: int) -> ArrayLike:
    """The weights 1, -2, 1 along each of `count` axes, in one array."""
    weights = np.zeros((3,) * count)
    middle = (1,) * count
    for axis in range(count):
        line: Any = (*middle[:axis], slice(None), *middle[axis + 1 :])
        weights[line] += (1, -2, 1)
    return weights


def _gaussian_terms(
    ndim: int,
    axes: Sequence[int],
    sigma: Reals,
    order: int,
    mode: Modes,
    cval: complex,
    truncate: float,
    radius: Radii,
) -> tuple[Term, ...]:
    """One derivative for each of `axes`. As in scipy, a list of modes has one for each term."""
    terms: list[Term] = []
    for axis, term_mode in zip(axes, per_axis("mode", mode, len(axes)), strict=True):
        orders = [order if other == axis else 0 for other in range(ndim)]
        step = gaussian_step(range(ndim), sigma, orders, term_mode, cval, truncate, radius)
        terms.append((step,))
    return tuple(terms)


def _second_derivative_gain(step: Step) -> float:
    """A bound on the sum of a term's absolute weights."""
    axis = step.order.index(2)
    sigma = step.sigma[axis]
    if sigma == 0:
        return 1.0
    if sigma >= 2:
        return 2 / sigma / sigma
    reach = min(step.radius[axis], 16)  # Further weights are too small to count.
    squares = (np.arange(-reach, reach + 1) / sigma) ** 2
    with np.errstate(under="ignore"):
        return float(np.average(abs(squares - 1), weights=np.exp(-squares / 2))) / sigma**2


def _headroom(terms: Sequence[Term]) -> float:
    """A power of two by which the terms' sum can exceed the input before the last one is added."""
    gains = [_second_derivative_gain(step) for (step,) in terms]
    most = max(sum(gains[:-1]), gains[-1]) if len(gains) > 1 else 0
    # Beyond the limit a term is only its middle weight, so nothing cancels it.
    return 2.0 ** min(math.ceil(math.log2(most)), 16) if most > 1 else 1.0


def _sum(terms: tuple[Term, ...], room: float, nan_policy: NanPolicy) -> Recipe:
    total = " + ".join(term_names(len(terms)))
    if room == 1:
        return Recipe(terms, nan_policy, total if len(terms) > 1 else None)
    # A narrow Gaussian's terms could overflow where they cancel, so they are scaled down.
    scaled = tuple((step.with_cval_times(1 / room),) for (step,) in terms)
    return Recipe(scaled, nan_policy, f"({total}) * {room}", before=f"x * {1 / room}")


def _magnitude(terms: tuple[Term, ...], nan_policy: NanPolicy) -> Recipe:
    """Unlike a sum of squares, hypot() neither overflows nor underflows."""
    names = term_names(len(terms))
    total = reduce("hypot({}, {})".format, names) if len(names) > 1 else "abs(term0)"
    return Recipe(terms, nan_policy, total)


@public
def sobel(
    input: ArrayLike,
    axis: int = -1,
    output: Output = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    *,
    device: Selector = None,
    nan_policy: NanPolicy = "propagate",
    nodata: float | None = None,
) -> Any:
    """A central difference along `axis`, smoothed by 1, 2, 1 along the other axes."""
    source = read_input(input)
    return _run_edges(source, axis, (1, 2, 1), output, mode, cval, device, nan_policy, nodata)


@public
def prewitt(
    input: ArrayLike,
    axis: int = -1,
    output: Output = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    *,
    device: Selector = None,
    nan_policy: NanPolicy = "propagate",
    nodata: float | None = None,
) -> Any:
    """A central difference along `axis`, smoothed by 1, 1, 1 along the other axes."""
    source = read_input(input)
    return _run_edges(source, axis, (1, 1, 1), output, mode, cval, device, nan_policy, nodata)


@public
def laplace(
    input: ArrayLike,
    output: Output = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    *,
    axes: Integers | None = None,
    device: Selector = None,
    nan_policy: NanPolicy = "propagate",
    nodata: float | None = None,
) -> Any:
    """The sum of the second differences along the axes."""
    source = read_input(input)
    found = read_axes(axes, source.ndim)
    step = weights_step("correlate", found, _second_differences(len(found)), mode, cval, 0)
    return run(source, step, output, device, nan_policy, nodata)


@public
def gaussian_laplace(
    input: ArrayLike,
    sigma: Reals,
    output: Output = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    *,
    axes: Integers | None = None,
    truncate: float = 4.0,
    radius: Radii = None,
    device: Selector = None,
    nan_policy: NanPolicy = "propagate",
    nodata: float | None = None,
) -> Any:
    """The sum of a Gaussian's second derivatives."""
    source = read_input(input)
    found = read_axes(axes, source.ndim)
    given = dict(zip(found, per_axis("sigma", sigma, len(found)), strict=True))
    sigmas = [given.get(axis, 0) for axis in range(source.ndim)]
    terms = _gaussian_terms(source.ndim, found, sigmas, 2, mode, cval, truncate, radius)
    room = _headroom(terms) if source.dtype.kind in "fc" else 1
    return run_recipe(source, _sum(terms, room, nan_policy), output, device, nodata)


@public
def gaussian_gradient_magnitude(
    input: ArrayLike,
    sigma: Reals,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    *,
    axes: Integers | None = None,
    truncate: float = 4.0,
    radius: Radii = None,
    device: Selector = None,
    nan_policy: NanPolicy = "propagate",
    nodata: float | None = None,
) -> Any:
    """The length of a Gaussian's gradient.

    As in scipy, `axes` picks the gradient's components, and `sigma` smooths every axis.
    """
    source = read_input(input)
    if source.dtype.kind == "c":
        raise TypeError("the length of a complex gradient is not supported")
    terms = _gaussian_terms(
        source.ndim, read_axes(axes, source.ndim), sigma, 1, mode, cval, truncate, radius
    )
    return run_recipe(source, _magnitude(terms, nan_policy), output, device, nodata)
