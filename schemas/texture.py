"""The print on a garment, in a form that remains valid when the garment is resized.

Positions are in centimetres on a panel that lies face up, with the grain along +y.
"""

from math import radians, sin
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, model_validator

from schemas.base import Model
from schemas.perception import Box

TextureTool = Literal["PickColor", "WeaveTile", "RepeatPattern", "PasteLogo", "ContinuePrint"]
BaseTool = Literal["PickColor", "WeaveTile", "RepeatPattern", "ContinuePrint"]
Zone = Literal["top", "sleeves", "bottom"]
ZONES: tuple[Zone, ...] = get_args(Zone)
TEXTURE_DIRECTORY = "textures"
# A counted repeat of Unicode classes would take every process a tenth of a second to compile.
TexturePath = Annotated[
    str, Field(max_length=185, pattern=rf"^{TEXTURE_DIRECTORY}/[\w-][\w\pN .-]*\.(?i:png|jpe?g)$")
]
Offset = Annotated[float, Field(ge=-1000, le=1000)]
PanelPoint = tuple[Offset, Offset]
MIN_REPEAT_CM = 0.2
MIN_TILE_ANGLE_DEGREES = 20


def has_min_angle(first: complex, second: complex, degrees: float = MIN_TILE_ANGLE_DEGREES) -> bool:
    """Return whether the vectors `first` and `second` are more than `degrees` from parallel."""
    ratio = first / second
    return abs(ratio.imag) > abs(ratio) * sin(radians(degrees))


class Tile(Model):
    """A picture that repeats. `across` and `down` are its top and left sides on the cloth."""

    file: TexturePath
    zones: tuple[Zone, ...] = ZONES
    across: PanelPoint
    down: PanelPoint
    anchor: str = Field("", description="The panel that sets the phase. The others match it.")
    origin: PanelPoint = Field((0, 0), description="A top left corner, on that panel.")

    @model_validator(mode="after")
    def _check_sides(self) -> Self:
        across, down = complex(*self.across), complex(*self.down)
        if min(abs(across), abs(down)) < MIN_REPEAT_CM or not has_min_angle(across, down):
            raise ValueError(
                f"a tile's sides need {MIN_REPEAT_CM} cm each, "
                f"and {MIN_TILE_ANGLE_DEGREES} degrees between"
            )
        return self


class Patch(Model):
    """A picture in one place, on panels that share their coordinates."""

    file: TexturePath
    panels: tuple[str, ...] = Field(min_length=1)
    corner: PanelPoint = Field(
        description="Its top left. The height is from the first panel's top."
    )
    width: float = Field(ge=MIN_REPEAT_CM, le=1000)
    fills: bool = Field(False, description="It is mirrored on to the panels' edges.")


class Texture(Model):
    """Tiles lie over the garment's colour, and patches over the tiles."""

    tiles: tuple[Tile, ...] = Field((), max_length=3)
    patches: tuple[Patch, ...] = Field((), max_length=300)

    @property
    def files(self) -> list[str]:
        return [tile.file for tile in self.tiles] + [patch.file for patch in self.patches]


class TextureRoute(Model):
    """Which tool textures a garment. What is left out is decided from the photo."""

    tool: TextureTool | None = None
    base: BaseTool | None = None  # the tool for the cloth under a logo
    boxes: tuple[Box, ...] = ()  # the bounding box of each logo
    settled: bool = False  # The garment's colour and texture stay as they are.
