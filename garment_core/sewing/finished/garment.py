"""The finished measurements of a whole garment, and their labels."""

from garment_core.notions import PINNED_WAIST_LABEL, UNPINNED_WAIST_LABEL
from garment_core.pattern import Pattern
from garment_core.roles import PanelRole
from garment_core.sewing.finished.bottoms import BASE_SKIRT_ROLES, measure_skirt, measure_trousers
from garment_core.sewing.finished.imported import find_hem_edges
from garment_core.sewing.finished.lines import PanelGroup, measure_line
from garment_core.sewing.finished.tops import measure_top
from garment_core.sewing.panel_merging import map_stitched_edges
from garment_core.sewing.piece_set import PieceSet
from schemas.body import Measurements

LEADING_NAMES = ("chest", "waist", "hips", "hem", "length")


def measure_garment(piece_set: PieceSet, body: Measurements) -> dict[str, float]:
    """Return centimetres by name. `body` is the wearer, who gives the levels of the girths."""
    pattern = piece_set.pattern
    garment = PanelGroup(pattern, piece_set.sew_lines, tuple(pattern.panels.values()))
    is_drafted = bool(garment.get_lines("hem"))
    measurements = _measure_drafted(garment, body) if is_drafted else _measure_imported(garment)
    if waist := _measure_waist_seam(garment):
        measurements["waist"] = waist
    names = [name for name in LEADING_NAMES if name in measurements] + list(measurements)
    return {name: round(float(measurements[name]), 1) for name in names}


def get_measurement_label(name: str, pattern: Pattern) -> str:
    """Return the text that is printed beside the measurement `name` of `pattern`."""
    if name == "hem" and any(panel.label == "leg" for panel in pattern.panels.values()):
        return "Hem of one leg"
    if name == "waist" and any(notion.kind == "Elastic" for notion in pattern.notions):
        return "Waist, before elastic"
    return name.replace("_", " ").capitalize()


def _measure_drafted(garment: PanelGroup, body: Measurements) -> dict[str, float]:
    """Measure the top and the bottom. The bottom gives the hem, and their lengths are added."""
    top = measure_top(garment, body) if garment.select_panels(PanelRole.TORSO) else {}
    waistband = garment.select_panels(PanelRole.WAISTBAND)
    waistband_depth = waistband.measure_edges("left") / 2
    if garment.select_panels(PanelRole.LEG):
        bottom = measure_trousers(garment, waistband_depth)
    elif garment.select_panels(*BASE_SKIRT_ROLES):
        bottom = measure_skirt(garment, body)
    elif waistband:
        bottom = {"hem": waistband.measure_edges("hem"), "length": 0.0}
    else:
        return top
    top.pop("hips", None)  # A top that is longer than its waist seam's level blouses above it.
    return top | bottom | {"length": top.get("length", 0) + waistband_depth + bottom["length"]}


def _measure_imported(garment: PanelGroup) -> dict[str, float]:
    hem_edges = find_hem_edges(garment.pattern)
    hem = sum(measure_line(garment.sew_lines[edge_ref]) for edge_ref in hem_edges)
    return {"hem": hem} if hem else {}


def _measure_waist_seam(garment: PanelGroup) -> float:
    """Measure the waist's edge or seam. A gathered seam is as long as its shorter side."""
    partners = map_stitched_edges(garment.pattern)
    lengths = []
    for edge_ref, line in garment.sew_lines.items():
        if garment.pattern.get_edge(edge_ref).label in (PINNED_WAIST_LABEL, UNPINNED_WAIST_LABEL):
            partner_line = garment.sew_lines[partners.get(edge_ref, edge_ref)]
            lengths.append(min(measure_line(line), measure_line(partner_line)))
    return sum(lengths)
