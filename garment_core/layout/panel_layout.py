"""Geometry of panels that lie face up with their grain along y. Points are complex centimetres."""

from collections.abc import Mapping

import numpy as np
import shapely

from garment_core.panel import Panel
from garment_core.pattern import Pattern
from garment_core.roles import PanelRole
from schemas.texture import Zone

TOP_ZONE_ROLES = frozenset(
    {PanelRole.TORSO, PanelRole.COLLAR, PanelRole.COLLAR_STAND, PanelRole.HOOD, PanelRole.STRAP}
)
# A panel joins a group only if each member covers less than this fraction of it. Set by inspection.
MAX_OVERLAP_FRACTION = 0.3
OUTLINE_STRIDE = 4  # The overlap test needs only every fourth point of an outline.


def orient_face_up(panel: Panel, points: np.ndarray) -> np.ndarray:
    """Return `points` of `panel` as seen from outside the garment. This is its own inverse."""
    return points if panel.signed_area > 0 else -points.conj()


def compute_bounding_box(points: np.ndarray, margin: float = 0) -> tuple[complex, complex]:
    """Return the top left corner and the size (width + height * 1j), with `margin` on each side."""
    corner = complex(points.real.min() - margin, points.imag.max() + margin)
    size = complex(np.ptp(points.real) + 2 * margin, np.ptp(points.imag) + 2 * margin)
    return corner, size


def to_polygon(points: np.ndarray) -> shapely.Polygon:
    return shapely.Polygon(np.c_[points.real, points.imag])


def pack_boxes_in_rows[Key](
    sizes: Mapping[Key, complex], width: float
) -> tuple[dict[Key, complex], complex]:
    """Pack boxes into rows of at most `width`, tallest first, with y increasing from row to row.

    Return the corner of each box that is nearest to the origin, and the total size.
    """
    corners: dict[Key, complex] = {}
    cursor = 0j
    total_size = 0j
    for key in sorted(sizes, key=lambda key: -round(sizes[key].imag)):
        if cursor.real and (cursor + sizes[key]).real > width:
            cursor = 1j * total_size.imag
        corners[key] = cursor
        far_corner = cursor + sizes[key]
        total_size = complex(
            max(total_size.real, far_corner.real), max(total_size.imag, far_corner.imag)
        )
        cursor += sizes[key].real
    return corners, total_size


def group_coplanar_panels(pattern: Pattern) -> list[list[str]]:
    """Return the names of panels that share a coordinate frame, such as two fronts and pockets.

    The panels of a group lie side by side, except that a panel may lie on another in its group.
    """
    panels = pattern.panels
    shapes = {
        name: to_polygon(panel.outline[::OUTLINE_STRIDE]).buffer(0)
        for name, panel in panels.items()
    }

    def can_join_group(name: str, group: list[str]) -> bool:
        if not _has_same_frame(panels[group[0]], panels[name]):
            return False
        if panels[name].lies_on in group:
            return True
        max_overlap = MAX_OVERLAP_FRACTION * shapes[name].area
        return all((shapes[name] & shapes[member]).area < max_overlap for member in group)

    groups: list[list[str]] = []
    for name in sorted(panels, key=lambda name: (panels[name].ply, -round(shapes[name].area))):
        for group in groups:
            if can_join_group(name, group):
                group.append(name)
                break
        else:
            groups.append([name])
    return groups


def _has_same_frame(first: Panel, second: Panel) -> bool:
    if (first.signed_area > 0) != (second.signed_area > 0):
        return False
    return np.allclose(
        (*first.translation, *first.rotation), (*second.translation, *second.rotation)
    )


def get_texture_zone(panel: Panel, host: Panel | None = None) -> Zone:
    """Return the texture zone of `panel`. `host` is the panel that it lies on, if there is one."""
    if panel.label == "arm":
        return "sleeves"
    if panel.role in TOP_ZONE_ROLES or (host is not None and host.role in TOP_ZONE_ROLES):
        return "top"
    return "bottom"
