"""The filters of scipy.ndimage, with its names, signatures, defaults and exception types.

`input` is anything that NumPy makes an array of. A masked array, a device array or a Dask array
gives a result of the same kind. Every function has two keywords that scipy lacks:

device
    A selector such as "cpu", "gpu" or "gpu:1". By default the library chooses.
nan_policy
    What NaN and masked cells do. "propagate": a window that holds one gives a missing result.
    "omit": they are left out, and stay missing. "fill": they are left out, and get the filter of
    their neighbours. Derivatives and negative weights first continue the ground into its holes.

Integer results are rounded to nearest and saturate, where scipy truncates and wraps.
"""

from ._derivatives import gaussian_gradient_magnitude, gaussian_laplace, laplace, prewitt, sobel
from ._morphology import grey_closing, grey_dilation, grey_erosion, grey_opening
from ._ranks import (
    maximum_filter,
    maximum_filter1d,
    median_filter,
    minimum_filter,
    minimum_filter1d,
    percentile_filter,
    rank_filter,
)
from ._weighted import (
    convolve,
    convolve1d,
    correlate,
    correlate1d,
    gaussian_filter,
    gaussian_filter1d,
    std_filter,
    uniform_filter,
    uniform_filter1d,
)

__all__ = [
    "convolve",
    "convolve1d",
    "correlate",
    "correlate1d",
    "gaussian_filter",
    "gaussian_filter1d",
    "gaussian_gradient_magnitude",
    "gaussian_laplace",
    "grey_closing",
    "grey_dilation",
    "grey_erosion",
    "grey_opening",
    "laplace",
    "maximum_filter",
    "maximum_filter1d",
    "median_filter",
    "minimum_filter",
    "minimum_filter1d",
    "percentile_filter",
    "prewitt",
    "rank_filter",
    "sobel",
    "std_filter",
    "uniform_filter",
    "uniform_filter1d",
]
