#!/usr/bin/env python3
"""Write a C file that holds each OpenCL program as a string, with its includes expanded.

Usage: embed.py OUTPUT.c OUTPUT.h PROGRAM.cl...
NAME.cl becomes clp_source_NAME, which the header declares. Its CLP_EACH_PROGRAM(X) gives X each
program's kernel, which is named as its file is without "_gpu", and its source.

A string starts with a digest of the program's code, which lib/program/compiler.c puts into the
cache key in place of the text. Comments and line numbers do not enter the digest, so a kernel must
not use __LINE__ or __FILE__.
"""

import hashlib
import re
import sys
from pathlib import Path

INCLUDE = re.compile(r'#include "(.+?)"')
CONDITIONAL = re.compile(r"#(if|el|endif)")
LITERAL = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
LITERAL_OR_COMMENT = re.compile(rf"({LITERAL})|/\*.*?\*/|//[^\n]*", re.DOTALL)
# Spaces around brackets, commas and semicolons mean nothing, except after a macro's name.
TOKEN = re.compile(rf"""#\s*define\s+\w+\(|{LITERAL}|[^][(){{}},;"'\s]+|\S""")
DIGEST_PREFIX = "// clplace code digest "
ROOT = Path(__file__).resolve().parents[1]
BYTES_PER_LINE = 24


def expand(path: Path, seen: set[Path]) -> str:
    """Return a file's text with its includes in place, and its own name and line numbers kept.

    `seen` holds the files that are certain to have been included. One that was included under a
    condition is not among them, so it may be expanded again, and a guard keeps it to one copy.
    """
    seen.add(path)
    guard = "INCLUDED_" + re.sub(r"\W", "_", path.relative_to(ROOT).as_posix())
    lines = [f"#ifndef {guard}", f"#define {guard}", f'#line 1 "{path.name}"']
    depth = 0
    for number, line in enumerate(path.read_text(encoding="ascii").splitlines(), start=1):
        include, conditional = INCLUDE.match(line), CONDITIONAL.match(line)
        if not include:
            lines.append(line)
        elif ROOT / include[1] not in seen:
            lines.append(expand(ROOT / include[1], set(seen) if depth else seen))
        if conditional:
            depth += {"if": 1, "el": 0, "endif": -1}[conditional[1]]
        # A skipped branch skips its #line directives too, so the count is set again after it.
        if include or (line.startswith(("#el", "#endif")) and not line.endswith("\\")):
            lines.append(f'#line {number + 1} "{path.name}"')
    return "\n".join([*lines, "#endif"]) + "\n"


def code_digest(text: str) -> str:
    """Return a hash that comments and the wrapping of lines do not change."""
    code = LITERAL_OR_COMMENT.sub(lambda match: match[1] or " ", text.replace("\\\n", ""))
    tokens: list[str] = []
    for line in map(str.strip, code.splitlines()):
        if not line.startswith("#"):
            tokens += TOKEN.findall(line)
        elif not line.startswith("#line "):
            tokens += ["\n", *TOKEN.findall(line), "\n"]
    return hashlib.blake2b(" ".join(tokens).encode("ascii"), digest_size=16).hexdigest()


def program_text(path: Path) -> str:
    text = expand(path.resolve(), set())
    return f"{DIGEST_PREFIX}{code_digest(text)}\n{text}"


def definition(path: Path) -> str:
    """Return an array of bytes, because C limits the length of a string literal."""
    data = program_text(path).encode("ascii") + b"\0"
    rows = (data[i : i + BYTES_PER_LINE] for i in range(0, len(data), BYTES_PER_LINE))
    body = ",\n".join(",".join(map(str, row)) for row in rows)
    return f"const char clp_source_{path.stem}[] = {{\n{body}}};\n"


def write_if_changed(path: Path, text: str) -> None:
    """A file that keeps its time spares a rebuild of all that depends on it."""
    if not path.exists() or path.read_text(encoding="ascii") != text:
        path.write_text(text, encoding="ascii")


def main() -> None:
    source, header, *programs = map(Path, sys.argv[1:])
    declarations = "".join(f"extern const char clp_source_{path.stem}[];\n" for path in programs)
    entries = (f" X({path.stem.removesuffix('_gpu')}, clp_source_{path.stem})" for path in programs)
    declarations += f"#define CLP_EACH_PROGRAM(X){''.join(entries)}\n"
    write_if_changed(header, declarations)
    write_if_changed(source, f'#include "{header.name}"\n' + "".join(map(definition, programs)))


if __name__ == "__main__":
    main()
