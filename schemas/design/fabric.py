"""What a garment is made of, and how its edges and openings are finished."""

from typing import Any, Literal

from pydantic import model_validator

from schemas.base import Model
from schemas.design import conditions as if_
from schemas.design.ask import ALWAYS, choice, number

Preset = Literal[
    "jersey",
    "knit",
    "silk",
    "poplin",
    "linen",
    "denim",
    "wool",
    "leather",
    "padded",
    "fur",
    "garmentcode",
]
PRESET_FIELDS = ("weight", "stretch", "stiffness", "thickness")
# The values of `PRESET_FIELDS`, in the units that `Fabric` states.
PRESETS: dict[Preset, tuple[float, float, float, float]] = {
    "jersey": (170, 0.5, 8, 0.6),
    "knit": (330, 0.25, 22, 2.0),
    "silk": (65, 0.02, 1.8, 0.15),
    "poplin": (120, 0.02, 7.5, 0.25),
    "linen": (185, 0.02, 20, 0.45),
    "denim": (400, 0.03, 55, 0.8),
    "wool": (350, 0.03, 70, 1.2),
    "leather": (750, 0.02, 250, 1.1),
    "padded": (300, 0.02, 190, 14.0),
    "garmentcode": (30, 0.02, 0.1, 0.1),
    "fur": (650, 0.02, 300, 20.0),
}
DEFAULT_FRICTION = 0.5
FRICTION: dict[Preset, float] = {
    "silk": 0.25,
    "padded": 0.35,
    "knit": 0.6,
    "wool": 0.6,
    "leather": 0.7,
}
SURFACES: dict[Preset, tuple[float, float]] = {  # roughness and sheen
    "jersey": (0.9, 0.3),
    "knit": (1.0, 0.5),
    "silk": (0.4, 0.6),
    "poplin": (0.75, 0.15),
    "linen": (0.9, 0.15),
    "denim": (0.9, 0.2),
    "wool": (0.95, 0.4),
    "leather": (0.45, 0.0),
    "padded": (0.55, 0.1),
    "garmentcode": (0.9, 0.2),
    "fur": (1.0, 0.9),
}
MAX_WOVEN_STRETCH = 0.05  # Up to this stretch, cloth needs its full ease.
MIN_NO_EASE_STRETCH = 0.1  # From this stretch, cloth needs no ease.
MIN_KNIT_STRETCH = 2 * MIN_NO_EASE_STRETCH  # No woven cloth stretches this far.
GRAVITY = 9.81  # m/s²
_JERSEY = PRESETS["jersey"]
_OPENING = ALWAYS.where(
    "there is a zip or buttons", lambda values: values["finish.closure"] in ("Zip", "Buttons")
)


class Fabric(Model):
    """Weight in g/m², stretch as a share, flexural rigidity in µN·m and thickness in mm.

    A number that is left out is the preset's.
    """

    preset: Preset = choice("jersey", "What is the cloth?", ALWAYS)
    weight: float = number(
        _JERSEY[0],
        "How heavy is the cloth?",
        ALWAYS,
        "30 sheer 90 shirt weight 220 trouser weight 480 coat weight 1000",
        "-bending_length",
    )
    stretch: float = number(
        _JERSEY[1],
        "Does the cloth stretch over the body?",
        ALWAYS,
        "0 not at all 0.05 slightly 0.1 easily 0.4 like a second skin 0.8",
        "-width",
    )
    stiffness: float = number(
        _JERSEY[2],
        "How does the cloth fold?",
        ALWAYS,
        "0.1 in fine ripples 4 in soft folds 30 in broad folds 125 hardly at all 500",
        "+bending_length",
    )
    thickness: float = number(
        _JERSEY[3],
        "How thick is the cloth?",
        ALWAYS,
        "0.1 thin 0.7 sturdy 1.6 chunky 6 padded 30",
        "+thickness",
    )

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, data: Any) -> Any:
        """Fill the numbers that `data` omits from its preset."""
        if not isinstance(data, dict):
            return data
        preset = str(data.get("preset")).strip().casefold()
        numbers = PRESETS.get(preset, _JERSEY)
        return dict(zip(PRESET_FIELDS, numbers, strict=True)) | data

    @property
    def is_knit(self) -> bool:
        return self.stretch >= MIN_KNIT_STRETCH

    @property
    def friction(self) -> float:
        """The friction coefficient against skin and against other cloth."""
        return FRICTION.get(self.preset, DEFAULT_FRICTION)

    @property
    def bending_length(self) -> float:
        """Peirce's bending length in metres: the cube root of rigidity over weight per area."""
        return float((1e-3 * self.stiffness / (GRAVITY * self.weight)) ** (1 / 3))


class Finish(Model):
    closure: Literal["Zip", "Buttons", "Elastic"] | None = choice(
        None, "What closes the garment, or holds it up?", ALWAYS
    )
    closure_at: Literal["Front", "Back", "Side"] = choice(
        "Back", "Where is the zip or the row of buttons?", _OPENING
    )
    neckline: Literal["Facing", "Binding"] | None = choice(
        None, "What finishes a neckline that has no collar?", if_.TOP
    )
    armholes: Literal["Facing", "Binding"] | None = choice(
        None, "What finishes an armhole that has no sleeve?", if_.HALF_COVERED
    )
    ease: float = number(
        4,
        "At its closest, how much room does it leave to move in?",
        ALWAYS.where(
            "the cloth does not stretch",
            lambda values: float(values["fabric.stretch"] or 0) < MIN_NO_EASE_STRETCH,
        ),
        "0 none 2 enough to breathe 6 plenty 10",
        "+width",
    )
