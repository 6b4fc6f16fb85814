"""Random arrays that exist both on the host and on a device, for comparing with NumPy."""

import random
import warnings
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pytest
from formulas import KINDS, assert_close, edges

from clplace import DeviceArray, to_device

Shape = tuple[int, ...]

needs_numpy_2 = pytest.mark.skipif(np.__version__ < "2", reason="NumPy 2 gives the right answers")


class Twin(NamedTuple):
    host: Any
    device: Any

    def both(self, function: Callable[[Any], Any]) -> "Twin":
        return Twin(function(self.host), function(self.device))


class Dice(random.Random):
    def shape(self, least: int = 0, ranks: Sequence[int] = (1, 2, 2, 3, 4)) -> Shape:
        """At most one axis is long, so that its rows are read in place."""
        extents = [self.choice([least, 1, 2, 2, 3, 3, 5, 7]) for _ in range(self.choice(ranks))]
        if extents and self.random() < 0.6:
            extents[self.choice([-1, -1, 0])] = self.choice([33, 70, 300])
        return tuple(extents)

    def broadcastable(self, shape: Shape) -> Shape:
        if self.random() < 0.5:
            return shape
        return tuple(self.choice([1, n, n]) for n in shape[self.randint(0, len(shape)) :])

    def values(self, shape: Shape, kind: str, edge_share: float = 0.2) -> Any:
        generator = np.random.default_rng(self.randrange(1 << 30))
        plain = generator.uniform(
            0 if kind[0] in "ub" else -100, 2 if kind == "bool" else 100, shape
        )
        plain = np.asarray(plain if "float" in kind else np.trunc(plain)).astype(kind)
        is_edge = generator.random(shape) < edge_share
        return np.where(is_edge, generator.choice(edges(kind), shape), plain)

    def twin(self, shape: Shape, kind: str | None = None, edge_share: float = 0.2) -> Twin:
        """Most are views: with an offset, with steps of either sign, or transposed."""
        order = list(range(len(shape)))
        if self.random() < 0.25:
            self.shuffle(order)
        steps = [self.choice([1, 1, 1, 1, -1, 2]) for _ in shape]
        margins = [self.choice([0, 0, 1, 3]) for _ in shape]
        parts = list(zip([shape[axis] for axis in order], steps, margins, strict=True))
        stored = tuple(n * abs(step) + 2 * margin for n, step, margin in parts)
        host = self.values(stored, kind or self.choice(KINDS), edge_share)
        inner = tuple(slice(margin, margin + n * abs(step)) for n, step, margin in parts)
        walk = tuple(slice(None, None, step) for step in steps)
        return Twin(host, to_device(host)).both(
            lambda array: array[(*inner, ...)][(*walk, ...)].transpose(np.argsort(order))
        )

    def scalar(self) -> Any:
        """One of Python's, or one of NumPy's."""
        if self.random() < 0.6:
            return self.choice([0, 1, 2, 3, -1, 100, 300, 2**40, 0.5, -2.5, 0.1, True, np.inf])
        return self.values((), self.choice(KINDS))[()]

    def operand(self, shape: Shape) -> Twin:
        """A device array, a host array or a scalar, which broadcasts to the shape."""
        form = self.random()
        if form < 0.3:
            return Twin(*[self.scalar()] * 2)
        twin = self.twin(self.broadcastable(shape))
        return twin if form < 0.85 else Twin(twin.host, twin.host)

    def key(self, shape: Shape) -> tuple[Any, ...]:
        parts: list[Any] = []
        for n in shape:
            ends = [None, None, *range(-n - 1, n + 2)]
            part = slice(self.choice(ends), self.choice(ends), self.choice([None, None, -1, 2, -3]))
            parts.append(self.randint(-n, n) if self.random() < 0.3 else part)
        start = self.randint(0, len(parts))
        if self.random() < 0.5:
            parts[start : self.randint(start, len(parts))] = [...]
        if self.random() < 0.3:
            parts.insert(start, None)
        return tuple(parts)

    def axes(self, ndim: int) -> Any:
        some = tuple(self.sample(range(-ndim, 0), self.randint(0, ndim)))
        return self.choice([None, some, some, self.randrange(-ndim, ndim)])


def quietly(function: Callable[..., Any], *arguments: Any) -> Any:
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return function(*arguments)


def outcomes(function: Callable[..., Any], *twins: Twin) -> Twin | None:
    """The two results as host values, or None if both sides raise the same kind of error."""
    try:
        expected = quietly(function, *(twin.host for twin in twins))
    except (TypeError, ValueError, IndexError, OverflowError) as error:
        kinds = (TypeError, OverflowError, IndexError, ValueError)
        with pytest.raises(next(kind for kind in kinds if isinstance(error, kind))):
            function(*(twin.device for twin in twins))
        return None
    result = function(*(twin.device for twin in twins))
    assert isinstance(result, DeviceArray) or np.ndim(expected) == 0
    return Twin(np.asarray(expected), np.asarray(result))


def agree(function: Callable[..., Any], *twins: Twin, ulps: int = 0, signs: bool = True) -> bool:
    """Compares a function on both sides, and tells whether it has a result or both refuse it."""
    found = outcomes(function, *twins)
    label = f"{function} of {[(np.shape(t.host), np.asarray(t.host).dtype) for t in twins]}"
    if found:
        assert_close(found.device.ravel(), found.host.ravel(), ulps, signs, label)
        assert found.device.shape == found.host.shape, label
    return found is not None
