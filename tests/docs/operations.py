"""Prints docs/operations.md, from the help that the program makes of the registry."""

import re
import subprocess
import sys
from collections.abc import Iterable

Entries = dict[str, str]

OPENING = """\
# Operations

<!-- `./dev docs` writes this page from the registry. -->

These are the operations of `clplace filter`, and of a [graph](library.md#graphs) in C.
[Filters](filters.md) and [Terrain](terrain.md) explain their results.

| Operation | Gives | Shared options |
|---|---|---|"""


def read_help(program: str, title: str, *arguments: str) -> Entries:
    """Gives the entries of the section whose title starts with `title`."""
    text = subprocess.check_output([program, "filter", *arguments, "--help"], text=True)
    section = next((part for part in text.split("\n\n") if part.startswith(title)), "")
    return dict(re.findall(r"^  (\S+(?: [A-Z]\S*)?) +(.+)$", section, re.MULTILINE))


def shared_groups(options: dict[str, Entries]) -> dict[str, Entries]:
    """All filters take the border's options, and a median takes a window's besides."""
    border = dict(pair for pair in options["median"].items() if pair in options["gaussian"].items())
    window = {name: text for name, text in options["median"].items() if name not in border}
    return {"window": window, "border": border}


def row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def page(program: str) -> Iterable[str]:
    operations = read_help(program, "Operations")
    options = {name: read_help(program, "Options of", name) for name in operations}
    groups = shared_groups(options)
    yield OPENING
    for name, gives in operations.items():
        taken = [key for key, group in groups.items() if group.items() <= options[name].items()]
        for key in taken:
            options[name] = dict(p for p in options[name].items() if p[0] not in groups[key])
        yield row(f"`{name}`", gives, ", ".join(taken))
    yield "\n## Options\n\n| Of | Option | Meaning |\n|---|---|---|"
    for owner, entries in (groups | {f"`{name}`": own for name, own in options.items()}).items():
        for index, (option, meaning) in enumerate(entries.items()):
            yield row("" if index else owner, f"`{option}`", meaning)


if __name__ == "__main__":
    print(*page(sys.argv[1]), sep="\n")
