"""Times the installed Python package beside the bare C call, and checks every result.

The C call has its arguments prepared, and goes to the library that the package carries. The
package's call is timed with an `output` and, as scipy's is, without one. Small arrays are also
given to scipy, and a large Sobel to OpenCV.
"""

import argparse
import statistics
from contextlib import closing
from functools import partial
from pathlib import Path
from types import ModuleType

import scipy.ndimage
from bench import Contender, poisoned_like
from checks import check_sample
from library import Library
from options import positive
from peers import opencv
from rows import CLIFF_SHAPE, Array, Call, Row, heights

import clplace

SMALL = (64, 64)
ROWS = [
    *(Row(op, "size", 3, SMALL) for op in ("uniform", "minimum")),
    Row("gaussian", "sigma", 1, SMALL),
    *(Row("correlate", "sobel", 3, shape) for shape in (SMALL, CLIFF_SHAPE)),
    Row("uniform", "size", 3),
    Row("gaussian", "sigma", 5),
    Row("minimum", "size", 15),
]
COLUMNS = ["C", "Python", "allocating", "scipy", "opencv"]


def call_of(ndimage: ModuleType, row: Row, source: Array) -> "partial[Array]":
    if row.parameter == "sobel":
        return partial(ndimage.sobel, source)
    return partial(getattr(ndimage, f"{row.op}_filter"), source, row.value)


def time_row(library: Library, row: Row, device: str, repeats: int) -> dict[str, float]:
    """Each contender's seconds a call."""
    source = heights(row.shape, row.dtype)
    theirs, ours = poisoned_like(source), poisoned_like(source)
    allocating = partial(call_of(clplace.ndimage, row, source), device=device)
    with library.bind(row, source, theirs) as bare:
        calls: dict[str, Call] = {"C": bare, "Python": partial(allocating, output=ours)}
        calls["allocating"] = allocating
        if row.shape == SMALL:
            calls["scipy"] = call_of(scipy.ndimage, row, source)
        elif row.parameter == "sobel" and (peer := opencv(row, source, poisoned_like(source))):
            calls["opencv"] = peer
        contenders = [Contender(name, call, source, ours) for name, call in calls.items()]
        for contender in contenders:
            contender.call()  # builds the programs
        for _ in range(repeats):
            for contender in contenders:
                contender.take_turn()
    for output in (theirs, ours, allocating()):
        check_sample("clplace", row, source, output)
    return {contender.name: statistics.median(contender.turns) for contender in contenders}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=positive, default=15, help="turns each (default 15)")
    parser.add_argument("--device", default="cpu", help="clplace's device selector (default cpu)")
    options = parser.parse_args()
    print(f"{'row':26}", *(f"{name + ' us':>14}" for name in COLUMNS), f"{'Python / C':>11}")
    path = Path(clplace.__file__).with_name("libclplace.so")
    with closing(Library(path, options.device)) as library:
        for row in ROWS:
            seconds = time_row(library, row, options.device, options.repeats)
            times = (f"{1e6 * seconds[name]:.0f}" if name in seconds else "-" for name in COLUMNS)
            ratio = seconds["Python"] / seconds["C"]
            print(f"{row.name:26}", *(f"{time:>14}" for time in times), f"{ratio:11.2f}")


if __name__ == "__main__":
    main()
