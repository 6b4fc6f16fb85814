#!/usr/bin/env python3
"""Write a C file that holds each OpenCL program as a string, with its includes expanded.

Usage: embed.py OUTPUT.c OUTPUT.h PROGRAM.cl...
NAME.cl becomes clp_source_NAME, which the header declares.
"""

import re
import sys
from pathlib import Path

INCLUDE = re.compile(r'#include "(.+)"')
ROOT = Path(__file__).resolve().parents[1]
BYTES_PER_LINE = 24


def expand(path: Path, seen: set[Path]) -> str:
    """Return a file's text with each include in place once, and its own line numbers kept."""
    seen.add(path)
    lines = [f'#line 1 "{path.name}"']
    for number, line in enumerate(path.read_text(encoding="ascii").splitlines(), start=1):
        match = INCLUDE.fullmatch(line)
        if not match:
            lines.append(line)
            continue
        included = ROOT / match[1]
        if included not in seen:
            lines.append(expand(included, seen))
        lines.append(f'#line {number + 1} "{path.name}"')
    return "\n".join(lines) + "\n"


def definition(path: Path) -> str:
    """Return an array of bytes, because C limits the length of a string literal."""
    data = expand(path, set()).encode("ascii") + b"\0"
    rows = (data[i : i + BYTES_PER_LINE] for i in range(0, len(data), BYTES_PER_LINE))
    body = ",\n".join(",".join(map(str, row)) for row in rows)
    return f"const char clp_source_{path.stem}[] = {{\n{body}}};\n"


def main() -> None:
    source, header, *programs = map(Path, sys.argv[1:])
    declarations = "".join(f"extern const char clp_source_{path.stem}[];\n" for path in programs)
    # An unchanged header spares its users a rebuild after every edit of a kernel.
    if not header.exists() or header.read_text(encoding="ascii") != declarations:
        header.write_text(declarations, encoding="ascii")
    text = f'#include "{header.name}"\n' + "".join(map(definition, programs))
    source.write_text(text, encoding="ascii")


if __name__ == "__main__":
    main()
