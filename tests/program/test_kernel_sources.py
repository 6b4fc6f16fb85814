#!/usr/bin/env python3
"""The conventions of the files in cl/, and what cl/embed.py makes of them."""

import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Callable
from pathlib import Path

CL = Path(__file__).resolve().parents[2] / "cl"
PROGRAMS = sorted(CL.rglob("*.cl"))
COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
needs_clang = unittest.skipUnless(shutil.which("clang"), "this needs clang")


def read_tree() -> dict[str, str]:
    paths = [*PROGRAMS, *CL.rglob("*.clh"), *CL.rglob("*.h")]
    return {str(path.relative_to(CL)): path.read_text(encoding="ascii") for path in paths}


def embed(files: dict[str, str]) -> dict[str, str]:
    """Return each program's embedded text, for a cl/ folder that holds these files."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary, "cl")
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="ascii")
        script = shutil.copy(CL / "embed.py", folder)
        programs = [name for name in files if name.endswith(".cl")]
        subprocess.run(
            [sys.executable, script, "out.c", "out.h", *programs], cwd=folder, check=True
        )
        output = (folder / "out.c").read_text(encoding="ascii")
    arrays = re.findall(r"clp_source_(\w+)\[\] = \{([^}]*)\}", output)
    return {name: bytes(map(int, body.split(",")[:-1])).decode() for name, body in arrays}


def digests(files: dict[str, str]) -> dict[str, str]:
    return {name: text.partition("\n")[0] for name, text in embed(files).items()}


def compiler_log(text: str, *options: str) -> str:
    command = ["clang", "-x", "cl", "-cl-std=CL1.2", "-D__OPENCL_VERSION__=120", "-ferror-limit=0"]
    run = subprocess.run(
        [*command, *options, "-"], input=text, capture_output=True, text=True, check=False
    )
    return run.stderr


class Digest(unittest.TestCase):
    def test_comments_leave_every_digest_alone(self) -> None:
        files = read_tree()
        expected = digests(files)
        self.assertEqual(len(set(expected.values())), len(PROGRAMS))
        edits: dict[str, Callable[[str], str]] = {
            "removed": lambda text: COMMENT.sub("", text),
            "rewrapped": lambda text: COMMENT.sub(lambda c: c[0].replace(" ", "\n * "), text),
            "added": lambda text: (
                "// it's\n" + re.sub(r"\);$", '/* "a" */); // b', text, flags=re.M)
            ),
        }
        for name, edit in edits.items():
            with self.subTest(name):
                edited = {path: edit(text) for path, text in files.items()}
                self.assertEqual(digests(edited), expected)

    def test_any_change_of_code_changes_the_digest(self) -> None:
        variants = [
            "int a = b + +c;",
            "int a = b ++c;",
            "#define F(x) x",
            "#define F (x) x",
            "#define F (x)\nx",
            '_Pragma("a /* b */")',
            '_Pragma("a /* c */")',
            '_Pragma("a  /* c */")',
            "// a\nint b;",
            "// a int b;",
        ]
        found = {digests({"p.cl": text})["p"] for text in variants}
        self.assertEqual(len(found), len(variants))

    def test_an_included_file_enters_the_digest(self) -> None:
        program = {"p.cl": '#include "cl/a.clh"\n'}
        self.assertNotEqual(
            digests(program | {"a.clh": "int a;"}), digests(program | {"a.clh": "int b;"})
        )


@needs_clang
class Includes(unittest.TestCase):
    def test_each_branch_gets_a_shared_part_once_and_the_log_names_file_and_line(self) -> None:
        part = '#include "cl/shared.clh"\n\n#warning in a part\nshared make(void);\n'
        text = embed(
            {
                "shared.clh": "/*\n * A comment.\n */\ntypedef struct { int a; } shared;\n",
                "cpu.clh": part,
                "gpu.clh": part,
                "p.cl": '#if CPU\n#include "cl/cpu.clh"\n#else\n#include "cl/gpu.clh"\n#endif\n'
                '#warning after both\n#include "cl/shared.clh"\n',
            }
        )["p"]
        for option, name in ("-DCPU=1", "cpu.clh"), ("-DCPU=0", "gpu.clh"):
            log = compiler_log(text, "-fsyntax-only", option)
            self.assertNotIn("error", log)
            self.assertEqual(re.findall(r"(\S+:\d+):\d+: warning", log), [f"{name}:3", "p.cl:6"])


class Conventions(unittest.TestCase):
    def test_every_file_opens_with_a_comment(self) -> None:
        for name, text in read_tree().items():
            self.assertTrue(text.startswith("/*"), name)

    def test_only_directives_come_before_an_include(self) -> None:
        for name, text in read_tree().items():
            top = COMMENT.sub("", text).rpartition('#include "')[0]
            self.assertEqual(re.findall(r"^[^#\n].*", top, re.MULTILINE), [], name)

    @needs_clang
    def test_a_program_lists_the_options_that_it_refuses_to_go_without(self) -> None:
        texts = embed(read_tree())
        for path in PROGRAMS:
            with self.subTest(path.name):
                opening = path.read_text(encoding="ascii").partition("*/")[0]
                listed = opening.partition("Required options:")[2].partition("Optional:")[0]
                self.assertTrue(listed, "the opening comment lacks 'Required options:'")
                log = compiler_log(texts[path.stem], "-E")
                self.assertEqual(
                    set(re.findall(r'error: "missing option -D(\w+)"', log)),
                    set(re.findall(r"\b[A-Z][A-Z0-9_]+\b", listed)),
                )


if __name__ == "__main__":
    unittest.main()
