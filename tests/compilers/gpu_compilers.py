#!/usr/bin/env python3
"""Puts the programs of the GPU schedule through the vendors' compilers, which it unpacks in the
tests' cache. For each it prints registers, private bytes of a work-item, and occupancy."""

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from compilers import COMPILERS, Nvidia
from drivers import DRIVERS, check_drivers
from listing import Variant, list_variants, quick_subset
from occupancy import check_occupancy
from processes import CheckError, require
from verdicts import Judge, Verdict, compile_once

COLUMN = 21

# Only the last step of a compiler can find this fault.
UNLINKABLE = Variant(
    "unlinkable.cl",
    ("-cl-std=CL1.2",),
    "int nowhere(int); __kernel void unlinkable(__global int *x) { *x = nowhere(*x); }",
)


def name_of(variant: Variant, variants: list[Variant]) -> str:
    """Gives the options in which it differs from the first variant of its program."""
    first = next(other for other in variants if other.file == variant.file)
    own = [option[2:] for option in variant.options if option not in first.options]
    return " ".join([variant.file, *own, *([f"({variant.call})"] if variant.call else [])])


def cell_of(verdict: Verdict) -> str:
    if not (figures := verdict.figures):
        return "FAILED"
    return f"{figures.registers:3} {figures.private_bytes:5} {figures.occupancy}"


def judge_all(judges: dict[str, Judge], variants: list[Variant]) -> dict[str, list[Verdict]]:
    """Prints a row for each variant as soon as it is done."""
    verdicts: dict[str, list[Verdict]] = {name: [] for name in judges}
    print(*(name.ljust(COLUMN) for name in judges), "program, and how its options differ", sep="")
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        rows = [[pool.submit(judge.judge, one) for judge in judges.values()] for one in variants]
        for variant, row in zip(variants, rows, strict=True):
            for name, future in zip(judges, row, strict=True):
                verdicts[name].append(future.result())
            cells = "".join(cell_of(verdicts[name][-1]).ljust(COLUMN) for name in judges)
            print(cells + name_of(variant, variants), flush=True)
    finally:
        pool.shutdown(cancel_futures=True)
    return verdicts


def problem_of(compiler: str, verdict: Verdict) -> str | None:
    if not verdict.figures:
        return verdict.problem
    if compiler == "amd" and verdict.figures.private_bytes:
        return f"it uses {verdict.figures.private_bytes} bytes of private memory"
    return None


def check_compilers(judges: dict[str, Judge], variants: list[Variant]) -> bool:
    verdicts = judge_all(judges, variants)
    print()
    has_passed = True
    for name, judge in judges.items():
        for variant, verdict in zip(variants, verdicts[name], strict=True):
            if (problem := problem_of(name, verdict)) is not None:
                has_passed = False
                print(f"FAILED {name}: {variant.file} {' '.join(variant.options)}")
                print(problem, end="\n\n")
        built = sum(1 for verdict in verdicts[name] if verdict.figures)
        kept = sum(verdict.was_kept for verdict in verdicts[name])
        longest = max(verdict.seconds for verdict in verdicts[name])
        print(
            f"{name:<7}{built} of {len(variants)} built ({kept} in earlier runs), "
            f"the slowest in {longest:.0f} s: {judge.compiler.describe()}"
        )
    return has_passed


def prepare_judge(name: str, cache: Path, arguments: argparse.Namespace) -> Judge:
    kind, packages = COMPILERS[name]
    compiler = kind(packages.unpack(cache), arguments.build)
    verdict = compile_once(compiler, UNLINKABLE, 600)
    require("nowhere" in verdict.problem, f"{name} did not refuse a faulty program: {verdict}")
    return Judge(compiler, cache, arguments.time_limit)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev test-gpu-compilers", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help=f"some of {', '.join(COMPILERS)}")
    add("--quick", action="store_true", help="take only enough variants to use every option")
    add("--time-limit", type=float, default=60, metavar="SECONDS", help="for one build; 60")
    add("--drivers", action="store_true", help="run clplace on Intel's and Mesa's drivers instead")
    add("--build", type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_intermixed_args()
    known = list(DRIVERS if arguments.drivers else COMPILERS)
    for name in set(arguments.names) - set(known):
        parser.error(f"{name!r} is none of {', '.join(known)}")
    if arguments.drivers and (arguments.quick or arguments.time_limit != 60):
        parser.error("--drivers takes neither --quick nor --time-limit")
    if "nvidia" in known and not Nvidia.find_assembler():
        if "nvidia" in arguments.names:
            parser.error("nvidia needs CUDA's ptxas on the PATH")
        if not arguments.names:
            print("nvidia is left out, because CUDA's ptxas is not on the PATH")
        known.remove("nvidia")
    arguments.names = [name for name in known if name in (arguments.names or known)]
    return arguments


def main() -> int:
    arguments = parse_arguments()
    cache = (arguments.build / "test-cache/gpu-compilers").resolve()
    cache.mkdir(parents=True, exist_ok=True)
    if arguments.drivers:
        return 0 if check_drivers(arguments.names, arguments.build, cache) else 1
    judges = {name: prepare_judge(name, cache, arguments) for name in arguments.names}
    variants = list_variants(arguments.build)
    programs = {variant.file for variant in variants}
    print(f"the GPU schedule has {len(variants)} variants of {len(programs)} programs\n")
    chosen = quick_subset(variants) if arguments.quick else variants
    has_passed = check_compilers(judges, chosen)
    if "amd" in judges:
        has_passed &= check_occupancy(judges["amd"], arguments.build)
    return 0 if has_passed else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except CheckError as error:
        sys.exit(f"FAILED: {error}")
