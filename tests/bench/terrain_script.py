"""Makes six pictures of each tile of a survey with RVT_py and GDAL, as a user's script would.

Each tile is read with a margin from a mosaic, so that it has no seams, and each core takes a tile.
"""

import argparse
import os
import subprocess
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import rasterio
import rvt.vis
from numpy.typing import NDArray
from rasterio.windows import Window

MARGIN = 20
# Each picture has its branch of `clplace filter`, and the values of its darkest and lightest bytes.
PICTURES = {
    "hillshade": ("hillshade --method zevenbergen-thorne", 0, 1),
    "slope": ("slope --method zevenbergen-thorne", 51, 0),
    "relief": ("local-relief", -2, 2),
    "svf": ("sky-view", 0.64, 1),
    "opns": ("openness", 60, 95),
    "negative": ("openness --negative", 95, 60),
}


def products(dem: NDArray[np.float32]) -> dict[str, NDArray[np.float32]]:
    return {
        "hillshade": rvt.vis.hillshade(dem, 1, 1, 315, 45),
        "slope": rvt.vis.slope_aspect(dem, 1, 1, "degree")["slope"],
        "relief": rvt.vis.slrm(dem, 20),
        **rvt.vis.sky_view_factor(dem, 1, compute_opns=True),
        "negative": rvt.vis.sky_view_factor(-dem, 1, compute_svf=False, compute_opns=True)["opns"],
    }


def draw(mosaic_path: Path, folder: Path, creation: dict[str, str], path: Path) -> None:
    with rasterio.open(path) as tile, rasterio.open(mosaic_path) as mosaic:
        profile = tile.profile | {"dtype": "uint8", "nodata": 0} | creation
        row, column = mosaic.index(*tile.xy(0, 0))
        top, left = min(row, MARGIN), min(column, MARGIN)
        wide = Window(
            column - left, row - top, tile.width + left + MARGIN, tile.height + top + MARGIN
        )
        dem, kept = (
            mosaic.read(1, window=wide),
            np.s_[top : top + tile.height, left : left + tile.width],
        )
    for name, values in products(dem).items():
        _, low, high = PICTURES[name]
        picture = np.rint(1 + 254 * np.clip((values[kept] - low) / (high - low), 0, 1))
        with rasterio.open(folder / name / path.name, "w", **profile) as file:
            file.write(picture.astype(np.uint8), 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="it gets a subfolder for each picture")
    parser.add_argument("tiles", type=Path, nargs="+")
    parser.add_argument("--co", action="append", default=[], help="a creation option, KEY=VALUE")
    options = parser.parse_args()
    creation = dict(option.lower().split("=") for option in options.co)
    for name in PICTURES:
        (options.folder / name).mkdir(parents=True, exist_ok=True)
    mosaic = options.folder / "mosaic.vrt"
    subprocess.run(["gdalbuildvrt", "-q", "-overwrite", mosaic, *options.tiles], check=True)
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(partial(draw, mosaic, options.folder, creation), options.tiles))


if __name__ == "__main__":
    main()
