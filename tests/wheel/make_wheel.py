"""Makes a wheel that carries its libraries, apart from the system's OpenCL loader and drivers.
docs/internals/python.md describes it. The modules of tests/kit must be on the path."""

import argparse
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from elf import KitError, libraries_of, output_of
from make_kit import ROOT, copy_licences

# The system's loader knows where that system keeps its drivers.
LOADER = "libOpenCL.so.1"
PLUGIN_VARIABLE = b"HWLOC_PLUGINS_PATH\0"
PLUGIN_FOLDER = re.compile(rb"/usr/lib/[\w-](?=[\w-]*/hwloc\0)")


def only_entry(folder: Path) -> Path:
    (entry,) = folder.iterdir()
    return entry


def build_plain_wheel(build: Path, folder: Path) -> Path:
    settings = [f"build-dir={build}", "compile-args=python/portable-helper"]
    output_of(
        *(sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation"),
        *(f"--config-settings={setting}" for setting in settings),
        *("--wheel-dir", folder, ROOT),
    )
    return only_entry(folder)


@contextmanager
def unpacked(wheel: Path) -> Iterator[Path]:
    """Gives a folder with the wheel's files, and then packs them again."""
    with tempfile.TemporaryDirectory() as name:
        output_of(sys.executable, "-m", "wheel", "unpack", "--dest", name, wheel)
        files = only_entry(Path(name))
        yield files
        wheel.unlink()
        output_of(sys.executable, "-m", "wheel", "pack", "--dest-dir", wheel.parent, files)


def add_libraries(wheel: Path, folder: Path) -> Path:
    """auditwheel also finds the oldest system that can load them, and writes that in the tag."""
    repair = [sys.executable, "-m", "auditwheel", "repair"]
    output_of(*repair, "--exclude", LOADER, "--wheel-dir", folder, wheel)
    return only_entry(folder)


def tag_for_every_python(wheel: Path) -> Path:
    """meson-python takes any binary for an extension module, but ctypes loads ours."""
    tags = ["--python-tag", "py3", "--abi-tag", "none"]
    output_of(sys.executable, "-m", "wheel", "tags", "--remove", *tags, wheel)
    return only_entry(wheel.parent)


def add_notices(folder: Path, libraries: list[Path]) -> None:
    sources = "".join(f"{source}\n" for source in copy_licences(folder, libraries))
    (folder / "licences/README.txt").write_text(
        "This wheel holds the libraries of these Debian or Ubuntu source packages, which\n"
        "`apt source NAME=VERSION` fetches. Their files have new names, and hwloc's search for\n"
        f"plugins is turned off.\n\n{sources}"
    )


def disable_plugins(file: Path) -> None:
    """The system's plugins belong to its own hwloc, which may be of another release. hwloc has only
    a variable for this, and that would also reach the copy that the drivers use. So the variable's
    name and the default folder are overwritten in the file."""
    content = file.read_bytes()
    content, folders = PLUGIN_FOLDER.subn(b"/dev/null/", content)
    if not folders and PLUGIN_VARIABLE in content:
        raise KitError(f"cannot find where {file.name} looks for hwloc's plugins")
    file.write_bytes(content.replace(PLUGIN_VARIABLE, b"\0" + PLUGIN_VARIABLE[1:]))


def make_wheel(folder: Path, build: Path) -> Path:
    with tempfile.TemporaryDirectory() as name:
        plain = build_plain_wheel(build, Path(name, "plain"))
        libraries = libraries_of(build / "python/libclplace.so")
        del libraries[LOADER]
        with unpacked(plain) as files:
            shutil.copy(build / "python/portable-helper", files / "clplace/helper")
        wheel = tag_for_every_python(add_libraries(plain, Path(name, "whole")))
        with unpacked(wheel) as files:
            add_notices(files / "clplace.libs", sorted(libraries.values()))
            for file in files / "clplace/helper", *files.glob("clplace.libs/libhwloc*"):
                disable_plugins(file)
        folder.mkdir(parents=True, exist_ok=True)
        return Path(shutil.copy(wheel, folder))


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev wheel", description=__doc__)
    add = parser.add_argument
    add("folder", nargs="?", type=Path, help="where to put it (default build/dist)")
    add("--build", type=Path, required=True, help=argparse.SUPPRESS)
    options = parser.parse_args()
    try:
        print(make_wheel(options.folder or options.build / "dist", options.build / "wheel"))
    except (KitError, OSError) as error:
        sys.exit(f"wheel: {error}")


if __name__ == "__main__":
    main()
