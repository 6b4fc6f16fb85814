"""The matrix products that the benchmarks time, and the check of their results."""

from dataclasses import dataclass

import numpy as np
from checks import WrongResultError
from rows import Array


@dataclass(frozen=True)
class Product:
    kind: str
    dtype: str
    rows: int
    columns: int
    depth: int
    batch: tuple[int, ...] = ()
    orders: str = "CC"  # of A and B: C is row-major, F column-major

    @property
    def name(self) -> str:
        shape = "x".join(map(str, (*self.batch, self.rows, self.columns, self.depth)))
        orders = "" if self.orders == "CC" else f"-{self.orders}"
        return f"{self.kind}-{self.dtype}-{shape}{orders}"

    def factors(self) -> tuple[Array, Array]:
        random = np.random.default_rng(1)
        a = random.random((*self.batch, self.rows, self.depth)) - 0.5
        b = random.random((*self.batch, self.depth, self.columns)) - 0.5
        a, b = (
            np.asfortranarray(x, self.dtype) if order == "F" else x.astype(self.dtype)
            for x, order in zip((a, b), self.orders, strict=True)
        )
        return a, b


SKINNY = [
    (4096, 1, 4096),
    (1, 4096, 4096),
    (4096, 16, 4096),
    (16, 4096, 4096),
    (4096, 4096, 16),
    (100000, 64, 64),
    (64, 64, 100000),
]
BATCHED = [(20000, 4), (10000, 16), (1000, 64), (32, 256)]


def products_of(dtype: str) -> list[Product]:
    return [
        *(Product("square", dtype, n, n, n) for n in (512, 1024, 2048, 4096)),
        *(Product("ragged", dtype, n, n, n) for n in (100, 1001)),
        *(Product("order", dtype, 1024, 1024, 1024, orders=each) for each in ("FC", "CF", "FF")),
        *(Product("skinny", dtype, *shape) for shape in SKINNY),
        *(Product("batched", dtype, n, n, n, (count,)) for count, n in BATCHED),
    ]


PRODUCTS = products_of("float32") + products_of("float64")


def check_product(name: str, a: Array, b: Array, c: Array) -> None:
    """Compares C x with A (B x) for a random x, in float64."""
    x = np.random.default_rng(2).standard_normal((c.shape[-1], 1))
    exact = a.astype(np.float64) @ (b.astype(np.float64) @ x)
    residual = np.linalg.norm(c.astype(np.float64) @ x - exact) / np.linalg.norm(exact)
    if not residual <= 4 * np.sqrt(a.shape[-1] + c.shape[-1]) * np.finfo(c.dtype).eps:
        raise WrongResultError(f"{name}: the relative residual is {residual}")
