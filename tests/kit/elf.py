"""Reads what the kit's programs and libraries need, and makes them need the kit's own copies."""

import re
import subprocess
from collections.abc import Iterable
from pathlib import Path

# The machine's own serve for these, since its drivers may need newer ones than the kit could ship.
SYSTEM_LIBRARIES = {
    "ld-linux-x86-64.so.2",
    "libc.so.6",
    "libm.so.6",
    "libdl.so.2",
    "libpthread.so.0",
    "librt.so.1",
    "libstdc++.so.6",
    "libgcc_s.so.1",
}

Version = tuple[int, ...]

# The newest symbol versions of RHEL 9, which has glibc 2.34 and GCC 11.
OLDEST_SYSTEM: dict[str, Version] = {
    "GLIBC": (2, 34),
    "GLIBCXX": (3, 4, 29),
    "CXXABI": (1, 3, 13),
    "GCC": (7, 0, 0),
}
# These versions have a name in place of a number.
NAMED_VERSIONS = {"GLIBC_ABI_DT_RELR": "GLIBC_2.36", "GLIBC_ABI_GNU2_TLS": "GLIBC_2.42"}


class KitError(Exception):
    pass


def output_of(*command: str | Path) -> str:
    try:
        done = subprocess.run(
            ["env", "LC_ALL=C", *command], capture_output=True, text=True, check=True
        )
    except subprocess.CalledProcessError as error:
        raise KitError(f"{command[0]} failed: {error.stderr.strip()}") from None
    return done.stdout


def needed_by(file: Path) -> list[str]:
    return re.findall(r"\(NEEDED\).*\[(.+)\]", output_of("readelf", "--dynamic", file))


def libraries_of(file: Path) -> dict[str, Path]:
    """Maps each library that the kit must ship for this file to its real path."""
    listing = output_of("ldd", file)
    if missing := re.findall(r"(\S+) => not found", listing):
        raise KitError(f"{file.name} needs {', '.join(missing)}, which this machine lacks")
    found = re.findall(r"^\s*(\S+) => (.+) \(0x", listing, re.M)
    return {name: Path(path).resolve() for name, path in found if name not in SYSTEM_LIBRARIES}


def private_name(library: Path) -> str:
    """No driver or Python module asks for this name. clplace reads CLBlast's version from it."""
    return f"{library.name}-kit"


def relink(file: Path, libraries: dict[str, Path], folder: str) -> None:
    """`folder` leads from the file to the libraries. Unlike RPATH, RUNPATH reaches no driver."""
    output_of("strip", "--strip-debug", file)
    for name in set(needed_by(file)) & set(libraries):
        output_of("patchelf", "--replace-needed", name, private_name(libraries[name]), file)
    output_of("patchelf", "--set-rpath", f"$ORIGIN/{folder}", file)
    if file.name in map(private_name, libraries.values()):
        output_of("patchelf", "--set-soname", file.name, file)


def versions_needed(files: Iterable[Path]) -> dict[str, tuple[Version, str]]:
    """Gives the newest version of each of the system's families, and a file that needs it."""
    newest: dict[str, tuple[Version, str]] = {}
    for file in files:
        needs = output_of("readelf", "--version-info", file).partition("Version needs")[2]
        for name in re.findall(r"Name: (\S+)", needs):
            family, _, number = NAMED_VERSIONS.get(name, name).partition("_")
            if family not in OLDEST_SYSTEM:
                continue
            if not re.fullmatch(r"[\d.]+", number):
                raise KitError(f"{file.name} needs {name}, which other systems may lack")
            need = tuple(map(int, number.split("."))), file.name
            newest[family] = max(need, newest.get(family, need))
    return newest


def spell(family: str, version: Version) -> str:
    return f"{family}_{'.'.join(map(str, version))}"


def check_versions(needs: dict[str, tuple[Version, str]]) -> None:
    for family, (version, file) in needs.items():
        if version > OLDEST_SYSTEM[family]:
            raise KitError(
                f"{file} needs {spell(family, version)}, but RHEL 9 has only "
                f"{spell(family, OLDEST_SYSTEM[family])}. Build the kit on Debian 12 or "
                "Ubuntu 22.04, or give --allow-newer."
            )
