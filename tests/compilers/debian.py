"""Unpacks Debian's packages of compilers and drivers, with the libraries that they depend on.

Installed, they would add platforms to every test, and they come from two releases.
"""

import hashlib
import os
import platform
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from processes import output_of, require

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
LIBRARIES = "usr/lib/x86_64-linux-gnu"

# The machine's configuration still applies, for its proxies, but its lists and hooks do not.
APT_CONFIGURATION = """
Dir::Etc::SourceList "{0}/sources.list";
Dir::Etc::SourceParts "{0}/none";
Dir::Etc::Preferences "{0}/status";
Dir::Etc::PreferencesParts "{0}/none";
Dir::State::Lists "{0}/lists";
Dir::State::status "{0}/status";
Dir::Cache "{0}";
Acquire::Languages "none";
Acquire::Retries "3";
APT::Default-Release "";
APT::Install-Recommends "false";
APT::Update::Error-Mode "any";
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
"""


def find_mirror(work: Path) -> str:
    if mirror := os.environ.get("DEV_DEBIAN_MIRROR"):
        return mirror
    system = platform.freedesktop_os_release()
    query = ["apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)"]
    release = f"Release: {system.get('VERSION_CODENAME')}"
    mirrors = output_of([*query, release], work).split() if system["ID"] == "debian" else []
    # Other publishers name their archives after Debian's releases too.
    mirrors.sort(key=lambda mirror: not mirror.rstrip("/").endswith("/debian"))
    require(mirrors, "apt knows no mirror of Debian: set DEV_DEBIAN_MIRROR to the address of one")
    return mirrors[0]


@dataclass(frozen=True)
class Packages:
    release: str
    names: tuple[str, ...]
    adjust: Callable[[Path], None] | None = None  # It makes the files work where they are.
    left_out: tuple[str, ...] = ()  # The machine's own serve for these.

    def download(self, work: Path) -> list[Path]:
        for folder in ("lists/partial", "archives/partial", "none"):
            (work / folder).mkdir(parents=True)
        source = f"deb [arch=amd64 signed-by={KEYRING}] {find_mirror(work)} {self.release} main\n"
        (work / "sources.list").write_text(source)
        (work / "status").touch()
        (work / "apt.conf").write_text(APT_CONFIGURATION.format(work))
        apt = ["apt-get", "--quiet", "--config-file", "apt.conf"]
        output_of([*apt, "update"], work)
        output_of([*apt, "install", "--yes", "--download-only", *self.names], work)
        archives = sorted(work.glob("archives/*.deb"))
        return [path for path in archives if path.name.split("_")[0] not in self.left_out]

    def unpack(self, cache: Path) -> Path:
        """Returns the root of the files. Its `packages.txt` names their versions."""
        digest = hashlib.sha256(repr((self.names, self.left_out)).encode()).hexdigest()
        root = cache / f"{self.release}-{digest[:8]}"
        if root.exists():
            return root
        require(platform.machine() == "x86_64", "these compilers are set up for x86-64 only")
        print(f"unpacking {' '.join(self.names)} of {self.release} in {root}", flush=True)
        with tempfile.TemporaryDirectory(dir=cache) as name:
            made = Path(name, "root")
            made.mkdir()
            archives = self.download(Path(name))
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                list(pool.map(lambda deb: output_of(["dpkg-deb", "-x", deb, "."], made), archives))
            (made / "packages.txt").write_text("".join(f"{deb.stem}\n" for deb in archives))
            if self.adjust:
                self.adjust(made)
            if not root.exists():  # Another checkout may have been quicker.
                made.rename(root)
        return root


def version_of(root: Path, package: str) -> str:
    """Returns the upstream version."""
    lines = (root / "packages.txt").read_text().split()
    version = next(line.split("_")[1] for line in lines if line.startswith(f"{package}_"))
    return version.split("%3a")[-1].split("-")[0].split("+")[0]


def relocate_mesa(root: Path) -> None:
    """Lets Mesa find Clang's headers, and libclc through a link `usr` in the current folder."""
    (root / "usr/lib/lib").symlink_to(".")
    library = (root / LIBRARIES / "libRusticlOpenCL.so.1").resolve()
    code = library.read_bytes()
    require(b"/usr/lib/clc/" in code, f"{library.name} no longer names libclc's folder")
    library.write_bytes(code.replace(b"/usr/lib/clc/", b"usr/lib/clc//"))


# These need a newer C library than Debian 12's, and so run through the loader that comes with them.
LLVM_AND_MESA = Packages(
    "trixie",
    ("clang-19", "rocm-device-libs-17", "libclc-19", "mesa-opencl-icd", "mesa-drm-shim"),
    relocate_mesa,
)

# Debian 13 lacks Intel's driver.
INTEL = Packages(
    "bookworm",
    ("intel-opencl-icd",),
    left_out=("libc6", "libgcc-s1", "libstdc++6", "ocl-icd-libopencl1"),
)
