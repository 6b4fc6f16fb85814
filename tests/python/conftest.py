"""Seeds Hypothesis, and runs scripts on simulated machines."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from hypothesis import HealthCheck, settings
from support import RunScript

# Any example may be the one that builds a program, so none has a deadline.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("CLPLACE_TEST_EXAMPLES", "40")),
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def _assert_allclose(
    actual: Any, desired: Any, *args: Any, strict: bool = False, **more: Any
) -> None:
    if strict:
        assert np.shape(actual) == np.shape(desired)
        assert np.asanyarray(actual).dtype == np.asanyarray(desired).dtype
    _lenient_allclose(actual, desired, *args, **more)


_lenient_allclose = np.testing.assert_allclose
if np.__version__.startswith("1."):  # NumPy 2 added `strict`.
    np.testing.assert_allclose = _assert_allclose

PRELUDE = """\
import logging, multiprocessing, sys
import numpy as np
import clplace
from clplace import ndimage
logging.basicConfig(stream=sys.stdout, format="%(name)s %(levelname)s %(message)s")
flat = np.full((48, 48), 5, np.float32)
"""


@pytest.fixture
def run_script(tmp_path: Path) -> RunScript:
    """Runs a script in a new process and gives its lines. tests/faults/machine.h defines `gpus`."""

    def run(script: str, gpus: str = "") -> list[str]:
        environment = dict(os.environ)
        if gpus:
            environment |= {
                "OPENCL_LAYERS": os.environ["CLPLACE_TEST_FAULT_LAYER"],
                "POCL_DEVICES": " ".join(["pthread"] * (gpus.count(";") + 2)),
                "FAULTS_DEVICES": f"{gpus}; type=cpu",
                "FAULTS_LOG": str(tmp_path / "calls"),
                "CLPLACE_CACHE_DIR": str(tmp_path / "cache"),
                "CLPLACE_SCHEDULE": "cpu",  # whose programs PoCL has already compiled
            }
        path = tmp_path / "script.py"
        path.write_text(PRELUDE + textwrap.dedent(script))
        done = subprocess.run(
            [sys.executable, path], env=environment, capture_output=True, text=True, timeout=300
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.splitlines()

    return run
