"""The trunk of a top: its fit, shoulders, front and hem."""

from typing import Literal

from schemas.base import Model
from schemas.design import conditions as if_
from schemas.design.ask import choice, number

_FASTENED = if_.OPEN.where("the front is fastened", lambda values: values["shirt.fastened"])
_HEM_BAND = if_.HEM.where("the hem has a band", lambda values: values["hem.band"])
_PLAIN_HEM = if_.HEM.where(
    "a straight top has a free, plain hem", lambda values: not values["hem.band"]
)


class ShirtSide(Model):
    """What the two sides of a top may have differently."""

    strapless: bool = choice(False, "Is the shoulder bare, with no strap?", if_.FITTED)
    width: float = number(
        1.05,
        "How does the top sit at the chest?",
        if_.SIDE_SEAMS,
        "1 close 1.07 easy 1.18 loose 1.35 oversized 1.6",
        "+width",
        0.07,
        "width",
    )
    flare: float = number(
        1,
        "How does the outline run from chest to hem?",
        if_.SIDE_SEAMS,
        "0.7 tapered 0.93 straight 1.1 A-line 1.5 swinging wide 2.4",
        "+hem_width",
        0.08,
        "hem_width",
    )


class Shirt(ShirtSide):
    length: float = number(
        1.2,
        "Where does the top end?",
        if_.STRAIGHT,
        "0.4 on the ribs|above the waist 0.75 at the waist 1.15 at the hips 1.8 "
        "past the seat|on the thigh 2.27 at the knee 2.72 on the calf|below the knee 3.7",
        "-bottom_edge",
        0.08,
        "bottom_edge",
    )
    waist: float = number(
        0,
        "How far do the side seams curve in at the waist?",
        if_.SIDE_SEAMS,
        "0 not at all 0.1 gently 0.45 tailored 0.8 close to the body 1",
        "-area *torso",
        0.35,
    )
    shoulders: Literal["Straps", "Halter", "Bib", "OffShoulder", "Cape"] | None = choice(
        None, "Has the top something in place of ordinary shoulders?", if_.HALF_COVERED
    )
    strap_width: float = number(
        1,
        "How wide is each strap?",
        if_.HALF_COVERED.having("shirt.shoulders", "Straps", "Halter", "Bib"),
        "0.6 spaghetti 1.4 a finger 2.6 two fingers 4.4 wide 7",
        "+length *_strap_f foot",
    )
    openfront: bool = choice(False, "Does the front open from top to bottom?", if_.MAY_HAVE_COLLAR)
    fastened: bool = choice(False, "Is any of the front buttoned, zipped or tied shut?", if_.OPEN)
    fastened_from: float = number(
        0,
        "Where does the fastening begin?",
        _FASTENED,
        "0 at the neckline 0.03 a button or two lower 0.3 halfway down 0.7",
        "-level right_ftorso centre",
    )
    fastened_to: float = number(
        1,
        "Where does the fastening end?",
        _FASTENED,
        "0.1 near the top 0.35 halfway down 0.65 short of the hem 0.97 at the hem 1",
        "-level right_ftorso centre",
    )
    overlap: float = number(
        0,
        "How far does one front lie over the other?",
        _FASTENED,
        "0 edge to edge 0.15 one row of buttons 3.5 double-breasted 9 wrapped across 16",
        "+area *_ftorso",
    )
    front_gap: float = number(
        0.3,
        "How far apart are the fronts below the neckline?",
        if_.OPEN.where("the front hangs open", lambda values: not values["shirt.fastened"]),
        "0 touching 0.15 a hand's width 0.6 as wide as the neck 1",
        "+across right_ftorso opening",
        0.25,
    )
    hem_gap: float = number(
        0.1,
        "How far do the fronts part at the hem?",
        if_.OPEN.where(
            "an open, straight front is unfastened at a free hem",
            lambda values: (
                if_.HEM.predicate(values)
                and not (
                    values["shirt.fastened"] and float(values["shirt.fastened_to"] or 0) >= 0.97
                )
            ),
        ),
        "0 meeting 0.08 a little 0.3 cut well away 0.7",
        "-length right_ftorso hem",
        0.12,
    )


class Hem(Model):
    band: bool = choice(False, "Does the top end in a band, such as ribbing?", if_.HEM)
    band_depth: float = number(
        5,
        "How deep is the hem band?",
        _HEM_BAND,
        "2 a finger or two 4 three fingers 7 a hand 12",
        "+length right_hem_f side",
    )
    band_fit: float = number(
        0.9,
        "How much does the band draw the hem in?",
        _HEM_BAND,
        "0.6 strongly 0.8 a little 0.96 not at all 1",
        "+hem_width",
    )
    curve: float = number(
        0,
        "How far does the hem rise at the sides?",
        _PLAIN_HEM,
        "0 level 1.5 gently curved 6 a deep shirt tail 14",
        "+level right_ftorso side",
    )
    tail: float = number(
        0,
        "How much longer is the back than the front?",
        _PLAIN_HEM,
        "0 the same 2 a little longer 12 a long tail 45",
        "+area *_btorso",
    )
