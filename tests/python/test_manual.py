"""The manual's commands and code run, its links lead somewhere, and it stays short."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from safetensors.numpy import save_file

ROOT = Path(__file__).parents[2]
PROGRAM = Path(os.environ["CLPLACE_TEST_PROGRAM"])
GUIDES = sorted(ROOT.glob("docs/guides/*.md"))
MANUAL = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *GUIDES]
BLOCK = re.compile(r"(<!-- not run: .+ -->\n)?```(\w*)\n((?s:.*?))```")
# These files must be there once a page's blocks have run.
MADE = {
    "README": ["relief.png"],
    "tutorial": ["pictures/local-relief/300_250.png", "maps/sky-view/0_0.tif", "svf.png"],
    "adapters": ["merged/model.safetensors", "merged.safetensors"],
    "ci": ["as_gpu.tif", "in_tiles.tif"],
    "embedding": ["smooth", "examples/smooth"],
}


def prose(page: Path) -> str:
    return BLOCK.sub("", page.read_text())


def anchors(page: Path) -> set[str]:
    titles = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_every_link_leads_somewhere() -> None:
    broken = []
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), ROOT / "tests/README.md"]:
        for path, anchor in re.findall(r"\]\(([^):#\s]*)#?([\w-]*)\)", prose(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.relative_to(ROOT)}: {path}#{anchor}")
    assert broken == []


def test_the_manual_is_short() -> None:
    assert sum(len(page.read_text().split()) for page in MANUAL) <= 15_000


def test_the_page_of_operations_is_that_of_the_registry() -> None:
    made = subprocess.check_output([sys.executable, ROOT / "tests/docs/operations.py", PROGRAM])
    assert (ROOT / "docs/operations.md").read_text() == made.decode(), "run ./dev docs"


def test_the_cmake_lines_are_those_of_the_example() -> None:
    blocks = BLOCK.findall((ROOT / "docs/guides/embedding.md").read_text())
    (lines,) = (text for _, language, text in blocks if language == "cmake")
    assert lines in (ROOT / "docs/examples/CMakeLists.txt").read_text()


def write_model_and_adapter() -> None:
    for folder in "model", "lora":
        Path(folder).mkdir()
    for path in "model.safetensors", "model/model.safetensors":
        save_file({"q.weight": np.ones((8, 8), np.float32)}, path)
    factors = {"lora_A": np.ones((2, 8), np.float32), "lora_B": np.ones((8, 2), np.float32)}
    named = {f"base_model.model.q.{name}.weight": factor for name, factor in factors.items()}
    save_file(named, "lora/adapter_model.safetensors")
    config = {"peft_type": "LORA", "r": 2, "lora_alpha": 2}
    Path("lora/adapter_config.json").write_text(json.dumps(config))


@pytest.fixture
def checkout(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    """Enters a folder like a built checkout, whose `./dev run` has nothing left to build."""
    build = PROGRAM.parents[1]
    monkeypatch.chdir(tmp_path)
    Path("build").symlink_to(build)
    Path("docs").symlink_to(ROOT / "docs")
    Path("dev").write_text('#!/bin/sh\n[ "$1" = run ] && shift && exec clplace "$@"\n')
    Path("dev").chmod(0o755)
    monkeypatch.setenv("PATH", str(PROGRAM.parent), prepend=os.pathsep)
    monkeypatch.setenv("PKG_CONFIG_PATH", str(build / "meson-uninstalled"))
    monkeypatch.setenv("LD_LIBRARY_PATH", str(build / "lib"), prepend=os.pathsep)
    write_model_and_adapter()


@pytest.mark.slow
@pytest.mark.usefixtures("checkout")
@pytest.mark.parametrize(
    "page", [ROOT / "README.md", ROOT / "docs/tutorial.md", *GUIDES], ids=lambda page: page.stem
)
def test_a_page_runs(page: Path) -> None:
    blocks = BLOCK.findall(page.read_text())
    runnable = [
        (kind, text) for skip, kind, text in blocks if not skip and kind in ("sh", "python")
    ]
    assert runnable
    names: dict[str, Any] = {"__name__": "example"}
    for kind, text in runnable:
        if kind == "python":
            exec(text, names)
        else:
            subprocess.run(["bash", "-euo", "pipefail", "-c", text], check=True)
    assert [path for path in MADE.get(page.stem, []) if not Path(path).is_file()] == []
