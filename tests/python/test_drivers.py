"""Drivers that hang while devices are listed, and cards that a scheduler has hidden."""

import os
from pathlib import Path

import pytest
from support import RunScript

from clplace import _child

pytestmark = pytest.mark.slow


@pytest.fixture
def mock_driver(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """Installs tests/faults/mock_icd.c beside PoCL, and gives its log."""
    usual = Path(os.environ.get("OCL_ICD_VENDORS", "/etc/OpenCL/vendors"))
    vendors = tmp_path / "vendors"
    vendors.mkdir()
    (vendors / "pocl.icd").write_text((usual / "pocl.icd").read_text())
    (vendors / "mock.icd").write_text(os.environ["CLPLACE_TEST_MOCK_ICD"])
    monkeypatch.setenv("OCL_ICD_VENDORS", str(vendors))
    monkeypatch.setenv("MOCK_ICD_LOG", str(tmp_path / "mock"))
    monkeypatch.setenv("CLPLACE_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("CLPLACE_DRIVER_TIMEOUT", "4")
    return tmp_path / "mock"


@pytest.mark.parametrize(
    ("call", "is_known"), [("platforms", True), ("devices", True), ("constructor", False)]
)
def test_a_job_survives_a_driver_that_hangs_as_it_starts(
    run_script: RunScript,
    mock_driver: Path,
    monkeypatch: pytest.MonkeyPatch,
    call: str,
    is_known: bool,
) -> None:
    if is_known:
        assert run_script("clplace.devices()") == []
    monkeypatch.setenv("MOCK_ICD_HANG", call)
    warning, result = run_script("print(ndimage.minimum_filter(flat, 3).max())")
    assert "libmock_icd.so' hung for 4 s" in warning
    assert result == "5.0"
    assert mock_driver.read_text().count("hang") == 1


def test_a_question_survives_a_known_drivers_constructor(
    run_script: RunScript, mock_driver: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    assert run_script("clplace.devices()") == []
    monkeypatch.setenv("MOCK_ICD_HANG", "constructor")
    lines = run_script("""
        print([device.selector for device in clplace.devices()])
        print(ndimage.minimum_filter(flat, 3).max())
        print("libmock_icd.so' hung" in clplace.status())
    """)
    assert [lines[0], *lines[2:]] == ["['cpu']", "5.0", "True"]
    assert mock_driver.read_text().count("hang") == 1


def test_a_forked_process_survives_a_known_drivers_constructor(
    run_script: RunScript, mock_driver: Path
) -> None:
    lines = run_script("""
        import os
        def work():
            os.environ["MOCK_ICD_HANG"] = "constructor"
            return ndimage.minimum_filter(flat, 3).max()
        ndimage.minimum_filter(flat, 3)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.apply(work))
    """)
    assert lines[-1] == "5.0"
    assert mock_driver.read_text().count("hang") == 1


def test_a_hung_platforms_gpu_is_listed_as_failed(
    run_script: RunScript, monkeypatch: pytest.MonkeyPatch
) -> None:
    script = "print([device.state for device in clplace.devices()], clplace.num_gpus())"
    assert run_script(script, "type=gpu") == ["['untested', 'untested'] 1"]
    monkeypatch.setenv("CLPLACE_DRIVER_TIMEOUT", "4")
    assert run_script(script, "type=gpu hang=info") == ["['failed', 'untested'] 0"]


@pytest.mark.parametrize(("setting", "deadline"), [("", 60), ("300", 300)])
def test_the_child_outlasts_the_drivers_deadlines(
    monkeypatch: pytest.MonkeyPatch, setting: str, deadline: int
) -> None:
    monkeypatch.setenv("CLPLACE_DRIVER_TIMEOUT", setting)
    assert _child._discovery_seconds() > 4 * deadline


def test_a_hidden_card_gets_no_work(
    run_script: RunScript, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("HIP_VISIBLE_DEVICES", "1")
    script = """
        print(clplace.devices()[0].reason, clplace.num_gpus())
        print(clplace.resolve_device(), clplace.resolve_device(spelling="torch"))
        clplace.set_worker(0)
        print(ndimage.minimum_filter(flat, 3).max())
    """
    assert run_script(script, "type=gpu vendor=amd; type=gpu vendor=amd") == [
        "hidden by HIP_VISIBLE_DEVICES 1",
        "gpu:1 cuda:0",
        "5.0",
    ]
    calls = (tmp_path / "calls").read_text()
    assert "launch 1" in calls
    assert " 0\n" not in calls
