"""The project's targets for speed, each beside what one run measured."""

import multiprocessing
import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import numpy as np
from checks import check_sample
from library import Library
from rows import (
    BYTE_MEDIANS,
    CLIFFS,
    COLOURS,
    CORE_ROWS,
    CORRELATIONS,
    FLOAT_MEDIANS,
    LARGE_RANKS,
    LONG_WINDOWS,
    MEDIANS,
    NARROW_CELLS,
    OTHER_ARRAYS,
    SERIES_MEDIANS,
    UNIT_AXES,
    WITH_HOLES,
    Costs,
    Results,
    Row,
)

SWEPT_SIGMAS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 65, 80, 100, 150, 200)


@dataclass(frozen=True)
class Target:
    name: str
    measured: float
    bound: float
    is_ceiling: bool = False
    unit: str = "x"

    def __str__(self) -> str:
        is_met = self.measured <= self.bound if self.is_ceiling else self.measured >= self.bound
        wanted = f"{'at most' if self.is_ceiling else 'at least'} {self.bound:g}{self.unit}"
        measured = f"{self.measured:.3g}{self.unit}"
        return f"{self.name:76} {measured:>8}  {wanted:14} {'met' if is_met else 'MISSED'}"


def _leads(results: Results, rows: list[Row], peer: str, bound: float) -> Iterator[Target]:
    for row in rows:
        if peer in (times := results.get(row, {})):
            yield Target(f"{row.name} against {peer}", times[peer] / times["clplace"], bound)


def _costs(costs: Costs, pairs: list[tuple[Row, Row]], bound: float) -> Iterator[Target]:
    for base, row in pairs:
        if (base, row) in costs:
            yield Target(f"{row.name} over {base.name}", costs[base, row], bound, is_ceiling=True)


def _mean_and_worst(name: str, leads: list[Target], count: int, bound: float) -> Iterator[Target]:
    if len(leads) == count:
        yield Target(name, statistics.geometric_mean(lead.measured for lead in leads), bound)
        yield min(leads, key=lambda lead: lead.measured)


def _core(results: Results) -> Iterator[Target]:
    leads = list(_leads(results, CORE_ROWS, "opencv", 1))
    has_avx512 = "avx512f" in Path("/proc/cpuinfo").read_text(encoding="utf-8")
    return _mean_and_worst(
        "core rows against opencv", leads, len(CORE_ROWS), 5 if has_avx512 else 4
    )


def _cliffs(results: Results) -> Iterator[Target]:
    leads: list[Target] = []
    for row in CLIFFS:
        peers = {k: v for k, v in results.get(row, {}).items() if k not in ("clplace", "copy")}
        if peers:
            leads += _leads(results, [row], min(peers, key=peers.__getitem__), 0.8)
    return _mean_and_worst("cliffs against the fastest peer", leads, len(CLIFFS), 1.5)


def _float_medians(results: Results) -> Iterator[Target]:
    for narrow, row in FLOAT_MEDIANS:
        if row in results and "opencv" in results.get(narrow, {}):
            ratio = results[narrow]["opencv"] / results[row]["clplace"]
            yield Target(f"{row.name} against opencv's uint8", ratio, 1)


def print_targets(results: Results, costs: Costs) -> None:
    """Leaves out those whose rows or peers were not timed."""
    for target in (
        *_core(results),
        *_cliffs(results),
        *_costs(costs, LARGE_RANKS, 3),
        *_float_medians(results),
        *_leads(results, BYTE_MEDIANS + CORRELATIONS, "opencv", 0.8),
        *_leads(results, SERIES_MEDIANS, "bottleneck", 0.8),
        *_leads(results, NARROW_CELLS + COLOURS, "opencv", 1),
        *_costs(costs, UNIT_AXES, 1.1),
        *_leads(results, [Row("gaussian", "sigma", 50)], "fft", 4),
        *_costs(costs, LONG_WINDOWS, 2),
        *_costs(costs, WITH_HOLES, 2),
        *_leads(results, MEDIANS[:2], "opencv", 1),
        *_leads(results, MEDIANS[2:], "scipy", 30),
        *_leads(results, OTHER_ARRAYS, "scipy", 8),
    ):
        print(target)


def _first_result(path: Path, device: str) -> Target:
    row = Row("gaussian", "sigma", 5, shape=(1000, 1000), holes="scattered")
    source = row.source()
    output = np.empty_like(source)
    start = time.perf_counter()
    with closing(Library(path, device)) as library, library.bind(row, source, output) as call:
        call()
        seconds = time.perf_counter() - start
    check_sample("clplace", row, source, output)
    return Target("the first result from cold caches", seconds, 2, is_ceiling=True, unit=" s")


def _sweep(path: Path, device: str) -> Target:
    with closing(Library(path, device)) as library:
        for sigma in SWEPT_SIGMAS:
            row = Row("gaussian", "sigma", sigma)
            with library.bind(row, row.source(), np.empty_like(row.source())) as call:
                call()
    name = f"programs built for {len(SWEPT_SIGMAS)} sigmas up to {SWEPT_SIGMAS[-1]}"
    return Target(name, library.programs_built, 4, is_ceiling=True, unit="")


def _when_cold(measure: Callable[[Path, str], Target], path: Path, device: str) -> Target:
    """In a new process, where clplace's cache and PoCL's are empty."""
    with (
        tempfile.TemporaryDirectory() as folder,
        patch.dict(os.environ, CLPLACE_CACHE_DIR=f"{folder}/own", POCL_CACHE_DIR=f"{folder}/pocl"),
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process,
    ):
        return process.submit(measure, path, device).result()


def print_start_targets(path: Path, device: str) -> None:
    for measure in (_first_result, _sweep):
        print(_when_cold(measure, path, device))
