"""The kit's stages on simulated GPUs, sound and faulty."""

import getpass
import platform
import re
import signal
import time
from pathlib import Path

import pytest
from bare_machine import GPU, OTHER_GPU, Machine, Run

PRODUCT = "square-float32-32x32x32"
GAUSSIAN = "gaussian-sigma1-64x64"
FILTERS = [GAUSSIAN, "minimum-disk3-64x64", "correlate-weights5-64x64", "uniform-size3-64x64"]
STAND_IN_MS = 30


@pytest.fixture
def machine(tmp_path: Path) -> Machine:
    return Machine(tmp_path)


def run_on(machine: Machine, stages: str, rows: list[str], *options: str) -> Run:
    """The time is ample, also with cold caches, since the stages end by themselves."""
    chosen = ["--only", stages, "--rows", ",".join(rows), "--size", "64", "--seconds", "3600"]
    return machine.run(*chosen, *machine.warm_work_folder(), *options)


def assert_ratio(cells: dict[str, str], ours: str, peer: str) -> None:
    assert float(cells[f"{peer} ms"]) >= STAND_IN_MS  # So its queue was waited for.
    ratio = float(cells[f"{peer} ms"]) / float(cells[f"{ours} ms"])
    assert float(cells[f"{ours} vs {peer}"][:-1]) == pytest.approx(ratio, rel=0.05, abs=0.01)


def test_a_sound_gpu_beside_cupy(machine: Machine) -> None:
    """Like a container of NVIDIA's, this machine has no .icd file and no CPU device."""
    machine.add_gpus(f"{GPU} launch=abort", OTHER_GPU)
    machine.add_python()
    machine.keep_families("halves", "wide", "random")
    home = machine.folder / "home"
    home.mkdir()
    machine.environment |= {"HOME": str(home), "SECRET": "swordfish", "CUPY_TF32": "1"}
    files = set(machine.kit.rglob("*"))
    options = ["--device", "gpu:1", "--jobs", "2"]
    run = run_on(machine, "quick,filters,matmul,full", [*FILTERS, PRODUCT], *options)

    assert run.status == 0
    assert run.outcomes == dict.fromkeys(
        ["devices", "quick", "filters", "matmul", "full"], "passed"
    )
    assert re.search(r"^version +clplace \d.*\ncommit +\w", run.report, re.M)
    assert "10 passed and 0 failed" in run.section("quick")
    assert "29 passed and 0 failed" in run.section("full")
    assert "CuPy 0.stand-in on its GPU 0" in run.section("filters")
    for place in ("device", "host"):
        for row in FILTERS:
            assert_ratio(run.cells("filters", row, place), "clplace", "cupy")
        for backend in ("native", "clblast"):
            assert_ratio(run.cells("matmul", PRODUCT, place), backend, "cublas")
    assert_ratio(run.cells("filters", GAUSSIAN, "device"), "clplace", "copy")
    assert re.search(r"^[1-9]\d* programs passed", run.section("health records"), re.M)
    assert "swordfish" not in run.report
    assert set(machine.kit.rglob("*")) == files
    assert not [*home.iterdir(), *(machine.folder / "tmp").iterdir()]


def test_without_python_the_program_times_and_tunes(machine: Machine) -> None:
    machine.add_gpus(GPU)
    work = [*machine.warm_work_folder(), "--size", "64"]
    run = machine.run("--only", "filters,matmul", "--seconds", "3600", *work)
    assert run.status == 0
    assert run.outcomes == {"devices": "passed", "filters": "passed", "matmul": "skipped"}
    assert re.search(r"^gaussian --sigma 5 +\d", run.section("filters"), re.M)

    run = machine.run("--only", "tune", "--seconds", "14", *work)
    assert run.status == 0
    assert "gpu:0: trying about" in run.section("tune")
    assert '"device": "Simulated 0"' in run.section("stored tuning")


def test_a_call_that_falls_back_gets_no_time(machine: Machine) -> None:
    machine.add_gpus(f"{GPU} launch=wrong program=separable", "type=cpu")
    machine.add_python("absent")
    machine.keep_families("tiny", "halves")
    run = run_on(machine, "quick,filters,matmul", [GAUSSIAN, PRODUCT])

    assert run.status == 1
    assert [run.outcomes[stage] for stage in ("quick", "filters")] == ["FAILED", "FAILED"]
    assert re.search(r"^FAILED +tiny \d+: .*separable", run.section("quick"), re.M)
    assert re.search(r"^halves +6 passed, 0 failed", run.section("quick"), re.M)
    for place in ("device", "host"):
        assert run.cells("filters", GAUSSIAN, place)["clplace ms"] == "-"
    assert "FAILED: clplace: UnusableError: an array has moved to cpu" in run.section("filters")
    assert "FAILED: clplace: UnusableError: fell back to cpu" in run.section("filters")
    assert re.search(r"build-\w+\.json\n.*wrong numbers.*\n.+", run.section("health records"))

    # The run goes on, and PyTorch takes the place of a CuPy that has no driver.
    assert run.outcomes["matmul"] == "passed"
    assert "CuPy is left out: cudaErrorInsufficientDriver" in run.section("matmul")
    assert "PyTorch 0.stand-in on cuda:1" in run.section("matmul")
    for place in ("device", "host"):
        assert_ratio(run.cells("matmul", PRODUCT, place), "native", "cublas")


def test_results_that_differ_get_no_ratio(machine: Machine) -> None:
    machine.add_gpus(f"{GPU} build=fail program=clblast")
    machine.add_python("wrong tf32")
    run = run_on(machine, "filters,matmul", [GAUSSIAN, PRODUCT])
    assert run.status == 1
    for place in ("device", "host"):
        assert run.cells("filters", GAUSSIAN, place)["clplace vs cupy"] == "-"
        cells = run.cells("matmul", PRODUCT, place)
        assert float(cells["native ms"]) > 0
        assert cells["clblast ms"] == cells["cublas ms"] == cells["native vs cublas"] == "-"
    assert "clplace and cupy differ by" in run.section("filters")
    assert "left out: cublas: WrongResultError" in run.section("matmul")


def test_cupy_on_another_card_is_left_out(machine: Machine) -> None:
    machine.add_gpus("type=gpu vendor=amd pci=0:17:00.0")
    machine.add_python()
    run = run_on(machine, "filters", ["nothing"])
    assert run.outcomes["filters"] == "skipped"
    assert "CuPy is left out: none of its 2 GPUs is known to be gpu:0" in run.report


def test_a_driver_that_hangs_costs_only_the_budget(machine: Machine) -> None:
    machine.add_gpus(f"{GPU} build=hang")
    machine.environment["CLPLACE_DRIVER_TIMEOUT"] = "3600"
    run = machine.run("--seconds", "14", "--size", "64")
    assert run.status == 1
    assert list(run.outcomes) == ["devices", "quick", "filters", "matmul", "full", "tune"]
    assert {run.outcomes[stage] for stage in ("quick", "filters", "full")} == {"out of time"}
    limits = [int(limit) for limit in re.findall(r" s of (\d+)$", run.section("summary"), re.M)]
    assert max(limits) < 14
    assert not machine.processes()
    assert not list((machine.folder / "tmp").iterdir())


def test_an_interrupted_run_leaves_a_report_without_names(machine: Machine) -> None:
    machine.add_gpus(f"{GPU} build=hang")
    user, host = getpass.getuser(), platform.node()
    machine.environment["HOME"] = "/home/someone"
    machine.add_program(
        "nvidia-smi", f"echo on {host} in /scratch/{user}/a /home/someone/b $TMPDIR"
    )
    script = machine.start()
    while not any("check" in line for line in machine.processes()):
        assert script.poll() is None
        time.sleep(0.05)
    assert re.search(r"quick +started, but", machine.report.read_text())
    script.send_signal(signal.SIGTERM)
    run = machine.wait(script)
    assert (run.status, run.outcomes) == (1, {"devices": "passed", "quick": "interrupted"})
    assert "on HOST in /scratch/USER/a HOME/b WORK/run/tmp\n" in run.report
    assert not machine.processes()
    assert not list((machine.folder / "tmp").iterdir())
