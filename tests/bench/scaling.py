"""Runs the program on ten times the pages, bands, tiles, shards or patterns.

Prints the ratios of processor time, which includes start-up and the workers of a folder run.
"""

import argparse
import json
import math
import resource
import shutil
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from options import positive

FILTER = ["filter", "uniform", "--size", "3", "--quiet"]
COPY = ["filter", "minimum", "--size", "1", "--quiet"]
SIDE = 32
TILES_IN_A_ROW = 30


@dataclass
class Workplace:
    program: Path
    folder: Path

    def run(self, arguments: list[str]) -> float:
        """Returns the processor time. Outputs go to the folder out, which starts empty."""
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        (self.folder / "out").mkdir()
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run([self.program, *arguments], cwd=self.folder, check=True)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    def write_noise(self, name: str, bands: int, rows: int, columns: int, tile: int = 0) -> None:
        """Writes float32 cells in ENVI's format, at the place of a tile in a survey."""
        cells = np.random.default_rng(tile).integers(1, 250, (bands, rows, columns))
        cells.astype("<f4").tofile(self.folder / f"{name}.dat")
        left, top = tile % TILES_IN_A_ROW * columns, -(tile // TILES_IN_A_ROW) * rows
        (self.folder / f"{name}.hdr").write_text(
            f"ENVI\nsamples = {columns}\nlines = {rows}\nbands = {bands}\ndata type = 4\n"
            f"map info = {{Arbitrary, 1, 1, {left}, {top}, 1, 1}}\n"
        )

    def write_tensors(self, name: str, shapes: dict[str, tuple[int, int]]) -> None:
        header, size = {}, 0
        for key, shape in shapes.items():
            start, size = size, size + 4 * math.prod(shape)
            header[key] = {"dtype": "F32", "shape": shape, "data_offsets": [start, size]}
        text = json.dumps(header).encode()
        (self.folder / name).write_bytes(struct.pack("<Q", len(text)) + text + bytes(size))


def pages(place: Workplace, count: int) -> list[str]:
    volume = np.random.default_rng(0).integers(1, 250, (count, SIDE, SIDE), np.uint16)
    np.save(place.folder / "in.npy", volume)
    place.run([*COPY, "in.npy", "in.tif"])
    return [*FILTER, "in.tif", "out/a.tif"]


def bands(place: Workplace, count: int) -> list[str]:
    place.write_noise("in", count, 128, 256)
    layout = ["--co", "INTERLEAVE=PIXEL", "--co", "COMPRESS=LZW", "--co", "TILED=NO"]
    place.run([*COPY, *layout, "in.dat", "in.tif"])
    return [*FILTER, "in.tif", "out/a.npy"]


def tiles(place: Workplace, count: int) -> list[str]:
    (place.folder / "raw").mkdir()
    for tile in range(count):
        place.write_noise(f"raw/{tile}", 1, SIDE, SIDE, tile)
    place.run([*COPY, "--format", "GTiff", "--output-dir", "tiles", "raw"])
    return [*FILTER, "--output-dir", "out", "tiles"]


def tiles_of_a_mosaic(place: Workplace, count: int) -> list[str]:
    """The run filters one row of the mosaic, however large that is."""
    tiles(place, count)
    size = f'xSize="{SIDE}" ySize="{SIDE}"'
    sources = "".join(
        f'<SimpleSource><SourceFilename relativeToVRT="1">tiles/{tile}.tif</SourceFilename>'
        f'<SrcRect xOff="0" yOff="0" {size}/><DstRect xOff="{tile % TILES_IN_A_ROW * SIDE}" '
        f'yOff="{tile // TILES_IN_A_ROW * SIDE}" {size}/></SimpleSource>'
        for tile in range(count)
    )
    (place.folder / "all.vrt").write_text(
        f'<VRTDataset rasterXSize="{TILES_IN_A_ROW * SIDE}" '
        f'rasterYSize="{count // TILES_IN_A_ROW * SIDE}"><GeoTransform>0,1,0,0,0,-1</GeoTransform>'
        f'<VRTRasterBand dataType="Float32" band="1">{sources}</VRTRasterBand></VRTDataset>'
    )
    row = [f"tiles/{tile}.tif" for tile in range(TILES_IN_A_ROW)]
    return [*FILTER, "--context", "all.vrt", "--output-dir", "out", *row]


def shards(place: Workplace, count: int) -> list[str]:
    files = {f"layers.{i}.weight": f"{i}.safetensors" for i in range(count)}
    for weight, name in files.items():
        place.write_tensors(name, {weight: (SIDE, SIDE)})
    (place.folder / "index.json").write_text(json.dumps({"weight_map": files}))
    return ["bundle", "merge", "index.json", "out/a.safetensors"]


def patterns(place: Workplace, count: int) -> list[str]:
    modules = [f"model.layers.{i // 64}.experts.{i % 64}.up_proj" for i in range(count)]
    place.write_tensors("model.safetensors", {f"{name}.weight": (4, 4) for name in modules})
    factors = {f"{name}.lora_A.weight": (2, 4) for name in modules}
    factors |= {f"{name}.lora_B.weight": (4, 2) for name in modules}
    place.write_tensors("adapter_model.safetensors", factors)
    config = {"peft_type": "LORA", "rank_pattern": dict.fromkeys(modules, 2)}
    (place.folder / "adapter_config.json").write_text(json.dumps(config))
    return ["bundle", "merge", "model.safetensors", "--adapter", ".", "out/a.safetensors"]


@dataclass
class Row:
    prepare: Callable[[Workplace, int], list[str]]
    count: int
    most_growth: int = 10


ROWS = {
    "pages": Row(pages, 100),
    "more-pages": Row(pages, 1000),
    "bands": Row(bands, 100),
    "tiles": Row(tiles, 90),
    "mosaic": Row(tiles_of_a_mosaic, 90, most_growth=2),
    "shards": Row(shards, 500),
    "patterns": Row(patterns, 1000),
}


def measure(options: argparse.Namespace, row: Row, count: int) -> float:
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        place = Workplace(options.program.resolve(), Path(folder))
        arguments = row.prepare(place, count)
        place.run(arguments)  # builds the programs
        return min(place.run(arguments) for _ in range(options.repeats))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"some of {', '.join(ROWS)} (default: all)")
    parser.add_argument("--program", type=Path, default=Path("build/cli/clplace"))
    parser.add_argument("--repeats", type=positive, default=3, help="the fastest counts (3)")
    parser.add_argument("--folder", help="where the files go")
    options = parser.parse_args()
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"there is no row {min(unknown)}")

    for name in options.rows or ROWS:
        row = ROWS[name]
        small, large = (measure(options, row, count) for count in (row.count, 10 * row.count))
        print(
            f"{name:10} {row.count:4}: {small:5.2f} s  {10 * row.count:5}: {large:5.2f} s  "
            f"{large / small:4.1f} times (target: at most {row.most_growth})",
            flush=True,
        )
    return 0


if __name__ == "__main__":
    sys.exit(main())
