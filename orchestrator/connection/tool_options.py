"""The arguments of Open and Export that come from the command line."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class OpenOptions:
    height: str | None = None  # with its unit, as the user typed it
    body: Path | None = None  # the wearer's measurements or mesh
    photo_body: Path | None = None  # those of the person in the photo
    fabric: str | None = None  # the name of a preset


@dataclass(frozen=True)
class ExportOptions:
    """Each length is a number of centimeters, text with a unit, or None for the default."""

    quality: Literal["patterns", "preview", "final"]
    allowance: str | float | None = None
    hem: str | float | None = None
    cloth_width: str | float | None = None
