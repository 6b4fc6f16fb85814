"""Finds how a DataArray lies on the ground, from its coordinates and their attributes."""

import math
from typing import Any

import numpy as np

from .._graph import Geometry
from .._units import UNKNOWN_UNIT, metres_in
from .._warnings import warn
from ._projection import find_stretch
from ._systems import DEGREES, System, read_system

_ANGLES = {
    "Y": ("lat", "latitude", "grid_latitude"),
    "X": ("lon", "long", "longitude", "grid_longitude"),
}
_NAMES = {
    "Y": ("y", "northing", "projection_y_coordinate", *_ANGLES["Y"]),
    "X": ("x", "easting", "projection_x_coordinate", *_ANGLES["X"]),
}
_MOST_UNEVENNESS = 0.01  # This is a share of a cell.
_MOST_VARIATION = 0.01
_STRAIGHT = 1e-6  # A transform that was fitted or rounded may be off its axes by so many radians.
_IDENTITY = [0, 1, 0, 0, 0, 1]
_COARSEST_DEGREES = 0.02  # This is about a minute of arc, and too fine for terrain in metres.


def _names_of(dem: Any, dim: Any) -> set[str]:
    attributes = dem[dim].attrs
    names = dim, attributes.get("standard_name"), attributes.get("axis")
    return {str(name).lower() for name in names}


def _axes_called(dem: Any, letter: str) -> list[int]:
    return [i for i, dim in enumerate(dem.dims) if _names_of(dem, dim) & set(_NAMES[letter])]


def find_axes(dem: Any) -> tuple[int, int]:
    """The axes that run north or south, and east or west. Without names, they are the last two."""
    rows, columns = _axes_called(dem, "Y"), _axes_called(dem, "X")
    if not rows and not columns:
        return -2, -1
    if len(rows) != 1 or len(columns) != 1 or rows == columns:
        raise ValueError(f"of the dimensions {dem.dims}, one must be y and one x; rename them")
    return rows[0], columns[0]


def _name_of_grid_mapping(dem: Any) -> Any:
    return dem.encoding.get("grid_mapping", dem.attrs.get("grid_mapping"))


def _grid_mapping(dem: Any) -> dict[str, Any]:
    named = _name_of_grid_mapping(dem)
    # Arithmetic drops the name, but keeps the coordinate.
    scalars = [name for name, coordinate in dem.coords.items() if coordinate.ndim == 0]
    for name in [named] if named in scalars else scalars:
        attributes = dem.coords[name].attrs
        if attributes.keys() & {"crs_wkt", "spatial_ref", "grid_mapping_name", "GeoTransform"}:
            return dict(attributes)
    return {}


def _named_system(dem: Any) -> System | None:
    mapping = _grid_mapping(dem)
    text = mapping.get("crs_wkt") or mapping.get("spatial_ref") or dem.attrs.get("crs")
    if text:
        return read_system(f"EPSG:{text}" if str(text).isdecimal() else str(text))
    if "grid_mapping_name" not in mapping:
        return None
    # CF gives these in the coordinates' unit, and pyproj takes them for metres.
    metres = metres_in(str(dem[dem.dims[find_axes(dem)[1]]].attrs.get("units", ""))) or 1
    for name in mapping.keys() & {"false_easting", "false_northing"}:
        mapping[name] = mapping[name] * metres
    return read_system(tuple((k, tuple(v) if np.ndim(v) else v) for k, v in mapping.items()))


def _system_of_axis(dem: Any, axis: int, named: System | None) -> System | None:
    """A coordinate's own unit counts before that of the system, as when it is in kilometres."""
    dim = dem.dims[axis]
    unit = str(dem[dim].attrs.get("units", "")).strip()
    if unit.lower() in ("", "unknown"):
        is_angle = _names_of(dem, dim) & {*_ANGLES["Y"], *_ANGLES["X"]}
        return named or (DEGREES if is_angle else None)
    metres = metres_in(unit)
    if not metres and not unit.lower().startswith("deg"):
        raise ValueError(f"the unit of {dim}, {unit!r}, is no length or degree; give cell_size")
    own = System("lengths", metres) if metres else DEGREES
    if named and (named.kind == "angles") != (own.kind == "angles"):
        raise ValueError(
            f"the unit of {dim}, {unit!r}, does not fit the coordinate system; give cell_size"
        )
    return named._replace(horizontal=own.horizontal) if named else own


def _find_system(dem: Any, geometry: Geometry) -> System | None:
    named = _named_system(dem)
    rows, columns = (_system_of_axis(dem, axis, named) for axis in geometry[:2])
    if rows and columns and rows != columns:
        raise ValueError("the coordinates along y and x have different units; give cell_size")
    system, mapping = rows or columns, _name_of_grid_mapping(dem)
    if mapping and mapping not in dem.coords and not named and system != DEGREES:
        raise ValueError(
            f"the input lacks its grid mapping {mapping!r}; open it with decode_coords='all', or "
            "give cell_size"
        )
    return system


def _transform(dem: Any) -> list[float]:
    """GDAL's six numbers, or none. Slicing leaves them as they were, so coordinates come first."""
    given = _grid_mapping(dem).get("GeoTransform", "")
    numbers = [float(word) for word in (given.split() if isinstance(given, str) else given)]
    return numbers if len(numbers) == len(_IDENTITY) else []


def _is_askew(transform: list[float]) -> bool:
    return math.hypot(*transform[2:5:2]) > _STRAIGHT * math.hypot(*transform[1::4])


def _only_numbers_its_rows(dem: Any, dim: Any) -> bool:
    """For a file without georeferencing, rioxarray makes up a y of 0.5, 1.5 and so on."""
    has_system = len(_grid_mapping(dem)) > 1 or "crs" in dem.attrs
    if has_system or _transform(dem) != _IDENTITY:
        return False
    return dim not in dem.coords or (
        _direction(dem, dim, 1) > 0 and all(dem[dim].values % 1 == 0.5)
    )


def _refuse_askew(dem: Any) -> None:
    if _is_askew(_transform(dem)):
        raise ValueError(
            "the input's grid is rotated or sheared; warp it so that north is at the top, or give "
            "cell_size to take its top for north"
        )


def _even_step(coordinate: Any) -> float:
    stored = coordinate.values
    if stored.dtype.kind not in "iuf" or len(stored) < 2:
        raise ValueError(
            f"{coordinate.name} needs two or more numbers to tell a cell's size; give cell_size"
        )
    values = stored.astype(np.float64)
    extent = values[-1] - values[0]
    step = float(extent / (len(values) - 1))
    # Coordinates in float32 are rounded, which is harmless while it is small beside their extent.
    rounding = np.spacing(np.abs(stored).max())
    errors = np.abs(values - np.linspace(values[0], values[-1], len(values)))
    excess = errors.max() - _MOST_UNEVENNESS * abs(step)
    if not step or not excess <= rounding:
        raise ValueError(
            f"{coordinate.name} is not evenly spaced; resample the input, or give cell_size"
        )
    if excess > 1e-3 * abs(extent):
        raise ValueError(
            f"{coordinate.name} is in {stored.dtype}, which is too coarse to tell a cell's size; "
            "give cell_size"
        )
    return step


def _direction(dem: Any, dim: Any, usual: int) -> int:
    if dim not in dem.coords:
        return usual
    values = dem.coords[dim].values
    # Most steps decide, since longitudes may jump at 180 degrees and rounded values may repeat.
    rising, falling = np.sum(values[1:] > values[:-1]), np.sum(values[1:] < values[:-1])
    return int(np.sign(rising - falling)) or usual


def _directions(dem: Any, dims: tuple[Any, Any]) -> tuple[int, int]:
    """Each is 1 if its axis goes north or east, and else -1."""
    transform = _transform(dem)
    is_straight = transform and not _is_askew(transform)
    north, east = (transform[5], transform[1]) if is_straight else (-1, 1)
    return (
        _direction(dem, dims[0], 1 if north > 0 else -1),
        _direction(dem, dims[1], 1 if east > 0 else -1),
    )


def _assume_metres(y: Any, x: Any, north_step: float) -> System:
    if abs(y).max() <= 90 and abs(x).max() <= 360:
        doubt = "the input names no coordinate system, and its coordinates could be degrees"
        if abs(north_step) < _COARSEST_DEGREES:
            raise ValueError(f"{doubt} or metres; give it one, or give cell_size")
        warn(f"{doubt}, but count as metres; give it one, or give cell_size")
    return System("lengths", 1)


def _unit_size(system: System, y: Any) -> tuple[float, float]:
    """That at the centre, as for a file."""
    first, last = float(y[0]), float(y[-1])
    centre = (first + last) / 2
    if system.kind == "angles" and abs(system.latitude_at(centre)) >= math.pi / 2:
        raise ValueError(
            f"the coordinates are angles, but {centre:.9g} is no latitude; give cell_size"
        )
    sizes = system.unit_size_at(centre)
    widths = [system.unit_size_at(at)[1] for at in (first, last, 0 if first * last < 0 else centre)]
    variation = (max(widths) - min(widths)) / sizes[1]
    if variation > _MOST_VARIATION:
        warn(
            f"the width of a cell on the ground varies by {variation:.1%} from north to south, and "
            "that at the centre is used; a local projection such as UTM avoids this"
        )
    return sizes


def _stretch(system: System, *coordinates: Any) -> tuple[float, float]:
    if system.projection is None:
        return 1, 1
    unit = system.horizontal
    y, x = ((float(values[0]) * unit, float(values[-1]) * unit) for values in coordinates)
    return find_stretch(system.projection, y, x)


def find_steps(
    dem: Any, geometry: Geometry, sizes: tuple[float, float] | None
) -> tuple[float, float] | None:
    """The metres that a row goes north and a column east, or None without georeferencing."""
    dims = dem.dims[geometry.row_axis], dem.dims[geometry.column_axis]
    is_named = bool(_axes_called(dem, "Y"))
    if _only_numbers_its_rows(dem, dims[0]):
        return None
    if sizes and is_named:
        north, east = _directions(dem, dims)
        return north * sizes[0], east * sizes[1]
    has_coordinates = any(set(c.dims) & set(dims) for c in dem.coords.values())
    if sizes or not (has_coordinates or _grid_mapping(dem) or "crs" in dem.attrs):
        return None
    _refuse_askew(dem)
    if not is_named:
        raise ValueError(
            f"which of {dims} runs north is unknown; name them y and x, or give cell_size to take "
            "its top for north"
        )
    for dim in dims:
        if dim not in dem.coords:
            raise ValueError(f"{dim} has no coordinates that tell a cell's size; give cell_size")
    y, x = (dem.coords[dim] for dim in dims)
    steps = _even_step(y), _even_step(x)
    system = _find_system(dem, geometry) or _assume_metres(y.values, x.values, steps[0])
    metres = _unit_size(system, y.values)
    stretch = _stretch(system, y.values, x.values)
    return steps[0] * metres[0] * stretch[0], steps[1] * metres[1] * stretch[1]


def find_height_unit(dem: Any, geometry: Geometry, has_z_factor: bool) -> float:
    """The metres in one unit of height."""
    unit = str(dem.attrs.get("units") or "").strip()
    if metres := metres_in(unit):
        return metres
    system = _named_system(dem)
    if system and system.vertical and unit != UNKNOWN_UNIT:
        return system.vertical
    if unit and not has_z_factor:
        raise ValueError(
            f"the heights' unit, {unit!r}, is no length that clplace knows; give the metres in "
            "one as z_factor"
        )
    if unit or (system and system.kind == "angles"):
        return 1
    if system:
        return system.horizontal
    return metres_in(str(dem[dem.dims[geometry.column_axis]].attrs.get("units", ""))) or 1
