"""The recipes of the filters. _prepared.py says what a recipe is."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._graph import Graph, Node
from ._types import NanPolicy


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
    sigma: tuple[float, ...] = ()
    radius: tuple[int, ...] = ()
    order: tuple[int, ...] = ()
    percentile: float | None = None
    rank: int | None = None

    def window(self) -> tuple[int, ...]:
        """The extents of the box, the footprint or the weights. A Gaussian has none."""
        pattern = self.footprint or self.weights
        return pattern.shape if pattern else self.size

    def table_size(self) -> int:
        """Roughly how many weights or offsets the library may keep for this step."""
        return math.prod(self.window()) + 2 * sum(self.radius)

    def with_cval_times(self, factor: float) -> "Step":
        return self._replace(cval=repr(float(self.cval) * factor))

    def add_to(self, graph: Graph, source: Node, nan_policy: NanPolicy) -> Node:
        given = {
            name: value.array() if isinstance(value, Pattern) else value
            for name, value in self._asdict().items()
            if name != "operation" and value != ()
        }
        return graph.add(self.operation, x=source, nan=nan_policy, **given)


# A window of one cell converts the type, and marks the missing cells.
COPY = Step("minimum", axes=(0,), size=(1,))

Chain = tuple[Step, ...]


def term_names(count: int) -> list[str]:
    return [f"term{index}" for index in range(count)]


class Recipe(NamedTuple):
    """Chains of steps that each start from the input. `before` and `total` are formulas of calc."""

    chains: tuple[Chain, ...]
    nan_policy: NanPolicy
    total: str | None = None  # It joins the chains' results, which it calls by term_names().
    before: str | None = None  # It is applied to the input, which it calls x.

    def build(self, rank: int, dtype: np.dtype[Any], masks: tuple[bool, bool]) -> Graph:
        graph = Graph(rank)
        graph.output(self._add_to(graph, graph.input(dtype, masks[0])), masks[1])
        return graph

    def _add_to(self, graph: Graph, source: Node) -> Node:
        if self.before:
            source = graph.add("calc", x=source, expr=self.before)
        terms = {}
        for name, chain in zip(term_names(len(self.chains)), self.chains, strict=True):
            node = source
            for step in chain:
                node = step.add_to(graph, node, self.nan_policy)
            terms[name] = node
        return graph.add("calc", expr=self.total, **terms) if self.total else node

    def table_size(self) -> int:
        return sum(step.table_size() for chain in self.chains for step in chain)
