"""Runs a recipe on a Dask array.

A chunk is filtered together with its halo as an array of its own, called a block. Chunks that are
narrower than the halo share a block, or most of the work would go into their halos.
Nothing is padded here: where a halo meets the border of the whole array, that border is the
block's too, and the library applies the mode. For `wrap`, a halo that passes one end takes cells
from the other, and the block is the array with its middle cut out.
"""

import itertools
import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from dask.array import Array
from dask.base import tokenize
from dask.highlevelgraph import HighLevelGraph
from numpy.typing import NDArray

from ._handle import stored_type
from ._prepared import Recipe

# It takes a block, and for each axis the range of the block that its results cover. The
# blocks of any further inputs follow.
Run = Callable[..., Any]
Chunks = tuple[tuple[int, ...], ...]


class Piece(NamedTuple):
    """Along one axis, a part of one chunk of the input."""

    chunk: int
    start: int
    stop: int


class Span(NamedTuple):
    """Along one axis, the pieces that make a block, and where in it the results lie."""

    pieces: list[Piece]
    kept: range


def _pieces(edges: Sequence[int], start: int, stop: int) -> Iterator[Piece]:
    for chunk in range(bisect_right(edges, start) - 1, bisect_left(edges, stop)):
        first, end = edges[chunk], edges[chunk + 1]
        yield Piece(chunk, max(start, first) - first, min(stop, end) - first)


def _span(edges: Sequence[int], start: int, stop: int, halo: int, wraps: bool) -> Span:
    extent = edges[-1]
    low, high = start - halo, stop + halo
    if not wraps or (low >= 0 and high <= extent):
        ranges, offset = [(max(low, 0), min(high, extent))], min(start, halo)
    elif high - low >= extent:
        ranges, offset = [(0, extent)], start
    elif low < 0:
        ranges, offset = [(0, high), (low + extent, extent)], start
    else:
        ranges, offset = [(0, high - extent), (low, extent)], high - extent + halo
    pieces = [piece for bounds in ranges for piece in _pieces(edges, *bounds)]
    return Span(pieces, range(offset, offset + stop - start))


def _edges_of_blocks(edges: Sequence[int], halo: int) -> list[int]:
    kept = [0]
    for edge in edges[1:]:
        if edge - kept[-1] >= halo or edge == edges[-1]:
            kept.append(edge)
    return kept


def _spans(recipe: Recipe, source: Any) -> list[list[Span]]:
    """For each axis, the span of each block."""
    graph = recipe.build(max(source.ndim, 1), stored_type(source.dtype), (False, False))
    infos = [graph.describe(node) for node in graph.outputs]
    axes = []
    for axis, chunks in enumerate(source.chunks):
        halo = max(info.halo[axis] for info in infos)
        wraps = any(info.wraps[axis] for info in infos)
        edges = [0, *itertools.accumulate(chunks)]
        bounds = itertools.pairwise(_edges_of_blocks(edges, halo))
        axes.append([_span(edges, start, stop, halo, wraps) for start, stop in bounds])
    return axes


def _join(pieces: Sequence[NDArray[Any]], spans: Sequence[Span]) -> NDArray[Any]:
    if len(pieces) == 1:
        return pieces[0]
    places = []
    for span in spans:
        edges = [0, *itertools.accumulate(piece.stop - piece.start for piece in span.pieces)]
        places.append([slice(*bounds) for bounds in itertools.pairwise(edges)])
    block = np.empty([axis[-1].stop for axis in places], pieces[0].dtype)
    for piece in pieces:
        if isinstance(piece, np.ma.MaskedArray):
            block = np.ma.MaskedArray(block, fill_value=piece.fill_value)
            break
    for place, piece in zip(itertools.product(*places), pieces, strict=True):
        block[place] = piece
    return block


def _run_block(run: Run, spans: Sequence[Span], *pieces: NDArray[Any]) -> Any:
    count = math.prod(len(span.pieces) for span in spans)
    block, *others = (_join(pieces[i : i + count], spans) for i in range(0, len(pieces), count))
    return run(block, [span.kept for span in spans], *others)


def _tasks(
    run: Run, axes: Sequence[Sequence[Span]], sources: Sequence[Any], name: str
) -> dict[Any, Any]:
    """Each halo piece is a task, so that only the piece travels between workers."""
    tasks: dict[Any, Any] = {}
    names = [source.name for source in sources]
    for index in np.ndindex(*map(len, axes)):
        spans = [axis[position] for axis, position in zip(axes, index, strict=True)]
        keys = []
        for source, *pieces in itertools.product(sources, *(span.pieces for span in spans)):
            key = (source.name, *(piece.chunk for piece in pieces))
            whole = [(0, chunks[p.chunk]) for chunks, p in zip(source.chunks, pieces, strict=True)]
            if [piece[1:] for piece in pieces] != whole:
                cut = itemgetter(tuple(slice(piece.start, piece.stop) for piece in pieces))
                chunk, key = (
                    key,
                    (f"halo-{name}", names.index(source.name), *itertools.chain(*pieces)),
                )
                tasks[key] = (cut, chunk)
            keys.append(key)
        tasks[(name, *index)] = (partial(_run_block, run, spans), *keys)
    return tasks


class Blocks(NamedTuple):
    """The tasks that give the results of each block."""

    graph: Any
    name: str
    extents: Chunks  # These are the sizes of the tasks' results.
    chunks: Chunks  # These are the input's, into which the results are cut again.

    def as_array(self, meta: Any) -> Any:
        """For tasks that each give one array."""
        return self._cut(self.graph, self.name, meta, ())

    def pick(self, position: int, meta: Any) -> Any:
        """For tasks that each give a list of arrays. `meta` has any new axes, which come first."""
        added = meta.shape[: meta.ndim - len(self.chunks)]
        name = f"result{position}-{self.name}"
        tasks = {
            (name, *(0 for _ in added), *index): (itemgetter(position), (self.name, *index))
            for index in np.ndindex(*map(len, self.extents))
        }
        layers = {**self.graph.layers, name: tasks}
        graph = HighLevelGraph(layers, {**self.graph.dependencies, name: {self.name}})
        return self._cut(graph, name, meta, tuple((extent,) for extent in added))

    def _cut(self, graph: Any, name: str, meta: Any, added: Chunks) -> Any:
        results = Array(graph, name, added + self.extents, meta=meta)
        return results.rechunk(added + self.chunks, method="tasks")


def no_cells_like(source: Any) -> NDArray[Any]:
    """Running on this needs no device, and refuses wrong arguments now instead of in a task."""
    if np.isnan(source.shape).any():
        raise ValueError("the sizes of the chunks are unknown; call compute_chunk_sizes() first")
    nothing = np.empty((0,) * max(source.ndim, 1), source.dtype)
    return np.ma.MaskedArray(nothing) if isinstance(source._meta, np.ma.MaskedArray) else nothing


def lay_out(run: partial[Any], recipe: Recipe, source: Any, *others: Any) -> Blocks:
    """`run` is a Run that carries out `recipe`. The inputs have one shape, and are not empty."""
    if any(0 in chunks for chunks in source.chunks):
        source = source.rechunk(tuple(tuple(filter(None, chunks)) for chunks in source.chunks))
    sources = [source, *(other.rechunk(source.chunks) for other in others)]
    name = f"clplace-{tokenize(sources, run.args)}"
    axes = _spans(recipe, source)
    graph = HighLevelGraph.from_collections(name, _tasks(run, axes, sources, name), sources)
    extents = tuple(tuple(len(span.kept) for span in spans) for spans in axes)
    return Blocks(graph, name, extents, source.chunks)
