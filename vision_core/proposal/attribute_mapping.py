"""Mapping the attribute head's predictions to each garment's style and design edits."""

from typing import NamedTuple

from garment_core.constructions import FASTENED_FRONT, HALF_FASTENED_FRONT, STRAPLESS, Edits
from schemas.design.ask import Kind
from schemas.outfit import LOWER_KINDS
from schemas.perception import DETAILS
from schemas.plan import LayerPlan
from vision_core.perception.garment_masks import LEGGED_KINDS
from vision_core.perception.result import PerceptionResult

GarmentAttributes = dict[str, str]  # values by attribute, as `DETAILS` lists them

_COLLAR = "collar.component.style"
_SHAPE = "collar.f_collar"
_DEPTH = "collar.fc_depth"
_ROUND_NECK: Edits = {_COLLAR: None, _SHAPE: "CircleNeckHalf", _DEPTH: 0.03}
_V_NECK: Edits = {_COLLAR: None, _SHAPE: "VNeckHalf", _DEPTH: 0.45}
_SHIRT_COLLAR: Edits = _V_NECK | {
    _COLLAR: "ShirtCollar",
    _DEPTH: 0.1,
    "collar.component.depth": 5.0,
}
_STAND_COLLAR: Edits = _ROUND_NECK | {_COLLAR: "Stand", "collar.component.depth": 4.5}
_HOOD: Edits = _ROUND_NECK | {_COLLAR: "Hood2Panels", _DEPTH: 0.1}
_FULL_SKIRT: Edits = {"meta.bottom": "Skirt2", "skirt.flare": 6}
# By attribute and value. The numbers are set by inspection.
EDITS_BY_ATTRIBUTE: dict[str, dict[str, Edits]] = {
    "neck": {
        "crew": _ROUND_NECK,
        "scoop": _ROUND_NECK | {_DEPTH: 0.3, "collar.width": 0.2},
        "vee": _V_NECK,
        "square": _ROUND_NECK | {_SHAPE: "SquareNeckHalf", _DEPTH: 0.35, "collar.width": 0.25},
        "shirt": _SHIRT_COLLAR,
        "turtle": _STAND_COLLAR | {_COLLAR: "Turtle", _DEPTH: -0.05, "collar.width": -0.2},
        "hood": _HOOD,
        "straps": _V_NECK
        | {"shirt.shoulders": "Straps", "collar.width": 0.3, "collar.bc_depth": 0.6},
        "strapless": STRAPLESS | {"meta.upper": "FittedShirt"},
    },
    "collar": {
        "none": _ROUND_NECK,
        "vee": _V_NECK,
        "lapel": _V_NECK | {_COLLAR: "NotchedLapel", _DEPTH: 0.65, "collar.component.depth": 8.0},
        "shirt": _SHIRT_COLLAR | {_DEPTH: 0.2, "collar.component.depth": 6.0},
        "stand": _STAND_COLLAR,
        "hood": _HOOD,
    },
    "front": {"buttoned": HALF_FASTENED_FRONT, "shut": FASTENED_FRONT},
    "cloth": {name: {"fabric.preset": name} for name in ("knit", "leather", "denim")},
    "skirt": {
        "aline": {"meta.bottom": "SkirtCircle", "flare-skirt.suns": 0.22},
        "full": _FULL_SKIRT | {"skirt.ruffle": 1.6},
        "pleated": _FULL_SKIRT | {"skirt.ruffle": 2.0, "pleats.style": "Knife"},
    },
    "legs": {
        "skinny": {"pants.flare": 0.45, "pants.knee": 0.85, "pants.width": 0.92},
        "wide": {"pants.flare": 0.9, "pants.width": 1.1, "pants.ease": 1.08},
    },
}


class _StyleCorrection(NamedTuple):
    ruled_out: set[str]  # "" is an undecided style
    replacement: str


# By garment kind, attribute and value.
_STYLE_CORRECTIONS = {
    ("top", "neck", "shirt"): _StyleCorrection({"", "t-shirt", "blouse"}, "shirt"),
    ("jacket", "collar", "lapel"): _StyleCorrection({"", "jacket", "cardigan"}, "blazer"),
    ("jacket", "collar", "shirt"): _StyleCorrection({"", "blazer"}, "jacket"),
    ("jacket", "cloth", "knit"): _StyleCorrection({"", "jacket", "blazer"}, "cardigan"),
    **{
        ("top", "neck", neckline): _StyleCorrection({"shirt"}, "blouse")
        for neckline in EDITS_BY_ATTRIBUTE["neck"]
        if neckline != "shirt"
    },
}


def predict_garment_attributes(
    perception: PerceptionResult, plan: LayerPlan
) -> dict[str, GarmentAttributes]:
    """Return, by garment name, the attributes that apply to it and have a confident prediction."""
    garments = plan.list_inner_to_outer()
    applicable: dict[str, list[str]] = {garment.name: [] for garment in garments}
    uppers = [garment for garment in garments if garment.kind not in LOWER_KINDS]
    if uppers:
        innermost = uppers[0]
        outermost = uppers[-1]
        if innermost.kind != "jacket":
            applicable[innermost.name].append("neck")
        if outermost.kind == "jacket":
            applicable[outermost.name] += ["front", "cloth", "collar"]
        elif outermost.kind == "top" and len(uppers) > 1:
            applicable[outermost.name] += ["cloth", "collar"]
    for garment in garments:
        if garment.kind in ("skirt", "dress"):
            applicable[garment.name].append("skirt")
        elif garment.kind in LEGGED_KINDS:
            applicable[garment.name].append("legs")
    values = {attribute: perception.predict_attribute(attribute) for attribute in DETAILS}
    return {
        name: {attribute: values[attribute] for attribute in attributes if values[attribute]}
        for name, attributes in applicable.items()
    }


def correct_style(kind: Kind, style: str, attributes: GarmentAttributes) -> str:
    """Return `style`, or its replacement if one of `attributes` rules it out."""
    for attribute, value in attributes.items():
        correction = _STYLE_CORRECTIONS.get((kind, attribute, value))
        if correction and style in correction.ruled_out:
            style = correction.replacement
    return style


def convert_attributes_to_edits(kind: Kind, attributes: GarmentAttributes) -> Edits:
    """Return the design edits for `attributes`, without a collar that is implausible for them."""
    if attributes.get("collar") in ("lapel", "shirt"):
        if kind == "top":  # A pullover has neither. It is the collar of the shirt beneath.
            attributes = attributes | {"collar": "none"}
        elif attributes.get("cloth") == "knit":  # Of labeled knits, one in twenty has either.
            attributes = attributes | {"collar": "vee"}
    edits = Edits()
    for attribute, value in attributes.items():
        edits |= EDITS_BY_ATTRIBUTE[attribute].get(value, {})
    return edits
