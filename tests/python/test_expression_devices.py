"""Where expressions run: in tiles, on device arrays, and on simulated GPUs."""

import textwrap
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pytest
from formulas import by_numpy, evaluate
from numpy.testing import assert_array_equal
from support import RunScript, heights

import clplace
from clplace import _native
from clplace._runtime import Runtime, Settings


def with_formulas(script: str) -> str:
    return textwrap.dedent(f"""
        import os
        sys.path.insert(0, {str(Path(__file__).parent)!r})
        import formulas
        from clplace import _native
        report = _native.default(_native.Report)
    """) + textwrap.dedent(script)


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("shape", [(3, 300, 400), (2, 2, 90000)])
def test_broadcasting_in_tiles(shape: tuple[int, int, int], order: Literal["C", "F"]) -> None:
    arrays = {
        "a": heights(shape[1:], "int16")[::-1],
        "b": heights((shape[1], 1), "float32"),
        "c": heights(shape[2:], "int64"),
        "d": heights((1,), "uint8"),
    }
    out = np.empty(shape, order=order)
    runtime, report = Runtime(Settings(memory_limit="256K")), _native.default(_native.Report)
    evaluate("a * b + c - d", arrays, out, runtime=runtime, report=report)
    assert report.tiles > 10
    assert_array_equal(out, np.broadcast_to(by_numpy("a * b + c - d", arrays), shape))


@pytest.mark.parametrize("dtype", ["int8", "uint64", "float32"])
def test_in_place_on_a_device_array(dtype: str) -> None:
    host = heights((150, 150), dtype)
    array = clplace.to_device(host)
    # The output is an input, and then also overlaps one in another order, and one that broadcasts.
    views: list[Any] = [lambda a: a, lambda a: a.T, lambda a: a[::-1], lambda a: a[:1]]
    for view in views:
        evaluate("a * 3 - b + a", {"a": array, "b": view(array)}, array)
        host = host * 3 - view(host) + host
        assert_array_equal(array.get(), host, strict=True)


@pytest.mark.slow
def test_the_gpu_schedule(run_script: RunScript, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("CLPLACE_SCHEDULE", "gpu")
    script = """
        kinds = ["bool", "int8", "uint64", "float32", "float64"]
        for name in formulas.BINARY:
            formulas.check_binary(name, kinds)
        for name in (*formulas.EXACT_UNARY, *formulas.ROUNDED_UNARY):
            formulas.check_unary(name, kinds)
        formulas.check_random_formulas(100)
        formulas.check_broadcasting(20)
        assert formulas.agrees("(a * 2 + " * 23 + "a" + ")" * 23, {"a": np.arange(5000)})
    """
    assert run_script(with_formulas(script)) == []


@pytest.mark.slow
def test_a_device_without_doubles_takes_all_that_needs_none(run_script: RunScript) -> None:
    script = """
        def place(text, *kinds):
            assert formulas.agrees(text, formulas.crossed(*kinds), 6, report=report)
            return report.devices.decode()
        print({
            place("a * b + 0.1", "float32", "int16"),
            place("where(a > b, a // b, a * 2**40)", "int64", "uint32"),
            place("(a < b) | isnan(a) | (b >= 2**64)", "int64", "uint64"),
            place("sin(a) * pi", "uint8"),
            place("float32(a) / 3", "uint64"),
            place("{a} & (0.5 < 1)", "bool"),
        })
        formulas.evaluate("0.1", {"a": flat}, "float32", report=report)
        print(report.devices.decode(), place("a / b", "int8", "int8"))
    """
    first, warning, last = run_script(with_formulas(script), "type=gpu doubles=0")
    assert (first, last) == ("{'gpu:0'}", "gpu:0 cpu")
    assert "needs doubles" in warning


@pytest.mark.slow
def test_a_new_formula_is_one_launch_and_no_build(run_script: RunScript) -> None:
    script = """
        arrays = {"a": flat, "b": flat.astype("u2"), "c": np.arange(48, dtype="i1")}
        formulas.evaluate("a + 1", arrays)
        for text, out in [
            ("where(a > b, sqrt(a), -c)", None), ("int64(b) << c", "u1"), ("a * b != c", "f4")
        ]:
            open(os.environ["FAULTS_LOG"], "w").close()
            formulas.evaluate(text, arrays, out)
            actions = [line.split()[0] for line in open(os.environ["FAULTS_LOG"])]
            print([action for action in actions if action in ("launch", "build", "load")])
    """
    assert run_script(with_formulas(script), "type=gpu") == ["['launch']"] * 3
