"""The weights and the schedule of the body fit. All are set by inspection, and none is learned."""

from dataclasses import dataclass


@dataclass(frozen=True)
class KeypointSigmas:
    """The expected image error of the keypoints on each body part, in centimeters."""

    nose: float = 1.5
    ear: float = 2.0
    shoulder: float = 1.6
    elbow: float = 1.6
    wrist: float = 1.4
    hip: float = 2.5
    knee: float = 2.2
    ankle: float = 2.0
    toe: float = 3.0


@dataclass(frozen=True)
class BodyFitWeights:
    """A `sigma` divides an error, a `weight` multiplies one, and a `loss_scale` is Cauchy's."""

    keypoint_sigmas_cm: KeypointSigmas = KeypointSigmas()
    keypoint_loss_scale: float = 3.0  # in sigmas
    # A limb that starts far from its keypoints is hardly pulled at the scale above.
    initial_keypoint_loss_scale: float = 30.0
    depth_sigma_m: float = 0.06  # of the depth between a left and a right keypoint
    wrist_depth_sigma_m: float = 0.12  # of the depth between a wrist and its elbow or hip
    joint_limit_sigma_degrees: float = 1.5
    shape_weight: float = 1.6
    girth_sigma: float = 0.04  # of `Measurements.girth_ratio`: the error on renders is about 7 cm
    # The body's pitch and roll in the camera's axes:
    tilt_means_degrees: tuple[float, float] = (5.0, 0.0)
    tilt_sigmas_degrees: tuple[float, float] = (4.0, 1.5)
    outline_weight: float = 0.6
    contact_sigma_m: float = 0.008
    # For each pixel row of an open jacket's gap:
    opening_sigma_cm: float = 2.5
    opening_loss_scale_cm: float = 4.0
    # Correspondences are valid only nearby, so each round is penalized for leaving its start.
    step_angle_sigma_degrees: float = 7.0
    step_shape_sigma: float = 0.5
    step_rotation_sigma_degrees: float = 5.0


@dataclass(frozen=True)
class BodyFitSchedule:
    """The counts are of the solver's function evaluations."""

    initial_evaluation_count: int = 8  # with `initial_keypoint_loss_scale`
    keypoint_evaluation_count: int = 20
    round_count: int = 7
    round_evaluation_count: int = 6
    # The solver's unit for the unknowns that have no prior sigma:
    rotation_scales_degrees: tuple[float, float, float] = (10.0, 4.0, 2.0)  # yaw, pitch, roll
    translation_scales_m: tuple[float, float, float] = (0.05, 0.05, 0.3)
    finite_difference_step: float = 1e-3  # in those units
