"""Infers a panel's role from GarmentCode's naming scheme, for a file that gives it no role.

Only the specification importer uses this module. All other code reads the fields of `Panel`.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from garment_core.roles import BodySide, Face, PanelRole

# The first expression that matches a name gives its role.
ROLE_EXPRESSIONS = (
    ("^pocket_chest", PanelRole.CHEST_POCKET),
    ("^pocket_hip", PanelRole.HIP_POCKET),
    ("^pocket", PanelRole.SEAT_POCKET),
    ("^skirt_wrap", PanelRole.WRAP),
    ("torso", PanelRole.TORSO),
    ("strap", PanelRole.STRAP),
    ("collar_stand", PanelRole.COLLAR_STAND),
    ("collar", PanelRole.COLLAR),
    ("hood", PanelRole.HOOD),
    ("sleeve", PanelRole.SLEEVE),
    ("^sl_.*cuff_skirt", PanelRole.SLEEVE_FRILL),
    ("^sl_", PanelRole.SLEEVE_CUFF),
    ("_hem_", PanelRole.HEM_BAND),
    ("^pant.*cuff_skirt", PanelRole.LEG_FRILL),
    ("^pant.*cuff", PanelRole.LEG_CUFF),
    ("^pant", PanelRole.LEG),
    ("^ins_", PanelRole.GODET),
    ("^skirt_panel", PanelRole.GORE),
    ("^skirt_(?:front|back)_(?P<tier_index>[0-9]{1,9})", PanelRole.TIER),
    ("^skirt", PanelRole.SKIRT),
    ("^wb", PanelRole.WAISTBAND),
    ("^belt_end", PanelRole.SASH_END),
    ("^belt", PanelRole.BELT),
)
BODY_SIDE_WORDS = {BodySide.LEFT: {"l", "left"}, BodySide.RIGHT: {"r", "right"}}
FACE_WORDS = {Face.FRONT: {"f", "front", "ftorso"}, Face.BACK: {"b", "back", "btorso"}}
# The names of these panels have no word for their face.
IMPLIED_FACES = {
    PanelRole.CHEST_POCKET: Face.FRONT,
    PanelRole.HIP_POCKET: Face.FRONT,
    PanelRole.SEAT_POCKET: Face.BACK,
    PanelRole.WRAP: Face.FRONT,
}


class PanelClassification(NamedTuple):
    """The fields of `Panel` that say what it is in the garment."""

    role: PanelRole
    body_side: BodySide | None = None
    face: Face | None = None
    tier_index: int = 0


def parse_panel_name(name: str) -> PanelClassification:
    """Return the classification that `name` implies. An unknown name has the role `OTHER`."""
    role, tier_index = PanelRole.OTHER, 0
    for expression, candidate_role in ROLE_EXPRESSIONS:
        if match := re.search(expression, name):
            role = candidate_role
            tier_index = int(match.groupdict().get("tier_index", 0))
            break
    words = set(name.split("_"))
    face = _find_by_word(FACE_WORDS, words) or IMPLIED_FACES.get(role)
    return PanelClassification(role, _find_by_word(BODY_SIDE_WORDS, words), face, tier_index)


def _find_by_word[Key](vocabularies: Mapping[Key, set[str]], words: set[str]) -> Key | None:
    return next((key for key, vocabulary in vocabularies.items() if vocabulary & words), None)
