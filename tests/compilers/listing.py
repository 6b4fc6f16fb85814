"""Finds the programs that the GPU schedule launches, by running calls under recorder.c."""

import os
import re
import tempfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path

from processes import execute, require

KERNELS = Path(__file__).resolve().parents[2] / "cl"
FLOATS, DOUBLES = "-DCELL_BITS=32", "-DCELL_BITS=64"


@dataclass(frozen=True)
class Variant:
    """A program with its build options."""

    file: str
    options: tuple[str, ...]
    source: str = field(compare=False, repr=False)
    call: str = field(default="", compare=False)  # This sample call is the first to use it.

    @property
    def needs_doubles(self) -> bool:
        return any(re.fullmatch(r"-D\w+_BITS=64", option) for option in self.options)


@dataclass(frozen=True)
class Launch:
    variant: Variant
    items: int  # of a group
    local_bytes: int


@dataclass
class Recording:
    variants: list[Variant] = field(default_factory=list)
    launches: set[Launch] = field(default_factory=set)


def record(build: Path, command: list[str], settings: dict[str, str]) -> Recording:
    with tempfile.TemporaryDirectory(prefix="clplace-listing-") as name:
        work = Path(name)
        (work / "pocl.icd").write_text("libpocl.so.2\n")
        settings = settings | {
            "OCL_ICD_VENDORS": name,
            "OPENCL_LAYERS": str(build / "tests/compilers/librecorder.so"),
            "CLPLACE_SCHEDULE": "gpu",
            "CLPLACE_CACHE_DIR": str(work / "cache"),
            "POCL_CACHE_DIR": str(work / "pocl"),
        }
        done = execute([build / command[0], *command[1:]], work, settings)
        # Nothing is computed, so the trials of `clplace check` fail.
        has_ended = done.returncode == 0 or re.search(r"\d+ of \d+ trials failed", done.stderr)
        require(has_ended, f"{command[0]} ended with status {done.returncode}: {done.stderr}")
        found, call = Recording(), ""
        for kind, *words in (line.split("\t") for line in done.stdout.splitlines()):
            if kind == "call":
                call = words[0]
            elif kind == "program":
                source = (work / words[0]).read_text()
                user = "" if words[0] == "probe.cl" else call  # It precedes any first call.
                found.variants.append(Variant(words[0], tuple(words[1].split()), source, user))
            elif kind == "launch":
                number, items, local_bytes = map(int, words)
                found.launches.add(Launch(found.variants[number], items, local_bytes))
    require(found.variants, f"{command[0]} built no program under the recorder")
    return found


def record_launches(build: Path, call: tuple[str, ...]) -> list[Launch]:
    """`call` is an operation, and perhaps a parameter and its value."""
    settings = {"RECORDER_LOCAL_KIB": "64", "RECORDER_LAUNCHES": "1"}
    found = record(build, ["tests/compilers/make_calls", *call], settings)
    return [launch for launch in found.launches if launch.variant.file != "probe.cl"]


def in_doubles(variant: Variant) -> Variant:
    options = tuple(DOUBLES if option == FLOATS else option for option in variant.options)
    return replace(variant, options=options, call="")


def with_doubles(variants: list[Variant]) -> list[Variant]:
    """Adds each variant's twin in doubles, since most operations' trials use only floats.

    A program whose variants in doubles have all come with other options is left as it is.
    """
    floats = [variant for variant in variants if FLOATS in variant.options]
    seen = {variant.file for variant in variants if DOUBLES in variant.options}
    paired = {variant.file for variant in floats if in_doubles(variant) in variants}
    twins = [in_doubles(variant) for variant in floats if variant.file not in seen - paired]
    return list(dict.fromkeys(variants + twins))


def require_every_program(variants: Iterable[Variant]) -> None:
    wanted = {path.name for path in KERNELS.rglob("*.cl") if not path.stem.endswith("_cpu")}
    missed = sorted(wanted - {variant.file for variant in variants})
    require(not missed, f"no trial or sample call launches {', '.join(missed)} on a GPU")


def list_variants(build: Path) -> list[Variant]:
    """Within a program, those of the sample calls come first."""
    calls, check = ["tests/compilers/make_calls"], ["cli/clplace", "check"]
    small, large = {"RECORDER_LOCAL_KIB": "32"}, {"RECORDER_LOCAL_KIB": "64"}
    runs = [(calls, large), (check, large), (calls, small)]
    runs.append((check, small | {"RECORDER_NO_DOUBLES": "1"}))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        lists = list(pool.map(lambda run: record(build, *run).variants, runs))
    wide = [variant for variant in lists[-1] if variant.needs_doubles]
    require(not wide, f"these would be taken for programs with doubles, but need none: {wide}")
    variants = with_doubles(list(dict.fromkeys(variant for found in lists for variant in found)))
    require_every_program(variants)
    return sorted(variants, key=lambda variant: variant.file)


def quick_subset(variants: list[Variant]) -> list[Variant]:
    """Takes the first variant of each program, and all of the element-wise ones.

    Then it adds as few as it can, until each program has had every value of every option.
    """
    elementwise = {path.name for path in (KERNELS / "elementwise").glob("*.cl")}
    chosen = {variant for variant in variants if variant.file in elementwise}
    for file in {variant.file for variant in variants}:
        own = [variant for variant in variants if variant.file == file]
        unseen = {option for variant in own for option in variant.options}
        chosen.add(best := own[0])
        while unseen := unseen - set(best.options):
            gains = [len(unseen.intersection(variant.options)) for variant in own]
            chosen.add(best := own[gains.index(max(gains))])
    return [variant for variant in variants if variant in chosen]
