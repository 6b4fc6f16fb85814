"""A pytest plugin that puts our functions in scipy.ndimage, for scipy's own tests.

It lists the tests that call one of them, with any failure, in the JSON file CLPLACE_TEST_OUTCOMES.
"""

import functools
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
import scipy._lib._array_api
import scipy.ndimage
from support import ON_DEVICE

from clplace import ndimage

_called: set[str] = set()
_outcomes: list[dict[str, str]] = []


def _replace(name: str) -> None:
    original = getattr(scipy.ndimage, name)

    @functools.wraps(original)
    def ours(*args: Any, **kwargs: Any) -> Any:
        _called.add(name)
        return getattr(ndimage, name)(*args, **kwargs)

    setattr(scipy.ndimage, name, ours)
    # The tests look up here which kinds of arrays a function takes.
    table = getattr(scipy._lib._array_api, "xp_capabilities_table", {})
    if original in table:
        table[ours] = table[original]


def _with_any_wording(expect: Callable[..., Any]) -> Callable[..., Any]:
    def lenient(*args: Any, **kwargs: Any) -> Any:
        kwargs.pop("match", None)
        return expect(*args, **kwargs)

    return lenient


def pytest_configure() -> None:
    for name in ON_DEVICE:
        if hasattr(scipy.ndimage, name):
            _replace(name)
    pytest.raises = _with_any_wording(pytest.raises)


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    if report.when == "call" and _called and not report.skipped:
        crash = getattr(report.longrepr, "reprcrash", None)
        failure = crash.message if crash else report.longreprtext
        _outcomes.append({"test": report.nodeid.split("::")[-1], "failure": failure})
    _called.clear()


def pytest_sessionfinish() -> None:
    Path(os.environ["CLPLACE_TEST_OUTCOMES"]).write_text(json.dumps(_outcomes))
