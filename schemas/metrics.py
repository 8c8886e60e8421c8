"""Metrics of a drape: its sizes, its overlap with the photo, and its physical validity."""

from typing import Literal, get_args

from pydantic import Field

from schemas.base import Model

# The sizes that are measured both on the photo's mask and on the drape.
Channel = Literal[
    "top_edge", "bottom_edge", "sleeve_end", "neck_depth",
    "width", "hem_width", "sleeve_width", "neck_width",
]  # fmt: skip
CHANNELS: tuple[Channel, ...] = get_args(Channel)
Sizes = dict[Channel, float]
Quality = Literal["preview", "final"]
# The limits of a valid drape's area divided by its flat area. Set by inspection.
MIN_AREA_RATIO = 0.9
MAX_AREA_RATIO = 1.3


class SizeComparison(Model):
    """One channel, in percent of body height."""

    ours: float | Literal["unobserved"]
    target: float | Literal["unobserved"]
    gap: float | None = Field(description="Ours minus the target's.")
    drafted: float = Field(description="The same size, read off the flat pattern.")


class AppliedLimit(Model):
    """A size that was not cut as asked, because values conflict."""

    parameter: str
    asked: float = Field(description="Centimetres of the quantity.")
    cut: float = Field(description="Centimetres of the quantity.")
    reason: str
    # The default is for stored limits that have no quantity.
    quantity: str | None = Field(
        "a length that it controls",
        description="The length that was limited. Null if that is the parameter's own value.",
    )

    def __str__(self) -> str:
        if self.quantity is None:
            change = f"from {self.asked:g} to {self.cut:g} cm"
            return f"{self.parameter} was limited {change} {self.reason}."
        change = f"{self.quantity} went from {self.asked:g} to {self.cut:g} cm"
        return f"{self.parameter} was limited {self.reason}: {change}."


class DrapeReport(Model):
    """The solver's report on one garment, in the rest pose."""

    vertices_in_body: int
    faces_through_body: int = Field(description="Triangles that cut deep through a limb.")
    edges_through_body: int = 0
    edges_through_self: int = 0
    edges_through_others: int = 0
    area_ratio: float = Field(description="Worn area over flat area.")
    fallen: bool
    at_rest: bool
    places: dict[str, str] = Field({}, description="Where most of each count above is.")
    too_small: str | None = Field(None, description="Where it is stretched more than it can be.")
    crossings_in_pose: int = 0

    @property
    def has_valid_area(self) -> bool:
        return MIN_AREA_RATIO <= self.area_ratio <= MAX_AREA_RATIO

    @property
    def is_wearable(self) -> bool:
        """Whether the garment sits on the body, outside it, with a valid area.

        Intersecting edges are tolerated, as refinement removes them.
        """
        penetrates_body = self.vertices_in_body or self.faces_through_body
        return not penetrates_body and not self.fallen and self.has_valid_area

    @property
    def faults(self) -> list[str]:
        """A description of each defect. The list is empty for a valid drape."""
        descriptions = [
            f"{getattr(self, field_name)} {field_name.replace('_', ' ')}, mostly at {location}"
            for field_name, location in self.places.items()
        ]
        if self.fallen:
            descriptions.append("it fell off")
        if not self.has_valid_area:
            descriptions.append(f"it has {self.area_ratio} times its flat area")
        if not self.at_rest:
            descriptions.append("it did not come to rest")
        return descriptions


class GarmentMetrics(Model):
    overlap: float | None = Field(
        description="IoU with the garment in the photo, where that is known."
    )
    share: float = Field(1.0, description="Its part of all the cloth that the photo shows.")
    sizes: dict[Channel, SizeComparison]
    physics: DrapeReport
    limited: tuple[AppliedLimit, ...] = ()
