"""Trousers and waistbands."""

from schemas.base import Model
from schemas.design import conditions as if_
from schemas.design import skirts
from schemas.design.ask import GroupScope, declare_group, number
from schemas.design.cuff import Cuff

_PANTS = if_.bottom("Pants")


class Waistband(Model):
    waist: float = number(
        1,
        "How does the waistband sit?",
        if_.BAND,
        "1 snug 1.08 easy 1.35 standing off the body 2",
        "+area wb_*",
    )
    width: float = number(
        0.2,
        "How deep is the waistband?",
        if_.BAND,
        "0.1 two fingers 0.23 a hand's width 0.5 a yoke down to the hips 1",
        "+length wb_front left",
    )


class Pants(Model):
    length: float = skirts.declare_length(0.3, _PANTS, 0.1)
    rise: float = skirts.declare_rise(if_.exclude_fitted_top(_PANTS))
    ease: float = skirts.declare_ease(_PANTS)
    width: float = number(
        1,
        "How roomy are the thighs?",
        _PANTS,
        "0.7 skin-tight 0.92 close 1.15 roomy 1.45 baggy 1.8",
        "+area pant_b_*",
    )
    knee: float = number(
        1,
        "How does the middle of the leg sit?",
        _PANTS,
        "0.55 hugging the knee 0.8 slim 0.94 straight 1.08 barrel-shaped 1.3",
        "+area pant_?_?",
        0.1,
    )
    flare: float = number(
        1,
        "How wide is the leg at the hem?",
        _PANTS,
        "0.3 hugging the ankle 0.48 tapered 0.66 straight 0.88 wide 1.2 sweeping 1.7",
        "+hem_width",
        0.12,
        "hem_width",
    )
    drop: float = number(
        0,
        "How low does the crotch hang?",
        _PANTS,
        "0 close to the body 3 a hand lower 12 halfway to the knee 22",
        "+length pant_f_r centre",
    )
    pleat: float = number(
        0,
        "Is the front pleated at the waist?",
        _PANTS,
        "0 flat 0.5 a shallow pleat 3.5 a deep pleat 7",
        "+area pant_f_*",
    )
    cuff: Cuff = declare_group(
        Cuff(), GroupScope(_PANTS, "pants.", {"LIMB": "leg", "PANELS": "pant_r"})
    )
