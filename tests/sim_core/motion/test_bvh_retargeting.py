"""Retargeting of generated BVH files that hold one walk on many different skeletons."""

import re
from dataclasses import dataclass, field

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from schemas.base import InputError
from sim_core.motion.bvh_retargeting import retarget_bvh

FRAME_COUNT = 9
PHASES = np.linspace(0, 2 * np.pi, FRAME_COUNT) + 0.3
# The hip, knee, ankle, shoulder, elbow and wrist.
NAMINGS = [
    "{Side}UpLeg|{Side}Leg|{Side}Foot|{Side}Arm|{Side}ForeArm|{Side}Hand",
    "{Side}Leg|{Side}Shin|{Side}Foot|{Side}Arm|{Side}ForeArm|{Side}Hand",
    "Leg_{S}|Knee_{S}|Ankle_{S}|Arm_{S}|Elbow_{S}|Wrist_{S}",
    "{s}_up_leg|{s}_low_leg|{s}_foot|{s}_up_arm|{s}_low_arm|{s}_hand",
    "{side}_upper_leg|{side}_lower_leg|{side}_foot|{side}_upper_arm|{side}_lower_arm|{side}_hand",
    "B01 {S} Thigh|B01 {S} Calf|B01 {S} Foot|B01 {S} UpperArm|B01 {S} Forearm|B01 {S} Hand",
    "UpLeg_{S}|LoLeg_{S}|Foot_{S}|UpArm_{S}|LoArm_{S}|Hand_{S}",
    "Robot:{Side}Hip|Robot:{Side}Knee|Robot:{Side}Ankle|{Side}Shoulder|{Side}Elbow|{Side}Wrist",
    "Bein {S}|Knie {S}|Fuß {S}|Oberarm {S}|Ellbogen {S}|手首",
]
FEATURES = (
    "inline_twist", "sibling_twist", "reference_nodes", "zero_length_bones", "clavicles",
    "fingers", "toes", "face", "tail", "skirt", "hair", "ik_targets", "prop", "anonymous_names",
    "absolute_positions", "relative_positions", "bone_aligned_axes",
)  # fmt: skip


@dataclass
class Joint:
    name: str
    offset: np.ndarray
    rotation: Rotation
    translation: np.ndarray = field(default_factory=lambda: np.zeros((FRAME_COUNT, 3)))
    children: list[Joint] = field(default_factory=list)

    def add_child(self, name, offset, axis="x", degrees=0.0):
        child = create_joint(name, offset, axis, degrees)
        self.children.append(child)
        return child

    def add_chain(self, name, start, step, count, degrees=0.0):
        joint = self.add_child(name, start, "x", degrees)
        for index in range(count):
            joint = joint.add_child(f"{name}{index}", step, "x", degrees)
        return joint


def create_joint(name, offset, axis="x", degrees=0.0):
    vectors = np.outer(np.broadcast_to(degrees, FRAME_COUNT), np.eye(3)["xyz".index(axis)])
    return Joint(name, np.array(offset, float), Rotation.from_rotvec(vectors, degrees=True))


def build_walker(rng, features=(), naming=NAMINGS[0]):
    """Return the root of a skeleton that walks along +Z, in centimetres, with +Y up."""
    sway = np.sin(PHASES)
    skirt_bone_count = rng.integers(2, 6)

    def add_segment(parent, name, length, degrees):
        """Add a vertical bone of `length` below `parent`, and return its distal joint."""
        if "sibling_twist" in features:
            twist = parent.add_child(f"{parent.name} roll", (0, -length / 2, 0), "y", 20 * sway)
            twist.add_child("roll tip", (0, -length / 2, 0))
        if "inline_twist" in features:
            for _ in range(rng.integers(1, 3)):
                part = length * rng.uniform(0.15, 0.5)
                parent = parent.add_child(f"{parent.name}02", (0, -part, 0), "y", 15 * sway)
                length -= part
                parent = parent.add_child("counter twist", (0, 0, 0), "y", -15 * sway)
        if "zero_length_bones" in features:
            parent = parent.add_child("offset", (0, -length, 0))
            length = 0
        return parent.add_child(name, (0, -length, 0), "x", degrees)

    root = hips = create_joint("Hips", (0, 92, 0), "y", 5 * sway)
    hips.translation = np.outer(PHASES, (0, 0, 15))
    if "reference_nodes" in features:
        root = create_joint("Reference", (0, 0, 0))
        root.add_child("Motion", (0, 0, 0)).children.append(hips)
    chest = hips.add_chain("Spine", (0, 10, 0), (0, 12, 0), 2, 2 * sway)
    head = chest.add_chain("Neck", (0, 16, 0), (0, 10, 1), 1)
    for side, sign in (("Left", 1), ("Right", -1)):
        names = naming.format(Side=side, side=side.lower(), S=side[0], s=side[0].lower()).split("|")
        swing = sign * sway
        pelvis = hips.add_child("HipJoint", (0, 0, 0)) if "zero_length_bones" in features else hips
        hip = pelvis.add_child(names[0], (9 * sign, -4, 0), "x", 25 * swing)
        knee = add_segment(hip, names[1], 42, 20 + 17 * swing)
        ankle = add_segment(knee, names[2], 41, 8 * swing)
        ball = ankle.add_child("Toe", (0, -6, 13))
        if "clavicles" in features:
            collar = chest.add_child("Collar", (4 * sign, 11, 0))
            offset = (14 * sign, 2, 0)
        else:
            collar = chest
            offset = (18 * sign, 13, 0)
        shoulder = collar.add_child(names[3], offset, "x", -20 * swing)
        elbow = add_segment(shoulder, names[4], 29, -25 + 10 * swing)
        wrist = add_segment(elbow, names[5], 25, 12 * swing)
        for index in range(5):
            if "fingers" in features:
                wrist.add_chain("Finger", (0, -9, 2 * index - 4), (0, -3, 0), 3, 15 * swing)
            if "toes" in features:
                ball.add_chain("Digit", (index - 2, 0, 2), (0, 0, 1.5), 2)
            if "face" in features:
                head.add_chain("Face", (sign * (index + 1), 2 * index, 8), (0, 0, 1), 1)
        if "skirt" in features:
            for x, z in ((7, 11), (16, 0), (7, -12)):
                step = np.array((x * sign, -75, z)) / skirt_bone_count
                hips.add_chain("Skirt", (x * sign, 0, z), step, skirt_bone_count, 6 * swing)
        if "hair" in features:
            head.add_chain("Hair", (9 * sign, 8, -5), (sign, -14, 0), 4, 5 * sway)
        if "ik_targets" in features:
            root.add_child("ik_foot", (9 * sign, -85, 0)).add_child("ik_toe", (0, 0, 14))
        if "prop" in features and sign < 0:
            wrist.add_chain("Sword", (0, -8, 0), (0, 0, 40), 2)
    if "tail" in features:
        hips.add_chain("Tail", (0, -3, -10), (0, -10, -12), 6, 10 * sway)
    return root


def format_bvh(root, rng=None, features=()):
    """With `rng`, the axes, units, rotation orders and order of siblings are random."""
    world = Rotation.identity()
    scale = 1.0
    if rng:
        world = Rotation.create_group("O")[rng.integers(24)]
        scale = rng.choice([0.01, 1 / 2.54, 1, 10])
    lines = ["HIERARCHY"]
    columns = []

    def append_joint(joint, parent_axes, is_root):
        axes = Rotation.random(rng=rng) if "bone_aligned_axes" in features else world
        order = "".join(rng.permutation(list("XYZ"))) if rng else "ZXY"
        offset = scale * parent_axes.apply(joint.offset)
        translation = scale * parent_axes.apply(joint.translation)
        channels = [f"{axis}rotation" for axis in order]
        if translation.any() or {"absolute_positions", "relative_positions"} & set(features):
            channels = ["Xposition", "Yposition", "Zposition", *channels]
            columns.append(translation + (0 if "relative_positions" in features else offset))
        rotation = parent_axes * joint.rotation * axes.inv()
        columns.append(rotation.as_euler(order, degrees=True, suppress_warnings=True))
        name = f"joint{len(lines)}" if "anonymous_names" in features else joint.name
        lines.extend([f"{'ROOT' if is_root else 'JOINT'} {name}", "{"])
        lines.append(f"OFFSET {' '.join(f'{value:.7f}' for value in offset)}")
        lines.append(f"CHANNELS {len(channels)} {' '.join(channels)}")
        for index in rng.permutation(len(joint.children)) if rng else range(len(joint.children)):
            append_joint(joint.children[index], axes, is_root=False)
        if not joint.children:
            lines.extend(["End Site", "{", "OFFSET 0 0 0", "}"])
        lines.append("}")

    append_joint(root, world, is_root=True)
    lines += ["MOTION", f"Frames: {FRAME_COUNT}", "Frame Time: 0.04"]
    lines += [" ".join(f"{value:.7f}" for value in row) for row in np.hstack(columns).tolist()]
    return "\n".join(lines) + "\n"


def iterate_joints(joint):
    yield joint
    for child in joint.children:
        yield from iterate_joints(child)


def build_walker_without(pattern):
    root = build_walker(np.random.default_rng(0), ("fingers", "toes", "face", "tail"))
    for joint in iterate_joints(root):
        joint.children = [child for child in joint.children if not re.search(pattern, child.name)]
    return root


def build_quadruped():
    root = create_joint("Hips", (0, 60, 0))
    chest = root.add_chain("Spine", (0, 0, 15), (0, 0, 17), 2)
    chest.add_chain("Neck", (0, 8, 10), (0, 8, 10), 2)
    for parent in (root, chest):
        for x in (-10, 10):
            parent.add_chain("Leg", (x, -3, 0), (0, -20, 0), 3, 10 * np.sin(PHASES))
    return root


def build_radial(chain_count):
    root = create_joint("Body", (0, 0, 0))
    for angle in np.linspace(0, 2 * np.pi, chain_count, endpoint=False):
        step = (10 * np.cos(angle), -3, 10 * np.sin(angle))
        root.add_chain("Leg", step, step, 5, 10 * np.sin(PHASES))
    return root


def format_t_pose_bvh(joint_names, scale):
    """Return a T-pose that faces +X and moves that way, while its left thigh rises to level."""

    def format_chain(names, offsets, side):
        if not names:
            return "End Site\n{\nOFFSET 0 0 0\n}\n"
        name = names[0].format(Side=side, S=side[0], s=side[0].lower())
        offset = " ".join(str(scale * value) for value in offsets[0])
        children = format_chain(names[1:], offsets[1:], side)
        return f"JOINT {name}\n{{\nOFFSET {offset}\nCHANNELS 1 Xrotation\n{children}}}\n"

    text = "HIERARCHY\nROOT Hips\n{\nOFFSET 0 0 0\nCHANNELS 2 Xposition Yrotation\n"
    for side, x in (("Left", 1), ("Right", -1)):
        text += format_chain(joint_names[:3], [(x, 0, 0), (0, -4, 0), (0, -4, 0)], side)
        text += format_chain(joint_names[3:], [(2 * x, 5, 0), (3 * x, 0, 0), (3 * x, 0, 0)], side)
    rows = [
        f"{scale * 8 * frame / 25} 90 {-90 * frame / 25}" + " 0" * 11 for frame in range(-1, 26)
    ]
    return text + "}\nMOTION\nFrames: 27\nFrame Time: 0.04\n" + "\n".join(rows)


CONTROL = format_bvh(build_walker(np.random.default_rng(0)))
LAST_FRAME = CONTROL.splitlines(keepends=True)[-1]


@pytest.fixture
def retarget_text(tmp_path, body):
    def retarget(text, encoding="utf-8", newline="\n"):
        path = tmp_path / "walk.bvh"
        path.write_text(text, encoding, "replace", newline)
        poses = retarget_bvh(path, body.rest, 5)
        # Rotations are in degrees, and the shift is in centimetres.
        return np.array(
            [[*pose.rotations.values(), np.multiply(pose.shift, 100)] for pose in poses]
        )

    return retarget


@pytest.mark.parametrize(
    ("naming", "scale"),
    [
        (NAMINGS[0], 1),
        ("thigh.{S}|shin.{S}|foot.{S}|upper_arm.{S}|forearm.{S}|hand.{S}", 0.1),
        ("{s}femur|{s}tibia|{s}foot|{s}humerus|{s}radius|{s}wrist", 10),
        ("a|b|c|d|e|f", 1),
    ],
)
def test_retargeted_joints_follow_the_capture_for_any_names_and_units(
    tmp_path, body, naming, scale
):
    path = tmp_path / "capture.bvh"
    path.write_text(format_t_pose_bvh(naming.split("|"), scale), "utf-8-sig", newline="\r\n")
    poses = retarget_bvh(path, body.rest, 5)
    first = body.rest.apply_pose(poses[0])
    last = body.rest.apply_pose(poses[-1])
    assert first["wrist_left"][1] == pytest.approx(first["shoulder_left"][1], abs=0.03)
    assert last["knee_left"][1] == pytest.approx(last["hip_left"][1], abs=0.04)
    assert last["knee_right"][1] == pytest.approx(body.rest["knee_right"][1], abs=0.04)
    assert last["pelvis"][2] - first["pelvis"][2] == pytest.approx(0.82, abs=0.08)


@pytest.mark.parametrize("seed", range(12))
def test_rig_variants_of_one_walk_give_the_same_poses(retarget_text, seed):
    rng = np.random.default_rng(seed)
    features = [feature for feature in FEATURES if rng.random() < 0.4]
    text = format_bvh(build_walker(rng, features, NAMINGS[seed % len(NAMINGS)]), rng, features)
    assert retarget_text(text) == pytest.approx(retarget_text(CONTROL), abs=0.02), features


def test_geometry_overrules_swapped_side_names(retarget_text):
    text = re.sub("Left|Right", lambda match: "Right" if match[0] == "Left" else "Left", CONTROL)
    assert retarget_text(text) == pytest.approx(retarget_text(CONTROL))


@pytest.mark.parametrize(
    ("text", "encoding", "newline"),
    [
        (CONTROL.replace(" ", "\t") + "\n\n", "utf-8-sig", "\r\n"),
        (CONTROL.replace("\n{", " {").lower(), "utf-16", "\r"),
        (CONTROL.replace(".", ",").replace("Foot", "Fuß"), "cp1252", "\n"),
    ],
    ids=["tabs", "lower case", "decimal commas"],
)
def test_text_formatting_does_not_change_the_poses(retarget_text, text, encoding, newline):
    assert retarget_text(text, encoding, newline) == pytest.approx(retarget_text(CONTROL))


INVALID_FILES = {
    "not BVH": "words",
    "truncated, or has no MOTION": CONTROL[:500],
    "truncated: Frames is 9, but the data ends within frame 9": CONTROL[:-30],
    "Frames is 9, but it has 8 frames": CONTROL.removesuffix(LAST_FRAME),
    "count is wrong: Frames is 9, but it has 10": CONTROL + LAST_FRAME,
    "frame 1 has 62 values, but HIERARCHY declares 63": re.sub(r"0.04\n\S+", "0.04\n", CONTROL),
    "Yrotation of 'Toe' in frame 9 is 'nan'": CONTROL.rsplit(" ", 1)[0] + " nan",
    "in frame 1 is '-1.#IND'": re.sub(r"0.04\n\S+", "0.04\n-1.#IND", CONTROL),
    "OFFSET of 'Hips' is 'inf'": CONTROL.replace("92.0000000", "inf", 1),
    "Frame Time is 0": CONTROL.replace("Time: 0.04", "Time: 0"),
    "too short": CONTROL.replace("Time: 0.04", "Time: 0.0001"),
    "unknown or repeated channel 'wrotation'": CONTROL.replace("Zrot", "Wrot", 1),
    "braces of 'Hips' are not closed": CONTROL.replace("}\nMOTION", "MOTION"),
}


@pytest.mark.parametrize("cause", INVALID_FILES)
def test_invalid_file_is_refused_in_one_line(retarget_text, cause):
    with pytest.raises(InputError, match=f"^walk.bvh cannot be played: .*{re.escape(cause)}.*$"):
        retarget_text(INVALID_FILES[cause])


@pytest.mark.parametrize(
    "root",
    [
        build_walker_without("Arm"),
        build_walker_without("UpLeg"),
        build_walker_without("LeftUpLeg"),
        build_quadruped(),
        build_radial(1),
        build_radial(8),
        create_joint("Camera", (0, 0, 0)),
    ],
    ids=["no arms", "no legs", "one leg", "quadruped", "snake", "spider", "one joint"],
)
def test_non_humanoid_skeleton_is_refused(retarget_text, root):
    with pytest.raises(InputError, match="not humanoid"):
        retarget_text(format_bvh(root))
