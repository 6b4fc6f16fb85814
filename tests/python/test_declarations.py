"""The binding's structs and constants are those of the public headers."""

import ctypes
import json
import os
import re
import subprocess
from pathlib import Path
from typing import Any

from clplace import _entries, _handle, _matmul, _native, _units
from clplace._functions import _reductions


def facts() -> dict[str, int]:
    """Expressions in C, and what the binding takes them for."""
    found = {"CLPLACE_MAX_RANK": _native.MAX_RANK}
    structs: dict[Any, str] = {
        **_native.C_NAMES,
        _native.Value: "clplace_value",
        _native.Argument: "clplace_argument",
        _native.JobArrays: "clplace_job_arrays",
    }
    for struct, name in structs.items():
        for field, kind, *_ in struct._fields_:
            found[f"offsetof({name}, {field})"] = getattr(struct, field).offset
            found[f"sizeof(({name} *)0)->{field}"] = ctypes.sizeof(kind)
    constants: dict[str, dict[str, int]] = {
        "": {dtype.name: code for dtype, code in _handle.TYPE_CODES.items()},
        "BACKEND_": _matmul._BACKENDS,
        "REDUCE_": _reductions.CODES,
        "ENTRY_": _entries.KINDS,
    }
    constants[""] |= {**_handle.HALF_CODES, "opaque": _handle.OPAQUE}
    for prefix, codes in constants.items():
        found |= {f"CLPLACE_{prefix}{name.upper()}": code for name, code in codes.items()}
    return found


def test_the_compiler_agrees() -> None:
    checks = [f'_Static_assert({fact} == {value}, "{fact}");' for fact, value in facts().items()]
    include = Path(__file__).parents[2] / "include"
    subprocess.run(
        [*os.environ.get("CC", "cc").split(), "-fsyntax-only", "-I", str(include), "-xc", "-"],
        input="\n".join(["#include <clplace/clplace.h>", *checks]),
        text=True,
        check=True,
    )


def test_the_units_of_length_are_the_command_lines() -> None:
    """The library knows only metres, so each of its clients has a table."""
    source = (Path(__file__).parents[2] / "cli/formats/quantity.c").read_text()
    rows = re.findall(r'\{([\d.]+)(?: / (\d+))?,\s+\{(".*")\}\}', source)
    theirs = {
        float(metres) / int(divisor or 1): tuple(json.loads(f"[{names}]"))
        for metres, divisor, names in rows
    }
    assert theirs == _units._LENGTHS
