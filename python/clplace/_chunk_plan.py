"""Predicts what several chunk sizes would cost on a Dask cluster."""

import math
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from dask.array.core import normalize_chunks
from distributed import wait
from distributed.comm import get_address_host

from . import _blocks, _child, _graph, _links
from ._blocks import Chunks, Span, Stage
from ._kinds import is_labelled, is_lazy
from ._links import Link
from ._runtime import Runtime

_MOST_CHUNK_BYTES = 1 << 30
_CHUNKS_IN_MEMORY = 8  # A thread needs room for about so many.
_FEWEST_CANDIDATES = 6
_ENOUGH_EACH = 4  # More chunks for each worker than this balance the load little better.
_TRIAL_TASKS = 100


class Chunking(NamedTuple):
    """What one chunking is predicted to cost."""

    chunks: tuple[int, ...]
    work: float  # the cells that are filtered, halos included, for each cell of the array
    halo_bytes: int  # those that travel between workers
    compute_seconds: float
    traffic_seconds: float
    scheduler_seconds: float

    @property
    def seconds(self) -> float:
        return self.compute_seconds + self.traffic_seconds + self.scheduler_seconds

    def __str__(self) -> str:
        text = (
            f"{self.chunks}: {self.seconds:.3f} s = {self.compute_seconds:.3f} compute"
            f" + {self.traffic_seconds:.3f} traffic ({self.halo_bytes / 1e6:.1f} MB)"
            f" + {self.scheduler_seconds:.3f} scheduler"
        )
        is_wasteful = self.work > _blocks.MOST_WORK
        return f"{text}; halos make it {self.work:.1f} times the work" if is_wasteful else text


@dataclass(frozen=True)
class Plan:
    """The candidates, fastest first. A link is None if no two workers have it."""

    candidates: list[Chunking]
    within_host: Link | None
    between_hosts: Link | None

    @property
    def chunks(self) -> tuple[int, ...]:
        """The best shape for a chunk."""
        return self.candidates[0].chunks

    def __str__(self) -> str:
        links = {"within a host": self.within_host, "between hosts": self.between_hosts}
        lines = [
            f"{name}: {link.latency_seconds * 1e3:.2f} ms, {link.bytes_per_second / 1e6:.1f} MB/s"
            for name, link in links.items()
            if link
        ]
        return "\n".join([f"best chunks: {self.chunks}", *lines, *map(str, self.candidates)])


class _Worker(NamedTuple):
    host: str
    thread_bytes: float  # its memory for each thread


def _describe_worker(dask_worker: Any) -> tuple[str, float]:
    memory = dask_worker.memory_manager.memory_limit or math.inf
    return get_address_host(dask_worker.address), memory / dask_worker.state.nthreads


def _halvings(shape: Sequence[int], halos: Sequence[int]) -> Iterator[tuple[int, ...]]:
    """Ever smaller chunks. Each cut is the one that adds least halo."""
    extents = list(shape)
    yield tuple(extents)
    while axes := [axis for axis, extent in enumerate(extents) if extent > 1]:
        axis = min(axes, key=lambda i: (halos[i] / extents[i], -extents[i]))
        extents[axis] = -(-extents[axis] // 2)
        yield tuple(extents)


def _candidates(source: Any, stages: Sequence[Stage], workers: Sequence[_Worker]) -> list[Chunks]:
    room = min(worker.thread_bytes for worker in workers)
    most_bytes = min(_MOST_CHUNK_BYTES, room / _CHUNKS_IN_MEMORY)
    reaches = zip(*(stage.reaches() for stage in stages), strict=True)
    found = []
    for extents in _halvings(source.shape, [sum(halo for halo, _ in axis) for axis in reaches]):
        cells = math.prod(extents)
        if cells * source.dtype.itemsize <= most_bytes:
            found.append(normalize_chunks(extents, source.shape))
        if len(found) >= _FEWEST_CANDIDATES and source.size >= _ENOUGH_EACH * len(workers) * cells:
            break
    return list(dict.fromkeys([*found, _blocks.without_empty(source.chunks)]))


def _forecast(runtime: Runtime, blocks: Sequence[tuple[Any, ...]]) -> list[tuple[str, float]]:
    return [
        _graph.forecast(runtime, _blocks.graph_of(recipe, len(shape), dtype), shape, kept, device)
        for recipe, dtype, device, shape, kept in blocks
    ]


def _largest_block(stage: Stage, axes: Sequence[Sequence[Span]]) -> tuple[Any, ...]:
    spans = [max(spans, key=Span.extent) for spans in axes]
    shape, kept = [span.extent() for span in spans], [span.kept for span in spans]
    return stage.recipe, stage.source.dtype, stage.device, shape, kept


def _task_seconds(client: Any) -> float:
    start = time.perf_counter()
    wait(client.map(abs, range(_TRIAL_TASKS), pure=False))
    return (time.perf_counter() - start) / _TRIAL_TASKS


class _Cluster:
    def __init__(self, client: Any, workers: dict[str, _Worker]) -> None:
        self._client = client
        self._hosts = {address: worker.host for address, worker in workers.items()}
        self.links = [_links.measure(client, self._hosts, within) for within in (True, False)]
        self._task_seconds = min(_task_seconds(client) for _ in range(2))

    def forecasts(self, blocks: Sequence[tuple[Any, ...]]) -> list[list[float]]:
        """For each block, its time on each device. Workers that share a device count once."""
        ask = partial(_child.ask, _forecast, blocks)
        asked = [self._client.submit(ask, workers=[w], pure=False) for w in self._hosts]
        devices: list[dict[tuple[str, str], float]] = [{} for _ in blocks]
        for (worker, host), answers in zip(
            self._hosts.items(), self._client.gather(asked), strict=True
        ):
            for times, (device, seconds) in zip(devices, answers, strict=True):
                if math.isnan(seconds):
                    raise RuntimeError(
                        f"{device} of {worker} has no forecast for this work; run "
                        "clplace.calibrate() or `clplace calibrate` once on its host"
                    )
                times[host, device] = seconds
        return [list(times.values()) for times in devices]

    def cost(self, stage: Stage, axes: Sequence[Sequence[Span]], times: list[float]) -> list[float]:
        """A Chunking's numbers. A block runs where its largest piece lies, the others anywhere."""

        def total(measure: Callable[[Span], int]) -> int:
            return math.prod(sum(map(measure, spans)) for spans in axes)

        blocks, cells = math.prod(map(len, axes)), total(Span.extent)
        largest = math.prod(max(map(Span.extent, spans)) for spans in axes)
        each = statistics.harmonic_mean(times) * cells / (blocks * largest)
        staying = total(lambda span: max(piece.stop - piece.start for piece in span.pieces))
        workers, hosts = len(self._hosts), len(set(self._hosts.values()))
        # Blocks are spread evenly, so neighbours share a worker less often than by chance.
        spread = max(blocks, workers, 2)
        fetched = (cells - staying) * stage.cell_bytes * spread / (spread - 1)
        moved = traffic = 0.0
        for link in filter(None, self.links if fetched else ()):
            moved += link.share * fetched
            traffic += link.share * fetched / link.bytes_per_second / min(hosts, blocks)
            traffic += link.latency_seconds * math.ceil(blocks / workers)
        scheduler = total(lambda span: len(span.pieces)) * self._task_seconds
        compute = each * math.ceil(blocks / len(times))
        return [cells / stage.source.size, moved, compute, traffic, scheduler]


def plan(
    client: Any, array: Any, function: Callable[..., Any], /, *args: Any, **kwargs: Any
) -> Plan:
    """Finds the best chunks for `function(array, *args, **kwargs)`, without computing that.

    `array` is a Dask array, or a DataArray of one. `function` calls one or more filters or terrain
    functions, and only those count. The workers' devices must have been calibrated.
    """
    source = array.data if is_labelled(array) else array
    if not is_lazy(source):
        raise TypeError("plan takes a Dask array, or a DataArray that has chunks")
    with _blocks.watching() as stages:
        function(array, *args, **kwargs)
    if not stages or any(stage.source.chunks != source.chunks for stage in stages):
        raise ValueError("the function must filter the array with clplace, in the chunks it has")
    workers = {address: _Worker(*facts) for address, facts in client.run(_describe_worker).items()}
    if not workers:
        raise ValueError("the cluster has no workers")
    cluster = _Cluster(client, workers)
    chunkings = _candidates(source, stages, list(workers.values()))
    layouts = [(stage, stage.spans(chunks)) for chunks in chunkings for stage in stages]
    times = cluster.forecasts([_largest_block(*layout) for layout in layouts])
    costs = (cluster.cost(*layout, each) for layout, each in zip(layouts, times, strict=True))
    candidates = []
    for chunks in chunkings:
        work, moved, *seconds = map(sum, zip(*(next(costs) for _ in stages), strict=True))
        shape = tuple(map(max, chunks))
        candidates.append(Chunking(shape, work / len(stages), round(moved), *seconds))
    return Plan(sorted(candidates, key=lambda candidate: candidate.seconds), *cluster.links)
