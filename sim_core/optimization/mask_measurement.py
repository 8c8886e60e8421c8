"""Measurement of a garment's eight sizes from its mask, in the coordinates of the body beneath.

Each pixel takes the rest-pose coordinates of the body point that it shows, or of the nearest one
that is visible. The sizes therefore do not depend on the pose, and a drape and a photo are measured
in the same way. Lengths are in centimeters. A *level* is a height above the floor in the rest pose.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from schemas.metrics import Channel, Sizes
from schemas.outfit import LOWER_KINDS, Kind
from sim_core.camera import View
from sim_core.mannequin import Mannequin
from sim_core.mesh.geometry import interpolate_barycentric
from sim_core.rendering.rasterizer import compute_pixel_barycentrics, rasterize_mesh

HISTOGRAM_BIN_COUNT = 240  # of one centimeter each


@dataclass(frozen=True)
class MeasurementSites:
    """The parts of the body on which sizes are measured. Set by inspection."""

    min_arm_weight: float = 0.5  # the skinning weight above which a body point is on an arm
    wrist_margin_cm: float = 4  # The sleeve region ends this far above the wrist.
    knee_height_fraction: float = 0.285
    ankle_height_fraction: float = 0.045
    landmark_half_band_cm: float = 1
    inner_layer_depth_m: float = 0.03  # behind the nearest body point, beside the body's outline
    trunk_top_above_nape_cm: float = 6
    width_below_bust_cm: float = 5
    hem_width_above_edge_cm: float = 5
    width_half_band_cm: float = 3
    # Distances down the arm, from the tip of the shoulder.
    upper_arm_center_cm: float = 15
    upper_arm_half_band_cm: float = 10
    sleeve_width_distance_cm: float = 12
    neck_depth_half_band_cm: float = 2.5  # beside the center front
    neck_width_below_nape_cm: float = 5
    neck_width_half_band_cm: float = 2


@dataclass(frozen=True)
class CoverageThresholds:
    """The fractions of a region that must be covered by cloth, or known. Set by inspection."""

    min_trunk_coverage: float = 0.25
    min_jacket_trunk_coverage: float = 0.08  # An open jacket may cover only the sides.
    min_sleeve_coverage: float = 0.55
    min_neck_coverage: float = 0.5
    max_sleeveless_coverage: float = 0.08  # of the upper arms
    min_width_coverage: float = 0.3
    min_width_known_fraction: float = 0.8
    min_coverage_known_fraction: float = 0.3
    min_bin_known_fraction: float = 0.15
    # The histograms along a body coordinate.
    smoothing_bin_count: int = 3
    closing_bin_count: int = 4  # Shorter gaps in the cloth are closed.
    end_margin_bin_count: int = 2  # An end is unknown if a bin this near beyond it is hidden.
    empty_bin_pixel_count: float = 0.1
    uncovered_bin_pixel_count: float = 0.01


SITES = MeasurementSites()
COVERAGE = CoverageThresholds()


@dataclass(frozen=True)
class TargetMask:
    """A garment's pixels in a view. All arrays have the view's shape."""

    mask: np.ndarray
    known_mask: np.ndarray  # False where the garment may be occluded, or outside the photo
    pixel_weights: np.ndarray | float = 1.0  # of each mismatched pixel in Match's loss

    def compute_iou(self, mask: np.ndarray) -> float | None:
        """Return the IoU with `mask` over the known pixels, or None if the target is empty."""
        if not self.mask.any():
            return None
        intersection = (mask & self.mask & self.known_mask).sum()
        union = ((mask | self.mask) & self.known_mask).sum()
        return round(float(intersection / union), 4)


class MaskMeasurer:
    """The body coordinates of each pixel of `view`, and the measurements that use them.

    These attributes have the view's shape:

    - `body_depth`: the body's depth in meters, which is infinite beside the body.
    - `lateral_distance_cm`, `level_cm`: the rest-pose |x| and y of the nearest body point.
    - `body_mask`: the pixels that show the body.
    - `trunk_mask`: the pixels that show any part of the body but the arms.
    - `sleeve_region_mask`: the pixels on or beside an arm, above the wrist.
    """

    def __init__(self, mannequin: Mannequin, view: View) -> None:
        self.view = view
        self.measurements = mannequin.measurements
        pelvis_depth_m = view.project_points(mannequin.posed["pelvis"][None])[0, 2]
        self.pixel_size_cm = 100 * view.compute_pixel_size_m(pelvis_depth_m)

        points = view.project_points(mannequin.posed.vertices)
        faces = mannequin.rest.faces
        face_map, self.body_depth = rasterize_mesh(points, faces, view.shape)
        self.body_mask = face_map >= 0
        corners, weights = compute_pixel_barycentrics(points, faces, face_map)
        vertex_coordinates = _compute_body_coordinates(mannequin)
        coordinates = np.zeros((*view.shape, vertex_coordinates.shape[1]))
        coordinates[self.body_mask] = interpolate_barycentric(vertex_coordinates, corners, weights)

        nearest_body_pixels = tuple(
            ndimage.distance_transform_edt(
                ~self.body_mask, return_distances=False, return_indices=True
            )
        )
        self.lateral_distance_cm, self.level_cm, self._arm_distance_cm, arm_weights = np.moveaxis(
            coordinates[nearest_body_pixels], 2, 0
        )
        self._nearest_body_depth = self.body_depth[nearest_body_pixels]
        self._arm_region_mask = arm_weights > SITES.min_arm_weight
        sleeve_limit_cm = self.measurements.arm_length - SITES.wrist_margin_cm
        self.sleeve_region_mask = self._arm_region_mask & (self._arm_distance_cm < sleeve_limit_cm)
        self.trunk_mask = self.body_mask & ~self._arm_region_mask

    @cached_property
    def landmarks(self) -> dict[str, tuple[float, float]]:
        """The level, in percent of the height, and the image row of each visible body landmark."""
        measurements = self.measurements
        levels = {
            "nape": measurements.nape_level,
            "bust": measurements.nape_level - measurements.vert_bust_line,
            "waist": measurements.waist_level,
            "hips": measurements.hip_level,
            "knee": SITES.knee_height_fraction * measurements.height,
            "ankle": SITES.ankle_height_fraction * measurements.height,
        }
        landmarks = {}
        for name, level in levels.items():
            band_mask = np.abs(self.level_cm - level) < SITES.landmark_half_band_cm
            rows, _ = np.nonzero(self.trunk_mask & band_mask)
            if len(rows):
                landmarks[name] = (100 * level / measurements.height, float(np.median(rows)))
        return landmarks

    def compute_occluder_depth(self, inner_garment_mask: np.ndarray) -> np.ndarray:
        """Return `body_depth` extended over `inner_garment_mask`, which occludes a coat's back."""
        inner_depth = self._nearest_body_depth + SITES.inner_layer_depth_m
        return np.where(inner_garment_mask & ~self.body_mask, inner_depth, self.body_depth)

    def measure_sizes(self, target: TargetMask, kind: Kind) -> Sizes:
        """Return the sizes of a garment of `kind`, omitting those that `target` does not show."""
        sizes = self._measure_trunk(target, kind)
        if kind not in LOWER_KINDS:
            sizes |= self._measure_sleeves(target) | self._measure_neckline(target)
        return {channel: size for channel, size in sizes.items() if size is not None}

    def _measure_trunk(self, target: TargetMask, kind: Kind) -> dict[Channel, float | None]:
        measurements = self.measurements
        is_jacket = kind == "jacket"
        below_neck = self.level_cm < measurements.nape_level + SITES.trunk_top_above_nape_cm
        min_coverage = (
            COVERAGE.min_jacket_trunk_coverage if is_jacket else COVERAGE.min_trunk_coverage
        )
        top, bottom = _measure_extent(
            self.level_cm, self.trunk_mask & below_neck, target, min_coverage
        )
        if kind in LOWER_KINDS:
            width_level = measurements.hip_level
        else:
            bust_level = measurements.nape_level - measurements.vert_bust_line
            width_level = bust_level - SITES.width_below_bust_cm
        trunk_region = ~self._arm_region_mask
        width = self._measure_width(self.level_cm, width_level, trunk_region, target)

        hem_width = None
        if bottom is not None:
            hem_level = bottom + SITES.hem_width_above_edge_cm
            hem_width = self._measure_width(self.level_cm, hem_level, trunk_region, target)
            if is_jacket and bottom > measurements.waist_level and not hem_width:
                bottom = None  # The fronts do not end there, but continue behind the arms.
        return {"top_edge": top, "bottom_edge": bottom, "width": width, "hem_width": hem_width}

    def _measure_sleeves(self, target: TargetMask) -> dict[Channel, float | None]:
        distances = self._arm_distance_cm
        arm_mask = self.body_mask & self._arm_region_mask
        upper_arm_band = (
            np.abs(distances - SITES.upper_arm_center_cm) < SITES.upper_arm_half_band_cm
        )
        if _compute_coverage(arm_mask & upper_arm_band, target) < COVERAGE.max_sleeveless_coverage:
            return {"sleeve_end": 0.0}
        sleeve_end, _ = _measure_extent(distances, arm_mask, target, COVERAGE.min_sleeve_coverage)
        combined_width = self._measure_width(
            distances, SITES.sleeve_width_distance_cm, self._arm_region_mask, target
        )
        sleeve_width = combined_width / 2 if combined_width else None
        return {"sleeve_end": sleeve_end, "sleeve_width": sleeve_width}

    def _measure_neckline(self, target: TargetMask) -> dict[Channel, float | None]:
        nape_level = self.measurements.nape_level
        center_band = self.lateral_distance_cm < SITES.neck_depth_half_band_cm
        center_mask = self.trunk_mask & center_band & (self.level_cm < nape_level)
        neckline_level, _ = _measure_extent(
            self.level_cm, center_mask, target, COVERAGE.min_neck_coverage
        )
        yoke_offsets = self.level_cm - nape_level + SITES.neck_width_below_nape_cm
        yoke_mask = self.trunk_mask & (np.abs(yoke_offsets) < SITES.neck_width_half_band_cm)
        _, half_width = _measure_extent(
            self.lateral_distance_cm, yoke_mask, target, COVERAGE.min_neck_coverage
        )
        return {
            "neck_depth": None if neckline_level is None else nape_level - neckline_level,
            "neck_width": None if half_width is None else 2 * half_width,
        }

    def _measure_width(
        self, coordinate: np.ndarray, position: float, region_mask: np.ndarray, target: TargetMask
    ) -> float | None:
        """Return the garment's mean width in a band of `region_mask`: its area over its height.

        The band is where the image `coordinate` is near `position`. Return None if the body in the
        band is not visible enough, or is not covered enough.
        """
        band_mask = region_mask & (np.abs(coordinate - position) < SITES.width_half_band_cm)
        body_band_mask = band_mask & self.body_mask
        is_measurable = (
            body_band_mask.any()
            and target.known_mask[body_band_mask].mean() >= COVERAGE.min_width_known_fraction
            and _compute_coverage(body_band_mask, target) > COVERAGE.min_width_coverage
        )
        if not is_measurable:
            return None
        area_cm2 = (band_mask & target.mask).sum() * self.pixel_size_cm**2
        return float(area_cm2 / (2 * SITES.width_half_band_cm))


def _compute_body_coordinates(mannequin: Mannequin) -> np.ndarray:
    """Return each vertex's lateral distance, level, distance down the arm and arm weight (n, 4)."""
    x, levels, _ = (100 * mannequin.rest.vertices).T
    lateral_distances = np.abs(x)
    shoulder_x, shoulder_level, _ = 100 * mannequin.rest["shoulder_tip"]
    # In the rest pose, the arms point down at 45 degrees.
    arm_distances = (lateral_distances - shoulder_x + shoulder_level - levels) / 2**0.5
    return np.c_[lateral_distances, levels, arm_distances, mannequin.rest.template.arm_weights]


def _compute_coverage(region_mask: np.ndarray, target: TargetMask) -> float:
    """Return the fraction of the region's known pixels that are cloth, or NaN if few are known."""
    known_mask = region_mask & target.known_mask
    if known_mask.sum() > COVERAGE.min_coverage_known_fraction * region_mask.sum():
        return float(target.mask[known_mask].mean())
    return np.nan


def _measure_extent(
    coordinate: np.ndarray, region_mask: np.ndarray, target: TargetMask, min_coverage: float
) -> tuple[float | None, float | None]:
    """Return the largest and smallest `coordinate` of the main run of cloth in `region_mask`.

    The pixels are binned by the image `coordinate`. A bin is covered if more than `min_coverage`
    of its known pixels are cloth. Hidden bins do not interrupt a run, and the main run has the most
    cloth. An end that adjoins hidden bins is None.
    """
    bins = coordinate.clip(0, HISTOGRAM_BIN_COUNT - 1).astype(int)
    known_mask = region_mask & target.known_mask
    region_counts = _compute_smoothed_histogram(bins[region_mask])
    known_counts = _compute_smoothed_histogram(bins[known_mask])
    cloth_counts = _compute_smoothed_histogram(bins[known_mask & target.mask])

    empty_count = COVERAGE.empty_bin_pixel_count
    min_known_counts = COVERAGE.min_bin_known_fraction * region_counts + empty_count
    is_hidden = (region_counts > empty_count) & (known_counts < min_known_counts)
    min_cloth_counts = min_coverage * known_counts + COVERAGE.uncovered_bin_pixel_count
    is_covered = ~is_hidden & (cloth_counts > min_cloth_counts)
    if not is_covered.any():
        return None, None

    is_closed = ndimage.binary_closing(is_covered, np.ones(COVERAGE.closing_bin_count))
    run_labels, _ = ndimage.label(is_closed | is_covered | is_hidden)
    main_label = np.bincount(run_labels, cloth_counts * is_covered).argmax()
    main_bins = np.flatnonzero(is_covered & (run_labels == main_label))
    start = int(main_bins[0])
    stop = int(main_bins[-1]) + 1
    margin = COVERAGE.end_margin_bin_count
    upper_end = None if is_hidden[stop : stop + margin].any() else float(stop)
    lower_end = None if is_hidden[max(start - margin, 0) : start].any() else float(start)
    return upper_end, lower_end


def _compute_smoothed_histogram(bins: np.ndarray) -> np.ndarray:
    counts = np.bincount(bins, minlength=HISTOGRAM_BIN_COUNT).astype(float)
    return ndimage.uniform_filter1d(counts, COVERAGE.smoothing_bin_count)
