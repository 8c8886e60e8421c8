"""The design of one garment: GarmentCode's parameters, under their names, and many more.

Each parameter is declared once. Validation, the questionnaire, sampling, Fit, Match and the
reference page all read these declarations.
"""

from typing import Literal, Self

from pydantic import ConfigDict, Field, model_validator

from schemas.base import Model, Value
from schemas.design import conditions as if_
from schemas.design.ask import ALWAYS, GroupScope, choice, declare_group
from schemas.design.fabric import Fabric, Finish
from schemas.design.neck import Collar, CollarSide
from schemas.design.skirts import (
    FlareSkirt,
    GatheredSkirt,
    GodetSkirt,
    PencilSkirt,
    Pleats,
    TieredSkirt,
)
from schemas.design.sleeve import Sleeve
from schemas.design.top import Hem, Shirt, ShirtSide
from schemas.design.trousers import Pants, Waistband

Bottom = Literal[
    "Pants", "PencilSkirt", "Skirt2", "SkirtCircle",
    "AsymmSkirtCircle", "SkirtManyPanels", "GodetSkirt", "SkirtLevels",
]  # fmt: skip
LEFT_PREFIX = "left."
ASYMMETRY_SWITCH = "left.enable_asym"
_LEFT_SCOPE = GroupScope(
    if_.TOP.having(ASYMMETRY_SWITCH, True), LEFT_PREFIX, {"right": "left"}, "On the wearer's left. "
)


class Meta(Model):
    upper: Literal["Shirt", "FittedShirt"] | None = choice(
        None, "What covers the chest?", ALWAYS.where("always", lambda _: True, *if_.TOP.kinds)
    )
    wb: Literal["StraightWB", "FittedWB"] | None = choice(None, "Is there a waistband?", ALWAYS)
    bottom: Bottom | None = choice(
        None,
        "What is sewn on below the waist?",
        ALWAYS.where("always", lambda _: True, "dress", "jumpsuit", "skirt", "trousers"),
    )


class Left(Model):
    """The wearer's left half of a top, where it differs. The other groups then give the right."""

    enable_asym: bool = choice(False, "Are the top's left and right cut differently?", if_.TOP)
    shirt: ShirtSide = declare_group(ShirtSide(), _LEFT_SCOPE)
    collar: CollarSide = declare_group(CollarSide(), _LEFT_SCOPE)
    sleeve: Sleeve = declare_group(Sleeve(), _LEFT_SCOPE)


class Design(Model):
    """A top, a bottom, or both sewn together at the waist.

    Further groups belong to trims, such as a belt, which `garment_core.trims` declares and checks.
    """

    model_config = ConfigDict(extra="allow")
    # Pydantic reads this annotation to validate the trims' groups.
    __pydantic_extra__: dict[str, dict[str, Value]]  # ty: ignore[incompatible-mutable-override]

    meta: Meta
    shirt: Shirt = Shirt()
    hem: Hem = Hem()
    collar: Collar = Collar()
    sleeve: Sleeve = Sleeve()
    left: Left = Left()
    waistband: Waistband = Waistband()
    skirt: GatheredSkirt = GatheredSkirt()
    flare_skirt: FlareSkirt = Field(FlareSkirt(), alias="flare-skirt")
    pencil_skirt: PencilSkirt = Field(PencilSkirt(), alias="pencil-skirt")
    godet_skirt: GodetSkirt = Field(GodetSkirt(), alias="godet-skirt")
    levels_skirt: TieredSkirt = Field(TieredSkirt(), alias="levels-skirt")
    pleats: Pleats = Pleats()
    pants: Pants = Pants()
    fabric: Fabric = Fabric()
    finish: Finish = Finish()

    @model_validator(mode="after")
    def _check_has_part(self) -> Self:
        if self.meta.upper is None and self.meta.bottom is None and self.meta.wb is None:
            raise ValueError("a design needs at least one of meta.upper, meta.wb and meta.bottom")
        return self

    def to_left_half(self) -> Design:
        """Return the design with the values of `left` in its shirt, collar and sleeve groups."""
        shirt = self.shirt.model_copy(update=dict(self.left.shirt))
        collar = self.collar.model_copy(update=dict(self.left.collar))
        return self.model_copy(
            update={"shirt": shirt, "collar": collar, "sleeve": self.left.sleeve}
        )
