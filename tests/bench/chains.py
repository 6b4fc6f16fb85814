"""Times chains of filters beside the sum of their steps, whole and with a context."""

import argparse
import ctypes
import statistics
import time
from collections.abc import Sequence

import numpy as np
from library import Integers, Library, Options, Report, Step
from options import add_common_options
from rows import Array, Call, Row, heights

SIDE = 3200
TILE = 1500  # in the middle of that raster, which is then its context
CHAINS = [
    [Row("median", "size", 7), Row("uniform", "size", 1001)],
    [Row("uniform", "size", 1001), Row("median", "size", 7)],
    [Row("gaussian", "sigma", 50), Row("minimum", "disk", 10), Row("gaussian", "sigma", 1)],
    [Row("gaussian", "sigma", 1), Row("uniform", "size", 3)],
]


def bind(library: Library, rows: Sequence[Row], source: Array, output: Array) -> Call:
    """Gives the call that filters the middle of `source` into `output`."""
    steps = (Step * len(rows))(*map(library.step_of, rows))
    start = (len(source) - len(output)) // 2
    options = Options(ctypes.sizeof(Options), output_start=Integers(2, (start, start)))
    return lambda: library.filter(steps, source, output, options, Report(ctypes.sizeof(Report)))


def seconds_of(calls: Sequence[Call]) -> float:
    start = time.perf_counter()
    for call in calls:
        call()
    return time.perf_counter() - start


def measure(library: Library, chain: Sequence[Row], side: int, repeats: int) -> tuple[float, float]:
    """Each step alone makes just the cells that the steps after it need."""
    source = heights((SIDE, SIDE), "float32")
    together = np.zeros((side, side), "float32")
    whole = [bind(library, chain, source, together)]
    steps = []
    for index, row in enumerate(chain):
        needed = min(side + 2 * sum(later.radius for later in chain[index + 1 :]), SIDE)
        output = np.zeros((needed, needed), "float32")
        steps.append(bind(library, [row], source, output))
        source = output
    seconds_of(whole + steps)
    np.testing.assert_allclose(together, source, rtol=1e-4)
    turns = [(seconds_of(whole), seconds_of(steps)) for _ in range(repeats)]
    return statistics.median(a for a, _ in turns), statistics.median(a / b for a, b in turns)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_common_options(parser)
    options = parser.parse_args()
    library = Library(options.library, options.device)
    for chain in CHAINS:
        print(" ! ".join(row.name for row in chain))
        for name, side in () if options.list else (("whole", SIDE), ("with a context", TILE)):
            seconds, ratio = measure(library, chain, side, options.repeats)
            print(f"  {name:16}{1e3 * seconds:8.1f} ms, {ratio:.2f} times its steps (at most 1.2)")


if __name__ == "__main__":
    main()
