"""Adjusting the pose and camera to the finished outfit."""

from mcp_server.services.context import ServiceContext
from mcp_server.services.derived import get_scene
from mcp_server.services.simulation import drape_and_measure
from mcp_server.storage.fitting import Fitting, FittingPhase
from schemas.base import InputError
from schemas.history import compute_mean_iou
from schemas.results.perception import AlignResult
from vision_core.refinement.pose_alignment import align_scene


def align_fitting(context: ServiceContext, fitting: Fitting) -> AlignResult:
    """Fit the pose and camera so that the draped outfit covers its masks.

    The outfit is draped again in the new pose, which is kept only if the mean IoU rises and no
    wearable garment becomes unwearable.
    """
    scene = get_scene(context, fitting)
    if fitting.phase not in (FittingPhase.ALIGNING, FittingPhase.EXPORTING):
        raise InputError(f"Align comes after the last layer's Finish. {fitting.next_action}")

    before = drape_and_measure(context, fitting, fitting.current_outfit)
    aligned_scene = align_scene(scene, fitting.plan, before.surfaces)
    fitting.set_body(fitting.figure, aligned_scene.pose, aligned_scene.camera)
    after = drape_and_measure(context, fitting, fitting.current_outfit)

    iou_before = compute_mean_iou(before.metrics.values())
    iou_after = compute_mean_iou(after.metrics.values())
    has_new_fault = any(
        before.metrics[name].physics.is_wearable and not metrics.physics.is_wearable
        for name, metrics in after.metrics.items()
    )
    is_improved = iou_after > iou_before and not has_new_fault
    if not is_improved:
        fitting.set_body(fitting.figure, scene.pose, scene.camera)
    fitting.mark_aligned()
    return AlignResult(
        moved=is_improved,
        overlap_before=round(iou_before, 4),
        overlap=round(iou_after if is_improved else iou_before, 4),
        next=fitting.next_action,
    )
