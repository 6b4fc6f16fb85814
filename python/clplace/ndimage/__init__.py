"""All of scipy.ndimage, with its names, signatures, defaults and exception types.

Filters and morphology run on a device. Any other function, such as `label` or `zoom`, is scipy's
own, and takes only host arrays. What follows is about the first kind.

`input` is anything that NumPy makes an array of. A masked array, a device array, a Dask array or a
DataArray gives a result of the same kind. Every function has three keywords that scipy lacks:

device
    A selector such as "cpu", "gpu" or "gpu:1". By default the library chooses.
nan_policy
    What missing cells do. "propagate": a window that holds one gives a missing result.
    "omit": they are left out, and stay missing. "fill": they are left out, and get the filter of
    their neighbours. Derivatives and negative weights first continue the ground into its holes.
nodata
    The value of missing cells, in the input and the result. NaN and masked cells are missing too.

Integer results are rounded to nearest and saturate, where scipy truncates and wraps.
"""

from typing import TYPE_CHECKING

from . import _forwarded
from ._binary import (
    binary_closing,
    binary_dilation,
    binary_erosion,
    binary_hit_or_miss,
    binary_opening,
)
from ._derivatives import gaussian_gradient_magnitude, gaussian_laplace, laplace, prewitt, sobel
from ._morphology import (
    black_tophat,
    grey_closing,
    grey_dilation,
    grey_erosion,
    grey_opening,
    morphological_gradient,
    morphological_laplace,
    white_tophat,
)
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

if TYPE_CHECKING:
    from scipy.ndimage import (
        affine_transform,
        binary_fill_holes,
        binary_propagation,
        center_of_mass,
        distance_transform_bf,
        distance_transform_cdt,
        distance_transform_edt,
        extrema,
        find_objects,
        fourier_ellipsoid,
        fourier_gaussian,
        fourier_shift,
        fourier_uniform,
        generate_binary_structure,
        generic_filter,
        generic_filter1d,
        generic_gradient_magnitude,
        generic_laplace,
        geometric_transform,
        histogram,
        iterate_structure,
        label,
        labeled_comprehension,
        map_coordinates,
        maximum,
        maximum_position,
        mean,
        median,
        minimum,
        minimum_position,
        rotate,
        shift,
        spline_filter,
        spline_filter1d,
        standard_deviation,
        sum,
        sum_labels,
        value_indices,
        variance,
        vectorized_filter,
        watershed_ift,
        zoom,
    )
else:

    def __getattr__(name: str) -> object:
        """scipy is imported here, on first use. A later release of it may have more names."""
        if name.startswith("_") or (name not in __all__ and name not in _forwarded.scipys_names()):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return globals().setdefault(name, _forwarded.forwarder(name))


def __dir__() -> list[str]:
    return list(__all__)


__all__ = [
    "affine_transform",
    "binary_closing",
    "binary_dilation",
    "binary_erosion",
    "binary_fill_holes",
    "binary_hit_or_miss",
    "binary_opening",
    "binary_propagation",
    "black_tophat",
    "center_of_mass",
    "convolve",
    "convolve1d",
    "correlate",
    "correlate1d",
    "distance_transform_bf",
    "distance_transform_cdt",
    "distance_transform_edt",
    "extrema",
    "find_objects",
    "fourier_ellipsoid",
    "fourier_gaussian",
    "fourier_shift",
    "fourier_uniform",
    "gaussian_filter",
    "gaussian_filter1d",
    "gaussian_gradient_magnitude",
    "gaussian_laplace",
    "generate_binary_structure",
    "generic_filter",
    "generic_filter1d",
    "generic_gradient_magnitude",
    "generic_laplace",
    "geometric_transform",
    "grey_closing",
    "grey_dilation",
    "grey_erosion",
    "grey_opening",
    "histogram",
    "iterate_structure",
    "label",
    "labeled_comprehension",
    "laplace",
    "map_coordinates",
    "maximum",
    "maximum_filter",
    "maximum_filter1d",
    "maximum_position",
    "mean",
    "median",
    "median_filter",
    "minimum",
    "minimum_filter",
    "minimum_filter1d",
    "minimum_position",
    "morphological_gradient",
    "morphological_laplace",
    "percentile_filter",
    "prewitt",
    "rank_filter",
    "rotate",
    "shift",
    "sobel",
    "spline_filter",
    "spline_filter1d",
    "standard_deviation",
    "std_filter",
    "sum",
    "sum_labels",
    "uniform_filter",
    "uniform_filter1d",
    "value_indices",
    "variance",
    "vectorized_filter",
    "watershed_ift",
    "white_tophat",
    "zoom",
]
