"""A machine with a copy of the kit, a shell, coreutils, and simulated GPUs with a mock driver."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from elf import output_of
from make_kit import make_kit

BUILD = Path(os.environ["CLPLACE_TEST_BUILD"])
NVIDIA = "libnvidia-opencl.so.1"
GPU = "type=gpu vendor=nvidia pci=0:3b:00.0"
OTHER_GPU = "type=gpu vendor=nvidia pci=0:ca:00.0"
_shared = TemporaryDirectory(prefix="clplace-kit-")


@cache
def built_kit() -> Path:
    kit = Path(_shared.name, "kit")
    make_kit(kit, BUILD, allows_newer=True)
    return kit


@cache
def coreutils() -> list[Path]:
    paths = map(Path, output_of("dpkg-query", "-L", "coreutils").splitlines())
    return [path for path in paths if path.parent.name == "bin"]


@dataclass
class Run:
    status: int
    printed: str
    report: str

    def section(self, name: str) -> str:
        return self.report.split(f"\n== {name}\n")[1].split("\n== ")[0]

    @property
    def outcomes(self) -> dict[str, str]:
        return dict(re.findall(r"^(\w+) +(.+?) +\d+ s of \d+$", self.section("summary"), re.M))

    def cells(self, stage: str, row: str, place: str) -> dict[str, str]:
        """Gives one line of a benchmark's table by its columns' titles."""
        lines = [re.split(" {2,}", line) for line in self.section(stage).splitlines()]
        titles = next(line for line in lines if line[:2] == ["row", "arrays"])
        found = next(line for line in lines if line[:2] == [row, place])
        return dict(zip(titles, found, strict=True))


class Machine:
    def __init__(self, folder: Path) -> None:
        self.folder = folder / "a bare machine"
        self.kit = self.folder / "the kit"
        self.report = self.folder / "the report.txt"
        self.drivers = self.folder / "driver files"
        shutil.copytree(built_kit(), self.kit, copy_function=shutil.copyfile)  # Modes are lost.
        for name in ("bin", "tmp", "vendors", self.drivers.name):
            (self.folder / name).mkdir()
        # PoCL needs the linker.
        for program in (*coreutils(), Path("/usr/bin/ld")):
            (self.folder / "bin" / program.name).symlink_to(program)
        self.add_program("ldconfig", "")  # It hides this machine's own drivers.
        self.environment = {
            "PATH": str(self.folder / "bin"),
            "TMPDIR": str(self.folder / "tmp"),
            "OCL_ICD_VENDORS": str(self.folder / "vendors"),
            "OPENCL_LAYERS": str(BUILD / "tests/faults/libfault_layer.so"),
            "POCL_WORK_GROUP_SPECIALIZATION": "0",
        }

    def add_program(self, name: str, script: str) -> None:
        (self.folder / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.folder / "bin" / name).chmod(0o755)

    def add_driver(self, name: str, *devices: str) -> None:
        for file in (name, "libmock-compiler.so"):
            shutil.copy(BUILD / "tests/kit/libmock-driver.so", self.drivers / file)
        self.environment["POCL_DEVICES"] = " ".join("pthread" for _ in devices)
        self.environment["FAULTS_DEVICES"] = "; ".join(devices)

    def add_gpus(self, *devices: str) -> None:
        self.add_driver(NVIDIA, *devices)
        self.environment["LD_LIBRARY_PATH"] = str(self.drivers)

    def add_python(self, faults: str = "") -> None:
        self.add_program("python3", f'exec "{sys.executable}" "$@"')
        self.environment["PYTHONPATH"] = str(Path(__file__).with_name("stand_ins"))
        self.environment["STAND_IN_FAULTS"] = faults

    def keep_families(self, *names: str) -> None:
        (self.kit / "families.txt").write_text("".join(f"{name}\n" for name in names))

    def warm_work_folder(self) -> list[str]:
        """Gives the options that let PoCL use the tests' cache."""
        link = self.folder / "clplace-kit-work/home/.cache/pocl/kcache"
        link.parent.mkdir(parents=True)
        (BUILD / "test-cache/pocl").mkdir(exist_ok=True)
        link.symlink_to(BUILD / "test-cache/pocl")
        return ["--work", str(self.folder)]

    def start(self, *options: str) -> "subprocess.Popen[str]":
        return subprocess.Popen(
            ["/bin/sh", self.kit / "run.sh", *options, self.report],
            cwd=self.folder / "tmp",
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def wait(self, script: "subprocess.Popen[str]") -> Run:
        printed = script.communicate()[0]
        report = self.report.read_text() if self.report.exists() else ""
        print(printed, report)  # pytest shows them after a failure.
        return Run(script.returncode, printed, report)

    def run(self, *options: str) -> Run:
        return self.wait(self.start(*options))

    def list_devices(self) -> Run:
        """Without Python, this stage is skipped at once."""
        return self.run("--only", "matmul")

    def processes(self) -> list[str]:
        """Gives the command lines that name this machine's files."""
        lines = []
        for path in Path("/proc").glob("[0-9]*/cmdline"):
            try:
                lines.append(path.read_text(errors="replace"))
            except OSError:
                continue  # It has ended meanwhile.
        return [line for line in lines if str(self.folder) in line]
