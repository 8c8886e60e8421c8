"""Reading a file of body measurements."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from garment_core.formats.safe_loader import read_tree
from garment_core.measurement_checks import CONFIRMATION, MeasurementEntry, check_measurements
from schemas import units
from schemas.base import InputError
from schemas.body import ANGLE_NAMES, Measurements

SYNONYMS = {"chest": "bust", "hip": "hips", "under_bust": "underbust", "thigh": "leg_circ"}
HEIGHT_TOLERANCE_CM = 1.0  # between the file's height and the caller's
MAX_VALUE_LENGTH = 60  # characters


def read_measurements(path: Path, height: float | None = None) -> dict[str, float]:
    """Return the checked measurements in `path`, in centimetres and degrees.

    They may be at the top level, under `body`, or both. `height` is the person's height from
    another source: it is used where the file has none, and must otherwise agree with the file's.
    """
    entries: dict[str, MeasurementEntry] = {}
    for key, value in _iterate_items(read_tree(path), path.name):
        name = _resolve_name(key, path.name)
        if name in entries:
            raise InputError(f"{path.name} gives {name} twice. Keep one.")
        entries[name] = _parse_entry(name, value, path.name)
    if not entries:
        raise InputError(
            f"{path.name} holds no measurements. List some, like 'height: 170cm' and 'bust: 92cm'."
        )
    if height is not None:
        file_height = entries.setdefault("height", MeasurementEntry(height)).value
        if abs(file_height - height) > HEIGHT_TOLERANCE_CM:
            raise InputError(
                f"The height is {height:.0f} cm, but {file_height:.0f} cm in the measurements. "
                "Give it once."
            )
    check_measurements(entries, path.name)
    return {name: entry.value for name, entry in entries.items()}


def _iterate_items(tree: dict[str, Any], source: str) -> Iterator[tuple[str, Any]]:
    """Yield the keys and values at the top level of `tree` and under `body`."""
    for key, value in tree.items():
        if key == "body" and isinstance(value, dict):
            yield from _iterate_items(value, source)
        elif key == "body":
            if value is not None:  # An empty `body` is a heading above unindented measurements.
                raise InputError(
                    f"body in {source} is {str(value)[:40]!r}. List measurements under it, one on "
                    "each line, like 'bust: 92cm'."
                )
        elif not key.startswith("_"):  # GarmentCode saves derived values under such keys.
            yield key, value


def _resolve_name(key: str, source: str) -> str:
    """Return the measurement that `key` names. `source` is the file's name, for the error."""
    name = re.sub(r"[\s-]+", "_", key)
    name = SYNONYMS.get(name, name)
    if name not in Measurements.model_fields:
        nearest = get_close_matches(name, Measurements.model_fields, 1, 0)[0]
        raise InputError(
            f"{source} has an unknown measurement {name[:40]!r}. The nearest is {nearest}. "
            "Rename it or remove it."
        )
    return name


def _parse_entry(name: str, value: Any, source: str) -> MeasurementEntry:
    """Parse `value`: a length or an angle, with an optional unit and an optional confirmation."""
    if not isinstance(value, str | int | float) or len(str(value)) > MAX_VALUE_LENGTH:
        example = "angle, like 20" if name in ANGLE_NAMES else "length, like 92cm"
        raise InputError(f"{name} in {source} needs one {example}. Give it, or remove the key.")
    text, confirmation_count = re.subn(
        rf"[\s,(]*{CONFIRMATION}[\s.)]*$", "", str(value), flags=re.IGNORECASE
    )
    if name in ANGLE_NAMES:
        number = units.parse_angle(text, name)
    elif name == "height":
        number = units.parse_height_cm(text)
    else:
        number = units.parse_length_cm(text, name)
        if number <= 0:
            raise InputError(
                f"{name} in {source} is {number:g}. Give a length above 0, or remove it to have "
                "it estimated."
            )
    return MeasurementEntry(
        number, has_unit=units.has_unit(text), is_confirmed=confirmation_count > 0
    )
