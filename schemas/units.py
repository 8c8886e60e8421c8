"""Parsing of lengths and angles in the units and notations that users type."""

import re

from schemas.base import InputError
from schemas.body import HEIGHT_RANGE_CM

CM_PER_INCH = 2.54
_NUMBER = r"(\d+(?:\.\d*)?|\.\d+)"
_FRACTION = r"(?:(\d+)[ -]+)?(\d+)/([1-9]\d*)"  # 34 1/2, or 1/2
_METERS_AND_CENTIMETERS = r"^([12])m(\d\d)(?:cm)?$"  # 1m70
_FEET_AND_INCHES = rf"{_NUMBER}(?:'|ft|feet|foot)(?:{_NUMBER}(?:\"|''|in|inches)?)?"
_CM_PER_UNIT = {
    r"cm|centimet(?:re|er)s?": 1.0,
    r"mm|millimet(?:re|er)s?": 0.1,
    r"m|met(?:re|er)s?": 100.0,
    r'"|\'\'|in|inch|inches': CM_PER_INCH,
}
_TO_ASCII = str.maketrans(
    {",": ".", "\u2019": "'", "\u2032": "'", "\u201d": '"', "\u2033": '"', "\u2212": "-"}
    | {"¼": " 1/4", "½": " 1/2", "¾": " 3/4", "⅜": " 3/8", "⅝": " 5/8"}
)


def _format_fraction_as_decimal(match: re.Match[str]) -> str:
    integer_part, numerator, denominator = match.groups(default="0")
    return f"{float(integer_part) + float(numerator) / float(denominator):f}"


def parse_length_cm(text: str, name: str) -> float:
    """Return the centimetres in `text`, such as 170cm, 1,70 m, 1m70, 5'7" or 34 1/2 in.

    A number without a unit is in centimetres. `name` is the subject of the error message.
    """
    normalized = text.casefold().translate(_TO_ASCII)
    normalized = re.sub(_FRACTION, _format_fraction_as_decimal, normalized)
    normalized = "".join(normalized.split())
    normalized = re.sub(_METERS_AND_CENTIMETERS, r"\1.\2m", normalized)
    if re.fullmatch(f"-?{_NUMBER}", normalized):
        return float(normalized)
    for unit, cm_per_unit in _CM_PER_UNIT.items():
        if match := re.fullmatch(rf"{_NUMBER}(?:{unit})\.?", normalized):
            return round(float(match[1]) * cm_per_unit, 6)
    if match := re.fullmatch(_FEET_AND_INCHES, normalized):
        feet, inches = match.groups(default="0")
        return round(CM_PER_INCH * (12 * float(feet) + float(inches)), 6)
    raise InputError(
        f"{name} is {text[:40]!r}, which is not a length. Write it like 170cm, 1.70m or 34in."
    )


def has_unit(text: str) -> bool:
    """Return whether `text`, a length that `parse_length_cm` accepts, states its unit."""
    return re.search(r"[a-z'\"]", text.casefold().translate(_TO_ASCII)) is not None


def parse_angle(text: str, name: str) -> float:
    """Return the degrees in `text`, such as 20, 20,5° or 20 degrees. `name` is for the error."""
    normalized = "".join(text.casefold().translate(_TO_ASCII).split())
    if match := re.fullmatch(rf"(-?{_NUMBER})(?:°|deg|degrees?)?", normalized):
        return float(match[1])
    raise InputError(f"{name} is {text[:40]!r}, which is not an angle. Write it like 20 degrees.")


def parse_height_cm(text: str) -> float:
    """Return a person's height in centimetres. A bare number such as 1.70 is read as metres."""
    min_height, max_height = HEIGHT_RANGE_CM
    height = parse_length_cm(text, "The height")
    has_letters = any(character.isalpha() for character in text)
    if not has_letters and min_height <= 100 * height <= max_height:
        height = round(100 * height, 6)
    if not min_height <= height <= max_height:
        raise InputError(
            f"The height {text!r} is outside {min_height:.0f} to {max_height:.0f} cm. "
            "Give it with its unit, like 170cm."
        )
    return height
