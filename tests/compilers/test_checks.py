#!/usr/bin/env python3
"""Shows that `./dev test-gpu-compilers` can fail, with a shell in the place of a compiler."""

import contextlib
import io
import tempfile
import unittest
from pathlib import Path

from compilers import SOURCE, Compiler, Figures
from gpu_compilers import check_compilers
from listing import KERNELS, Variant, quick_subset, require_every_program, with_doubles
from occupancy import occupancy_of
from processes import CheckError, output_of
from verdicts import Judge


class Shell(Compiler):
    def describe(self) -> str:
        return "sh"

    def compile(self, variant: Variant, work: Path, seconds: float) -> Figures:
        output_of(["sh", SOURCE, *variant.options], work, seconds=seconds)
        return Figures(1, 2, "3 waves")


def variant(file: str, options: str) -> Variant:
    return Variant(file, tuple(f"-D{option}" for option in options.split()), "")


class Verdicts(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name)
        (self.root / "packages.txt").write_text("first")

    def check(self, script: str, *options: str, seconds: float = 60) -> tuple[bool, str]:
        judges = {"shell": Judge(Shell(self.root, self.root), self.root, seconds)}
        with contextlib.redirect_stdout(io.StringIO()) as output:
            has_passed = check_compilers(judges, [Variant("script.cl", options, script)])
        return has_passed, output.getvalue()

    def test_a_refusal_fails_with_its_log_every_time(self) -> None:
        for _ in range(2):
            has_passed, output = self.check("echo no such register >&2; exit 1")
            self.assertFalse(has_passed)
            self.assertIn("no such register", output)

    def test_a_hang_fails(self) -> None:
        has_passed, output = self.check("exec sleep 600", seconds=0.1)
        self.assertFalse(has_passed)
        self.assertIn("timed out after 0.1 s", output)

    def test_private_memory_fails_any_program_on_amd_alone(self) -> None:
        judge = Judge(Shell(self.root, self.root), self.root, 60)
        cases = ("amd", "slope.cl", False), ("amd", "rank.cl", False), ("mesa", "slope.cl", True)
        for compiler, file, passes in cases:
            with contextlib.redirect_stdout(io.StringIO()):
                self.assertEqual(check_compilers({compiler: judge}, [variant(file, "")]), passes)

    def test_a_pass_is_kept_for_its_source_options_and_compiler(self) -> None:
        self.assertIn("1 of 1 built (0 in earlier runs)", self.check("true")[1])
        self.assertIn("1 of 1 built (1 in earlier runs)", self.check("true")[1])
        self.assertIn("(0 in earlier runs)", self.check("exit 0")[1])
        self.assertIn("(0 in earlier runs)", self.check("true", "-DOTHER")[1])
        (self.root / "packages.txt").write_text("second")
        self.assertIn("(0 in earlier runs)", self.check("true")[1])


class Occupancy(unittest.TestCase):
    def test_the_scarcer_of_registers_and_local_memory_counts(self) -> None:
        self.assertEqual(occupancy_of(16, 128, 0), 1)
        self.assertEqual(occupancy_of(16, 128, 32 << 10), 0.25)
        self.assertEqual(occupancy_of(16, 128, (32 << 10) + 1), 0.1875)
        self.assertEqual(occupancy_of(2, 128, 1024), 0.125)
        self.assertEqual(occupancy_of(3, 256, 0), 0.125)


class Listing(unittest.TestCase):
    def test_a_program_that_nothing_launches_fails(self) -> None:
        every = [variant(path.name, "") for path in KERNELS.rglob("*.cl")]
        require_every_program(every)
        with self.assertRaisesRegex(CheckError, "launches slope.cl on"):
            require_every_program(one for one in every if one.file != "slope.cl")

    def test_twins_in_doubles_are_added_unless_doubles_change_other_options(self) -> None:
        seen = [
            variant("floats.cl", "CELL_BITS=32"),
            variant("paired.cl", "CELL_BITS=32 A=0"),
            variant("paired.cl", "CELL_BITS=64 A=0"),
            variant("paired.cl", "CELL_BITS=32 A=1"),
            variant("other.cl", "CELL_BITS=32 VECTOR=4"),
            variant("other.cl", "CELL_BITS=64 VECTOR=2"),
        ]
        twins = [variant("floats.cl", "CELL_BITS=64"), variant("paired.cl", "CELL_BITS=64 A=1")]
        self.assertEqual(with_doubles(seen), seen + twins)

    def test_the_quick_subset_has_every_value_and_all_that_is_element_wise(self) -> None:
        grid = ("A=0 B=0", "A=0 B=1", "A=1 B=0", "A=1 B=1")
        boxes = [variant("box.cl", options) for options in grid]
        others = [variant("random.cl", options) for options in grid] + [variant("probe.cl", "")]
        self.assertEqual(quick_subset(boxes + others), [boxes[0], boxes[3], *others])


if __name__ == "__main__":
    unittest.main()
