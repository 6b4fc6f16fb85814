"""Times clplace's matmul beside NumPy's OpenBLAS and the CLBlast back end, and checks each result.

Contenders take turns, and a time is the median of their turns. Only ratios carry over from one
run to the next.
"""

import os

# OpenBLAS's idle threads spin for 2 to this power of cycles. That still spans the gap between
# its own calls, but unlike the default it ends before the next contender's turn.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "24")

import argparse
import statistics
import sys
import time
from contextlib import ExitStack, closing
from fnmatch import fnmatch
from functools import partial

import numpy as np
from checks import WrongResultError
from library import Library
from options import add_common_options
from products import PRODUCTS, Product, check_product
from rows import Call
from threadpoolctl import threadpool_info

SECONDS_PER_TURN = 0.03
SECONDS_PER_CONTENDER = 5
PAUSE_SECONDS = 0.015
PEERS = ("openblas", "clblast")


def take_turn(call: Call) -> float:
    """The seconds of one call."""
    time.sleep(PAUSE_SECONDS)
    start, calls = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - start) < SECONDS_PER_TURN or not calls:
        call()
        calls += 1
    return elapsed / calls


def time_calls(calls: dict[str, Call], repeats: int) -> dict[str, float]:
    turns: dict[str, list[float]] = {name: [] for name in calls}
    for call in calls.values():
        call()  # builds programs and maps pages
    for _ in range(repeats):
        for name, call in calls.items():
            if sum(turns[name]) < SECONDS_PER_CONTENDER:
                turns[name].append(take_turn(call))
    return {name: statistics.median(seconds) for name, seconds in turns.items()}


def time_product(library: Library, job: Product, names: list[str], repeats: int) -> list[float]:
    a, b = job.factors()
    shape = (*job.batch, job.rows, job.columns)
    outputs = {name: np.full(shape, np.nan, job.dtype) for name in names}
    with ExitStack() as stack:
        calls: dict[str, Call] = {
            name: partial(np.matmul, a, b, out=c)
            if name == "openblas"
            else stack.enter_context(library.bind_matmul(name, a, b, c))
            for name, c in outputs.items()
        }
        seconds = time_calls(calls, repeats)
    for name, c in outputs.items():
        check_product(name, a, b, c)
    return [seconds[name] for name in names]


def products_matching(pattern: str) -> list[Product]:
    found = [product for product in PRODUCTS if fnmatch(product.name, pattern)]
    if not found:
        raise argparse.ArgumentTypeError(f"no row matches {pattern!r}; see --list")
    return found


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("rows", nargs="*", type=products_matching, help="patterns such as 'square-*'; default all")
    add("--without", action="append", default=[], choices=PEERS, help="leave a peer out")
    add_common_options(parser)
    return parser.parse_args()


def print_blas() -> None:
    """Names the kernel of NumPy's BLAS, since OPENBLAS_CORETYPE can force a slow one on it."""
    loaded = threadpool_info()
    for blas in [each for each in loaded if "numpy.libs" in each["filepath"]] or loaded:
        facts = ("internal_api", "version", "architecture", "num_threads")
        print("{} {}, kernel {}, {} threads".format(*map(blas.get, facts)))


def main() -> None:
    options = parse_arguments()
    if options.list:
        print(*(product.name for product in PRODUCTS), sep="\n")
        return
    names = ["native", *(peer for peer in PEERS if peer not in options.without)]
    print(f"device {options.device}, {len(os.sched_getaffinity(0))} cores, NumPy {np.__version__}")
    print_blas()
    titles = (*names, *(f"vs {name}" for name in names[1:]))
    print(f"{'GFLOP/s of [batch x] m x n x k':36}", *(f"{title:>11}" for title in titles))
    with closing(Library(options.library, options.device)) as library:
        for job in (job for jobs in options.rows or [PRODUCTS] for job in jobs):
            try:
                seconds = time_product(library, job, names, options.repeats)
            except (WrongResultError, RuntimeError) as error:
                sys.exit(f"{job.name}: {error}")
            flops = 2 * np.prod(job.batch) * job.rows * job.columns * job.depth
            rates = (f"{flops / each / 1e9:11.1f}" for each in seconds)
            ratios = (f"{each / seconds[0]:10.2f}x" for each in seconds[1:])
            print(f"{job.name:36}", *rates, *ratios, flush=True)


if __name__ == "__main__":
    main()
