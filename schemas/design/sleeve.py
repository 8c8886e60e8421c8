"""Armholes and sleeves."""

from typing import Literal

from schemas.base import Model
from schemas.design import conditions as if_
from schemas.design.ask import GroupScope, choice, declare_group, number
from schemas.design.cuff import Cuff


class Sleeve(Model):
    sleeveless: bool = choice(True, "Is the arm without a sleeve?", if_.MAY_HAVE_SLEEVES)
    raglan: bool = choice(
        False, "Does the sleeve's seam run from the armpit to the neck?", if_.WHOLE_SLEEVES
    )
    armhole_shape: Literal["ArmholeCurve", "ArmholeSquare", "ArmholeAngle"] = choice(
        "ArmholeCurve", "What shape is the empty armhole?", if_.SLEEVELESS
    )
    smoothing_coeff: float = number(
        0.25,
        "How sharp is the armhole's corner?",
        if_.SLEEVELESS.having("sleeve.armhole_shape", "ArmholeAngle"),
        "0.1 nearly square 0.2 blunt 0.3 nearly straight 0.4",
        "-length right_ftorso armhole",
    )
    connecting_width: float = number(
        0.2,
        "How low does the armhole, or the side of a strapless top, reach?",
        if_.TOP.where(
            "there is a top, other than a cape or a bib",
            lambda values: (
                not (
                    if_.CAPE.predicate(values)
                    or (if_.COVERED.predicate(values) and values["shirt.shoulders"] == "Bib")
                )
            ),
        ),
        "0 close under the arm 0.3 at the bust 0.7 on the ribs 1.3 near the waist 2",
        "+armhole_depth",
        0.2,
        "sleeve_width",
    )
    drop: float = number(
        0,
        "Where does the shoulder seam end?",
        if_.SHOULDER_TIPS,
        "-4 short of the shoulder tip -1.5 at the shoulder tip 1.5 just past it 6 down the arm 14",
        "+length right_ftorso shoulder",
    )
    length: float = number(
        0.3,
        "Where does the sleeve end?",
        if_.SLEEVES,
        "0.05 near the shoulder 0.15 on the upper arm 0.36 at the elbow 0.6 on the forearm 0.85 "
        "at the wrist 1.15",
        "+sleeve_end",
        0.08,
        "sleeve_end",
    )
    width: float = number(
        1,
        "How full is the middle of the sleeve?",
        if_.SLEEVES,
        "0.75 hugging the arm 0.93 straight 1.1 full 1.4 ballooning 1.8",
        "+area right_sleeve*",
    )
    end_width: float = number(
        1,
        "How wide is the sleeve's end beside its top?",
        if_.SLEEVES,
        "0.2 tight 0.55 tapered 0.88 straight 1.15 flared 2",
        "+length right_sleeve* hem",
        0.17,
    )
    sleeve_angle: float = number(
        10,
        "How does the sleeve leave the shoulder?",
        if_.SLEEVES,
        "10 standing out 28 sloping 40 hanging close 50",
        "-sleeve_width",
    )
    opening_dir_mix: float = number(
        0.1,
        "How does the sleeve meet the body under the arm?",
        if_.SLEEVES,
        "-0.9 with cloth to spare -0.3 plainly 0.35 closely 0.8",
        "-area right_sleeve*",
    )
    standing_shoulder: bool = choice(False, "Is the shoulder squared, as by a pad?", if_.SET_IN)
    standing_shoulder_len: float = number(
        5,
        "How far does the squared shoulder jut out?",
        if_.SET_IN.having("sleeve.standing_shoulder", True),
        "4 slightly 6 clearly 8 far 10",
        "+area right_sleeve*",
    )
    connect_ruffle: float = number(
        1,
        "Is the sleeve's head gathered into a puff?",
        if_.SET_IN,
        "1 smooth 1.08 lightly gathered 1.4 puffed 2",
        "+length right_sleeve* armhole",
    )
    cap_ease: float = number(
        0,
        "How round is the sleeve's head?",
        if_.SET_IN,
        "0 flat like a T-shirt's 0.015 soft like a blouse's 0.05 rolled like a suit's 0.09",
        "+length right_sleeve* armhole",
    )
    cuff: Cuff = declare_group(
        Cuff(), GroupScope(if_.SLEEVES, "sleeve.", {"LIMB": "sleeve", "PANELS": "sl_right"})
    )
