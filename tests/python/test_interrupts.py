"""Ctrl-C during a call. Each script signals itself once the fault layer has seen the work begin."""

import textwrap
from pathlib import Path

import pytest
from support import RunScript

pytestmark = pytest.mark.slow

INTERRUPTER = """
import os, signal, threading, time
from clplace import _interrupt
signal.signal(signal.SIGINT, signal.default_int_handler)
def count(action):
    with open(os.environ["FAULTS_LOG"], "a+") as log:
        log.seek(0)
        return log.read().count(action)
def interrupt(call, at):
    before = count(at)
    def signal_soon():
        while count(at) == before:
            time.sleep(0.005)
        os.kill(os.getpid(), signal.SIGINT)
    threading.Thread(target=signal_soon, daemon=True).start()
    try:
        call()
    except KeyboardInterrupt:
        print("interrupted")
"""


def interrupted(script: str) -> str:
    return INTERRUPTER + textwrap.dedent(script)


@pytest.mark.parametrize(
    "call",
    [
        "ndimage.median_filter(ones, 401)",
        "ndimage.median_filter(ones, 401, output=np.empty_like(ones))",
        "ndimage.median_filter(clplace.to_device(ones), 401).get()",
        "clplace.matmul(ones, ones)",
    ],
)
def test_a_long_call_stops_and_the_next_one_works(run_script: RunScript, call: str) -> None:
    """Every launch is slowed, so that the signal comes while the first few are made."""
    script = f"""
        ones = np.ones((6000, 6000), np.float32)
        ndimage.minimum_filter(flat, 3)
        before = count("launch")
        interrupt(lambda: {call}, at="launch")
        _interrupt._await_cancelled()
        print(count("launch") - before <= 3, len(_interrupt._cancelled))
        print(ndimage.minimum_filter(flat, 3).max(), "failed" in clplace.status())
    """
    lines = run_script(interrupted(script), "type=cpu units=2 delay=300000")
    assert lines == ["interrupted", "True 1", "5.0 False"]


@pytest.mark.parametrize("call", ["consolidate('gpu')", "attach(adapter)"])
def test_an_interrupted_bundle_stops_and_keeps_its_arrays(
    run_script: RunScript, tmp_path: Path, call: str
) -> None:
    """Each of the 100 entries needs at least one slow upload."""
    script = f"""
        import json, pathlib
        from safetensors.numpy import save_file
        weights = {{f"h.{{i}}.weight": flat.copy() for i in range(100)}}
        adapter = pathlib.Path({str(tmp_path)!r})
        config = {{"peft_type": "LORA", "r": 48, "lora_alpha": 48}}
        (adapter / "adapter_config.json").write_text(json.dumps(config))
        keys = [f"base_model.model.h.{{i}}.lora_{{x}}.weight" for i in range(100) for x in "AB"]
        save_file(dict.fromkeys(keys, flat), adapter / "adapter_model.safetensors")
        bundle = clplace.Bundle(weights)
        clplace.matmul(flat, flat, device="gpu")
        before = count("write")
        interrupt(lambda: bundle.{call}, at="write")
        _interrupt._await_cancelled()
        print(count("write") - before < 50, all(bundle[name] is weights[name] for name in weights))
    """
    lines = run_script(interrupted(script), "type=gpu latency=50000")
    assert lines == ["interrupted", "True True"]


def test_a_build_that_never_ends_is_left_behind(run_script: RunScript, tmp_path: Path) -> None:
    script = """
        interrupt(lambda: ndimage.median_filter(flat, 3), at="build")
        print(ndimage.minimum_filter(flat, 3).max(), flush=True)
        os._exit(0)
    """
    gpu = "type=gpu build=hang program=rank"
    assert run_script("clplace.warm('gpu')", gpu) == []
    for _ in range(2):
        assert run_script(interrupted(script), gpu) == ["interrupted", "5.0"]
    assert not list(tmp_path.glob("cache/health/*/running-*"))


@pytest.mark.parametrize("call", ["ndimage.minimum_filter(flat, 3)", "clplace.warm()"])
def test_an_interrupted_first_trial_leaves_the_gpu_untested(
    run_script: RunScript, call: str
) -> None:
    script = f"""
        for _ in range(2):
            interrupt(lambda: {call}, at="build")
        print(clplace.devices()[0].state)
    """
    lines = run_script(interrupted(script), "type=gpu build=hang")
    assert lines == ["interrupted", "interrupted", "untested"]


def test_under_gevent_calls_are_direct_and_block_no_signal(run_script: RunScript) -> None:
    assert run_script("""
        from gevent import monkey
        monkey.patch_all()
        import gevent, signal
        from clplace import _interrupt
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [])
        def work():
            return ndimage.minimum_filter(flat, 3).max()
        print(work(), gevent.spawn(work).get(), work())
        print(signal.pthread_sigmask(signal.SIG_BLOCK, []) == before, _interrupt._idle)
    """) == ["5.0 5.0 5.0", "True []"]


def test_arrays_are_freed_as_soon_as_the_caller_drops_them(run_script: RunScript) -> None:
    assert run_script("""
        import gc, weakref
        gc.disable()
        for device in ("cpu", "gpu:9"):
            given = flat.copy()
            seen = weakref.ref(given)
            try:
                ndimage.minimum_filter(given, 3, device=device)
            except clplace.DeviceError:
                print("failed")
            del given
            print(seen() is None)
    """) == ["True", "failed", "True"]
