"""The OpenCL implementations that need no GPU: how to get each, and how to select it."""

import os
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

NO_MICROMAMBA = """{name} comes from conda-forge, which needs the program micromamba on the PATH.
It is a single file. Install it as the Mamba project's manual describes under "Micromamba
Installation", or with `conda install -c conda-forge micromamba` if you have conda.
Debian's drivers run without it: ./dev test-drivers pocl rusticl oclgrind"""


class MissingError(Exception):
    """An implementation could not be installed."""


@dataclass(frozen=True)
class Implementation:
    name: str
    mark: str  # a part of how its device describes itself
    debian_package: str = ""
    library: str = ""  # what the .icd file names, for a Debian package
    conda_package: str = ""
    environment: dict[str, str] = field(default_factory=dict)  # {prefix} is conda's
    is_simulator: bool = False  # slow, and reports faults only on standard error
    is_limited: bool = False  # has a loop limit, and no doubles

    def prefix(self, folder: Path) -> Path:
        return folder / "conda" / self.name

    def install(self, folder: Path) -> None:
        """Fetches what `./dev` has not installed from Debian."""
        stamp = self.prefix(folder) / "installed.txt"
        if not self.conda_package or (stamp.exists() and stamp.read_text() == self.conda_package):
            return
        if not shutil.which("micromamba"):
            raise MissingError(NO_MICROMAMBA.format(name=self.name))
        print(f"installing {self.conda_package} in {stamp.parent}", flush=True)
        shutil.rmtree(stamp.parent, ignore_errors=True)
        command = ["micromamba", "create", "--quiet", "--yes", "--prefix", str(stamp.parent)]
        channel = ["--override-channels", "--channel", "conda-forge"]
        if subprocess.run([*command, *channel, self.conda_package], check=False).returncode:
            raise MissingError(f"micromamba could not install {self.conda_package}")
        stamp.write_text(self.conda_package)

    def icd_text(self, folder: Path) -> str:
        if self.library:
            return self.library + "\n"
        return next((self.prefix(folder) / "etc/OpenCL/vendors").glob("*.icd")).read_text()


POCL = Implementation("pocl", "pocl", "pocl-opencl-icd", "libpocl.so.2")
IMPLEMENTATIONS = [
    Implementation(
        "oclgrind",
        "oclgrind",
        "oclgrind",
        "/usr/lib/oclgrind/liboclgrind-rt-icd.so",
        environment={
            "CLPLACE_SCHEDULE": "gpu",
            "OCLGRIND_DATA_RACES": "1",
            "OCLGRIND_UNIFORM_WRITES": "1",
            "OCLGRIND_CHECK_API": "1",
            "OCLGRIND_MAX_ERRORS": "3",
            "OCLGRIND_BUILD_OPTIONS": "-fno-caret-diagnostics",  # else clang counts its warnings
        },
        is_simulator=True,
    ),
    Implementation(
        "rusticl",
        "llvmpipe",
        "mesa-opencl-icd",
        "libRusticlOpenCL.so.1",
        environment={"RUSTICL_ENABLE": "llvmpipe"},
        is_limited=True,
    ),
    POCL,
    Implementation("pocl-7", "pocl 7.1", conda_package="pocl-cpu=7.1"),
    Implementation(
        "intel",
        "intel(r) corporation",
        conda_package="intel-opencl-rt=2026.2",
        # CLBlast would bring in the system's, which is too old for this driver.
        environment={"LD_PRELOAD": "{prefix}/lib/libstdc++.so.6"},
    ),
]


def environment_for(visible: list[Implementation], build: Path, work: Path) -> dict[str, str]:
    """One in which the loader sees only these. `work` is an empty folder."""
    foreign = ("CLPLACE_", "OCL_ICD_", "OPENCL_", "OCLGRIND_", "POCL_")
    environment = {key: value for key, value in os.environ.items() if not key.startswith(foreign)}
    folder = build / "drivers"
    for driver in visible:
        (work / f"{driver.name}.icd").write_text(driver.icd_text(folder))
        for key, value in driver.environment.items():
            environment[key] = value.format(prefix=driver.prefix(folder))
    # The drivers' own caches are kept, and PoCL's is that of the other tests. The library's is
    # not, so that each run has its known-answer run and builds from source.
    return environment | {
        "OCL_ICD_VENDORS": str(work),
        "CLPLACE_CACHE_DIR": str(work / "cache"),
        "XDG_CACHE_HOME": str(build / "test-cache"),
        "POCL_CACHE_DIR": str(build / "test-cache/pocl"),
        "POCL_WORK_GROUP_SPECIALIZATION": "0",
    }
