"""Times clplace beside OpenCV, scipy, Bottleneck, an FFT and a copy, and checks every result.

Contenders take turns, and a time is the median of their turns. Only ratios carry over from one
run to the next.
"""

import argparse
import os
import statistics
import sys
import time
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from fnmatch import fnmatch
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from chart import draw_chart
from checks import WrongResultError, check_sample, check_whole
from further_peers import FURTHER_PEERS
from library import Library
from options import add_common_options
from peers import PEERS
from rows import (
    CLIFFS,
    CORE_ROWS,
    EXTRA_ROWS,
    NODATA,
    PAIRS,
    TARGET_ROWS,
    Array,
    Call,
    Results,
    Row,
)
from targets import print_start_targets, print_targets

# A contender that has spent this long on a row takes no further turn.
SECONDS_PER_CONTENDER = 4
# A turn on a small array is as many calls as make this many cells.
CELLS_PER_TURN = 1 << 20
# A turn below this starts with a call that is not timed, since the contender before it may have
# let the other cores fall asleep.
SHORT_SECONDS = 0.05
# A peer that would need most of a minute gets an eighth of the rows.
SLOW_SHARE = 8
NAME_WIDTH = 36


@dataclass
class Contender:
    name: str
    call: Call
    source: Array
    output: Array
    turns: list[float] = field(default_factory=list)  # seconds a call

    def take_turn(self) -> None:
        calls = max(1, CELLS_PER_TURN // self.source.size)
        if sum(self.turns) * calls > SECONDS_PER_CONTENDER:
            return
        if self.turns and self.turns[-1] < SHORT_SECONDS:
            self.call()
        start = time.perf_counter()
        for _ in range(calls):
            self.call()
        self.turns.append((time.perf_counter() - start) / calls)


def poisoned_like(source: Array) -> Array:
    """Writing it also maps its pages, which no contender should pay for."""
    return np.full_like(source, np.nan if source.dtype.kind == "f" else 1)


def is_slow(name: str, row: Row) -> bool:
    if name == "pyclesperanto":
        return len(row.shape) == 2 and row.shape[0] // SLOW_SHARE > 2 * row.radius
    is_plane = len(row.shape) == 2
    return (
        name == "scipy" and is_plane and (row.parameter in ("disk", "ring") or row.op == "median")
    )


def enter_peers(row: Row, names: list[str]) -> list[Contender]:
    peers = []
    # A row with an axis of length 1 is compared only with the row that lacks it.
    for name in [] if 1 in row.shape else names:
        source = row.clean_source()
        if is_slow(name, row):
            source = source[: len(source) // SLOW_SHARE]
        output = poisoned_like(source)
        if call := PEERS[name](row, source, output):
            peers.append(Contender(name, call, source, output))
    return peers


def check(row: Row, ours: Contender, peers: list[Contender]) -> None:
    if row.holes == "nodata":
        if np.isnan(ours.output).any():
            raise WrongResultError("clplace wrote NaN in place of nodata")
        for array in (ours.source, ours.output):
            array[array == NODATA] = np.nan
    filters = [peer for peer in peers if peer.name != "copy"]
    for contender in (ours, *filters):
        check_sample(contender.name, row, contender.source, contender.output)
    for peer in filters:
        if peer.source is ours.source:
            check_whole(peer.name, row, ours.source, peer.output, ours.output)


def time_row(library: Library, row: Row, peer_names: list[str], repeats: int) -> dict[str, float]:
    """Each contender's seconds for the whole array."""
    source = row.source()
    output = poisoned_like(source)
    peers = enter_peers(row, peer_names)
    with library.bind(row, source, output) as call:
        call()  # builds the programs
        ours = Contender("clplace", call, source, output)
        for _ in range(repeats):
            for contender in (ours, *peers):
                contender.take_turn()
    check(row, ours, peers)
    return {
        contender.name: statistics.median(contender.turns) * source.size / contender.source.size
        for contender in (ours, *peers)
    }


def time_pair(library: Library, pair: tuple[Row, Row], repeats: int) -> float:
    """The second row's time over the first's. They take turns, since the machine's speed drifts."""
    contenders = []
    with ExitStack() as stack:
        for row in pair:
            source = row.source()
            output = poisoned_like(source)
            call = stack.enter_context(library.bind(row, source, output))
            contenders.append(Contender("clplace", call, source, output))
        for _ in range(repeats):
            for contender in contenders:
                contender.take_turn()
    first, second = (statistics.median(contender.turns) for contender in contenders)
    return second / first


def print_header(peers: list[str], device: str) -> None:
    print(
        f"device {device}, {len(os.sched_getaffinity(0))} cores,",
        f"OpenCV {version('opencv-python-headless')}, scipy {version('scipy')}",
        *(f"{name} {version(name)}" for name in peers if name in FURTHER_PEERS),
    )
    times = (f"{name[:8] + ' ms':>11}" for name in ("clplace", *peers))
    ratios = (f"{'vs ' + name[:7]:>10}" for name in peers)
    print(f"{'row':{NAME_WIDTH}}", *times, *ratios)


def print_row(row: Row, seconds: dict[str, float], peers: list[str]) -> None:
    ours = seconds["clplace"]
    times = (
        f"{1e3 * seconds[name]:11.{1 if ours > 1e-3 else 3}f}" if name in seconds else f"{'-':>11}"
        for name in ("clplace", *peers)
    )
    ratios = (
        f"{seconds[name] / ours:9.2f}x" if name in seconds else f"{'-':>10}" for name in peers
    )
    print(f"{row.name:{NAME_WIDTH}}", *times, *ratios, flush=True)


def print_summary(results: Results, peer: str) -> None:
    core = {row.name: times for row, times in results.items() if row in CORE_ROWS}
    ratios = {name: times[peer] / times["clplace"] for name, times in core.items() if peer in times}
    if ratios:
        worst = min(ratios, key=ratios.__getitem__)
        print(
            f"against {peer}, {len(ratios)} of {len(CORE_ROWS)} core rows:",
            f"geometric mean {statistics.geometric_mean(ratios.values()):.2f}x,",
            f"worst {ratios[worst]:.2f}x ({worst})",
        )


def rows_matching(pattern: str) -> list[Row]:
    every = CORE_ROWS + EXTRA_ROWS
    groups = {"core": CORE_ROWS, "cliffs": CLIFFS, "targets": TARGET_ROWS, "all": every}
    rows = groups.get(pattern) or [row for row in every if fnmatch(row.name, pattern)]
    if not rows:
        raise argparse.ArgumentTypeError(f"no row matches {pattern!r}; see --list")
    return rows


def peer_list(text: str) -> list[str]:
    names = [] if text == "none" else text.split(",")
    if not set(names) <= set(PEERS):
        raise argparse.ArgumentTypeError(f"expected none, or some of {','.join(PEERS)}")
    absent = [name for name in names if name in FURTHER_PEERS and not find_spec(name)]
    for name in absent:
        print(f"left out: {name}. Install it with {sys.executable} -m pip", file=sys.stderr)
    return [name for name in names if name not in absent]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    usual = [name for name in PEERS if name not in FURTHER_PEERS]
    add("rows", nargs="*", type=rows_matching, help="core (default), cliffs, targets, all, 'med*'")
    add("--peers", type=peer_list, default=usual, help=f"none, or some of {','.join(PEERS)}")
    add("--start", action="store_true", help="also time a start from cold caches, and a sweep")
    add("--chart", type=Path, metavar="FILE.svg", help="draw the rows that were timed")
    add_common_options(parser)
    return parser.parse_args()


def main() -> None:
    options = parse_arguments()
    if options.list:
        print(*(row.name for row in CORE_ROWS + EXTRA_ROWS), sep="\n")
        return
    results: Results = {}
    print_header(options.peers, options.device)
    with closing(Library(options.library, options.device)) as library:
        for row in dict.fromkeys(row for rows in options.rows or [CORE_ROWS] for row in rows):
            try:
                results[row] = time_row(library, row, options.peers, options.repeats)
            except (WrongResultError, RuntimeError) as error:
                sys.exit(f"{row.name}: {error}")
            print_row(row, results[row], options.peers)
        pairs = [pair for pair in PAIRS if all(row in results for row in pair)]
        costs = {pair: time_pair(library, pair, options.repeats) for pair in pairs}
    for peer in options.peers:
        if peer != "copy":
            print_summary(results, peer)
    print_targets(results, costs)
    if options.start:
        print_start_targets(options.library, options.device)
    if options.chart:
        options.chart.write_text(draw_chart(results), encoding="utf-8")


if __name__ == "__main__":
    main()
