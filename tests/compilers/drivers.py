"""Runs the clplace program on Intel's and Mesa's drivers with no hardware, beside PoCL.

These accept builds, buffers, launches and events, but compute nothing.
"""

import ctypes
import json
import random
import re
import shutil
import struct
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from compilers import mesa_settings
from debian import INTEL, LIBRARIES, LLVM_AND_MESA, Packages
from listing import KERNELS
from processes import CheckError, execute, output_of, require

GAUSSIAN = ("filter", "gaussian", "--sigma", "2", "large.npy")
JOBS = [
    GAUSSIAN,
    (*GAUSSIAN, "--memory-limit", "6M"),
    ("filter", "median", "--size", "3", "!", "minimum", "--disk", "4", "integers.npy"),
    ("matmul", "--backend", "native", "small.npy", "small.npy"),
    ("matmul", "--backend", "clblast", "small.npy", "small.npy"),
    ("matmul", "--backend", "clblast", "large.npy", "large.npy"),
]
CALLS_TO_SEE = {
    *("clCreateProgramWithSource", "clCreateProgramWithBinary", "clEnqueueNDRangeKernel"),
    *("clEnqueueWriteBuffer", "clEnqueueReadBuffer", "clEnqueueFillBuffer", "clWaitForEvents"),
    "Xgemm",  # This is CLBlast's kernel for large products.
}
PINNED_CALLS = {"clEnqueueMapBuffer", "clEnqueueUnmapMemObject"}


def prepare_intel(root: Path, work: Path, card: dict[str, str]) -> dict[str, str]:
    (work / "intel.icd").write_text(f"{root / LIBRARIES}/intel-opencl/libigdrcl.so\n")
    settings = {"NEOReadDebugKeys": "1", "SetCommandStreamReceiver": "1"}
    return settings | card | {"LD_LIBRARY_PATH": str(root / LIBRARIES)}


def prepare_tiger_lake(root: Path, work: Path) -> dict[str, str]:
    return prepare_intel(root, work, {"ProductFamilyOverride": "tgllp"})


def prepare_arc(root: Path, work: Path) -> dict[str, str]:
    card = {"ProductFamilyOverride": "dg2", "ForceDeviceId": "56a0"}
    return prepare_intel(root, work, card | {"HardwareInfoOverride": "8x4x16"})


def prepare_mesa(root: Path, work: Path) -> dict[str, str]:
    """Ties the program to Mesa's C library and shim.

    Settings could not do that: its children must inherit both, and PoCL's linker neither.
    """
    libraries = root / LIBRARIES
    for change in (
        ("--set-interpreter", f"{libraries}/ld-linux-x86-64.so.2"),
        ("--force-rpath", "--set-rpath", str(libraries)),
        ("--add-needed", "libamdgpu_noop_drm_shim.so"),
    ):
        output_of(["patchelf", *change, "clplace"], work)
    # Its binaries hold no machine code, so without its own cache each load would compile again.
    cache = {"MESA_SHADER_CACHE_DISABLE": "false", "MESA_SHADER_CACHE_DIR": str(work / "mesa")}
    return mesa_settings(root, work) | cache


@dataclass(frozen=True)
class Card:
    name: str
    packages: Packages
    prepare: Callable[[Path, Path], dict[str, str]]


DRIVERS = {
    "intel": [Card("tgllp", INTEL, prepare_tiger_lake), Card("dg2", INTEL, prepare_arc)],
    "mesa": [Card("navi31", LLVM_AND_MESA, prepare_mesa)],
}


def write_npy(path: Path, side: int, code: str, descr: str) -> None:
    """Writes a square of small whole numbers."""
    header = repr({"descr": descr, "fortran_order": False, "shape": (side, side)}).ljust(117)
    cells = random.Random(side).choices(range(100), k=side * side)
    start = b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header) + 1) + header.encode() + b"\n"
    path.write_bytes(start + struct.pack(f"<{len(cells)}{code}", *cells))


def digest_of(*parts: str) -> str:
    """Does what clp_digest_of() does."""

    class Hash(ctypes.Structure):
        _fields_ = (("low", ctypes.c_uint64), ("high", ctypes.c_uint64))

    xxh3 = ctypes.CDLL("libxxhash.so.0").XXH3_128bits
    xxh3.argtypes, xxh3.restype = (ctypes.c_char_p, ctypes.c_size_t), Hash
    chain = Hash()
    for part in parts:
        pair = bytes(chain) + bytes(xxh3(part.encode(), len(part)))
        chain = xxh3(pair, len(pair))
    return f"{chain.high:016x}{chain.low:016x}"


def clblast_proofs(bar_key: str) -> list[str]:
    """Its routines share a bar, and have the keys of lib/ops/matmul/clblast_trial.c."""
    return [digest_of(bar_key, f"-DCELL_BITS=32 -DROUTINE={routine}") for routine in range(3)]


@dataclass(frozen=True)
class Machine:
    work: Path
    settings: dict[str, str]
    proofs: set[Path] = field(default_factory=set)
    reasons: list[str] = field(default_factory=list)  # These were given for the former bars.

    def run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return execute([self.work / "clplace", *arguments], self.work, self.settings)

    def job(self, job: tuple[str, ...], device: str) -> tuple[list[str], str, bytes]:
        """Returns the devices that ran, the messages and the result."""
        options = ("--overwrite", "--json", "--verbose", "--device", device)
        done = self.run(*job, "result.npy", *options)
        require(done.returncode == 0, f"{' '.join(job)}: status {done.returncode}\n{done.stderr}")
        result = (self.work / "result.npy").read_bytes()
        return json.loads(done.stdout)["devices"], done.stderr, result

    def gpu(self) -> dict[str, str]:
        done = self.run("devices", "--json")
        require(done.returncode == 0, f"devices: status {done.returncode}\n{done.stderr}")
        devices = {device["selector"]: device for device in json.loads(done.stdout)["devices"]}
        require(set(devices) == {"gpu:0", "cpu"}, f"there should be a GPU and a CPU: {devices}")
        return dict(devices["gpu:0"])

    def turn_bars_into_proofs(self) -> int:
        """Every trial since the last time must have found wrong numbers. Returns their count."""
        proofs = set(self.work.glob("cache/health/*/proven/*"))
        require(proofs == self.proofs, "a program that computes nothing has passed its trial")
        bars = list(self.work.glob("cache/health/*/build-*.json"))
        for bar in bars:
            reason, key = json.loads(bar.read_text())["reason"], bar.stem.removeprefix("build-")
            require("wrong numbers" in reason, f"a program was barred otherwise: {reason}")
            self.reasons.append(reason)
            bar.unlink()
            if "CLBlast" not in reason:
                shutil.copy(self.work / f"binaries/{key}.bin", self.work / "cache/programs")
            (bar.parent / "proven").mkdir(exist_ok=True)
            for name in clblast_proofs(key) if "CLBlast" in reason else [key]:
                self.proofs.add(proof := bar.parent / "proven" / name)
                proof.touch()
        return len(bars)

    def take_calls(self) -> Counter[str]:
        """Counts the calls since the last time, none of which may have failed."""
        log = self.work / "calls.txt"
        lines = log.read_text().splitlines()
        log.unlink()
        errors = Counter(line for line in lines if not line.endswith(" 0"))
        require(not errors, f"OpenCL calls failed: {dict(errors)}")
        return Counter(line.split()[0] for line in lines)


def check_barred(machine: Machine) -> None:
    """The known-answer run must keep the job from the GPU."""
    devices, messages, result = machine.job(GAUSSIAN, "auto")
    require(devices == ["cpu"], f"the job ran on {devices}")
    require("wrong numbers in the known-answer run" in messages, f"it was not barred: {messages}")
    require(machine.gpu()["state"] == "failed", f"it is not on record: {machine.gpu()}")
    require(result == machine.job(GAUSSIAN, "cpu")[2], "the result differs from PoCL's")


def check_job(machine: Machine, job: tuple[str, ...]) -> Counter[str]:
    """Each of its programs in turn must be barred, and then the job must reach the GPU."""
    what, expected = " ".join(job), machine.job(job, "cpu")[2]
    calls: Counter[str] = Counter()
    while (ending := machine.job(job, "gpu:0"))[0] != ["gpu:0"]:
        devices, messages, result = ending
        require(devices == ["cpu"] and result == expected, f"{what} is wrong on {devices}")
        require("in a child process" in messages, f"{what} started no trial: {messages}")
        require(machine.turn_bars_into_proofs(), f"{what} fell back with no bar: {messages}")
        calls += machine.take_calls()
    machine.turn_bars_into_proofs()
    last = machine.take_calls()
    has_built = last["clCreateProgramWithSource"] and "clblast" not in job  # It keeps no binaries.
    require(not has_built, f"{what} did not load its binaries")
    return calls + last


def check_every_program(machine: Machine) -> Counter[str]:
    """The check's trials reach every program, and use device arrays."""
    while True:
        done = machine.run("check", "--quick", "--device", "gpu:0")
        require("trials failed" in done.stderr, f"check: status {done.returncode}\n{done.stderr}")
        if not machine.turn_bars_into_proofs():
            break
    kernels = {path.stem.removesuffix("_gpu") for path in KERNELS.rglob("*.cl")} - {"probe"}
    missed = kernels - {word for reason in machine.reasons for word in re.findall(r"\w+", reason)}
    require(not missed, f"these programs were never barred: {', '.join(sorted(missed))}")
    return machine.take_calls()


def check_host_code(machine: Machine) -> str:
    """Runs under monitor.c, where the GPU passes the known-answer run."""
    calls: Counter[str] = Counter()
    for job in JOBS:
        calls += check_job(machine, job)
    calls += check_every_program(machine)
    wanted = CALLS_TO_SEE | (set() if machine.gpu()["integrated"] else PINNED_CALLS)
    require(wanted <= set(calls), f"these were never called: {wanted - set(calls)}")
    count = sum(calls[name] for name in calls if name.startswith("cl"))
    return f"{len(machine.reasons)} trials failed as they must, and none of {count} calls"


def check_card(card: Card, build: Path, cache: Path) -> str:
    root = card.packages.unpack(cache)
    with tempfile.TemporaryDirectory(prefix="clplace-drivers-") as name:
        work = Path(name)
        shutil.copy(build / "cli/clplace", work)
        write_npy(work / "large.npy", 2000, "f", "<f4")
        write_npy(work / "small.npy", 100, "f", "<f4")
        write_npy(work / "integers.npy", 200, "h", "<i2")
        (work / "pocl.icd").write_text("libpocl.so.2\n")
        settings = card.prepare(root, work) | {
            "OCL_ICD_VENDORS": name,
            "CLPLACE_CACHE_DIR": str(work / "cache"),
            "POCL_CACHE_DIR": str(build / "test-cache/pocl"),
            "POCL_WORK_GROUP_SPECIALIZATION": "0",
        }
        gpu = Machine(work, settings).gpu()
        check_barred(Machine(work, settings))
        shutil.rmtree(work / "cache")
        settings["OPENCL_LAYERS"] = str(build / "tests/compilers/libmonitor.so")
        settings["MONITOR_LOG"] = str(work / "calls.txt")
        settings["MONITOR_BINARIES"] = str(work / "binaries")
        (work / "binaries").mkdir()
        summary = check_host_code(Machine(work, settings))
    return f"{gpu['name']}, driver {gpu['driver']}: {summary}"


def check_drivers(names: list[str], build: Path, cache: Path) -> bool:
    has_passed = True
    for card in (card for name in names for card in DRIVERS[name]):
        try:
            verdict = check_card(card, build, cache)
        except CheckError as error:
            verdict, has_passed = f"FAILED: {error}", False
        print(f"{card.name:<8}{verdict}", flush=True)
    return has_passed
