"""Results of the tools that write files: Export, Repose and Animate."""

from typing import Annotated

from pydantic import Field

from schemas.results.base import Notices, ToolResult
from schemas.serialization import OMIT_NONE

OutputDirectory = Annotated[str, Field(description="The output directory.")]
FileNames = Annotated[list[str], Field(description="The files written, relative to `folder`.")]


class GarmentSummary(ToolResult):
    """One garment's pattern."""

    pattern: str = Field(description="The path of its A4 PDF, relative to the output directory.")
    pieces: int
    cloth_metres: float
    finished_measurements_cm: dict[str, float]
    limited: list[str] = Field(description="The values that could not be cut as requested.")


class DrapedGarmentSummary(GarmentSummary):
    """One garment's pattern, and the solver's report on its drape."""

    vertices_in_body: int
    faces_through_body: int
    edges_through_body: int
    edges_through_self: int
    edges_through_others: int
    area_ratio: float = Field(description="Worn area over flat area.")
    fallen: bool
    at_rest: bool
    places: dict[str, str] = Field(description="Where most of each count above is.")
    too_small: str | None = Field(description="Where it is stretched more than it can be.")
    crossings_in_pose: int
    texture: str | None = Field(description="The tool that last textured it.")
    valid: bool
    faults: list[str]


class PhotoGarmentSummary(DrapedGarmentSummary):
    """A draped garment that was recovered from a photo."""

    overlap: float | None = Field(description="IoU with its mask; null if the photo has none.")


class ExportSummary(ToolResult):
    """The keys that Export's result and result.json have in common."""

    valid: bool = Field(description="False if any drape has a fault.")
    garments: dict[str, PhotoGarmentSummary | DrapedGarmentSummary | GarmentSummary]
    guessed: Annotated[list[str] | None, OMIT_NONE] = Field(
        None, description="What was assumed or not reproduced. Absent if nothing was draped."
    )


class ExportResult(ExportSummary):
    notices: Notices
    estimated: list[str] = Field(description="The body measurements that nobody took.")
    folder: OutputDirectory
    files: FileNames
    resources: Annotated[str | None, OMIT_NONE] = Field(
        None, description="The URI prefix of the files, if they were written to the store."
    )
    report: Annotated[str | None, OMIT_NONE] = Field(None, description="The URI of report.html.")


class ReposeResult(ToolResult):
    folder: OutputDirectory
    files: FileNames
    crossing_edges: dict[str, int] = Field(description="Intersecting edges, by garment.")
    notices: Notices


class AnimateResult(ToolResult):
    folder: OutputDirectory
    files: FileNames
    notices: Notices
    frames: int
    seconds: float = Field(description="The animation's duration.")
    simulated_frames_a_second: float
    most_crossings_in_1000_edges: float = Field(description="In the worst frame.")
