"""The conditions under which parameters are active. Declarations import this module as `if_`."""

from schemas.design.ask import ALWAYS, Condition, ParameterValues

__all__ = ["bottom"]

TOP = ALWAYS.where(
    "there is a top", lambda values: values["meta.upper"], "top", "jacket", "dress", "jumpsuit"
)
BAND = ALWAYS.where("there is a waistband", lambda values: values["meta.wb"])
FITTED = TOP.where("the top is fitted", lambda values: values["meta.upper"] == "FittedShirt")
COVERED = TOP.where(
    "the top is not strapless",
    lambda values: not (FITTED.predicate(values) and values["shirt.strapless"]),
)
HALF_COVERED = TOP.where(
    "the top is not strapless on both sides",
    lambda values: (
        COVERED.predicate(values)
        or (values["left.enable_asym"] and not values["left.shirt.strapless"])
    ),
)
LOOSE = TOP.where(
    "the top hangs free of any waist seam",
    lambda values: not (values["meta.bottom"] or values["meta.wb"]),
)
STRAIGHT = TOP.where("the top is straight", lambda values: values["meta.upper"] == "Shirt")
CAPE = STRAIGHT.where(
    "the top is a cape",
    lambda values: LOOSE.predicate(values) and values["shirt.shoulders"] == "Cape",
)
SIDE_SEAMS = STRAIGHT.where(
    "the top is straight and no cape", lambda values: not CAPE.predicate(values)
)
HEM = SIDE_SEAMS.where("a straight top ends in a free hem", LOOSE.predicate)
STRAPS = COVERED.where(
    "the top has straps, a halter or a bib",
    lambda values: values["shirt.shoulders"] in ("Straps", "Halter", "Bib"),
)
NECKLINE = COVERED.where(
    "the top rests on the shoulders", lambda values: values["shirt.shoulders"] != "OffShoulder"
)
SHOULDER_SEAMS = NECKLINE.where(
    "the top has shoulder seams", lambda values: not STRAPS.predicate(values)
)
ARMHOLES = SHOULDER_SEAMS.where(
    "the top has full armholes", lambda values: not CAPE.predicate(values)
)
MAY_HAVE_SLEEVES = COVERED.where(
    "the top has no straps and is no cape",
    lambda values: not (STRAPS.predicate(values) or CAPE.predicate(values)),
)
SLEEVES = MAY_HAVE_SLEEVES.where(
    "there are sleeves", lambda values: not values["sleeve.sleeveless"]
)
SLEEVELESS = ARMHOLES.where(
    "the armholes have no sleeves", lambda values: values["sleeve.sleeveless"]
)
WHOLE_SLEEVES = SLEEVES.where("sleeves cover the shoulders", ARMHOLES.predicate)
SET_IN = WHOLE_SLEEVES.where("the sleeves are set in", lambda values: not values["sleeve.raglan"])
SHOULDER_TIPS = ARMHOLES.where(
    "the armholes are empty, or have set-in sleeves",
    lambda values: values["sleeve.sleeveless"] or not values["sleeve.raglan"],
)
OPEN = SHOULDER_SEAMS.where(
    "the front opens", lambda values: values["shirt.openfront"] and not values["left.enable_asym"]
)
MAY_HAVE_COLLAR = SHOULDER_SEAMS.where(
    "the top has shoulder seams, and both sides are alike",
    lambda values: not values["left.enable_asym"],
)


def has_collar(*styles: str | None) -> Condition:
    """Return the condition that the collar is one of `styles`, where None means no collar.

    A top that is asymmetric or on straps has no collar, whatever its `collar.component.style`.
    """

    def is_collar_in_styles(values: ParameterValues) -> bool:
        if MAY_HAVE_COLLAR.predicate(values):
            return values["collar.component.style"] in styles
        return None in styles

    names = " or ".join(style or "absent" for style in styles)
    return NECKLINE.where(f"the collar is {names}", is_collar_in_styles)


def bottom(*names: str) -> Condition:
    """Return the condition that `meta.bottom` is one of `names`: either Pants, or skirts."""
    text = f"meta.bottom is {' or '.join(names)}"
    if names == ("Pants",):
        return ALWAYS.where(
            text, lambda values: values["meta.bottom"] == "Pants", "trousers", "jumpsuit"
        )
    return ALWAYS.where(text, lambda values: values["meta.bottom"] in names, "skirt", "dress")


def has_skirt_shape(*shapes: str, include_tiers: bool = True) -> Condition:
    """Return the condition that the bottom, or a godet skirt's base, is one of `shapes`.

    With `include_tiers`, the base and the tiers of a tiered skirt count too.
    """

    def uses_shape(values: ParameterValues) -> bool:
        parts = [values["meta.bottom"]]
        if parts[0] == "GodetSkirt":
            parts.append(values["godet-skirt.base"])
        if parts[0] == "SkirtLevels" and include_tiers:
            parts += [values["levels-skirt.base"], values["levels-skirt.level"]]
        return any(part in shapes for part in parts)

    subject = "the skirt, its godet base"
    if include_tiers:
        subject += " or a tier"
    return ALWAYS.where(f"{subject} is {' or '.join(shapes)}", uses_shape, "skirt", "dress")


def exclude_fitted_top(condition: Condition) -> Condition:
    """Restrict the `condition` of a rise: a fitted top always meets its bottom at the waist."""
    return condition.where(
        f"{condition.text}, with no fitted top", lambda values: not FITTED.predicate(values)
    )
