"""Choosing devices, falling back, and forking. Each script is a process of its own."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
from support import RunScript

import clplace

pytestmark = pytest.mark.slow

TWO_GPUS = "type=gpu vendor=nvidia; type=gpu vendor=nvidia"


def test_a_pool_may_be_forked_after_listing_and_warming(
    run_script: RunScript, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("HWLOC_SYNTHETIC", "pu:2")  # The warning would explain a real card.
    assert run_script("""
        print([device.type for device in clplace.devices()], clplace.num_gpus())
        print([device.state for device in clplace.warm()], clplace.is_gpu_active())
        print(clplace.resolve_device("cuda", "torch"), "using cpu" in clplace.status())
        clplace.empty_cache()
        def work(index):
            clplace.set_worker(index)
            return float(ndimage.minimum_filter(flat + index, 3).max())
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(pool.map(work, range(3)))
    """) == [
        "['cpu'] 0",
        "['ok'] False",
        "clplace WARNING there is no GPU for 'cuda'; using cpu",
        "cpu True",
        "[5.0, 6.0, 7.0]",
    ]


@pytest.mark.parametrize("start", ["", "clplace.to_device(flat, 'cpu')"])
def test_settings_hold_before_and_after_first_use(run_script: RunScript, start: str) -> None:
    script = f"""
        {start}
        print(clplace.num_gpus(), clplace.is_gpu_active(), clplace.resolve_device(1, "torch"))
        clplace.set_worker(3)
        print(clplace.resolve_device())
        clplace.restrict_gpus([0])
        print(clplace.resolve_device(), clplace.num_gpus())
        clplace.restrict_gpus([])
        print(clplace.resolve_device())
        clplace.restrict_gpus(None)
        clplace.set_worker(None)
        clplace.disable_gpu(0)
        print([device.state for device in clplace.devices()][0], clplace.to_device(flat).device)
        clplace.disable_gpu()
        print(clplace.is_gpu_active(), clplace.to_device(flat).device)
    """
    expected = ["2 True cuda:1", "gpu:1", "gpu:0 1", "cpu", "excluded gpu:1", "False cpu"]
    assert run_script(script, TWO_GPUS) == expected


def test_gpus_can_be_restricted_on_a_machine_that_has_none(run_script: RunScript) -> None:
    assert run_script("""
        clplace.restrict_gpus([0])
        clplace.disable_gpu(1)
        print(clplace.num_gpus(), clplace.resolve_device(), ndimage.minimum_filter(flat, 3).max())
    """) == ["0 cpu 5.0"]


def test_a_home_that_cannot_be_written_is_no_obstacle(
    run_script: RunScript, monkeypatch: pytest.MonkeyPatch, tmp_path: Path
) -> None:
    for name in ("POCL_CACHE_DIR", "CLPLACE_CACHE_DIR", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", "/proc/self")  # where not even root can write
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    script = "print(clplace.resolve_device(), ndimage.minimum_filter(flat, 3).max())"
    assert run_script(script) == ["cpu 5.0"]


def test_warm_survives_a_driver_that_crashes(run_script: RunScript) -> None:
    script = """
        print([(device.selector, device.state) for device in clplace.warm()], clplace.num_gpus())
    """
    warning, states = run_script(script, "type=gpu build=abort")
    assert warning.startswith("clplace WARNING gpu:0")
    assert "crashed" in warning
    assert states == "[('gpu:0', 'failed'), ('cpu', 'ok')] 0"


@pytest.mark.parametrize(
    ("fault", "reason"),
    [("build=abort", "crashed"), ("build=hang", "hung"), ("launch=nothing", "wrong numbers")],
)
def test_a_later_program_that_fails_costs_no_job(
    run_script: RunScript, fault: str, reason: str
) -> None:
    gpus = f"type=gpu {fault} program=rank"
    assert run_script("print(ndimage.minimum_filter(flat, 3).max())", gpus) == ["5.0"]
    script = f"""
        import os
        os.environ["CLPLACE_DRIVER_TIMEOUT"] = "{3 if "hang" in fault else 60}"
        print(ndimage.median_filter(flat + 1, 3).min())
        print(ndimage.minimum_filter(flat, 3).max(), clplace.devices()[0].state)
    """
    warning, *results = run_script(script, gpus)
    assert warning.startswith("clplace WARNING fell back to cpu")
    assert reason in warning
    assert results == ["6.0", "5.0 degraded"]


def test_after_calibration_a_tiny_job_avoids_a_slow_link(run_script: RunScript) -> None:
    script = """
        import os
        clplace.calibrate(seconds=0.1)
        open(os.environ["FAULTS_LOG"], "w").close()
        print(ndimage.minimum_filter(flat, 3).max())
        print({line.split()[1] for line in open(os.environ["FAULTS_LOG"])})
    """
    only_boxes = "build=fail program=filters spare=box"
    lines = run_script(script, f"type=gpu latency=20000 {only_boxes};type=cpu {only_boxes}")
    assert lines[-2:] == ["5.0", "{'1'}"]


def test_a_fallback_is_logged(run_script: RunScript) -> None:
    script = "print(ndimage.minimum_filter(flat.astype(float), 3, device='gpu').max())"
    warning, result = run_script(script, "type=gpu doubles=0")
    assert warning.startswith("clplace WARNING fell back to cpu")
    assert "doubles" in warning
    assert result == "5.0"


def test_a_filter_of_several_terms_needs_no_doubles(run_script: RunScript) -> None:
    script = """
        for source in (clplace.to_device(flat), clplace.to_device(flat, dtype="int16")):
            for function in (ndimage.gaussian_laplace, ndimage.gaussian_gradient_magnitude):
                print(function(source, 0.5).device)
    """
    assert run_script(script, "type=gpu doubles=0") == ["gpu:0"] * 4


def test_a_function_runs_again_when_its_device_is_lost(run_script: RunScript) -> None:
    script = """
        def climb(ground, *, steps):
            array = clplace.to_device(ground, "gpu")
            print("on", array.device)
            for _ in range(steps):
                array = ndimage.minimum_filter(array, 3) + 1
            return np.asarray(array).max()
        print(clplace.call_with_fallback(climb, flat, steps=30))
    """
    lines = run_script(script, "type=gpu lost-after=15")
    assert lines[0] == "on gpu:0"
    assert lines[-3].startswith("clplace WARNING running climb again on the CPU: ")
    assert lines[-2:] == ["on cpu", "35.0"]


def test_the_second_run_brings_device_arrays_to_the_cpu(run_script: RunScript) -> None:
    script = """
        def double(array):
            if clplace.is_gpu_active():
                raise clplace.DeviceError("gone")
            return ndimage.minimum_filter(array, 3, device="gpu") + array
        given = clplace.to_device(flat)
        result = clplace.call_with_fallback(double, given)
        print(given.device, result.device, result.get().max(), clplace.is_gpu_active())
    """
    assert run_script(script, "type=gpu")[-1] == "gpu:0 cpu 10.0 True"


@pytest.mark.parametrize(
    "work", ["ndimage.minimum_filter(given, 3)", "clplace.to_device(flat)", "given * 1"]
)
def test_the_second_runs_arrays_meet_those_that_stayed(run_script: RunScript, work: str) -> None:
    script = f"""
        def work():
            if clplace.is_gpu_active():
                raise clplace.DeviceError("transient")
            return {work}
        given = clplace.to_device(flat)
        try:
            given + clplace.to_device(flat, "cpu")
        except ValueError:
            result = clplace.call_with_fallback(work)
        print(result.device, (given + result).get().max(), (result + given).get().max())
    """
    assert run_script(script, "type=gpu")[-1] == "cpu 10.0 10.0"


@pytest.mark.parametrize(("error", "runs"), [(clplace.DeviceError, 2), (RuntimeError, 1)])
def test_only_a_device_error_is_retried_and_only_once(error: type[Exception], runs: int) -> None:
    seen = []

    def fail() -> None:
        seen.append(True)
        raise error

    with pytest.raises(error):
        clplace.call_with_fallback(fail)
    assert len(seen) == runs


def test_devices_are_listed_with_standard_input_closed(run_script: RunScript) -> None:
    assert run_script("""
        import os
        os.close(0)
        print([device.type for device in clplace.devices()])
    """) == ["['cpu']"]


def test_a_childs_error_reaches_the_caller(run_script: RunScript) -> None:
    assert run_script("""
        for mistake in (lambda: clplace.resolve_device(7), lambda: clplace.disable_gpu("cpu")):
            try:
                mistake()
            except Exception as error:
                print(type(error).__name__)
        print(ndimage.minimum_filter(flat, 3).max())
    """) == ["DeviceError", "ValueError", "5.0"]


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: clplace.set_worker(-1),
        lambda: clplace.set_worker(2**32),
        lambda: clplace.set_worker(0, memory_limit="plenty"),
        lambda: clplace.restrict_gpus(["tpu"]),
        lambda: clplace.warm(timeout=0),
    ],
)
def test_a_wrong_setting_is_refused_and_changes_nothing(mistake: Callable[[], Any]) -> None:
    with pytest.raises(ValueError):
        mistake()
    assert clplace.ndimage.minimum_filter([2.0, 1.0], 3).tolist() == [1, 1]
