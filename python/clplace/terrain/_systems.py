"""Coordinate systems, with the rules that the command line has for files."""

import math
from functools import lru_cache
from typing import Any, Literal, NamedTuple

_WGS84_RADIUS, _WGS84_FLATTENING = 6378137, 1 / 298.257223563


class System(NamedTuple):
    kind: Literal["lengths", "angles", "web mercator"]
    horizontal: float  # The metres or radians in one unit of the coordinates.
    vertical: float | None = None  # The metres in one unit of height, if the system has one.
    radius: float = _WGS84_RADIUS
    flattening: float = _WGS84_FLATTENING
    projection: Any = None  # This is pyproj's system, if that may stretch the ground.

    def latitude_at(self, y: float) -> float:
        along = y * self.horizontal
        return along if self.kind == "angles" else math.atan(math.sinh(along / self.radius))

    def unit_size_at(self, y: float) -> tuple[float, float]:
        """The metres on the ground in one unit of the coordinates, going north and going east."""
        if self.kind == "lengths":
            return self.horizontal, self.horizontal
        latitude = self.latitude_at(y)
        eccentricity_squared = self.flattening * (2 - self.flattening)
        w = 1 - eccentricity_squared * math.sin(latitude) ** 2
        meridian_radius = self.radius * (1 - eccentricity_squared) / w**1.5
        parallel_radius = self.radius / math.sqrt(w) * math.cos(latitude)
        if self.kind == "angles":
            return meridian_radius * self.horizontal, parallel_radius * self.horizontal
        radians = self.horizontal / self.radius
        return meridian_radius * radians * math.cos(latitude), parallel_radius * radians


DEGREES = System("angles", math.radians(1))


def _is_web_mercator(crs: Any) -> bool:
    """It has many names and codes, but is always Mercator's projection of the same sphere."""
    projection = crs.coordinate_operation
    if projection is None or "Mercator" not in projection.method_name:
        return False
    is_sphere = crs.ellipsoid.semi_minor_metre == crs.ellipsoid.semi_major_metre == _WGS84_RADIUS
    usual = {"parallel": 0, "northing": 0, "Scale": 1}
    is_plain = projection.method_name.startswith("Mercator") and all(
        p.value == value
        for p in projection.params
        for word, value in usual.items()
        if word in p.name
    )
    return "Pseudo" in projection.method_name or (is_plain and is_sphere)


def _may_stretch(crs: Any) -> bool:
    """Surveys use these methods, each for one region, and take the lengths as they are."""
    regional = "Transverse", "Conic", "Albers", "Oblique", "Cassini", "Krovak"
    return bool(crs.is_projected) and not any(
        word in crs.coordinate_operation.method_name for word in regional
    )


def _system_of(crs: Any) -> System:
    heights = [axis.unit_conversion_factor for axis in crs.axis_info if axis.direction == "up"]
    vertical = heights[0] if heights else None
    while crs.is_compound or crs.is_bound:
        crs = crs.sub_crs_list[0] if crs.sub_crs_list else crs.source_crs
    horizontal = crs.axis_info[0].unit_conversion_factor
    if crs.is_geographic:
        major, minor = crs.ellipsoid.semi_major_metre, crs.ellipsoid.semi_minor_metre
        return System("angles", horizontal, vertical, major, 1 - minor / major)
    if _is_web_mercator(crs):
        return System("web mercator", horizontal, vertical)
    return System("lengths", horizontal, vertical, projection=crs if _may_stretch(crs) else None)


@lru_cache(maxsize=16)
def read_system(description: str | tuple[tuple[str, Any], ...]) -> System:
    """From a text such as WKT or "EPSG:2249", or from the attributes of a CF grid mapping."""
    try:
        import pyproj
    except ImportError as error:
        raise ImportError(
            "reading a DataArray's coordinate system needs pyproj; install it, or pass the "
            "array's .data with cell_size and z_factor"
        ) from error
    try:
        if isinstance(description, str):
            return _system_of(pyproj.CRS.from_user_input(description))
        return _system_of(pyproj.CRS.from_cf(dict(description)))
    except pyproj.exceptions.CRSError as error:
        raise ValueError(f"the input's coordinate system cannot be read: {error}") from None
