"""Random people for the data set: builds, poses, skin and hair.

The weights and ranges were set by inspection, and are not fitted to a survey.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from schemas.body import JOINTS, SHAPE_COUNT, Figure, Pose
from sim_core.body.model import Body
from sim_core.body.tape import measurements
from sim_core.render import Surface
from training.dataset.outfit_sampler import Range, choose_weighted
from vision_core.pose import priors
from vision_core.pose.priors import ARM_AXIS, ELBOW_AXIS, X_AXIS, Z_AXIS

BUILD_WEIGHTS = {"ordinary": 6, "heavy": 2, "short": 1.5, "short and heavy": 0.5}
# The direction in the shape space, of about unit length, along which a body gets heavier.
HEAVINESS_DIRECTION = np.r_[0.25, -0.35, -0.85, -0.2, np.zeros(SHAPE_COUNT - 4)]
SKIN_COLORS = (
    "#f0d2c0", "#e6bfa6", "#dfb592", "#d2a27f", "#bf8f68",
    "#a87650", "#8c5c3e", "#714731", "#563627", "#3f2920",
)  # fmt: skip
HAIR_COLOR_WEIGHTS = {
    "#17120f": 5,
    "#3b281c": 4,
    "#7a5533": 2,
    "#c2a068": 2,
    "#9c9a98": 0.7,
    "#8a3d1c": 0.5,
}
SHOE_COLORS = ("#161616", "#4a2f1e", "#e8e6e0", "#7d1f24", "#a88b66")
# The hairline's height above the ear at these distances behind the ear.
HAIRLINE_DEPTHS_M = (-0.05, 0, 0.03)
HAIRLINE_HEIGHTS_M = (0.065, 0.03, -0.05)

# Ranges in degrees, by joint and axis, for the left side. Any other angle stays near its mean.
type AngleRanges = dict[tuple[str, tuple[float, float, float]], Range]
ARM_POSES: dict[str, AngleRanges] = {
    "down": {
        ("shoulder", Z_AXIS): (-30, -19),
        ("shoulder", X_AXIS): (-10, 8),
        ("elbow", ELBOW_AXIS): (5, 30),
    },
    "out": {("shoulder", Z_AXIS): (-15, 10), ("elbow", ELBOW_AXIS): (0, 25)},
    "bent": {
        ("shoulder", Z_AXIS): (-24, -14),
        ("shoulder", X_AXIS): (-10, 5),
        ("elbow", ELBOW_AXIS): (55, 95),
    },
    "akimbo": {
        ("shoulder", Z_AXIS): (0, 10),
        ("shoulder", ARM_AXIS): (55, 70),
        ("elbow", ELBOW_AXIS): (60, 75),
    },
    "wide": {
        ("shoulder", Z_AXIS): (20, 50),
        ("shoulder", X_AXIS): (-15, 10),
        ("elbow", ELBOW_AXIS): (5, 50),
    },
    "raised": {
        ("shoulder", Z_AXIS): (55, 85),
        ("shoulder", X_AXIS): (-15, 0),
        ("elbow", ELBOW_AXIS): (10, 50),
    },
}
LEG_POSES: dict[str, AngleRanges] = {
    "straight": {("hip", X_AXIS): (-4, 4), ("hip", Z_AXIS): (-3, 2), ("knee", X_AXIS): (0, 6)},
    "relaxed": {("hip", X_AXIS): (-14, -5), ("hip", Z_AXIS): (-2, 4), ("knee", X_AXIS): (10, 25)},
    "ahead": {("hip", X_AXIS): (-24, -10), ("hip", Z_AXIS): (-3, 0), ("knee", X_AXIS): (3, 18)},
    "behind": {("hip", X_AXIS): (5, 14), ("hip", Z_AXIS): (-3, 0), ("knee", X_AXIS): (8, 35)},
    "apart": {("hip", X_AXIS): (-12, 5), ("hip", Z_AXIS): (5, 16), ("knee", X_AXIS): (0, 25)},
    "lifted": {("hip", X_AXIS): (-50, -25), ("hip", Z_AXIS): (0, 14), ("knee", X_AXIS): (35, 85)},
    "folded": {("hip", X_AXIS): (-80, -66), ("hip", Z_AXIS): (-2, 5), ("knee", X_AXIS): (65, 90)},
}


class PoseCategory(NamedTuple):
    weight: float
    arm_weights: dict[str, float]  # of the entries in `ARM_POSES`; each arm is sampled separately
    leg_pairs: list[tuple[str, str]]  # of entries in `LEG_POSES`, in either order
    noise_scale: float  # of the pose prior's deviations, for the trunk and head


POSE_CATEGORIES = {
    "standing": PoseCategory(
        weight=5.5,
        arm_weights={"down": 6, "bent": 1.5, "akimbo": 1, "out": 1},
        leg_pairs=[("straight", "straight"), ("straight", "relaxed")],
        noise_scale=0.35,
    ),
    "walking": PoseCategory(
        weight=1.5,
        arm_weights={"down": 4, "bent": 1},
        leg_pairs=[("ahead", "behind")],
        noise_scale=0.35,
    ),
    "seated": PoseCategory(
        weight=1.5,
        arm_weights={"down": 1, "out": 2, "bent": 2},
        leg_pairs=[("folded", "folded")],
        noise_scale=0.4,
    ),
    "dancing": PoseCategory(
        weight=1.5,
        arm_weights={"wide": 3, "raised": 2, "akimbo": 1, "out": 1},
        leg_pairs=[("straight", "lifted"), ("apart", "apart"), ("straight", "apart")],
        noise_scale=0.9,
    ),
}


@dataclass(frozen=True)
class PersonConfig:
    """The distributions of bodies and poses. Shapes and heaviness are in standard deviations."""

    shape_deviation: float = 0.85
    max_deviation: float = 2  # of a shape coefficient, and of a pose's standard normal noise
    heaviness_mean: float = -0.7  # An ordinary build is a little slimmer than the mean shape.
    heaviness_deviation: float = 0.6
    heavy_range: Range = (0.8, 2.3)
    height_mean_cm: float = 171
    height_deviation_cm: float = 8
    height_range_cm: Range = (157, 200)
    short_range_cm: Range = (145, 156)
    # A body is masculine if its hips exceed its underbust by less than this fraction of its height.
    masculine_hip_excess: float = 0.065
    limb_noise_scale: float = 0.5  # relative to the trunk's
    heavy_arm_abduction_degrees: float = 7  # Arms hang further out from a heavy trunk.


PERSON_CONFIG = PersonConfig()


@dataclass(frozen=True)
class Person:
    figure: Figure
    build: str
    pose_name: str
    skin_tone: int  # from 1, the lightest, to 10
    hair_color: str
    shoe_color: str

    @property
    def is_masculine(self) -> bool:
        values = measurements(self.figure)
        return values.hips - values.underbust < PERSON_CONFIG.masculine_hip_excess * values.height

    def create_surfaces(self, body: Body) -> list[Surface]:
        """Split the faces of this person's posed `body` into skin, hair and shoes."""
        rest = Body.from_figure(self.figure)
        _, ear_y, ear_z = rest["ear_left"]
        depths = ear_z - rest.vertices[:, 2]
        hairline_y = ear_y + np.interp(depths, HAIRLINE_DEPTHS_M, HAIRLINE_HEIGHTS_M)
        is_head = body.template.sum_joint_weights("head") > 0.5
        is_hair = is_head & (rest.vertices[:, 1] > hairline_y)
        is_shoe = body.template.sum_joint_weights("ankle") > 0.5
        face_parts = np.select([is_hair, is_shoe], [1, 2])[body.faces].min(1)
        colors = {
            "skin": SKIN_COLORS[self.skin_tone - 1],
            "hair": self.hair_color,
            "shoes": self.shoe_color,
        }
        return [
            Surface(name, body.vertices, body.faces[face_parts == part], color)
            for part, (name, color) in enumerate(colors.items())
        ]


def sample_person(rng: np.random.Generator) -> Person:
    build = choose_weighted(BUILD_WEIGHTS, rng)
    figure = _sample_figure(build, rng)
    pose_weights = {name: category.weight for name, category in POSE_CATEGORIES.items()}
    return Person(
        figure=figure,
        build=build,
        pose_name=choose_weighted(pose_weights, rng),
        skin_tone=int(rng.integers(len(SKIN_COLORS))) + 1,
        hair_color=choose_weighted(HAIR_COLOR_WEIGHTS, rng),
        shoe_color=str(rng.choice(SHOE_COLORS)),
    )


def sample_pose(person: Person, rng: np.random.Generator) -> Pose:
    """Return a random pose in the category of `person`, with the lower foot on the floor."""
    config = PERSON_CONFIG
    category = POSE_CATEGORIES[person.pose_name]
    noise = rng.normal(size=len(priors.STANDING_ANGLES)).clip(
        -config.max_deviation, config.max_deviation
    )
    angles = priors.STANDING_ANGLES + category.noise_scale * priors.ANGLE_SIGMAS * noise
    is_limb = np.array(["_" in freedom.joint for freedom in priors.DEGREES_OF_FREEDOM])
    limb_angles = priors.STANDING_ANGLES + config.limb_noise_scale * (
        angles - priors.STANDING_ANGLES
    )
    angles = np.where(is_limb, limb_angles, angles)

    angle_keys = [(freedom.joint, freedom.axis) for freedom in priors.DEGREES_OF_FREEDOM]
    leg_pair = rng.permutation(category.leg_pairs[rng.integers(len(category.leg_pairs))])
    for side, leg_pose in zip(("left", "right"), leg_pair, strict=True):
        arm_pose = choose_weighted(category.arm_weights, rng)
        for (joint, axis), bounds in (ARM_POSES[arm_pose] | LEG_POSES[leg_pose]).items():
            angle = rng.uniform(*bounds)
            if "heavy" in person.build and (joint, axis) == ("shoulder", Z_AXIS):
                angle += config.heavy_arm_abduction_degrees
            x, y, z = axis
            side_axis = axis if side == "left" else (x, -y, -z)
            angles[angle_keys.index((f"{joint}_{side}", side_axis))] = angle

    rotations = np.degrees(priors.to_rotation_vectors(angles)).round(2).tolist()
    pose = Pose(rotations=dict(zip(JOINTS, rotations, strict=True)))
    lowest_y = Body.from_figure(person.figure).apply_pose(pose).vertices[:, 1].min()
    return pose.model_copy(update={"shift": (0.0, round(-float(lowest_y), 4), 0.0)})


def _sample_figure(build: str, rng: np.random.Generator) -> Figure:
    config = PERSON_CONFIG
    shape = rng.normal(0, config.shape_deviation, SHAPE_COUNT)
    shape = shape.clip(-config.max_deviation, config.max_deviation)
    if "heavy" in build:
        heaviness = rng.uniform(*config.heavy_range)
    else:
        heaviness = rng.normal(config.heaviness_mean, config.heaviness_deviation)
    shape += (heaviness - shape @ HEAVINESS_DIRECTION) * HEAVINESS_DIRECTION
    if "short" in build:
        height_cm = rng.uniform(*config.short_range_cm)
    else:
        height_cm = rng.normal(config.height_mean_cm, config.height_deviation_cm)
        height_cm = np.clip(height_cm, *config.height_range_cm)
    return Figure(height=round(height_cm, 1), height_assumed=False, shape=tuple(shape.round(3)))
