"""Necklines and collars."""

from typing import Any, Literal

from schemas.base import Model
from schemas.design import conditions as if_
from schemas.design.ask import Condition, ParameterValues, choice, number

Neckline = Literal[
    "CircleNeckHalf", "RoundNeckHalf", "VNeckHalf", "SquareNeckHalf",
    "TrapezoidNeckHalf", "CurvyNeckHalf", "CircleArcNeckHalf", "Bezier2NeckHalf",
]  # fmt: skip
CollarStyle = Literal[
    "Turtle", "Stand", "ShirtCollar", "FlatCollar",
    "SimpleLapel", "NotchedLapel", "ShawlLapel", "Hood2Panels",
]  # fmt: skip


def _is_not_plain_halter(values: ParameterValues) -> bool:
    """Return False for a symmetric halter. A halter on one shoulder is drafted as a strap."""
    return values["shirt.shoulders"] != "Halter" or bool(values["left.enable_asym"])


# The collars that are not listed here force a neckline shape.
_FRONT = if_.has_collar(None, "Stand", "ShirtCollar", "SimpleLapel")
_BACK = if_.has_collar(None, "Stand", "ShirtCollar").where(
    "the collar is absent, Stand or ShirtCollar, and the top is no plain halter",
    _is_not_plain_halter,
)
_FRONT_CURVE = if_.has_collar(None, "Stand", "ShirtCollar")
_HOOD = if_.has_collar("Hood2Panels")


# In these declarations, `side` is "f" for the front neckline and "b" for the back.


def _declare_angle(condition: Condition, side: str) -> Any:
    return number(
        95,
        "How slanted are the sides of the neckline, or how deep is its arc?",
        condition.having(f"collar.{side}_collar", "TrapezoidNeckHalf", "CircleArcNeckHalf"),
        "70 spreading or shallow 84 upright or middling 97 narrowing or deep 110",
        f"+leaning right_{side}torso neck",
    )


def _declare_peak(condition: Condition, side: str, default: float) -> Any:
    return number(
        default,
        "Where does the neckline bend most?",
        condition.having(f"collar.{side}_collar", "Bezier2NeckHalf"),
        "0.05 near the shoulder 0.35 midway 0.65 near the centre 0.95",
        f"+peak right_{side}torso neck",
    )


def _declare_bow(condition: Condition, side: str, default: float) -> Any:
    return number(
        default,
        "How far does the neckline bow from a plain V?",
        condition.having(f"collar.{side}_collar", "Bezier2NeckHalf"),
        "0.05 hardly 0.2 clearly 0.55 deeply 0.95",
        f"+length right_{side}torso neck",
    )


def _declare_flip(condition: Condition, side: str) -> Any:
    curved_shapes = ("CurvyNeckHalf", "CircleArcNeckHalf", "Bezier2NeckHalf")
    return choice(
        False,
        "Does the neckline's curve bulge into the opening?",
        condition.having(f"collar.{side}_collar", *curved_shapes),
    )


class CollarSide(Model):
    """What the two sides of a neckline may have differently."""

    f_collar: Neckline = choice("CircleNeckHalf", "What shape is the front neckline?", _FRONT)
    b_collar: Neckline = choice("CircleNeckHalf", "What shape is the back neckline?", _BACK)
    width: float = number(
        0.2,
        "Where does the neckline, or the strap, cross the shoulder?",
        if_.NECKLINE.where(
            "the top rests on the shoulders, and is no plain halter", _is_not_plain_halter
        ),
        "-0.5 tight to the neck -0.15 at the base of the neck 0.2 mid-shoulder 0.65 near the tip 1",
        "+neck_width",
        0.2,
        "neck_width",
    )
    fc_angle: float = _declare_angle(_FRONT, "f")
    bc_angle: float = _declare_angle(_BACK, "b")
    f_bezier_x: float = _declare_peak(_FRONT_CURVE, "f", 0.3)
    f_bezier_y: float = _declare_bow(_FRONT_CURVE, "f", 0.55)
    b_bezier_x: float = _declare_peak(_BACK, "b", 0.15)
    b_bezier_y: float = _declare_bow(_BACK, "b", 0.1)
    f_flip_curve: bool = _declare_flip(_FRONT, "f")
    b_flip_curve: bool = _declare_flip(_BACK, "b")


class CollarPiece(Model):
    style: CollarStyle | None = choice(None, "What is sewn to the neckline?", if_.MAY_HAVE_COLLAR)
    depth: float = number(
        7,
        "How tall is the collar, or how wide is the lapel?",
        if_.has_collar(
            "Turtle", "Stand", "ShirtCollar", "FlatCollar", "SimpleLapel", "NotchedLapel",
            "ShawlLapel",
        ),
        "2 a finger or two 3.5 three fingers 6 four fingers 9 a hand or more 12",
        "+area *_collar*",
    )  # fmt: skip
    lapel_standing: bool = choice(
        False, "Does the collar stand up behind the neck?", if_.has_collar("SimpleLapel")
    )
    hood_up: bool = choice(False, "Is the hood worn on the head?", _HOOD)
    hood_depth: float = number(
        1,
        "How far back does the hood reach?",
        _HOOD,
        "1 close to the skull 1.3 roomy 1.65 deep 2",
        "+area *_hood",
    )
    hood_length: float = number(
        1,
        "How tall is the hood?",
        _HOOD,
        "1 just over the crown 1.15 slack on top 1.32 drooping 1.5",
        "+area *_hood",
    )


class Collar(CollarSide):
    fc_depth: float = number(
        0.4,
        "How low is the neckline in front?",
        if_.TOP,
        "-0.3 at the collarbones 0.15 on the upper chest 0.55 at the bust 1.05 near the waist 2",
        "+neck_depth",
        0.15,
        "neck_depth",
    )
    bc_depth: float = number(
        0,
        "How low is the neckline behind?",
        if_.TOP,
        "-0.4 at the nape -0.1 on the upper back 0.4 at the shoulder blades 0.95 backless 2",
        "-level right_btorso centre",
    )
    component: CollarPiece = CollarPiece()
