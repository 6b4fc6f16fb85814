#!/usr/bin/env python3
"""Makes a folder that checks, times and tunes clplace on a GPU machine where nothing is installed.
docs/internals/gpu-kit.md describes it."""

import argparse
import json
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import elf
from elf import KitError, output_of

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
MOST_BYTES = 40 << 20
BENCHMARK = ["gpu", "gpu_libraries", "gpu_turns", "checks", "further_peers", "products", "rows"]
# Any other would take the place of the system's copy in the drivers that a program loads.
PROGRAMS_LIBRARIES = {"libOpenCL.so.1", "libclblast.so.1", "libudev.so.1", *elf.SYSTEM_LIBRARIES}


def copy_sources(kit: Path) -> None:
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "python/clplace", kit / "python/clplace", ignore=ignored)
    shutil.copytree(HERE / "script", kit / "script")
    shutil.copy(HERE / "run.sh", kit)
    shutil.copy(ROOT / "docs/internals/gpu-kit.md", kit / "README.md")
    for name in BENCHMARK:
        shutil.copy(ROOT / f"tests/bench/{name}.py", kit / "python")


def check_programs(programs: list[Path]) -> None:
    for program in programs:
        if others := set(elf.needed_by(program)) - PROGRAMS_LIBRARIES:
            raise KitError(
                f"{program.name} needs {', '.join(sorted(others))}. The kit takes a build without "
                "sanitizers, and tests/kit/meson.build must link other libraries statically."
            )


def copy_binaries(kit: Path, build: Path) -> tuple[list[Path], list[Path]]:
    """Gives the copies, and the system's libraries among their originals."""
    program, helper = build / "tests/kit/clplace", build / "tests/kit/clplace-helper"
    library = build / "lib/libclplace.so"
    check_programs([program, helper])
    libraries = elf.libraries_of(program) | elf.libraries_of(library)
    if "libclblast.so.1" not in libraries:
        raise KitError("this build lacks CLBlast; configure it with -Dclblast=enabled")
    originals = {
        "bin/clplace": program,
        "bin/clplace-helper": helper,
        "python/clplace/helper": helper,
        "python/clplace/libclplace.so": library,
        **{f"lib/{elf.private_name(path)}": path for path in libraries.values()},
    }
    for name, original in originals.items():
        (kit / name).parent.mkdir(exist_ok=True)
        shutil.copy(original, kit / name)
        elf.relink(kit / name, libraries, "../" * name.count("/") + "lib")
    return [kit / name for name in originals], sorted(libraries.values())


def package_of(library: Path) -> str:
    """dpkg may know the file under /lib, which is a link to /usr/lib."""
    for path in (str(library), str(library).removeprefix("/usr")):
        found = subprocess.run(["dpkg-query", "-S", path], capture_output=True, check=False)
        if found.returncode == 0:
            return found.stdout.decode().partition(": ")[0]
    raise KitError(f"no package of the system holds {library}, so its licence is not known")


def copy_licences(kit: Path, libraries: list[Path]) -> list[str]:
    """Gives each source package with its version. The static libraries are among them."""
    if not shutil.which("dpkg-query"):
        raise KitError("the libraries' licences come from dpkg; build the kit on Debian or Ubuntu")
    folder = kit / "licences"
    folder.mkdir()
    shutil.copy(ROOT / "LICENSE", folder / "clplace.txt")
    sources = []
    for package in map(package_of, libraries):
        source = output_of("dpkg-query", "-Wf", "${source:Package} ${source:Version}", package)
        notice = Path("/usr/share/doc", package.partition(":")[0], "copyright")
        shutil.copy(notice, folder / f"{source.split()[0]}.txt")
        for name in re.findall(r"/usr/share/common-licenses/([\w.-]*\w)", notice.read_text()):
            shutil.copy(Path("/usr/share/common-licenses", name), folder / f"{name}.txt")
        sources.append(source)
    return sources


def list_families(program: Path) -> list[str]:
    """The program names them when it refuses one."""
    refusal = subprocess.run([program, "check", "--only", "?"], capture_output=True, check=False)
    found = re.search(r"is none of (.+)", refusal.stderr.decode())
    if not found:
        raise KitError(f"the kit's program does not name its families: {refusal.stderr.decode()}")
    return found[1].split(", ")


def describe_commit() -> str:
    try:
        return output_of("git", "-C", ROOT, "describe", "--always", "--dirty", "--abbrev=12")
    except KitError:
        return "unknown"


def describe_build(kit: Path, build: Path) -> dict[str, str]:
    options = json.loads((build / "meson-info/intro-buildoptions.json").read_text())
    level = next(option["value"] for option in options if option["name"] == "optimization")
    return {
        "version": output_of(kit / "bin/clplace", "--version"),
        "commit": describe_commit(),
        "built on": f"{platform.freedesktop_os_release()['PRETTY_NAME']}, with -O{level}",
    }


def check_size(kit: Path) -> int:
    size = sum(file.stat().st_size for file in kit.rglob("*") if file.is_file())
    if size >= MOST_BYTES:
        raise KitError(
            f"the kit has {size / 2**20:.1f} MiB, and must stay under {MOST_BYTES >> 20}"
        )
    return size


def fill(kit: Path, build: Path, allows_newer: bool) -> None:
    copy_sources(kit)
    binaries, libraries = copy_binaries(kit, build)
    needs = elf.versions_needed(binaries)
    if not allows_newer:
        elf.check_versions(needs)
    facts = describe_build(kit, build) | {
        "libraries": ", ".join(copy_licences(kit, libraries)),
        "needs": ", ".join(elf.spell(family, needs[family][0]) for family in sorted(needs)),
    }
    (kit / "build.txt").write_text("".join(f"{k:10}{v.strip()}\n" for k, v in facts.items()))
    (kit / "families.txt").write_text("\n".join(list_families(kit / "bin/clplace")) + "\n")


def make_kit(folder: Path, build: Path, allows_newer: bool) -> int:
    """Gives its size. A failure leaves the folder as it was."""
    is_kit = (folder / "run.sh").exists() and (folder / "families.txt").exists()
    if folder.exists() and not is_kit and (not folder.is_dir() or any(folder.iterdir())):
        raise KitError(f"{folder} exists and is no kit, so it is not replaced")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as name:
        kit = Path(name, "kit")
        fill(kit, build, allows_newer)
        size = check_size(kit)
        # Other files stay, since a report may lie among them.
        folder.mkdir(exist_ok=True)
        for entry in kit.iterdir():
            if (folder / entry.name).is_dir():
                shutil.rmtree(folder / entry.name)
            entry.replace(folder / entry.name)
    return size


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev gpu-kit", description=__doc__)
    add = parser.add_argument
    add("folder", nargs="?", type=Path, help="where to make it (default build/gpu-kit)")
    add("--allow-newer", action="store_true", help="let it need a newer system than RHEL 9")
    add("--build", type=Path, required=True, help=argparse.SUPPRESS)
    options = parser.parse_args()
    folder = options.folder or options.build / "gpu-kit"
    try:
        if platform.machine() != "x86_64":
            raise KitError("the kit is for x86-64, and must be built there")
        size = make_kit(folder.resolve(), options.build, options.allow_newer)
    except (KitError, OSError) as error:
        sys.exit(f"gpu-kit: {error}")
    print(f"The kit is {folder}, with {size / 2**20:.1f} MiB. Copy it, and run: sh FOLDER/run.sh")


if __name__ == "__main__":
    main()
