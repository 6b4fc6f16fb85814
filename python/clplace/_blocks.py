"""Runs a recipe on a Dask array.

A chunk is filtered together with its halo as an array of its own, called a block. Chunks that are
narrower than the halo share a block, or most of the work would go into their halos.
Nothing is padded here: where a halo meets the border of the whole array, that border is the
block's too, and the library applies the mode. For `wrap`, a halo that passes one end takes cells
from the other, and the block is the array with its middle cut out.
"""

import contextlib
import itertools
import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from functools import partial
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from dask.array import Array
from dask.base import tokenize
from dask.highlevelgraph import HighLevelGraph
from numpy.typing import NDArray

from ._graph import Graph
from ._handle import stored_type
from ._prepared import Recipe
from ._runtime import Selector, logger

MOST_WORK = 2  # Halos that multiply a filter's work by more are reported.

# It takes a block, and for each axis the range of the block that its results cover. The
# blocks of any further inputs follow.
Run = Callable[..., Any]
Chunks = tuple[tuple[int, ...], ...]
# It takes the names of a layer's inputs, and the layer's own.
MakeTasks = Callable[[Sequence[str], str], dict[Any, Any]]


class Piece(NamedTuple):
    """Along one axis, a part of one chunk of the input."""

    chunk: int
    start: int
    stop: int


class Span(NamedTuple):
    """Along one axis, the pieces that make a block, and where in it the results lie."""

    pieces: list[Piece]
    kept: range

    def extent(self) -> int:
        return sum(piece.stop - piece.start for piece in self.pieces)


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


def graph_of(recipe: Recipe, rank: int, dtype: np.dtype[Any]) -> Graph:
    return recipe.build(max(rank, 1), stored_type(dtype), (False, False))


class Stage(NamedTuple):
    """A recipe that is laid out on a Dask array."""

    recipe: Recipe
    device: Selector
    source: Any
    cell_bytes: int  # for all inputs

    def reaches(self) -> list[tuple[int, bool]]:
        """For each axis, the halo and whether it wraps."""
        graph = graph_of(self.recipe, self.source.ndim, self.source.dtype)
        infos = [graph.describe(node) for node in graph.outputs]
        return [
            (max(info.halo[axis] for info in infos), any(info.wraps[axis] for info in infos))
            for axis in range(self.source.ndim)
        ]

    def spans(self, chunks: Chunks) -> list[list[Span]]:
        """For each axis, the span of each block."""
        axes = []
        for extents, (halo, wraps) in zip(chunks, self.reaches(), strict=True):
            edges = [0, *itertools.accumulate(extents)]
            bounds = itertools.pairwise(_edges_of_blocks(edges, halo))
            axes.append([_span(edges, start, stop, halo, wraps) for start, stop in bounds])
        return axes


_watched: ContextVar[list[Stage] | None] = ContextVar("clplace_stages", default=None)


@contextlib.contextmanager
def watching() -> Iterator[list[Stage]]:
    """Lists what is laid out meanwhile."""
    stages: list[Stage] = []
    token = _watched.set(stages)
    try:
        yield stages
    finally:
        _watched.reset(token)


def _report(stage: Stage, axes: Sequence[Sequence[Span]]) -> None:
    work = math.prod(sum(map(Span.extent, spans)) for spans in axes) / stage.source.size
    if (stages := _watched.get()) is not None:
        stages.append(stage)
    elif work > MOST_WORK:
        logger.warning(
            "halos of %s cells make this filter %.1f times the work on chunks of %s; "
            "clplace.dask.plan() names better ones",
            tuple(halo for halo, _ in stage.reaches()),
            work,
            tuple(map(max, stage.source.chunks)),
        )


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


def _sides_cut(pieces: Sequence[Piece], chunks: Chunks) -> int:
    """A bit for each side of its chunk that a piece stops short of.

    Pieces are grouped by this. Dask runs a large group on a few chunks without regard to where
    those lie, which would send whole chunks between workers.
    """
    return sum(
        ((piece.start > 0) + 2 * (piece.stop < extents[piece.chunk])) << 2 * axis
        for axis, (piece, extents) in enumerate(zip(pieces, chunks, strict=True))
    )


def _tasks(
    run: Run, axes: Sequence[Sequence[Span]], chunks: Chunks, sources: Sequence[str], name: str
) -> dict[Any, Any]:
    """Each halo piece is a task, so that only the piece travels between workers."""
    tasks: dict[Any, Any] = {}
    for index in np.ndindex(*map(len, axes)):
        spans = [axis[position] for axis, position in zip(axes, index, strict=True)]
        keys = []
        for source in sources:
            for pieces in itertools.product(*(span.pieces for span in spans)):
                key = (source, *(piece.chunk for piece in pieces))
                if sides := _sides_cut(pieces, chunks):
                    cut = itemgetter(tuple(slice(piece.start, piece.stop) for piece in pieces))
                    group = f"halo-{sides}-{sources.index(source)}-{name}"
                    chunk, key = key, (group, *itertools.chain(*pieces))
                    tasks[key] = (cut, chunk)
                keys.append(key)
        tasks[(name, *index)] = (partial(_run_block, run, spans), *keys)
    return tasks


def _picks(
    position: int, added: int, counts: Sequence[int], sources: Sequence[str], name: str
) -> dict[Any, Any]:
    return {
        (name, *[0] * added, *index): (itemgetter(position), (sources[0], *index))
        for index in np.ndindex(*counts)
    }


def _derive(prefix: str, make: MakeTasks, sources: Sequence[Any], chunks: Chunks, meta: Any) -> Any:
    """The array of a new layer. `prefix` tells it from other layers on the same inputs."""
    if hasattr(sources[0], "expr"):
        from ._dask_layer import Layer  # Only Dask's query planning has what it needs.

        return Array(Layer(prefix, make, chunks, meta, *(source.expr for source in sources)))
    names = [source.name for source in sources]
    name = f"{prefix}-{tokenize(names)}"
    graph = HighLevelGraph.from_collections(name, make(names, name), sources)
    return Array(graph, name, chunks, meta=meta)


class Blocks(NamedTuple):
    """The tasks that give the results of each block."""

    derive: Callable[[Any], Any]  # It takes a meta, and gives the tasks' results as an array.
    chunks: Chunks  # These are the input's, into which the results are cut again.

    def as_array(self, meta: Any) -> Any:
        """For tasks that each give one array."""
        return self.derive(meta).rechunk(self.chunks, method="tasks")

    def as_arrays(self, metas: Sequence[Any]) -> list[Any]:
        """For tasks that each give a list of arrays. A meta has any new axes, which come first."""
        lists = self.derive(np.empty((0,) * len(self.chunks), object))
        arrays = []
        for position, meta in enumerate(metas):
            added = tuple((extent,) for extent in meta.shape[: meta.ndim - lists.ndim])
            make = partial(_picks, position, len(added), lists.numblocks)
            picked = _derive(f"result{position}-clplace", make, [lists], added + lists.chunks, meta)
            arrays.append(picked.rechunk(added + self.chunks, method="tasks"))
        return arrays


def without_empty(chunks: Chunks) -> Chunks:
    return tuple(tuple(filter(None, extents)) for extents in chunks)


def no_cells_like(source: Any) -> NDArray[Any]:
    """Running on this needs no device, and refuses wrong arguments now instead of in a task."""
    if np.isnan(source.shape).any():
        raise ValueError("the sizes of the chunks are unknown; call compute_chunk_sizes() first")
    nothing = np.empty((0,) * max(source.ndim, 1), source.dtype)
    return np.ma.MaskedArray(nothing) if isinstance(source._meta, np.ma.MaskedArray) else nothing


def lay_out(run: partial[Any], recipe: Recipe, source: Any, *others: Any) -> Blocks:
    """`run` is a Run that carries out `recipe`, and its last bound argument is the device.

    The inputs have one shape, and are not empty.
    """
    chunks = without_empty(source.chunks)
    sources = [
        each if each.chunks == chunks else each.rechunk(chunks) for each in (source, *others)
    ]
    stage = Stage(recipe, run.args[-1], source, sum(each.dtype.itemsize for each in sources))
    axes = stage.spans(chunks)
    _report(stage, axes)
    make = partial(_tasks, run, axes, chunks)
    extents = tuple(tuple(len(span.kept) for span in spans) for spans in axes)
    return Blocks(partial(_derive, f"clplace-{tokenize(run.args)}", make, sources, extents), chunks)
