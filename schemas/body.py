"""Schemas for a body's measurements, shape and pose, and for the camera that views it."""

from pathlib import Path
from typing import Annotated, Literal, get_args

from pydantic import Field

from schemas.base import Model

__all__ = ["Figure"]

DEFAULT_HEIGHT_CM = 170.0
HEIGHT_RANGE_CM = (120.0, 220.0)
MAX_LENGTH_CM = 250.0
SHAPE_COUNT = 20  # coefficients of the body model's shape space
MEASUREMENT_LABELS = {  # the commonly known measurements, and their display names
    "height": "height", "bust": "bust", "waist": "waist", "hips": "hips", "arm_length": "arm",
    "shoulder_w": "shoulders", "waist_line": "nape to waist",
}  # fmt: skip
ANGLE_NAMES = ("shoulder_incl", "arm_pose_angle", "hip_inclination")  # The rest are lengths.
MESH_SUFFIXES = (".obj", ".glb")
BUILT_IN_MOTIONS = ("walk", "turn")  # the motions that need no capture file

Joint = Literal[
    "pelvis", "lumbar", "ribs", "chest", "neck", "head",
    "clavicle_left", "shoulder_left", "elbow_left", "wrist_left",
    "clavicle_right", "shoulder_right", "elbow_right", "wrist_right",
    "hip_left", "knee_left", "ankle_left", "hip_right", "knee_right", "ankle_right",
]  # fmt: skip
JOINTS: tuple[Joint, ...] = get_args(Joint)
Vector = tuple[float, float, float]
Length = Annotated[float, Field(gt=0, le=MAX_LENGTH_CM)]
UnitInterval = Annotated[float, Field(ge=0, le=1)]
Angle = Annotated[float, Field(ge=-45, le=90)]


def find_sibling_measurement_files(mesh_path: Path) -> list[Path]:
    """Return the YAML files with the same stem as `mesh_path`, or [] if that is not a mesh.

    If `mesh_path` is a link, those beside the link precede those beside its target.
    """
    if mesh_path.suffix.casefold() not in MESH_SUFFIXES:
        return []
    candidates = (
        path.with_suffix(suffix)
        for path in dict.fromkeys([mesh_path, mesh_path.resolve()])
        for suffix in (".yaml", ".yml", ".YAML", ".YML")
    )
    return [path for path in candidates if path.is_file()]


def format_measurement(name: str, value: float) -> str:
    """Return `value` with the unit of the measurement `name`, such as "92 cm"."""
    return f"{round(value, 2):g} {'degrees' if name in ANGLE_NAMES else 'cm'}"


class Measurements(Model):
    """GarmentCode's body measurements, in centimetres and degrees."""

    height: Length
    head_l: Length
    neck_w: Length
    shoulder_w: Length
    shoulder_incl: Angle
    armscye_depth: Length
    arm_length: Length
    arm_pose_angle: Angle
    wrist: Length
    bust: Length
    back_width: Length
    bust_line: Length
    vert_bust_line: Length
    bust_points: Length
    underbust: Length
    waist: Length
    waist_back_width: Length
    waist_line: Length
    waist_over_bust_line: Length
    hips: Length
    hip_back_width: Length
    hips_line: Length
    hip_inclination: Angle
    bum_points: Length
    crotch_hip_diff: Length
    leg_circ: Length

    @property
    def girth_ratio(self) -> float:
        """The mean of the bust, waist and hip girths, divided by the height."""
        return (self.bust + self.waist + self.hips) / (3 * self.height)

    # A level is a height above the floor, in centimetres.

    @property
    def nape_level(self) -> float:
        return self.height - self.head_l

    @property
    def waist_level(self) -> float:
        return self.nape_level - self.waist_line

    @property
    def hip_level(self) -> float:
        return self.waist_level - self.hips_line


class Pose(Model):
    """Rotation vectors in degrees, each relative to the parent joint, and a shift in metres."""

    rotations: dict[Joint, Vector] = Field(default_factory=dict)
    shift: Vector = (0.0, 0.0, 0.0)
    fists: tuple[UnitInterval, UnitInterval] = Field(
        (0.0, 0.0), description="How far each hand is closed."
    )


class Figure(Model):
    """Who wears the outfit: a mesh's height and shape, and the measurements to draft for."""

    height: float = Field(
        DEFAULT_HEIGHT_CM, ge=HEIGHT_RANGE_CM[0], le=HEIGHT_RANGE_CM[1], description="Centimetres."
    )
    height_assumed: bool = True
    shape: tuple[Annotated[float, Field(ge=-8, le=8)], ...] = Field(
        (), max_length=SHAPE_COUNT, description="Standard deviations from the average body."
    )
    measurements: Measurements | None = Field(None, description="Else taken from the mesh.")
    given: tuple[str, ...] | None = Field(None, description="Those measured. By default, all.")
    mesh: str | None = Field(None, repr=False, description="A mesh to use in place of ours.")
    stance: Pose | None = Field(None, description="How ours must stand to lie on that mesh.")

    @property
    def estimated_names(self) -> list[str]:
        """The names of the measurements that were estimated, and not provided by the user."""
        if self.measurements and self.given is None:
            return []
        provided_names = set(self.given or ())
        if self.height_assumed:
            provided_names.discard("height")
        else:
            provided_names.add("height")
        return [name for name in Measurements.model_fields if name not in provided_names]

    def __hash__(self) -> int:
        return hash((self.height, self.shape, self.mesh))


class Camera(Model):
    """A pinhole that looks down its own -Z, as in glTF. Its frame is the whole upright photo."""

    position: Vector
    rotation: Vector = Field(description="A rotation vector in degrees, camera to world.")
    yfov: float = Field(gt=0, lt=180, description="Degrees.")
    aspect: float = Field(gt=0, description="Width over height.")
