"""The physically based material parameters that the glTF and USD writers share."""

from typing import NamedTuple

from schemas.design.fabric import SURFACES
from sim_core.render import Surface


class SurfaceFinish(NamedTuple):
    roughness: float  # from 0 to 1
    sheen: float  # from 0 to 1


DEFAULT_FINISH = SurfaceFinish(roughness=0.7, sheen=0)  # for the body; set by inspection


def get_surface_finish(surface: Surface) -> SurfaceFinish:
    """Return the finish of the fabric of `surface`, or the default if it has no material."""
    if surface.material is None:
        return DEFAULT_FINISH
    return SurfaceFinish(*SURFACES[surface.material.fabric.preset])
