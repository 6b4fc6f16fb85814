"""Shows the share of a large run's processor time that goes to the check of its output.

It needs perf, and a program with its symbols. The check is the taking of the sample while the cells
are written, and all that happens when the staged file is opened again.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from streaming import make_input

# cli_sample_add() ends in a jump to scan(), and so leaves the stack.
CHECK = {"cli_gdal_verify", "cli_sample_add", "scan"}
MOST_SHARE = 0.05
OUTPUTS = {
    "tif": [],
    "img": [],
    "nc": [],
    "bil": [],
    "jp2": ["--dtype", "uint16"],
    "png": ["--dtype", "uint16"],
    "picture.png": ["--stretch", "800,1000"],
    "jpg": ["--stretch", "800,1000"],
}
# A codec's own threads would have no caller in their stacks.
ONE_THREAD = {"GDAL_NUM_THREADS": "1", "OPJ_NUM_THREADS": "0"}


def share_of_check(command: list[str], profile: Path) -> float:
    record = ["perf", "record", "-q", "-F", "300", "--call-graph", "dwarf,32768"]
    record += ["-e", "cpu-clock", "-o", str(profile)]
    subprocess.run(record + command, check=True, env=os.environ | ONE_THREAD)
    script = ["perf", "script", "--no-inline", "-F", "ip,sym", "-i", str(profile)]
    stacks = subprocess.check_output(script, text=True).strip().split("\n\n")
    return sum(not CHECK.isdisjoint(stack.split()) for stack in stacks) / len(stacks)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", required=True)
    parser.add_argument("--folder", help="where the files are made")
    parser.add_argument("--side", type=int, default=8000)
    parser.add_argument("--outputs", nargs="+", choices=OUTPUTS, default=list(OUTPUTS))
    arguments = parser.parse_args()
    shares = []
    with tempfile.TemporaryDirectory(dir=arguments.folder) as name:
        folder = Path(name)
        make_input(arguments.program, folder / "in.tif", arguments.side)
        run = [arguments.program, "filter", "gaussian", "--sigma", "2", str(folder / "in.tif")]
        subprocess.run([*run, str(folder / "warm.npy")], check=True)
        for ending in arguments.outputs:
            command = [*run, *OUTPUTS[ending], str(folder / f"out.{ending}")]
            shares.append(share_of_check(command, folder / "profile"))
            print(f"{ending:12} {shares[-1]:.1%}", flush=True)
    return int(max(shares) >= MOST_SHARE)


if __name__ == "__main__":
    sys.exit(main())
