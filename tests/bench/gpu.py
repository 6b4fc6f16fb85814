"""Times clplace's Python package on a GPU, beside CuPy's filters or cuBLAS, and checks each result.

The GPU kit runs this. Contenders take turns, and a time is the median of their turns.
"""

import argparse
import faulthandler
import math
import platform
import signal
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from fnmatch import fnmatch
from functools import partial
from typing import TypeVar

import numpy as np
from checks import WrongResultError, check_sample, check_whole
from gpu_libraries import Clplace, CuPy, Function, Library, Torch
from gpu_turns import TURNS, Contender, on_device, on_host
from products import Product, check_product
from rows import CORE_ROWS, MEDIANS, Array, Row

import clplace

# The kit's script reads these exit statuses. `timeout` gives the first too.
OUT_OF_TIME = 124
NO_ROWS = 77
PLACES = {"device": on_device, "host": on_host}
OURS = ("clplace", "native", "clblast")
NAME_WIDTH = 34
Peer = TypeVar("Peer", CuPy, Torch)


@dataclass
class Job:
    """One row's arrays, and each contender's way to compute it."""

    inputs: list[Array]
    shape: tuple[int, ...]
    entries: dict[str, tuple[Library, Callable[[], Function]]]
    check: Callable[[str, Array], None]
    compare: Callable[[str, Array, Array], None] | None  # It takes a peer's result, and then ours.
    work: float  # bytes or operations

    def poisoned_output(self) -> Array:
        dtype = self.inputs[0].dtype
        return np.full(self.shape, np.nan if dtype.kind == "f" else 1, dtype)


Jobs = Mapping[str, Callable[[], Job]]  # A row's arrays are made only when its turn comes.


@dataclass
class Race:
    """The contenders of one row and place that have not failed, and why the others have."""

    contenders: dict[str, Contender] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)

    @contextmanager
    def attempt(self, name: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Each library has exceptions of its own.
            self.contenders.pop(name, None)
            self.failures[name] = f"{type(error).__name__}: {' '.join(str(error).split())[:400]}"

    def check(self, job: Job) -> None:
        results = {}
        for name, contender in list(self.contenders.items()):
            with self.attempt(name):
                result = contender.read()
                job.check(name, result)
                results[name] = result
        if job.compare and "clplace" in results and "cupy" in results:
            with self.attempt("clplace"):
                job.compare("cupy", results["cupy"], results["clplace"])


def run_race(job: Job, place: str) -> Race:
    race = Race()
    for name, (library, make_function) in job.entries.items():
        if (name, place) == ("copy", "host"):
            continue
        with race.attempt(name):
            contender = PLACES[place](library, make_function(), job.inputs, job.poisoned_output())
            contender.warm_up()
            race.contenders[name] = contender
    for _ in range(TURNS):
        for name, contender in list(race.contenders.items()):
            with race.attempt(name):
                contender.take_turn()
    race.check(job)
    return race


def filter_rows(side: int, has_doubles: bool) -> list[Row]:
    """The small windows come first, since the time may not suffice for all."""
    rows = [
        *sorted([*CORE_ROWS, *MEDIANS[:2], Row("correlate", "weights", 5)], key=lambda r: r.radius),
        Row("gaussian", "sigma", 2, dtype="uint8"),
        *([Row("gaussian", "sigma", 2, dtype="float64")] if has_doubles else []),
    ]
    tiny = Row("uniform", "size", 3, (32, 32))  # Its time is the cost of a call.
    return [*(replace(row, shape=(side, side)) for row in rows), tiny]


def filter_job(row: Row, ours: Clplace, peer: CuPy | None) -> Job:
    source = row.source()

    def check(name: str, result: Array) -> None:
        if name != "copy":
            check_sample(name, row, source, result)
        elif not np.array_equal(source, result):
            raise WrongResultError("the copy differs")

    def compare(name: str, theirs: Array, result: Array) -> None:
        check_whole(name, row, source, theirs, result)

    job = Job([source], row.shape, {}, check, compare, 2 * source.nbytes)
    job.entries["clplace"] = ours, partial(ours.filter, row)
    if peer:
        job.entries.update(cupy=(peer, partial(peer.filter, row)), copy=(peer, peer.copy))
    return job


def product_rows(side: int, has_doubles: bool) -> list[Product]:
    half, eighth = side // 2, side // 8
    return [
        *(Product("square", "float32", n, n, n) for n in (half, eighth, side)),
        *([Product("square", "float64", half, half, half)] if has_doubles else []),
        Product("ragged", "float32", eighth + 1, eighth + 1, eighth + 1),
        *(Product("skinny", "float32", side, columns, side) for columns in (1, 16)),
        Product("batched", "float32", 64, 64, 64, (eighth,)),
    ]


def product_job(row: Product, ours: Clplace, peer: CuPy | Torch | None) -> Job:
    """Results agree if each is close to the same product in float64, which TF32 is not."""
    a, b = row.factors()
    shape = (*row.batch, row.rows, row.columns)
    operations = 2 * math.prod(shape) * row.depth
    job = Job([a, b], shape, {}, lambda name, c: check_product(name, a, b, c), None, operations)
    for backend in ("native", "clblast"):
        job.entries[backend] = ours, partial(ours.matmul, backend)
    if peer:
        job.entries["cublas"] = peer, peer.matmul
    return job


class Table:
    """A ratio is the other's time over ours, so above 1 clplace is faster."""

    def __init__(self, names: list[str], unit: str) -> None:
        self.names = names
        self.pairs = [(a, b) for a in names for b in names if a in OURS and b not in OURS]
        self.ratios: dict[tuple[str, str, str], dict[str, float]] = defaultdict(dict)
        self.has_failed = False
        print("A ratio is the second's time over the first's: above 1, clplace is faster.\n")
        titles = [*(f"{name} ms" for name in names), *(f"{a} vs {b}" for a, b in self.pairs)]
        self.widths = [max(len(title), 9) for title in (*titles, unit, "noise")]
        self._print("row", "arrays", [*titles, unit, "noise"])

    def _print(self, row: str, place: str, cells: list[str]) -> None:
        spaced = (cell.rjust(width) for cell, width in zip(cells, self.widths, strict=True))
        print(row.ljust(NAME_WIDTH), place.ljust(6), *spaced, sep="  ", flush=True)

    def add(self, row: str, place: str, work: float, race: Race) -> None:
        seconds = {name: contender.seconds for name, contender in race.contenders.items()}
        cells = [f"{1e3 * seconds[name]:.3f}" if name in seconds else "-" for name in self.names]
        for ours, other in self.pairs:
            cells.append("-")
            if ours in seconds and other in seconds:
                self.ratios[ours, other, place][row] = seconds[other] / seconds[ours]
                cells[-1] = f"{seconds[other] / seconds[ours]:.2f}x"
        best = min((seconds[name] for name in seconds if name in OURS), default=None)
        noises = [contender.noise for contender in race.contenders.values()]
        cells.append(f"{work / best / 1e9:.1f}" if best else "-")
        cells.append(f"{max(noises):.0%}" if noises else "-")
        self._print(row, place, cells)
        for name, reason in race.failures.items():
            print(f"  {'FAILED' if name in OURS else 'left out'}: {name}: {reason}", flush=True)
            self.has_failed |= name in OURS

    def summarise(self) -> None:
        print()
        for (ours, other, place), ratios in self.ratios.items():
            worst = min(ratios, key=ratios.__getitem__)
            print(
                f"{ours} vs {other}, {place} arrays, {len(ratios)} rows:",
                f"geometric mean {statistics.geometric_mean(ratios.values()):.2f}x,",
                f"worst {ratios[worst]:.2f}x ({worst})",
            )


def open_peer(kind: type[Peer], device: clplace.Device, *, multiplies: bool) -> Peer | None:
    """A library can be installed and still lack its driver, or cuBLAS, which it loads late."""
    try:
        peer = kind(device)
        arrays = [peer.upload(np.ones((2, 2), np.float32)) for _ in range(3)]
        if multiplies:
            peer.matmul()(*arrays)
        peer.wait(*arrays)
    except Exception as error:
        print(f"{kind.__name__} is left out: {' '.join(str(error).split())[:400]}")
        return None
    print(peer.description)
    return peer


def prepare(kind: str, device: clplace.Device, side: int) -> tuple[Jobs, Callable[[], Table]]:
    ours = Clplace(device)
    print(f"Python {platform.python_version()}, NumPy {np.__version__}\n{ours.description}")
    cupy = open_peer(CuPy, device, multiplies=kind == "matmul")
    if kind == "filters":
        rows = filter_rows(side, device.has_doubles)
        jobs = {row.name: partial(filter_job, row, ours, cupy) for row in rows}
        return jobs, partial(Table, ["clplace", "cupy", "copy"] if cupy else ["clplace"], "GB/s")
    peer = cupy or open_peer(Torch, device, multiplies=True)
    products = product_rows(side, device.has_doubles)
    jobs = {row.name: partial(product_job, row, ours, peer) for row in products}
    return jobs, partial(Table, ["native", "clblast", *(["cublas"] if peer else [])], "GFLOP/s")


def run_jobs(jobs: Jobs, table: Table, deadline: float) -> int:
    """Gives the exit status. Device arrays come first, since they say most about the kernels."""
    left = [(name, place) for place in PLACES for name in jobs]
    while left and time.monotonic() < deadline:
        name, place = left.pop(0)
        job = jobs[name]()
        table.add(name, place, job.work, run_race(job, place))
    table.summarise()
    if left:
        print(f"The time ran out with {len(left)} lines to go. Give --only or --rows for them.")
    return 1 if table.has_failed else OUT_OF_TIME if left else 0


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("kind", choices=("filters", "matmul"))
    add("--device", default="gpu:0", help="a device as `clplace devices` names it (default gpu:0)")
    add("--seconds", type=float, default=math.inf, help="start no row after this long")
    add("--size", type=int, help="the arrays' side (default 4096, or 8192 from 12 GiB of memory)")
    add("--rows", default="*", help="patterns for the rows' names, with commas between")
    return parser.parse_args()


def main() -> int:
    options = parse_arguments()
    deadline = time.monotonic() + options.seconds
    faulthandler.enable()
    faulthandler.register(signal.SIGTERM, chain=True)  # This shows whose call hung.
    device = next((each for each in clplace.devices() if each.selector == options.device), None)
    if not device:
        sys.exit(f"there is no device {options.device}")
    # A large card filters 4096 x 4096 cells in less time than Python takes for the call.
    is_large = device.type == "gpu" and not device.integrated and device.memory_bytes >= 12 << 30
    jobs, make_table = prepare(options.kind, device, options.size or (8192 if is_large else 4096))
    patterns = options.rows.split(",")
    chosen = {name: job for name, job in jobs.items() if any(fnmatch(name, p) for p in patterns)}
    if not chosen:
        print(f"No row matches {options.rows!r}. There are:", *jobs)
        return NO_ROWS
    return run_jobs(chosen, make_table(), deadline)


if __name__ == "__main__":
    sys.exit(main())
