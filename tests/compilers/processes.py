"""Runs the programs that this folder's checks depend on."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

Command = Sequence[str | Path]

FOREIGN_SETTINGS = ("CLPLACE_", "OCL_ICD_", "OPENCL_", "POCL_", "RUSTICL_", "AMD_", "NEO", "IGC_")
LINES_QUOTED = 30


class CheckError(Exception):
    """A check has failed, or could not be made."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise CheckError(message)


def name_of(command: Command) -> str:
    name = Path(command[0]).name
    return "the compiler" if name.startswith("ld-linux") else name


def execute(
    command: Command,
    folder: Path,
    settings: Mapping[str, str] | None = None,
    seconds: float = 1800,
) -> subprocess.CompletedProcess[str]:
    """Runs it in `folder`, without the user's settings for OpenCL."""
    own = {key: value for key, value in os.environ.items() if not key.startswith(FOREIGN_SETTINGS)}
    try:
        return subprocess.run(
            command,
            cwd=folder,
            env={**own, **(settings or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=seconds,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise CheckError(f"{name_of(command)} timed out after {seconds:g} s") from None


def output_of(
    command: Command,
    folder: Path,
    settings: Mapping[str, str] | None = None,
    seconds: float = 1800,
) -> str:
    """Returns both streams of a command that must succeed."""
    done = execute(command, folder, settings, seconds)
    output = done.stdout + done.stderr
    ending = "\n".join(output.splitlines()[-LINES_QUOTED:])
    require(not done.returncode, f"{name_of(command)} gave status {done.returncode}:\n{ending}")
    return output
