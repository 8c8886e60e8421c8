"""The cuff of a sleeve or a trouser leg."""

from typing import Literal

from schemas.base import Model
from schemas.design.ask import ALWAYS, choice, number

_SEWN_ON = ("CuffBand", "CuffSkirt", "CuffBandSkirt")
_FRILL = ALWAYS.having("cuff.type", "CuffSkirt", "CuffBandSkirt")


class Cuff(Model):
    """The group that holds it says what LIMB and PANELS stand for."""

    type: Literal["CuffBand", "CuffSkirt", "CuffBandSkirt", "TurnUp"] | None = choice(
        None, "What finishes the end of the LIMB?", ALWAYS
    )
    top_ruffle: float = number(
        1,
        "How much does the LIMB puff out above its cuff?",
        ALWAYS.having("cuff.type", *_SEWN_ON),
        "1 smooth 1.15 softly gathered 1.7 billowing 3",
        "-length PANELS_cuff* top",
    )
    cuff_len: float = number(
        0.1,
        "How much of the LIMB is cuff?",
        ALWAYS.having("cuff.type", *_SEWN_ON, "TurnUp"),
        "0.03 a narrow trim 0.08 a hand's width 0.2 a quarter 0.35 half or more 0.9",
        "+length PANELS_cuff* left",
    )
    skirt_fraction: float = number(
        0.5,
        "How is the cuff shared between band and frill?",
        ALWAYS.having("cuff.type", "CuffBandSkirt"),
        "0.1 mostly band 0.35 half and half 0.65 mostly frill 0.9",
        "+area PANELS_cuff_skirt*",
    )
    skirt_flare: float = number(
        1.2,
        "How far does the frill spread?",
        _FRILL,
        "1 straight 1.1 a bell 1.5 a wide flounce 2",
        "+area PANELS_cuff_skirt*",
    )
    skirt_ruffle: float = number(
        1,
        "Is the frill gathered where it is sewn on?",
        _FRILL,
        "1 smooth 1.08 rippled 1.3 ruffled 1.5",
        "+length PANELS_cuff_skirt* top",
    )
