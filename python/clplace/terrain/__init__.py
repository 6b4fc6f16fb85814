"""Slopes, shading, horizons and relief of a terrain model.

`dem` holds heights. It is anything that NumPy makes an array of, and a masked array, a device
array, a Dask array or an xarray DataArray gives a result of the same kind. In the last two axes,
rows run south and columns east, unless a DataArray's coordinates say otherwise.

A length such as `radius` counts cells, or is a text such as "10m". A parameter that is None has the
library's default, which its function names. Every function also has these keywords:

cell_size
    A number or (dy, dx), in metres. By default a DataArray's own, and else 1 with a warning.
z_factor
    The metres in one unit of height. It multiplies a DataArray's own unit.
device
    A selector such as "cpu", "gpu" or "gpu:1". By default the library chooses.
nodata
    The value of missing cells, by default a DataArray's own. NaN and masked cells are missing too.

Results are float32, and NaN where the input is missing. Holes never grow, and cells outside the
raster count as missing.
"""

from ._compute import compute
from ._gradients import aspect, curvature, hillshade, roughness, slope, tri
from ._holes import fill_holes
from ._horizons import local_dominance, openness, sky_view, vat
from ._relief import deviation, local_relief, msrm, mstp, tpi

__all__ = [
    "aspect",
    "compute",
    "curvature",
    "deviation",
    "fill_holes",
    "hillshade",
    "local_dominance",
    "local_relief",
    "msrm",
    "mstp",
    "openness",
    "roughness",
    "sky_view",
    "slope",
    "tpi",
    "tri",
    "vat",
]
