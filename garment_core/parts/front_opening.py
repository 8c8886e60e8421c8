"""The front edge of a top: closed, hanging open, or fastened with an overlap."""

from dataclasses import dataclass

from garment_core.brief import Brief
from garment_core.geometry.edge import Edge
from garment_core.panel import UNBOUNDED_LEVELS_CM, Pen

MIN_FASTENED_FRACTION = 0.1
END_TOLERANCE_FRACTION = 0.02  # A fastening that stops this near an end reaches that end.
MIN_OVERLAP_CM = 0.1
MIN_EDGE_LENGTH_CM = 0.01


@dataclass(frozen=True)
class FrontOpening:
    """The centre edge of a bodice quarter. The default is a plain seam, as at the back."""

    # The fastened stretch, as fractions of the edge from the neckline (0) to the hem (1).
    fastened_range: tuple[float, float] | None = (0.0, 1.0)
    overlap: float = 0.0  # how far each front reaches past the centre line
    gap_fraction: float = 0.0  # of the neck's width, which is left open
    cutaway_fraction: float = 0.0  # of the hem, which is cut off
    is_openable: bool = False  # whether the wearer can open it

    @classmethod
    def from_brief(cls, brief: Brief, can_shape_hem: bool) -> FrontOpening:
        """Return the opening of a design that opens in front."""
        shirt = brief.design.shirt
        cutaway_fraction = shirt.hem_gap if can_shape_hem else 0.0
        if not shirt.fastened:
            return cls(
                fastened_range=None,
                gap_fraction=shirt.front_gap,
                cutaway_fraction=cutaway_fraction,
                is_openable=True,
            )
        fastened_end = max(shirt.fastened_to, shirt.fastened_from + MIN_FASTENED_FRACTION)
        # The cutaway fades out as the fastening nears the hem.
        cutaway_weight = min(4 * max(0.97 - fastened_end, 0), 1)
        return cls(
            fastened_range=(shirt.fastened_from, fastened_end),
            overlap=shirt.overlap if shirt.overlap > MIN_OVERLAP_CM else 0.0,
            cutaway_fraction=cutaway_fraction * cutaway_weight,
            is_openable=True,
        )

    @property
    def is_closed_at_neck(self) -> bool:
        if self.fastened_range is None:
            return False
        return abs(self.fastened_range[0]) < END_TOLERANCE_FRACTION

    @property
    def is_closed_at_hem(self) -> bool:
        if self.fastened_range is None:
            return False
        return abs(self.fastened_range[1] - 1) < END_TOLERANCE_FRACTION

    def draw_edges(
        self, center_neck: complex, neckline_slope: float, hem_level: float, hem_width: float
    ) -> list[Edge]:
        """Return the edges from `center_neck` down to where the hem starts.

        The fastened stretch is named "centre", and the rest "opening". The top and bottom of an
        overlap are named "lap", and its top continues down `neckline_slope`. The cutaway is a
        fraction of `hem_width`.
        """
        pen = Pen(center_neck)
        front_hem = complex(self.cutaway_fraction * hem_width - self.overlap, hem_level)
        if self.fastened_range is None:
            return pen.to(front_hem, "opening").edges
        if self.overlap:
            lap_drop = min(self.overlap * neckline_slope, 0.8 * (center_neck.imag - hem_level))
            pen.to(center_neck - complex(self.overlap, lap_drop), "lap")
        front_top = pen.at
        height = front_top.imag - hem_level
        top_fastening, bottom_fastening = (
            front_top - 1j * fraction * height for fraction in self.fastened_range
        )
        if abs(top_fastening - front_top) > MIN_EDGE_LENGTH_CM:
            pen.to(top_fastening, "opening")
        if abs(bottom_fastening - front_hem) > MIN_EDGE_LENGTH_CM:
            pen.to(bottom_fastening, "centre").to(front_hem, "opening")
        else:
            pen.to(front_hem, "centre")
        if front_hem.real < -MIN_EDGE_LENGTH_CM:
            pen.to(1j * hem_level, "lap")
        return pen.edges

    def compute_held_levels(self, fastened_edge: Edge) -> tuple[float, float]:
        """Return the lower and upper levels between which the outer front is held to the inner."""
        low, high = UNBOUNDED_LEVELS_CM
        if not self.is_closed_at_hem:
            low = fastened_edge.end.imag
        if not self.is_closed_at_neck:
            high = fastened_edge.start.imag
        return low, high
