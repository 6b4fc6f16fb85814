"""What `./dev gpu-kit` makes, and what it refuses to make."""

import platform
import re
import subprocess
from pathlib import Path

import elf
import make_kit
import pytest
from bare_machine import BUILD, built_kit


def binaries() -> list[Path]:
    files = (file for file in built_kit().rglob("*") if file.is_file())
    return [file for file in files if file.read_bytes()[:4] == b"\x7fELF"]


def test_it_has_no_links_and_a_licence_for_each_library() -> None:
    assert not [file for file in built_kit().rglob("*") if file.is_symlink()]
    notices = {file.stem for file in (built_kit() / "licences").iterdir()}
    assert notices >= {"clplace", "clblast", "Apache-2.0", "hwloc", "jansson", "pcre2", "xxhash"}
    assert notices >= {"ocl-icd", "systemd", "LGPL-2.1"}


def test_it_takes_only_the_c_and_cxx_libraries_from_the_system() -> None:
    assert len(binaries()) >= 10
    for file in binaries():
        for library in elf.libraries_of(file).values():
            assert library.parent == built_kit() / "lib"
            assert library.name.endswith("-kit")


def test_from_debian_12_it_runs_on_rhel_9() -> None:
    needs = elf.versions_needed(binaries())
    assert {"GLIBC", "GLIBCXX"} <= set(needs)
    if tuple(map(int, platform.libc_ver()[1].split("."))) <= (2, 36):
        elf.check_versions(needs)


def test_a_driver_gets_nothing_of_the_kits_hwloc() -> None:
    """PoCL uses hwloc too, and a mixture of two releases can crash it."""
    environment = {"LD_DEBUG": "bindings", "OCL_ICD_VENDORS": "libpocl.so.2"}
    command = [str(built_kit() / "bin/clplace"), "devices"]
    trace = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    givers = re.findall(r"binding file \S*libpocl\S* .* to (\S+) .*`hwloc_", trace.stderr)
    assert givers
    assert not [giver for giver in givers if giver.startswith(str(built_kit()))]


def test_a_newer_symbol_is_refused(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setitem(elf.OLDEST_SYSTEM, "GLIBCXX", (3, 4, 19))
    monkeypatch.setitem(elf.OLDEST_SYSTEM, "GLIBC", (3, 0))
    with pytest.raises(elf.KitError, match=r"libclblast.* needs GLIBCXX_3\.4\.[23]\d"):
        make_kit.make_kit(tmp_path / "kit", BUILD, allows_newer=False)
    assert not list(tmp_path.iterdir())


def test_a_large_kit_is_refused(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(make_kit, "copy_sources", lambda kit: pad(kit, 35 << 20))
    with pytest.raises(elf.KitError, match="must stay under 40"):
        make_kit.make_kit(tmp_path / "kit", BUILD, allows_newer=True)


def pad(kit: Path, size: int) -> None:
    (kit / "python").mkdir(parents=True)
    with (kit / "padding").open("wb") as file:
        file.truncate(size)


def test_only_a_kit_is_replaced(tmp_path: Path) -> None:
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/old").touch()
    (tmp_path / "report.txt").touch()
    with pytest.raises(elf.KitError, match="is no kit"):
        make_kit.make_kit(tmp_path, BUILD, allows_newer=True)
    assert (tmp_path / "lib/old").exists()
    for name in ("run.sh", "families.txt"):
        (tmp_path / name).touch()
    make_kit.make_kit(tmp_path, BUILD, allows_newer=True)
    assert not (tmp_path / "lib/old").exists()
    assert (tmp_path / "report.txt").exists()
    assert {"filters", "clblast", "slope"} <= set((tmp_path / "families.txt").read_text().split())
