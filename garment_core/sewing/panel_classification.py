"""The printed title of each panel role, and the part of the garment in which it is assembled."""

from collections.abc import Sequence
from typing import NamedTuple

from garment_core.panel import Panel
from garment_core.roles import COLLAR_ROLES, POCKET_ROLES, BodySide, Face, PanelRole
from garment_core.sewing.piece import PiecePurpose


class PanelCategory(NamedTuple):
    """How the panels of one role are titled, cut and assembled."""

    title: str
    part: str  # Panels of one part are sewn together before it is attached to other parts.
    is_doubled: bool = False  # It is cut twice, and one copy lines the other.
    purpose: PiecePurpose = ""


# Parts are assembled in the order of this table.
PANEL_CATEGORIES = {
    PanelRole.CHEST_POCKET: PanelCategory("chest pocket", "pocket", purpose="pocket"),
    PanelRole.HIP_POCKET: PanelCategory("hip pocket", "pocket", purpose="pocket"),
    PanelRole.SEAT_POCKET: PanelCategory("seat pocket", "pocket", purpose="pocket"),
    PanelRole.WRAP: PanelCategory("wrap", "pocket", purpose="wrap"),
    PanelRole.TORSO: PanelCategory("", "bodice"),
    PanelRole.STRAP: PanelCategory("strap", "straps", is_doubled=True),
    PanelRole.COLLAR: PanelCategory("collar", "collar", is_doubled=True),
    PanelRole.COLLAR_STAND: PanelCategory("collar stand", "collar stand", is_doubled=True),
    PanelRole.HOOD: PanelCategory("hood", "hood"),
    PanelRole.SLEEVE: PanelCategory("sleeve", "sleeves"),
    PanelRole.SLEEVE_FRILL: PanelCategory("sleeve frill", "sleeve frills"),
    PanelRole.SLEEVE_CUFF: PanelCategory("cuff", "cuffs", is_doubled=True),
    PanelRole.HEM_BAND: PanelCategory("hem band", "hem band", is_doubled=True),
    PanelRole.LEG_FRILL: PanelCategory("leg frill", "leg frills"),
    PanelRole.LEG_CUFF: PanelCategory("leg cuff", "leg cuffs", is_doubled=True),
    PanelRole.LEG: PanelCategory("leg", "legs"),
    PanelRole.GODET: PanelCategory("godet", "godets"),
    PanelRole.GORE: PanelCategory("gore", "skirt"),
    PanelRole.TIER: PanelCategory("tier", "tiers"),
    PanelRole.SKIRT: PanelCategory("skirt", "skirt"),
    PanelRole.WAISTBAND: PanelCategory("waistband", "waistband", is_doubled=True),
    PanelRole.SASH_END: PanelCategory("sash end", "belt", is_doubled=True),
    PanelRole.BELT: PanelCategory("belt", "belt", is_doubled=True, purpose="belt"),
    PanelRole.OTHER: PanelCategory("panel", "panels"),
}
ASSEMBLY_PARTS = tuple(dict.fromkeys(category.part for category in PANEL_CATEGORIES.values()))
DOUBLED_PARTS = frozenset(
    category.part for category in PANEL_CATEGORIES.values() if category.is_doubled
)

# These roles have a face, but their titles do not say "front" or "back".
_ROLES_WITHOUT_FACE_TITLE = POCKET_ROLES | {PanelRole.WRAP, PanelRole.GODET}
# These roles are drafted as a left half and its mirror image, whether or not they need a seam.
_MIRRORED_HALF_ROLES = COLLAR_ROLES | {
    PanelRole.TORSO,
    PanelRole.STRAP,
    PanelRole.SLEEVE,
    PanelRole.HEM_BAND,
    PanelRole.OTHER,
}


def get_panel_category(panel: Panel) -> PanelCategory:
    return PANEL_CATEGORIES[panel.role]


def is_mirrored_half(panel: Panel) -> bool:
    """Return whether `panel` is a half whose centre seam may exist only because of the drafting.

    The centre seams of a hood and of trousers give them their shape, so those are not included.
    """
    return panel.role in _MIRRORED_HALF_ROLES and panel.body_side is not None


def format_piece_title(panels: Sequence[Panel]) -> str:
    """Return the lower-case title of the piece that `panels` form, such as "back tier 2"."""
    first_panel = panels[0]
    title = get_panel_category(first_panel).title
    if first_panel.role is PanelRole.TIER:
        title += f" {first_panel.tier_index + 1}"
    face = get_title_face(panels)
    return title if face is None else f"{face} {title}".strip()


def get_title_face(panels: Sequence[Panel]) -> Face | None:
    """Return the face that all `panels` share, if their title states it."""
    faces = {panel.face for panel in panels}
    if len(faces) > 1 or panels[0].role in _ROLES_WITHOUT_FACE_TITLE:
        return None
    return faces.pop()


def get_common_body_side(panels: Sequence[Panel]) -> BodySide | None:
    """Return the side of the wearer's body that all `panels` share, if there is one."""
    body_sides = {panel.body_side for panel in panels}
    return body_sides.pop() if len(body_sides) == 1 else None
