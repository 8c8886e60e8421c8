"""An initial design for each garment: its style's default, with the lengths in the photo."""

from dataclasses import dataclass, field

import numpy as np

from garment_core.brief import Room
from garment_core.constructions import (
    EDGE_CHANNELS,
    FASTENED_FRONT,
    STYLE_EDITS,
    Edits,
    fit_drafted_edges,
    ordinary,
)
from garment_core.decoder.decoding import DecodeFunction, midpoints
from garment_core.drafting import compute_layer_room, draft
from garment_core.parameters import diff_designs, edited, get_parameter, list_active_parameters
from schemas.body import Measurements
from schemas.design import Design
from schemas.design.ask import Kind
from schemas.metrics import Sizes
from schemas.outfit import LOWER_KINDS, UPPER_KINDS, Garment, Outfit, compute_dressing_order
from schemas.perception import STYLES
from schemas.plan import LayerPlan
from vision_core.perception.garment_masks import LEGGED_KINDS
from vision_core.proposal.attribute_mapping import (
    EDITS_BY_ATTRIBUTE,
    GarmentAttributes,
    convert_attributes_to_edits,
)
from vision_core.proposal.belt_detection import DetectedBelt


@dataclass(frozen=True)
class InitialDesignConfig:
    """Set by inspection."""

    min_style_probability: float = 0.5  # among the styles of the garment's kind
    tuck_depth_cm: float = 10.0  # how far a tucked top reaches below the waistband's top
    max_neck_depth_cm: float = 26.0  # A deeper gap in a mask is not taken for a neckline.
    min_jacket_drop_cm: float = 5.0  # of its hem below the waist
    bare_shoulder_drop_cm: float = 12.0  # of the top edge below the nape
    min_sleeve_length_cm: float = 7.0
    long_sleeve_fraction: float = 0.7  # of the arm's length
    long_sleeve_end_width: float = 0.62
    min_belt_column_count: int = 16
    # `pants.flare` runs from `ankle_flare` to 1 as the hem rises through these fractions of the
    # hip level, because a shorter leg ends where the body is wider.
    ankle_flare: float = 0.55
    leg_hem_fractions: tuple[float, float] = (0.15, 0.8)
    # `shirt.flare` at these fractions of the way from hips to waist. Arms hide the sides of a
    # short jacket, which narrows as the body does.
    jacket_flares: tuple[float, float] = (1.05, 0.88)
    jacket_hem_fractions: tuple[float, float] = (0.0, 0.7)


CONFIG = InitialDesignConfig()


@dataclass(frozen=True)
class GarmentEvidence:
    """What the photo shows of one garment."""

    sizes: Sizes
    style: str = ""
    belt: DetectedBelt | None = None
    attributes: GarmentAttributes = field(default_factory=dict)
    bare_shoulder_neckline: str = "strapless"  # used if the sizes show bare shoulders


def select_likely_style(kind: Kind, probabilities: np.ndarray) -> str:
    """Return the dominant style of `kind`, or "". `probabilities` is in the order of `STYLES`."""
    by_style = {style: probabilities[STYLES.index(style)] for style in STYLE_EDITS.get(kind, {})}
    min_probability = CONFIG.min_style_probability * sum(by_style.values())
    best_style = max(by_style, key=lambda style: by_style[style], default="")
    return best_style if best_style and by_style[best_style] > min_probability else ""


def filter_unreliable_sizes(sizes: Sizes, kind: Kind, body: Measurements) -> Sizes:
    """Return a jacket's `sizes` without `neck_depth`, and with its hem below the waist.

    A jacket's mask shows its whole opening, not its neckline. Arms often hide its sides, and few
    jackets end above the waist. The `sizes` of other kinds are returned unchanged.
    """
    if kind != "jacket":
        return sizes
    filtered: Sizes = {channel: size for channel, size in sizes.items() if channel != "neck_depth"}
    if "bottom_edge" in filtered:
        max_level_cm = body.waist_level - CONFIG.min_jacket_drop_cm
        filtered["bottom_edge"] = min(filtered["bottom_edge"], max_level_cm)
    return filtered


def propose_designs(
    plan: LayerPlan,
    evidence: dict[str, GarmentEvidence],
    body: Measurements,
    decode: DecodeFunction = midpoints,
) -> dict[str, Design]:
    """Return a design for each garment of `plan`. `decode` chooses the sizes not in `evidence`."""
    styles = {name: garment_evidence.style for name, garment_evidence in evidence.items()}
    for name in compute_dressing_order(plan.garments, plan.relations)[:-1]:
        if styles[name] == "cape":  # Only the outermost garment can be a cape.
            styles[name] = ""
    garments = tuple(
        Garment(**planned.model_dump(), design=ordinary(planned.kind, styles[planned.name]))
        for planned in plan.garments
    )
    outfit = Outfit(garments=garments, relations=plan.relations)
    tucked_into = {
        relation.garment: relation.other
        for relation in plan.relations
        if relation.how == "tucked_into"
    }
    designs: dict[str, Design] = {}
    # A tucked top's length depends on the waistband over it, so outer garments come first.
    for garment in reversed(outfit.list_inner_to_outer()):
        sizes = dict(evidence[garment.name].sizes)
        room = compute_layer_room(outfit, garment.name)
        edits = _infer_construction_edits(garment.kind, evidence[garment.name], body, room)
        design = edited(garment.design, edits)
        if garment.name in tucked_into:
            waistband_level_cm = draft(designs[tucked_into[garment.name]], body).sizes["top_edge"]
            sizes["bottom_edge"] = waistband_level_cm - CONFIG.tuck_depth_cm
            design = edited(design, {"hem.band": False})
        if design.collar.component.style or sizes.get("neck_depth", 0) > CONFIG.max_neck_depth_cm:
            sizes.pop("neck_depth", None)
        fitted_design = fit_drafted_edges(design, body, room, sizes, EDGE_CHANNELS)
        if decode is not midpoints:
            template = _get_fixed_values(design) | edits | diff_designs(design, fitted_design)
            decoded_design = decode(template, garment.kind, styles[garment.name])
            fitted_design = fit_drafted_edges(decoded_design, body, room, sizes, EDGE_CHANNELS)
        designs[garment.name] = fitted_design
    return designs


def _get_fixed_values(design: Design) -> Edits:
    """Return the values that a decoder may not change: choices, and numbers with no search step."""
    return {
        parameter.name: parameter.get_value(design)
        for parameter in list_active_parameters(design)
        if parameter.choices or not parameter.spec.step
    }


def _infer_construction_edits(
    kind: Kind, evidence: GarmentEvidence, body: Measurements, room: Room
) -> Edits:
    """Return how the garment's construction differs from its style's default."""
    edits = convert_attributes_to_edits(kind, evidence.attributes)
    hem_level_cm = evidence.sizes.get("bottom_edge")
    if kind == "jacket" and not room.upper and "shirt.fastened" not in edits:
        edits |= FASTENED_FRONT  # Nothing is worn under it.
    if kind in LEGGED_KINDS and hem_level_cm is not None:
        flares = np.array([edits.get("pants.flare", CONFIG.ankle_flare), 1.0])
        flare = np.interp(hem_level_cm / body.hip_level, CONFIG.leg_hem_fractions, flares)
        edits["pants.flare"] = round(float(flare), 2)
    if kind == "jacket" and hem_level_cm is not None and hem_level_cm > body.hip_level:
        hem_fraction = (hem_level_cm - body.hip_level) / body.hips_line
        flare = np.interp(hem_fraction, CONFIG.jacket_hem_fractions, CONFIG.jacket_flares)
        edits["shirt.flare"] = round(float(flare), 2)
    if kind not in LOWER_KINDS:
        edits |= _infer_sleeve_edits(kind, evidence, body)
    if evidence.belt and evidence.belt.column_count >= CONFIG.min_belt_column_count:
        edits |= _convert_belt_to_edits(evidence.belt, body)
    return edits


def _infer_sleeve_edits(kind: Kind, evidence: GarmentEvidence, body: Measurements) -> Edits:
    """Return the edits for the shoulders, sleeves and cuffs."""
    edits = Edits()
    length_cm = evidence.sizes.get("sleeve_end")
    top_level_cm = evidence.sizes.get("top_edge", body.height)
    has_low_top_edge = top_level_cm < body.nape_level - CONFIG.bare_shoulder_drop_cm
    if has_low_top_edge and length_cm == 0 and kind != "jacket":
        edits |= EDITS_BY_ATTRIBUTE["neck"][evidence.bare_shoulder_neckline]
    if length_cm is not None and length_cm < CONFIG.min_sleeve_length_cm:
        edits["sleeve.sleeveless"] = True
    if length_cm and length_cm > CONFIG.long_sleeve_fraction * body.arm_length:
        edits["sleeve.end_width"] = CONFIG.long_sleeve_end_width
    elif kind in UPPER_KINDS:
        edits["sleeve.cuff.type"] = None
    return edits


def _convert_belt_to_edits(belt: DetectedBelt, body: Measurements) -> Edits:
    level_fraction = (belt.level_cm - body.hip_level) / body.hips_line
    edits = Edits()
    for name, value in (("belt.level", level_fraction), ("belt.width", belt.width_cm)):
        parameter = get_parameter(name)
        edits[name] = round(float(np.clip(value, parameter.low, parameter.high)), 2)
    edits["belt.style"] = "Belt"
    return edits
