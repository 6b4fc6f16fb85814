"""Prints the totals of a CI run: count.py STAGES_PASSED STAGES_FAILED BUILD_FOLDER..."""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree


def outcomes(build: Path) -> Iterator[str]:
    """One for each test that a program reports, or for the program if it reports none or dies."""
    logs = build.glob("meson-logs/testlog*.json")
    for line in (line for log in logs for line in log.read_text().splitlines()):
        program = json.loads(line)
        reports = re.findall(r"^(not )?ok \d+( # SKIP)?", program.get("stdout", ""), re.M)
        found = ["failed" if no else "skipped" if skip else "passed" for no, skip in reports]
        overall = {"OK": "passed", "SKIP": "skipped"}.get(program["result"], "failed")
        yield from found
        if not found or (overall == "failed" and "failed" not in found):
            yield overall


def pytest_outcomes(build: Path) -> Iterator[str]:
    logs = build.glob("meson-logs/pytest*.xml")
    for case in (case for log in logs for case in ElementTree.parse(log).findall(".//testcase")):
        tags = {child.tag for child in case}
        has_failed = tags & {"failure", "error"}
        yield "failed" if has_failed else "skipped" if "skipped" in tags else "passed"


def main() -> None:
    totals = Counter(passed=int(sys.argv[1]), failed=int(sys.argv[2]))
    for build in sys.argv[3:]:
        totals.update(outcomes(Path(build)))
        totals.update(pytest_outcomes(Path(build)))
    if totals["skipped"]:
        print(f"{totals['skipped']} skipped")
    print(f"{totals['passed']} passed, {totals['failed']} failed")


if __name__ == "__main__":
    main()
