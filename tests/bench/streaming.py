"""Filters a large GeoTIFF under a memory limit, and one of a tenth of the pixels.

Shows the program's peak resident size and how its time grows. The files take about 9 bytes a pixel.
With --wide, it shows the time and the peaks of wide windows instead, which also need scratch files.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

SIGMA = 5
# A child's peak starts at its parent's, so this process holds only a few rows at a time.
ROWS_AT_ONCE = 100
CHECKED_COLUMNS = 100
MOST_MEGABYTES = 700
MOST_GROWTH = 12
MOST_SLOWDOWN = 5
MOST_UNLIMITED_MEGABYTES = 1200


@dataclass
class Run:
    seconds: float
    megabytes: float
    tiles: int


def terrain(rows: range, columns: int) -> NDArray[np.float32]:
    """Hills with fine ripples, which compress as little as measured heights do."""
    y = np.array(rows, np.float32)[:, None]
    x = np.arange(columns, dtype=np.float32)
    heights = 900 + 80 * np.sin(x / 700) * np.cos(y / 450) + np.sin(x * x) * np.cos(y * y)
    return np.asarray(heights, np.float32)


def convert(program: str, source: Path, target: Path) -> None:
    subprocess.run([program, "filter", "maximum", "--size", "1", source, target], check=True)
    source.unlink()


def make_input(program: str, path: Path, side: int) -> None:
    plain = path.with_suffix(".npy")
    with plain.open("wb") as file:
        header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': ({side}, {side})}}"
        file.write(b"\x93NUMPY\x01\x00\x76\x00" + f"{header:117}\n".encode())
        for first in range(0, side, ROWS_AT_ONCE):
            terrain(range(first, min(first + ROWS_AT_ONCE, side)), side).tofile(file)
    convert(program, plain, path)


def run_filter(program: str, source: Path, target: Path, sigma: int, limit: str | None) -> Run:
    command = [program, "filter", "gaussian", "--sigma", str(sigma), "--json", "--overwrite"]
    command += ["--memory-limit", limit] if limit else []
    command += [str(source), str(target)]
    environment = {**os.environ, "TMPDIR": str(target.parent)}
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as child:
        assert child.stdout
        report = json.load(child.stdout)
        _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(1)
    return Run(time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6, report["tiles"])


def blur_across(rows: range, sigma: int) -> NDArray[np.float64]:
    """The checked columns after a blur along the rows. Their windows reflect at the left only."""
    weights = np.exp(-0.5 * (np.arange(-4 * sigma, 4 * sigma + 1) / sigma) ** 2)
    cells = terrain(rows, CHECKED_COLUMNS + 4 * sigma)
    padded = np.pad(cells.astype(np.float64), ((0, 0), (4 * sigma, 0)), "symmetric")
    windows = np.lib.stride_tricks.sliding_window_view(padded, weights.size, axis=1)
    return np.asarray(np.einsum("yxk,k->yx", windows, weights / weights.sum()))


def check_output(program: str, path: Path, side: int, sigma: int) -> None:
    """Compares the first columns with scipy. They cross every cut between rows."""
    strip = path.with_suffix(".vrt")
    window = f'xOff="0" yOff="0" xSize="{CHECKED_COLUMNS}" ySize="{side}"'
    strip.write_text(
        f'<VRTDataset rasterXSize="{CHECKED_COLUMNS}" rasterYSize="{side}">'
        '<VRTRasterBand dataType="Float32" band="1"><SimpleSource>'
        f'<SourceFilename relativeToVRT="1">{path.name}</SourceFilename>'
        f"<SrcRect {window}/><DstRect {window}/></SimpleSource></VRTRasterBand></VRTDataset>"
    )
    convert(program, strip, path.with_suffix(".npy"))
    across = [
        blur_across(range(first, min(first + ROWS_AT_ONCE, side)), sigma)
        for first in range(0, side, ROWS_AT_ONCE)
    ]
    expected = ndimage.gaussian_filter1d(np.concatenate(across), sigma, axis=0)
    actual = np.load(path.with_suffix(".npy"))
    path.with_suffix(".npy").unlink()
    if not np.allclose(actual, expected, rtol=1e-5, atol=0):
        sys.exit(f"the result of {side} x {side} is wrong")


def measure(options: argparse.Namespace, side: int, sigma: int, *limits: str | None) -> list[Run]:
    runs = []
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        source, target = Path(folder, "in.tif"), Path(folder, "out.tif")
        make_input(options.program, source, side)
        for limit in limits:
            runs.append(run_filter(options.program, source, target, sigma, limit))
            check_output(options.program, target, side, sigma)
    return runs


def describe(run: Run) -> str:
    return f"{run.seconds:.2f} s, {run.megabytes:.0f} MB, {run.tiles} tiles"


def show_growth(options: argparse.Namespace) -> None:
    measure(options, 1000, SIGMA, options.memory_limit)  # builds the programs
    runs = []
    for side in (round(options.side / 10**0.5), options.side):
        runs += measure(options, side, SIGMA, options.memory_limit)
        print(f"{side} x {side}: {describe(runs[-1])}")
    growth = runs[1].seconds / runs[0].seconds
    print(f"peak resident size: {runs[1].megabytes:.0f} MB (target: under {MOST_MEGABYTES})")
    print(f"ten times the pixels: {growth:.1f} times the time (target: at most {MOST_GROWTH})")


def show_wide_windows(options: argparse.Namespace) -> None:
    *_, free, bound = measure(options, 4000, 100, None, "32M", None, "32M")  # The first two build.
    print(f"sigma 100, 4000 x 4000, no limit: {describe(free)}")
    print(f"sigma 100, 4000 x 4000, 32M: {describe(bound)}")
    print(f"  {bound.seconds / free.seconds:.1f} times the time (target: at most {MOST_SLOWDOWN})")
    for sigma, side, limit, most in (
        (500, 12000, None, MOST_UNLIMITED_MEGABYTES),
        (300, 20000, "256M", MOST_MEGABYTES),
    ):
        (run,) = measure(options, side, sigma, limit)
        name = f"sigma {sigma}, {side} x {side}, {limit or 'no limit'}"
        print(f"{name}: {describe(run)} (target: under {most} MB)")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/cli/clplace")
    parser.add_argument("--side", type=int, default=20000, help="of the large raster")
    parser.add_argument("--memory-limit", default="256M")
    parser.add_argument("--folder", help="where the files go; it should not be held in memory")
    parser.add_argument("--wide", action="store_true", help="measure wide windows, at fixed sizes")
    options = parser.parse_args()
    (show_wide_windows if options.wide else show_growth)(options)
    return 0


if __name__ == "__main__":
    sys.exit(main())
