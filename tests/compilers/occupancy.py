"""Holds the benchmark's core rows and sky-view to a least occupancy on gfx1100."""

import re
from pathlib import Path

from listing import Launch, record_launches
from processes import require
from verdicts import Judge

LEAST_OCCUPANCY = 0.25

# A work-group processor of gfx1100 has four SIMD units, which share its local memory.
WAVE, SIMDS, WAVES_PER_SIMD = 32, 4, 16
LOCAL_BYTES, LOCAL_STEP = 128 << 10, 1024

# Sigma 10 is no core row, but its ring is the first that would take too much local memory.
CALLS = [
    *(("gaussian", "sigma", sigma) for sigma in ("1", "5", "10", "15", "50")),
    *((name, "size", size) for name in ("uniform", "minimum") for size in ("3", "15", "101")),
    *(("minimum", "disk", radius) for radius in ("3", "10", "25")),
    ("sky-view",),
]


def occupancy_of(waves_by_registers: int, items: int, local_bytes: int) -> float:
    """Gives the share of a processor's waves that whole groups can fill."""
    waves_in_group = -(-items // WAVE)
    groups = SIMDS * waves_by_registers // waves_in_group
    if local_bytes:
        groups = min(groups, LOCAL_BYTES // (-(-local_bytes // LOCAL_STEP) * LOCAL_STEP))
    return groups * waves_in_group / (SIMDS * WAVES_PER_SIMD)


def judge_launch(judge: Judge, launch: Launch) -> float:
    variant = launch.variant
    has_own_array = re.search(r"__local [\w ]+\[", variant.source)
    require(not has_own_array, f"the local array that {variant.file} declares is not counted")
    verdict = judge.judge(variant)
    require(verdict.figures, verdict.problem)
    waves = int(verdict.figures.occupancy.split()[0]) if verdict.figures else 0
    return occupancy_of(waves, launch.items, launch.local_bytes)


def check_occupancy(judge: Judge, build: Path) -> bool:
    """Prints each call's worst launch, whether it leaves out missing cells or not."""
    print("\noccupancy on gfx1100, and a group's local memory")
    has_passed = True
    for call in CALLS:
        launches = record_launches(build, call)
        worst = min(launches, key=lambda launch: (judge_launch(judge, launch), -launch.local_bytes))
        occupancy = judge_launch(judge, worst)
        has_passed &= occupancy >= LEAST_OCCUPANCY
        mark = "" if occupancy >= LEAST_OCCUPANCY else "  FAILED"
        figures = f"{occupancy:4.0%} {worst.local_bytes / 1024:5.1f} KiB"
        print(f"{figures}  {' '.join(call)}: {worst.variant.file}{mark}", flush=True)
    return has_passed
