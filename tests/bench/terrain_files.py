"""The rows of the terrain benchmark that run programs from file to file."""

import subprocess
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import rasterio
import terrain_script
from rows import Array
from targets import Target
from terrain_script import MARGIN, PICTURES
from terrain_turns import DEGREES, Setting, check_close, ground, take_turns, tilt_of_rounding

Command = list[str | Path]

CREATION_OPTIONS = {
    "plain": ["TILED=YES", "COMPRESS=NONE"],
    "Deflate": ["TILED=YES", "COMPRESS=DEFLATE", "PREDICTOR=1", "ZLEVEL=6"],
}
# A child's peak starts at its parent's size, so a small process starts the one that is measured.
PRINT_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def write(path: Path, dem: Array, row: int = 0, column: int = 0) -> Path:
    place = {
        "crs": "EPSG:32633",
        "transform": rasterio.Affine(1, 0, 4e5 + column, 0, -1, 5e6 - row),
    }
    with rasterio.open(
        path, "w", "GTiff", *dem.shape[::-1], 1, dtype=dem.dtype, tiled=True, **place
    ) as file:
        file.write(dem, 1)
    return path


def read(path: Path) -> Array:
    with rasterio.open(path) as file:
        return np.asarray(file.read(1))


def run(command: Command) -> str:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{command[0]} failed: {done.stderr}")
    return done.stdout


def filter_command(setting: Setting, steps: str, creation: str) -> Command:
    options = [word for option in CREATION_OPTIONS[creation] for word in ("--co", option)]
    return [
        setting.program,
        "filter",
        *steps.split(),
        *options,
        "--device",
        setting.device,
        "--overwrite",
    ]


def gdaldem(setting: Setting) -> Iterator[Target]:
    dem = ground(2 * setting.side, 2 * setting.side)
    source = write(setting.folder / "dem.tif", dem)
    ours, theirs = setting.folder / "ours.tif", setting.folder / "theirs.tif"
    # gdaldem's hillshade is in bytes, which may round the other way.
    rows = {"slope": 90e-5 + DEGREES * tilt_of_rounding(dem), "hillshade --stretch 0,1": 1}
    for steps, bound in rows.items():
        name = steps.split()[0]
        for creation, options in CREATION_OPTIONS.items():
            words = [word for option in options for word in ("-co", option)]
            calls = {
                "clplace": partial(run, [*filter_command(setting, steps, creation), source, ours]),
                "gdaldem": partial(run, ["gdaldem", name, "-q", source, theirs, *words]),
            }
            title = f"{name} to a {creation} GeoTIFF"
            seconds, _ = take_turns(f"{title}, {len(dem)}²", calls, setting.repeats)
            check_close(name, read(ours), read(theirs), bound, 1)
            yield Target(f"{title} against gdaldem", seconds["gdaldem"] / seconds["clplace"], 2)


def write_survey(setting: Setting, rows: int, columns: int) -> list[Path]:
    side, folder = setting.side // 2, setting.folder / f"{rows}x{columns}"
    folder.mkdir()
    dem = ground(rows * side, columns * side)
    return [
        write(
            folder / f"{row}_{column}.tif",
            dem[row : row + side, column : column + side],
            row,
            column,
        )
        for row in range(0, rows * side, side)
        for column in range(0, columns * side, side)
    ]


def our_pictures(setting: Setting, tiles: Sequence[Path], creation: str) -> Command:
    branches = (
        f"{step} --name {name} --stretch {low},{high}"
        for name, (step, low, high) in PICTURES.items()
    )
    command = filter_command(setting, " + ".join(branches), creation)
    return [*command, "--output-dir", setting.folder / "ours", *tiles]


def their_pictures(setting: Setting, tiles: Sequence[Path], creation: str) -> Command:
    options = [word for option in CREATION_OPTIONS[creation] for word in ("--co", option)]
    return [sys.executable, terrain_script.__file__, *options, setting.folder / "theirs", *tiles]


def check_pictures(setting: Setting, tiles: Sequence[Path]) -> None:
    """A byte may round the other way."""
    for name in PICTURES:
        for tile in tiles:
            pair = (read(setting.folder / maker / name / tile.name) for maker in ("ours", "theirs"))
            check_close(f"{name} of {tile.name}", next(pair), next(pair), 1, MARGIN)


def survey(setting: Setting) -> Iterator[Target]:
    for rows, columns in (2, 4), (5, 10):
        tiles = write_survey(setting, rows, columns)
        for creation in CREATION_OPTIONS:
            calls = {
                "clplace": partial(run, our_pictures(setting, tiles, creation)),
                "RVT_py": partial(run, their_pictures(setting, tiles, creation)),
            }
            title = f"six {creation} pictures of {len(tiles)} tiles"
            seconds, _ = take_turns(f"{title} of {setting.side // 2}²", calls, setting.repeats)
            check_pictures(setting, tiles)
            yield Target(f"{title} against RVT_py", seconds["RVT_py"] / seconds["clplace"], 20)


def peak_memory(setting: Setting) -> Iterator[Target]:
    """Measures the largest of a run's processes. Both surveys have corner, edge and inner tiles."""
    small, large = write_survey(setting, 3, 3), write_survey(setting, 9, 10)
    run(our_pictures(setting, small, "Deflate"))  # A build of programs would set the peak.
    peaks = []
    for tiles in small, large:
        command = our_pictures(setting, tiles, "Deflate")
        peaks.append(int(run([sys.executable, "-c", PRINT_PEAK, *command]).split()[-1]))
        title = f"six pictures of {len(tiles)} tiles of {setting.side // 2}²"
        print(f"{title:42} peak {peaks[-1] * 1024 / 1e6:.0f} MB", flush=True)
        run(their_pictures(setting, tiles[-1:], "Deflate"))
        check_pictures(setting, tiles[-1:])
    yield Target("peak memory for ten times the tiles", peaks[1] / peaks[0], 1.2, is_ceiling=True)
