"""Results of Swatch and of the tools that texture a garment."""

from pydantic import Field

from schemas.results.base import ToolResult
from schemas.texture import TextureTool, Zone


class RepeatMeasurement(ToolResult):
    periods_cm: list[float]
    angles: list[int] = Field(description="Degrees from level.")
    strength: float


class SwatchResult(ToolResult):
    tool: TextureTool = Field(description="The tool that suits the garment.")
    color: str
    spread: float = Field(description="The mean CIELAB distance of the pixels from that colour.")
    share_seen: float = Field(description="The fraction of the cloth that some view shows.")
    repeat: RepeatMeasurement | None
    chances: dict[TextureTool, float] = Field(description="Probabilities, the highest first.")


class PickColorResult(ToolResult):
    colors: dict[str, str] = Field(description="#rrggbb, by garment.")


class TileSummary(ToolResult):
    zones: list[Zone]
    cm: list[float] = Field(description="The lengths of the tile's two sides.")


class TextureResult(ToolResult):
    """The outcome of WeaveTile, RepeatPattern, PasteLogo or ContinuePrint."""

    color: str
    tiles: list[TileSummary]
    patches_on: list[str] = Field(description="The first panel of each patch.")
