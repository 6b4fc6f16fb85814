"""The vendors' compilers: how to run each, and how to read what it says of a kernel."""

import re
import shutil
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from debian import INTEL, LIBRARIES, LLVM_AND_MESA, Packages, version_of
from listing import Variant
from processes import CheckError, Command, output_of, require

SOURCE = "program.cl"
# Programs are recorded on a CPU. lib/program/compiler.c gives a GPU one of these options too.
EXACT_DIVISION = "-cl-fp32-correctly-rounded-divide-sqrt"
LOOSE_DIVISION = "-DLOOSE_DIVISION=1"


@dataclass(frozen=True)
class Figures:
    registers: int
    private_bytes: int  # This is for one work-item, and includes spilled registers.
    occupancy: str  # It is what the registers allow, in the compiler's own unit.


def number_in(text: str, pattern: str) -> int:
    if match := re.search(pattern, text):
        return int(match[1])
    raise CheckError(f"the compiler's output has no '{pattern}':\n{text[-2000:]}")


def require_defined(missing: set[str]) -> None:
    """Some compilers leave it to the driver to find that a function is in no library."""
    require(not missing, f"nothing defines {', '.join(sorted(missing))}")


def through_own_loader(root: Path) -> list[str | Path]:
    return [root / LIBRARIES / "ld-linux-x86-64.so.2", "--library-path", root / LIBRARIES]


def clang(root: Path) -> Command:
    llvm = root / "usr/lib/llvm-19"
    place: Command = [llvm / "bin/clang", "-resource-dir", llvm / "lib/clang/19"]
    # A driver defines the macro, and Clang by itself does not.
    return [*through_own_loader(root), *place, "-O3", "-S", "-D__OPENCL_VERSION__=200", SOURCE]


def mesa_settings(root: Path, work: Path) -> dict[str, str]:
    """Prepares `work` as the current folder of a program that uses Mesa under its shim."""
    (work / "usr").symlink_to(root / "usr")
    (work / "mesa.icd").write_text(f"{root / LIBRARIES}/libRusticlOpenCL.so.1\n")
    return {
        "OCL_ICD_VENDORS": str(work),
        "AMDGPU_GPU_ID": "navi31",
        "RUSTICL_ENABLE": "radeonsi",
        "RUSTICL_FEATURES": "fp64",
        "MESA_SHADER_CACHE_DISABLE": "true",
    }


@dataclass(frozen=True)
class Compiler(ABC):
    root: Path  # Its packages are unpacked here.
    build: Path

    @abstractmethod
    def describe(self) -> str:
        """Names its version and its targets."""

    @abstractmethod
    def compile(self, variant: Variant, work: Path, seconds: float) -> Figures:
        """Compiles the file SOURCE in `work`, or raises CheckError."""


class Amd(Compiler):
    def describe(self) -> str:
        libraries = version_of(self.root, "rocm-device-libs-17")
        return f"Clang {version_of(self.root, 'clang-19')}, ROCm's libraries {libraries}, gfx1100"

    def compile(self, variant: Variant, work: Path, seconds: float) -> Figures:
        libraries = self.root / "usr/lib/llvm-17/lib/clang/17/amdgcn/bitcode"
        target = ["--target=amdgcn-amd-amdhsa", "-mcpu=gfx1100"]
        command = [*clang(self.root), *target, f"--rocm-device-lib-path={libraries}", "-o", "-"]
        text = output_of([*command, EXACT_DIVISION, *variant.options], work, seconds=seconds)
        called = set(re.findall(r"(\w+)@(?:rel32|gotpcrel32)@lo", text))
        require_defined(called - set(re.findall(r"^(\w+):", text, re.MULTILINE)))
        waves = number_in(text, r"; Occupancy: (\d+)")
        return Figures(
            number_in(text, r"\.vgpr_count: +(\d+)"),
            number_in(text, r"\.private_segment_fixed_size: +(\d+)"),
            f"{waves} waves",
        )


class Intel(Compiler):
    def describe(self) -> str:
        driver, igc = (version_of(self.root, name) for name in ("intel-opencl-icd", "libigc1"))
        return f"ocloc {driver}, IGC {igc}, tgllp, and pvc for doubles"

    def compile(self, variant: Variant, work: Path, seconds: float) -> Figures:
        command: Command = [
            *(self.root / "usr/bin/ocloc", "compile", "-file", SOURCE),
            *("-device", "pvc" if variant.needs_doubles else "tgllp"),
            *("--format", "zebin", "-output", "binary", "-output_no_suffix"),
            *("-options", " ".join([EXACT_DIVISION, *variant.options])),
        ]
        output_of(command, work, {"LD_LIBRARY_PATH": str(self.root / LIBRARIES)}, seconds)
        text = output_of(["readelf", "-W", "--symbols", "-p", ".ze_info", "binary"], work)
        require_defined(set(re.findall(r" UND (?!__INTEL_)(\w+)", text)))
        lanes = number_in(text, r"simd_size: +(\d+)")
        # A buffer's size is for all the lanes of a thread, unless it is marked otherwise.
        buffers = re.findall(r"usage: .*\s+size: +(\d+).*\s+(is_simt_thread: +true)?", text)
        private = sum(int(size) // (1 if is_for_lane else lanes) for size, is_for_lane in buffers)
        return Figures(number_in(text, r"grf_count: +(\d+)"), private, f"SIMD{lanes}")


class Mesa(Compiler):
    def describe(self) -> str:
        mesa, llvm = (version_of(self.root, name) for name in ("mesa-opencl-icd", "libllvm19"))
        return f"Rusticl {mesa}, LLVM {llvm}, navi31"

    def compile(self, variant: Variant, work: Path, seconds: float) -> Figures:
        options = " ".join([LOOSE_DIVISION, *variant.options])
        command: Command = [
            *through_own_loader(self.root),
            *("--preload", self.root / LIBRARIES / "libamdgpu_noop_drm_shim.so"),
            *(self.build / "tests/compilers/build_program", SOURCE, options),
        ]
        settings = mesa_settings(self.root, work) | {"AMD_DEBUG": "cs,asm,stats"}
        text = output_of(command, work, settings, seconds)
        words = number_in(text, r"Private memory VGPRs: (\d+)")
        words += number_in(text, r"Spilled VGPRs: (\d+)")
        waves = number_in(text, r"Max Waves: (\d+)")
        return Figures(number_in(text, r"VGPRS: (\d+)"), 4 * words, f"{waves} waves")


class Nvidia(Compiler):
    """Clang stands in for the driver's front end, which runs only beside a card."""

    @staticmethod
    def find_assembler() -> str | None:
        return shutil.which("ptxas") or shutil.which("/usr/local/cuda/bin/ptxas")

    def describe(self) -> str:
        banner = output_of([str(self.find_assembler()), "--version"], self.root)
        version = re.findall(r"V([\d.]+)", banner)[0]
        return f"Clang {version_of(self.root, 'clang-19')} with libclc, ptxas {version}, sm_90"

    def compile(self, variant: Variant, work: Path, seconds: float) -> Figures:
        library = self.root / "usr/lib/clc/nvptx64--nvidiacl.bc"
        command: Command = [
            *(*clang(self.root), "--target=nvptx64--nvidiacl", "-march=sm_90", "-nocudalib"),
            *("-Xclang", "-mlink-builtin-bitcode", "-Xclang", library),
            *("-o", "program.ptx", EXACT_DIVISION, *variant.options),
        ]
        output_of(command, work, seconds=seconds)
        assembler = [str(self.find_assembler()), "-v", "-arch", "sm_90", "program.ptx"]
        text = output_of(assembler, work, seconds=seconds)
        registers = number_in(text, r"Used (\d+) registers")
        # Each quarter of a multiprocessor has 512 registers a lane, in eights, for up to 16 warps.
        warps = 4 * min(512 // (-(-registers // 8) * 8), 16)
        return Figures(registers, number_in(text, r"(\d+) bytes stack frame"), f"{warps} warps")


COMPILERS: dict[str, tuple[type[Compiler], Packages]] = {
    "amd": (Amd, LLVM_AND_MESA),
    "intel": (Intel, INTEL),
    "mesa": (Mesa, LLVM_AND_MESA),
    "nvidia": (Nvidia, LLVM_AND_MESA),
}
