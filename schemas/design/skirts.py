"""The parameters of skirts, and the length, rise and ease that trousers share with them."""

from typing import Any, Literal

from pydantic import Field

from schemas.base import Model
from schemas.design import conditions as if_
from schemas.design.ask import Condition, choice, number

_ROUND = ("SkirtCircle", "AsymmSkirtCircle")
_CIRCLE = if_.bottom(*_ROUND)
_CUT = _CIRCLE.having("flare-skirt.cut.add", True)
_PANELS = if_.bottom("SkirtManyPanels")
_GODET = if_.bottom("GodetSkirt")
_TIERED = if_.bottom("SkirtLevels")
_PENCIL = if_.bottom("PencilSkirt")
_GATHERED_TOP = if_.has_skirt_shape("Skirt2").where(
    "the skirt, or its base, is Skirt2",
    lambda values: (
        values["meta.bottom"] != "SkirtLevels" or values["levels-skirt.base"] == "Skirt2"
    ),
)


def declare_length(default: float, condition: Condition, min_value: float = -0.2) -> Any:
    return number(
        default,
        "Where is the hem?",
        condition,
        f"{min_value} high on the thigh 0.2 at mid-thigh 0.36 at the knee 0.53 on the calf 0.82 "
        "at the ankle 0.95 at the floor 1.02",
        "-bottom_edge",
        0.035,
        "bottom_edge",
    )


def declare_rise(condition: Condition) -> Any:
    return number(
        1,
        "Where is the top edge, or the seam under the waistband?",
        condition,
        "0.2 low on the hips 0.5 on the hip bones 0.85 at the waist 1",
        "+top_edge",
        0.12,
        "top_edge",
    )


def declare_ease(condition: Condition) -> Any:
    return number(
        1,
        "How does it sit at the hips?",
        condition,
        "0.88 stretched tight 0.98 close 1.07 easy 1.2 baggy 1.4",
        "+hip_width",
        0.06,
        "width",
    )


def _build_rise_condition(condition: Condition, *tiers: str) -> Condition:
    """Return the condition of a skirt group's rise, given the `condition` that it is the bottom.

    The rise is also active for the tier shapes in `tiers`, as it sets their fullness.
    """
    bottom_condition = if_.exclude_fitted_top(condition)
    return if_.has_skirt_shape(*tiers, "SkirtManyPanels").where(
        f"{bottom_condition.text}; or the tiers are {' or '.join(tiers)}",
        lambda values: (
            bottom_condition.predicate(values)
            or (_TIERED.predicate(values) and values["levels-skirt.level"] in tiers)
        ),
    )


def _declare_slit(location: str, edge: str) -> Any:
    return number(
        0,
        f"How high is the slit {location}?",
        _PENCIL,
        "0 none 0.004 a short vent 0.3 halfway to the hips 0.62 nearly to the hips 0.9",
        f"+length {edge}",
    )


class GatheredSkirt(Model):
    length: float = declare_length(0.2, if_.has_skirt_shape("Skirt2", include_tiers=False))
    rise: float = declare_rise(
        _build_rise_condition(if_.has_skirt_shape("Skirt2", include_tiers=False), "Skirt2")
    )
    ruffle: float = number(
        1.3,
        "How much cloth is gathered or pleated into the waist?",
        _GATHERED_TOP,
        "1 none 1.12 soft gathers 1.55 full gathers 2.2 very full 3",
        "+hip_width",
        0.2,
        "width",
    )
    flare: float = number(
        0,
        "How far do the side seams swing out?",
        if_.has_skirt_shape("Skirt2"),
        "0 straight 3 slightly 12 an A-line 30",
        "+across skirt_front* left",
        5,
        "hem_width",
    )
    bottom_cut: float = number(
        0,
        "How high are the side seams left open?",
        if_.bottom("Skirt2"),
        "0 closed 0.004 short vents 0.3 halfway to the hips 0.62 nearly to the hips 0.9",
        "+length skirt_front left_slit",
    )


class Pleats(Model):
    style: Literal["Knife", "Box"] | None = choice(
        None, "Is the fullness pressed into pleats?", if_.bottom("Skirt2", "SkirtCircle")
    )
    width: float = number(
        5,
        "How wide is each pleat at the hips?",
        if_.bottom("Skirt2", "SkirtCircle").having("pleats.style", "Knife", "Box"),
        "2 a finger 3.5 three fingers 7 a hand 14",
        "-folds skirt_*",
    )


class ManyPanels(Model):
    n_panels: Literal[4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15] = choice(
        4, "How many panels go round the skirt?", _PANELS
    )
    panel_curve: float = number(
        0,
        "What shape is the hem of each panel?",
        _PANELS,
        "-0.35 arched between points -0.08 straight 0.08 rounded 0.3 a petal 0.45",
        "+area skirt_*",
    )


class HighLow(Model):
    front_length: float = number(
        0.5,
        "How long is the front beside the back?",
        if_.has_skirt_shape("AsymmSkirtCircle"),
        "0.1 far shorter 0.38 about half 0.65 a little shorter 0.9",
        "+area skirt_front*",
    )


class Cut(Model):
    add: bool = choice(False, "Is a wedge cut up from the hem?", _CIRCLE)
    depth: float = number(
        0.5,
        "How high does the wedge reach?",
        _CUT,
        "0.05 a notch 0.3 halfway 0.65 nearly to the waist 0.95",
        "+length skirt_* slit",
    )
    width: float = number(
        0.1,
        "How wide is the wedge at the hem?",
        _CUT,
        "0.05 a slit 0.13 a gap 0.26 a wide gap 0.4",
        "-length skirt_* hem",
    )
    place: float = number(
        -0.5,
        "Where is the wedge, by the wearer's own left and right?",
        _CUT,
        "-1 back right -0.65 centre back -0.35 on the left 0.35 centre front 0.65 front right 1",
        "+round skirt_* slit",
    )


class FlareSkirt(Model):
    length: float = declare_length(0.2, if_.bottom(*_ROUND, "SkirtManyPanels"))
    rise: float = declare_rise(
        _build_rise_condition(if_.bottom(*_ROUND, "SkirtManyPanels"), *_ROUND)
    )
    suns: float = number(
        0.75,
        "How full is the flare?",
        if_.has_skirt_shape("SkirtCircle", "SkirtManyPanels"),
        "0.1 an A-line 0.33 a few folds 0.65 many folds 1.2 very many deep folds 1.95",
        "+hem_width",
        0.1,
        "hem_width",
    )
    skirt_many_panels: ManyPanels = Field(ManyPanels(), alias="skirt-many-panels")
    asymm: HighLow = HighLow()
    cut: Cut = Cut()


class GodetSkirt(Model):
    base: Literal["PencilSkirt", "Skirt2"] = choice(
        "PencilSkirt", "What skirt are the godets set into?", _GODET
    )
    insert_w: float = number(
        15,
        "How wide is each godet at the hem?",
        _GODET,
        "10 a hand 18 a forearm 32 an arm 50",
        "+length ins_* hem",
    )
    insert_depth: float = number(
        20,
        "How far up from the hem do the godets reach?",
        _GODET,
        "10 a hand 18 a forearm 32 an arm 50",
        "+length ins_* godet",
    )
    num_inserts: Literal[4, 6, 8, 10, 12] = choice(4, "How many godets go round?", _GODET)
    cuts_distance: float = number(
        5,
        "How much plain hem is there between godets?",
        _GODET,
        "0 none 2 a few fingers 6 a hand 10",
        "+length skirt_* hem",
    )


class PencilSkirt(Model):
    length: float = declare_length(
        0.4, if_.has_skirt_shape("PencilSkirt", include_tiers=False), 0.08
    )
    rise: float = declare_rise(
        if_.exclude_fitted_top(if_.has_skirt_shape("PencilSkirt", include_tiers=False))
    )
    flare: float = number(
        1,
        "How does the outline run from hips to hem?",
        if_.has_skirt_shape("PencilSkirt"),
        "0.6 narrowing sharply 0.8 tapered 0.95 straight 1.1 widening 1.5",
        "+across skirt_front left",
        0.08,
        "hem_width",
    )
    ease: float = declare_ease(if_.has_skirt_shape("PencilSkirt"))
    low_angle: float = number(
        0,
        "Does the hem slant?",
        if_.has_skirt_shape("PencilSkirt"),
        "-30 higher on the wearer's left -5 level 5 higher on the wearer's right 30",
        "+slant skirt_front hem",
    )
    front_slit: float = _declare_slit("at the front", "skirt_front slit")
    back_slit: float = _declare_slit("at the back", "skirt_back slit")
    left_slit: float = _declare_slit("on the wearer's left", "skirt_front left_slit")
    right_slit: float = _declare_slit("on the wearer's right", "skirt_front right_slit")


class TieredSkirt(Model):
    base: Literal["PencilSkirt", "Skirt2", "SkirtCircle", "AsymmSkirtCircle"] = choice(
        "PencilSkirt", "What is the topmost part of the skirt?", _TIERED
    )
    level: Literal["Skirt2", "SkirtCircle", "AsymmSkirtCircle"] = choice(
        "Skirt2", "What are the tiers under it?", _TIERED
    )
    num_levels: Literal[1, 2, 3, 4, 5] = choice(1, "How many tiers hang under it?", _TIERED)
    level_ruffle: float = number(
        1,
        "How much is each tier gathered?",
        _TIERED,
        "1 smooth 1.1 lightly 1.38 thickly 1.7",
        "+hem_width",
    )
    length: float = declare_length(0.5, _TIERED, 0.1)
    rise: float = declare_rise(_TIERED)
    base_length_frac: float = number(
        0.5,
        "Where between hips and hem do the tiers begin?",
        _TIERED,
        "0.05 near the hips 0.35 halfway 0.62 near the hem 0.8",
        "+length skirt_front left",
    )
