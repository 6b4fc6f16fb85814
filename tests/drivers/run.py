#!/usr/bin/env python3
"""Runs `clplace check` on OpenCL implementations that need no GPU, installing those that come
from conda-forge in BUILD/drivers. `./dev test-drivers` installs Debian's and builds the program."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from implementations import IMPLEMENTATIONS, POCL, Implementation, MissingError, environment_for
from limits import check_fallbacks
from session import FaultError, Report, Session, require

# Under a loop limit, trials of these families may be left to another device.
BEYOND_A_LOOP_LIMIT = {"clblast", "large", "ranks", "borders", "long", "wide", "medians"}


@contextmanager
def session_on(visible: list[Implementation], build: Path) -> Iterator[Session]:
    with tempfile.TemporaryDirectory(prefix="clplace-drivers-") as name:
        work = Path(name)
        yield Session(build / "cli/clplace", work, environment_for(visible, build, work))


def judge(driver: Implementation, report: Report) -> None:
    """The check's exit status covers wrong numbers. This covers what it left out."""
    device = " ".join(report["device"].values())
    require(driver.mark in device.lower(), f"another driver ran: {device}")
    require(driver.is_limited or not report["unsupported"], f"trials were declined: {report}")
    for refusal in report["refusals"]:
        is_long = refusal["family"] in BEYOND_A_LOOP_LIMIT and "loop limit" in refusal["problem"]
        require(is_long or "doubles" in refusal["problem"], f"a trial was declined: {refusal}")
    for family in report["families"]:
        require(family["passed"] or family["family"] in BEYOND_A_LOOP_LIMIT, f"none ran: {family}")


def examine(driver: Implementation, build: Path, is_quick: bool) -> str:
    options = ["--quick"] if is_quick or driver.is_simulator else []
    options += ["--verbose"] if driver.is_limited else []
    with session_on([driver], build) as session:
        report = session.report("check", *options, is_silent=driver.is_simulator)
    judge(driver, report)
    summary = f"{report['passed']} passed, {report['unsupported']} unsupported"
    if not (is_quick or driver.is_simulator or driver.is_limited):
        with session_on([driver], build) as session:
            session.environment["CLPLACE_SCHEDULE"] = "gpu"
            judge(driver, again := session.report("check", "--quick"))
        summary += f", and {again['passed']} under the GPU schedule"
    if driver.is_limited:
        with session_on([driver, POCL], build) as session:
            check_fallbacks(session)
        summary += ", and fallbacks are right"
    return f"driver {report['device']['driver']}: {summary}"


def passes(driver: Implementation, build: Path, is_quick: bool) -> bool:
    start = time.monotonic()
    try:
        driver.install(build / "drivers")
        verdict, has_passed = examine(driver, build, is_quick), True
    except (FaultError, MissingError, subprocess.TimeoutExpired) as error:
        verdict, has_passed = f"FAILED: {error}", False
    print(f"{driver.name:<9}{time.monotonic() - start:4.0f} s  {verdict}", flush=True)
    return has_passed


def main() -> int:
    known = {driver.name: driver for driver in IMPLEMENTATIONS}
    parser = argparse.ArgumentParser(prog="./dev test-drivers", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"some of {', '.join(known)}")
    parser.add_argument("--quick", action="store_true", help="pass --quick to every check")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--list-packages", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_intermixed_args()
    for name in set(arguments.names) - set(known):
        parser.error(f"{name!r} is none of {', '.join(known)}")
    chosen = [known[name] for name in known if name in (arguments.names or known)]
    if arguments.list_packages:
        print(*filter(None, (driver.debian_package for driver in chosen)))
        return 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = pool.map(lambda driver: passes(driver, arguments.build, arguments.quick), chosen)
        return 0 if all(list(results)) else 1


if __name__ == "__main__":
    sys.exit(main())
