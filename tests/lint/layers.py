"""Checks that includes point down the layers of docs/internals/architecture.md."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = [
    "base",
    "device",
    "program",
    "memory",
    "compute",
    "graph",
    "ops",
    "tile",
    "plan",
    "exec",
    "measure",
    "bundle",
    "api",
]
ROOT = Path(__file__).resolve().parents[2]

# The private headers that the library's clients may include, by the start of their names.
SHARED = ("base/", "measure/")
# `clplace bundle` streams models that do not fit in memory from file to file, in bands of rows. The
# public API merges only bundles that are loaded whole.
BUNDLE_HEADERS = ("bundle/safetensors.h", "bundle/merge.h")
# Every operation in this list must have a reference.
REGISTRY_LIST = ("ops/registry.def",)


def includes_of(path: Path) -> list[tuple[str, str]]:
    """Each include as its opening quote or bracket, and its name."""
    return re.findall(r'^\s*#\s*include\s*(["<])(.+?)[">]', path.read_text(), re.M)


def includes(folder: Path) -> Iterator[tuple[Path, str, str]]:
    """Each include as its file, its opening quote or bracket, and its name."""
    for path in sorted(folder.rglob("*.[ch]")):
        for quote, name in includes_of(path):
            yield path.relative_to(ROOT), quote, name


def library_faults() -> Iterator[str]:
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


def leaks(name: str, seen: set[str]) -> Iterator[str]:
    """The other private headers that a shared one brings with it."""
    seen.add(name)
    for quote, inner in includes_of(ROOT / "lib" / name):
        if quote == '"' and not inner.startswith(SHARED):
            yield inner
        elif quote == '"' and inner not in seen:
            yield from leaks(inner, seen)


def is_own(path: Path, name: str) -> bool:
    """Whether a header belongs to check/, or to the same top folder as the file."""
    top = ROOT / path.parts[0]
    found = [(base / name).resolve() for base in (ROOT / path.parent, top, ROOT)]
    return any(f.is_file() and {top, ROOT / "check"} & set(f.parents) for f in found)


def client_faults(folder: str, exceptions: tuple[str, ...]) -> Iterator[str]:
    for path, quote, name in includes(ROOT / folder):
        is_ours = (ROOT / name).is_file() or (ROOT / "lib" / name).is_file()
        if (quote == "<" and not is_ours) or is_own(path, name) or name.startswith(exceptions):
            continue
        if not name.startswith(SHARED):
            yield f"{path}: includes {name}, which {folder}/ may not use"
            continue
        for leak in leaks(name, set()):
            yield f"{path}: includes {leak} through {name}"


def faults() -> Iterator[str]:
    yield from library_faults()
    yield from client_faults("cli", BUNDLE_HEADERS)
    yield from client_faults("check", REGISTRY_LIST)


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or None)
