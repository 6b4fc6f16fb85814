"""A layer of tasks for Dask's query planning, which has no public way to add one."""

from functools import cached_property
from typing import Any, ClassVar

from dask.array._array_expr._expr import ArrayExpr
from dask.base import tokenize


class Layer(ArrayExpr):
    """Its inputs follow the named operands. The planner may replace them, which renames them."""

    _parameters: ClassVar[list[str]] = ["prefix", "make_tasks", "chunks", "meta"]

    def _input_names(self) -> list[str]:
        return [source.name for source in self.dependencies()]

    @cached_property
    def _name(self) -> str:
        return f"{self.operand('prefix')}-{tokenize(self._input_names())}"

    @cached_property
    def _meta(self) -> Any:
        return self.operand("meta")

    def _layer(self) -> Any:
        return self.operand("make_tasks")(self._input_names(), self._name)
