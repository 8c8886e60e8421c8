"""Regrading a photographed outfit for a wearer who is not the person in the photo."""

from garment_core.grading import regrade_outfit
from mcp_server.storage.fitting import Fitting
from sim_core.body.tape import measurements


def regrade_for_wearer(fitting: Fitting) -> Fitting:
    """Return a read-only copy of `fitting` with the wearer's body and the outfit regraded for it.

    The copy has no pose or camera, and shares its other parts with `fitting`. Without a separate
    wearer, `fitting` itself is returned.
    """
    if fitting.wearer is None:
        return fitting
    outfit = regrade_outfit(
        fitting.current_outfit, measurements(fitting.figure), measurements(fitting.wearer)
    )
    outfit = outfit.model_copy(update={"body": fitting.wearer, "pose": None, "camera": None})
    return fitting.model_copy(
        update={"outfit": outfit, "figure": fitting.wearer, "pose": None, "camera": None}
    )
