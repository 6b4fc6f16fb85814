"""Units of length, with the names that the command line knows."""

# This labels what may be heights in any unit, so that a terrain function asks for their factor.
UNKNOWN_UNIT = "unknown after a formula"

_LENGTHS = {
    1: ("m", "metre", "metres", "meter", "meters"),
    0.3048: ("ft", "foot", "feet", "international foot", "international feet"),
    1200 / 3937: ("us survey foot", "us survey feet", "us_survey_foot", "us-ft", "ftus", "foot_us"),
    1000: ("km", "kilometre", "kilometres", "kilometer", "kilometers"),
    0.1: ("dm", "decimetre", "decimetres", "decimeter", "decimeters"),
    0.01: ("cm", "centimetre", "centimetres", "centimeter", "centimeters"),
    0.001: ("mm", "millimetre", "millimetres", "millimeter", "millimeters"),
}
_METRES_IN = {name: metres for metres, names in _LENGTHS.items() for name in names}


def metres_in(unit: str) -> float | None:
    """Also takes a multiple, since rioxarray calls a foot "0.3048 metre"."""
    unit = unit.strip().lower()
    if unit in _METRES_IN:
        return _METRES_IN[unit]
    count, _, name = unit.partition(" ")
    is_multiple = name in _METRES_IN and count.replace(".", "", 1).isdecimal()
    return float(count) * _METRES_IN[name] if is_multiple else None
