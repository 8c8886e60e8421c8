"""Reading of design files: outfits, GarmentCode designs and GarmentCode specifications."""

import json
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from garment_core.formats.garmentcode_design import DESIGN_PATHS, infer_kind, parse_design
from garment_core.formats.garmentcode_specification import from_specification
from garment_core.formats.safe_loader import read_tree
from garment_core.formats.unknown_keys import (
    describe_unknown_key,
    describe_validation_error,
    list_key_paths,
)
from garment_core.pattern import Pattern
from schemas import units
from schemas.base import InputError
from schemas.body import Figure
from schemas.design import Design
from schemas.design.fabric import PRESET_FIELDS, PRESETS, Fabric
from schemas.outfit import Outfit

__all__ = ["read_design"]

_GARMENT_DESIGN = "garments.*.design"
_OUTFIT_PATHS = [
    *(path for path in list_key_paths(Outfit) if not path.startswith(_GARMENT_DESIGN + ".")),
    *(f"{_GARMENT_DESIGN}.{path}" for path in DESIGN_PATHS),
]
# A file of one garment has `design` at its top level.
_SINGLE_GARMENT_PATHS = [path.replace(_GARMENT_DESIGN, "design") for path in _OUTFIT_PATHS]
HEIGHT_TOLERANCE_CM = 1  # between `body.height` and `body.measurements.height`
MAX_HEIGHT_IN_METERS = 3  # A smaller `body.height` cannot be in centimetres.


def read_design(path: Path) -> Outfit | Pattern:
    """Read the YAML or JSON file at `path`, or raise `InputError` with the reason.

    Return an `Outfit` for an `outfit.json` or a GarmentCode design, and a `Pattern` for a
    GarmentCode specification.
    """
    tree = read_tree(path)
    try:
        if "garments" in tree or "design" in tree:
            return _parse_outfit(tree)
        if "pattern" in tree:
            return from_specification(tree)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None
    group = next((key for key in tree if key in DESIGN_PATHS), None)
    if group:
        raise InputError(
            f"{path.name} is not a design: it has no 'design' key. "
            f"Indent {group!r} and the other groups under 'design:'."
        )
    raise InputError(
        f"{path.name} is not a design. Use an outfit.json or a GarmentCode design file."
    )


def _parse_outfit(tree: dict[str, Any]) -> Outfit:
    """Return the outfit in `tree`, which has either a list of `garments` or one `design`."""
    known_paths = _OUTFIT_PATHS if "garments" in tree else _SINGLE_GARMENT_PATHS
    _check_keys(tree, "", known_paths)
    fields = dict(tree)
    if "body" in fields:
        fields["body"] = _parse_body(fields["body"])
    if "garments" not in fields:
        design = _parse_design(fields.pop("design"), "design", known_paths)
        kind = infer_kind(design)
        fields["garments"] = [{"name": kind, "kind": kind, "design": design}]
    elif isinstance(fields["garments"], list):
        fields["garments"] = [
            _parse_garment(garment, index) for index, garment in enumerate(fields["garments"])
        ]
    try:
        outfit = Outfit.model_validate(fields)
    except ValidationError as error:
        raise InputError(describe_validation_error(error, known_paths)) from None
    _check_heights_agree(outfit.body)
    return outfit


def _check_heights_agree(figure: Figure) -> None:
    """Refuse an edit of only one of the two heights of a body that was fitted to measurements."""
    if figure.mesh or figure.given is None or figure.measurements is None:
        return
    if abs(figure.height - figure.measurements.height) > HEIGHT_TOLERANCE_CM:
        raise InputError(
            f"body.height is {figure.height:g} cm, but body.measurements.height is "
            f"{figure.measurements.height:g} cm. Undo the edit, and give the new body with "
            "--height or --body."
        )


def _check_keys(mapping: dict[str, Any], prefix: str, known_paths: list[str]) -> None:
    """Refuse unknown keys before `design` is read, since they may be what it lacks."""
    pattern = "garments.*." if prefix else ""
    for key, value in mapping.items():
        if pattern + key not in known_paths:
            raise InputError(describe_unknown_key(prefix + key, value, known_paths))


def _parse_garment(garment: Any, index: int) -> Any:
    """Return `garment` with its design parsed. Validation of the outfit refuses any other fault."""
    if not isinstance(garment, dict):
        return garment
    _check_keys(garment, f"garments.{index}.", _OUTFIT_PATHS)
    if "design" not in garment:
        return garment
    design = _parse_design(garment["design"], f"garments.{index}.design", _OUTFIT_PATHS)
    return garment | {"design": design}


def _parse_design(tree: Any, path: str, known_paths: list[str]) -> Design:
    """Return the design at `path`. Refuse an outfit's or a garment's key that is inside it."""
    groups = tree if isinstance(tree, dict) else {}
    for key, value in groups.items():
        if key not in DESIGN_PATHS and (key in known_paths or f"garments.*.{key}" in known_paths):
            raise InputError(describe_unknown_key(f"{path}.{key}", value, known_paths))
    try:
        return _follow_edited_preset(parse_design(tree))
    except InputError as error:
        raise InputError(str(error) if path == "design" else f"{path}: {error}") from None


def _follow_edited_preset(design: Design) -> Design:
    """Give a fabric its preset's numbers if all four are those of another preset.

    An exported file lists the numbers, and they would otherwise override an edit of the preset.
    """
    fabric = design.fabric
    numbers = tuple(getattr(fabric, name) for name in PRESET_FIELDS)
    if numbers not in PRESETS.values():
        return design
    return design.model_copy(update={"fabric": Fabric(preset=fabric.preset)})


def _parse_body(body: Any) -> Any:
    """Return the fields of a `Figure`. A typed `height` may have a unit, and is not assumed."""
    if not isinstance(body, dict):
        raise InputError(
            f"body is {str(body)[:40]!r}, but holds keys, as in 'body: {{height: 170cm}}'. "
            "Give a file of measurements or a mesh with --body."
        )
    for key, value in body.items():
        if key not in Figure.model_fields:
            raise InputError(
                f"The key {'body.' + key[:40]!r}, with the value {str(value)[:40]!r}, is unknown. "
                f"body takes {', '.join(Figure.model_fields)}. "
                "Put other measurements in a file of their own, and give it with --body."
            )
    if "height" not in body:
        return body
    height = body["height"]
    if not isinstance(height, float) or height < MAX_HEIGHT_IN_METERS:
        height = units.parse_height_cm(str(height))
    return {"height_assumed": False} | body | {"height": height}


def encode_json(value: object) -> bytes:
    """Return `value` as the contents of a JSON file: indented UTF-8 with a final newline."""
    return (json.dumps(value, indent=1, ensure_ascii=False) + "\n").encode()
