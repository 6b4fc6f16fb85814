"""scipy's own tests, and scikit-image, with our module in place of scipy's."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import scipy.ndimage
from numpy.testing import assert_allclose
from support import ON_DEVICE, heights

from clplace import ndimage

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
_INTEGER = r"\[numpy-u?int\d+\]"
_UNSORTED = r"-axes(6|9|10)[-\]]"

# For rows of the table of differences in docs/guides/porting.md, the tests that they make fail.
DIFFERENCES = {
    "Sums of floats": r"test_(gauss03|multiple_modes_sequentially)\[",
    "Integer results": (
        r"test_(prewitt|sobel)0[123]\[numpy-uint"
        rf"|test_(gaussian_laplace|generic_laplace|gaussian_gradient_magnitude)0[12]{_INTEGER}"
        r"|test_uniform_filter1d_roundoff_errors\["
    ),
    "Boolean results of weights or heights": r"test_white_tophat03\[",
    "A list of modes with a footprint or weights": (
        r"test_(correlate_mode_sequence|minimum_filter07|maximum_filter07|rank08)\["
    ),
    "`axes` out of order": rf"test_(correlate_convolve|minmax_nonseparable)_axes\[.*{_UNSORTED}",
    "A size below 1": r"test_uniform02\[",
    "Both `size` and `footprint`": r"test_size_footprint_both_set($|\[)",
    "Complex input to `gaussian_gradient_magnitude`": (
        r"test_gaussian_gradient_magnitude0[12]\[numpy-complex"
    ),
}


def run_scipys_tests(folder: Path) -> list[dict[str, str]]:
    package, outcomes = Path(scipy.__file__).parent, folder / "outcomes.json"
    paths = filter(None, [str(HERE), os.environ.get("PYTHONPATH")])
    command = [sys.executable, "-B", "-m", "pytest", "-q", "--tb=line", "--hypothesis-seed=1"]
    command += ["-p", "in_place_of_scipy", "-p", "no:cacheprovider", "-c", os.devnull]
    command += [f"--rootdir={package}", f"--confcutdir={package}"]
    command += [f"{package}/ndimage/tests/test_{name}.py" for name in ("filters", "morphology")]
    settings = {"PYTHONPATH": os.pathsep.join(paths), "CLPLACE_TEST_OUTCOMES": str(outcomes)}
    done = subprocess.run(
        command, cwd=folder, env=os.environ | settings, capture_output=True, text=True
    )
    assert done.returncode in (0, 1), done.stdout[-4000:] + done.stderr
    found: list[dict[str, str]] = json.loads(outcomes.read_text())
    return found


def test_scipys_tests_pass_or_meet_a_stated_difference(tmp_path: Path) -> None:
    page = (HERE.parents[1] / "docs/guides/porting.md").read_text()
    assert [row for row in DIFFERENCES if f"\n| {row}" not in page] == []
    outcomes = run_scipys_tests(tmp_path)
    failures = [outcome for outcome in outcomes if outcome["failure"]]
    stated = re.compile("|".join(DIFFERENCES.values()))
    assert [outcome for outcome in failures if not stated.match(outcome["test"])] == []
    assert len(outcomes) > 3000
    assert len(failures) <= 0.04 * len(outcomes)


class Watched:
    """It stands for our module, and notes which of its functions are used."""

    def __init__(self) -> None:
        self.used: set[str] = set()

    def __getattr__(self, name: str) -> Any:
        self.used.add(name)
        return getattr(ndimage, name)


@pytest.mark.parametrize("dtype", ["float32", "float64", "uint8"])
@pytest.mark.parametrize("name", ["canny", "frangi", "white_tophat", "peak_local_max"])
def test_scikit_image(name: str, dtype: str, monkeypatch: pytest.MonkeyPatch) -> None:
    from skimage import feature, filters, morphology, util  # Importing these takes a second.

    function, options = {
        "canny": (feature.canny, {"sigma": 2}),
        "frangi": (filters.frangi, {}),
        "white_tophat": (morphology.white_tophat, {"footprint": morphology.disk(6)}),
        "peak_local_max": (feature.peak_local_max, {"min_distance": 5}),
    }[name]
    hills = scipy.ndimage.gaussian_filter(heights((200, 230), "float64"), 4)
    image = (hills - hills.min()) / np.ptp(hills)
    image = util.img_as_ubyte(image) if dtype == "uint8" else image.astype(dtype)
    expected = function(image, **options)
    assert np.count_nonzero(expected) > 20

    ours = Watched()
    for module in [module for key, module in sys.modules.items() if key.startswith("skimage.")]:
        for alias in [alias for alias, value in vars(module).items() if value is scipy.ndimage]:
            monkeypatch.setattr(module, alias, ours)
    result = function(image, **options)
    assert ours.used & set(ON_DEVICE)
    # frangi divides second differences by each other, which magnifies their last bits.
    bound = 0 if name != "frangi" else 1e-4 if expected.dtype == np.float32 else 1e-10
    assert_allclose(result, expected, rtol=0, atol=bound, strict=True)
