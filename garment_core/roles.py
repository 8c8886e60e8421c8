"""What a panel or an edge is in a garment. Code tests these values, and never parses a name."""

from enum import StrEnum, auto

__all__ = ["BodySide", "EdgeRole", "Face", "PanelRole"]


class PanelRole(StrEnum):
    """The function of a panel. A component's panel is `OTHER` unless the component sets a role."""

    TORSO = auto()  # a quarter of a bodice or of a cape
    STRAP = auto()
    COLLAR = auto()  # a band, a fall or a lapel
    COLLAR_STAND = auto()
    HOOD = auto()
    SLEEVE = auto()
    SLEEVE_CUFF = auto()  # a band or a turn-up
    SLEEVE_FRILL = auto()
    HEM_BAND = auto()
    WAISTBAND = auto()
    LEG = auto()
    LEG_CUFF = auto()  # a band or a turn-up
    LEG_FRILL = auto()
    SKIRT = auto()  # the front or back of a skirt, above any tiers
    TIER = auto()
    GORE = auto()
    GODET = auto()
    WRAP = auto()  # the outer front of a wrap skirt
    CHEST_POCKET = auto()
    HIP_POCKET = auto()
    SEAT_POCKET = auto()
    BELT = auto()
    SASH_END = auto()
    OTHER = auto()


COLLAR_ROLES = frozenset({PanelRole.COLLAR, PanelRole.COLLAR_STAND})
CUFF_ROLES = frozenset(
    {PanelRole.SLEEVE_CUFF, PanelRole.SLEEVE_FRILL, PanelRole.LEG_CUFF, PanelRole.LEG_FRILL}
)
SKIRT_ROLES = frozenset(
    {PanelRole.SKIRT, PanelRole.TIER, PanelRole.GORE, PanelRole.GODET, PanelRole.WRAP}
)
POCKET_ROLES = frozenset({PanelRole.CHEST_POCKET, PanelRole.HIP_POCKET, PanelRole.SEAT_POCKET})
BELT_ROLES = frozenset({PanelRole.BELT, PanelRole.SASH_END})


class BodySide(StrEnum):
    """The wearer's left (+x) or right (-x)."""

    LEFT = auto()
    RIGHT = auto()

    @property
    def opposite(self) -> BodySide:
        return BodySide.RIGHT if self is BodySide.LEFT else BodySide.LEFT


class Face(StrEnum):
    """The front (+z) or back (-z) of the trunk or of a limb."""

    FRONT = auto()
    BACK = auto()

    @property
    def initial(self) -> str:
        """The letter that GarmentCode's panel names use for this face: "f" or "b"."""
        return self[0]


class EdgeRole(StrEnum):
    """The line of the garment that an edge is part of, whether or not anything is sewn to it."""

    NECKLINE = auto()  # It ends at the centre front, and so excludes a front's overlap.
    SHOULDER = auto()  # either side of a shoulder seam
    ARMHOLE = auto()  # on the bodice or a strap, never on the sleeve
    FRONT_EDGE = auto()  # of a top that opens, from the neckline to the hem
    FRONT_RISE = auto()
    BACK_RISE = auto()
    WAIST = auto()  # the top of a skirt or a leg, or the bottom of a bodice that is sewn to one
    HEM = auto()  # the bottom of a top, a skirt or a leg, above any band or cuff
