"""The recipes of the terrain operations. _prepared.py says what a recipe is."""

import math
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from .._graph import Geometry, Graph, Node
from .._labels import Storage
from .._native import NodeInfo

MSTP_BANDS = ("broad", "meso", "local")
_FLOAT32 = np.dtype(np.float32)


def _text(value: object) -> str:
    """A value as the command line spells it."""
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, np.ndarray):
        return _text(value.tolist())
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ",".join(map(_text, value))
    return str(value)


class Product(NamedTuple):
    """An operation and its parameters, under the library's names."""

    operation: str
    parameters: tuple[tuple[str, str], ...]

    @classmethod
    def of(cls, function: str, options: Mapping[str, object]) -> "Product":
        given = ((name, _text(value)) for name, value in options.items() if value is not None)
        return cls(function.replace("_", "-"), tuple(given))

    @property
    def has_bands(self) -> bool:
        return self.operation == "mstp"

    @property
    def keeps_cells(self) -> bool:
        """Whether the result has the type and the nodata of the input."""
        return self.operation == "fill-holes"

    def result_type(self, dtype: np.dtype[Any]) -> np.dtype[Any]:
        return dtype.newbyteorder("=") if self.keeps_cells else _FLOAT32

    def add_to(self, graph: Graph, source: Node) -> list[Node]:
        """A node for each band."""
        return [
            graph.add(self.operation, x=source, band=band, **dict(self.parameters))
            for band in (range(len(MSTP_BANDS)) if self.has_bands else [None])
        ]


@lru_cache(maxsize=256)
def describe(product: Product) -> NodeInfo:
    """Checks the parameters, and tells what the result depends on, before any array is known."""
    graph = Graph(0)
    return graph.describe(product.add_to(graph, graph.input(_FLOAT32))[0])


class Recipe(NamedTuple):
    """Products that each start from the input."""

    products: tuple[Product, ...]
    geometry: Geometry
    storage: Storage

    def build(self, rank: int, dtype: np.dtype[Any], masks: tuple[bool, bool]) -> Graph:
        graph = Graph(rank, self.geometry)
        storage = self.storage
        source = graph.input(dtype, masks[0], storage.scale, storage.offset, storage.nodata)
        for product in self.products:
            for node in product.add_to(graph, source):
                graph.output(
                    node, masks[1], storage.written_nodata if product.keeps_cells else None
                )
        return graph

    def table_size(self) -> int:
        flat = self._replace(geometry=self.geometry._replace(row_axis=0, column_axis=1))
        graph = flat.build(2, _FLOAT32, (False, False))
        halos = (graph.describe(node).halo for node in graph.outputs)
        return sum(math.prod(2 * reach + 1 for reach in halo) for halo in halos)


class Broadcast(NamedTuple):
    """Copies its input to an output that has one more axis, of length 1."""

    formula: str = "x"

    def build(self, rank: int, dtype: np.dtype[Any], masks: tuple[bool, bool]) -> Graph:
        graph = Graph(rank + 1)
        copy = graph.add("expression", expr=self.formula, x=graph.input(dtype, masks[0]))
        graph.output(copy, masks[1])
        return graph

    def table_size(self) -> int:
        return 0
