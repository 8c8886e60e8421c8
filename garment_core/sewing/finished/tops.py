"""The finished measurements of a drafted top and its sleeves."""

import numpy as np

from garment_core.parts.bodice_block import get_bust_level
from garment_core.parts.shoulders import TOP_LABEL
from garment_core.roles import BodySide, Face, PanelRole
from garment_core.sewing.finished.lines import PanelGroup, interpolate_x, measure_limb_end
from schemas.body import Measurements

TOLERANCE_CM = 0.1


def measure_top(garment: PanelGroup, body: Measurements) -> dict[str, float]:
    """Measure the top as if nothing were sewn below it, except its own hem band."""
    torso = garment.select_panels(PanelRole.TORSO)
    band = garment.select_panels(PanelRole.HEM_BAND)
    length = max(_measure_back_length(garment, side) for side in BodySide)
    if band:
        back_band = band.select_panels(PanelRole.HEM_BAND, body_side=BodySide.LEFT, face=Face.BACK)
        length += back_band.measure_height()
    measurements = {"hem": (band or torso).measure_edges("hem"), "length": length}
    backs = torso.select_panels(PanelRole.TORSO, face=Face.BACK).split_panels()
    shoulders = [back.get_lines("shoulder") for back in backs]
    if all(shoulders) and not garment.select_panels(PanelRole.STRAP):
        measurements["shoulder_width"] = sum(
            np.abs(np.concatenate(lines).real).max() for lines in shoulders
        )
    is_cape = torso.panels[0].label == "arm"
    if not is_cape:
        measurements |= _measure_girths(garment, body)
    return measurements | _measure_sleeves(garment)


def _measure_girths(garment: PanelGroup, body: Measurements) -> dict[str, float]:
    """Return those of `chest`, `waist` and `hips` whose levels the side seams span."""
    torso = garment.select_panels(PanelRole.TORSO)
    quarters = torso.split_panels()
    side_levels = [quarter.get_points("side").imag for quarter in quarters]
    underarm_level = min(levels.max() for levels in side_levels)
    hem_level = max(levels.min() for levels in side_levels)
    bust_level = get_bust_level(body)
    levels = {"waist": body.waist_level, "hips": body.hip_level}
    has_straps = bool(garment.select_panels(PanelRole.STRAP))
    is_bib = has_straps and underarm_level < (bust_level + body.waist_level) / 2
    if not is_bib:
        levels["chest"] = bust_level if hem_level <= bust_level < underarm_level else underarm_level
    girths = {
        name: sum(_measure_quarter_width(quarter, level) for quarter in quarters)
        for name, level in levels.items()
        if hem_level - TOLERANCE_CM <= level <= underarm_level
    }
    ends_at_waist = abs(garment.pattern.sizes["bottom_edge"] - body.waist_level) < TOLERANCE_CM
    if ends_at_waist:
        girths["waist"] = (garment.select_panels(PanelRole.HEM_BAND) or torso).measure_edges("hem")
    return girths


def _measure_quarter_width(quarter: PanelGroup, level: float) -> float:
    """Measure from the side seam to the centre line or an open front's edge, less any darts."""
    sign = 1 if quarter.panels[0].body_side is BodySide.LEFT else -1
    side_x = sign * interpolate_x(quarter.get_points("side"), level)
    edge_x = sign * interpolate_x(quarter.get_points("centre", "opening"), level)
    legs = quarter.get_lines("dart")
    dart_width = sum(
        abs(interpolate_x(first, level) - interpolate_x(second, level))
        for first, second in zip(legs[::2], legs[1::2], strict=True)
        if all(leg.imag.min() < level < leg.imag.max() for leg in (first, second))
    )
    return side_x - max(edge_x, 0) - dart_width


def _measure_back_length(garment: PanelGroup, side: BodySide) -> float:
    """Return the height from the highest point of the shoulder to the hem at the centre back."""
    back = garment.select_panels(PanelRole.TORSO, body_side=side, face=Face.BACK)
    center_levels = back.get_points("centre").imag
    top = max((line[0] for line in back.get_lines()), key=lambda corner: corner.imag)
    top_level = top.imag
    strap = garment.select_panels(PanelRole.STRAP, body_side=side, face=Face.BACK)
    sleeve = garment.select_panels(PanelRole.SLEEVE, body_side=side, face=Face.BACK)
    if strap.get_lines("foot"):
        top_level = strap.get_points().imag.max()
    elif sleeve and any(edge.label != TOP_LABEL for edge in sleeve.panels[0].side("neck")):
        # A raglan sleeve holds the start of the neckline, which continues the neckline's chord.
        chord = top - 1j * center_levels.max()
        top_level += sleeve.measure_edges("neck") * chord.imag / abs(chord)
    return float(top_level - center_levels.min())


def _measure_sleeves(garment: PanelGroup) -> dict[str, float]:
    """Measure both sleeves. A name has the side as a prefix, unless their values are equal."""
    left, right = (_measure_sleeve(garment, side) for side in BodySide)
    measurements = {}
    for name in left | right:
        if name in left and name in right and abs(left[name] - right[name]) < TOLERANCE_CM:
            measurements[name] = left[name]
            continue
        for side, values in zip(BodySide, (left, right), strict=True):
            if name in values:
                measurements[f"{side}_{name}"] = values[name]
    return measurements


def _measure_sleeve(garment: PanelGroup, side: BodySide) -> dict[str, float]:
    sleeve = garment.select_panels(PanelRole.SLEEVE, body_side=side)
    if not sleeve:
        return {}
    cuff = garment.select_panels(PanelRole.SLEEVE_CUFF, PanelRole.SLEEVE_FRILL, body_side=side)
    cuff_depth, opening = measure_limb_end(sleeve, cuff)
    seams = [half.get_points("side") for half in sleeve.split_panels()]
    return {
        "sleeve_length": sleeve.measure_edges("overarm") / 2 + cuff_depth,
        # Each half lies between its underarm point and x = 0.
        "upper_arm": sum(abs(seam[seam.imag.argmax()].real) for seam in seams),
        "sleeve_opening": opening,
    }
