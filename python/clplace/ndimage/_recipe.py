"""The recipes of the filters. _prepared.py says what a recipe is."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._graph import Graph, Node
from ._types import NanPolicy

MOST_ITERATIONS_AT_ONCE = 1024


class Pattern(NamedTuple):
    """A copy of a footprint or of weights."""

    shape: tuple[int, ...]
    dtype: str
    elements: bytes

    @classmethod
    def of(cls, array: NDArray[Any]) -> "Pattern":
        return cls(array.shape, array.dtype.char, array.tobytes())

    def array(self) -> NDArray[Any]:
        return np.frombuffer(self.elements, self.dtype).reshape(self.shape)

    def flipped(self) -> "Pattern":
        return Pattern.of(np.flip(self.array()))


def _reflected_origin(origin: tuple[int, ...], window: tuple[int, ...]) -> tuple[int, ...]:
    """The middle of an even window is off centre."""
    return tuple(-shift - (extent % 2 == 0) for shift, extent in zip(origin, window, strict=True))


class Step(NamedTuple):
    """A filter and its parameters. A tuple is empty, or has a value for each axis."""

    operation: str
    axes: tuple[int, ...]
    mode: tuple[str, ...] = ()
    cval: str = "0"  # As a number, -0.0 would equal 0.0, and NaN would not equal itself.
    size: tuple[int, ...] = ()
    origin: tuple[int, ...] = ()
    footprint: Pattern | None = None
    weights: Pattern | None = None
    structure: Pattern | None = None  # These are heights, and -inf outside the footprint.
    sigma: tuple[float, ...] = ()
    radius: tuple[int, ...] = ()
    order: tuple[int, ...] = ()
    percentile: float | None = None
    rank: int | None = None

    def window(self) -> tuple[int, ...]:
        """The extents of the box or of the pattern. A Gaussian has none."""
        pattern = self.footprint or self.weights or self.structure
        return pattern.shape if pattern else self.size

    def table_size(self) -> int:
        """Roughly how many weights or offsets the library may keep for this step."""
        return math.prod(self.window()) + 2 * sum(self.radius)

    def reflected(self) -> "Step":
        """The same box or footprint, reflected in its own cell."""
        origin = _reflected_origin(self.origin, self.window())
        return self._replace(origin=origin, footprint=self.footprint and self.footprint.flipped())

    def has_complex_cval(self) -> bool:
        return "j" in self.cval

    def has_complex_weights(self) -> bool:
        return self.weights is not None and self.weights.dtype == "D"

    def with_cval_times(self, factor: float) -> "Step":
        cval = complex(self.cval) if self.has_complex_cval() else float(self.cval)
        return self._replace(cval=repr(cval * factor))

    def add_to(self, graph: Graph, source: Node, nan_policy: NanPolicy, _mask: Node | None) -> Node:
        given = {
            name: value.array() if isinstance(value, Pattern) else value
            for name, value in self._asdict().items()
            if name != "operation" and value != ()
        }
        return graph.add(self.operation, x=source, nan=nan_policy, **given)


class BinaryStep(NamedTuple):
    """A binary erosion or dilation. With 0 iterations, it is repeated until nothing changes."""

    operation: str
    axes: tuple[int, ...]
    structure: Pattern
    origin: tuple[int, ...]
    iterations: int
    border: bool
    settles: bool = False  # Cells may then spread farther than the iterations would take them.

    def table_size(self) -> int:
        return math.prod(self.structure.shape)

    def reflected(self) -> "BinaryStep":
        origin = _reflected_origin(self.origin, self.structure.shape)
        return self._replace(origin=origin, structure=self.structure.flipped())

    def needs_rounds(self) -> bool:
        """Whether so many iterations are better made a few at a time, while cells still change."""
        return not 0 < self.iterations <= MOST_ITERATIONS_AT_ONCE

    def add_to(self, graph: Graph, source: Node, nan_policy: NanPolicy, mask: Node | None) -> Node:
        # Along no axis, the structure is one cell.
        cells = self.structure.array()
        return graph.add(
            self.operation,
            x=source,
            mask=mask,
            structure=cells if self.axes else cells.reshape(1),
            axes=self.axes or 0,
            origin=self.origin or None,
            iterations=self.iterations,
            border=str(self.border).lower(),
            settles=str(self.settles).lower(),
            nan=nan_policy,
        )


# A window of one cell converts the type, and marks the missing cells.
COPY = Step("minimum", axes=(0,), size=(1,))

# Unlike a formula of calc, this total is exact for every integer.
DIFFERENCE = "term0 - term1"

Chain = tuple[Step | BinaryStep, ...]


def term_names(count: int) -> list[str]:
    return [f"term{index}" for index in range(count)]


class Second(NamedTuple):
    """A second input: the mask of binary steps, or the start of the last chain."""

    starts_chain: bool = False
    dtype: str = "B"
    has_mask: bool = False


class Recipe(NamedTuple):
    """Chains of steps that each start from the input. `before` and `total` are formulas of calc."""

    chains: tuple[Chain, ...]
    nan_policy: NanPolicy
    total: str | None = None  # It joins the chains' results, which it calls by term_names().
    before: str | None = None  # It is applied to the input, which it calls x.
    second: Second | None = None
    nodata: float | None = None
    output_nodata: float | None = None  # A masked output does without it.

    def with_second(self, dtype: np.dtype[Any], has_mask: bool) -> "Recipe":
        starts_chain = self.second is not None and self.second.starts_chain
        return self._replace(second=Second(starts_chain, dtype.char, has_mask))

    def build(self, rank: int, dtype: np.dtype[Any], masks: tuple[bool, bool]) -> Graph:
        graph = Graph(rank)
        terms = self._add_chains(graph, *self.add_inputs(graph, dtype, masks[0]))
        result, minuend = terms[-1], terms[0] if self.total == DIFFERENCE else None
        if self.total and not minuend:
            named = dict(zip(term_names(len(terms)), terms, strict=True))
            result = graph.add("calc", expr=self.total, **named)
        graph.output(result, masks[1], None if masks[1] else self.output_nodata, minuend)
        return graph

    def add_inputs(
        self, graph: Graph, dtype: np.dtype[Any], has_mask: bool
    ) -> tuple[Node, Node | None]:
        source = graph.input(dtype, has_mask, nodata=self.nodata)
        if self.second is None:
            return source, None
        return source, graph.input(np.dtype(self.second.dtype), self.second.has_mask)

    def _add_chains(self, graph: Graph, source: Node, second: Node | None) -> list[Node]:
        if self.before:
            source = graph.add("calc", x=source, expr=self.before)
        terms = [source] * len(self.chains)
        if second and self.second and self.second.starts_chain:
            terms[-1] = second
        for index, chain in enumerate(self.chains):
            for step in chain:
                terms[index] = step.add_to(graph, terms[index], self.nan_policy, second)
        return terms

    def steps(self) -> list[Step | BinaryStep]:
        return [step for chain in self.chains for step in chain]

    def table_size(self) -> int:
        return sum(step.table_size() for chain in self.chains for step in chain)

    def repeats(self) -> bool:
        return any(isinstance(step, BinaryStep) and step.iterations != 1 for step in self.chains[0])

    def needs_rounds(self) -> bool:
        return any(isinstance(step, BinaryStep) and step.needs_rounds() for step in self.chains[0])
