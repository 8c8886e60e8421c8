"""The block of a top: one quarter of the trunk, before its armhole and neckline are cut."""

from dataclasses import dataclass
from math import radians, sqrt, tan

import numpy as np

from garment_core.brief import MIN_HEM_LEVEL_CM, Brief
from garment_core.geometry.edge import Edge
from garment_core.geometry.outline import MIN_DART_WIDTH_CM
from garment_core.roles import Face
from schemas.body import Measurements
from schemas.design import Design

MIN_SIDE_LENGTH_CM = 14.0  # from the shoulder line to the hem
MIN_BUST_CLEARANCE_CM = 5  # from the bust line to the waist, and to the back's shoulder line
# The fractions of the design's ease that a woven top must have.
CHEST_EASE_FRACTION = 1
WAIST_EASE_FRACTION = 0.25
HEM_EASE_FRACTION = 0.5

# GarmentCode's division of a fitted bodice's waist intake between darts and side seam.
FRONT_DART_INTAKE_FRACTION = 2 / 3
BACK_SIDE_INTAKE_DIVISOR = 6

MAX_BACK_DART_ONLY_INTAKE_CM = 3.7  # Darts alone take a smaller intake at the back.

MAX_WAIST_SHAPING_CM = 4.0  # of a straight top's side seam. More would need darts.
WAIST_POSITION_RANGE = (0.45, 0.75)  # of the deepest point, as fractions of the side seam
# A cubic curve departs from its chord by at most 4/9 of the offset of one control point.
CONTROL_OFFSET_RATIO = 9 / 4
MIN_RELATIVE_SHAPING = 1e-4  # of the seam's length. A seam with less is left straight.


@dataclass(frozen=True)
class BodiceBlock:
    """The left front or left back of a top, with y as the level at which the cloth is worn."""

    face: Face
    shoulder_slope: float  # the rise of the shoulder line for each cm towards the centre
    center_hem: complex
    # From the hem up to the shoulder line. If there are four, a bust dart opens between the middle
    # two.
    side_points: tuple[complex, ...]
    waist_width: float | None = None  # the hem's length once darts have taken it in, if it has any

    @property
    def is_front(self) -> bool:
        return self.face is Face.FRONT

    @property
    def shoulder_corner(self) -> complex:
        """Where the side meets the shoulder line. Neckline depths are measured from its level."""
        return self.side_points[-1]

    @property
    def side_slope(self) -> float:
        """How far the top segment of the side moves outwards for each cm downwards."""
        lower_point, corner = self.side_points[-2:]
        return (lower_point - corner).real / (corner - lower_point).imag

    @property
    def chest_width(self) -> float:
        """The width at the bust line of a fitted block, or at the top of a straight one."""
        return self.side_points[-2].real if self.waist_width else self.shoulder_corner.real

    @property
    def finished_hem_width(self) -> float:
        return self.waist_width or self.side_points[0].real

    def locate_shoulder_point(self, x: float) -> complex:
        """Return the point of the shoulder line at `x`."""
        corner = self.shoulder_corner
        return complex(x, corner.imag + self.shoulder_slope * (corner.real - x))

    def locate_side_point(self, level: float) -> complex:
        """Return the point at `level` on the line through the top segment of the side."""
        corner = self.shoulder_corner
        return complex(corner.real + self.side_slope * (corner.imag - level), level)


def compute_bust_depth(body: Measurements) -> float:
    """Return the distance from the shoulder line down to the bust, along the cloth."""
    return (2 * body.vert_bust_line + body.bust_line) / 3


def get_bust_level(body: Measurements) -> float:
    """Return y of the bust line on a top's panels."""
    return body.waist_level + max(body.waist_line - compute_bust_depth(body), MIN_BUST_CLEARANCE_CM)


def has_free_hem(design: Design) -> bool:
    """Return whether neither a waistband nor a bottom is sewn below the top."""
    return design.meta.bottom is None and design.meta.wb is None


def is_cape(design: Design) -> bool:
    return (
        design.shirt.shoulders == "Cape" and design.meta.upper == "Shirt" and has_free_hem(design)
    )


def compute_hem_level(brief: Brief, max_level: float) -> float:
    """Return the level at which a top ends. Trousers that are sewn to it set `max_level`."""
    body = brief.body
    if brief.design.meta.upper == "FittedShirt":
        return body.waist_level
    corner_level = _compute_back_corner_level(brief)
    length = brief.limit(
        "shirt.length",
        brief.design.shirt.length * body.waist_line,
        "to reach the trousers",
        low=corner_level - max_level,
        quantity="the length at the side",
    )
    length = brief.limit(
        "shirt.length",
        length,
        "to stay between armhole and floor",
        low=MIN_SIDE_LENGTH_CM,
        high=corner_level - MIN_HEM_LEVEL_CM,
        quantity="the length at the side",
    )
    return corner_level - length


def compute_side_length(brief: Brief, hem_level: float) -> float:
    """Return the height of a straight back block's side, from `hem_level` to the shoulder line."""
    return _compute_back_corner_level(brief) - hem_level


def draft_straight_blocks(
    brief: Brief, hem_level: float, side_length: float
) -> tuple[BodiceBlock, BodiceBlock]:
    """Return the front and back of a top without darts. `side_length` is that of the back."""
    body = brief.body
    chest_girth = _compute_chest_girth(brief)
    hem_girth = _compute_hem_girth(brief, chest_girth, hem_level, side_length)
    shoulder_slope = tan(radians(body.shoulder_incl))

    def draft_block(face: Face, body_width: float, corner_level: float) -> BodiceBlock:
        girth_fraction = body_width / body.bust / 2
        side_hem = complex(girth_fraction * hem_girth, hem_level)
        shoulder_corner = complex(girth_fraction * chest_girth, corner_level)
        return BodiceBlock(face, shoulder_slope, 1j * hem_level, (side_hem, shoulder_corner))

    back_corner_level = hem_level + side_length
    # The front is wider, so its side meets the sloping shoulder line lower down.
    front_corner_level = back_corner_level - shoulder_slope * (body.bust / 2 - body.back_width)
    return (
        draft_block(Face.FRONT, body.bust - body.back_width, front_corner_level),
        draft_block(Face.BACK, body.back_width, back_corner_level),
    )


def _compute_hem_girth(
    brief: Brief, chest_girth: float, hem_level: float, side_length: float
) -> float:
    """Return the girth of a straight top at its hem, enlarged if the body would not fit."""
    body, design = brief.body, brief.design
    if is_cape(design):
        return chest_girth
    fit_level = hem_level if has_free_hem(design) else max(hem_level, body.waist_level)
    min_girth = brief.compute_min_girth(brief.interpolate_body_girth(fit_level), HEM_EASE_FRACTION)
    # The straight side seam must already clear the hips and the waist where it passes them.
    for level in (body.hip_level, body.waist_level):
        if has_free_hem(design) and hem_level < level:
            girth = brief.compute_min_girth(brief.interpolate_body_girth(level), HEM_EASE_FRACTION)
            corner_to_level = hem_level + side_length - level
            extrapolated_girth = chest_girth + (girth - chest_girth) * side_length / corner_to_level
            min_girth = max(min_girth, extrapolated_girth)
    return brief.limit(
        "shirt.flare",
        design.shirt.flare * chest_girth,
        "to fit the body",
        low=min_girth,
        quantity="the girth at the hem",
    )


def draft_fitted_blocks(brief: Brief) -> tuple[BodiceBlock, BodiceBlock]:
    """Return the front and back of a darted bodice that ends at the waist."""
    body = brief.body
    chest_scale = max(1, brief.compute_min_girth(body.bust, CHEST_EASE_FRACTION) / body.bust)
    waist_scale = max(1, brief.compute_min_girth(body.waist, WAIST_EASE_FRACTION) / body.waist)
    return (
        _draft_fitted_front(body, chest_scale, waist_scale),
        _draft_fitted_back(body, chest_scale, waist_scale),
    )


def _draft_fitted_front(body: Measurements, chest_scale: float, waist_scale: float) -> BodiceBlock:
    """Return a front that is longer than the back by the width of its bust dart."""
    bust_dart_width = max(body.waist_over_bust_line - body.waist_line, 0)
    hem_level = body.waist_level - bust_dart_width
    bust_level = get_bust_level(body)
    bust_width = chest_scale * (body.bust - body.back_width) / 2
    waist_width = waist_scale * (body.waist - body.waist_back_width) / 2
    dart_intake = max(FRONT_DART_INTAKE_FRACTION * (bust_width - waist_width), 0)
    corner_x = min(body.shoulder_w / 2, bust_width)

    side_points = [complex(waist_width + dart_intake, hem_level)]
    if bust_dart_width >= MIN_DART_WIDTH_CM:
        side_points.append(complex(bust_width, bust_level - bust_dart_width))
    side_points.append(complex(bust_width, bust_level))
    side_points.append(complex(corner_x, _compute_shoulder_level(body, corner_x)))
    shoulder_slope = tan(radians(body.shoulder_incl))
    return BodiceBlock(Face.FRONT, shoulder_slope, 1j * hem_level, tuple(side_points), waist_width)


def _draft_fitted_back(body: Measurements, chest_scale: float, waist_scale: float) -> BodiceBlock:
    """Return a back whose side seam takes a sixth of a large waist intake, and darts the rest."""
    bust_level = get_bust_level(body)
    bust_width = chest_scale * body.back_width / 2
    waist_width = waist_scale * body.waist_back_width / 2
    intake = bust_width - waist_width
    side_intake = min(
        intake / BACK_SIDE_INTAKE_DIVISOR, max(2 * (intake - MAX_BACK_DART_ONLY_INTAKE_CM), 0)
    )
    hem_width = bust_width - side_intake if bust_width > waist_width else waist_width
    corner_level = max(
        _compute_shoulder_level(body, bust_width), bust_level + MIN_BUST_CLEARANCE_CM
    )
    side_points = (
        complex(hem_width, body.waist_level),
        complex(bust_width, bust_level),
        complex(bust_width, corner_level),
    )
    shoulder_slope = tan(radians(body.shoulder_incl))
    center_hem = 1j * (body.waist_level + shoulder_slope * bust_width / 4)  # as in GarmentCode
    return BodiceBlock(Face.BACK, shoulder_slope, center_hem, side_points, waist_width)


def true_side_seams(
    front: BodiceBlock, back: BodiceBlock, underarm_level: float, hem_lift: float
) -> list[list[complex]]:
    """Return the points of the front and back side seams, from the hem up to `underarm_level`.

    The hem corners are raised by `hem_lift`, and then moved vertically to make the seams equally
    long.
    """
    seams = []
    for block in (front, back):
        points = [*block.side_points[:-1], block.locate_side_point(underarm_level)]
        if hem_lift:
            points[0] = block.locate_side_point(points[0].imag + hem_lift)
        seams.append(points)
    # Each seam has a lower segment, which is adjusted, and perhaps an upper one above the bust.
    lower_segments = [points[1] - points[0] for points in seams]
    upper_lengths = [abs(points[-1] - points[-2]) if len(points) > 2 else 0.0 for points in seams]
    mean_length = (sum(map(abs, lower_segments)) + sum(upper_lengths)) / 2
    min_lengths = [  # A lower segment must still rise by 1 cm.
        upper_length + abs(complex(lower.real, 1))
        for lower, upper_length in zip(lower_segments, upper_lengths, strict=True)
    ]
    seam_length = max(mean_length, *min_lengths)
    for points, lower, upper_length in zip(seams, lower_segments, upper_lengths, strict=True):
        lower_height = sqrt((seam_length - upper_length) ** 2 - lower.real**2)
        points[0] += 1j * (lower.imag - lower_height)
    return seams


def compute_waist_shaping(
    brief: Brief, side_seams: list[list[complex]], neck_x: float
) -> tuple[complex, ...]:
    """Return the controls that curve a straight top's side seams in at the waist, or none.

    They are for `Edge.from_relative_controls`. The front and the back take the same, and so stay
    equally long. The curve leaves the hem as the straight seam would, clears the body, and stays
    outside the neck point, which is at `neck_x`.
    """
    design = brief.design
    if design.meta.upper != "Shirt" or not design.shirt.waist or not side_seams[0]:
        return ()
    side_hem, underarm = side_seams[1]
    seam_vector = underarm - side_hem
    hem_to_waist = brief.body.waist_level - side_hem.imag
    waist_position = float(np.clip(hem_to_waist / seam_vector.imag, *WAIST_POSITION_RANGE))
    # With its controls at these fractions of the seam, the curve is deepest at the waist.
    first_control = waist_position / 2
    second_control = 2 * waist_position - 2 / 3
    unit_curve = Edge.from_relative_controls(
        0j, 1 + 0j, "", first_control, complex(second_control, CONTROL_OFFSET_RATIO)
    )
    samples = unit_curve.polyline[8:-3:4]  # The curve has no depth near its ends.

    points = np.array(side_seams)  # (front and back, hem and underarm)
    widths = points.real[:, :1] + np.diff(points.real) * samples.real  # (2, samples)
    levels = (side_hem + samples.real * seam_vector).imag
    min_girths = np.array(
        [
            brief.compute_min_girth(brief.interpolate_body_girth(level), CHEST_EASE_FRACTION)
            for level in levels
        ]
    )
    clearances = np.minimum((2 * widths.sum(0) - min_girths) / 4, widths.min(0) - neck_x - 1)
    # A seam that is short below the waist, or above it, allows only a shallow curve.
    length_limit = np.diff(points.imag).min() * min(0.12, 0.25 * (1 - waist_position))
    max_depth = min(
        (clearances / samples.imag).min(), MAX_WAIST_SHAPING_CM, 0.2 * hem_to_waist, length_limit
    )
    relative_depth = float(design.shirt.waist * max_depth / abs(seam_vector))
    if relative_depth > MIN_RELATIVE_SHAPING:
        return first_control, complex(second_control, CONTROL_OFFSET_RATIO * relative_depth)
    return ()


def _compute_back_corner_level(brief: Brief) -> float:
    """Return the level at which a straight back block's side meets its shoulder line."""
    body = brief.body
    back_width = _compute_chest_girth(brief) * body.back_width / body.bust / 2
    return _compute_shoulder_level(body, back_width)


def _compute_shoulder_level(body: Measurements, x: float) -> float:
    """Return the level of the flat pattern's shoulder line at `x`.

    The cloth goes over the shoulder, so this line lies above that of the body.
    """
    return body.nape_level + tan(radians(body.shoulder_incl)) * (body.shoulder_w / 2 - x)


def _compute_chest_girth(brief: Brief) -> float:
    bust = brief.body.bust
    if is_cape(brief.design):
        return bust
    return brief.limit(
        "shirt.width",
        brief.design.shirt.width * bust,
        "to fit the chest",
        low=brief.compute_min_girth(bust, CHEST_EASE_FRACTION),
        quantity="the girth at the chest",
    )
