"""The wheel of `./dev wheel` works from its own libraries, and keeps them from the drivers."""

import os
import re
import subprocess
import sys
from pathlib import Path

import elf
import pytest
from make_kit import ROOT
from make_wheel import LOADER

BUILD = Path(os.environ["CLPLACE_TEST_BUILD"])
JOB = """
import numpy as np, clplace
assert clplace.ndimage.minimum_filter(np.array([3, 1, 4, 5], "f4"), 3).tolist() == [1, 1, 1, 4]
print(*(f"{device.type}:{device.state}" for device in clplace.devices()))
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Gives a folder in which the wheel is installed."""
    folder = tmp_path_factory.mktemp("wheel")
    wheel = elf.output_of(f"DEV_BUILD={BUILD}", ROOT / "dev", "wheel", folder).strip()
    elf.output_of(sys.executable, "-m", "pip", "install", "--no-deps", "-t", folder / "site", wheel)
    return folder / "site"


def binaries(site: Path) -> list[Path]:
    return [site / "clplace/helper", *site.rglob("lib*.so*")]


def run_job(site: Path, folder: Path) -> tuple[str, str]:
    """Runs it on a simulated GPU, and gives its output and the dynamic linker's trace."""
    environment = {
        "PATH": os.environ["PATH"],
        "PYTHONPATH": str(site),
        "CLPLACE_CACHE_DIR": str(folder / "cache"),
        "CLPLACE_SCHEDULE": "cpu",
        "POCL_CACHE_DIR": str(BUILD / "test-cache/pocl"),
        "POCL_WORK_GROUP_SPECIALIZATION": "0",
        "OCL_ICD_VENDORS": "libpocl.so.2",
        "OPENCL_LAYERS": str(BUILD / "tests/faults/libfault_layer.so"),
        "FAULTS_DEVICES": "type=gpu",
        "LD_DEBUG": "files,bindings",
        "LD_DEBUG_OUTPUT": str(folder / "trace"),
    }
    command = [sys.executable, "-c", JOB]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout, "".join(file.read_text() for file in folder.glob("trace.*"))


def test_it_takes_only_the_loader_and_the_c_libraries_from_the_system(site: Path) -> None:
    assert len(binaries(site)) >= 8
    for file in site / "clplace/helper", site / "clplace/libclplace.so":
        libraries = elf.libraries_of(file)
        assert not libraries.pop(LOADER).is_relative_to(site)
        assert {library.parent for library in libraries.values()} == {site / "clplace.libs"}


def test_its_tag_covers_the_symbols_that_it_needs(site: Path) -> None:
    (facts,) = site.glob("*.dist-info/WHEEL")
    tags = re.findall(r"Tag: py3-none-manylinux_(\d+)_(\d+)_", facts.read_text())
    oldest = min((int(major), int(minor)) for major, minor in tags)
    assert oldest >= elf.versions_needed(binaries(site))["GLIBC"][0]


def test_it_has_the_notices(site: Path) -> None:
    notices = {file.stem for file in (site / "clplace.libs/licences").iterdir()}
    assert notices >= {"clblast", "Apache-2.0", "hwloc", "jansson", "pcre2", "xxhash", "systemd"}
    assert "ocl-icd" not in notices


def test_the_helper_proves_a_gpu_and_gives_the_driver_no_hwloc(site: Path, tmp_path: Path) -> None:
    printed, trace = run_job(site, tmp_path)
    assert printed == "gpu:ok\n"
    assert f"transferring control: {site}/clplace/helper" in trace
    givers = re.findall(r"binding file \S*libpocl\S* .* to (\S+) .*`hwloc_", trace)
    assert givers
    assert not [giver for giver in givers if giver.startswith(str(site))]


def test_its_hwloc_looks_for_no_plugins(site: Path, tmp_path: Path) -> None:
    (library,) = site.glob("clplace.libs/libhwloc*")
    start = f"from ctypes import *; CDLL({str(library)!r}).hwloc_topology_init(byref(c_void_p()))"
    environment = {"HWLOC_PLUGINS_VERBOSE": "1", "HWLOC_PLUGINS_PATH": str(tmp_path)}
    command = [sys.executable, "-c", start]
    told = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    assert "dlforeach in /dev/null/" in told.stderr
    assert not re.search(rb"/usr/\S*/hwloc\0", (site / "clplace/helper").read_bytes())


def test_the_version_of_clblast_can_be_read(site: Path) -> None:
    """lib/ops/matmul/clblast_library.c takes it from a name of this form."""
    (library,) = site.glob("clplace.libs/libclblast*")
    assert re.fullmatch(r"libclblast-\w+\.so\.\d+\.\d+\.\d+", library.name)
