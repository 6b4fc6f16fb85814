"""Checks that includes point down the layers of docs/architecture.md."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = "base device program memory compute graph ops tile plan exec measure bundle api".split()
ROOT = Path(__file__).resolve().parents[2]


def includes(folder: Path) -> Iterator[tuple[Path, str, str]]:
    """Each include as its file, its opening quote or bracket, and its name."""
    for path in sorted(folder.rglob("*.[ch]")):
        for quote, name in re.findall(r'^\s*#\s*include\s*(["<])(.+?)[">]', path.read_text(), re.M):
            yield path.relative_to(ROOT), quote, name


def faults() -> Iterator[str]:
    for path, quote, name in includes(ROOT / "lib"):
        layer, target = path.parts[1], name.split("/")[0]
        if layer not in LAYERS:
            yield f"{path}: is in no known layer"
        elif target == "cl":
            continue  # shared with the kernels, and below every layer
        elif (quote == '"' or target in LAYERS) and target not in LAYERS[: LAYERS.index(layer) + 1]:
            yield f"{path}: includes {name}, which is not in or below {layer}/"
    for path, quote, name in includes(ROOT / "include"):
        if quote == '"' or (name.startswith("CL/") and path.name != "opencl.h"):
            yield f"{path}: a public header may not include {name}"


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or None)
