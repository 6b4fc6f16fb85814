"""What NumPy's functions on device arrays share: running a formula, and refusing as NumPy does."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .. import _formula
from .._array import DeviceArray, check_out, to_device
from .._formula import Formula, as_number_or_array
from .._repeats import repeatable


class ScalarError(OverflowError, ValueError):
    """A number does not suit an array's type. NumPy raises now one of these, and now the other."""


def not_offered(what: str) -> TypeError:
    return TypeError(
        f"{what} is not offered for device arrays; read them with numpy.asarray() to run it on "
        "the host"
    )


def on_device(value: Any) -> DeviceArray:
    """NumPy also hands over a call in which only `out` is a device array."""
    return value if isinstance(value, DeviceArray) else to_device(value)


def _is_valid(formula: Formula) -> bool:
    try:
        formula.result_type()
    except ValueError:
        return False
    return True


def prepare(text: str, operands: Mapping[str, Any]) -> tuple[Formula, dict[str, Any]]:
    """The checked formula, and the operands to run it on."""
    given = {name: as_number_or_array(value) for name, value in operands.items()}
    formula = _formula.bind(text, given)
    try:
        formula.result_type()
    except ValueError as error:
        # The user has written no formula, so the place in it is left out.
        reason = str(error).split(": ", 1)[-1]
        ones = {k: type(v)(1) for k, v in given.items() if isinstance(v, _formula.Scalar)}
        is_value = _is_valid(_formula.bind(text, given | ones))
        raise (ScalarError if is_value else TypeError)(reason) from None
    return formula, given


@repeatable(output="out")
def compute(text: str, /, out: Any = None, casting: Any = "same_kind", **operands: Any) -> Any:
    """`out` is an array to write, or the type of a new one."""
    formula, given = prepare(text, operands)
    if out is None:
        out = formula.result_type()
    elif not isinstance(out, np.dtype):
        out = check_out(out, source=formula.result_type(), casting=casting)
    return _formula.run(formula, given, out)
