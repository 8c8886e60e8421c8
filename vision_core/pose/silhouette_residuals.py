"""Residuals that keep a body's outline just inside the person's silhouette in the photo."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from schemas.perception import Region
from sim_core.body.model import load_body_template
from sim_core.camera import View
from sim_core.rendering.rasterizer import rasterize_mesh
from vision_core.perception.result import OUTSIDE_PHOTO
from vision_core.pose.priors import apply_cauchy_loss


class OutlinePrior(NamedTuple):
    clearance_cm: float  # the minimum distance between the silhouette and the body
    attraction: float  # the weight that pulls a body that is further inside out to that distance


# By the region at the silhouette. Set by inspection.
OUTLINE_PRIORS = {
    Region.SKIN: OutlinePrior(0.0, 1.0),
    Region.LEGWEAR: OutlinePrior(0.2, 0.7),
    Region.SHOE: OutlinePrior(0.0, 0.2),
    Region.HAIR: OutlinePrior(0.0, 0.1),
    Region.ACCESSORY: OutlinePrior(0.0, 0.0),
    Region.TROUSERS: OutlinePrior(0.7, 0.6),
    Region.TOP: OutlinePrior(0.8, 0.45),
    Region.MIDDLE: OutlinePrior(1.2, 0.4),
    Region.OUTER: OutlinePrior(1.8, 0.35),
    Region.DRESS: OutlinePrior(0.6, 0.4),
    Region.JUMPSUIT: OutlinePrior(0.8, 0.4),
    Region.SKIRT: OutlinePrior(0.7, 0.3),
}
RESTING_PRIOR = OutlinePrior(0.9, 0.7)  # where any garment rests on skin that faces up
NO_PRIOR = OutlinePrior(0.0, 0.0)


@dataclass(frozen=True)
class SilhouetteConfig:
    """Set by inspection."""

    distance_blur_pixels: float = 0.7
    outline_stride: int = 3  # One outline pixel in this many gets a residual.
    max_grazing_cosine: float = 0.25  # between an outline vertex's normal and its camera ray
    outside_loss_scale_cm: float = 2.5
    inside_loss_scale_cm: float = 1.5


CONFIG = SilhouetteConfig()


def compute_signed_distance(mask: np.ndarray) -> np.ndarray:
    """Return the smoothed distance in pixels from the outline of `mask`, negative inside it."""
    inside = ndimage.distance_transform_edt(mask) - 0.5
    outside = ndimage.distance_transform_edt(~mask) - 0.5
    return ndimage.gaussian_filter(np.where(mask, -inside, outside), CONFIG.distance_blur_pixels)


class BodyOutline(NamedTuple):
    """The indices (n,) of vertices on a body's outline, with the `OutlinePrior` of each."""

    vertices: np.ndarray
    clearance_cm: np.ndarray
    attraction: np.ndarray


class Silhouette:
    """The foreground of the label map `regions`, as a signed distance field in `view`."""

    def __init__(self, regions: np.ndarray, view: View, pixel_size_cm: float) -> None:
        self._view = view
        person = regions != Region.BACKGROUND
        self._distances_cm = pixel_size_cm * compute_signed_distance(person)
        depths = ndimage.distance_transform_edt(person)
        border = (depths > 1) & (depths < 3)
        _, nearest = ndimage.distance_transform_edt(~border, return_indices=True)
        # For each pixel, the region just inside the nearest point of the silhouette.
        self._border_regions = np.where(
            regions == OUTSIDE_PHOTO, OUTSIDE_PHOTO, regions[tuple(nearest)]
        )

    def find_body_outline(self, vertices: np.ndarray, normals: np.ndarray) -> BodyOutline:
        """Return the outline of a body whose `vertices` and `normals` are in the camera's axes."""
        template = load_body_template()
        projected = self._view.project_camera_points(vertices)
        body_mask = rasterize_mesh(projected, template.faces, self._view.shape)[0] >= 0
        outline_mask = body_mask & ~ndimage.binary_erosion(body_mask, border_value=1)
        rows, columns = np.argwhere(outline_mask)[:: CONFIG.outline_stride].T
        max_products = CONFIG.max_grazing_cosine * np.linalg.norm(vertices, axis=1)
        grazing = np.flatnonzero(np.abs((normals * vertices).sum(1)) < max_products)
        _, nearest = KDTree(projected[grazing, :2]).query(np.c_[columns, rows] + 0.5)
        indices = grazing[nearest]

        normal_right, normal_up, _ = normals[indices].T
        regions = self._border_regions[rows, columns]
        priors = np.reshape([OUTLINE_PRIORS.get(region, NO_PRIOR) for region in regions], (-1, 2))
        is_garment = (regions >= Region.TOP) & (regions != OUTSIDE_PHOTO)
        resting_fractions = np.where(is_garment, normal_up.clip(0), 0)
        clearance_cm, attraction = priors.T + resting_fractions * (RESTING_PRIOR - priors).T
        # Attraction to a silhouette that faces the other way would drag the limb out of the mask.
        slope_down, slope_right = (
            gradient[rows, columns] for gradient in np.gradient(self._distances_cm)
        )
        attraction = np.where(normal_right * slope_right > normal_up * slope_down, attraction, 0)
        # The hands are open during this fit, whatever the photo shows.
        is_used = template.sum_joint_weights("wrist")[indices] < 0.5
        return BodyOutline(indices[is_used], clearance_cm[is_used], attraction[is_used])

    def compute_residuals(self, outline: BodyOutline, points: np.ndarray) -> np.ndarray:
        """Return residuals (batch, n) for the vertices of `outline` at `points` (batch, n, 3)."""
        projected = self._view.project_camera_points(points)
        coordinates = [projected[..., 1] - 0.5, projected[..., 0] - 0.5]
        distances = ndimage.map_coordinates(
            self._distances_cm, coordinates, order=1, mode="nearest"
        )
        excess_cm = outline.clearance_cm + distances
        return np.where(
            excess_cm > 0,
            apply_cauchy_loss(excess_cm, CONFIG.outside_loss_scale_cm),
            outline.attraction * apply_cauchy_loss(excess_cm, CONFIG.inside_loss_scale_cm),
        )
