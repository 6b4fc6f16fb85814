"""Puts one program through one compiler, and keeps the verdict if it has passed."""

import hashlib
import inspect
import json
import tempfile
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from compilers import SOURCE, Compiler, Figures
from listing import Variant
from processes import CheckError


@dataclass(frozen=True)
class Verdict:
    figures: Figures | None  # It is None if the program has failed.
    seconds: float
    problem: str = ""
    was_kept: bool = False


def compile_once(compiler: Compiler, variant: Variant, seconds: float) -> Verdict:
    start = time.monotonic()
    with tempfile.TemporaryDirectory(prefix="clplace-compiler-") as name:
        Path(name, SOURCE).write_text(variant.source)
        try:
            figures = compiler.compile(variant, Path(name), seconds)
        except CheckError as error:
            return Verdict(None, time.monotonic() - start, str(error))
    return Verdict(figures, time.monotonic() - start)


class Judge:
    def __init__(self, compiler: Compiler, cache: Path, seconds: float) -> None:
        self.compiler = compiler
        self.folder = cache / "verdicts"
        self.folder.mkdir(exist_ok=True)
        self.seconds = seconds
        packages = (compiler.root / "packages.txt").read_text()
        recipes = Path(inspect.getfile(Compiler)).read_text()  # It holds the compilers' flags.
        self.identity = [compiler.describe(), packages, recipes]

    def path_of(self, variant: Variant) -> Path:
        # The first line of a program is a digest of its code, without the comments.
        key = json.dumps([self.identity, variant.source.partition("\n")[0], variant.options])
        return self.folder / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.json"

    def recall(self, variant: Variant) -> Verdict | None:
        try:
            stored = json.loads(self.path_of(variant).read_text())
            verdict = Verdict(Figures(**stored["figures"]), float(stored["seconds"]), was_kept=True)
        except (OSError, ValueError, KeyError, TypeError):
            return None
        return verdict if verdict.seconds <= self.seconds else None

    def judge(self, variant: Variant) -> Verdict:
        if verdict := self.recall(variant):
            return verdict
        verdict = compile_once(self.compiler, variant, self.seconds)
        if verdict.figures:
            self.path_of(variant).write_text(json.dumps(asdict(verdict)))
        return verdict
