"""Compares two builds of libclplace in one process: results, launch counts and times."""

import argparse
import ctypes
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from library import TYPES, Integers, Library, Options, Reals, Report, Step
from options import add_common_options, positive
from rows import CORE_ROWS, Array, Call, Row

GAUSSIAN, UNIFORM, MINIMUM, MAXIMUM, MEDIAN, PERCENTILE, RANK, STD, OPENING, CLOSING = range(1, 11)
CORRELATE, CONVOLVE = 11, 12
EXACT = (MINIMUM, MAXIMUM, MEDIAN, PERCENTILE, RANK, OPENING, CLOSING)
HOLE = 7


@dataclass
class Job:
    steps: list[dict[str, Any]]
    source: Array
    output_type: str
    options: dict[str, int]
    mask: Array | None
    has_nodata: bool
    window: tuple[slice, ...]


def draw_step(draw: np.random.Generator, op: int, rank: int) -> dict[str, Any]:
    step: dict[str, Any] = {"op": op, "mode": draw.integers(5, size=rank), "cval": 3}
    if op == GAUSSIAN:
        sigma = draw.choice([0, 0.6, 2, 5, 20], size=rank)
        return step | {"sigma": sigma, "order": draw.choice([0, 0, 0, 0, 1, 2], size=rank)}
    size = draw.integers(2, 6, size=rank)
    if op in (CORRELATE, CONVOLVE):
        return step | {"weights": draw.random(size) - draw.choice([0, 0.5])}
    step |= {PERCENTILE: {"percentile": 30}, RANK: {"rank": 1}}.get(op, {})
    windows: list[dict[str, Any]] = [
        {"size": size, "origin": -draw.integers(2, size=rank)},
        {"disk": 2},
        {"diamond": 1},
    ]
    return step | windows[draw.integers(len(windows))]


def draw_job(seed: int) -> Job:
    draw = np.random.default_rng(seed)
    shape = [(300,), (70, 90), (90, 70), (9, 20, 30), (40, 50, 3)][draw.integers(5)]
    source = (draw.random(shape) * 100).astype(draw.choice(list(TYPES)))
    source = np.asfortranarray(source) if draw.random() < 0.2 else source
    operations = draw.integers(1, 13, size=draw.choice([1, 1, 1, 2, 3])).tolist()
    # The last bit of a sum depends on where its region starts, which is free within a chain.
    may_crop = len(operations) == 1 or all(op in EXACT for op in operations)
    crops = may_crop and draw.random() < 0.4
    return Job(
        steps=[draw_step(draw, op, len(shape)) for op in operations],
        source=source,
        output_type=source.dtype.name if draw.random() < 0.6 else draw.choice(list(TYPES)),
        options={
            "nan_policy": int(draw.integers(3)),
            "residual": int(draw.random() < 0.2),
            "zero_sum_derivatives": int(draw.integers(2)),
        },
        mask=(draw.random(shape) < 0.02).astype("uint8") if draw.random() < 0.2 else None,
        has_nodata=draw.random() < 0.3,
        window=tuple(slice(n // 3, n * 3 // 4) if crops else slice(0, n) for n in shape),
    )


def fill_step(step: Step, fields: dict[str, Any], library: Library, stack: ExitStack) -> None:
    library.init_step(step)
    for name, value in fields.items():
        if name == "weights":
            step.weights = stack.enter_context(library.wrap(value))
        elif isinstance(value, np.ndarray):
            kind = Reals if name == "sigma" else Integers
            setattr(step, name, kind(len(value), tuple(value.tolist())))
        else:
            setattr(step, name, value)


def run_job(library: Library, job: Job) -> tuple[object, ...]:
    """Gives all that a caller can see of the result."""
    output = np.zeros(job.source[job.window].shape, job.output_type)
    output_mask = np.zeros(output.shape, "uint8")
    holes = [np.array(HOLE, array.dtype) for array in (job.source, output)]
    options = Options(ctypes.sizeof(Options), **job.options)
    options.output_start = Integers(output.ndim, tuple(part.start for part in job.window))
    if job.has_nodata:
        options.input_nodata, options.output_nodata = (hole.ctypes.data for hole in holes)
    steps = (Step * len(job.steps))()
    report = Report(ctypes.sizeof(Report))
    with ExitStack() as stack:
        for step, fields in zip(steps, job.steps, strict=True):
            fill_step(step, fields, library, stack)
        if job.mask is not None:
            options.input_mask = stack.enter_context(library.wrap(job.mask))
            options.output_mask = stack.enter_context(library.wrap(output_mask))
        try:
            library.filter(steps, job.source, output, options, report)
        except RuntimeError as error:
            return (str(error),)
    return output.tobytes(), output_mask.tobytes(), report.clipped_cells


def compare_results(libraries: list[Library], count: int, log: Path) -> bool:
    changed, relaunched = [], []
    refused = cropped = 0
    for seed in range(count):
        results, launches = [], []
        for library in libraries:
            log.write_text("")
            results.append(run_job(library, draw_job(seed)))
            launches.append(log.read_text().count("launch"))
        changed += [seed] * (results[0] != results[1])
        refused += len(results[1]) == 1
        # The first call also holds the known-answer run.
        if seed > 0 and launches[1] != launches[0]:
            job = draw_job(seed)
            is_chain = len(job.steps) > 1 or job.steps[0]["op"] in (OPENING, CLOSING)
            is_cropped = is_chain and job.source[job.window].size < job.source.size
            cropped += is_cropped
            relaunched += [seed] * (not is_cropped)
    print(f"{count} calls, of which {refused} are refused; seeds whose results differ: {changed}")
    print(f"launch counts differ in {cropped} chains with a window, and in seeds {relaunched}")
    return not changed


def seconds_of(call: Call, rounds: int) -> float:
    start = time.perf_counter()
    for _ in range(rounds):
        call()
    return time.perf_counter() - start


def time_ratios(libraries: list[Library], repeats: int) -> Iterator[tuple[str, float]]:
    for row in [Row("gaussian", "sigma", 1, (64, 64)), *CORE_ROWS]:
        source = row.source()
        output = np.empty_like(source)
        rounds = 1000 if source.size < 1 << 16 else 1
        with ExitStack() as stack:
            old, new = (stack.enter_context(each.bind(row, source, output)) for each in libraries)
            old()
            new()
            ratios = [seconds_of(new, rounds) / seconds_of(old, rounds) for _ in range(repeats)]
        yield row.name, statistics.median(ratios)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_common_options(parser)
    parser.add_argument("baseline", type=Path, help="the libclplace.so to compare with")
    parser.add_argument("--calls", type=positive, default=600, help="seeded calls (default 600)")
    parser.add_argument("--times", action="store_true", help="compare times instead of results")
    options = parser.parse_args()
    with tempfile.NamedTemporaryFile() as log:
        if not options.times:
            layer = options.library.parents[1] / "tests/faults/libfault_layer.so"
            os.environ.update(
                OPENCL_LAYERS=str(layer), FAULTS_DEVICES="type=cpu", FAULTS_LOG=log.name
            )
        libraries = [Library(path, options.device) for path in (options.baseline, options.library)]
        if not options.times:
            sys.exit(not compare_results(libraries, options.calls, Path(log.name)))
        for name, ratio in time_ratios(libraries, options.repeats):
            print(f"{name:40} {ratio:.3f} times the baseline's time", flush=True)


if __name__ == "__main__":
    main()
