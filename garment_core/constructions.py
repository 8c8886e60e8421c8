"""The default design of each kind and style of garment, and alternative constructions to try.

The values in these tables were set by inspection.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from garment_core.brief import Room
from garment_core.drafting import draft
from garment_core.parameter_solver import find_controlling_parameter, solve_parameter
from garment_core.parameters import Parameter, edited, list_active_parameters
from schemas.base import Value
from schemas.body import Measurements
from schemas.design import Design
from schemas.design.ask import Kind
from schemas.metrics import Channel

__all__ = ["ordinary"]

Edits = dict[str, Value]
EDGE_CHANNELS: tuple[Channel, ...] = ("top_edge", "bottom_edge", "sleeve_end", "neck_depth")
NECK_BASE_COLLAR_WIDTH = 0.0  # the `collar.width` that lies at the base of the neck

_TOP: Edits = {
    "meta.upper": "Shirt", "shirt.length": 1.25, "shirt.width": 1.1, "shirt.waist": 0.3,
    "collar.width": -0.05, "collar.fc_depth": 0.0, "collar.bc_depth": -0.2,
    "sleeve.sleeveless": False, "sleeve.length": 0.25,
    "sleeve.end_width": 0.8, "sleeve.sleeve_angle": 42,
}  # fmt: skip
_BOTTOMS: Edits = {
    "pants.length": 0.92, "pants.rise": 0.54, "pants.flare": 0.55, "pants.ease": 1.04,
    "pants.drop": 2.0,
    "pencil-skirt.length": 0.35, "pencil-skirt.rise": 0.72,
    "pencil-skirt.flare": 1.0, "pencil-skirt.ease": 1.04,
    "flare-skirt.rise": 0.72, "skirt.rise": 0.72, "waistband.width": 0.18,
}  # fmt: skip
_JACKET: Edits = {
    "shirt.openfront": True, "shirt.length": 1.35, "shirt.flare": 1.05,
    "shirt.hem_gap": 0.05, "shirt.front_gap": 0.35,
    "collar.f_collar": "VNeckHalf", "collar.fc_depth": 0.2,
    "collar.component.style": "Stand", "collar.component.depth": 3.5,
    "sleeve.length": 1.0, "sleeve.end_width": 0.65, "fabric.preset": "wool",
}  # fmt: skip
_JUMPSUIT: Edits = {
    "meta.bottom": "Pants", "pants.rise": 1.0, "pants.drop": 4.0,
    "shirt.length": 0.85, "shirt.flare": 0.9, "fabric.stiffness": 15,
}  # fmt: skip
_TROUSERS: Edits = {"meta.bottom": "Pants", "fabric.preset": "denim", "fabric.stretch": 0.15}
_KIND_EDITS: dict[Kind, Edits] = {
    "top": _TOP,
    "jacket": _TOP | _JACKET,
    "dress": _TOP
    | _BOTTOMS
    | {"meta.upper": "FittedShirt", "meta.bottom": "PencilSkirt", "fabric.stiffness": 15},
    "jumpsuit": _TOP | _BOTTOMS | _JUMPSUIT,
    "skirt": _BOTTOMS
    | {"meta.wb": "FittedWB", "meta.bottom": "PencilSkirt", "fabric.preset": "linen"},
    "trousers": _BOTTOMS | _TROUSERS | {"meta.wb": "FittedWB"},
}
FASTENED_FRONT: Edits = {
    "shirt.fastened": True, "shirt.fastened_from": 0.0, "shirt.fastened_to": 1.0,
    "collar.fc_depth": 0.1,
}  # fmt: skip
STRAPLESS: Edits = {"shirt.strapless": True, "collar.fc_depth": 0.65, "collar.bc_depth": 0.7}
_BUTTONS: Edits = {"finish.closure": "Buttons", "finish.closure_at": "Front"}
_LAPELS: Edits = _BUTTONS | {
    "collar.component.style": "NotchedLapel", "collar.component.depth": 7.0,
    "collar.fc_depth": 0.75, "shirt.overlap": 2.0, "sleeve.cap_ease": 0.03,
    "shirt.waist": 0.7,
}  # fmt: skip
_FLY: Edits = {"finish.closure": "Zip", "finish.closure_at": "Front"}
_RIBBED: Edits = {
    "fabric.preset": "knit", "hem.band": True, "hem.band_fit": 0.95,
    "sleeve.cuff.type": "CuffBand", "sleeve.cuff.cuff_len": 0.08, "sleeve.cuff.top_ruffle": 1.1,
}  # fmt: skip
# The edits that turn the default design of a kind into each of its named styles.
STYLE_EDITS: dict[Kind, dict[str, Edits]] = {
    "top": {
        "t-shirt": {"finish.neckline": "Binding"},
        "blouse": {"fabric.preset": "poplin", "fabric.stiffness": 5, "finish.neckline": "Facing"},
        "shirt": FASTENED_FRONT | _BUTTONS | {
            "fabric.preset": "poplin", "shirt.openfront": True, "shirt.overlap": 1.5,
            "collar.f_collar": "VNeckHalf", "collar.component.style": "ShirtCollar",
            "collar.component.depth": 5.0, "sleeve.cuff.type": "CuffBand", "shirt.waist": 0.45,
        },
        "sweater": _RIBBED | {"finish.neckline": "Binding"},
    },
    "jacket": {
        "blazer": _LAPELS,
        "coat": _LAPELS | {
            "collar.component.depth": 9.0, "collar.fc_depth": 0.55, "shirt.waist": 0.45,
        },
        "jacket": _FLY | {"collar.component.style": "ShirtCollar", "collar.component.depth": 6.0},
        "cape": {"shirt.shoulders": "Cape", "collar.component.style": None},
        "cardigan": _BUTTONS | {
            "fabric.preset": "knit", "collar.component.style": None, "collar.fc_depth": 0.6,
            "finish.neckline": "Binding",
        },
    },
    "trousers": {
        "jeans": _FLY | {"pocket.seat": True},
        "pants": _FLY,
        "leggings": {"fabric.preset": "jersey", "pants.drop": 0.0, "finish.closure": "Elastic"},
    },
    "skirt": {"skirt": {"finish.closure": "Zip", "finish.closure_at": "Side"}},
    "dress": {"dress": {"finish.closure": "Zip", "finish.neckline": "Facing"}},
}  # fmt: skip

_SKIRT_ALTERNATIVES: list[Edits] = [
    {"meta.bottom": "SkirtCircle", "flare-skirt.suns": 0.2},
    {"meta.bottom": "SkirtCircle", "flare-skirt.suns": 0.4},
    {"meta.bottom": "SkirtCircle", "flare-skirt.suns": 0.7},
    {"meta.bottom": "Skirt2", "skirt.ruffle": 1.7, "skirt.flare": 5},
]
_SHIFT: Edits = {"meta.upper": "Shirt", "meta.bottom": None, "meta.wb": None}
HALF_FASTENED_FRONT: Edits = FASTENED_FRONT | {
    "shirt.fastened_to": 0.5,
    "shirt.hem_gap": 0.1,
    "collar.fc_depth": 0.75,
}
_OPEN_FRONT: Edits = {"shirt.fastened": False}
_SILHOUETTE_ALTERNATIVES: dict[Kind, list[Edits]] = {
    "jacket": [
        FASTENED_FRONT,
        HALF_FASTENED_FRONT,
        _OPEN_FRONT | {
            "shirt.front_gap": 0.1, "shirt.hem_gap": 0.0, "shirt.width": 1.25,
            "sleeve.connecting_width": 0.45,
        },
        _OPEN_FRONT | {"shirt.front_gap": 0.9, "shirt.hem_gap": 0.35},
    ],
    "skirt": _SKIRT_ALTERNATIVES,
    "dress": [
        *_SKIRT_ALTERNATIVES,
        _SKIRT_ALTERNATIVES[1] | {"meta.upper": "Shirt", "shirt.length": 0.85, "shirt.flare": 0.9},
        _SHIFT | {"shirt.flare": 1.1},
        _SHIFT | {"shirt.flare": 1.45},
    ],
}  # fmt: skip
_SHORT_FASTENED_FRONT: Edits = FASTENED_FRONT | {"shirt.fastened_to": 0.2, "shirt.hem_gap": 0.2}
_HALTER: Edits = {"shirt.shoulders": "Halter", "shirt.strap_width": 2.5, "collar.bc_depth": 0.9}
_OFF_SHOULDER: Edits = {"shirt.shoulders": "OffShoulder", "collar.bc_depth": 0.4}
_ROLL_NECK: Edits = {
    "collar.component.style": "Turtle", "collar.component.depth": 4.0, "collar.width": -0.2,
}  # fmt: skip


@dataclass(frozen=True)
class DetailThresholds:
    """When an alternative detail is worth trying. Depths are in the units of `collar.fc_depth`."""

    min_straps_neck_depth: float = 0.5  # Straps lower a higher neckline to this depth.
    min_off_shoulder_neck_depth: float = 0.3
    max_roll_neck_depth: float = 0.1
    min_circle_skirt_flare: float = 1.15  # in the units of `pencil-skirt.flare`


DETAIL_THRESHOLDS = DetailThresholds()


def ordinary(kind: Kind, style: str = "") -> Design:
    """Return the default design of `kind`, in its `style` if `STYLE_EDITS` has that style."""
    return edited(None, _KIND_EDITS[kind] | STYLE_EDITS.get(kind, {}).get(style, {}))


def get_search_upper_bound(design: Design, parameter: Parameter) -> float:
    """Return the maximum that a search may give `parameter`. A collar must stay at the neck."""
    if parameter.name == "collar.width" and design.collar.component.style:
        return max(NECK_BASE_COLLAR_WIDTH, design.collar.width)
    return parameter.high


def fit_drafted_size(
    design: Design, body: Measurements, room: Room, channel: Channel, target_cm: float
) -> Design:
    """Return `design` with its drafted `channel` at `target_cm`, if a parameter controls that."""
    parameter = find_controlling_parameter(design, channel)
    if parameter is None:
        return design
    value = solve_parameter(design, body, room, channel, parameter, target_cm)
    return edited(design, {parameter.name: value})


def fit_drafted_edges(
    design: Design,
    body: Measurements,
    room: Room,
    sizes: Mapping[Any, float],
    edges: Sequence[Channel] = ("top_edge", "bottom_edge"),
) -> Design:
    """Return `design` with each of `edges` fitted to its centimetres in `sizes`, if it is there."""
    for channel in edges:
        if channel in sizes:
            design = fit_drafted_size(design, body, room, channel, sizes[channel])
    return design


def list_silhouette_alternatives(
    design: Design, kind: Kind, body: Measurements, room: Room
) -> list[Design]:
    """Return other cuts of a skirt, dress or jacket, with the top edge and hem of `design`."""
    sizes = draft(design, body, room).sizes
    if kind == "jacket" and not design.shirt.openfront:
        design = edited(design, {"shirt.openfront": True, "collar.f_collar": "VNeckHalf"})
    return [
        fit_drafted_edges(edited(design, edits), body, room, sizes)
        for edits in _SILHOUETTE_ALTERNATIVES.get(kind, [])
    ]


def list_detail_alternatives(design: Design, kind: Kind) -> list[Edits]:
    """Return single changes to the construction of `design` that a silhouette can show."""
    has_v_neck = design.collar.f_collar == "VNeckHalf"
    alternatives: list[Edits] = [
        {"collar.f_collar": "CircleNeckHalf" if has_v_neck else "VNeckHalf"},
        {"sleeve.sleeveless": not design.sleeve.sleeveless},
    ]
    if kind == "jacket":
        alternatives += _list_fastening_alternatives(design)
    else:
        alternatives += _list_shoulder_and_neck_alternatives(design)
    alternatives += _list_circle_skirt_alternatives(design)
    active_names = {parameter.name for parameter in list_active_parameters(design)}
    # The first edit of each alternative is the change itself. The others only support it.
    return [edits for edits in alternatives if next(iter(edits)) in active_names]


def _list_fastening_alternatives(design: Design) -> list[Edits]:
    shirt = design.shirt
    return [
        edits
        for edits in (FASTENED_FRONT, HALF_FASTENED_FRONT, _SHORT_FASTENED_FRONT)
        if not shirt.fastened or edits["shirt.fastened_to"] != shirt.fastened_to
    ]


def _list_shoulder_and_neck_alternatives(design: Design) -> list[Edits]:
    neck_depth = design.collar.fc_depth
    alternatives: list[Edits] = []
    if design.sleeve.sleeveless:
        strapless: Edits = {"shirt.strapless": False} if design.shirt.strapless else STRAPLESS
        straps: Edits = {
            "shirt.shoulders": "Straps",
            "collar.width": 0.3,
            "collar.fc_depth": max(neck_depth, DETAIL_THRESHOLDS.min_straps_neck_depth),
            "collar.bc_depth": 0.6,
        }
        alternatives += [strapless, straps, _HALTER]
    elif neck_depth > DETAIL_THRESHOLDS.min_off_shoulder_neck_depth:
        alternatives.append(_OFF_SHOULDER)
    if neck_depth < DETAIL_THRESHOLDS.max_roll_neck_depth and design.collar.component.style is None:
        alternatives.append(_ROLL_NECK)
    return alternatives


def _list_circle_skirt_alternatives(design: Design) -> list[Edits]:
    """Return circle skirts with the length and rise of a flared pencil skirt.

    A pencil skirt's flare is all at the side seams, where it stands out. A circle's hangs evenly.
    """
    skirt = design.pencil_skirt
    is_flared = skirt.flare > DETAIL_THRESHOLDS.min_circle_skirt_flare
    if design.meta.bottom != "PencilSkirt" or not is_flared:
        return []
    same_edges: Edits = {"flare-skirt.length": skirt.length, "flare-skirt.rise": skirt.rise}
    return [edits | same_edges for edits in _SKIRT_ALTERNATIVES[:2]]
