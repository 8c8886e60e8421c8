"""What finishes a sleeve or a trouser leg: a band, a frill, both, or a turn-up."""

from dataclasses import replace

from garment_core.geometry.edge import Edge
from garment_core.panel import Panel, Part, Pen, Ring, Seam
from garment_core.parts.tube import draw_trapezoid, sew_tube
from garment_core.roles import PanelRole
from schemas.design.cuff import Cuff

MIN_CUFF_DEPTH_CM = 0.5
MAX_TURN_UP_FRACTION = 0.7  # of the seams beside the hem
# By the role of the limb that they are sewn to.
BAND_ROLES = {PanelRole.SLEEVE: PanelRole.SLEEVE_CUFF, PanelRole.LEG: PanelRole.LEG_CUFF}
FRILL_ROLES = {PanelRole.SLEEVE: PanelRole.SLEEVE_FRILL, PanelRole.LEG: PanelRole.LEG_FRILL}


def is_added_below_hem(options: Cuff) -> bool:
    """Return whether the cuff lengthens its limb. A turn-up does not."""
    return options.type not in (None, "TurnUp")


def draft_cuff(options: Cuff, name_prefix: str, limb: Part, girth: float, depth: float) -> Part:
    """Return the cuff of `limb` with the seams that attach it, or an empty part if it has none.

    The first two panels of `limb` must be its front and back. They must hang along -y, with a hem
    that runs towards -x. `depth` is shared between the band and the frill.
    """
    front, back = limb.panels[:2]
    if options.type is None:
        return Part()
    if options.type == "TurnUp":
        return _draft_turn_up(name_prefix, front, back, depth)

    frill_fraction = {"CuffBand": 0, "CuffSkirt": 1}.get(options.type, options.skirt_fraction)
    (hem,) = front.side("hem")
    top_center = (hem.start + hem.end) / 2
    cuff = Part(bottom=Ring(front["hem"].to_reversed(), back["hem"].to_reversed()))
    for name, roles, depth_fraction, gather_ratio, flare_ratio in (
        ("cuff", BAND_ROLES, 1 - frill_fraction, 1.0, 1.0),
        ("cuff_skirt", FRILL_ROLES, frill_fraction, options.skirt_ruffle, options.skirt_flare),
    ):
        if not depth_fraction:
            continue
        height = max(depth_fraction * depth, MIN_CUFF_DEPTH_CM)
        edges = draw_trapezoid(
            top_center, gather_ratio * girth / 2, (flare_ratio - 1) * girth / 2, height
        )
        role = roles[front.role]
        tube = sew_tube(
            replace(front, name=f"{name_prefix}_{name}_f", edges=edges, role=role),
            replace(back, name=f"{name_prefix}_{name}_b", edges=edges, role=role),
            # The limb's front and back may differ in width, but those of a band are equal.
            has_aligned_sides=bool(cuff.panels),
        )
        cuff = cuff.join_lower_part(tube)
        top_center -= 1j * height
    return cuff


def _draft_turn_up(name_prefix: str, front: Panel, back: Panel, depth: float) -> Part:
    """Return copies of the lowest `depth` of `front` and `back`, folded up outside them."""
    for host in (front, back):
        left_seam, _, right_seam = _get_hem_with_seams(host)
        depth = min(
            depth,
            MAX_TURN_UP_FRACTION * left_seam.length,
            MAX_TURN_UP_FRACTION * right_seam.length,
        )
    panels, seams = [], []
    for host, suffix in ((front, "f"), (back, "b")):
        left_seam, hem, right_seam = _get_hem_with_seams(host)
        _, left = left_seam.split_at_fractions([1 - depth / left_seam.length])
        right, _ = right_seam.split_at_fractions([depth / right_seam.length])
        pen = Pen(left.start)
        pen.append_edges([left.replace_name("left"), hem, right.replace_name("right")])
        panel = host.covered(
            f"{name_prefix}_cuff_{suffix}",
            pen.close("top"),
            role=BAND_ROLES[host.role],
            body_side=host.body_side,
            face=host.face,
        )
        panels.append(panel)
        seams.append(Seam(host["hem"], panel["hem"]))
    seams += [Seam(panels[0][name], panels[1][name]) for name in ("left", "right")]
    return Part(panels, seams)


def _get_hem_with_seams(panel: Panel) -> tuple[Edge, ...]:
    """Return the edge that runs down to the hem, the hem, and the edge that runs up from it."""
    hem_index = panel["hem"].directed_edges[0].edge_index
    return panel.edges[hem_index - 1 : hem_index + 2]
