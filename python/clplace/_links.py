"""Measures the connections between the workers of a Dask cluster."""

import itertools
import time
from typing import Any, NamedTuple

import numpy as np

_LONG_ENOUGH_SECONDS = 0.25
_SIZES = [1 << power for power in range(16, 27, 2)]


class Link(NamedTuple):
    """The connection between two workers, and the share of all pairs of workers that it is like."""

    latency_seconds: float  # for a request and its answer
    bytes_per_second: float
    share: float


async def _time_link(peer: str, dask_worker: Any) -> tuple[float, float]:
    async def echo(size: int) -> float:
        noise = np.random.default_rng(0).bytes(size)  # It cannot be compressed on its way.
        start = time.perf_counter()
        await dask_worker.rpc(peer).echo(data=noise)
        return time.perf_counter() - start

    latency = min([await echo(1) for _ in range(8)])
    for size in _SIZES:
        seconds = min([await echo(size) for _ in range(2)])
        if seconds > latency + _LONG_ENOUGH_SECONDS:
            break
    return latency, 2 * size / max(seconds - latency, seconds / 2)


def measure(client: Any, hosts: dict[str, str], is_within_host: bool) -> Link | None:
    """One pair stands for all of its kind. `hosts` has the host of each worker."""
    pairs = [
        (first, second)
        for first, second in itertools.permutations(hosts, 2)
        if (hosts[first] == hosts[second]) == is_within_host
    ]
    if not pairs:
        return None
    first, second = pairs[0]
    latency, speed = client.run(_time_link, second, workers=[first])[first]
    return Link(latency, speed, len(pairs) / len(hosts) ** 2)
