"""Runs binary steps that repeat until nothing changes, or very often, in rounds.

A graph's halo is fixed, so each round is a job of its own. Between them the cells are bytes, which
stay where the input is.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .. import _cells
from .._array import Array, empty_beside
from .._cells import Cells
from .._errors import DeviceError
from .._graph import Graph
from .._runtime import Selector
from ._recipe import COPY, MOST_ITERATIONS_AT_ONCE, BinaryStep, Recipe

_HOLE = 2
_GROWTH = 8
_MOST_ITERATIONS = 1 << 17
_DIFFERS = "(a != b) | (isnan(a) ^ isnan(b))"


class _Round(NamedTuple):
    """A recipe for the results of one step, and the statistics of where one more would differ."""

    recipe: Recipe
    step: BinaryStep

    def build(self, rank: int, dtype: np.dtype[Any], masks: tuple[bool, bool]) -> Graph:
        graph, policy = Graph(rank), self.recipe.nan_policy
        source, mask = self.recipe.add_inputs(graph, dtype, masks[0])
        result = self.step.add_to(graph, source, policy, mask)
        later = self.step._replace(iterations=1, settles=False).add_to(graph, result, policy, mask)
        graph.output(result, nodata=self.recipe.output_nodata)
        graph.output(graph.add("statistics", x=graph.add("calc", expr=_DIFFERS, a=result, b=later)))
        return graph

    def table_size(self) -> int:
        return 2 * self.step.table_size()


def _repeat(
    recipe: Recipe, step: BinaryStep, state: Cells, device: Selector, mask: Cells | None
) -> Cells:
    left, most = step.iterations or np.inf, _MOST_ITERATIONS
    step = step._replace(iterations=MOST_ITERATIONS_AT_ONCE, settles=step.iterations == 0)
    statistics = np.ones(6)
    while left and statistics[1]:  # That is the number of cells which one more step would change.
        count = int(min(step.iterations, left, most))
        result = empty_beside([state.array], state.array.shape, np.dtype(np.uint8))
        one_round = _Round(recipe, step._replace(iterations=count))
        try:
            _cells.run(one_round, state, (result, statistics), device, (), mask)
        except DeviceError:
            if count == 1:
                raise
            # Under a memory limit, fewer iterations have a halo that leaves room for tiles.
            step, most = step._replace(settles=False), max(count // _GROWTH, 1)
            continue
        state, recipe = Cells(result), recipe._replace(nodata=recipe.output_nodata)
        step, left = step._replace(iterations=count * _GROWTH), left - count
    return state


def run(
    recipe: Recipe,
    read: Cells,
    targets: Sequence[Array],
    device: Selector,
    window: Sequence[range],
    mask: Cells | None,
) -> None:
    """It takes the place of _cells.run()."""
    may_miss = read.array.dtype.kind == "f" or read.mask is not None or recipe.nodata is not None
    hole = _HOLE if may_miss else None
    state, on_bytes = read, recipe._replace(output_nodata=hole)
    for step in recipe.steps():
        assert isinstance(step, BinaryStep)
        state = _repeat(on_bytes, step, state, device, mask)
        on_bytes = on_bytes._replace(nodata=hole)
    copy = Recipe(((COPY,),), "propagate", nodata=hole, output_nodata=recipe.output_nodata)
    _cells.run(copy, state, targets, device, window)
