"""Times the terrain operations beside RVT_py, xarray-spatial, gdaldem and a copy.

Contenders take turns, a time is the median of their turns, and every result is checked. The ground
is dem/slovenia_1m.tif, mirrored to each size, if CLPLACE_TEST_DATA names its folder. Otherwise it
is made up.
"""

import argparse
import os
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import terrain_files
import terrain_memory
from checks import WrongResultError
from options import positive
from terrain_turns import Setting, real_terrain

SMALLEST_SIDE = 200
ROWS = {
    "sky-view": terrain_memory.sky_view,
    "local-dominance": terrain_memory.local_dominance,
    "shared-scan": terrain_memory.shared_scan,
    "gradients": terrain_memory.gradients,
    "gdaldem": terrain_files.gdaldem,
    "holes": terrain_memory.holes,
    "long-rays": terrain_memory.long_rays,
    "survey": terrain_files.survey,
    "memory": terrain_files.peak_memory,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("rows", nargs="*", help=f"some of {', '.join(ROWS)} (default all)")
    add(
        "--side",
        type=positive,
        default=2000,
        help="of most rasters (default 2000); others have half or twice that",
    )
    add("--repeats", type=positive, default=7, help="the most turns for each contender (default 7)")
    add("--device", default="cpu", help="clplace's device selector (default cpu)")
    add("--program", type=Path, default=Path("build/cli/clplace"), help="the path of clplace")
    add("--folder", help="where the files go")
    add("--list", action="store_true", help="name the rows and stop")
    options = parser.parse_args()
    if unknown := [row for row in options.rows if row not in ROWS]:
        parser.error(f"no row is called {unknown[0]!r}; see --list")
    if options.side < SMALLEST_SIDE:
        parser.error(f"--side must be at least {SMALLEST_SIDE}, to leave cells that can be checked")
    return options


def main() -> None:
    options = parse_arguments()
    if options.list:
        print(*ROWS, sep="\n")
        return
    print(
        f"device {options.device}, {len(os.sched_getaffinity(0))} cores,",
        f"{'real' if real_terrain() else 'made-up'} terrain,",
        f"RVT_py {version('rvt-py')}, xarray-spatial {version('xarray-spatial')}",
    )
    targets, faults = [], []
    for row in dict.fromkeys(options.rows or ROWS):
        with tempfile.TemporaryDirectory(dir=options.folder) as folder:
            setting = Setting(
                options.side, options.repeats, options.device, options.program, Path(folder)
            )
            try:
                targets += list(ROWS[row](setting))
            except WrongResultError as error:
                faults.append(f"{row}: {error}")
    print("", *targets, sep="\n")
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
