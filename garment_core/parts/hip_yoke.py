"""What skirts and trousers share: the waistline that they hang from, and the hip shaping."""

from dataclasses import dataclass
from math import radians, tan

from garment_core.brief import MIN_HEM_LEVEL_CM, Brief
from garment_core.geometry.edge import Edge
from garment_core.geometry.outline import MIN_DART_WIDTH_CM, Wedge, plan_darts
from garment_core.roles import Face

MIN_SKIRT_LENGTH_CM = 5.0  # from a skirt's top edge to its hem
# The fractions of the design's ease that a woven garment must have.
WAIST_EASE_FRACTION = 0.25
HIP_EASE_FRACTION = 0.75


@dataclass(frozen=True)
class Waistline:
    """The line round the body from which a skirt, a tier or trousers hang."""

    level: float
    hip_depth: float  # from this line down to the hip line of the pattern
    front_length: float  # from side seam to side seam
    back_length: float

    @classmethod
    def from_rise(cls, brief: Brief, rise: float, level: float) -> Waistline:
        """Return the line that is cut for `rise`, from hips (0) to waist (1), and worn at `level`.

        It is enlarged if it would not go round the body at `level`.
        """
        body = brief.body
        girth = body.hips + rise * (body.waist - body.hips)
        back_length = body.hip_back_width + rise * (body.waist_back_width - body.hip_back_width)
        body_girth = brief.interpolate_body_girth(level)
        scale = max(1, brief.compute_min_girth(body_girth, WAIST_EASE_FRACTION) / girth)
        return cls(level, rise * body.hips_line, scale * (girth - back_length), scale * back_length)

    @property
    def girth(self) -> float:
        return self.front_length + self.back_length

    @property
    def hip_level(self) -> float:
        return self.level - self.hip_depth

    def get_half_length(self, face: Face) -> float:
        return self.front_length if face is Face.FRONT else self.back_length

    def compute_length_to_hem(
        self, brief: Brief, group: str, length_fraction: float, min_length: float
    ) -> float:
        """Return the length from this line to the hem: at least `min_length`, but off the floor.

        `length_fraction` is the parameter `length` of `group`: the distance from the hips to the
        hem, as a fraction of the hips' level.
        """
        length = brief.limit(
            f"{group}.length",
            self.hip_depth + length_fraction * brief.body.hip_level,
            "to leave enough to cut",
            low=min_length,
            quantity="the length from the top edge to the hem",
        )
        return brief.limit(
            f"{group}.length",
            length,
            "to clear the floor",
            high=self.level - MIN_HEM_LEVEL_CM,
            quantity="the length from the top edge to the hem",
        )


def compute_hip_girth(brief: Brief, group: str, ease_ratio: float) -> float:
    """Return the garment's girth at the hips. `ease_ratio` is the parameter `ease` of `group`."""
    hips = brief.body.hips
    return brief.limit(
        f"{group}.ease",
        ease_ratio * hips,
        "to fit the hips",
        low=brief.compute_min_girth(hips, HIP_EASE_FRACTION),
        quantity="the girth at the hips",
    )


@dataclass(frozen=True)
class HipYoke:
    """One quarter of a skirt or of trousers, from the waistline down to the hip line."""

    side_waist: complex
    side_hip: complex
    darts: list[Wedge]  # Their positions are measured from the centre line.

    @classmethod
    def from_waistline(
        cls,
        brief: Brief,
        waistline: Waistline,
        hip_girth: float,
        face: Face,
        height_ratio: float,
        dart_depth_ratio: float,
    ) -> HipYoke:
        """Return the quarter on `face` of a garment that measures `hip_girth` round the hips.

        The side seam leans in at half the slope of the hips, and darts take the remaining intake.
        The two ratios give the quarter's height and its darts' depth, relative to the hip depth.
        """
        body = brief.body
        if face is Face.FRONT:
            body_width = (body.hips - body.hip_back_width) / 2
            dart_position = body.bust_points / 2
        else:
            body_width = body.hip_back_width / 2
            dart_position = body.bum_points / 2
        hip_width = body_width * hip_girth / body.hips
        height = height_ratio * waistline.hip_depth
        finished_waist_width = waistline.get_half_length(face) / 2

        intake = hip_width - finished_waist_width
        hip_ease = max(hip_width - body_width, 0)
        side_intake = tan(radians(body.hip_inclination / 2)) * height + 0.5 * hip_ease
        dart_intake = intake - side_intake
        if dart_intake < MIN_DART_WIDTH_CM:
            dart_intake = 0.0
        waist_width = finished_waist_width + dart_intake
        dart_depth = dart_depth_ratio * waistline.hip_depth
        return cls(
            side_waist=complex(waist_width, waistline.hip_level + height),
            side_hip=complex(hip_width, waistline.hip_level),
            darts=plan_darts(
                dart_position, dart_intake, dart_depth, waist_width, is_paired=face is Face.BACK
            ),
        )

    def draw_side_seam(self, name: str) -> Edge:
        """Return the hip curve, which runs down from the waist and is upright at the hip line."""
        handle = 0.5j * (self.side_waist - self.side_hip).imag
        return Edge(self.side_waist, self.side_hip, name, (self.side_hip + handle,))


def draw_seam_below_hip(side_hip: complex, side_hem: complex, name: str) -> Edge:
    """Return a side seam that leaves `side_hip` upright, and curves to `side_hem`."""
    handle_length = min(0.25 * abs(side_hem - side_hip), 0.6 * (side_hip - side_hem).imag)
    return Edge(side_hip, side_hem, name, (side_hip - 1j * handle_length,))
